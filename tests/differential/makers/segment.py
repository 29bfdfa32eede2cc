"""Segment reductions and histograms."""

import numpy as np
import tensorflow as tf

from ..draw import FLOATS, INDICES, NUMBERS, REALS
from . import cases


def sorted_ids(d, count):
    return d.input(np.sort(d.values(d.dtype(INDICES), [count], 0, 5)))


@cases("SegmentSum", "SegmentMean", "SegmentProd", "SegmentMax", "SegmentMin")
def segment(d, op):
    shape = [d.integer(0, 9), *d.shape(max_rank=2)]
    return op(data=d.tensor(d.dtype(NUMBERS), shape), segment_ids=sorted_ids(d, shape[0]))


@cases("UnsortedSegmentSum", "UnsortedSegmentProd", "UnsortedSegmentMax", "UnsortedSegmentMin")
def unsorted_segment(d, op):
    leading, count = d.shape(max_rank=2, limit=12), d.integer(0, 4)
    return op(
        data=d.tensor(d.dtype(NUMBERS), leading + d.shape(max_rank=2), -1, 2),
        segment_ids=d.tensor(d.dtype(INDICES), leading, -1, count - 1),
        num_segments=d.index(count),
    )


@cases("SparseSegmentSum", "SparseSegmentMean", "SparseSegmentSqrtN")
@cases("SparseSegmentSumWithNumSegments", "SparseSegmentMeanWithNumSegments")
@cases("SparseSegmentSqrtNWithNumSegments")
def sparse_segment(d, op):
    rows, count = d.size(empty=False), d.integer(0, 12)
    dtype = d.dtype(REALS if "Sum" in d.name else FLOATS)
    extra = {"num_segments": d.index(d.integer(6, 8))} if "Num" in d.name else {}
    return op(
        data=d.tensor(dtype, [rows, *d.shape(max_rank=2)], -1, 3),
        indices=d.tensor(d.dtype(INDICES), [count], 0, rows - 1),
        segment_ids=sorted_ids(d, count),
        **extra,
    )


@cases("Bincount")
def bincount(d, op):
    shape = d.shape(max_rank=2, limit=40)
    weights = d.tensor(d.dtype((*FLOATS[:2], *INDICES)), d.choice([shape, [0]]))
    size = d.index(d.integer(0, 9), tf.int32)
    return op(arr=d.tensor(tf.int32, shape, 0, 7), size=size, weights=weights)


@cases("DenseBincount")
def dense_bincount(d, op):
    shape, index_type = d.shape(1, 2, limit=80), d.dtype(INDICES)
    return op(
        input=d.tensor(index_type, shape, 0, 7),
        size=d.index(d.integer(0, 9), index_type),
        weights=d.tensor(d.dtype((*FLOATS[:2], *INDICES)), d.choice([shape, [0]])),
        binary_output=d.flag(),
    )


@cases("HistogramFixedWidth")
def histogram(d, op):
    dtype = d.dtype((*FLOATS[:2], *INDICES))
    return op(
        values=d.tensor(dtype, d.shape(), -5, 5, ties=True),
        value_range=d.input([d.integer(-4, 0), d.integer(1, 4)], dtype),
        nbins=d.index(d.integer(1, 9), tf.int32),
        dtype=d.dtype(INDICES),
    )
