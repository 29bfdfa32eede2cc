"""A change to a part of a variable or a table does not copy the rest."""

import tensorflow as tf
from libraries import PROGRAMS, build, link_for_host, run


def lines_of_runs(forge, module, function, folder):
    signature = tf.function(function, [tf.TensorSpec([2], tf.int64)], autograph=False)
    tf.saved_model.save(module, str(folder / "model"), signature)
    library = build(forge, folder / "model", "host", folder, "--name=net")["host"]
    program = link_for_host(PROGRAMS / "updates_in_place.c", [library], folder / "main")
    return run(program).splitlines()


def test_a_scatter_writes_into_its_variable_unless_it_fails(forge, tmp_path):
    module = tf.Module()
    module.counts = tf.Variable(tf.zeros(3))

    def count(places):
        return tf.identity(module.counts.scatter_nd_add(places[:, None], tf.ones(2)))

    lines = lines_of_runs(forge, module, count, tmp_path)
    assert lines == ["new 1 1 0", "same 1 2 1", "failed", "same 1 2 3"]


def test_an_insertion_writes_into_its_table(forge, tmp_path):
    module = tf.Module()
    module.counts = tf.lookup.experimental.MutableHashTable(tf.int64, tf.float32, 0)

    def count(keys):
        module.counts.insert(keys, module.counts.lookup(keys) + 1)
        return module.counts.export()[1]

    lines = lines_of_runs(forge, module, count, tmp_path)
    assert lines == ["new 1 1", "same 1 2 1", "same 2 2 1 1", "same 2 2 2 1"]
