"""Softmax and the losses that are made of it."""

from . import sweep
from .operands import floats, ints

for shape in (256, 1000), (16384, 10), (1, 50000):
    sweep("Softmax LogSoftmax", floats(*shape))
sweep("Softmax LogSoftmax", floats(64, 1000, dtype="float64"))
sweep("SoftmaxCrossEntropyWithLogits", floats(256, 1000), floats(256, 1000, low=0, high=0.002))
sweep("SparseSoftmaxCrossEntropyWithLogits", floats(256, 1000), ints(256, high=1000))
