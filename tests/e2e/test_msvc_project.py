"""`forge generate msvc`, built from what MSBuild evaluates in it."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from builder_helpers import symbols
from foreign_programs import DENSE_ON_ZEROS, printed_outputs, run_windows_app
from libraries import DENSE, run
from msbuild import ARCHITECTURES, MsBuild, dotnet
from vendor_stand_ins import VisualStudio

full = pytest.mark.full


@pytest.fixture(scope="module")
def studio(forge_home_with_zig, tmp_path_factory):
    if not shutil.which("dotnet"):
        pytest.skip("MSBuild needs dotnet, which is not on PATH")
    return VisualStudio(tmp_path_factory.mktemp("studio"))


def generate(forge, tmp_path, *flags):
    forge("generate", "msvc", "--graph", DENSE, "--out", tmp_path / "first", *flags)
    return (tmp_path / "first").rename(tmp_path / "my project")


def files_named(project):
    """By the type of item."""
    return {
        (item.tag, item.get("Include"))
        for item in ElementTree.parse(project).iterfind("{*}ItemGroup/*")
        if item.tag.endswith(("}ClCompile", "}ClInclude", "}Object"))
    }


def test_the_filters_show_each_file_of_each_project(forge, tmp_path):
    projects = list(generate(forge, tmp_path).rglob("*.vcxproj"))
    assert len(projects) == 2
    for project in projects:
        filters = project.with_suffix(".vcxproj.filters")
        assert files_named(project) == files_named(filters)
        for _, path in files_named(project):
            assert (project.parent / path.replace("\\", "/")).is_file()
        tree = ElementTree.parse(filters)
        declared = {item.get("Include") for item in tree.iterfind("{*}ItemGroup/{*}Filter")}
        assert {item.text for item in tree.iterfind("{*}ItemGroup/*/{*}Filter")} <= declared


@full
@pytest.mark.parametrize("flags", [[], ["--prebuilt"]], ids=["sources", "prebuilt"])
@pytest.mark.parametrize(("platform", "configuration"), [("ARM64", "Debug"), ("x64", "Release")])
def test_the_example_runs_under_both_runtimes(
    forge, studio, tmp_path, platform, configuration, flags
):
    folder = generate(forge, tmp_path, *flags)
    listed = dotnet("sln", folder / "dense.sln", "list").splitlines()[2:]
    assert {folder / path for path in listed} == set(folder.rglob("*.vcxproj"))
    example = folder / "example/dense_example.vcxproj"
    build = MsBuild(studio, platform, configuration, tmp_path)
    assert {item["Identity"] for item in build.items(example)["ProjectConfiguration"]} == {
        f"{name}|{machine}" for name in ("Debug", "Release") for machine in ARCHITECTURES
    }
    for runtime in ([], ["/MT"]):
        # The loader has no stack guard to offer.
        inputs = build.build(example, "/GS-", *runtime)
        printed = run_windows_app(inputs, ARCHITECTURES[platform], tmp_path)
        assert printed_outputs(printed) == DENSE_ON_ZEROS

    directives = run("llvm-readobj-19", "--coff-directives", inputs[-1]).lower()
    assert "defaultlib" not in directives
    assert "failifmismatch" not in directives
    # The others are constants, and the standard library's inline functions.
    names = symbols(inputs[-1], "--defined-only")
    own = {name for name in names if re.match(r"(?!\?\?_C@).*(forge|nsync|Eigen)", name)}
    assert {name for name in own if "dense_" not in name} == set()


@full
def test_an_arm64_build_that_would_be_scalar_does_not_compile(forge, studio, tmp_path):
    project = generate(forge, tmp_path) / "dense.vcxproj"
    build = MsBuild(studio, "ARM64", "Release", tmp_path)
    tuned = next(item for item in build.items(project)["ClCompile"] if "tuned" in item["Filename"])
    command = build.command(project, tuned, "/DEIGEN_DONT_VECTORIZE")
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode != 0
    assert "this build would be scalar" in result.stderr
