"""Libraries of several names in one --out."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from builder_helpers import sha256
from cached_builds import SUM, write_graph
from libraries import run


@pytest.fixture
def build(forge, tmp_path):
    """Gives the path of the manifest that the build reports."""
    graphs = {"plain": write_graph(tmp_path / "plain"), "other": write_graph(tmp_path / "other", 5)}
    graphs["sums"] = write_graph(tmp_path / "sums", more_nodes=SUM)

    def one(name, graph="plain"):
        flags = ["--graph", graphs[graph], "--name", name, "--target", "host"]
        return tmp_path / forge.json("build", *flags, cwd=tmp_path)["libraries"][0]["manifest"]

    return one


def is_true(manifest):
    files = json.loads(manifest.read_text())["files"]
    return files == {path: sha256(manifest.parent / path) for path in files}


def test_six_names_build_at_once_and_again_from_another_model(build, tmp_path):
    names = [f"net{number}" for number in range(6)]
    for graph in ("plain", "other"):
        with ThreadPoolExecutor(len(names)) as pool:
            manifests = list(pool.map(build, names, [graph] * len(names)))
        assert [json.loads(path.read_text())["name"] for path in manifests] == names
        assert all(map(is_true, manifests))
    assert not (tmp_path / "out/host/manifest.json").exists()
    assert list((tmp_path / "out").rglob(".*")) == []


def test_each_library_keeps_its_manifest_example_and_notice(forge, build, tmp_path):
    folder = tmp_path / "out/host"
    first = build("net0")
    assert (folder / "manifest.json").read_text() == first.read_text()
    second = build("net1", "sums")
    assert is_true(first)
    assert is_true(second)
    assert "libnet0.a" in (folder / "licenses/NOTICE").read_text()
    assert "libnet1.a" in (folder / "licenses/NOTICE-net1").read_text()
    run("cmake", folder / "example-net1", "-B", tmp_path / "built", "-GNinja")
    run("cmake", "--build", tmp_path / "built")
    assert run(tmp_path / "built/net1_example").startswith("sums [6] 0 0 0 2 4 6")

    export = ["export", "--graph", tmp_path / "sums/net.pbtxt", "--for"]
    assert "no kernel for" in forge(*export, first, status=1).stderr
    for unclear in (folder, folder / "manifest.json"):
        hint = forge(*export, unclear, status=2).stderr
        assert f"{first} or {second}" in hint
    forge(*export, second)


def test_manifest_json_comes_back_once_one_library_is_left(build, tmp_path):
    build("net0")
    build("net1")
    (tmp_path / "out/host/lib/libnet0.a").unlink()
    own = build("net1")
    assert own.with_name("manifest.json").read_text() == own.read_text()
    assert is_true(build("net0", "other"))
    assert is_true(own)


def test_a_library_with_only_a_manifest_json_keeps_its_record(build):
    first = build("net0")
    text = first.read_text()
    first.unlink()
    build("net1")
    assert first.read_text() == text
    assert is_true(build("net0", "other"))


def test_a_users_own_manifests_are_left_alone(forge, build, tmp_path):
    first = build("net0")
    kept = shutil.copy(first, first.with_name("release-1.manifest.json"))
    theirs = first.with_name("manifest.json")
    theirs.write_text('{"name": "a web app"}')
    flags = ["--graph", "plain/net.pbtxt", "--name", "net0", "--target", "host"]
    assert "refusing to overwrite" in forge("build", *flags, cwd=tmp_path, status=2).stderr
    build("net1")
    assert theirs.read_text() == '{"name": "a web app"}'
    assert kept.read_text() == first.read_text()
