"""The cache keeps within its limit by itself."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from builder_helpers import write_files, write_recipe
from cached_builds import build_in, copy_entries, entries, write_graph

GB = 10**9


@pytest.fixture(scope="module")
def warm(forge, tmp_path_factory):
    folder = write_graph(tmp_path_factory.mktemp("warm")).parent
    build_in(forge, folder)
    return folder / "cache"


@pytest.fixture
def cache(warm, tmp_path):
    copy_entries(warm, tmp_path / "cache")
    return tmp_path / "cache"


def make_old(entry, days):
    then = time.time() - days * 24 * 3600
    os.utime(entry / ".forge-record", (then, then))


def add_large_entry(cache, days):
    """Of 2 GB, with holes that take no room."""
    entry = write_files(cache / "entries-v1" / f"{days:032}-libold.a", {".forge-record": ""})
    with (entry / "libold.a").open("w") as file:
        file.truncate(2 * GB)
    make_old(entry, days)
    return entry


def retrain(forge, folder, weight, **env):
    return build_in(forge, write_graph(folder, weight).parent, env=env)


def test_lru_eviction_defaults_to_a_5_gb_limit(forge, cache, tmp_path):
    large = [add_large_entry(cache, days) for days in (1, 2, 3, 4)]
    retrain(forge, tmp_path, 5, FORGE_CACHE_LIMIT="")
    assert entries(cache, "libold.a") == large[:2]


def test_entries_that_a_build_used_are_not_evicted(forge, cache, tmp_path):
    for weight in (5, 6):
        for entry in entries(cache):
            make_old(entry, 1)
        assert retrain(forge, tmp_path, weight, FORGE_CACHE_LIMIT="1kB").sources == set()
        assert len(entries(cache, "libnet.a")) == 1
    assert retrain(forge, tmp_path, 6, FORGE_CACHE_LIMIT="1kB").reasons == {}


def test_eviction_neither_waits_for_a_running_build_nor_removes_its_entries(forge, cache, tmp_path):
    started, go_on = tmp_path / "started", tmp_path / "go on"
    script = f'#!/bin/sh\ntouch {started}\nuntil [ -e "{go_on}" ]; do sleep 0.1; done\nexec "$@"\n'
    archive = f"{tmp_path}/held $program ar --format=darwin qcsD $output $inputs"
    toolchain = f"extends: zig\ncommands: {{archive: {archive}}}"
    write_files(tmp_path, {"held": script, "toolchains/zig.yaml": toolchain})
    (tmp_path / "held").chmod(0o755)
    write_graph(tmp_path / "slow")
    flags = ["--graph", "net.pbtxt", "--target", "ios-arm64", "--config", tmp_path]
    env = os.environ | {"FORGE_CACHE": str(cache)}
    with subprocess.Popen([forge.program, "build", *flags], cwd=tmp_path / "slow", env=env) as slow:
        try:
            while not started.exists() and slow.poll() is None:
                time.sleep(0.05)
            # As if it had run for two days, and had read its model's record one day ago.
            (in_use,) = entries(cache, "model.cbor")
            make_old(in_use, 1)
            for holder in (cache / "work").iterdir():
                os.utime(holder, (time.time() - 2 * 24 * 3600,) * 2)
            unused = add_large_entry(cache, 3)
            retrain(forge, tmp_path, 5, FORGE_CACHE_LIMIT="1kB")
            assert (in_use.exists(), unused.exists()) == (True, False)
        finally:
            go_on.touch()
    assert slow.returncode == 0


def test_a_library_that_deps_has_printed_stays_until_the_user_trims(forge, cache, tmp_path):
    write_recipe(tmp_path, "toy", {"toy.c": "int x;"}, "library: {sources: [toy.c]}")
    env = {"FORGE_CACHE": cache}
    report = forge.json("deps", "--config", tmp_path, "--target", "ios-arm64", "toy", env=env)
    library = Path(report["target"]["recipes"]["toy"]["library"])
    for entry in entries(cache):
        make_old(entry, 40)
    retrain(forge, tmp_path, 5, FORGE_CACHE_LIMIT="1kB")
    assert (library.exists(), entries(cache, "toy.o")) == (True, [])
    forge("cache", "trim", env=env)
    assert not library.parent.exists()


def test_an_invalid_cache_limit_is_reported(forge):
    assert "FORGE_CACHE_LIMIT" in forge("cache", env={"FORGE_CACHE_LIMIT": "big"}, status=2).stderr
