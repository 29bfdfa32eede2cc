"""The ops that have no case, and why."""

_BY_REASON = {
    "it only names or passes on a tensor": """
        Bitcast Const DebugGradientIdentity DeepCopy EnsureShape ExpandDims GuaranteeConst HostConst
        Identity IdentityN OptionalFromValue OptionalGetValue Placeholder PlaceholderV2
        PlaceholderWithDefault PreventGradient Print QuantizedReshape ReadVariableOp RefIdentity
        Reshape Snapshot Squeeze StopGradient""",
    "it reads only shapes, or a few numbers": """
        Assert BroadcastArgs BroadcastGradientArgs ConcatOffset DataFormatDimMap
        DataFormatVecPermute IsVariableInitialized LookupTableSize LookupTableSizeV2
        OptionalHasValue Rank RngReadAndSkip RngSkip Shape ShapeN Size StatelessRandomGetAlg
        StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg TensorArraySizeV3
        TensorListElementShape TensorListLength TensorListResize ToBool VarIsInitializedOp
        VariableShape""",
    "its work is done when the model is built": """
        ControlTrigger EmptyTensorList HashTable HashTableV2 InitializeTable
        InitializeTableFromTextFile InitializeTableFromTextFileV2 InitializeTableV2
        MutableDenseHashTableV2 MutableHashTable MutableHashTableOfTensors
        MutableHashTableOfTensorsV2 MutableHashTableV2 NoOp OptionalNone PartitionedCall
        StatefulPartitionedCall TensorArrayCloseV3 VarHandleOp Variable VariableV2""",
    "it compiles to Fill": "Empty OnesLike ZerosLike",
    "it compiles to what StatelessIf and StatelessWhile do": """
        Case Enter Exit If LoopCond Merge NextIteration RefEnter RefExit RefMerge RefNextIteration
        RefSwitch StatelessCase Switch While _SwitchN""",
    "it is another form of an op that is swept, with the same kernels": """
        BatchNormWithGlobalNormalization LookupTableExport LookupTableFind LookupTableImport
        LookupTableImportV2 LookupTableInsert ParseExample ParseSequenceExample ParseSingleExample
        ParseSingleSequenceExample QuantizeAndDequantize TensorArrayConcatV3 TensorArrayGatherV3
        TensorArrayReadV3 TensorArrayScatterV3 TensorArraySplitV3 TensorArrayV3 TensorArrayWriteV3
        TensorListConcat TensorListScatter TensorListScatterV2 TopK""",
    "it is imported as the swept ops that TensorFlow's optimiser joined": """
        _FusedConv2D _FusedDepthwiseConv2dNative _FusedMatMul _UnaryOpsComposition""",
    "the TensorFlow that the tests install has no CPU kernel for it": """
        BoostedTreesBucketize CudnnRNN CudnnRNNV2 CudnnRNNV3 TFText>WhitespaceTokenizeWithOffsetsV2
        XlaDynamicSlice XlaDynamicUpdateSlice""",
}

UNSWEPT = {op: reason for reason, ops in _BY_REASON.items() for op in ops.split()}
