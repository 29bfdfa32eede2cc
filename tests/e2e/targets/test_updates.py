"""A library that has shipped takes a new model: as a Program, or as a retrained frozen graph."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from libraries import DENSE, DIGITS, MEAN, PROGRAMS, ROOT, STRICT, build, link_for_host, run
from public_models import MODELS
from python_packages import load
from tf_cases import floats, write_case, write_frozen_case

full = pytest.mark.full
LOADER = ["--with", "graphdef-loader"]
MAIN_TARGETS = ["host", "rpi", "ios-arm64", "win-arm64"]
OTHER_TARGETS = ["rpi-zero", "rpi64", "wasm32", "win-x64", "macos-x64"]
STORED = ROOT / "tests" / "e2e" / "stored"


def read_graph(path):
    import tensorflow as tf

    return tf.compat.v1.GraphDef.FromString(path.read_bytes())


def tensorflow_scores(graph, images):
    import tensorflow as tf

    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(graph, name="")
        return session.run("scores:0", {"image:0": images})


@pytest.fixture(scope="module")
def retrained(forge, digits_case, tmp_path_factory):
    """A case with the retrained model's results, its frozen graph, and its Program."""
    folder = tmp_path_factory.mktemp("retrained")
    run(sys.executable, ROOT / "examples/train_digits.py", "--seed=1", "--out", folder / "new.pb")
    images = np.load(digits_case / "image.npy")
    scores = tensorflow_scores(read_graph(folder / "new.pb"), images)
    assert np.abs(scores - np.load(digits_case / "scores.npy")).max() > 0.01
    forge("export", "--graph", folder / "new.pb", "--out", folder / "new.program")
    return write_case(folder, "new.pb", {"image": images}, {"scores": scores})


def verify_update(forge, case, update, *flags, graph=DIGITS, target="host", status=0):
    command = ["verify", "--graph", graph, "--case", case, "--target", target, "--update", update]
    return forge(*command, *flags, status=status).stdout


@pytest.mark.parametrize(
    "target", [*MAIN_TARGETS, *(pytest.param(name, marks=full) for name in OTHER_TARGETS)]
)
def test_a_library_loads_the_retrained_model_both_ways(forge, retrained, target):
    for update in ("new.program", "new.pb"):
        verify_update(forge, retrained, retrained / update, *LOADER, target=target)


def test_the_old_weights_do_not_pass_for_the_new(forge, retrained):
    assert "FAIL" in verify_update(forge, retrained, DIGITS, *LOADER, status=1)


def test_the_c_api_checks_what_it_loads(forge, retrained, tmp_path):
    library = build(forge, DIGITS, "host", tmp_path, *LOADER)["host"]
    program = link_for_host(PROGRAMS / "updates.c", [library], tmp_path / "updates")
    path = shutil.copy(retrained / "new.program", tmp_path / "nouveau modèle.program")
    forge("export", "--graph", MEAN, "--out", tmp_path / "other.program")
    images = np.load(retrained / "inputs0.npy")
    images[0].tofile(tmp_path / "image")
    printed = run(
        program, path, tmp_path / "other.program", retrained / "new.pb", tmp_path / "image"
    )
    scores = np.array([line.split() for line in printed.splitlines()], float)
    assert scores.shape == (4, 10)
    np.testing.assert_allclose(
        scores, np.tile(np.load(retrained / "outputs0.npy")[0], (4, 1)), atol=1e-5
    )


def test_the_program_of_each_version_still_runs(forge, digits_case):
    programs = sorted(STORED.glob("program-*/digits.program"))
    assert programs
    for program in programs:
        verify_update(forge, digits_case, program)


def test_a_stored_program_with_a_table_still_runs(forge, tmp_path):
    import tensorflow as tf

    folder = STORED / "program-1/table"
    ids = np.array([400, 3, 7, 11])
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(read_graph(folder / "table.pb"), name="")
        session.run("init_all_tables")
        weights = session.run("weight:0", {"id:0": ids})
    graph = shutil.copy(folder / "table.pb", tmp_path)
    case = write_case(tmp_path, "table.pb", {"id": ids}, {"weight": weights})
    verify_update(forge, case, folder / "table.program", graph=graph)


def test_external_weights_leave_the_model_out(forge, digits_case, tmp_path):
    whole = build(forge, DIGITS, "host", tmp_path / "whole")["host"]
    empty = build(forge, DIGITS, "host", tmp_path / "empty", "--external-weights")["host"]
    weights = whole.manifest["sizes"]["weights"]
    assert empty.archive.stat().st_size < whole.archive.stat().st_size - weights
    examples = [
        link_for_host(each.example, [each], each.folder / "main") for each in (whole, empty)
    ]
    assert run(examples[0]) == run(examples[1], cwd=empty.folder)
    elsewhere = subprocess.run(examples[1], cwd=tmp_path, capture_output=True, text=True)
    assert (elsewhere.returncode, elsewhere.stderr) == (1, "cannot read 'digits.program'\n")
    forge("verify", "--graph", DIGITS, "--case", digits_case, "--external-weights", "--target=host")

    build(forge, DIGITS, "host", tmp_path / "empty")
    assert not (empty.folder / "digits.program").exists()


def test_export_says_whether_a_shipped_library_can_run_a_model(forge, digits_case, tmp_path):
    manifest = build(forge, DENSE, "host", tmp_path / "old")["host"].folder / "manifest.json"
    export = ["export", "--graph", DIGITS, "--out", tmp_path / "digits.program"]
    refusal = forge(*export, "--for", manifest, "--any-interface", status=1).stderr
    assert "no kernel for" in refusal
    assert "MaxPool.f32" in refusal
    assert not (tmp_path / "digits.program").exists()

    forge(*export)
    assert forge(*export, "--for", DIGITS, status=2).stderr.count("is not a manifest") == 1
    assert (
        "--target"
        in forge("verify", "--case", digits_case, "--update", export[-1], status=2).stderr
    )

    # Both the kernels that the refusal names, and the model's ops as TensorFlow names them.
    for extra in (
        refusal.split()[-1],
        "Conv2D,MaxPool,MatMul,Mul,Reshape,Softmax,Shape,StridedSlice,Pack",
    ):
        library = build(forge, DENSE, "host", tmp_path / "new", "--extra-ops", extra)["host"]
        assert "runs on" in forge(*export, "--for", library.folder, "--any-interface").stdout
    typo = forge("build", "--graph", DENSE, "--target=host", "--extra-ops=Conv2d", status=2)
    assert "Conv2D" in typo.stderr


def test_export_replaces_only_a_program(forge, tmp_path):
    graph = shutil.copy(DIGITS, tmp_path)
    assert "not a .program" in forge("export", "--graph", graph, "--out", graph, status=2).stderr
    assert (tmp_path / "digits.pb").read_bytes() == DIGITS.read_bytes()


def test_another_graph_is_refused_by_its_first_different_node(forge, digits_case, tmp_path):
    def refusal(change):
        graph = read_graph(DIGITS)
        change(graph, next(node for node in graph.node if node.op == "Conv2D"))
        (tmp_path / "other.pb").write_bytes(graph.SerializeToString())
        return verify_update(forge, digits_case, tmp_path / "other.pb", *LOADER, status=1)

    def pad(graph, conv):
        conv.attr["padding"].s = b"VALID"
        graph.node[-1].op = "Relu"

    def widen(graph, conv):
        tensors = [node.attr["value"].tensor for node in graph.node if node.op == "Const"]
        next(t for t in tensors if len(t.tensor_shape.dim) == 4).tensor_shape.dim[3].size += 1

    def rescale(graph, conv):
        tensors = [node.attr["value"].tensor for node in graph.node if node.op == "Const"]
        next(t for t in tensors if list(t.float_val) == [1 / 16]).float_val[0] = 1

    def diverge(graph, conv):
        tensors = [node.attr["value"].tensor for node in graph.node if node.op == "Const"]
        tensor = next(t for t in tensors if len(t.tensor_shape.dim) == 4)
        tensor.tensor_content = np.float32("nan").tobytes() + tensor.tensor_content[4:]

    assert "an infinity or a NaN" in refusal(diverge)
    conv = next(node.name for node in read_graph(DIGITS).node if node.op == "Conv2D")
    assert f"node '{conv}' differs" in refusal(pad)
    assert "' differs" in refusal(widen)
    assert "rescaling" in refusal(rescale)
    assert "node 'top' is new" in refusal(lambda graph, conv: graph.node.add(name="top", op="NoOp"))
    assert "node 'scores' is missing" in refusal(lambda graph, conv: graph.node.pop())
    (tmp_path / "short.pb").write_bytes(DIGITS.read_bytes()[:20_000])
    assert "truncated" in verify_update(
        forge, digits_case, tmp_path / "short.pb", *LOADER, status=1
    )


def test_another_save_of_the_same_graph_is_taken(forge, digits_case, tmp_path):
    graph = read_graph(DIGITS)
    graph.node.reverse()
    tensors = [node.attr["value"].tensor for node in graph.node if node.op == "Const"]
    for tensor in tensors:
        if tensor.dtype == 1 and tensor.tensor_content:
            tensor.float_val.extend(np.frombuffer(tensor.tensor_content, np.float32))
            tensor.ClearField("tensor_content")
    for node in graph.node:
        node.device = "/device:GPU:0"
        node.attr["_note"].s = b"saved elsewhere"
    (tmp_path / "again.pb").write_bytes(graph.SerializeToString())
    verify_update(forge, digits_case, tmp_path / "again.pb", *LOADER)


def test_batch_norm_and_lone_weights_are_folded_on_the_device(forge, tmp_path):
    import keras
    import tensorflow as tf

    layers = keras.layers
    model = keras.Sequential(
        [
            *(keras.Input((12, 12, 3)), layers.Conv2D(16, 1), layers.BatchNormalization()),
            *(layers.ReLU(6), layers.DepthwiseConv2D(3), layers.BatchNormalization()),
            *(layers.GlobalAveragePooling2D(), layers.LayerNormalization(), layers.Dense(1)),
        ]
    )
    gain = tf.Variable(1.0)
    function = tf.function(lambda x: model(x) * gain)
    cases = []
    # The first keeps its zeros and ones, which are all equal, and stored as one number.
    for name in ("untrained", "trained"):
        (tmp_path / name).mkdir()
        inputs = {"x": floats(2, 12, 12, 3)}
        cases.append(write_frozen_case(tmp_path / name, function, inputs, lower_control_flow=True))
        for seed, weight in enumerate([*model.weights, gain]):
            weight.assign(np.abs(floats(*weight.shape or [1], seed=seed)).reshape(weight.shape) / 4)
    for built, loaded in (cases, cases[::-1]):
        verify_update(forge, loaded, loaded / "model.pb", *LOADER, graph=built / "model.pb")
    kernels = build(forge, cases[0] / "model.pb", "host", tmp_path, *LOADER)["host"].manifest[
        "kernels"
    ]
    assert "Conv.f32" not in kernels


def frozen_public_cases():
    """Of the groups whose every model forge supports."""
    groups = ("real", "scenarios", "wrong")
    cases = [file for group in groups for file in sorted(MODELS.glob(f"{group}/*/case.json"))]
    descriptions = {file.parent: json.loads(file.read_text()) for file in cases}
    return [
        f"{folder.parent.name}/{folder.name}"
        for folder, case in descriptions.items()
        if case["graph"].endswith(".pb") and "checkpoint" not in case and "error_names" not in case
    ] or ["absent"]


@full
@pytest.mark.parametrize("case", frozen_public_cases())
def test_each_frozen_public_model_loads_as_a_graphdef(forge, shared_models, case):
    folder = shared_models / case
    description = json.loads((folder / "case.json").read_text())
    graph = folder / description["graph"]
    flags = [f"--input={name}" for name in description["inputs"]]
    flags += [f"--output={name}" for name in description["outputs"]]
    flags += [f"--set={name}={value}" for name, value in description.get("set", {}).items()]
    verify_update(forge, folder, graph, *LOADER, *flags, graph=graph)


def test_only_the_loader_brings_protobuf_and_it_links_beside_an_apps_own(forge, tmp_path):
    plain = build(forge, DIGITS, "host", tmp_path / "plain")["host"]
    loader = build(forge, DIGITS, "host", tmp_path / "loader", *LOADER)["host"]
    assert not [name for name in plain.symbols() if "protobuf" in name or "graphdef" in name]
    assert [name for name in loader.symbols() if "CodedInputStream" in name]
    assert not (plain.folder / "licenses/protobuf").exists()
    assert (loader.folder / "licenses/protobuf/LICENSE").exists()
    assert not [name for name in loader.manifest["imports"] if name.startswith("_Z")]
    run(
        *("g++", *STRICT, PROGRAMS / "beside_protobuf.cpp", f"-I{loader.include}", loader.archive),
        *("-l:libprotobuf-lite.a", "-pthread", "-o", tmp_path / "app"),
    )
    assert run(tmp_path / "app", DIGITS) == "10 1\n"


@full
@pytest.mark.parametrize("toolchain", ["gcc", "clang"])
def test_the_loader_builds_with_the_systems_compilers(forge, retrained, toolchain):
    """Debian 12's own Clang is 14, the oldest that is tested."""
    verify_update(forge, retrained, retrained / "new.pb", *LOADER, "--toolchain", toolchain)


def test_the_loader_needs_a_frozen_binary_graph(forge, tmp_path):
    result = forge("build", "--graph", DENSE, "--target=host", *LOADER, cwd=tmp_path, status=2)
    assert "binary .pb" in result.stderr


def test_the_python_package_loads_updates(forge, retrained, tmp_path):
    package = load(forge, DIGITS, "updated_wheel", tmp_path, *LOADER)
    program = retrained / "new.program"
    for source in (
        {"program": program},
        {"program": program.read_bytes()},
        {"graphdef": (retrained / "new.pb").read_bytes()},
    ):
        scores = package.Session(**source).run(image=np.load(retrained / "inputs0.npy"))["scores"]
        np.testing.assert_allclose(scores, np.load(retrained / "outputs0.npy"), atol=1e-5)
    with pytest.raises(package.ModelError, match="truncated") as refusal:
        package.Session(program=program.read_bytes()[:-8])
    assert refusal.value.status == "INVALID_PROGRAM"


def test_the_java_package_loads_updates(forge, retrained, tmp_path):
    forge("package", "jar", "--graph", DIGITS, "--out", tmp_path, *LOADER)
    np.load(retrained / "inputs0.npy")[0].tofile(tmp_path / "image")
    printed = run(
        *(
            "java",
            "-Xcheck:jni",
            "-cp",
            next(tmp_path.glob("*[0-9].jar")),
            PROGRAMS / "Update.java",
        ),
        *(retrained / "new.program", retrained / "new.pb", tmp_path / "image"),
    ).splitlines()
    assert printed[3:] == ["INVALID_PROGRAM", "INVALID_ARGUMENT"]
    for line in printed[:3]:
        np.testing.assert_allclose(
            json.loads(line), np.load(retrained / "outputs0.npy")[0], atol=1e-5
        )
