"""Sparse and ragged tensors, and sets."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import sweep, tf
from .operands import Operand, ascending, coordinates, floats, given, ints, words

ROWS, COLUMNS, COUNT = 2048, 512, 20_000
SHAPE = given([ROWS, COLUMNS], "int64")
shuffled = coordinates(COUNT, ROWS, COLUMNS, dtype="int64")
indices = Operand("int64", (COUNT, 2), lambda rng: np.unique(shuffled.make(rng), axis=0), "ordered")
sparse = indices, floats(COUNT), SHAPE
ids = ints(COUNT, high=100, dtype="int64")
splits = Operand(
    "int64",
    (ROWS + 1,),
    lambda rng: [0, *np.sort(rng.integers(0, COUNT, ROWS - 1)), COUNT],
    "splits",
)
row_ids = ascending(ints(COUNT, high=ROWS, dtype="int64"))

sweep("SparseAdd", *sparse, *sparse, 0.0)
sweep("SparseSparseMaximum SparseSparseMinimum", *sparse, *sparse)
for axis in 0, 1:
    sweep("SparseConcat", *[[part, part] for part in sparse], axis)
    sweep(
        "SparseReduceMax SparseReduceMaxSparse SparseReduceSum SparseReduceSumSparse",
        *sparse,
        [axis],
    )
    sweep("SparseSplit", axis, *sparse, 4)
sweep(
    "SparseDenseCwiseAdd SparseDenseCwiseDiv SparseDenseCwiseMul", *sparse, floats(COLUMNS, low=1)
)
sweep("SparseTensorDenseAdd", *sparse, floats(ROWS, COLUMNS))
for width in 1, 64:
    sweep("SparseTensorDenseMatMul", *sparse, floats(COLUMNS, width))
sweep("SparseTensorDenseMatMul", *sparse, floats(64, ROWS), adjoint_a=True, adjoint_b=True)
sweep("SparseFillEmptyRows", indices, floats(COUNT), given([2 * ROWS, COLUMNS], "int64"), 0.0)
sweep("SparseFillEmptyRowsGrad", ints(COUNT, high=COUNT, dtype="int64"), floats(COUNT + ROWS))
sweep("SparseReorder", shuffled, floats(COUNT), SHAPE)
sweep("SparseReorder SparseSoftmax", *sparse)
sweep("SparseReshape", indices, SHAPE, given([64, -1, 128], "int64"))
sweep("SparseSlice", *sparse, [100, 100], [1000, 300])
sweep("SparseToDense", indices, SHAPE, floats(COUNT), 0.0)
sweep("SparseBincount", indices, ids, SHAPE, 100, floats(0))
sweep("SparseCountSparseOutput", indices, ids, SHAPE, floats(COUNT), False)
sweep("DenseCountSparseOutput", ints(ROWS, 10), floats(ROWS, 10), False)

members = ints(ROWS, 10, high=100, dtype="int64")
sweep("SetSize", indices, ids, SHAPE)
for operation in "intersection", "union":
    sweep("DenseToDenseSetOperation", members, members, operation)
sweep("DenseToSparseSetOperation", members, indices, ids, SHAPE, "a-b")
sweep("SparseToSparseSetOperation", indices, ids, SHAPE, indices, ids, SHAPE, "intersection")

sweep("RaggedBincount", splits, ids, 100, floats(0))
sweep("RaggedCountSparseOutput", splits, ids, floats(COUNT), False)
sweep("RaggedFillEmptyRows", row_ids, floats(COUNT), 2 * ROWS, 0.0)
for values in floats(COUNT), floats(COUNT, 16), words(COUNT):
    sweep("RaggedGather", [splits], values, ints(ROWS, high=ROWS), 1)
sweep("RaggedRange", 0, ints(ROWS, high=40), 1)
sweep("RaggedTensorToSparse", [splits], floats(COUNT))
sweep("RaggedTensorToTensor", -1, ids, 0, [splits], ["ROW_SPLITS"])
sweep("RaggedTensorToTensor", [-1, 16, 16], floats(COUNT, 16), 0.0, [splits], ["ROW_SPLITS"])
sweep(
    "RaggedTensorToTensor",
    -1,
    words(COUNT),
    "",
    [given(ROWS, "int64"), row_ids],
    ["FIRST_DIM_SIZE", "VALUE_ROWIDS"],
)


def there_and_back(op: Callable[..., Any], splits: Any, values: Any) -> Any:
    return tf.raw_ops.RaggedTensorFromVariant(
        encoded_ragged=op([splits], values, True),
        input_ragged_rank=0,
        output_ragged_rank=1,
        Tvalues=values.dtype,
    )


sweep("RaggedTensorToVariant+RaggedTensorFromVariant", splits, floats(COUNT), build=there_and_back)

columns = [words(ROWS, 2), words(ROWS, 3)]
sweep("SparseCross", [], [], [], columns, True, 1000, 1, "int64", "int64")
sweep("SparseCrossV2", [], [], [], columns, "_X_")
sweep("SparseCrossHashed", [indices], [ids], [SHAPE], [words(ROWS, 1)], 1000, False, [1, 2])
sweep(
    "RaggedCross",
    [words(COUNT)],
    [splits],
    [],
    [],
    [],
    [words(ROWS, 1)],
    "RD",
    True,
    1000,
    1,
    "int64",
    "int64",
)
