// Array ops. See runtime/op_table.h.
// clang-format off

// Shapes and data movement

FORGE_OP(Concat, "T, T..., index -> T", NoParams, concat_shape,
         kReadsLast | kJoins | kFreeDims | kRearranges, linear)
FORGE_KERNELS(Concat, "array/concat", any)
FORGE_OP(Pack, "T, T... -> T", NewAxisParams, pack_shape, kFreeDims | kRearranges, linear)
FORGE_KERNELS(Pack, "array/concat", any)
FORGE_OP(Unpack, "T -> T...", NewAxisParams, unpack_shape, kFreeDims | kRearranges, linear)
FORGE_KERNELS(Unpack, "array/concat", any)
FORGE_OP(Split, "T, index -> T, T...", NoParams, split_shape, reads(1) | kFreeDims | kRearranges,
         linear)
FORGE_KERNELS(Split, "array/concat", any)
FORGE_OP(SplitV, "T, index, index -> T, T...", NoParams, split_sizes_shape,
         reads(1) | reads(2) | kFreeDims | kRearranges, linear)
FORGE_KERNELS(SplitV, "array/concat", any)
FORGE_OP(MatrixDiag, "T, index, index, index, T -> T", DiagonalParams, diag_shape,
         reads(1) | reads(2) | reads(3), linear)
FORGE_KERNELS(MatrixDiag, "array/diagonal", any)
FORGE_OP(MatrixDiagPart, "T, index, T -> T", DiagonalParams, diag_part_shape, reads(1), linear)
FORGE_KERNELS(MatrixDiagPart, "array/diagonal", any)
FORGE_OP(MatrixSetDiag, "T, T, index -> T", DiagonalParams, set_diag_shape, reads(2), linear)
FORGE_KERNELS(MatrixSetDiag, "array/diagonal", any)
FORGE_OP(Diag, "T -> T", NoParams, tensor_diag_shape, kFreeDims, linear)
FORGE_KERNELS(Diag, "array/diagonal", any)
FORGE_OP(DiagPart, "T -> T", NoParams, tensor_diag_part_shape, kFreeDims, linear)
FORGE_KERNELS(DiagPart, "array/diagonal", any)
FORGE_OP(MatrixBandPart, "T, index, index -> T", NoParams, same_shape, kFreeDims, linear)
FORGE_KERNELS(MatrixBandPart, "array/diagonal", any)
FORGE_OP(Fill, "index, T -> T", NoParams, fill_shape, reads(0) | kFreeDims | kFreeSizes, linear)
FORGE_KERNELS(Fill, "array/fill", any)
FORGE_OP(ZerosLike, "T -> T", NoParams, same_shape, kFreeDims | kShapeOnly, linear)
FORGE_KERNELS(ZerosLike, "array/fill", any)
FORGE_OP(BroadcastTo, "T, index -> T", NoParams, broadcast_to_shape,
         reads(1) | kFreeDims | kFreeSizes | kSmooth, linear)
FORGE_KERNELS(BroadcastTo, "array/fill", any)
FORGE_OP(Tile, "T, index -> T", NoParams, tile_shape, reads(1) | kFreeDims | kFreeSizes | kSmooth,
         linear)
FORGE_KERNELS(Tile, "array/fill", any)
FORGE_OP(FitRows, "T, index -> T", FitRowsParams, fit_rows_shape,
         reads(1) | kFreeDims | kFreeSizes | kSmooth, linear)
FORGE_KERNELS(FitRows, "array/fit_rows", any)
FORGE_OP(Pad, "T, index, T -> T", NoParams, pad_shape, reads(1) | kFreeDims | kFreeSizes | kSmooth,
         linear)
FORGE_KERNELS(Pad, "array/pad", any)
FORGE_OP(MirrorPad, "T, index -> T", MirrorPadParams, mirror_pad_shape,
         reads(1) | kFreeDims | kSmooth, linear)
FORGE_KERNELS(MirrorPad, "array/pad", any)
FORGE_OP(Range, "T, T, T -> T", RangeParams, range_shape, reads(0) | reads(1) | reads(2), linear)
FORGE_KERNELS(Range, "array/range", f32, f64, i32, i64)
FORGE_OP(LinSpace, "T, T, index -> T", NoParams, lin_space_shape, reads(2) | kFreeSizes, linear)
FORGE_KERNELS(LinSpace, "array/range", f32, f64)
FORGE_OP(Reshape, "V, index -> V", NoParams, reshape_shape,
         reads(1) | kFreeDims | kRearranges | kFreeSizes, linear)
FORGE_KERNELS(Reshape, "array/reshape", any)
FORGE_OP(ExpandDims, "V, index -> V", NoParams, expand_dims_shape,
         reads(1) | kFreeDims | kRearranges, linear)
FORGE_KERNELS(ExpandDims, "array/reshape", any)
FORGE_OP(Squeeze, "V, index -> V", NoParams, squeeze_shape, reads(1) | kFreeDims | kRearranges,
         linear)
FORGE_KERNELS(Squeeze, "array/reshape", any)
FORGE_OP(SqueezeAll, "V -> V", NoParams, squeeze_all_shape, kRearranges, linear)
FORGE_KERNELS(SqueezeAll, "array/reshape", any)
FORGE_OP(EnsureShape, "V, index -> V", NoParams, ensure_shape, reads(1) | kFreeDims | kRearranges,
         linear)
FORGE_KERNELS(EnsureShape, "array/reshape", any)
FORGE_OP(Reverse, "T, numeric -> T", NoParams, same_shape, kFreeDims | kSmooth, linear)
FORGE_KERNELS(Reverse, "array/reverse", any)
FORGE_OP(ReverseSequence, "T, index -> T", ReverseSequenceParams, same_shape, kFreeDims | kSmooth,
         linear)
FORGE_KERNELS(ReverseSequence, "array/reverse", any)
FORGE_OP(Roll, "T, i64, index -> T", NoParams, same_shape, kFreeDims | kSmooth, linear)
FORGE_KERNELS(Roll, "array/reverse", any)
FORGE_OP(BroadcastArgs, "T, T -> T", NoParams, broadcast_args_shape, 0, linear)
FORGE_KERNELS(BroadcastArgs, "array/shape_arithmetic", i32, i64)
FORGE_DYNAMIC_OP(BroadcastGradientArgs, "T, T -> T, T", NoParams, 0, linear)
FORGE_KERNELS(BroadcastGradientArgs, "array/shape_arithmetic", i32, i64)
FORGE_OP(InvertPermutation, "T -> T", NoParams, same_shape, kFreeDims, linear)
FORGE_KERNELS(InvertPermutation, "array/shape_arithmetic", i32, i64)
FORGE_OP(Bitcast, "numeric -> numeric", NoParams, bitcast_shape, kFreeDims, linear)
FORGE_KERNELS(Bitcast, "array/shape_arithmetic", any)
FORGE_OP(Shape, "any -> index", NoParams, shape_of_shape, kFreeDims | kShapeOnly, linear)
FORGE_KERNELS(Shape, "array/shape_of", any)
FORGE_OP(Size, "any -> index", NoParams, scalar_shape, kFreeDims | kShapeOnly, linear)
FORGE_KERNELS(Size, "array/shape_of", any)
FORGE_OP(Rank, "any -> index", NoParams, scalar_shape, kFreeDims | kShapeOnly, linear)
FORGE_KERNELS(Rank, "array/shape_of", any)
FORGE_OP(Slice, "T, index, index -> T", NoParams, slice_shape,
         reads(1) | reads(2) | kFreeDims | kRearranges, linear)
FORGE_KERNELS(Slice, "array/slice", any)
FORGE_OP(StridedSlice, "T, index, index, index -> T", StridedSliceParams, strided_slice_shape,
         reads(1) | reads(2) | kFreeDims | kRearranges | reads(3), linear)
FORGE_KERNELS(StridedSlice, "array/slice", any)
FORGE_OP(StridedSliceUpdate, "T, index, index, index, T -> T", StridedSliceParams, same_shape,
         kFreeDims | kSmooth, linear)
FORGE_KERNELS(StridedSliceUpdate, "array/slice", any)
FORGE_OP(SpaceToBatchND, "T, index, index -> T", NoParams, space_to_batch_shape,
         reads(1) | reads(2) | kFreeDims | kSmooth, linear)
FORGE_KERNELS(SpaceToBatchND, "array/space_to_batch", any)
FORGE_OP(BatchToSpaceND, "T, index, index -> T", NoParams, batch_to_space_shape,
         reads(1) | reads(2) | kFreeDims | kSmooth, linear)
FORGE_KERNELS(BatchToSpaceND, "array/space_to_batch", any)
FORGE_OP(ExtractImagePatches, "T -> T", PatchParams, image_patches_shape, kFreeDims | kSmooth,
         linear)
FORGE_KERNELS(ExtractImagePatches, "array/space_to_batch", any)
FORGE_OP(Transpose, "T, index -> T", NoParams, transpose_shape, reads(1) | kFreeDims | kRearranges,
         linear)
FORGE_KERNELS(Transpose, "array/transpose", any)
FORGE_REWRITES(Transpose, Reshape)
FORGE_OP(DepthToSpace, "T -> T", DepthShuffleParams, depth_to_space_shape, kFreeDims | kSmooth,
         linear)
FORGE_KERNELS(DepthToSpace, "array/transpose", any)
FORGE_OP(SpaceToDepth, "T -> T", DepthShuffleParams, space_to_depth_shape, kFreeDims | kSmooth,
         linear)
FORGE_KERNELS(SpaceToDepth, "array/transpose", any)

// Indexing

FORGE_OP(Gather, "T, index, index -> T", GatherParams, gather_shape,
         reads(2) | kFreeDims | kRearranges, linear)
FORGE_KERNELS(Gather, "index/gather", any)
FORGE_DYNAMIC_OP(DynamicPartition, "T, index -> T, T...", NoParams, 0, linear)
FORGE_KERNELS(DynamicPartition, "index/partition", any)
FORGE_DYNAMIC_OP(DynamicStitch, "index, index..., T, T... -> T", NoParams, 0, linear)
FORGE_KERNELS(DynamicStitch, "index/partition", any)
FORGE_DYNAMIC_OP(Where, "boolean -> i64", NoParams, 0, linear)
FORGE_KERNELS(Where, "index/positions", boolean)
FORGE_OP(OneHot, "index, index, T, T -> T", NewAxisParams, one_hot_shape,
         reads(1) | kFreeDims | kFreeSizes, linear)
FORGE_KERNELS(OneHot, "index/positions", any)
FORGE_OP(LowerBound, "T, T -> index", NoParams, bound_shape, kFreeDims, linear)
FORGE_KERNELS(LowerBound, "index/positions", f32, f64, i32, i64, u64)
FORGE_OP(UpperBound, "T, T -> index", NoParams, bound_shape, kFreeDims, linear)
FORGE_KERNELS(UpperBound, "index/positions", f32, f64, i32, i64, u64)
FORGE_OP(GatherNd, "T, index -> T", IndexPolicyParams, gather_nd_shape, kSmooth, linear)
FORGE_KERNELS(GatherNd, "index/scatter", any)
FORGE_OP(ScatterUpdate, "T, index, T -> T", IndexPolicyParams, same_shape, kFreeDims | kSmooth,
         linear)
FORGE_KERNELS(ScatterUpdate, "index/scatter", any)
FORGE_OP(ScatterAdd, "T, index, T -> T", IndexPolicyParams, same_shape, kFreeDims | kSmooth, linear)
FORGE_KERNELS(ScatterAdd, "index/scatter", f32, f64, i32, i64, u64, c64)
FORGE_OP(ScatterSub, "T, index, T -> T", IndexPolicyParams, same_shape, kFreeDims, linear)
FORGE_KERNELS(ScatterSub, "index/scatter", f32, f64, i32, i64, u64, c64)
FORGE_OP(ScatterMin, "T, index, T -> T", IndexPolicyParams, same_shape, kFreeDims, linear)
FORGE_KERNELS(ScatterMin, "index/scatter", f32, f64, i32, i64, u64)
FORGE_OP(ScatterMax, "T, index, T -> T", IndexPolicyParams, same_shape, kFreeDims, linear)
FORGE_KERNELS(ScatterMax, "index/scatter", f32, f64, i32, i64, u64)
FORGE_OP(SparseToDense, "index, index, T, T -> T", SparseToDenseParams, sparse_to_dense_shape,
         reads(1) | kFreeDims | kFreeSizes, linear)
FORGE_KERNELS(SparseToDense, "index/scatter", any)
FORGE_DYNAMIC_OP(Unique, "T, index -> T, index, index", NoParams, 0, linear)
FORGE_KERNELS(Unique, "index/unique", any)
FORGE_DYNAMIC_OP(ListDiff, "T, T -> T, index", NoParams, 0, linear)
FORGE_KERNELS(ListDiff, "index/unique", any)
// For stored Programs. Tables are now those of strings.h.
FORGE_OP(TableFind, "T, U, T, U -> U", NoParams, table_find_shape, kFreeDims, linear)
FORGE_KERNELS(TableFind, "index/unique", any)
