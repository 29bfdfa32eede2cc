"""--launcher, with the real ccache, sccache and distcc. Their servers listen on loopback."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from cached_builds import build_in, clone_folder, copy_entries, entries, write_graph, zig_folder
from libraries import run

C_AND_CXX = {"runtime/api.cpp", "nsync/platform/posix/src/time_rep.c"}


@pytest.fixture(scope="module")
def expected(forge, tmp_path_factory):
    """The files of a build with no launcher."""
    folder = write_graph(tmp_path_factory.mktemp("plain")).parent
    usual = forge.json("cache")["cache"]["folder"]
    return build_in(forge, folder, env={"FORGE_CACHE": usual}).files


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("store")


def build_with_ccache(forge, folder, store):
    """As a machine with an empty ccache of its own. Also returns ccache's counters."""
    write_graph(folder)
    env = {"CCACHE_DIR": str(folder / "ccache"), "CCACHE_REMOTE_STORAGE": store.as_uri()}
    outcome = build_in(forge, folder, "--launcher", "ccache", env=env)
    lines = run("ccache", "--print-stats", env=os.environ | env).splitlines()
    counters = {name: int(count) for name, count in map(str.split, lines)}
    return outcome, counters


@pytest.fixture(scope="module")
def first(forge, store, tmp_path_factory):
    outcome, counters = build_with_ccache(forge, tmp_path_factory.mktemp("first"), store)
    assert counters["cache_miss"] == len(outcome.sources)
    return outcome


def lacking_two_parts(first, folder):
    write_graph(folder)
    copy_entries(first.out.parent / "cache", folder / "cache", "*.bc")
    for source in C_AND_CXX:
        shutil.rmtree(*entries(folder / "cache", Path(source).stem + ".bc"))
    return folder


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextlib.contextmanager
def serving(command, port, env, folder):
    with subprocess.Popen(list(map(str, command)), env=os.environ | env, cwd=folder) as server:
        try:
            deadline = time.monotonic() + 60
            while True:
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                assert server.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.05)
            yield
        finally:
            server.terminate()


def test_a_second_empty_cache_is_filled_from_a_shared_store(
    forge, expected, first, store, tmp_path
):
    second, counters = build_with_ccache(forge, tmp_path, store)
    assert second.sources == first.sources >= C_AND_CXX
    assert counters["cache_miss"] == 0
    assert counters["direct_cache_hit"] + counters["preprocessed_cache_hit"] == len(second.sources)
    assert first.files == second.files == expected


def test_ccache_sees_the_headers(first):
    """If its preprocessing step wrote bitcode, it would miss a header that changed."""
    files = [path for path in (first.out.parent / "ccache").rglob("*M") if path.is_file()]
    assert any("runtime/api.h" in run("ccache", "--inspect", manifest) for manifest in files)


def test_distccd_compiles(forge, expected, first, tmp_path):
    # Started by root, distccd becomes a user who can read neither tmp_path nor root's home.
    with tempfile.TemporaryDirectory() as name:
        public = Path(name)
        public.chmod(0o755)
        (public / "remote").mkdir()
        (public / "remote").chmod(0o777)
        zig = zig_folder(forge, tmp_path / "zig")
        if (zig / "lib").exists():
            zig = clone_folder(zig, public / "zig")
        (public / "compilers").write_text(f"{zig / 'zig'}\n")

        port, log = free_port(), public / "remote/log"
        command = ["distccd", "--daemon", "--no-detach", "--listen", "127.0.0.1", "--port", port]
        command += ["--allow", "127.0.0.1", "--log-file", log, "--log-level", "info"]
        server_env = {
            "DISTCC_CMDLIST": str(public / "compilers"),
            "ZIG_GLOBAL_CACHE_DIR": str(public / "remote"),
        }
        env = {
            "DISTCC_HOSTS": f"127.0.0.1:{port}",
            "DISTCC_FALLBACK": "0",
            "DISTCC_DIR": tmp_path,
            "FORGE_ZIG": zig / "zig",
        }
        with serving(command, port, server_env, public):
            folder = lacking_two_parts(first, tmp_path)
            outcome = build_in(forge, folder, "--launcher", "distcc", env=env)
        assert log.read_text().count("COMPILE_OK") == len(C_AND_CXX)
    assert outcome.sources == C_AND_CXX
    assert outcome.files == expected


def test_sccache_keeps_and_returns_the_parts(forge, expected, first, tmp_path):
    port = free_port()
    env = {"SCCACHE_DIR": str(tmp_path / "sccache"), "SCCACHE_SERVER_PORT": str(port)}
    server_env = env | {"SCCACHE_START_SERVER": "1", "SCCACHE_NO_DAEMON": "1"}
    with serving(["sccache"], port, server_env, tmp_path):
        for name in ("one", "two"):
            folder = lacking_two_parts(first, tmp_path / name)
            outcome = build_in(forge, folder, env=env | {"FORGE_LAUNCHER": "sccache"})
            assert outcome.files == expected
        report = " ".join(run("sccache", "--show-stats", env=os.environ | env).split())
    assert "Cache hits 2 " in report
    assert "Cache misses 2 " in report
    assert not (tmp_path / "zig-cache").exists()


def test_a_launcher_that_is_not_installed_is_a_tool_error(forge, first, tmp_path):
    folder = lacking_two_parts(first, tmp_path)
    outcome = build_in(forge, folder, "--launcher", "cccache", status=3)
    assert "the launcher 'cccache' is not installed" in outcome.log
    assert not outcome.out.exists()
