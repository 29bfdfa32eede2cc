"""What a build gives a CI job: plain logs, a limit on size, and a bill of materials."""

import json
import os
import pty
import re
import subprocess

import pytest
from builder_helpers import sha256, write_files, write_recipe
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from libraries import DIGITS, build


@pytest.fixture(scope="module")
def library(forge, tmp_path_factory):
    return build(forge, DIGITS, "ios-arm64", tmp_path_factory.mktemp("out"))["ios-arm64"]


@pytest.fixture
def compile_log(forge, tmp_path):
    """What a compile with a warning writes to a pipe or to a terminal."""
    write_recipe(tmp_path, "toy", {"toy.c": "#warning look\n"}, "library: {sources: [toy.c]}")
    command = [forge.program, "deps", "--target", "host", "toy", "--config", tmp_path]
    env = {"FORGE_CACHE": str(tmp_path / "cache"), "TERM": "xterm", "CLICOLOR_FORCE": "1"}

    def log(reader, writer):
        with subprocess.Popen(command, env=os.environ | env, stdout=writer, stderr=writer) as deps:
            assert deps.wait() == 0
        text = os.read(reader, 1 << 16)
        os.close(reader)
        os.close(writer)
        return text

    return log


def test_a_pipe_gets_no_colour_and_no_progress_line(compile_log):
    log = compile_log(*os.pipe())
    assert b"warning: look" in log
    assert not re.search(rb"[\x1b\r]", log)


def test_a_terminal_gets_a_progress_line(compile_log):
    assert b"\r\x1b[K[1/2] compile toy/toy.c" in compile_log(*pty.openpty())


def test_an_archive_over_the_limit_is_not_written(forge, library, tmp_path):
    size = library.archive.stat().st_size
    command = ["build", "--graph", DIGITS, "--target", "ios-arm64", "--out", tmp_path / "out"]
    error = forge(*command, "--max-size", size - 1, status=1).stderr
    assert f"the library for ios-arm64 is {size} bytes" in error
    assert "is weights" in error
    assert "--max-size" in forge(*command, "--max-size", "small", status=2).stderr
    assert not (tmp_path / "out").exists()
    forge(*command, "--max-size", size)


def valid_sbom(library):
    text = (library.folder / "licenses" / f"{library.name}.cdx.json").read_text()
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    return json.loads(text)


def test_the_bill_of_materials_lists_all_that_is_in_the_archive(library):
    sbom = valid_sbom(library)
    assert sbom["metadata"]["component"]["hashes"][0]["content"] == sha256(library.archive)
    parts = {part["name"]: part for part in sbom["components"]}
    assert set(parts) == {"digits.pb", "forge-runtime", "eigen", "nsync"}
    assert parts["digits.pb"]["hashes"][0]["content"] == sha256(DIGITS)
    for recipe in library.manifest["recipes"]:
        part = parts[recipe["name"]]
        assert part["version"] == recipe["version"]
        assert part["licenses"] == [{"expression": recipe["license"]}]
        assert part["hashes"][0]["content"] == recipe["sha256"]
    assert sbom["dependencies"][0]["dependsOn"] == [part["bom-ref"] for part in parts.values()]


def test_odd_names_leave_the_bill_valid(forge, tmp_path):
    graph = tmp_path / 'a "b" ü\\.pb'
    graph.write_bytes(DIGITS.read_bytes())
    recipe = "extends: nsync\nversion: 1 beta+ü\nsource: {url: 'file:///a b/nsync ü.tar.gz'}"
    write_files(tmp_path, {"recipes/nsync.yaml": recipe})
    flags = ["--name", "digits", "--config", tmp_path]
    parts = valid_sbom(build(forge, graph, "ios-arm64", tmp_path, *flags)["ios-arm64"])[
        "components"
    ]
    assert parts[0]["name"] == graph.name
    assert parts[-1]["purl"] == "pkg:generic/nsync@1%20beta%2B%C3%BC"
