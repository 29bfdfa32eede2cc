"""forge.yaml, forge init, and building with --verify."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from builder_helpers import write_files
from libraries import DIGITS, ROOT
from text_graphs import node, placeholder
from tf_cases import floats, write_case

STORED = Path(__file__).parents[1] / "stored"
MINIMAL = "models:\n  digits:\n    graph: digits.pb\ntargets: [host]\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with the digits model in it."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(DIGITS, tmp_path)
    return tmp_path


def manifest(*parts):
    return json.loads(Path(*parts, "manifest.json").read_text())


def test_after_init_build_needs_no_flags(forge, folder):
    forge("init")
    forge("build", "--locked")
    forge("build", "--no-project", "--graph", "digits.pb", "--target", "host", "--out", "flags")
    assert manifest("out/host") == manifest("flags/host")
    assert "- scores # float32 [?,10]" in (folder / "forge.yaml").read_text()

    before = (folder / "forge.yaml").read_text()
    assert "--force" in forge("init", "--name", "other", status=2).stderr
    assert (folder / "forge.yaml").read_text() == before


def test_init_keeps_flags_and_odd_names_as_they_are(forge, folder):
    graph = folder / "a: b #'c\" é" / "[null].pb"
    graph.parent.mkdir()
    shutil.move("digits.pb", graph)
    flags = ("--graph", graph, "--input", "image=?x8x8x1", "--output", "*p: q=scores")
    forge("init", *flags, "--name", "null", "--target", "rpi,host", "--cpu", "rpi=cortex-a53")
    assert str(folder) not in (folder / "forge.yaml").read_text()
    assert "  rpi:\n    cpu: cortex-a53\n" in (folder / "forge.yaml").read_text()
    assert forge.json("inspect")["outputs"][0]["name"] == "*p: q"


def test_init_asks_which_model_and_writes_nothing_for_a_mistake(forge, folder):
    assert "unknown target 'ios'" in forge("init", "--target", "ios", status=2).stderr
    assert "not among the targets" in forge("init", "--cpu", "rpi=cortex-a53", status=2).stderr
    write_files(folder, {"export/saved_model.pb": ""})
    assert "one of digits.pb, export\n" in forge("init", status=2).stderr
    assert not list(folder.glob("forge.*"))


def test_the_stored_project_of_version_1_opens_from_anywhere(forge, folder):
    shutil.copytree(STORED / "project-1", "app")
    shutil.move("digits.pb", "app")
    report = forge.json("build", "--project", "app")
    assert report["inputs"][0]["shape"] == [1, 8, 8, 1]
    assert report["outputs"][0]["name"] == "probabilities"
    assert report["verification"]["results"][0]["outputs"][0]["message"].startswith("the top 3")
    assert manifest("app/libraries/ios-arm64")["target"]["min_os"] == "15.0"
    # What was run is what was written.
    for result in report["verification"]["results"]:
        written = manifest("app/libraries", result["target"])
        assert written["files"]["lib/libdigits.a"] == result["archive_sha256"]


def test_the_manuals_example_opens(forge, folder):
    page = (ROOT / "docs/reference/project-file.md").read_text()
    example = re.search(r"```yaml\n(.*?)```", page, re.DOTALL)
    write_files(folder, {"forge.yaml": example[1], "models/digits.pb": ""})
    shutil.move("digits.pb", "models/digits.pb")
    assert forge.json("inspect")["outputs"][0]["name"] == "probabilities"


def test_the_manual_names_every_key(forge, folder):
    page = (ROOT / "docs/reference/project-file.md").read_text()
    for text in ("q_q_q_q: 1", "models: {a: {q_q_q_q: 1}}", "targets: {rpi: {q_q_q_q: 1}}"):
        (folder / "forge.yaml").write_text(text)
        keys = forge("build", status=2).stderr.partition("choose from: ")[2].strip().split(", ")
        assert len(keys) > 4
        assert [key for key in keys if not re.search(f"`{key}\\b|\n{key}:", page)] == []


@pytest.mark.parametrize(
    ("flags", "cpus"),
    [
        ([], ["cortex-a53", "cortex-a72"]),
        (["--cpu", "cortex-a76"], ["cortex-a76", "cortex-a76"]),
        (["--cpu", "rpi64=cortex-a76"], ["cortex-a53", "cortex-a76"]),
        (["--no-project"], ["cortex-a7", "cortex-a53"]),
    ],
)
def test_a_flag_overrides_a_target_which_overrides_the_top(forge, folder, flags, cpus):
    (folder / "forge.yaml").write_text(
        "cpu: cortex-a72\ntargets: {rpi: {cpu: cortex-a53}, rpi64: }"
    )
    listed = {target["name"]: target["cpu"] for target in forge.json("targets", *flags)["targets"]}
    assert [listed["rpi"], listed["rpi64"]] == cpus


def test_flags_override_a_models_keys(forge, folder):
    text = MINIMAL.replace("targets", "    outputs: {p: scores}\n    checkpoint: gone\ntargets")
    (folder / "forge.yaml").write_text(text)
    assert "gone" in forge("inspect", status=None).stderr
    shutil.copy("digits.pb", "retrained.pb")
    assert forge.json("inspect", "--graph", "retrained.pb")["outputs"][0]["name"] == "p"
    outputs = forge.json("inspect", "--graph", "retrained.pb", "--output", "q=scores")["outputs"]
    assert [output["name"] for output in outputs] == ["q"]


def test_optimize_reaches_the_library_and_its_verification(forge, folder):
    forge("init", "--optimize", "size")
    report = forge.json("build", "--verify")
    assert manifest("out/host")["optimize"] == "size"
    (result,) = forge.json("verify")["results"]
    assert result["archive_sha256"] == manifest("out/host")["files"]["lib/libdigits.a"]
    assert report["verification"]["results"] == [result]
    assert forge.json("inspect")["kernels"] == manifest("out/host")["kernels"]
    forge("build", "--optimize", "speed")
    assert manifest("out/host")["optimize"] == "speed"


def test_several_models_become_several_libraries(forge, folder):
    x = floats(3)
    write_files(
        folder,
        {
            "neg.pbtxt": placeholder("x", 3) + node("y", "Neg", "x"),
            "case/case.json": "",
            "forge.yaml": """
                models:
                  negate: {graph: neg.pbtxt, cases: case, outputs: {result: y}}
                  digits: {graph: digits.pb}
                targets: host
                """,
        },
    )
    write_case(folder / "case", "../neg.pbtxt", {"x": x}, {"y": -x})
    report = forge.json("build", "--verify")
    assert [model["name"] for model in report["models"]] == ["negate", "digits"]
    assert manifest("out/negate/host")["verification"]["compared_with"] == ["case"]
    assert manifest("out/digits/host")["outputs"][0]["name"] == "scores"
    assert [result["model"] for result in forge.json("verify")["results"]] == ["negate", "digits"]
    (result,) = forge.json("verify", "--case", "case")["results"]
    assert (result["model"], result["outputs"][0]["name"]) == ("negate", "result")

    assert "one of negate, digits" in forge("inspect", status=2).stderr
    assert "did you mean 'digits'" in forge("inspect", "--model", "digit", status=2).stderr
    assert forge.json("inspect", "--model", "digits")["outputs"][0]["name"] == "scores"

    shutil.rmtree("out")
    np.save("case/outputs0.npy", x)
    forge("build", "--verify", status=1)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "saved",
    [
        MINIMAL.replace("\n", "\r").encode(),
        ("# a comment\n" + MINIMAL).replace("\n", "\r").encode(),
        MINIMAL.replace("\n", " \r\n").encode("utf-8-sig"),
        MINIMAL.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_the_file_as_editors_save_it(forge, folder, saved):
    (folder / "forge.yaml").write_bytes(saved)
    assert forge.json("inspect")["outputs"][0]["name"] == "scores"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("targets", "target", "forge.yaml:4: unknown key 'target'\n  did you mean 'targets'"),
        ("graph", "grpah", "forge.yaml:3: unknown key 'grpah'\n  did you mean 'graph'"),
        (
            "[host]",
            "\n  host:\n    min-os: 2",
            "forge.yaml:6: unknown key 'min-os'\n  did you mean",
        ),
        ("[host]", "\r  - host\r  - rpi46", "forge.yaml:6: unknown target 'rpi46'\n  did you mean"),
        ("[host]", "\n  host: {min_os: new}", "forge.yaml:5: 'new' is not a minimum OS version"),
        ("[host]", "[]", "--target is required\n  pass it, or add 'targets' to forge.yaml"),
        ("[host]", "host\njobs: many", "forge.yaml:5: 'many' is not a whole number"),
        ("[host]", "host\nverify: yes", "forge.yaml:5: 'yes' is neither true nor false"),
        ("[host]", "host\nformat_version: 2\nnew: 1", "forge.yaml:5: this forge cannot read"),
        ("[host]", "host\ncases: c", "forge.yaml:5: 'cases' belongs under a model's name"),
        (".pb", ".pb\n    inputs: {image: 8by8}", "forge.yaml:4: '8by8' is not a shape"),
        (".pb", ".pb\n    max_error: small", "forge.yaml:4: 'small' is not a number"),
        ("[host]", "host\nlibrary: my-lib", 'forge.yaml:5: the name "my-lib" cannot start C'),
        ("models:", "models:\u00a0", "the file has no-break spaces"),
        (".pb", ".pd", "forge.yaml:3: there is no digits.pd"),
        ("digits:", "my-net:", 'forge.yaml:2: the name "my-net" cannot start C names'),
        ("digits:\n    graph", "- graph", "forge.yaml:1: 'models' must map names to models"),
        ("digits:\n    graph", "graph", "forge.yaml:2: 'graph' belongs under a model's name"),
        ("graph", "signature", "forge.yaml:2: the model 'digits' has no graph"),
    ],
)
def test_a_mistake_is_named_with_its_line(forge, folder, old, new, words):
    (folder / "forge.yaml").write_text(MINIMAL.replace(old, new))
    assert words in forge("build", status=2).stderr
    assert sorted(path.name for path in folder.iterdir()) == ["digits.pb", "forge.yaml"]


def test_a_verification_flag_without_verify_is_refused(forge, folder):
    flags = ("build", "--graph", "digits.pb", "--target", "host")
    assert "--junit needs --verify" in forge(*flags, "--junit", "r.xml", status=2).stderr


@pytest.mark.full
def test_a_miscompiled_archive_is_traced_to_its_node_and_not_written(forge, folder):
    graph = placeholder("x", 9) + node("size", "Abs", "x") + node("angle", "Atan", "size")
    write_files(
        folder,
        {
            "model.pbtxt": graph + node("y", "Neg", "angle"),
            "settings/profiles/broken.yaml": """
                extends: host
                flags: [-Datanf=sinf, -D__builtin_atanf=__builtin_sinf]
                """,
        },
    )
    flags = ("--graph", "model.pbtxt", "--config", "settings", "--target", "host,broken")
    report = forge.json("build", *flags, "--verify", status=1)
    good, bad = report["verification"]["results"]
    assert good["passed"]
    assert bad["divergence"]["node"] == "angle"
    assert not Path("out").exists()


def test_init_takes_a_librarys_name(forge, tmp_path):
    forge("init", "--graph", DIGITS, "--library", "app", cwd=tmp_path)
    assert forge.json("export", "--out", "program", cwd=tmp_path)["name"] == "app"
