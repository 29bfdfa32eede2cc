"""`library:` in forge.yaml puts several models, or several signatures, in one library."""

import json
import re
import shutil

import numpy as np
import pytest
from libraries import DIGITS, build
from python_packages import unpack
from tf_cases import floats, write_case

PROJECT = """
library: app
targets: [host]
models:
  embed: {graph: model, signature: embed, cases: embed}
  classify: {graph: model, signature: classify, cases: classify}
  digits: {graph: digits/digits.pb, cases: digits}
"""
SHARED_BYTES = 256 * 256 * 4


@pytest.fixture(scope="module")
def project(tmp_path_factory, digits_case):
    import tensorflow as tf

    folder = tmp_path_factory.mktemp("several")
    shutil.copytree(digits_case, folder / "digits")
    model = tf.Module()
    model.shared, model.head = tf.Variable(floats(256, 256)), tf.Variable(floats(256, 4))
    functions = {
        "embed": lambda x: {"vector": x @ model.shared},
        "classify": lambda x: {"logits": tf.nn.relu(x @ model.shared) @ model.head},
    }
    spec = [tf.TensorSpec([None, 256], name="x")]
    signatures = {name: tf.function(function, spec) for name, function in functions.items()}
    tf.saved_model.save(model, str(folder / "model"), signatures)
    for name, function in signatures.items():
        (folder / name).mkdir()
        x = floats(3, 256)
        write_case(folder / name, "../model", {"x": x}, function(x), signature=name)
    (folder / "forge.yaml").write_text(PROJECT)
    return folder


def test_one_archive_holds_all_models_and_each_is_verified(forge, project, tmp_path):
    report = forge.json("build", "--verify", "--out", tmp_path, cwd=project)
    assert [model["name"] for model in report["holds"]] == ["embed", "classify", "digits"]
    manifest = json.loads((tmp_path / "host/manifest.json").read_text())
    results = report["verification"]["results"]
    assert [result["model"] for result in results] == ["embed", "classify", "digits"]
    assert manifest["verification"]["compared_with"] == ["embed", "classify", "digits"]
    results += forge.json("verify", cwd=project)["results"]
    results += forge.json("verify", "--case", "classify", cwd=project)["results"]
    assert {result["archive_sha256"] for result in results} == {manifest["files"]["lib/libapp.a"]}

    alone = build(forge, DIGITS, "host", tmp_path / "alone")["host"].manifest["sizes"]
    assert SHARED_BYTES < manifest["sizes"]["weights"] - alone["weights"] < 1.1 * SHARED_BYTES
    assert manifest["sizes"]["code"] == pytest.approx(alone["code"], rel=0.05)
    header = (tmp_path / "host/include/app.h").read_text()
    assert '#define APP_MODEL_CLASSIFY "classify"' in header
    assert re.search(r"#define APP_MODEL_DIGITS_OUTPUT_SCORES 0\b", header)
    assert "#define APP_MODEL_DIGITS_NUM_INPUTS 1" in header


def test_a_package_chooses_by_name_inside_and_in_an_update(forge, project, tmp_path, monkeypatch):
    forge("package", "wheel", "--library=several_wheel", "--out", tmp_path, cwd=project)
    forge("export", "--out", tmp_path / "all.program", cwd=project)
    monkeypatch.syspath_prepend(unpack(next(tmp_path.glob("*.whl")), tmp_path / "unpacked"))
    import several_wheel

    for program in (None, tmp_path / "all.program"):
        assert several_wheel.Session(program=program).outputs[0].name == "vector"
        session = several_wheel.Session(model="classify", program=program)
        logits = session.run(x=np.load(project / "classify/inputs0.npy"))["logits"]
        np.testing.assert_allclose(logits, np.load(project / "classify/outputs0.npy"), rtol=1e-4)
        with pytest.raises(several_wheel.ModelError, match="only 'embed' 'classify' 'digits'"):
            several_wheel.Session(model="digit", program=program)


def test_an_update_that_drops_a_model_is_refused(forge, project, tmp_path):
    forge("build", "--out", tmp_path, cwd=project)
    assert "warning" not in forge("export", "--for", tmp_path / "host", cwd=project).stderr
    partial = forge("export", "--model=digits", "--for", tmp_path / "host", cwd=project, status=1)
    assert "has a model 'embed'" in partial.stderr


def test_a_library_needs_a_project_and_a_usable_name(forge, project, tmp_path):
    lone = forge("build", "--graph", DIGITS, "--target=host", "--library=a", cwd=tmp_path, status=2)
    assert "--name" in lone.stderr
    assert (
        "cannot start C names" in forge("build", "--library=my app", cwd=project, status=2).stderr
    )


def test_a_feed_that_no_model_takes_is_refused(forge, project, tmp_path):
    export = ["export", "--weights", "fp16", "--out", tmp_path / "program", "--feed"]
    log = forge(*export, "image:0=digits/image.npy", cwd=project).stderr
    assert "input 'image' gets seeded" not in log
    assert (
        "no input 'imgae'" in forge(*export, "imgae=digits/image.npy", cwd=project, status=2).stderr
    )
