// Layers that read compact weights in place, and decoders' caches. See runtime/op_table.h.
// clang-format off

// Each takes the operands and attributes of its float32 form, but for weights of
// microkernels/compact_panels.h.

FORGE_OP(CompactMatMul, "T, u8, T... -> T", MatMulParams, compact_matmul_shape, kFreeDims,
         packed_matmul)
FORGE_KERNELS(CompactMatMul, "matmul/compact_matmul", f32)
FORGE_OP(CompactConv, "T, u8, T... -> T", ConvParams, compact_conv_shape, kFreeDims, packed_conv)
FORGE_KERNELS(CompactConv, "conv/compact_conv", f32)
FORGE_OP(CompactRecurrence, "index, i32, i32, f32, numeric... -> f32, f32...", RecurrenceParams,
         compact_recurrence_shape, reads(0) | reads(1) | reads(2) | kFreeDims | kFreeSizes | kSmooth,
         recurrence)
FORGE_KERNELS(CompactRecurrence, "rnn/compact_recurrence", f32)

// CompactGather(weights, indices) gives those columns of the matrix, each as a row.
FORGE_OP(CompactGather, "u8, index -> T", PackedSize, compact_gather_shape, kFreeDims, linear)
FORGE_KERNELS(CompactGather, "index/compact_gather", f32)
// Gives float32 panels to any other layer. Its effect is to run each time, so that they take room
// only while that layer does.
FORGE_OP(WidenWeights, "u8 -> T", PackedSize, widen_weights_shape, kEffect, linear)
FORGE_KERNELS(WidenWeights, "matmul/widen_weights", f32)

// Decoders

FORGE_OP(GroupedAttention, "f32, f32, f32, numeric... -> f32", AttentionParams, attention_shape,
         kFreeDims | kSmooth, attention)
FORGE_KERNELS(GroupedAttention, "nn/attention", f32)
// A Concat that makes the next run's cache from this one's. No pass moves a Transpose through it.
FORGE_OP(GrowCache, "T, T, index -> T", NoParams, concat_shape, kReadsLast | kFreeDims | kSmooth,
         linear)
FORGE_KERNELS(GrowCache, "array/concat", any)
// AppendToCache(cache, rows) does so along the first axis, in the cache's own memory if that has
// room. Nothing else may append to the same cache.
FORGE_OP(AppendToCache, "T, T -> T", NoParams, append_to_cache_shape, kFreeDims | kSmooth, linear)
FORGE_KERNELS(AppendToCache, "control/growing_cache", any)
// It starts the prepare block of a model with either. See Unplanned in executor.h.
FORGE_DYNAMIC_OP(RunUnplanned, "->", NoParams, 0, linear)
FORGE_KERNELS(RunUnplanned, "control/growing_cache", any)
