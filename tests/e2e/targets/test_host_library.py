"""What `forge build` writes, used as an app developer would use it."""

import hashlib
import json
import os
import platform
import re
import shlex
import shutil

import pytest
from libraries import DENSE, DIGITS, MEAN, PROGRAMS, ROOT, STRICT, build, link_for_host, run


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("libraries")


@pytest.fixture(scope="module")
def digits(forge, out):
    return build(forge, DIGITS, "host", out / "digits")["host"]


@pytest.fixture(scope="module")
def dense(forge, out):
    return build(forge, DENSE, "host", out / "dense")["host"]


@pytest.fixture(scope="module")
def classifier(digits, out):
    return link_for_host(ROOT / "examples" / "classify_digit.c", [digits], out / "classify")


def test_the_digits_example_classifies_its_sample(classifier):
    assert run(classifier).startswith("This is a 3 ")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the host is not x86-64")
@pytest.mark.parametrize("cpu", ["qemu64", "SandyBridge", "Haswell"])
def test_the_host_library_runs_on_older_processors(classifier, cpu):
    assert run("qemu-x86_64", "-cpu", cpu, classifier) == run(classifier)


@pytest.mark.parametrize(
    ("language", "standard"), [("c", "c99"), ("c++", "c++11"), ("objective-c", "c99")]
)
def test_the_header_serves_each_language(digits, tmp_path, language, standard):
    source = '#include "digits.h"\n' * 2
    source += "int main(void) { return digits_default_options().threads + DIGITS_INPUT_IMAGE; }\n"
    flags = [f"-x{language}", f"-std={standard}", *STRICT, f"-I{digits.include}"]
    run("clang-19", *flags, "-c", "-", "-o", tmp_path / "main.o", input=source)
    run("gcc", tmp_path / "main.o", digits.archive, "-lm", "-lpthread", "-o", tmp_path / "main")
    run(tmp_path / "main")


def test_two_libraries_link_whole_into_one_program(digits, dense, tmp_path):
    program = link_for_host(PROGRAMS / "two_libraries.c", [digits, dense], tmp_path / "both")
    values = [float(word) for word in run(program).split()]
    assert sum(values[:10]) == pytest.approx(1, abs=1e-4)
    assert values[10:] == [9.5, 0]


def test_a_dense_library_holds_no_convolution_code(digits, dense):
    def convolution_symbols(library):
        return {name for name in library.symbols() if re.search("conv(?!ert)", name, re.I)}

    assert convolution_symbols(digits)
    assert not convolution_symbols(dense)
    assert dense.manifest["sizes"]["code"] < digits.manifest["sizes"]["code"]


def test_the_example_builds_with_cmake_after_a_move(digits, tmp_path):
    moved = shutil.copytree(digits.folder, tmp_path / "a new place")
    flags = f"-DCMAKE_C_FLAGS={' '.join(STRICT)}"
    run("cmake", "-GNinja", flags, "-S", moved / "example", "-B", tmp_path / "build")
    run("cmake", "--build", tmp_path / "build")
    name, shape, *scores = run(tmp_path / "build" / "digits_example").split()
    assert (name, shape) == ("scores", "[1,10]")
    assert sum(map(float, scores)) == pytest.approx(1, abs=1e-4)


def test_the_example_builds_with_pkg_config(dense, tmp_path):
    environment = os.environ | {"PKG_CONFIG_PATH": str(dense.folder / "lib" / "pkgconfig")}
    flags = shlex.split(run("pkgconf", "--cflags", "--libs", "dense", env=environment))
    run("gcc", dense.example, *flags, "-o", tmp_path / "example")
    assert run(tmp_path / "example") == "y [1,2] 0.5 0\n"


def test_the_manifest_describes_the_library(digits):
    manifest = digits.manifest
    assert manifest["format_version"] == 1
    assert manifest["model"] == {"file": "digits.pb", "sha256": sha256(DIGITS)}
    assert manifest["inputs"] == [{"name": "image", "dtype": "float32", "shape": [-1, 8, 8, 1]}]
    assert manifest["outputs"] == [{"name": "scores", "dtype": "float32", "shape": [-1, 10]}]
    assert manifest["sizes"]["archive"] == digits.archive.stat().st_size
    assert manifest["link_line"] == "lib/libdigits.a -lm -lpthread"
    assert set(manifest["exports"]) == digits.symbols("--extern-only", "--defined-only")
    assert set(manifest["imports"]) == digits.symbols("--undefined-only") - {"digits_program"}
    assert manifest["files"] == {
        path.relative_to(digits.folder).as_posix(): sha256(path)
        for path in digits.folder.rglob("*")
        if path.is_file() and not path.name.endswith("manifest.json")
    }


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_the_notice_says_where_each_source_is(digits):
    licenses = digits.folder / "licenses"
    recipes = digits.manifest["recipes"]
    assert {recipe["name"] for recipe in recipes} == {"eigen", "nsync"}
    for recipe in recipes:
        assert recipe["url"] in (licenses / "NOTICE").read_text()
    assert "Mozilla Public License" in (licenses / "eigen" / "COPYING.MPL2").read_text()
    assert "Apache License" in (licenses / "nsync" / "LICENSE").read_text()
    assert "Apache License" in (licenses / "forge" / "LICENSE").read_text()


def test_odd_names_stay_text(forge, tmp_path):
    odd = 'größe */ #error /* "??/" {{name}} \\'
    graph = tmp_path / 'it\'s a "folder" $(x)' / "Dense *?.pbtxt"
    graph.parent.mkdir()
    graph.write_text(DENSE.read_text().replace('"x"', json.dumps(odd, ensure_ascii=False)))
    outputs = ["--output", "a/b=y", "--output", "a.b=y"]
    library = build(forge, graph, "host", graph.parent / "out", *outputs)["host"]

    assert library.name == "dense"
    assert library.manifest["inputs"][0]["name"] == odd
    header = (library.include / "dense.h").read_text()
    assert "größe" in header
    assert "#define DENSE_OUTPUT_A_B 0" in header
    assert "#define DENSE_OUTPUT_A_B_2 1" in header
    program = link_for_host(library.example, [library], tmp_path / "example")
    assert run(program) == "a/b [1,2] 0.5 0\na.b [1,2] 0.5 0\n"


def test_building_again_keeps_what_the_user_added(forge, dense, tmp_path):
    report = forge("build", "--graph", DENSE, "--target", "host", cwd=tmp_path).stdout
    assert "out/host/lib/libdense.a" in report
    folder = tmp_path / "out" / "host"
    assert (folder / "lib" / "libdense.a").read_bytes() == dense.archive.read_bytes()
    (folder / "notes.txt").write_text("mine")
    (folder / "example" / "main.c").write_text("edited")

    graph = tmp_path / "dense.pbtxt"
    graph.write_text(DENSE.read_text().replace("[0.5, -0.25]", "[7, 8]"))
    result = forge("build", "--graph", graph, "--target", "host", cwd=tmp_path)
    assert "main.c" in result.stderr
    assert (folder / "notes.txt").read_text() == "mine"
    assert (folder / "example" / "main.c").read_text() == "edited"
    run("gcc", dense.example, f"-I{folder}/include", folder / "lib/libdense.a", "-lm", cwd=tmp_path)
    assert run(tmp_path / "a.out") == "y [1,2] 7 8\n"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--target", "host", "--name", "my-net"], "--name my_net"),
        (["--target", "host,rpy"], "'rpi'"),
        (["--target", "host", "--out", DENSE], "not a folder"),
    ],
)
def test_a_bad_flag_is_a_usage_error_and_writes_nothing(forge, tmp_path, flags, words):
    assert words in forge("build", "--graph", DENSE, *flags, cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_libraries_share_a_folder_but_replace_no_file_of_the_users(forge, tmp_path):
    folder = build(forge, DENSE, "host", tmp_path, "--name", "first", "--shared")["host"].folder
    (folder / "include/second.hpp").write_text("mine")
    second = ["build", "--graph", DENSE, "--target", "host", "--out", tmp_path, "--name", "second"]
    assert "second.hpp: forge has no record" in forge(*second, status=2).stderr
    assert (folder / "include/second.hpp").read_text() == "mine"

    (folder / "include/second.hpp").unlink()
    forge(*second)
    build(forge, MEAN, "host", tmp_path, "--name", "first")
    assert {path.name for path in folder.glob("lib/lib*")} == {"libfirst.a", "libsecond.a"}
