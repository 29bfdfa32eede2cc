"""--extra-ops takes every op, and adds the kernels that a model of it needs."""

import json
import sys
from pathlib import Path

import pytest
from text_graphs import node, placeholder

# These compute nothing, or only at build time.
NO_KERNELS = {
    *("ControlTrigger", "DeepCopy", "GuaranteeConst", "HashTable", "HashTableV2", "Identity"),
    *("IdentityN", "InitializeTable", "InitializeTableV2", "LookupTableImport", "NoOp"),
    *("LookupTableImportV2", "LookupTableSize", "LookupTableSizeV2", "PartitionedCall"),
    *("Placeholder", "PlaceholderV2", "PlaceholderWithDefault", "PreventGradient", "Print"),
    *("RefIdentity", "Snapshot", "StatefulPartitionedCall", "StatelessRandomGetAlg"),
    *("StopGradient", "TensorArrayCloseV3"),
}


@pytest.fixture
def kernels_for(forge, tmp_path):
    graph = tmp_path / "empty.pbtxt"
    graph.write_text(placeholder("x", 1) + node("y", "Identity", "x"))
    command = ["export", "--graph", graph, "--out", tmp_path / "empty.program"]

    def kernels_for(*ops):
        (tmp_path / "forge.yaml").write_text(json.dumps({"extra_ops": ops}))
        return set(forge.json(*command, cwd=tmp_path)["kernels"])

    return kernels_for


def test_every_listed_op_is_taken(forge, kernels_for):
    ops = [op["name"] for op in forge.json("ops")["ops"]]
    assert {op for op in ops if not kernels_for(op)} == NO_KERNELS


@pytest.mark.parametrize(
    ("op", "kernels"),
    [
        ("NotEqual", {"Equal.f32", "EqualOrFalse.f32", "LogicalNot.boolean"}),
        ("Div", {"RealDiv.f32", "Mul.f32", "Formula.f32"}),
        ("ScatterNd", {"Fill.any", "ScatterAdd.f32"}),
        ("Add.i32", {"Add.i32"}),
    ],
)
def test_an_op_stands_for_what_it_is_lowered_to(kernels_for, op, kernels):
    assert kernels_for(op) == kernels


@pytest.mark.full
def test_the_ops_of_a_float32_graph_cover_its_kernels(forge, kernels_for, tmp_path):
    """On the differential tests' graphs, as far as they hold only float32 tensors and indices."""
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from differential.case import Rejected, write_case
    from differential.makers import load_makers

    ops = {op["name"] for op in forge.json("ops")["ops"]}
    lacking, tried = {}, set()
    for name, maker in load_makers().items():
        op = name.rpartition(".")[2]
        for number in range(6 if op in ops else 0):
            folder = tmp_path / f"{name}{number}"
            try:
                used = write_case(name, maker, 0, number, folder)
            except Rejected:
                continue
            flags = ["--graph", folder / "graph.pb", "--output=out0", "--training-ops=keep"]
            needed = set(forge.json("inspect", *flags, status=None)["kernels"])
            if any(not kernel.endswith((".f32", ".any", ".b4")) for kernel in needed):
                continue
            if any(kernel.startswith("CastTo_") for kernel in needed):
                continue
            tried.add(op)
            if missing := needed - kernels_for(*(used & ops)):
                lacking[name] = missing
    assert not lacking
    assert len(tried) > 150
