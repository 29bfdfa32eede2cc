// Layers of neural networks. See runtime/op_table.h.
// clang-format off

// Matrix multiplication

FORGE_OP(ExpandHalves, "T -> f32", NoParams, same_shape, 0, linear)
FORGE_KERNELS(ExpandHalves, "matmul/decompress_weights", f16)
FORGE_OP(ExpandBytes, "T, f32 -> f32", NoParams, expand_bytes_shape, 0, linear)
FORGE_KERNELS(ExpandBytes, "matmul/decompress_weights", i8)
FORGE_OP(Einsum, "T, T... -> T", EinsumParams, einsum_shape, kFreeDims | kSmooth, einsum)
FORGE_KERNELS(Einsum, "matmul/einsum", f32, f64, i32, i64, c64)
FORGE_REWRITES(Einsum, PackedMatMul, ActivatedMatMul, BatchedMatMul, Attention,
               PackPanels, Transpose, MergeAxes, SplitProduct, Reshape)
FORGE_OP(MergeAxes, "T -> T", MergeAxesParams, merge_axes_shape, kFreeDims | kSmooth, linear)
FORGE_KERNELS(MergeAxes, "matmul/einsum_views", any)
FORGE_OP(SplitProduct, "T, numeric, numeric -> T", SplitProductParams, split_product_shape,
         kFreeDims | kSmooth, linear)
FORGE_KERNELS(SplitProduct, "matmul/einsum_views", any)
FORGE_OP(MatMul, "T, T, T... -> T", MatMulParams, matmul_shape, kFreeDims | kSmooth, matmul)
FORGE_KERNELS(MatMul, "matmul/general_matmul", f32, f64, i32, i64, c64)
FORGE_OP(PackedMatMul, "T, T, T... -> T", MatMulParams, packed_matmul_shape, kFreeDims, packed_matmul)
FORGE_KERNELS(PackedMatMul, "matmul/matmul", f32)
FORGE_OP(ActivatedMatMul, "T, T, T... -> T", MatMulParams, packed_matmul_shape, kFreeDims, packed_matmul)
FORGE_KERNELS(ActivatedMatMul, "matmul/matmul", f32)
FORGE_OP(BatchedMatMul, "f32, f32 -> f32", MatMulParams, batched_matmul_shape, kFreeDims, matmul)
FORGE_KERNELS(BatchedMatMul, "matmul/matmul", f32)
FORGE_OP(PackPanels, "T -> T", PackParams, pack_panels_shape, kFreeDims, linear)
FORGE_KERNELS(PackPanels, "matmul/packing", f32)

// Convolution and pooling

FORGE_OP(Conv, "T, T, T... -> T", ConvParams, conv_shape, kFreeDims | kSmooth, conv)
FORGE_KERNELS(Conv, "conv/unpacked_conv", f32, f64, i32)
FORGE_OP(ConvChain, "f32, f32, f32, f32... -> f32", ChainParams, conv_chain_shape, kFreeDims,
         conv_chain)
FORGE_KERNELS(ConvChain, "conv/conv_chain", f32)
FORGE_OP(ConvTranspose, "T, T, index, T... -> T", ConvParams, conv_transpose_shape,
         reads(2) | kFreeDims | kFreeSizes | kSmooth, conv_transpose)
FORGE_KERNELS(ConvTranspose, "conv/unpacked_transpose", f32, f64, i32)
FORGE_OP(SumPatches, "f32, index, f32... -> f32", ConvParams, sum_patches_shape,
         reads(1) | kFreeDims | kFreeSizes | kSmooth, linear)
FORGE_KERNELS(SumPatches, "conv/conv_transpose", f32)
FORGE_OP(PackedDepthwiseConv, "T, T, T... -> T", ConvParams, depthwise_conv_shape, kFreeDims,
         packed_conv)
FORGE_KERNELS(PackedDepthwiseConv, "conv/depthwise_conv", f32)
FORGE_OP(SlidingConv, "T, T, T... -> T", ConvParams, sliding_conv_shape, kFreeDims, packed_conv)
FORGE_KERNELS(SlidingConv, "conv/depthwise_conv", f32)
FORGE_OP(MaxPoolWithArgmax, "T -> T, index", ArgmaxPoolParams, argmax_pool_shape, kFreeDims,
         superlinear)
FORGE_KERNELS(MaxPoolWithArgmax, "conv/morphology", f32, f64, i32, i64, u64)
FORGE_OP(Dilation, "T, T -> T", WindowParams, dilation_shape, kFreeDims, superlinear)
FORGE_KERNELS(Dilation, "conv/morphology", f32, f64, i8, i16, i32, i64, u8, u16, u32, u64)
FORGE_OP(GroupedConv, "T, T, T... -> T", ConvParams, grouped_conv_shape, kFreeDims, packed_conv)
FORGE_KERNELS(GroupedConv, "conv/grouped_conv", f32)
FORGE_OP(NarrowConv, "T, T, T... -> T", ConvParams, narrow_conv_shape, kFreeDims, packed_conv)
FORGE_KERNELS(NarrowConv, "conv/narrow_conv", f32)
FORGE_OP(PackedConv, "T, T, T... -> T", ConvParams, packed_conv_shape, kFreeDims, packed_conv)
FORGE_KERNELS(PackedConv, "conv/packed_conv", f32)
FORGE_OP(MaxPool, "T -> T", PoolParams, pool_shape, kFreeDims | kSmooth, superlinear)
FORGE_KERNELS(MaxPool, "conv/pool", f32, f64, i32, i64, u64)
FORGE_OP(MaxPoolV2, "T, index, index -> T", FedPoolParams, fed_pool_shape,
         reads(1) | reads(2) | kFreeDims | kSmooth, superlinear)
FORGE_KERNELS(MaxPoolV2, "conv/pool", f32, f64, i32, i64, u64)
FORGE_REWRITES(MaxPoolV2, MaxPool)
FORGE_OP(AvgPool, "T -> T", PoolParams, pool_shape, kFreeDims | kSmooth, superlinear)
FORGE_KERNELS(AvgPool, "conv/pool", f32, f64)
FORGE_OP(WinogradConv, "T, T, T... -> T", ConvParams, winograd_conv_shape, kFreeDims, packed_conv)
FORGE_KERNELS(WinogradConv, "conv/winograd_conv", f32)

// Other layers

FORGE_OP(Attention, "f32, f32, f32, numeric... -> f32", AttentionParams, attention_shape,
         kFreeDims | kSmooth, attention)
FORGE_KERNELS(Attention, "nn/attention", f32)
FORGE_OP(InTopK, "f32, index, index -> boolean", NoParams, in_top_k_shape, kFreeDims, linear)
FORGE_KERNELS(InTopK, "nn/labels", f32)
FORGE_OP(SparseCrossEntropy, "T, index -> T, T", NoParams, cross_entropy_shape, kFreeDims, linear)
FORGE_KERNELS(SparseCrossEntropy, "nn/labels", f32, f64)
FORGE_OP(LayerNorm, "T, T, T -> T", LayerNormParams, layer_norm_shape, kFreeDims | kSmooth, linear)
FORGE_KERNELS(LayerNorm, "nn/layer_norm", f32)
FORGE_OP(BiasAddChannelsFirst, "T, T -> T", NoParams, bias_shape, kFreeDims | kSmooth, linear)
FORGE_KERNELS(BiasAddChannelsFirst, "nn/norm", f32, f64, i32, i64, u64, c64)
FORGE_REWRITES(BiasAddChannelsFirst, Add, Formula, Transpose, Reshape)
FORGE_OP(ChannelMoments, "f32 -> f32, f32, f32", NoParams, moments_shape, kFreeDims | kSmooth,
         linear)
FORGE_KERNELS(ChannelMoments, "nn/norm", f32)
FORGE_OP(LRN, "T -> T", LocalResponseParams, local_response_shape, kFreeDims | kSmooth, superlinear)
FORGE_KERNELS(LRN, "nn/local_response", f32)
FORGE_OP(Softmax, "T -> T", NoParams, softmax_shape, kFreeDims | kSmooth, linear)
FORGE_KERNELS(Softmax, "nn/softmax", f32)
FORGE_KERNELS(Softmax, "nn/log_softmax", f64)
FORGE_OP(LogSoftmax, "T -> T", NoParams, softmax_shape, kFreeDims | kSmooth, linear)
FORGE_KERNELS(LogSoftmax, "nn/log_softmax", f32, f64)

// Recurrent networks

FORGE_OP(BlockLstm,
         "index, f32, f32, f32, f32, f32, f32, f32, f32 -> f32, f32, f32, f32, f32, f32, f32",
         BlockLstmParams, block_lstm_shape, kFreeDims | kSmooth, linear)
FORGE_KERNELS(BlockLstm, "rnn/block_lstm", f32)
FORGE_OP(PackCudnnRnn, "f32, index, index, index -> f32", CudnnRnnParams, pack_cudnn_rnn_shape,
         reads(1) | reads(2) | reads(3) | kFreeDims, linear)
FORGE_KERNELS(PackCudnnRnn, "rnn/cudnn_rnn", f32)
FORGE_OP(CudnnRnn, "f32, f32, f32, f32, index... -> f32, f32, f32", CudnnRnnParams, cudnn_rnn_shape,
         kFreeDims | kSmooth, linear)
FORGE_KERNELS(CudnnRnn, "rnn/cudnn_rnn", f32)
FORGE_OP(Recurrence, "index, i32, i32, f32, f32... -> f32, f32...", RecurrenceParams,
         recurrence_shape, reads(0) | reads(1) | reads(2) | kFreeDims | kFreeSizes | kSmooth,
         recurrence)
FORGE_KERNELS(Recurrence, "rnn/recurrence", f32)
