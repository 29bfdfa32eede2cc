"""forge builds against conda-forge's releases of the libraries that change most, and works."""

import os
import re
import shutil

import pytest
from libraries import DIGITS, ROOT, run

# Kept between runs, which then compile only what has changed. Remove it to take newer releases.
FOLDER = ROOT / "build" / "newest"
LIBRARIES = FOLDER / "libraries"


def install_libraries():
    if list(LIBRARIES.glob("conda-meta/flatbuffers-*")):
        return
    if not shutil.which("micromamba"):
        pytest.skip("without micromamba, conda-forge's libraries cannot be installed")
    flags = ["--yes", "--prefix", LIBRARIES, "--override-channels", "--channel", "conda-forge"]
    run(
        "micromamba",
        "create",
        *flags,
        "cli11",
        "eigen>=5",
        "flatbuffers",
        "fmt>=12.2",
        "libprotobuf>=7",
        "yaml-cpp",
    )


@pytest.fixture(scope="module")
def newest(forge):
    install_libraries()
    built = FOLDER / "forge"
    run(
        *("cmake", "-S", ROOT, "-B", built, "-GNinja", f"-DCMAKE_PREFIX_PATH={LIBRARIES}"),
        *("-DCMAKE_BUILD_TYPE=None", "-DFORGE_TESTS=OFF"),
        "-DCMAKE_CXX_FLAGS=-pedantic-errors",  # cl.exe has none of GCC's extensions
        # They need a later C++ library than the compiler's own.
        f"-DCMAKE_EXE_LINKER_FLAGS=-L{LIBRARIES}/lib -Wl,-rpath,{LIBRARIES}/lib",
    )
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "2")
    run("cmake", "--build", built, "--target", "forge", "--parallel", jobs)
    return type(forge)(built / "forge")


@pytest.mark.full
def test_the_build_took_each_library_from_conda_forge(newest):
    cache = (newest.program.parent / "CMakeCache.txt").read_text()
    for name in ["CLI11", "Eigen3", "fmt", "Protobuf", "yaml-cpp"]:
        assert f"\n{name}_DIR:PATH={LIBRARIES}/" in cache


@pytest.mark.full
def test_a_model_run_with_the_newest_libraries_matches_tensorflow(newest, digits_case):
    assert "1 of 1 match" in newest("verify", "--case", digits_case).stdout


@pytest.mark.full
def test_a_library_built_with_the_newest_libraries_matches_tensorflow(
    newest, digits_case, tmp_path
):
    flags = ["--graph", DIGITS, "--target", "ios-arm64", "--verify", "--case", digits_case]
    result = newest("build", *flags, cwd=tmp_path)
    assert "1 of 1 match" in result.stdout + result.stderr
    assert "audit passed" in result.stdout


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("graph.pbtxt", b'node {\n  name: "x"\n  op 3\n}\n'),
        ("graph.pb", b"\x0a\x08\x0a\x02\xff\xfe\x12\x02Op"),  # a name that is not UTF-8
    ],
    ids=["text", "binary"],
)
def test_a_damaged_graph_gets_forges_message_and_none_of_protobufs(
    forge, newest, tmp_path, name, content
):
    (tmp_path / name).write_bytes(content)
    results = [
        each("inspect", "--graph", name, status=None, cwd=tmp_path) for each in (newest, forge)
    ]
    assert results[0].returncode == results[1].returncode != 0
    assert results[0].stderr == results[1].stderr


@pytest.mark.parametrize(
    ("use", "header"),
    [(r"fmt::join", "<fmt/ranges.h>"), (r"std::[io]stream_iterator", "<iterator>")],
)
def test_sources_include_what_only_an_old_fmt_brings_along(use, header):
    texts = {path: path.read_text() for path in (ROOT / "src").rglob("*.cpp")}
    assert [
        path for path, text in texts.items() if re.search(use, text) and header not in text
    ] == []
