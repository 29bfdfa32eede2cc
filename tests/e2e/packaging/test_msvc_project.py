"""`forge generate msvc`, built from what MSBuild evaluates in it."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from builder_helpers import symbols
from foreign_programs import DENSE_ON_ZEROS, printed_outputs, run_windows_app
from libraries import DENSE, run
from msbuild import ARCHITECTURES, MsBuild, dotnet, stand_in_rules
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
        if item.tag.endswith(("}ClCompile", "}ClInclude", "}None"))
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


def test_conditions_are_only_where_visual_studio_reads_them(forge, tmp_path):
    pairs = {
        f"'$(Configuration)|$(Platform)'=='{configuration}|{platform}'"
        for configuration in ("Debug", "Release")
        for platform in ARCHITECTURES
    }
    for project in generate(forge, tmp_path).rglob("*.vcxproj"):
        tree = ElementTree.parse(project)
        assert tree.findall("{*}ItemGroup[@Condition]") == []
        assert tree.findall("{*}ItemGroup/*[@Condition]") == []
        assert {one.get("Condition") for one in tree.iterfind("{*}ItemGroup/*/*")} <= pairs | {None}
        for group in ("{*}PropertyGroup[@Label='Configuration']", "{*}ItemDefinitionGroup"):
            assert {one.get("Condition") for one in tree.iterfind(group)} == pairs
            assert tree.findall(f"{group}//*[@Condition]") == []


def test_the_first_configuration_by_order_or_by_alphabet_runs_on_any_pc(forge, tmp_path):
    solution = (generate(forge, tmp_path) / "dense.sln").read_text(encoding="utf-8-sig")
    shown = re.findall(r"(?m)^\t\t(\w+\|.*) = ", solution)
    assert {"Debug|ARM64", "Release|x64"} < set(shown)
    for first in (shown[0], min(shown, key=str.lower)):
        assert re.findall(rf"\.{re.escape(first)}\.ActiveCfg = (.*)", solution) == ["Debug|x64"] * 2


@full
@pytest.mark.parametrize(("flags", "platform"), [([], "x64"), (["-p:Platform=ARM64"], "ARM64")])
@pytest.mark.parametrize("file", ["dense.sln", "dense.vcxproj"])
def test_msbuild_builds_for_x64_unless_it_is_told(forge, studio, tmp_path, file, flags, platform):
    log = dotnet("msbuild", generate(forge, tmp_path) / file, stand_in_rules(tmp_path), *flags)
    assert set(re.findall(r"built \w+ for (\w+)", log)) == {platform}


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
    units = build.items(project)["ClCompile"]
    microkernel = next(item for item in units if "microkernels" in item["Filename"])
    command = build.command(project, microkernel, "/DEIGEN_DONT_VECTORIZE")
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode != 0
    assert "this build would be scalar" in result.stderr
