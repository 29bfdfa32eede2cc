"""Whole .tflite files with what the makers' cases lack: signatures, metadata and Flex ops."""

import io
import zipfile

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from .writer import Writer, options, to_bytes

X = np.float32([1, -2, 3])
LABELS = ["cat", "dog", "émeu"]


def add_signature(writer, key, inputs, outputs):
    """`inputs` and `outputs` give the tensor of each key. This finishes the subgraph."""

    def ports(tensors):
        for name, index in tensors.items():
            port = schema.TensorMapT()
            port.name, port.tensorIndex = name, index
            yield port

    signature = schema.SignatureDefT()
    signature.signatureKey = key
    signature.subgraphIndex = writer.finish(sorted(outputs.values()))
    signature.inputs, signature.outputs = list(ports(inputs)), list(ports(outputs))
    writer.model.signatureDefs = [*(writer.model.signatureDefs or []), signature]


def variable(writer, name="state"):
    table = options("VarHandle", sharedName=name)
    return writer.op("VAR_HANDLE", [], writer.tensor("RESOURCE"), table)


def call_once(writer, initializer):
    writer.op("CALL_ONCE", [], [], options("CallOnce", initSubgraphIndex=initializer.finish([])))


def with_signatures():
    """A variable starts as X. "add" adds x to it, "scale" multiplies by it, "train" cannot run."""
    initializer = Writer()
    initializer.op("ASSIGN_VARIABLE", [variable(initializer), initializer.constant(X)], [])
    for key, op in ("add", "ADD"), ("scale", "MUL"), ("train", "Optimizer"):
        m = initializer.subgraph()
        call_once(m, initializer)
        x = m.input(X, name=f"{key}_x:0")
        state = m.op("READ_VARIABLE", [variable(m)], m.tensor(shape=X.shape))
        y = m.op(op, [x, state], m.tensor(shape=X.shape, name=f"{key}_call:1"))
        if key != "scale":
            m.op("ASSIGN_VARIABLE", [variable(m), y], [])
        negated = m.op("NEG", [y], m.tensor(shape=X.shape, name=f"{key}_call:0"))
        add_signature(m, key, {"x": x}, {"negated": negated, "y": y})
    return to_bytes(initializer.model)


def flex_options(op):
    """Of a TensorFlow node with no attributes, whose field 2 is its op."""
    return flexbuffers.Dumps([op, f"\x12{chr(len(op))}{op}"])


def with_flex_ops(op="Erf"):
    m = Writer()
    result = m.op(f"Flex{op}", [m.input(X, name="x")], m.tensor(shape=X.shape), flex_options(op))
    m.finish(m.op("NEG", [result], m.tensor(name="y")))
    return to_bytes(m.model)


def _metadata(mean, std):
    """By the field numbers of the metadata's schema, which LiteRT has no classes for."""
    builder = flatbuffers.Builder()

    def table(offsets, byte_fields=None):
        builder.StartObject(8)
        for field, offset in offsets.items():
            builder.PrependUOffsetTRelativeSlot(field, offset, 0)
        for field, value in (byte_fields or {}).items():
            builder.PrependInt8Slot(field, value, 0)
        return builder.EndObject()

    def just(offset):
        builder.StartVector(4, 1, 4)
        builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()

    numbers = [builder.CreateNumpyVector(np.float32(values)) for values in (mean, std)]
    normalization = table({1: table(dict(enumerate(numbers)))}, {0: 1})
    label_file = table({0: builder.CreateString("labels.txt")}, {2: 2})
    subgraph = table(
        {2: just(table({4: just(normalization)})), 3: just(table({6: just(label_file)}))}
    )
    builder.Finish(table({3: just(subgraph)}), b"M001")
    return bytes(builder.Output())


def labelled(mean=(10, 20, 30), std=(2, 4, 8), labels=LABELS):
    """The mean of each channel of "image" as "scores". With no labels it has no zip archive."""
    m = Writer()
    image = m.input(np.zeros((1, 2, 2, 3), np.float32), name="image")
    scores = m.tensor(shape=(1, 3), name="scores")
    m.finish(m.op("MEAN", [image, m.constant([1, 2], np.int32)], scores, options("Reducer")))
    entry = schema.MetadataT()
    entry.name, entry.buffer = "TFLITE_METADATA", m.buffer(_metadata(mean, std))
    m.model.metadata = [entry]

    file = io.BytesIO(to_bytes(m.model))
    if labels is not None:
        with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("labels.txt", "".join(f"{label}\r\n" for label in labels))
    return file.getvalue()
