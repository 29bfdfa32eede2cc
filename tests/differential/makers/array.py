"""Ops that move elements to places that their attributes and small inputs fix."""

import numpy as np
import tensorflow as tf

from ..draw import ALL, INDICES
from . import cases
from .shape import anything


@cases("Transpose")
def transpose(d, op):
    shape = d.shape(max_rank=6)
    if d.chance(0.3):  # several tiles, with whole and partial blocks
        shape = [d.integer(1, 3), *(d.choice([3, 4, 32, 36, 67, 100, 400]) for _ in range(2))]
    return op(x=anything(d, shape), perm=d.index(d.rng.permutation(len(shape))))


@cases("DepthToSpace", "SpaceToDepth")
def depth_shuffle(d, op):
    block = d.integer(2, 4)
    factors = [1, 1, 1, block * block] if d.name == "DepthToSpace" else [1, block, block, 1]
    shape = np.multiply(d.shape(rank=4, limit=500), factors)
    x = anything(d, shape)
    nhwc = op(input=x, block_size=block)
    if d.flag():
        return nhwc
    d.reference = [tf.transpose(nhwc, [0, 3, 1, 2])]
    return op(input=tf.transpose(x, [0, 3, 1, 2]), block_size=block, data_format="NCHW")


def resized(shape, axis, size):
    result = list(shape)
    result[axis] = size
    return result


@cases("Concat", "ConcatV2")
def concat(d, op):
    dtype, shape = d.dtype(ALL), d.shape(min_rank=1, limit=500)
    axis = d.axis(len(shape))
    count = d.choice([2, 2, 3, 4, 17])
    values = [d.tensor(dtype, resized(shape, axis, d.size())) for _ in range(count)]
    if d.name == "Concat":
        return op(concat_dim=d.index(axis % len(shape), tf.int32), values=values)
    return op(values=values, axis=d.index(axis))


@cases("Pack")
def pack(d, op):
    dtype, shape = d.dtype(ALL), d.shape()
    values = [d.tensor(dtype, shape) for _ in range(d.integer(1, 4))]
    return op(values=values, axis=d.axis(len(shape) + 1))


@cases("Unpack")
def unpack(d, op):
    shape = d.shape(min_rank=1, limit=500)
    axis, count = d.axis(len(shape)), d.integer(1, 5)
    return op(value=anything(d, resized(shape, axis, count)), num=count, axis=axis)


@cases("Split")
def split(d, op):
    shape = d.shape(min_rank=1, limit=500)
    axis, count = d.axis(len(shape)), d.integer(1, 4)
    value = anything(d, resized(shape, axis, count * shape[axis]))
    return op(axis=d.index(axis, tf.int32), value=value, num_split=count)


@cases("SplitV")
def split_sizes(d, op):
    shape = d.shape(min_rank=1, limit=500)
    axis = d.axis(len(shape))
    sizes = [d.integer(0, 5) for _ in range(d.integer(1, 4))]
    value = anything(d, resized(shape, axis, sum(sizes)))
    if d.flag():
        sizes[d.axis(len(sizes))] = -1
    splits = d.index(sizes)
    return op(value=value, size_splits=splits, axis=d.index(axis, tf.int32), num_split=len(sizes))


@cases("Slice")
def plain_slice(d, op):
    shape, dtype = d.shape(max_rank=5), d.dtype(INDICES)
    begin = [d.integer(0, size // 2) for size in shape]
    rests = np.subtract(shape, begin)
    size = [d.choice([-1, rest, d.integer(min(rest, 1), rest)]) for rest in rests]
    return op(input=anything(d, shape), begin=d.index(begin, dtype), size=d.index(size, dtype))


def slice_entry(d, size, limits):
    """Gives begin, end and stride, mostly such that they select something."""
    stride = d.choice([1, 1, 1, -1, 2, -2, 3, -5])
    ends = sorted(d.integer(0, size) for _ in range(2))
    ends = [ends[0], ends[1] + 1] if stride > 0 else [ends[1], ends[0] - 1]
    ends = [d.choice([end, end, end - size, end - size, *limits]) for end in ends]
    return *ends, stride


def slice_arguments(d, shape):
    """Gives a strided slice as TensorFlow's arguments, and as NumPy's index."""
    dtype = d.dtype(INDICES)
    limits = [d.choice([dtype.min, -99]), d.choice([dtype.max, 99])]
    sizes = list(shape)
    first = d.integer(0, len(shape))
    if d.flag():
        sizes[first : d.integer(first, len(shape))] = [...]
    elif d.flag():
        del sizes[first:]
    for _ in range(d.choice([0, 0, 1, 2])):
        sizes.insert(d.integer(0, len(sizes)), None)

    names = ["begin", "end", "ellipsis", "new_axis", "shrink_axis"]
    masks, entries, index = dict.fromkeys(names, 0), [], []
    for i, size in enumerate(sizes):
        flags = {"begin": d.chance(0.3), "end": d.chance(0.3)}
        if size is None or size is ...:
            flags["new_axis" if size is None else "ellipsis"] = True
            entries.append((0, 0, 1))
            index.append(size)
        elif size and d.chance(0.25):
            flags["shrink_axis"] = True
            index.append(d.axis(size))
            entries.append((index[-1], index[-1] + 1, 1))
        else:
            begin, end, stride = slice_entry(d, size, limits)
            entries.append((begin, end, stride))
            index.append(
                slice(None if flags["begin"] else begin, None if flags["end"] else end, stride)
            )
        for name, flag in flags.items():
            masks[name] |= flag << i
    columns = np.array(entries, np.int64).reshape(-1, 3).T
    arguments = {
        n: d.index(c, dtype) for n, c in zip(["begin", "end", "strides"], columns, strict=True)
    }
    return arguments | {f"{name}_mask": mask for name, mask in masks.items()}, tuple(index)


@cases("StridedSlice")
def strided_slice(d, op):
    shape = d.shape(max_rank=5)
    return op(input=anything(d, shape), **slice_arguments(d, shape)[0])


@cases("TensorStridedSliceUpdate")
def strided_update(d, op):
    dtype, shape = d.dtype(ALL), d.shape(min_rank=1)
    arguments, index = slice_arguments(d, shape)
    value = d.tensor(dtype, d.broadcastable(np.empty(shape)[index].shape))
    return op(input=d.tensor(dtype, shape), value=value, **arguments)


@cases("StridedSliceGrad")
def strided_gradient(d, op):
    shape = d.shape(min_rank=1)
    arguments, index = slice_arguments(d, shape)
    gradient = anything(d, np.empty(shape)[index].shape)
    return op(shape=d.index(shape, arguments["begin"].dtype), dy=gradient, **arguments)


def margins(d, limits):
    pairs = [[d.integer(0, limit) * d.chance(0.7) for _ in range(2)] for limit in limits]
    return np.reshape(pairs, [-1, 2])


@cases("Pad", "PadV2")
def pad(d, op):
    dtype, shape = d.dtype(ALL), d.shape()
    value = {"constant_values": d.tensor(dtype, [], special=True)} if d.name == "PadV2" else {}
    return op(input=d.tensor(dtype, shape), paddings=d.index(margins(d, [3] * len(shape))), **value)


@cases("MirrorPad")
def mirror_pad(d, op):
    shape, mode = d.shape(empty=False, limit=500), d.choice(["REFLECT", "SYMMETRIC"])
    paddings = margins(d, [size - (mode == "REFLECT") for size in shape])
    return op(input=anything(d, shape), paddings=d.index(paddings), mode=mode)


@cases("Tile")
def tile(d, op):
    shape = d.shape(max_rank=5, limit=300)
    multiples = [d.choice([1, 1, 2, 3]) * d.chance(0.97) for _ in shape]
    return op(input=anything(d, shape), multiples=d.index(multiples))


@cases("Reverse", "ReverseV2")
def reverse(d, op):
    shape = d.shape(max_rank=5)
    if d.name == "Reverse":
        return op(tensor=anything(d, shape), dims=d.tensor(tf.bool, [len(shape)]))
    return op(tensor=anything(d, shape), axis=d.index(d.axes(len(shape))))


@cases("ReverseSequence")
def reverse_sequence(d, op):
    shape = d.shape(min_rank=2)
    sequence, batch = (int(axis) for axis in d.rng.permutation(len(shape))[:2])
    lengths = d.tensor(d.dtype(INDICES), [shape[batch]], 0, shape[sequence])
    return op(input=anything(d, shape), seq_lengths=lengths, seq_dim=sequence, batch_dim=batch)


@cases("Roll")
def roll(d, op):
    shape = d.shape(min_rank=1)
    count = d.choice([[], [1], [2], [4]])
    axes = d.values(tf.int64, count, -len(shape), len(shape) - 1)
    return op(
        input=anything(d, shape), shift=d.index(d.values(tf.int64, count)), axis=d.index(axes)
    )


@cases("SpaceToBatch", "SpaceToBatchND", "BatchToSpace", "BatchToSpaceND")
def batch_shuffle(d, op):
    if d.name.endswith("ND"):
        block = [d.integer(1, 3) for _ in range(d.integer(1, 3))]
        arguments, rest = {"block_shape": d.index(block)}, d.shape(max_rank=2, limit=20)
    else:
        block = [d.integer(2, 3)] * 2
        arguments, rest = {"block_size": block[0]}, [d.size()]
    batch, grid = d.integer(1, 2), [d.integer(1, 5) for _ in block]
    whole = np.multiply(grid, block)
    edges = margins(d, whole // 2)
    if d.name.startswith("Space"):
        x = anything(d, [batch, *(whole - edges.sum(1)), *rest])
        return op(input=x, paddings=d.index(edges), **arguments)
    x = anything(d, [batch * np.prod(block), *grid, *rest])
    return op(input=x, crops=d.index(edges), **arguments)
