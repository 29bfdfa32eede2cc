"""Scales and zero points, from the model to the header, the APIs, updates and images."""

import subprocess

import numpy as np
import pytest
from builder_helpers import write_files
from libraries import build, link_for_host, run
from lite_models import write, write_dense, write_dense_case, write_identities
from python_packages import load

from tests.litert.writer import Writer

X = {"name": "x", "dtype": "int8", "shape": [4, 40], "scale": np.float32(0.05), "zero_point": 5}
Y = {"name": "y", "dtype": "int8", "shape": [4, 24], "scale": 0.5, "zero_point": -3}

PRINT_PORTS = """
    #include <stdio.h>
    #include "dense.h"

    int main(int argc, char** argv) {
      char reason[256];
      dense_options options = {.error = reason, .error_bytes = 256, .any_interface = argc > 2};
      dense_session* session;
      dense_tensor_info x, y;
      if (argc > 1 ? dense_create_from_file(argv[1], &options, &session)
                   : dense_create(&options, &session)) return puts(reason) < 0;
      if (dense_input_info(session, 0, &x) || dense_output_info(session, 0, &y)) return 1;
      printf("%g %d %g %d %s\\n", x.scale, x.zero_point, y.scale, y.zero_point,
             x.scale == DENSE_INPUT_X_SCALE && x.zero_point == DENSE_INPUT_X_ZERO_POINT &&
             y.scale == DENSE_OUTPUT_Y_SCALE && y.zero_point == DENSE_OUTPUT_Y_ZERO_POINT
                 ? "as in the header" : "unlike the header");
      return 0;
    }
    """


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return write_dense_case(tmp_path_factory.mktemp("case"))


@pytest.fixture(scope="module")
def library(forge, case):
    return build(forge, case / "dense.tflite", "host", case / "out")["host"]


@pytest.fixture(scope="module")
def print_ports(library, case):
    write_files(case, {"main.c": PRINT_PORTS})
    return link_for_host(case / "main.c", [library], case / "main")


def test_the_header_the_api_the_manifest_and_inspect_agree(forge, case, library, print_ports):
    assert run(print_ports) == "0.05 5 0.5 -3 as in the header\n"
    cached = build(forge, case / "dense.tflite", "host", case / "again")["host"]
    for report in (
        library.manifest,
        cached.manifest,
        forge.json("inspect", "--graph", case / "dense.tflite"),
    ):
        assert (report["inputs"], report["outputs"]) == ([X], [Y])


@pytest.mark.parametrize(
    ("change", "port", "seen"),
    [
        ({"input_scale": 0.25}, "input 'x'", "0.25 5 0.5 -3"),
        ({"output_zero_point": 7}, "output 'y'", "0.05 5 0.5 7"),
    ],
)
def test_an_update_with_another_scale_is_another_interface(
    forge, library, print_ports, tmp_path, change, port, seen
):
    graph, program = write_dense(tmp_path / "new.tflite", **change), tmp_path / "new.program"
    export = ["export", "--graph", graph, "--out", program, "--for", library.folder]
    assert "scale 0.05, zero point 5" in forge(*export, status=1).stderr
    forge(*export, "--any-interface")
    assert run(print_ports, program).startswith(port)
    assert run(print_ports, program, "any") == f"{seen} unlike the header\n"


def test_an_update_with_the_same_scales_loads(forge, case, library, print_ports, tmp_path):
    program = tmp_path / "same.program"
    forge("export", "--graph", case / "dense.tflite", "--out", program, "--for", library.folder)
    assert run(print_ports, program).endswith("as in the header\n")


def test_outputs_that_are_constant_or_share_a_value_keep_their_own_scales(forge, tmp_path):
    model = Writer()
    x = model.input(np.zeros(4, np.int8), scale=0.5, name="x")
    same = model.tensor(np.int8, [4], scale=0.25, zero_point=1, name="same")
    model.op("RESHAPE", [x, model.constant([4], np.int32)], same)
    fixed = model.constant([1, 2], np.int8, scale=2.0, zero_point=-2, name="fixed")
    package = load(forge, write(model, [same, fixed], tmp_path / "m.tflite"), "shares", tmp_path)
    session = package.Session()
    assert [(port.scale, port.zero_point) for port in session.inputs + session.outputs] == [
        (0.5, 0),
        (0.25, 1),
        (2, -2),
    ]
    results = session.run(x=[1, 2, 3, -4])
    assert (results["same"].tolist(), results["fixed"].tolist()) == ([1, 2, 3, -4], [1, 2])


def test_a_scales_macro_leaves_another_ports_name_alone(forge, tmp_path):
    inputs = {"x": (np.int8, 2.0, 0), "x_scale": (np.int8, 0.5, 0)}
    library = build(forge, write_identities(tmp_path / "net.tflite", inputs), "host", tmp_path)
    header = (library["host"].include / "net.h").read_text()
    assert "#define NET_INPUT_X_SCALE 1 " in header
    assert "#define NET_INPUT_X_SCALE_2 2.0f\n" in header


def test_run_quantizes_floats_and_shows_real_numbers(forge, case, tmp_path):
    np.save(tmp_path / "x.npy", (np.load(case / "x.npy") - 5.0) * 0.05)
    command = ["run", "--graph", case / "dense.tflite", "--feed", f"x={tmp_path}/x.npy"]
    assert "outside" not in forge(*command, "--save", tmp_path).stderr
    expected = np.load(case / "y.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out0.npy"), expected)
    assert f"as real numbers: {0.5 * (int(expected[0, 0]) + 3):g} " in forge(*command).stdout

    np.save(tmp_path / "x.npy", np.full((4, 40), 255.0))
    assert "160 of them lie outside its range of -6.65 to 6.1" in forge(*command).stderr


def test_seeded_inputs_cover_the_quantized_range(forge, case):
    (result,) = forge.json("verify", "--graph", case / "dense.tflite")["results"]
    assert (result["passed"], result["warnings"]) == (True, [])


def test_compact_weights_leave_a_quantized_model_alone(forge, case, tmp_path):
    export = ["export", "--graph", case / "dense.tflite", "--out"]
    forge(*export, tmp_path / "plain")
    said = forge(*export, tmp_path / "compact", "--weights=int8").stderr
    assert "is quantized already, and --weights int8 changes nothing" in said
    assert (tmp_path / "plain").read_bytes() == (tmp_path / "compact").read_bytes()


@pytest.mark.full
def test_java_gives_scales(forge, case, tmp_path):
    forge("package", "jar", "--graph", case / "dense.tflite", "--out", tmp_path, "--java-package=n")
    source = """
        class Main {
          public static void main(String[] arguments) {
            n.TensorInfo y = new n.Session().outputs().get(0);
            System.out.println(y.scale() + " " + y.zeroPoint());
          }
        }
        """
    write_files(tmp_path, {"Main.java": source})
    command = ["java", "-Xcheck:jni", "-cp", next(tmp_path.glob("*[0-9].jar")), "Main.java"]
    assert subprocess.check_output(command, text=True, cwd=tmp_path) == "0.5 -3\n"


IMAGE_INPUTS = {
    "signed": (np.int8, 1 / 127, -1),
    "unsigned": (np.uint8, 1 / 100, 120),
    "wide": (np.int16, 1 / 20000, 0),
    "real": (np.float32, None, 0),
}
PIXELS = np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8)


def images_seen(package, **options):
    session = package.Session(**options)
    for port in session.inputs:
        session.set_image(port.name, PIXELS)
    return {name.removesuffix("_out"): value[0] for name, value in session.run().items()}


def test_an_image_is_normalised_and_then_quantized_for_each_input(forge, tmp_path):
    graph = write_identities(tmp_path / "m.tflite", IMAGE_INPUTS)
    flags = ["--with=image-input", "--image-mean=100,110,120", "--image-scale=1/101"]
    package = load(forge, graph, "quantized_images", tmp_path, *flags)
    real = (PIXELS - np.array([100, 110, 120])) / 101
    for name, seen in images_seen(package).items():
        dtype, scale, zero_point = IMAGE_INPUTS[name]
        if scale is None:
            np.testing.assert_allclose(seen, real, atol=1e-6)
            continue
        exact = np.clip(real / scale + zero_point, np.iinfo(dtype).min, np.iinfo(dtype).max)
        assert np.abs(seen - exact).max() <= 0.51, name

    # With no settings, bytes get the pixels themselves.
    of_bytes = {name: IMAGE_INPUTS[name] for name in ("signed", "unsigned")}
    raw = write_identities(tmp_path / "raw.tflite", of_bytes)
    forge("export", "--graph", raw, "--with=image-input", "--out", tmp_path / "raw.program")
    seen = images_seen(package, program=tmp_path / "raw.program", any_interface=True)
    np.testing.assert_array_equal(seen["unsigned"], PIXELS)
    np.testing.assert_array_equal(seen["signed"], PIXELS.astype(int) - 128)

    refusal = forge(
        "export", "--graph", graph, "--with=image-input", "--out", tmp_path / "p", status=2
    )
    assert "pass --image-mean and --image-scale" in refusal.stderr
