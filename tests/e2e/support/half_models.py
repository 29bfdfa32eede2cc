"""Small ONNX models with weights that look trained, for the tests of --precision fp16."""

import json

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper


class Net:
    def __init__(self, *shape, seed=0):
        self.shape = shape
        self.random = np.random.default_rng(seed)
        self.nodes = []
        self.constants = []

    def op(self, kind, *inputs, name=None, **attributes):
        """An input is a name, or an array."""
        name = name or f"{kind}{len(self.nodes)}"
        names = []
        for operand in inputs:
            if not isinstance(operand, str):
                array = np.asarray(operand)
                array = array.astype(np.float32) if array.dtype == np.float64 else array
                operand = f"constant{len(self.constants)}"
                self.constants.append(numpy_helper.from_array(array, operand))
            names.append(operand)
        self.nodes.append(helper.make_node(kind, names, [name], name, **attributes))
        return name

    def weights(self, *shape, terms):
        return self.random.normal(0, np.sqrt(2 / terms), shape)

    def conv(self, x, inputs, outputs, size=1, stride=1, groups=1, name=None):
        taken = inputs // groups
        weights = self.weights(outputs, taken, size, size, terms=taken * size * size)
        window = {"strides": [stride] * 2, "pads": [size // 2] * 4, "group": groups}
        return self.op("Conv", x, weights, self.weights(outputs, terms=200), name=name, **window)

    def dense(self, x, inputs, outputs, name=None, scale=1):
        weights = self.weights(inputs, outputs, terms=inputs)
        return self.op("MatMul", x, weights * scale, name=name)

    def relu6(self, x):
        return self.op("Clip", x, 0.0, 6.0)

    def save(self, path, output):
        self.op("Identity", output, name="y")
        ports = [
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
            for name, shape in [("x", self.shape), ("y", None)]
        ]
        graph = helper.make_graph(self.nodes, "net", *ports, self.constants)
        opsets = [helper.make_opsetid("", 17)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
        return path


def write_vision_net(path, seed=0):
    """It has each kind of step that computes in float16, and takes images of any batch."""
    net = Net("batch", 3, 32, 32, seed=seed)
    stem = net.relu6(net.conv("x", 3, 16, size=3, stride=2))
    x = net.op("HardSwish", net.conv(stem, 16, 36))
    x = net.relu6(net.conv(x, 36, 36, size=5, groups=36))
    gate = net.op("Relu", net.conv(net.op("GlobalAveragePool", x), 36, 8))
    x = net.op("Mul", x, net.op("Sigmoid", net.conv(gate, 8, 36)))
    skip = net.op("Add", net.conv(x, 36, 16), stem)

    x = net.op("MaxPool", skip, kernel_shape=[2, 2], strides=[2, 2])
    x = net.op("Relu", net.conv(x, 16, 32, size=3, groups=2))
    x = net.op("ConvTranspose", x, net.weights(32, 16, 2, 2, terms=32), strides=[2, 2])
    x = net.op("Concat", x, skip, axis=1)
    scale, offset = (net.random.uniform(low, 1, (32, 1, 1)) for low in (0.5, -1))
    x = net.op("Relu", net.op("Add", net.op("Mul", x, scale), offset))
    x = net.conv(x, 32, 24, size=3)
    x = net.op("Mul", x, net.op("Sigmoid", x))
    x = net.op("AveragePool", x, kernel_shape=[4, 4], strides=[4, 4])
    x = net.relu6(net.conv(x, 24, 24, size=3, groups=24, stride=2))
    x = net.op("MaxPool", x, kernel_shape=[1, 1])
    return net.save(path, net.dense(net.op("Flatten", x), 96, 10))


def run_onnx_runtime(model, x):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options).run(None, {"x": x.astype(np.float32)})[0]


def write_case(folder, model, x):
    folder.mkdir()
    np.save(folder / "x.npy", x.astype(np.float32))
    np.save(folder / "y.npy", run_onnx_runtime(model, x))
    files = {"inputs": {"x": "x.npy"}, "outputs": {"y": "y.npy"}}
    (folder / "case.json").write_text(json.dumps({"graph": str(model), **files}))
    return folder
