"""Writes case folders whose expected values TensorFlow has just computed."""

import json

import numpy as np


def write_case(folder, graph, inputs, outputs, **keys):
    """`inputs` and `outputs` map names to arrays; `graph` is relative to the folder."""
    description = {"graph": graph, "inputs": {}, "outputs": {}, **keys}
    for kind, arrays in (("inputs", inputs), ("outputs", outputs)):
        for number, (name, array) in enumerate(arrays.items()):
            description[kind][name] = f"{kind}{number}.npy"
            np.save(folder / description[kind][name], np.asarray(array))
    (folder / "case.json").write_text(json.dumps(description))
    return folder


def floats(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def write_frozen_case(folder, function, inputs, *, lower_control_flow):
    """For a tf.function and its inputs by name. Lowered, loops become TF1's frames."""
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    specs = [
        tf.TensorSpec([None, *array.shape[1:]], array.dtype, name) for name, array in inputs.items()
    ]
    frozen = convert_variables_to_constants_v2(
        function.get_concrete_function(*specs), lower_control_flow=lower_control_flow
    )
    (folder / "model.pb").write_bytes(frozen.graph.as_graph_def().SerializeToString())
    results = tf.nest.flatten(function(*inputs.values()))
    outputs = {tensor.name: value for tensor, value in zip(frozen.outputs, results, strict=True)}
    return write_case(folder, "model.pb", inputs, outputs)


def write_saved_model_case(folder, inputs, signature="serving_default"):
    """For the SavedModel in folder/model, as TensorFlow's own loader runs it."""
    import tensorflow as tf

    loaded = tf.saved_model.load(str(folder / "model"))
    outputs = loaded.signatures[signature](**{k: tf.constant(v) for k, v in inputs.items()})
    return write_case(folder, "model", inputs, outputs, signature=signature)
