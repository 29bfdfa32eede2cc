"""Getting sources and toolchains: from folders, a loopback server and a local pip index."""

import contextlib
import functools
import http.server
import json
import shutil
import signal
import socket
import ssl
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from builder_helpers import sha256, write_archive, write_files, write_recipe
from libraries import run
from web_server import make_certificate, serving

HEADER = {"toy.h": "genuine"}


@pytest.fixture(autouse=True)
def _private_folders(forge, monkeypatch, tmp_path):
    monkeypatch.setenv("FORGE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FORGE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("FORGE_CONFIG", str(tmp_path))
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.delenv("FORGE_MIRROR", raising=False)


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path) as server:
        yield server


@pytest.fixture
def fetch(forge, server, tmp_path):
    """Builds a recipe of headers, whose upstream is the server."""
    write_toy_recipe(tmp_path, server.url)
    return functools.partial(forge, "deps", "--target", "rpi", "toy")


def write_toy_recipe(folder, site):
    digest = write_archive(folder / "upstream/v1.tar", HEADER)
    recipe = f"""
        version: 1.0
        license: MIT
        source:
          url: {site}/upstream/v1.tar
          sha256: {digest.upper()}
          file_names: [toy-1.0.tar, toy_1.0.orig.tar]
        """
    write_files(folder, {"recipes/toy.yaml": recipe})


def header_in(result):
    variables = dict(line.split("=", 1) for line in result.stdout.splitlines())
    return (Path(variables["TARGET_TOY_SOURCE"]) / "toy.h").read_text()


def test_an_archive_is_downloaded_once(fetch, server, tmp_path):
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
def test_a_corrupt_copy_is_skipped(fetch, tmp_path, folder):
    write_archive(tmp_path / folder / "toy-1.0.tar", {"toy.h": "damaged"})
    result = fetch(env={"FORGE_MIRROR": tmp_path / "mirror"})
    assert header_in(result) == "genuine"
    assert "not the pinned toy 1.0" in result.stderr


def test_a_download_with_another_hash_is_never_kept(fetch, tmp_path):
    digest = write_archive(tmp_path / "upstream/v1.tar", {"toy.h": "replaced"})
    assert f"its SHA-256 is {digest}" in fetch(status=3).stderr
    assert [path for path in (tmp_path / "home").rglob("*") if path.is_file()] == []


def test_a_failed_download_lists_each_source_and_a_hint(fetch, tmp_path):
    (tmp_path / "upstream/v1.tar").unlink()
    error = fetch(status=3, env={"FORGE_MIRROR": tmp_path / "mirorr"}).stderr
    assert "mirorr: no such folder" in error
    assert "/upstream/v1.tar: HTTP status 404" in error
    assert "set FORGE_MIRROR to a folder or URL that holds toy-1.0.tar" in error


def test_the_next_url_is_used_after_a_hash_mismatch(fetch, server, tmp_path):
    write_archive(tmp_path / "repacked/v1.tar", {"toy.h": "repacked"})
    recipe = tmp_path / "recipes/toy.yaml"
    urls = f"url:\n    - {server.url}/repacked/v1.tar\n    -"
    recipe.write_text(recipe.read_text().replace("url:", urls))
    assert header_in(fetch()) == "genuine"
    assert server.requests == ["/repacked/v1.tar", "/upstream/v1.tar"]


def test_downloads_of_one_name_do_not_replace_each_other(forge, server, tmp_path):
    for name in ("one", "two"):
        digest = write_archive(tmp_path / name / "v1.tar", {"toy.h": name})
        source = f"{{url: '{server.url}/{name}/v1.tar', sha256: {digest}}}"
        write_files(
            tmp_path, {f"recipes/{name}.yaml": f"version: 1\nlicense: MIT\nsource: {source}"}
        )
    assert "warning" not in forge("deps", "--target", "rpi", "one", "two").stderr
    shutil.rmtree(tmp_path / "home/sources")
    forge("deps", "--target", "rpi", "one", "two", "--offline")


def test_a_rename_that_a_virus_scanner_blocks_is_retried(fetch, tmp_path):
    scanner = """
        #include <errno.h>
        #include <fcntl.h>
        #include <stdio.h>
        #include <string.h>
        int rename(const char* from, const char* to) {
          static int refusals;
          if (!strstr(to, "/sources/") || ++refusals > 3)
            return renameat(AT_FDCWD, from, AT_FDCWD, to);
          fputs("held up\\n", stderr);
          errno = EACCES;
          return -1;
        }
        """
    run("gcc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "scanner.so", input=scanner)
    result = fetch(env={"LD_PRELOAD": tmp_path / "scanner.so"})
    assert result.stderr.count("held up") == 3
    assert header_in(result) == "genuine"


def test_builds_that_fetch_at_once_all_succeed(fetch, tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: header_in(fetch()), range(8))) == {"genuine"}
    assert len(list((tmp_path / "home/sources").iterdir())) == 1


@pytest.mark.parametrize("mishap", [503, 429, "cut off", "no answer"])
def test_a_transient_failure_is_retried(fetch, server, mishap):
    server.mishaps.append(mishap)
    result = fetch()
    assert header_in(result) == "genuine"
    assert "retrying" in result.stderr
    assert len(server.requests) == 2


def test_retries_stop_after_four_attempts(fetch, server):
    server.mishaps.extend([503] * 9)
    assert "HTTP status 503, after 4 attempts" in fetch(status=3).stderr
    assert len(server.requests) == 4


def test_a_client_error_is_not_retried(fetch, server):
    server.mishaps.append(403)
    assert "HTTP status 403" in fetch(status=3).stderr
    assert len(server.requests) == 1


def test_forced_colour_does_not_spoil_a_download(fetch):
    assert header_in(fetch(env={"CLICOLOR_FORCE": 1})) == "genuine"


@contextlib.contextmanager
def redirecting_to(site):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(302)
            self.send_header("Location", site + self.path)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_redirect_is_followed(fetch, server, tmp_path):
    with redirecting_to(server.url) as url:
        write_toy_recipe(tmp_path, url)
        assert header_in(fetch()) == "genuine"
    assert server.requests == ["/upstream/v1.tar"]


def test_a_redirect_to_a_local_file_is_refused(fetch, tmp_path):
    with redirecting_to(tmp_path.as_uri()) as url:
        write_toy_recipe(tmp_path, url)
        assert "Unsupported protocol" in fetch(status=3).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_stalled_download_and_leaves_nothing(forge, tmp_path, number):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)  # only ends a hang
        write_toy_recipe(tmp_path, f"http://127.0.0.1:{listener.getsockname()[1]}")
        command = [forge.program, "deps", "--target", "rpi", "toy"]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        with listener.accept()[0]:
            process.send_signal(number)
            log = process.communicate(timeout=30)[1]
    assert (process.returncode, log.splitlines()[-1]) == (3, "error: interrupted")
    assert not list((tmp_path / "home/downloads").iterdir())


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_https_checks_the_host_name_in_each_tls_version(fetch, tmp_path, version):
    certificate, key = make_certificate(tmp_path)
    env = {"SSL_CERT_FILE": certificate}
    with serving(tmp_path, (certificate, key)) as site:
        site.socket.context.minimum_version = site.socket.context.maximum_version = version
        write_toy_recipe(tmp_path, site.url.replace("127.0.0.1", "localhost"))
        assert "certificate" in fetch(env=env, status=3).stderr
        assert site.requests == []
        write_toy_recipe(tmp_path, site.url)
        assert header_in(fetch(env=env)) == "genuine"


@pytest.mark.parametrize("exempt", [False, True])
def test_a_proxy_is_used_unless_the_host_is_exempt(fetch, server, tmp_path, exempt):
    with serving(tmp_path) as proxy:
        env = {"http_proxy": proxy.url, "no_proxy": "127.0.0.1" if exempt else ""}
        assert header_in(fetch(env=env)) == "genuine"
    assert proxy.requests == ([] if exempt else [f"{server.url}/upstream/v1.tar"])
    assert len(server.requests) == exempt


def test_https_goes_through_its_proxy_and_needs_a_trusted_certificate(fetch, server, tmp_path):
    certificate, key = make_certificate(tmp_path)
    with serving(tmp_path, (certificate, key)) as site:
        write_toy_recipe(tmp_path, site.url)
        env = {"HTTPS_PROXY": server.url}
        assert "certificate" in fetch(env=env, status=3).stderr
        assert site.requests == []
        assert header_in(fetch(env=env | {"SSL_CERT_FILE": certificate})) == "genuine"
    assert server.requests == [site.url.removeprefix("https://")] * 2


def test_a_mirrors_password_is_sent_and_never_shown(fetch, server, tmp_path):
    write_archive(tmp_path / "mirror/v1.tar", HEADER)
    mirror = server.url.replace("://", "://team:sesame@") + "/mirror"
    result = fetch("-v", env={"FORGE_MIRROR": mirror})
    assert set(server.logins) == {"team:sesame"}
    assert "sesame" not in result.stdout + result.stderr


@pytest.mark.parametrize(("flags", "env"), [(["--offline"], {}), ([], {"FORGE_OFFLINE": 1})])
def test_offline_mode_makes_no_request(fetch, server, tmp_path, flags, env):
    error = fetch(*flags, env=env | {"FORGE_MIRROR": server.url + "/upstream"}, status=3).stderr
    assert "forge deps --download DIR" in error
    assert header_in(fetch(*flags, env=env | {"FORGE_MIRROR": tmp_path / "upstream"})) == "genuine"
    assert server.requests == []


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


def test_offline_does_not_run_pip(compile_with):
    assert "pip download toycc==2.0: not tried" in compile_with(3, FORGE_OFFLINE=1)


@pytest.fixture
def fill_mirror(forge, compile_with, tmp_path):
    """With the toy toolchain, and empty stand-ins for the recipes that every mirror holds."""
    for name in ("eigen", "nsync"):
        write_recipe(tmp_path, name, {f"{name}.h": ""})
    env = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path / "index"}
    return functools.partial(forge, "deps", "toy", "--download", tmp_path / "mirror", env=env)


def test_a_filled_mirror_serves_a_machine_with_nothing_else(compile_with, fill_mirror, tmp_path):
    files = json.loads(fill_mirror("--json").stdout)["files"]
    names = {path.name for path in (tmp_path / "mirror").iterdir()}
    assert names == {"eigen.tar", "nsync.tar", "toy.tar", "toycc.whl"}
    assert [sha256(Path(file["path"])) for file in files] == [file["sha256"] for file in files]

    shutil.rmtree(tmp_path / "index")
    (tmp_path / "toy.tar").unlink()
    fill_mirror("--offline")
    assert compile_with(FORGE_OFFLINE=1, FORGE_MIRROR=tmp_path / "mirror") == "wheel"


def test_a_mirror_holds_the_toolchain_of_each_host_that_is_named(fill_mirror, tmp_path):
    digest = write_archive(tmp_path / "mac.tar", {"toycc": ""})
    download = f"{{url: '{(tmp_path / 'mac.tar').as_uri()}', sha256: {digest}}}"
    with (tmp_path / "toolchains/toycc.yaml").open("a") as toolchain:
        toolchain.write(f"when: [{{if: {{host_os: macos}}, downloads: !replace [{download}]}}]")
    listing = fill_mirror("--host", "macos-arm64,win-x64").stdout
    assert "mac.tar  (toycc 2.0 for macos-arm64)" in listing
    assert "toycc.whl  (toycc 2.0 for win-x64)" in listing
    assert "did you mean 'macos-arm64'" in fill_mirror("--host", "macos-arm", status=2).stderr


def test_filling_a_mirror_replaces_no_other_file(fill_mirror, tmp_path):
    write_files(tmp_path, {"mirror/toy.tar": "mine"})
    assert "refusing to overwrite" in fill_mirror(status=2).stderr
    assert (tmp_path / "mirror/toy.tar").read_text() == "mine"


def test_a_password_with_a_slash_is_not_shown(forge, tmp_path):
    env = {"FORGE_HOME": tmp_path, "FORGE_MIRROR": "https://me:se/cret@mirror.invalid/x"}
    flags = ["--target", "rpi64", "--toolchain", "gcc", "--offline"]
    log = forge("deps", *flags, env=env, status=3).stderr
    assert "https://mirror.invalid/x" in log
    assert "cret" not in log
