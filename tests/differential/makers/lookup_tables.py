"""Lookup tables."""

import tensorflow as tf

from . import cases


@cases()
def static_table(d):
    key_type = d.choice([tf.int64, tf.int32])
    value_type = d.choice([tf.float32, tf.int32, tf.int64])
    keys = d.rng.permutation(20)[: d.integer(1, 12)] - 9
    arguments = {"key_dtype": key_type, "value_dtype": value_type}
    contents = {
        "keys": tf.constant(keys, key_type),
        "values": tf.constant(d.values(value_type, keys.shape)),
    }
    query = {
        "keys": d.tensor(key_type, d.shape()),
        "default_value": tf.constant(-1, value_type),
    }
    version = d.choice(["", "V2"])

    def op(name):
        return getattr(tf.raw_ops, name + version)

    table = op("HashTable")(**arguments)
    fill = op(d.choice(["InitializeTable", "LookupTableImport"]))
    d.initializers.append(fill(table_handle=table, **contents))
    return (
        op("LookupTableFind")(table_handle=table, **query),
        op("LookupTableSize")(table_handle=table),
    )
