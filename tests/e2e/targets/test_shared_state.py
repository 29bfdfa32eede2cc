"""One session runs several signatures of a SavedModel on one state, from each language."""

import shutil

import numpy as np
import pytest
from libraries import PROGRAMS, STRICT, run
from python_packages import unpack
from text_graphs import node, placeholder

PROJECT = """
library: bank
models:
  add: {graph: model, signature: add}
  get: {graph: ./model/saved_model.pb, signature: get}
  unlock: {graph: model, signature: unlock}
  count: {graph: model, signature: count}
  noise: {graph: model, signature: noise}
  more_noise: {graph: model, signature: noise}
  other_get: {graph: copy, signature: get}
"""
X = np.float32([5, 6])


@pytest.fixture(scope="module")
def project(forge, tmp_path_factory):
    import tensorflow as tf

    model = tf.Module()
    model.total, model.twin = tf.Variable([1.0, 2.0]), tf.Variable([1.0, 2.0])
    model.calls, model.is_open = tf.Variable([0.0, 0.0]), tf.Variable(False)

    def unlock(x):
        model.is_open.assign(True)
        return x

    def count(x):
        return tf.cond(model.is_open, lambda: model.calls.assign_add(x), lambda: x)

    functions = {
        "add": lambda x: model.total.assign_add(x) + 0 * model.twin.assign_sub(x),
        "get": lambda x: model.total * x + model.calls,
        "unlock": unlock,
        "count": count,
        "noise": lambda x: x + tf.random.uniform([2]),
    }

    def signature(function):
        return tf.function(lambda x: {"y": function(x)}, [tf.TensorSpec([2], name="x")])

    folder = tmp_path_factory.mktemp("bank")
    signatures = {name: signature(function) for name, function in functions.items()}
    tf.saved_model.save(model, str(folder / "model"), signatures)
    shutil.copytree(folder / "model", folder / "copy")
    (folder / "forge.yaml").write_text(PROJECT)
    (folder / "z.pbtxt").write_text(placeholder("z", 2) + node("y", "Identity", "z"))
    forge("export", "--out=bank.program", cwd=folder)
    forge("export", "--no-project", "--graph=z.pbtxt", "--out=z.program", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def bank(forge, project):
    forge("package", "wheel", "--out=wheel", cwd=project)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(unpack(next(project.glob("wheel/*.whl")), project / "unpacked"))
        import bank
    return bank


def call(session, model, x=X):
    session.select_model(model)
    return session.run(x=x)["y"].tolist()


@pytest.mark.parametrize("program", [None, "bank.program"])
@pytest.mark.parametrize("first", ["add", "get"])
def test_signatures_see_each_others_assignments_as_in_tensorflow(bank, project, program, first):
    import tensorflow as tf

    signatures = tf.saved_model.load(str(project / "model")).signatures
    session = bank.Session(model=first, program=program and project / program)
    for name in (first, "add", "get", "count", "get", "unlock", "count", "add", "count", "get"):
        assert call(session, name) == signatures[name](x=X)["y"].numpy().tolist(), name


def test_other_sessions_other_files_and_a_reset_have_the_saved_state(bank):
    session = bank.Session()
    saved = call(session, "get")
    call(session, "add")
    assert call(session, "get") != saved
    assert call(session, "other_get") == call(bank.Session(), "get") == saved
    session.reset_state()
    assert call(session, "get") == saved


def test_a_model_that_cannot_be_selected_changes_nothing(bank):
    def leanest_session():
        for limit in range(1000, 100_000, 50):
            try:
                session = bank.Session(memory_limit=limit)
                session.run(x=X)
                session.run(x=X)
                return session
            except bank.ModelError as refusal:
                assert refusal.status == "OUT_OF_MEMORY"  # noqa: PT017
        raise AssertionError("no limit was enough")

    session = leanest_session()
    with pytest.raises(bank.ModelError, match="no model 'take', only 'add' 'get'"):
        session.select_model("take")
    with pytest.raises(bank.ModelError, match="memory_limit"):
        session.select_model("count")
    assert session.run(x=X)["y"].tolist() == [16, 20]


def test_random_ops_repeat_only_with_a_seed(bank):
    def draws(session):
        numbers = [call(session, name, [0, 0]) for name in ("noise", "more_noise", "noise")]
        assert len(set(map(tuple, numbers))) == 3
        return numbers

    unseeded, seeded = bank.Session(), bank.Session(seed=7)
    unseeded_draws, seeded_draws = draws(unseeded), draws(seeded)
    assert draws(bank.Session()) != unseeded_draws
    assert draws(bank.Session(seed=7)) == seeded_draws
    unseeded.reset_state()
    seeded.reset_state()
    assert draws(unseeded) != unseeded_draws
    assert draws(seeded) == seeded_draws


def test_python_takes_another_interface_only_on_request(bank, project):
    with pytest.raises(bank.ModelError, match="input 'x' is new, missing"):
        bank.Session(program=project / "z.program")
    session = bank.Session(program=project / "z.program", any_interface=True)
    assert session.run(z=X)["y"].tolist() == X.tolist()


def test_cpp_selects_a_model_and_each_keeps_its_inputs(forge, project, tmp_path):
    forge("build", "--target=host", "--out", tmp_path, cwd=project)
    host = tmp_path / "host"
    run(
        *("g++", *STRICT, "-fsanitize=address", PROGRAMS / "signatures.cpp", f"-I{host}/include"),
        *(host / "lib/libbank.a", "-o", tmp_path / "app"),
    )
    assert run(tmp_path / "app").split() == ["1", "11", "1"]


def test_java_has_models_seeds_and_any_interface(forge, project, tmp_path):
    forge("package", "jar", "--out", tmp_path, cwd=project)
    java = ["java", "-ea", "-Xcheck:jni", "-cp", next(tmp_path.glob("*[0-9].jar"))]
    assert run(*java, PROGRAMS / "UseBank.java", project / "z.program") == "[z FLOAT32 [2]]\n"
