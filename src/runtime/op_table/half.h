// Layers that compute in float16. See runtime/op_table.h.
//
// They lie in the first block of a Case of the type f16, whose second block has them in float32.
// Their operands and attributes are those of the packed float32 layers, but the bias is required.
// clang-format off

// That Case's selector: 0 if the processor has float16 arithmetic, and otherwise 1.
FORGE_OP(HalfBranch, "-> i32", NoParams, scalar_shape, kFreeDims, linear)
FORGE_KERNELS(HalfBranch, "half/half_case", i32)
// It checks the range, and so must stay in its block even if its input is fixed.
FORGE_OP(ToHalf, "f32 -> f16", NoParams, same_shape, kFreeDims | kEffect | kSmooth, linear)
FORGE_KERNELS(ToHalf, "half/half_convert", f32)
FORGE_OP(FromHalf, "f16 -> f32", NoParams, same_shape, kFreeDims | kSmooth, linear)
FORGE_KERNELS(FromHalf, "half/half_convert", f16)

FORGE_OP(HalfMatMul, "T, T, T, T... -> T", MatMulParams, half_matmul_shape, kFreeDims, packed_matmul)
FORGE_KERNELS(HalfMatMul, "half/half_conv", f16)
FORGE_OP(HalfConv, "T, T, T, T... -> T", ConvParams, half_conv_shape, kFreeDims, packed_conv)
FORGE_KERNELS(HalfConv, "half/half_conv", f16)
FORGE_OP(HalfWinogradConv, "T, T, T, T... -> T", ConvParams, half_winograd_conv_shape, kFreeDims,
         packed_conv)
FORGE_KERNELS(HalfWinogradConv, "half/half_winograd_conv", f16)
FORGE_OP(HalfDepthwiseConv, "T, T, T -> T", ConvParams, half_depthwise_conv_shape, kFreeDims,
         packed_conv)
FORGE_KERNELS(HalfDepthwiseConv, "half/half_depthwise", f16)
FORGE_OP(HalfConvChain, "T, T, T, T... -> T", ChainParams, half_conv_chain_shape, kFreeDims,
         conv_chain)
FORGE_KERNELS(HalfConvChain, "half/half_chain", f16)

FORGE_OP(HalfAffine, "T, T, T -> T", HalfAffineParams, half_affine_shape, kFreeDims, linear)
FORGE_KERNELS(HalfAffine, "half/half_affine", f16)
FORGE_OP(HalfMaxPool, "T -> T", PoolParams, half_pool_shape, kFreeDims, superlinear)
FORGE_KERNELS(HalfMaxPool, "half/half_pool", f16)
FORGE_OP(HalfAvgPool, "T -> T", PoolParams, half_pool_shape, kFreeDims, superlinear)
FORGE_KERNELS(HalfAvgPool, "half/half_pool", f16)
// Over all axes but the first and the last.
FORGE_OP(HalfMean, "T -> T", ReduceParams, half_mean_shape, kFreeDims, linear)
FORGE_KERNELS(HalfMean, "half/half_pool", f16)
