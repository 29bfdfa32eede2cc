"""`forge generate xcode`, built from what an independent parser reads in it."""

from xml.etree import ElementTree

import pytest
from builder_helpers import symbols
from foreign_programs import DENSE_ON_ZEROS, printed_outputs, run_apple_app
from libraries import DENSE, run
from vendor_stand_ins import Xcode
from xcode_builds import XcodeBuild

full = pytest.mark.full


@pytest.fixture(scope="module")
def xcode(forge_home_with_zig, tmp_path_factory):
    return Xcode(tmp_path_factory.mktemp("Xcode"))


def build_and_run(forge, xcode, tmp_path, sdk, arch, *flags):
    """Builds the app that the shared scheme launches, after the project is moved."""
    forge("generate", "xcode", "--graph", DENSE, "--out", tmp_path / "first", *flags)
    project = (tmp_path / "first").rename(tmp_path / "my project") / "dense.xcodeproj"
    (scheme,) = (project / "xcshareddata/xcschemes").glob("*.xcscheme")
    launched = ElementTree.parse(scheme).find("LaunchAction//BuildableReference")
    assert launched.get("ReferencedContainer") == "container:dense.xcodeproj"

    (tmp_path / "products").mkdir()
    build = XcodeBuild(project, xcode, sdk, arch, tmp_path / "products")
    for reference in build.objects.get_objects_in_section("PBXFileReference"):
        assert reference.sourceTree != "SOURCE_ROOT" or (build.root / reference.path).exists()
    inputs = build.build(launched.get("BlueprintIdentifier"))
    assert printed_outputs(run_apple_app(inputs, build.triple, tmp_path)) == DENSE_ON_ZEROS
    return build


@pytest.mark.parametrize(
    ("sdk", "arch", "targets"),
    [
        ("iphoneos", "arm64", "ios-arm64"),
        pytest.param("iphonesimulator", "x86_64", "ios-arm64", marks=full),
        pytest.param("macosx", "arm64", "ios-arm64,macos-arm64", marks=full),
    ],
)
def test_the_sources_build_and_the_app_runs(forge, xcode, tmp_path, sdk, arch, targets):
    build = build_and_run(forge, xcode, tmp_path, sdk, arch, "--target", targets)
    archive = build.products / "libdense.a"
    # The standard library's inline functions are the same in every library.
    own = {name for name in symbols(archive, "--defined-only") if not name.startswith("_ZNSt")}
    assert {name for name in own if "dense_" not in name} == set()
    assert (build.products / "include/dense/module.modulemap").exists()
    if arch == "x86_64":
        assert "%zmm" in run("llvm-objdump-19", "-d", archive)


@pytest.mark.parametrize(
    ("sdk", "arch"),
    [("iphoneos", "arm64"), ("iphonesimulator", "arm64"), ("iphonesimulator", "x86_64")],
)
def test_a_prebuilt_project_links_the_slice_for_its_platform(forge, xcode, tmp_path, sdk, arch):
    build = build_and_run(forge, xcode, tmp_path, sdk, arch, "--prebuilt")
    assert not list(build.root.rglob("*.cpp"))
