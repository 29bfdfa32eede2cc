"""A .tflite file takes the flags that any model does, and keeps its state as LiteRT would."""

import json
import math

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from libraries import STRICT, run

from tests.litert import samples
from tests.litert.samples import X
from tests.litert.writer import Writer, options, to_bytes


def saved(folder, content, name="model.tflite"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else to_bytes(content.model))
    return folder / name


def outputs_of(forge, graph, feeds, *flags):
    folder = graph.parent
    for number, value in enumerate(feeds.values()):
        np.save(folder / f"feed{number}.npy", value)
    flags += tuple(f"--feed={name}={folder}/feed{i}.npy" for i, name in enumerate(feeds))
    count = len(forge.json("run", "--graph", graph, "--save", folder, *flags)["outputs"])
    return [np.load(folder / f"out{number}.npy").tolist() for number in range(count)]


def ports_of(forge, graph, *flags):
    summary = forge.json("inspect", "--graph", graph, *flags)
    return [
        {port["name"]: port["shape"] for port in summary[side]} for side in ("inputs", "outputs")
    ]


@pytest.fixture
def bank(tmp_path):
    return saved(tmp_path, samples.with_signatures())


@pytest.fixture
def chain(tmp_path):
    """y = -(x * gain), for any number of rows."""
    m = Writer()
    x = m.input(X[None], name="x", shapeSignature=[-1, 3])
    product = m.tensor(shape=(1, 3), name="product", shapeSignature=[-1, 3])
    m.op("MUL", [x, m.input(np.float32(1), name="gain")], product)
    m.finish(m.op("NEG", [product], m.tensor(name="y")))
    return saved(tmp_path, m, "any name.bin")


def test_the_file_is_known_by_its_content_and_keeps_its_free_sizes(forge, chain):
    rows = np.stack([X, 2 * X])
    assert outputs_of(forge, chain, {"x": rows, "gain": np.float32(2)}) == [(-2 * rows).tolist()]


def test_flags_fix_and_cut_the_model(forge, chain):
    assert ports_of(forge, chain, "--input=x=5x3", "--set=gain=2") == [{"x": [5, 3]}, {"y": [5, 3]}]
    assert ports_of(forge, chain, "--input=product=2x3") == [{"product": [2, 3]}, {"y": [2, 3]}]
    assert list(ports_of(forge, chain, "--output=scaled=product")[1]) == ["scaled"]
    assert outputs_of(forge, chain, {"x": X[None]}, "--set=gain=3") == [[(-3 * X).tolist()]]
    assert outputs_of(forge, chain, {"product": X[None]}) == [[(-X).tolist()]]


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--output=prodcut", "did you mean 'product'"),
        ("--signature=serve", "there is no signature 'serve'"),
        ("--set=gain=high", "'high' is not a value of float32"),
        ("--checkpoint=weights", "holds its own weights"),
        ("--with=graphdef-loader", "cannot read a .tflite file"),
    ],
)
def test_a_flag_that_does_not_fit_is_a_usage_error(forge, chain, flag, message):
    result = forge("build", "--target=host", "--graph", chain, flag, status=2, cwd=chain.parent)
    assert message in result.stderr


def test_tensors_without_names_of_their_own_get_some(forge, tmp_path):
    m = Writer()
    x = m.input(X, name=None)
    m.finish(
        [
            m.op(op, [x], m.tensor(name=name))
            for op, name in [("NEG", "y"), ("ABS", "y"), ("SIN", "")]
        ]
    )
    inputs, outputs = ports_of(forge, saved(tmp_path, m))
    assert [*inputs, *outputs] == ["input_0", "y", "y_2", "output_2"]


def test_a_signature_must_be_chosen_and_names_the_ports_in_the_subgraphs_order(forge, bank):
    assert "one of add, scale, train" in forge("run", "--graph", bank, status=2).stderr
    inputs, outputs = ports_of(forge, bank, "--signature=scale")
    assert [*inputs, *outputs] == ["x", "y", "negated"]


def test_feeds_outputs_and_cases_take_a_key_or_a_tensors_name(forge, bank, tmp_path):
    assert outputs_of(forge, bank, {"scale_x:0": X}, "--output=scale_call:1") == [[1, 4, 9]]
    np.save(tmp_path / "x.npy", X)
    np.save(tmp_path / "y.npy", X * X)
    (tmp_path / "forge.yaml").write_text("models: {bank: {graph: model.tflite, signature: scale}}")
    for x, y in ("x", "y"), ("scale_x:0", "scale_call:1"):
        case = {"graph": bank.name, "inputs": {x: "x.npy"}, "outputs": {y: "y.npy"}}
        (tmp_path / "case.json").write_text(json.dumps(case | {"signature": "scale"}))
        forge("verify", "--case", tmp_path)
        forge("verify", "--case", tmp_path, cwd=tmp_path)


def test_a_cut_leaves_out_the_updates_of_state_that_it_does_not_use(forge, bank):
    forge("inspect", "--graph", bank, "--signature=train", status=1)
    assert outputs_of(
        forge, bank, {"train_call:1": X}, "--signature=train", "--output=negated"
    ) == [(-X).tolist()]


def test_new_weights_are_not_taken_from_the_cache(forge, tmp_path):
    programs = []
    for value in 1, 2:
        m = Writer()
        m.finish(m.op("ADD", [m.input(X), m.constant([value] * 3, np.float32)]))
        forge("build", "--target=host", "--graph", saved(tmp_path, m), "--out", tmp_path / "out")
        programs.append(next((tmp_path / "out").rglob("*.a")).read_bytes())
    assert programs[0] != programs[1]


def test_buffers_and_custom_options_may_lie_behind_the_flatbuffer(forge, tmp_path):
    m, start, node = Writer(), 4096, samples.flex_options("Sub")
    weights = m.constant(np.zeros(3, np.float32))
    m.finish(m.op("FlexSub", [m.input(X, name="x"), weights]))
    buffer, operator = m.model.buffers[-1], m.graph.operators[-1]
    buffer.data, buffer.offset, buffer.size = None, start + 1, X.nbytes
    operator.largeCustomOptionsOffset = start + 1 + X.nbytes
    operator.largeCustomOptionsSize = len(node)
    graph = saved(tmp_path, to_bytes(m.model).ljust(start + 1, b"\0") + (3 * X).tobytes() + node)
    assert outputs_of(forge, graph, {"x": X}) == [(-2 * X).tolist()]


def test_a_flex_op_runs_as_tensorflows(forge, tmp_path):
    (result,) = outputs_of(forge, saved(tmp_path, samples.with_flex_ops()), {"x": X})
    assert result == pytest.approx([-math.erf(x) for x in X])


def test_a_converted_table_of_numbers_and_other_flex_ops_match_tensorflow(forge, tmp_path):
    import tensorflow as tf

    model = tf.Module()
    pairs = tf.lookup.KeyValueTensorInitializer(np.int64([9, 2, 5]), np.float32([0.5, 1.5, 2.5]))
    model.table = tf.lookup.StaticHashTable(pairs, -1.0)
    function = tf.function(
        lambda ids: {"y": tf.math.cumprod(model.table.lookup(ids), exclusive=True)},
        [tf.TensorSpec([None], tf.int64, "ids")],
    )
    tf.saved_model.save(model, str(tmp_path / "saved"), function)
    converter = tf.lite.TFLiteConverter.from_saved_model(str(tmp_path / "saved"))
    converter.target_spec.supported_ops |= {tf.lite.OpsSet.SELECT_TF_OPS}
    ids = np.int64([5, 7, 9, 2])
    graph = saved(tmp_path, converter.convert())
    assert outputs_of(forge, graph, {"ids": ids}) == [function(ids)["y"].numpy().tolist()]


RUN_IN_TURN = """
#include <stdio.h>
#include "lib.h"

/* Runs each model that is named on {1, -2, 3}, and prints its first output. */
int main(int count, char** names) {
  lib_session* session = NULL;
  if (lib_create(NULL, &session) != LIB_OK) return 1;
  for (int i = 1; i < count; ++i) {
    const float values[] = {1, -2, 3};
    const int64_t dims[] = {1, 1, 3};
    const int rank = names[i][0] == 'r' ? 3 : 1;
    lib_tensor x = {.dtype = LIB_FLOAT32, .rank = rank, .dims = dims + 3 - rank, .data = values}, y;
    if (lib_select_model(session, names[i]) || lib_set_input(session, 0, &x)) return 2;
    if (lib_run(session) || lib_get_output(session, 0, &y)) return 3;
    for (int at = 0; at < 3; ++at) printf("%.9g ", (double)((const float*)y.data)[at]);
  }
  lib_destroy(session);
  return 0;
}
"""


def stateful_rnn():
    m, rng = Writer(), np.random.default_rng(0)
    weights = [m.constant(rng.uniform(-1, 1, shape), np.float32) for shape in [(3, 3), (3, 3), 3]]
    table = options("SequenceRNN", fusedActivationFunction=4)
    x = m.input(X.reshape(1, 1, 3))
    m.finish(m.op("UNIDIRECTIONAL_SEQUENCE_RNN", [x, *weights, m.state([1, 3])], table=table))
    return to_bytes(m.model)


def test_signatures_share_their_variables_and_an_rnn_keeps_its_state(forge, bank, tmp_path):
    saved(tmp_path, stateful_rnn(), "rnn.tflite")
    (tmp_path / "forge.yaml").write_text(
        "library: lib\n"
        "models:\n"
        "  add: {graph: model.tflite, signature: add}\n"
        "  scale: {graph: model.tflite, signature: scale}\n"
        "  rnn: {graph: rnn.tflite}\n"
    )
    forge("build", "--target=host", "--out=out", cwd=tmp_path)
    (tmp_path / "main.c").write_text(RUN_IN_TURN)
    header, archive = (next((tmp_path / "out").rglob(name)) for name in ("lib.h", "*.a"))
    program = tmp_path / "main"
    run("cc", *STRICT, f"-I{header.parent}", tmp_path / "main.c", archive, "-lm", "-o", program)

    signatures, expected = ["scale", "add", "scale", "add"], []
    kernels = {"experimental_op_resolver_type": OpResolverType.BUILTIN_REF}
    rnn = Interpreter(model_content=stateful_rnn(), **kernels)
    rnn.allocate_tensors()
    for _ in range(3):
        rnn.set_tensor(rnn.get_input_details()[0]["index"], X.reshape(1, 1, 3))
        rnn.invoke()
        expected += rnn.get_tensor(rnn.get_output_details()[0]["index"]).ravel().tolist()
    expected += np.concatenate([X * X, 2 * X, 2 * X * X, 3 * X]).tolist()
    printed = run(program, *["rnn"] * 3, *signatures).split()
    assert list(map(float, printed)) == pytest.approx(expected, abs=1e-5)


def test_extra_ops_takes_the_formats_own_names(forge, tmp_path):
    flags = "run", "--set=x=1,2,3", "--graph", saved(tmp_path, samples.with_flex_ops())
    log = forge(*flags, "-v", "--extra-ops=CONV_2D,LOGISTIC", cwd=tmp_path).stderr
    assert "PackedConv.f32" in log
    assert "Sigmoid.f32" in log
    assert "forge export --for" in forge(*flags, "--extra-ops=SVDF", cwd=tmp_path, status=2).stderr
