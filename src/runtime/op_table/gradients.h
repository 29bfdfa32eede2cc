// The gradients that inference uses. See runtime/op_table.h.
// clang-format off

// Input 0 is the gradient of the forward op's output.

FORGE_OP(MaxPoolGrad, "T, T -> T", PoolGradParams, max_pool_grad_shape, kFreeDims, superlinear)
FORGE_KERNELS(MaxPoolGrad, "gradients/windows", f32, f64)
FORGE_OP(AvgPoolGrad, "T, index -> T", PoolGradParams, avg_pool_grad_shape,
         reads(1) | kFreeDims | kFreeSizes | kSmooth, superlinear)
FORGE_KERNELS(AvgPoolGrad, "gradients/windows", f32, f64)
FORGE_OP(ConvFilterGrad, "T, T, index -> T", ConvParams, conv_filter_grad_shape,
         reads(2) | kFreeDims | kSmooth, superlinear)
FORGE_KERNELS(ConvFilterGrad, "gradients/conv_filter", f32, f64)
FORGE_OP(DilationGrad, "T, T, T -> T, T", WindowParams, dilation_grad_shape, kFreeDims, superlinear)
FORGE_KERNELS(DilationGrad, "gradients/windows", f32, f64)
FORGE_OP(LRNGrad, "T, T, T -> T", LocalResponseParams, local_response_grad_shape,
         kFreeDims | kSmooth, superlinear)
FORGE_KERNELS(LRNGrad, "gradients/local_response", f32)
FORGE_OP(ResizeNearestNeighborGrad, "T, index -> T", ResizeParams, resize_shape,
         reads(1) | kFreeDims | kFreeSizes | kSmooth, linear)
FORGE_KERNELS(ResizeNearestNeighborGrad, "gradients/resize", f32, f64)
FORGE_OP(ResizeBilinearGrad, "T, index -> T", ResizeParams, resize_shape,
         reads(1) | kFreeDims | kFreeSizes | kSmooth, linear)
FORGE_KERNELS(ResizeBilinearGrad, "gradients/resize", f32)
FORGE_OP(ResizeBicubicGrad, "T, index -> T", ResizeParams, resize_shape,
         reads(1) | kFreeDims | kFreeSizes | kSmooth, linear)
FORGE_KERNELS(ResizeBicubicGrad, "gradients/resize", f32)
FORGE_OP(CropAndResizeGradImage, "T, T, index, index -> T", CropAndResizeParams,
         crop_image_grad_shape, reads(3) | kFreeDims | kFreeSizes | kSmooth, linear)
FORGE_KERNELS(CropAndResizeGradImage, "gradients/crop_and_resize", f32)
FORGE_OP(CropAndResizeGradBoxes, "T, T, index, T -> T", NoParams, crop_boxes_grad_shape, kFreeDims,
         linear)
FORGE_KERNELS(CropAndResizeGradBoxes, "gradients/crop_and_resize", f32)
