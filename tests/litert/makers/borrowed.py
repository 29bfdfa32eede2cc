"""The makers of tests/differential, for the ops that the converter takes as they are."""

import fnmatch

import tensorflow as tf

from ...differential.case import Rejected
from ...differential.makers import load_makers
from . import converted

# By LiteRT's op: the end of the name of a maker whose graphs become that op.
SINGLE_OPS = {
    "ABS": "exact.Abs",
    "ADD": "arithmetic.AddV2",
    "ADD_N": "add_n.AddN",
    "ARG_MAX": "arg_extreme.ArgMax",
    "ARG_MIN": "arg_extreme.ArgMin",
    "BITCAST": "bitcast.Bitcast",
    "BITWISE_XOR": "bitwise.BitwiseXor",
    "BROADCAST_ARGS": "broadcast_args.BroadcastArgs",
    "BROADCAST_TO": "broadcast_to.BroadcastTo",
    "BUCKETIZE": "bucketize.Bucketize",
    "CEIL": "exact.Ceil",
    "COMPLEX_ABS": "complex_part.ComplexAbs",
    "CONCATENATION": "concat.ConcatV2",
    "COS": "transcendental.Cos",
    "CUMSUM": "scan.Cumsum",
    "DEPTH_TO_SPACE": "depth_shuffle.DepthToSpace",
    "ELU": "activation.Elu",
    "EQUAL": "equality.Equal",
    "EXP": "transcendental.Exp",
    "EXPAND_DIMS": "expand_dims.ExpandDims",
    "FILL": "fill.Fill",
    "FLOOR": "exact.Floor",
    "FLOOR_DIV": "division.FloorDiv",
    "FLOOR_MOD": "division.FloorMod",
    "GATHER": "gather_on_axis.GatherV2",
    "GATHER_ND": "gather_nd.GatherNd",
    "GREATER": "order.Greater",
    "GREATER_EQUAL": "order.GreaterEqual",
    "IMAG": "complex_part.Imag",
    "LEAKY_RELU": "leaky_relu.LeakyRelu",
    "LESS": "order.Less",
    "LESS_EQUAL": "order.LessEqual",
    "LOG": "transcendental.Log",
    "LOGICAL_AND": "logical.LogicalAnd",
    "LOGICAL_NOT": "logical_not.LogicalNot",
    "LOGICAL_OR": "logical.LogicalOr",
    "LOGISTIC": "transcendental.Sigmoid",
    "LOG_SOFTMAX": "softmax.LogSoftmax",
    "MATRIX_DIAG": "unpack_band.MatrixDiag",
    "MATRIX_SET_DIAG": "set_band.MatrixSetDiag",
    "MAXIMUM": "arithmetic.Maximum",
    "MEAN": "summed.Mean",
    "MINIMUM": "arithmetic.Minimum",
    "MIRROR_PAD": "mirror_pad.MirrorPad",
    "MUL": "arithmetic.Mul",
    "NEG": "exact.Neg",
    "NOT_EQUAL": "equality.NotEqual",
    "ONE_HOT": "one_hot.OneHot",
    "PACK": "pack.Pack",
    "PAD": "pad.Pad",
    "PADV2": "pad.PadV2",
    "POW": "power.Pow",
    "RANGE": "ranges.Range",
    "REAL": "complex_part.Real",
    "REDUCE_ALL": "extreme.All",
    "REDUCE_ANY": "extreme.Any",
    "REDUCE_MAX": "extreme.Max",
    "REDUCE_MIN": "extreme.Min",
    "REDUCE_PROD": "product.Prod",
    "RELU": "activation.Relu",
    "RELU6": "activation.Relu6",
    "RESHAPE": "reshape.Reshape",
    "RESIZE_BILINEAR": "resize.ResizeBilinear",
    "RESIZE_NEAREST_NEIGHBOR": "resize.ResizeNearestNeighbor",
    "REVERSE_SEQUENCE": "reverse_sequence.ReverseSequence",
    "REVERSE_V2": "reverse.ReverseV2",
    "RIGHT_SHIFT": "bitwise.RightShift",
    "ROUND": "exact.Round",
    "RSQRT": "transcendental.Rsqrt",
    "SCATTER_ND": "scatter.ScatterNd",
    "SELECT": "select.Select",
    "SELECT_V2": "select_broadcast.SelectV2",
    "SIGN": "exact.Sign",
    "SIN": "transcendental.Sin",
    "SLICE": "plain_slice.Slice",
    "SOFTMAX": "softmax.Softmax",
    "SPACE_TO_DEPTH": "depth_shuffle.SpaceToDepth",
    "SPARSE_TO_DENSE": "sparse_to_dense.SparseToDense",
    "SPLIT": "split.Split",
    "SPLIT_V": "split_sizes.SplitV",
    "SQRT": "transcendental.Sqrt",
    "SQUARE": "exact.Square",
    "SQUARED_DIFFERENCE": "arithmetic.SquaredDifference",
    "STRIDED_SLICE": "strided_slice.StridedSlice",
    "SUB": "arithmetic.Sub",
    "SUM": "summed.Sum",
    "TANH": "transcendental.Tanh",
    "TILE": "tile.Tile",
    "TOPK_V2": "top_k.TopKV2",
    "TRANSPOSE": "transpose.Transpose",
    "UNIQUE": "unique.Unique",
    "UNPACK": "unpack.Unpack",
    "UNSORTED_SEGMENT_MAX": "unsorted_segment.UnsortedSegmentMax",
    "UNSORTED_SEGMENT_MIN": "unsorted_segment.UnsortedSegmentMin",
    "UNSORTED_SEGMENT_PROD": "unsorted_segment.UnsortedSegmentProd",
    "UNSORTED_SEGMENT_SUM": "unsorted_segment.UnsortedSegmentSum",
    "WHERE": "where.Where",
    "ZEROS_LIKE": "like.ZerosLike",
}

# Graphs that the compiler fuses, which the converter spells in its own way.
NETWORKS = [
    "activations.decomposed",
    "conv_networks.separable_blocks",
    "fused_elementwise.tree",
    "fusion.conv_1d",
    "fusion.dilation",
    "fusion.epilogue",
    "fusion.padding",
    "transformer.attention",
    "transformer.dense_with_heads",
    "transformer.layer_norm",
]


def borrow(pattern, ops):
    makers = load_makers()
    (name,) = fnmatch.filter(makers, pattern)

    def make(d):
        d.name = name.rpartition(".")[2]
        result = makers[name](d)
        if d.name == "Mean" and result.dtype in (tf.int8, tf.uint8, tf.int16):
            raise Rejected("LiteRT takes these for quantized, with a scale of 0")
        if d.name == "Transpose" and all(value.size <= 1 for value in d.feeds.values()):
            raise Rejected("LiteRT leaves the transpose of a scalar unwritten")
        return result

    make.__name__ = name.split(".")[1]
    converted(*ops)(make)


for op, ending in SINGLE_OPS.items():
    borrow(f"*.{ending}", [op])
for network in NETWORKS:
    borrow(network, [])
