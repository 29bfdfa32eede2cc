#pragma once

// The attributes of every op, for the code that expands the op table.
#include "runtime/params/array_params.h"
#include "runtime/params/assert_params.h"
#include "runtime/params/attention_params.h"
#include "runtime/params/einsum_params.h"
#include "runtime/params/elementwise_params.h"
#include "runtime/params/fused_elementwise_params.h"
#include "runtime/params/image_params.h"
#include "runtime/params/matmul_conv_params.h"
#include "runtime/params/norm_params.h"
#include "runtime/params/quantized_params.h"
#include "runtime/params/random_params.h"
#include "runtime/params/recurrent_params.h"
#include "runtime/params/reduction_params.h"
#include "runtime/params/signal_params.h"
#include "runtime/params/variable_params.h"
#include "runtime/params/window_params.h"
