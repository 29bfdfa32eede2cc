"""What the generator cannot compare with LiteRT's reference kernels: the steps that a quantized
model becomes, the cases in which those kernels fail, and the forms that forge refuses."""

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from tests.litert.draw import LiteDraw
from tests.litert.makers.quantized_blocks import blockwise, rows_away_from_ties
from tests.litert.quantized import Quantized
from tests.litert.writer import Writer, options, to_bytes

TENTHS = Quantized(np.int8, 0.1)
BYTES = np.int8([[-100, -1, 0, 1, 100]])


@pytest.fixture
def model(forge, tmp_path):
    class Model(Writer):
        def command(self, name, output, *flags, status=0):
            self.finish(output)
            (tmp_path / "model.tflite").write_bytes(to_bytes(self.model))
            return forge(name, "--graph", tmp_path / "model.tflite", *flags, status=status)

        def run(self, output):
            feeds = []
            for index, value in zip(self.graph.inputs, self.values, strict=True):
                np.save(tmp_path / f"feed{index}.npy", value)
                feeds.append(f"--feed=t{index}={tmp_path}/feed{index}.npy")
            self.stderr = self.command("run", output, "--save", tmp_path, *feeds).stderr
            return np.load(tmp_path / "out0.npy")

        def kernels(self, output):
            self.command("inspect", output)
            steps = forge.json("inspect", "--graph", tmp_path / "model.tflite")["steps"]
            return [step["kernel"].partition(".")[0] for step in steps]

        def refusal(self, output):
            return self.command("export", output, "--out", tmp_path / "out", status=1).stderr

    return Model()


def test_uint8_is_converted_only_at_the_ports(model):
    m, kind = model, Quantized(np.uint8, 0.1, 120)
    pool = options("Pool2D", strideH=1, strideW=1, filterHeight=2, filterWidth=2)
    x = m.op("MAX_POOL_2D", [kind.input(m, np.zeros([1, 4, 6, 8]))], kind.output(m), pool)
    x = m.op("TRANSPOSE", [x, m.constant([0, 2, 1, 3], np.int32)], kind.output(m))
    kernels = m.kernels(m.op("AVERAGE_POOL_2D", [x], kind.output(m), pool))
    assert kernels == ["Lookup", "QMaxPool", "Transpose", "QAvgPool", "Lookup"]


def test_hybrid_weights_stay_int8_in_the_program(model, tmp_path):
    m, weights = model, np.random.default_rng(0).integers(-127, 127, [512, 512])
    x = m.input(np.zeros([1, 512], np.float32))
    y = m.op("FULLY_CONNECTED", [x, TENTHS.constant(m, weights)], None, options("FullyConnected"))
    m.command("export", y, "--out", tmp_path / "model.program")
    assert weights.size < (tmp_path / "model.program").stat().st_size < 1.1 * weights.size


def test_weights_that_are_dequantized_stay_int8(model, tmp_path):
    m, rng = model, np.random.default_rng(0)
    weights, scales = rng.integers(-127, 127, [512, 512]), rng.random(512, np.float32)
    x = rng.random([1, 512], np.float32)
    reals = m.op("DEQUANTIZE", [Quantized(np.int8, list(scales), 0, 0).constant(m, weights)])
    y = m.op("FULLY_CONNECTED", [m.input(x), reals], None, options("FullyConnected"))
    np.testing.assert_allclose(m.run(y), x @ weights.T * scales, atol=1e-2)
    m.command("export", y, "--out", tmp_path / "model.program")
    assert (tmp_path / "model.program").stat().st_size < 1.1 * weights.size


def test_blocks_of_the_legacy_form_give_what_the_optimised_kernel_does(model):
    m, d = model, LiteDraw(None, 0, "written")
    x = m.input(rows_away_from_ties(d, [3, 128], is_asymmetric=True))
    weights = blockwise(d, m, [8, 4], [1, 32], ["INT4"], is_legacy=True)
    actual = m.run(m.op("FULLY_CONNECTED", [x, weights], None, options("FullyConnected")))

    resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    litert = Interpreter(model_content=to_bytes(m.model), experimental_op_resolver_type=resolver)
    litert.allocate_tensors()
    litert.set_tensor(x, m.values[0])
    litert.invoke()
    expected = litert.get_tensor(m.graph.outputs[0])
    np.testing.assert_allclose(actual, expected, atol=1e-5 * np.abs(expected).max())


def test_floats_past_the_range_saturate(model):
    x = model.input(np.float32([1e30, np.inf, -1e30, -np.inf, np.nan] * 8))
    actual = model.run(model.op("QUANTIZE", [x], Quantized(np.int8, 0.1, -5).output(model)))
    assert actual.tolist() == [127, 127, -128, -128, -128] * 8


@pytest.mark.parametrize("classes", [600, 5000])
def test_a_softmax_over_many_equal_classes_gives_zeros(model, classes):
    x = TENTHS.input(model, np.zeros([1, classes]))
    output = Quantized(np.int8, 1 / 256, -128).output(model)
    assert np.all(model.run(model.op("SOFTMAX", [x], output, options("Softmax", beta=1))) == -128)


@pytest.mark.parametrize(("op", "at_zero"), [("SQRT", 0), ("RSQRT", 127)])
def test_a_root_takes_a_negative_number_for_zero(model, op, at_zero):
    actual = model.run(model.op(op, [TENTHS.input(model, BYTES)], TENTHS.output(model)))
    assert actual[0, :3].tolist() == [at_zero] * 3


def test_division_by_zero_is_division_by_one_step_and_warns_of_small_quotients(model):
    inputs = [TENTHS.input(model, [[3], [-7]]), TENTHS.input(model, [0, 1])]
    actual = model.run(model.op("DIV", inputs, TENTHS.output(model), options("Div")))
    assert actual.tolist() == [[30, 30], [-70, -70]]
    assert "quantized DIV overflows" in model.stderr


@pytest.mark.parametrize(("scale", "warns"), [(0.9, False), (2, True)])
def test_a_comparison_warns_where_it_sees_only_signs(model, scale, warns):
    inputs = [Quantized(np.int8, scale).input(model, BYTES) for _ in range(2)]
    model.run(model.op("LESS", inputs, model.tensor(bool)))
    assert ("see only signs" in model.stderr) == warns


@pytest.mark.parametrize(
    ("op", "source", "output", "message"),
    [
        ("SIN", TENTHS, TENTHS, "no kernel for quantized SIN"),
        ("RELU", TENTHS, None, "its output has no scale"),
        ("RELU", Quantized(np.int8, 0.1, 200), TENTHS, "zero point out of range"),
        ("RELU", Quantized(np.int8, [0.1] * 5, 0, 1), TENTHS, "a scale for each channel"),
        ("HARD_SWISH", Quantized(np.int16, 0.1), Quantized(np.int16, 0.1), "8 bits"),
        ("TANH", Quantized(np.int16, 0.1), Quantized(np.int16, 0.1), "2^-15"),
        ("LOG_SOFTMAX", TENTHS, TENTHS, "span -16 to 0"),
        ("L2_NORMALIZATION", TENTHS, TENTHS, "span -1 to 1"),
    ],
)
def test_scales_that_an_op_cannot_take_are_refused(model, op, source, output, message):
    result = output.output(model) if output else model.tensor(np.int8)
    assert message in model.refusal(model.op(op, [source.input(model, BYTES)], result))


@pytest.mark.parametrize(
    ("fields", "message"), [({"weightsFormat": 1}, "shuffled"), ({"quantSpec": [1]}, "quant_spec")]
)
def test_layouts_of_weights_that_forge_lacks_are_refused(model, fields, message):
    inputs = [TENTHS.input(model, BYTES), TENTHS.constant(model, BYTES)]
    table = options("FullyConnected", **fields)
    assert message in model.refusal(
        model.op("FULLY_CONNECTED", inputs, TENTHS.output(model), table)
    )


def test_blocks_that_do_not_divide_their_tensor_are_refused(model):
    table = blockwise(LiteDraw(None, 0, "written"), model, [4, 2], [1, 8])
    model.graph.tensors[table].quantization.details.blockShape = [1, 5]
    lookup = model.op("EMBEDDING_LOOKUP", [model.input(np.int32([0])), table])
    assert "blocks or scales that do not fit" in model.refusal(lookup)


def test_a_product_over_a_free_size_is_refused_with_a_flag_that_works(model):
    x = model.input(BYTES, shapeSignature=[1, -1], **TENTHS.fields())
    inputs = [x, model.constant([1], np.int32)]
    product = model.op("REDUCE_PROD", inputs, TENTHS.output(model), options("Reducer"))
    assert "--input NAME=SHAPE" in model.refusal(product)
    model.command("inspect", product, "--input=t0=1x5")
