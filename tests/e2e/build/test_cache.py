"""What is built again and why, builds that share a cache, and `forge cache`."""

import fcntl
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from builder_helpers import write_files, write_recipe
from cached_builds import SUM, build_in, copy_entries, entries, write_graph
from libraries import run

CODE = "generate the code of net for ios-arm64"
ARCHIVE = "archive libnet.a for ios-arm64"
MODEL = "compile net.pbtxt"
DAY = 24 * 3600


@pytest.fixture(scope="module")
def first(forge, tmp_path_factory):
    """A build from an empty cache."""
    return build_in(forge, write_graph(tmp_path_factory.mktemp("first")).parent)


@pytest.fixture
def cache(first, tmp_path):
    """A copy of the first build's cache, beside a copy of its graph."""
    write_graph(tmp_path)
    copy_entries(first.out.parent / "cache", tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
def build(forge, cache):
    return lambda *flags, **options: build_in(forge, cache.parent, *flags, **options)


@pytest.fixture
def upkeep(forge, cache):
    env = {"FORGE_CACHE": cache, "FORGE_HOME": cache.parent / "home"}
    return lambda *words, **options: forge.json("cache", *words, env=env, **options)


def test_an_empty_cache_explains_every_step(first):
    assert {MODEL, CODE, ARCHIVE, "compile runtime/api.cpp for ios-arm64"} <= set(first.reasons)
    assert set(first.reasons.values()) == {"cache miss, with no earlier entry"}


def test_with_nothing_changed_nothing_is_built_or_touched(build, first, tmp_path):
    assert build().files == first.files
    times = {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("*")}
    (tmp_path / "net.pbtxt").touch()
    again = build()
    assert again.reasons == {}
    assert "using output y" in again.log
    assert times == {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("*")}


def test_new_weights_compile_no_code_even_with_the_old_time_and_size(build, first, tmp_path):
    before = (tmp_path / "net.pbtxt").stat()
    os.utime(write_graph(tmp_path, weight=5), ns=(before.st_atime_ns, before.st_mtime_ns))
    retrained = build()
    assert retrained.reasons == {MODEL: "net.pbtxt changed", ARCHIVE: "the compiled model changed"}
    assert retrained.files["ios-arm64/lib/libnet.a"] != first.files["ios-arm64/lib/libnet.a"]


def test_another_model_compiles_only_the_kernels_that_are_new(build, first, tmp_path):
    write_graph(tmp_path, more_nodes=SUM)
    other = build()
    assert other.sources
    assert not other.sources & first.sources
    assert "now reads" in other.reasons[CODE]


def test_a_graph_selection_flag_invalidates_the_cache(build):
    assert build("--output", "joined=y").reasons[MODEL] == "now has --output joined=y"


def test_a_changed_checkpoint_invalidates_the_cache(forge, cache, tmp_path):
    import tensorflow as tf

    def archive_for(value):
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            x = tf.compat.v1.placeholder(tf.float32, [3], name="x")
            weights = tf.Variable(tf.zeros([3]), name="w")
            tf.concat([x, weights], 0, name="y")
            weights.load([value] * 3, session)
            tf.compat.v1.train.Saver().save(session, str(tmp_path / "net"))
        flags = ["--graph", tmp_path / "net.meta", "--output", "y", "--target", "ios-arm64"]
        forge("build", *flags, cwd=tmp_path, env={"FORGE_CACHE": cache})
        return (tmp_path / "out/ios-arm64/lib/libnet.a").read_bytes()

    assert b"\x00\x00\xe0\x40" * 3 in archive_for(7.0)
    assert b"\x00\x00\x10\x41" * 3 in archive_for(9.0)


@pytest.mark.parametrize("name", ["libnet.a", "model.cbor"])
def test_a_corrupt_cache_entry_is_rebuilt(build, cache, first, name):
    [entry] = entries(cache, name)
    (entry / name).write_bytes((entry / name).read_bytes()[:-1])
    mended = build()
    assert list(mended.reasons.values()) == ["its cache entry was corrupt"]
    assert mended.files == first.files
    assert build().reasons == {}


def test_a_cache_that_cannot_be_written_is_still_read(build, cache, tmp_path):
    (cache / "work").write_text("a file where the folder should be")
    before = entries(cache)
    write_graph(tmp_path, weight=5)
    outcome = build()
    assert "this build adds nothing to the cache" in outcome.log
    assert set(outcome.reasons) == {MODEL, ARCHIVE}
    assert entries(cache) == before


def test_builds_that_share_a_cache_and_a_folder_all_succeed(build, cache, first, upkeep):
    for name in ("api.bc", "net.o", "libnet.a", "model.cbor"):
        run("rm", "-r", *entries(cache, name))
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(build) for _ in range(3)] + [pool.submit(upkeep, "trim")]
    outcomes = [finished.result() for finished in runs]
    assert outcomes[0].files == first.files
    assert build().reasons == {}
    assert list((cache / "work").iterdir()) == []


@pytest.fixture
def toy(forge, tmp_path):
    """Builds a recipe for two targets with a compiler that notes when it starts and ends."""
    script = f"""
        #!/bin/sh
        [ "$1" = version ] && exec echo 1
        echo "+ $PWD" >>{tmp_path}/journal; sleep 0.1; echo made >"$1"; echo - >>{tmp_path}/journal
        """
    toolchain = f"""
        program: {{name: {tmp_path}/toycc, version_command: $program version}}
        commands:
          compile_c: $program $output $inputs $triple $flags
          archive: $program $output $inputs
        object_suffix: .o
        environment: {{OLDEST: $min_os}}
        """
    write_files(tmp_path, {"toycc": script, "toolchains/toycc.yaml": toolchain})
    (tmp_path / "toycc").chmod(0o755)

    def deps(*flags, text="", compile_flags="[]"):
        library = f"library: {{sources: [a.c, b.c, c.c]}}\nbuild: {{flags: {compile_flags}}}"
        write_recipe(tmp_path, "toy", {"a.c": text, "b.c": "", "c.c": ""}, library)
        chosen = ["--target", "rpi", "toy", "--toolchain", "toycc", "--config", tmp_path]
        env = {"FORGE_CACHE": tmp_path / "cache", "FORGE_HOME": tmp_path / "home"}
        return forge("deps", *chosen, "--explain", *flags, env=env).stderr

    return deps


@pytest.mark.parametrize("jobs", [1, 3])
def test_all_targets_share_one_run_of_ninja_within_the_jobs(toy, tmp_path, jobs):
    toy("-j", jobs)
    journal = (tmp_path / "journal").read_text().splitlines()
    starts = [line for line in journal if line.startswith("+")]
    assert len(starts) == 8
    assert len(set(starts)) == 1
    running = [sum(1 if line != "-" else -1 for line in journal[:end]) for end in range(17)]
    assert max(running) == jobs


def test_explain_names_a_changed_flag_source_or_toolchain(toy, tmp_path):
    step = "compile toy/a.c for rpi: "
    toy("-j8")
    assert step + "now has -O3\n" in toy("-j8", compile_flags="[-O3]")
    assert "the sources of toy" in toy("-j8", compile_flags="[-O3]", text="int a;")
    (tmp_path / "toycc").write_text((tmp_path / "toycc").read_text().replace("echo 1", "echo 2"))
    assert step + "the toolchain changed\n" in toy("-j8", compile_flags="[-O3]", text="int a;")


def test_the_toolchains_environment_is_in_the_cache_key(toy):
    toy("-j8")
    assert "the toolchain changed" in toy("-j8", "--min-os", "2.31")


def test_show_counts_the_entries_and_their_bytes(cache, upkeep):
    sizes = [path.stat().st_size for entry in entries(cache) for path in entry.iterdir()]
    expected = {"folder": str(cache), "entries": len(entries(cache)), "bytes": sum(sizes)}
    assert upkeep()["cache"] == expected


def age(entry, days):
    then = time.time() - days * DAY
    os.utime(entry / ".forge-record", (then, then))


def test_trim_removes_what_has_not_been_used(build, cache, upkeep, tmp_path):
    [old_archive] = entries(cache, "libnet.a")
    [old_model] = entries(cache, "model.cbor")
    for entry in entries(cache):
        age(entry, 40)
    write_graph(tmp_path, weight=5)
    build()
    kept = set(entries(cache)) - {old_archive, old_model}
    assert upkeep("trim", "--max-age", 50)["removed"]["entries"] == 0
    assert upkeep("trim")["removed"]["entries"] == 2
    assert set(entries(cache)) == kept


def test_trim_to_a_size_takes_the_oldest_first(cache, upkeep):
    oldest, older, *others = entries(cache)
    age(oldest, 2)
    age(older, 1)
    upkeep("trim", "--max-size", upkeep()["cache"]["bytes"] - 1)
    assert entries(cache) == [older, *others]


def test_clear_leaves_files_that_are_not_forges(cache, upkeep):
    own = [cache / "notes.txt", cache / "entries-v1/notes.txt", entries(cache)[0] / "notes.txt"]
    for path in own:
        path.write_text("mine")
    assert upkeep("clear")["cache"]["entries"] == 0
    left = {path for path in cache.rglob("*") if path.is_file()}
    assert left == {*own, cache / "forge-cache.lock"}


def test_clear_waits_for_a_running_build(forge, cache, tmp_path):
    env = os.environ | {"FORGE_CACHE": str(cache), "FORGE_HOME": str(tmp_path / "home")}
    with (cache / "forge-cache.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        clear = subprocess.Popen([forge.program, "cache", "clear"], env=env, stderr=subprocess.PIPE)
        assert b"waiting" in clear.stderr.readline()
        assert entries(cache)
    clear.communicate()
    assert (clear.returncode, entries(cache)) == (0, [])


@pytest.mark.parametrize(
    "words", [["trim", "--max-size", "big"], ["clear", "--max-age", "3"], ["purge"]]
)
def test_an_invalid_cache_command_removes_nothing(cache, upkeep, words):
    before = entries(cache)
    upkeep(*words, status=2)
    assert entries(cache) == before
