"""An update's inputs and outputs are bound by name, and another interface is refused."""

import json
import struct

import numpy as np
import pytest
from libraries import PROGRAMS, build, link_for_host, run
from text_graphs import node, placeholder
from tf_cases import write_case

A, B = placeholder("a", 2), placeholder("b", 2)
DIFFERENCE = node("difference", "Sub", "a", "b")
TOTAL = node("total", "AddV2", "a", "b")
GRAPHS = {
    "calc": A + B + DIFFERENCE + TOTAL,
    "reordered": B + A + TOTAL + DIFFERENCE,
    "wider": placeholder("b", -1) + placeholder("a", -1) + TOTAL + DIFFERENCE,
    "renamed": (A + B + DIFFERENCE + TOTAL).replace('"b"', '"v"'),
    "fewer": B + A + DIFFERENCE,
    "more": B + A + node("product", "Mul", "a", "b") + TOTAL + DIFFERENCE,
    "longer": placeholder("a", 3) + placeholder("b", 3) + DIFFERENCE + TOTAL,
    "integral": (A + B + DIFFERENCE + TOTAL).replace("DT_FLOAT", "DT_INT32"),
    "joined": placeholder("a", -1)
    + placeholder("b", -1)
    + node("axis", "Const", value="tensor { dtype: DT_INT32 int_val: 0 }")
    + node("difference", "ConcatV2", "a", "b", "axis", N="i: 2")
    + TOTAL,
}
EXTRA_OPS = ["--extra-ops", "Mul.f32,Sub.i32,Add.i32,ConcatV2"]
FEEDS = {"a": np.float32([7, 8]), "b": np.float32([3, 3])}
RESULTS = {"difference": np.float32([4, 5]), "total": np.float32([10, 11])}


@pytest.fixture(scope="module")
def folder(forge, tmp_path_factory):
    """Each graph, and its Program."""
    folder = tmp_path_factory.mktemp("interfaces")
    for name, text in GRAPHS.items():
        (folder / f"{name}.pbtxt").write_text(text)
        forge("export", "--graph", f"{name}.pbtxt", "--out", f"{name}.program", cwd=folder)
    return folder


@pytest.fixture(scope="module", params=[[], ["--external-weights"]], ids=["linked", "external"])
def library(request, forge, folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("library")
    return build(forge, folder / "calc.pbtxt", "host", out, *EXTRA_OPS, *request.param)["host"]


@pytest.fixture(scope="module")
def subtract(library, folder):
    program = link_for_host(PROGRAMS / "subtract.c", [library], library.folder / "subtract")

    def result(update, any_interface=0):
        lines = run(program, folder / f"{update}.program", any_interface).splitlines()
        assert lines[0] == lines[1]
        return lines[0]

    return result


@pytest.mark.parametrize("update", ["calc", "reordered", "wider"])
def test_the_index_macros_hold_for_an_update_in_any_order(forge, library, folder, subtract, update):
    assert subtract(update) == "4 5"
    export = ["export", "--graph", folder / f"{update}.pbtxt", "--for", library.folder]
    assert "runs on" in forge(*export).stdout


@pytest.mark.parametrize(
    ("update", "words"),
    [
        ("renamed", "input 'b' is new, missing"),
        ("fewer", "output 'total' is new, missing"),
        ("more", "output 'product' is new"),
        ("longer", "input 'a' is new, missing, or of another type or shape"),
        ("integral", "input 'a' is new, missing, or of another type"),
    ],
)
def test_another_interface_is_refused(forge, library, folder, subtract, tmp_path, update, words):
    refusal = subtract(update)
    assert refusal.startswith("invalid program")
    assert words in refusal
    assert "any_interface" in refusal

    export = ["export", "--graph", folder / f"{update}.pbtxt", "--for", library.folder]
    result = forge(*export, "--out", tmp_path / "program", status=1)
    assert "--any-interface" in result.stderr
    assert not (tmp_path / "program").exists()
    assert "runs on" in forge(*export, "--any-interface").stdout


@pytest.mark.parametrize("update", ["renamed", "fewer", "more"])
def test_with_any_interface_known_names_keep_their_indices(subtract, update):
    assert subtract(update, any_interface=1) == "4 5"


def test_an_output_whose_size_only_a_run_tells_is_checked_then(subtract):
    assert "output 'difference' has the shape [4]" in subtract("joined")
    assert subtract("joined", any_interface=1) == "7 8"


def test_an_input_that_takes_fewer_shapes_is_refused(forge, folder, tmp_path):
    manifest = build(forge, folder / "wider.pbtxt", "host", tmp_path)["host"].folder
    forge("export", "--graph", folder / "calc.pbtxt", "--for", manifest, status=1)
    case = write_case(tmp_path, str(folder / "wider.pbtxt"), FEEDS, RESULTS)
    verify = ["verify", "--graph", folder / "wider.pbtxt", "--case", case, "--target=host"]
    assert "input 'b' is" in forge(*verify, "--update", folder / "calc.program", status=1).stdout


def test_run_and_verify_bind_an_update_by_name(forge, folder, tmp_path):
    case = write_case(tmp_path, str(folder / "calc.pbtxt"), FEEDS, RESULTS)
    flags = ["--graph", folder / "calc.pbtxt", "--target=host"]
    flags += ["--update", folder / "reordered.program"]
    forge("verify", *flags, "--case", case)
    printed = forge("run", *flags, "--feed=a=inputs0.npy", "--feed=b=inputs1.npy", cwd=case).stdout
    assert printed == "difference float32 [2]: 4 5\ntotal float32 [2]: 10 11\n"


def test_a_name_with_and_without_its_port_is_one(forge, library, folder, subtract):
    flags = ["--input=b:0", "--input=a:0", "--output=total:0", "--output=difference:0"]
    export = ["export", "--graph", "calc.pbtxt", *flags, "--for", library.folder]
    forge(*export, "--out", "ports.program", cwd=folder)
    assert subtract("ports") == "4 5"


def test_the_default_model_is_found_by_name(forge, folder, tmp_path):
    def project(*names):
        models = "".join(f"  {name}: {{graph: {folder / name}.pbtxt}}\n" for name in names)
        (tmp_path / "forge.yaml").write_text(f"library: calc\nmodels:\n{models}")

    project("calc", "fewer")
    forge("build", "--target=host", cwd=tmp_path)
    host = tmp_path / "out/host"
    run(
        *("gcc", PROGRAMS / "subtract.c", f"-I{host}/include", host / "lib/libcalc.a"),
        *("-lm", "-o", tmp_path / "subtract"),
    )
    project("fewer", "calc")
    forge("export", "--out=both", "--for", host, cwd=tmp_path)
    assert run("./subtract", "both", 0, cwd=tmp_path) == "4 5\n4 5\n"
    forge("export", "--out=one", "--model=fewer", cwd=tmp_path)
    assert "no model 'calc', only 'fewer'" in run("./subtract", "one", 0, cwd=tmp_path)


def input_names(program):
    """In the order of the first model's records, which runtime/program.h describes."""
    data = program.read_bytes()
    (model,) = struct.unpack_from("<I", data, 32)
    first, count = struct.unpack_from("<II", data, model + 28)
    texts = [struct.unpack_from("<I", data, first + 16 * index)[0] for index in range(count)]
    return [data[text : data.index(0, text)].decode() for text in texts]


def test_export_keeps_the_order_for_a_library_that_binds_by_position(
    forge, library, folder, subtract, tmp_path
):
    manifest = library.manifest
    del manifest["binds_by_name"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    export = ["export", "--graph", folder / "reordered.pbtxt", "--for", tmp_path]
    assert "export with --out" in forge(*export, status=1).stderr
    forge(*export, "--out", folder / "ordered.program")
    assert input_names(folder / "reordered.program") == ["b", "a"]
    assert input_names(folder / "ordered.program") == ["a", "b"]
    assert subtract("ordered") == "4 5"
