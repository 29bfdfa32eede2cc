"""Profiles, toolchains and recipes as users write them."""

import re

import pytest
from builder_helpers import MANUAL, write_files, write_manual_examples, write_recipe
from libraries import ALL_TARGETS


def targets(forge, *arguments, **options):
    return {row["name"]: row for row in forge.json("targets", *arguments, **options)["targets"]}


@pytest.fixture(autouse=True)
def _no_user_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "user"))
    monkeypatch.setenv("FORGE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("FORGE_CONFIG", raising=False)


def test_targets_are_listed_with_advice_for_the_pi(forge):
    listed = targets(forge)
    assert {"host", *ALL_TARGETS} == set(listed)
    assert listed["host"]["native"]
    assert (listed["rpi"]["arch"], listed["rpi"]["min_os"]) == ("arm", "2.28")
    assert listed["linux-x64"]["instruction_sets"] == ["base", "avx2", "avx512", "avx512_vnni"]
    assert listed["ios-arm64"]["instruction_sets"] == ["base", "fp16", "dotprod", "i8mm"]
    text = forge("targets").stdout
    assert all(re.search(f"^{name} ", text, re.MULTILINE) for name in ALL_TARGETS)
    assert "getconf LONG_BIT" in text


def test_folders_stack_in_order_and_a_file_can_amend_the_one_it_hides(forge, tmp_path):
    amend = "extends: rpi\n"
    write_files(tmp_path / "user/forge", {"profiles/rpi.yml": amend + "cpu: a\nmin_os: 2.30"})
    variable = write_files(tmp_path / "variable", {"profiles/rpi.yaml": amend + "cpu: b"})
    flag = write_files(tmp_path / "flag", {"profiles/rpi.yaml": amend + "cpu: c"})

    assert targets(forge)["rpi"]["cpu"] == "a"
    assert targets(forge, env={"FORGE_CONFIG": variable})["rpi"]["cpu"] == "b"
    rpi = targets(forge, "--config", flag, env={"FORGE_CONFIG": variable})["rpi"]
    assert (rpi["cpu"], rpi["min_os"], rpi["arch"]) == ("c", "2.30", "arm")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_profile_saved_by_a_windows_editor_loads(forge, tmp_path, encoding):
    (tmp_path / "profiles").mkdir()
    text = "extends: rpi  \r\ndescription: Café\t\r\n\r\ncpu: cortex-a9 \r\n"
    (tmp_path / "profiles/mine.yaml").write_bytes(text.encode(encoding))
    mine = targets(forge, "--config", tmp_path)["mine"]
    assert (mine["description"], mine["cpu"]) == ("Café", "cortex-a9")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("extends: rpi\n\nflgas: [-g]", ["mine.yaml:3", "'flgas'", "did you mean 'flags'"]),
        ("extends: rpi\nflgas:", ["mine.yaml:2", "did you mean 'flags'"]),
        ("extends: rpi\nemulator:\n  cpus: x", ["mine.yaml:3", "did you mean 'cpu'"]),
        ("extends: rpi\nCPU: x\narhc: y", ["mine.yaml:2", "'cpu'", "mine.yaml:3", "'arch'"]),
        ("extends: rpi\nwhen:\n- if: {host_os: windows}\n  cpus: x", ["mine.yaml:4", "'cpu'"]),
        ("\nextends: rip", ["mine.yaml:2", "unknown profile 'rip'", "did you mean 'rpi'"]),
        ("extends: rpi\ntoolchain: zog", ["mine.yaml:2", "did you mean 'zig'"]),
        ("extends: rpi\narch: aarch64", ["mine.yaml:2", "unknown arch 'aarch64'", "arm64"]),
        ("extends: rpi\nformat: mach-o", ["mine.yaml:2", "did you mean 'macho'"]),
        ("extends: rpi\ninstruction_sets: {avx3: []}", ["mine.yaml:2", "'avx2'"]),
        ("extends: rpi\ntoolchain_variables:\n  zig: {targt: x}", ["mine.yaml:3", "'target'"]),
        ("extends: rpi\nemulator:\ncpu: a", ["mine.yaml:2", "has no value"]),
        ("extends: rpi\nflags: -g", ["mine.yaml:2", "must be a list"]),
        ("extends: rpi\ncpu: a\ncpu: b", ["mine.yaml:3", "twice", "mine.yaml:2"]),
        ("extends: rpi\nflags: !repalce []", ["mine.yaml:2", "'!replace'"]),
        ("extends: rpi\nflags: &x [*x]", ["mine.yaml:2", "alias"]),
        ("extends: rpi\ncpu: a: b", ["mine.yaml:2", "not valid YAML"]),
        ("extends: rpi\n---\ncpu: a", ["mine.yaml:3", "second YAML document"]),
        ("extends: mine", ["mine.yaml:1", "extends itself"]),
        ("extends: linux", ["mine.yaml:1", "'arch' is missing"]),
        ("# nothing", ["mine.yaml", "no settings"]),
    ],
)
def test_a_bad_profile_is_refused_with_its_line(forge, tmp_path, text, expected):
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles/mine.yaml").write_text(text)
    error = forge("targets", "--config", tmp_path, status=2).stderr
    assert [part for part in expected if part not in error] == [], error


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("dependencies: [nsink]", ["toy.yaml:4", "did you mean 'nsync'"]),
        ("dependencies: [toy]", ["toy.yaml:4", "toy needs toy"]),
        ("exports: {include_paths: [inclde]}", ["toy.yaml:4", "have no 'inclde'"]),
        ("exports: {include_paths: [..]}", ["toy.yaml:4", "have no '..'"]),
        ("exports: {defines: [A=$ach]}", ["toy.yaml:4", "did you mean 'arch'"]),
        ("when: [{if: {os: [ios, Linux]}}]", ["toy.yaml:4", "did you mean 'linux'"]),
        ("when: [{if: {sytem: linux}}]", ["toy.yaml:4", "unknown key 'sytem'"]),
    ],
)
def test_a_bad_recipe_is_refused_with_its_line(forge, tmp_path, settings, expected):
    write_recipe(tmp_path, "toy", {"include/toy.h": ""}, settings)
    error = forge("deps", "--config", tmp_path, "--target", "rpi", "toy", status=2).stderr
    assert [part for part in expected if part not in error] == [], error


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--target", "ios-arm"], "did you mean 'ios-arm64'"),
        (["--target", "linux"], "did you mean 'linux-arm64' or 'linux-arm64-musl' or 'linux-x64'"),
        (["--target", "rpi", "protobuff"], "did you mean 'protobuf'"),
        ([], "deps needs a target"),
        (["--target", "rpi", "--format", "cmak"], "did you mean 'cmake'"),
        (["--target", "rpi", "--config", "no-such-folder"], "no such folder"),
    ],
)
def test_a_bad_name_on_the_command_line_is_refused(forge, arguments, expected):
    assert expected in forge("deps", *arguments, status=2).stderr


def test_the_manuals_profiles_load(forge, tmp_path):
    listed = targets(forge, "--config", write_manual_examples(tmp_path))
    assert (listed["rpi5"]["arch"], listed["rpi5"]["cpu"]) == ("arm64", "cortex-a76")
    assert listed["host-gcc"]["toolchain"] == "gcc"


def test_the_manual_names_every_key(root):
    schema = (root / "src/builder/config/schemas.cpp").read_text()
    keys = set(re.findall(r'(?:(?<!= )\{|map_of\(|fact\()"([a-z_0-9]+)"', schema))
    assert {"min_os", "part_flags", "file_names", "license_files"} <= keys
    assert {key for key in keys if f"`{key}`" not in MANUAL.read_text()} == set()


def test_the_stored_profile_and_recipe_of_version_1_still_build(
    forge, root, forge_home_with_zig, tmp_path
):
    config = root / "tests/e2e/stored/settings-1"
    assert targets(forge, "--config", config)["board"]["min_os"] == "2.31"
    command = ["deps", "--config", config, "--target", "board", "nsync", "-v"]
    log = forge(*command, env={"FORGE_CACHE": tmp_path, "FORGE_HOME": forge_home_with_zig}).stderr
    assert all(flag in log for flag in ("cortex_a76", "-DON_BOARD", "-fno-omit-frame-pointer"))
