"""Compact weights stay compact in a session, whether --weights or the model's file made them so."""

import json

import numpy as np
import onnx
import pytest
from libraries import DIGITS, build
from tf_cases import floats

from tests.onnx_cases.case import run_onnxruntime, write_folder
from tests.onnx_cases.samples import parse

SIZE = 512


def weights(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32) / np.float32(16)


def rounded(array, mode):
    """What the mode keeps of weights whose channels are their rows."""
    if mode == "fp16":
        return array.astype(np.float16).astype(np.float32)
    groups = array.reshape(-1, 32 if mode == "int4" else array[0].size)
    extremes = np.take_along_axis(groups, np.abs(groups).argmax(axis=1)[:, None], axis=1)
    if mode == "int8":
        scales = np.abs(extremes) / np.float32(127)
    else:
        bits = (extremes / np.float32(-8)).view(np.uint32)
        scales = ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)
    steps = groups / scales
    nearest = np.trunc(steps + np.copysign(np.float32(0.5), steps))
    return (np.minimum(nearest, 7 if mode == "int4" else 127) * scales).reshape(array.shape)


def tied_model(round_rows):
    text = """tied (int64[2] x) => (float[2,1000] y) {
        embedded = Gather(table, x)
        y = Gemm<transB = 1>(embedded, table)
    }"""
    return parse(text, table=round_rows(weights(1000, SIZE))), np.array([999, 17])


def table_model(round_rows):
    text = "table (int64[3] x) => (float[3,64] y) { y = Gather(table, x) }"
    return parse(text, table=round_rows(weights(8000, 64))), np.array([7999, 0, -5])


def conv_model(round_rows):
    text = """conv (float[1,64,6,6] x) => (float[1,1000,3,3] y) {
        y = Conv<strides = [2, 2], pads = [1, 1, 1, 1]>(x, w)
    }"""
    filters = round_rows(weights(1000, 3, 3, 64)).transpose(0, 3, 1, 2)
    return parse(text, w=filters), floats(1, 64, 6, 6)


def lstm_model(round_rows, batch=1):
    text = f"""lstm (float[3,{batch},32] x) => (float[3,1,{batch},384] y) {{
        y = LSTM<hidden_size = 384>(x, w, r)
    }}"""
    w, r = (round_rows(weights(4 * 384, size, seed=size))[None] for size in (32, 384))
    return parse(text, w=w, r=r), floats(3, batch, 32)


def lstm_batch_model(round_rows):
    return lstm_model(round_rows, batch=9)


def write_case(folder, model, x, judge=None):
    """With ONNX Runtime's result for `judge`, or else for the model itself."""
    (y,) = run_onnxruntime(judge or model, {"x": x})
    write_folder(folder, "model.onnx", {"x": x}, {"y": y})
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


def session_bytes(forge, model, *flags):
    return forge.json("bench", model, "--runs=1", *flags)["session_bytes"]


@pytest.mark.parametrize("mode", ["fp16", "int8", "int4"])
@pytest.mark.parametrize(
    "make", [tied_model, table_model, conv_model, lstm_model, lstm_batch_model]
)
def test_a_layer_reads_its_rounded_weights_in_place(forge, tmp_path, make, mode):
    exact, x = make(lambda array: array)
    model = write_case(tmp_path, exact, x, judge=make(lambda array: rounded(array, mode))[0])
    flags = [f"--weights={mode}", "--max-error=1"]
    forge("verify", "--case", tmp_path, *flags, "--tolerance=1e-5", "--threads=2")
    count = sum(np.prod(tensor.dims) for tensor in exact.graph.initializer)
    # A quarter of what they take as float32, with the arena and the scratch memory.
    assert session_bytes(forge, model, *flags) < count
    program = tmp_path / "model.program"
    forge("export", model, *flags, "--out", program)
    bits = {"fp16": 16, "int8": 8, "int4": 4.5}[mode]
    assert program.stat().st_size < 1.1 * count * bits / 8


def rows_model(round_rows):
    """One, a few and many rows take different tiles."""
    text = """rows (float[24,64] x) => (float[24,70] y) {
        one, few, many = Split(x, counts)
        a = Gemm<transB = 1>(one, w)
        b = Gemm<transB = 1>(few, w)
        c = Gemm<transB = 1>(many, w)
        y = Concat<axis = 0>(a, b, c)
    }"""
    # Some are denormal as float16.
    w = weights(70, 64) * np.geomspace(1e-3, 1, 64, dtype=np.float32)
    return parse(text, w=round_rows(w), counts=np.array([1, 3, 20])), floats(24, 64)


@pytest.mark.full
@pytest.mark.parametrize("target", ["ios-arm64", "rpi", "wasm32"])
def test_each_instruction_set_widens_alike(forge, tmp_path, target):
    for mode in ("fp16", "int8", "int4"):
        judge, _ = rows_model(lambda array, mode=mode: rounded(array, mode))
        write_case(tmp_path, *rows_model(lambda array: array), judge=judge)
        flags = [f"--weights={mode}", "--max-error=1", "--tolerance=2e-6", f"--target={target}"]
        forge("verify", "--case", tmp_path, *flags)


def test_int4_falls_back_to_int8(forge, tmp_path):
    model = write_case(tmp_path, *table_model(lambda array: array))
    report = forge.json("export", model, "--weights=int4", "--out", tmp_path / "p")
    assert [layer["weights"] for layer in report["wider_layers"]] == ["int8"]
    assert report["weight_errors"][0]["error"] < 0.05


def nbits_model(has_zero_points):
    rng = np.random.default_rng(0)
    text = f"""nbits (float[2,{SIZE - 8}] x) => (float[2,1000] y) {{
        y = com.microsoft.MatMulNBits<K = {SIZE - 8}, N = 1000, bits = 4, block_size = 32>(
            x, w, scales{", zeros" * has_zero_points})
    }}"""
    arrays = {"w": rng.integers(0, 256, (1000, 16, 16), np.uint8), "scales": weights(1000 * 16)}
    if has_zero_points:
        arrays["zeros"] = rng.integers(0, 256, 1000 * 8, np.uint8)
    model = parse(text, **arrays)
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    return model, floats(2, SIZE - 8)


def dequantized_model(is_table):
    rng = np.random.default_rng(0)
    x = np.array([3, 999]) if is_table else floats(2, SIZE)
    text = f"""dq ({"int64[2]" if is_table else f"float[2,{SIZE}]"} x) => (float[2,n] y) {{
        reals = DequantizeLinear<axis = 0>(w, scales, zeros)
        y = {"Gather(reals, x)" if is_table else "Gemm<transB = 1, alpha = 0.5>(x, reals)"}
    }}"""
    w, zeros = (rng.integers(0, 256, shape, np.uint8) for shape in ((1000, SIZE), 1000))
    return parse(text, w=w, scales=np.abs(weights(1000)), zeros=zeros), x


def float16_model(_):
    text = f"""half (float[2,{SIZE}] x) => (float[2,1000] y) {{
        reals = Cast<to = 1>(w)
        y = MatMul(x, reals)
    }}"""
    return parse(text, w=weights(SIZE, 1000).astype(np.float16)), floats(2, SIZE)


@pytest.mark.parametrize(
    ("make", "variant", "bits"),
    [
        (nbits_model, False, 5),
        (nbits_model, True, 5.25),
        (dequantized_model, False, 8),
        (dequantized_model, True, 8),
        (float16_model, None, 16),
    ],
)
def test_weights_that_a_file_holds_compactly_stay_so(forge, tmp_path, make, variant, bits):
    model = write_case(tmp_path, *make(variant))
    forge("verify", "--case", tmp_path, "--tolerance=1e-5")
    assert session_bytes(forge, model) < 100_000
    forge("export", model, "--out", tmp_path / "p")
    assert (tmp_path / "p").stat().st_size < 1.1 * 1000 * SIZE * bits / 8


def test_updates_work_whether_weights_are_expanded_or_read_in_place(forge, digits_case, tmp_path):
    library = build(forge, DIGITS, "host", tmp_path, "--weights=int8")["host"]
    older = library.manifest
    newer = ("Compact", "WidenWeights")
    older["kernels"] = [name for name in older["kernels"] if not name.startswith(newer)]
    (tmp_path / "older.json").write_text(json.dumps(older))

    export = ["export", DIGITS, "--weights=int8", "--out", tmp_path / "update"]
    verify = ["verify", DIGITS, "--weights=int8", "--target=host", "--case", digits_case]
    for manifest, kernel in [
        (library.folder / "manifest.json", "CompactMatMul.f32"),
        (tmp_path / "older.json", "ExpandBytes.i8"),
    ]:
        assert kernel in forge.json(*export, "--for", manifest)["kernels"]
        forge(*verify, "--update", tmp_path / "update", "--tolerance=0.05")
