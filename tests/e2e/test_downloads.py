"""Getting sources and toolchains: from folders, a loopback server and a local pip index."""

import functools
import http.server
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from builder_helpers import sha256, write_archive, write_files, write_recipe

HEADER = {"toy.h": "genuine"}


@pytest.fixture(autouse=True)
def _private_folders(forge, monkeypatch, tmp_path):
    monkeypatch.setenv("FORGE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FORGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("FORGE_CONFIG", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("FORGE_MIRROR", raising=False)


@pytest.fixture
def server(tmp_path):
    """Serves tmp_path, and lists the paths that were asked for."""
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    handler = functools.partial(Handler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", requests
        yield server
        server.shutdown()


@pytest.fixture
def fetch(forge, server, tmp_path):
    """Builds a recipe of headers, whose upstream is the server."""
    digest = write_archive(tmp_path / "upstream/v1.tar", HEADER)
    recipe = f"""
        version: 1.0
        license: MIT
        source:
          url: {server.url}/upstream/v1.tar
          sha256: {digest.upper()}
          file_names: [toy-1.0.tar, toy_1.0.orig.tar]
        """
    write_files(tmp_path, {"recipes/toy.yaml": recipe})
    return functools.partial(forge, "deps", "--target", "rpi", "toy")


def header_in(result):
    variables = dict(line.split("=", 1) for line in result.stdout.splitlines())
    return (Path(variables["TARGET_TOY_SOURCE"]) / "toy.h").read_text()


def test_upstream_is_asked_once(fetch, server, tmp_path):
    assert header_in(fetch()) == "genuine"
    (tmp_path / "home/sources").rename(tmp_path / "removed")
    assert header_in(fetch()) == "genuine"
    assert server.requests == ["/upstream/v1.tar"]


@pytest.mark.parametrize("name", ["toy-1.0.tar", "toy_1.0.orig.tar", "v1.tar"])
@pytest.mark.parametrize("over_http", [False, True])
def test_a_mirror_comes_before_upstream(fetch, server, tmp_path, name, over_http):
    write_archive(tmp_path / "mirror" / name, HEADER)
    mirror = f"{server.url}/mirror" if over_http else "mirror"
    assert header_in(fetch(env={"FORGE_MIRROR": mirror}, cwd=tmp_path)) == "genuine"
    assert "/upstream/v1.tar" not in server.requests


@pytest.mark.parametrize("folder", ["mirror", "home/downloads"])
def test_a_damaged_copy_is_passed_over(fetch, tmp_path, folder):
    write_archive(tmp_path / folder / "toy-1.0.tar", {"toy.h": "damaged"})
    result = fetch(env={"FORGE_MIRROR": tmp_path / "mirror"})
    assert header_in(result) == "genuine"
    assert "not the pinned toy 1.0" in result.stderr


def test_a_download_with_another_hash_is_never_kept(fetch, tmp_path):
    digest = write_archive(tmp_path / "upstream/v1.tar", {"toy.h": "replaced"})
    assert f"its SHA-256 is {digest}" in fetch(status=3).stderr
    assert [path for path in (tmp_path / "home").rglob("*") if path.is_file()] == []


def test_a_failed_download_lists_each_try_and_the_way_out(fetch, tmp_path):
    (tmp_path / "upstream/v1.tar").unlink()
    error = fetch(status=3, env={"FORGE_MIRROR": tmp_path / "mirorr"}).stderr
    assert "mirorr: no such folder" in error
    assert "/upstream/v1.tar: HTTP status 404" in error
    assert "set FORGE_MIRROR to a folder or URL that holds toy-1.0.tar" in error


def test_builds_that_fetch_at_once_all_succeed(fetch, tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: header_in(fetch()), range(8))) == {"genuine"}
    assert len(list((tmp_path / "home/sources").iterdir())) == 1


def stand_in(version, origin):
    """A compiler whose every output says where the compiler came from."""
    return f'#!/bin/sh\nif [ "$1" = version ]; then echo {version}; else echo {origin} >"$1"; fi\n'


def write_program(path, text):
    write_files(path.parent, {path.name: text})
    path.chmod(0o755)
    return path


@pytest.fixture
def compile_with(forge, tmp_path):
    """Builds with a toolchain that comes as a wheel."""
    wheel = tmp_path / "index/toycc-2.0-py3-none-any.whl"
    wheel.parent.mkdir()
    with zipfile.ZipFile(wheel, "w") as archive:
        program = zipfile.ZipInfo("toycc/toycc")
        program.external_attr = 0o100755 << 16
        archive.writestr(program, stand_in("2.0", "wheel"))
        archive.writestr("toycc-2.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        archive.writestr("toycc-2.0.dist-info/METADATA", "Name: toycc\nVersion: 2.0\n")
    toolchain = f"""
        version: 2.0
        program: {{name: toycc, variable: FORGE_TOYCC, version_command: $program version}}
        downloads:
          - {{pip: toycc==2.0, sha256: {sha256(wheel)}, file_names: [toycc.whl], folder: toycc}}
        commands: {{compile_c: $program $output, archive: $program $output}}
        object_suffix: .o
        """
    profile = "extends: host\ntoolchain: toycc"
    write_files(tmp_path, {"toolchains/toycc.yaml": toolchain, "profiles/host.yaml": profile})
    write_recipe(tmp_path, "toy", {"toy.c": ""}, "library: {sources: [toy.c]}")

    def run(status=0, **env):
        env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wheel.parent}
        result = forge("deps", "--target", "host", "toy", env=env, status=status)
        if status != 0:
            return result.stderr
        return Path(result.stdout.split("HOST_TOY_LIB=")[1].split()[0]).read_text().strip()

    return run


@pytest.mark.parametrize(("version", "expected"), [("2.0", "path"), ("2.0.1", "wheel")])
def test_only_the_pinned_version_is_taken_from_path(
    compile_with, monkeypatch, tmp_path, version, expected
):
    write_program(tmp_path / "bin/toycc", stand_in(version, "path"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert compile_with() == expected


def test_a_toolchain_that_the_user_names_is_used_or_refused(compile_with, tmp_path):
    old = write_program(tmp_path / "old", stand_in("1.0", "old"))
    assert "is not toycc 2.0: its version is 1.0" in compile_with(3, FORGE_TOYCC=old)
    assert "set FORGE_TOYCC" in compile_with(3, FORGE_TOYCC=tmp_path / "missing")
    named = write_program(tmp_path / "named", stand_in("2.0", "named"))
    assert compile_with(FORGE_TOYCC=named) == "named"
