"""Prints the arena and the time of nets on a large image, in bands of rows and whole, by turns."""

import argparse
import itertools
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from cases import run_forge
from onnx import helper, numpy_helper
from report import table, threads_label


class Net:
    """An ONNX graph with seeded weights, from an image "x" of any size."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self.rng = np.random.default_rng(0)

    def node(self, op: str, *inputs: str, **attributes: Any) -> str:
        output = f"{op}{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [output], output, **attributes))
        return output

    def constant(self, value: np.ndarray[Any, Any]) -> str:
        name = f"w{len(self.weights)}"
        self.weights.append(numpy_helper.from_array(value, name))
        return name

    def random(self, *shape: int) -> str:
        values = self.rng.standard_normal(shape) * np.sqrt(2 / np.prod(shape[1:]))
        return self.constant(values.astype(np.float32))

    def conv(self, x: str, inputs: int, outputs: int, size: int = 3, groups: int = 1) -> str:
        filters = self.random(outputs, inputs // groups, size, size)
        return self.node("Conv", x, filters, pads=[size // 2] * 4, group=groups)

    def stack(self, channels: Sequence[int], sizes: Sequence[int]) -> str:
        """Convolutions with a ReLU between each two."""
        y = "x"
        for (inputs, outputs), size in zip(itertools.pairwise(channels), sizes, strict=True):
            y = self.conv(y if y == "x" else self.node("Relu", y), inputs, outputs, size)
        return y

    def shuffle(self, x: str, block: int) -> str:
        return self.node("DepthToSpace", x, blocksize=block, mode="CRD")

    def save(self, output: str, path: Path) -> None:
        x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1, 3, "height", "width"])
        y = helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, path.stem, [x], [y], self.weights)
        onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)


def five_layers(net: Net) -> str:
    return net.stack([3, 64, 128, 64, 64, 3], [3] * 5)


def srcnn(net: Net) -> str:
    return net.stack([3, 64, 32, 3], [9, 1, 5])


def espcn(net: Net) -> str:
    return net.shuffle(net.stack([3, 64, 32, 12], [5, 3, 3]), 2)


def fsrcnn(net: Net) -> str:
    y = "x"
    layers = [(3, 56, 5), (56, 12, 1), *[(12, 12, 3)] * 4, (12, 56, 1)]
    for inputs, outputs, size in layers:
        y = net.node("PRelu", net.conv(y, inputs, outputs, size), net.random(outputs, 1, 1))
    filters = net.random(56, 3, 9, 9)
    return net.node("ConvTranspose", y, filters, strides=[2, 2], pads=[4, 4, 3, 3])


def dncnn(net: Net) -> str:
    return net.node("Sub", "x", net.stack([3, *[64] * 16, 3], [3] * 17))


def edsr(net: Net) -> str:
    y = head = net.conv("x", 3, 64)
    for _ in range(16):
        y = net.node("Add", y, net.conv(net.node("Relu", net.conv(y, 64, 64)), 64, 64))
    y = net.node("Add", head, net.conv(y, 64, 64))
    return net.conv(net.shuffle(net.conv(y, 64, 256), 2), 64, 3)


def separable(net: Net) -> str:
    y = net.conv("x", 3, 32)
    for _ in range(4):
        wide = net.node("Relu", net.conv(y, 32, 96, 1))
        wide = net.node("Relu", net.conv(wide, 96, 96, groups=96))
        y = net.node("Add", y, net.conv(wide, 96, 32, 1))
    return net.conv(y, 32, 3)


def unet(net: Net) -> str:
    def block(x: str, inputs: int, outputs: int) -> str:
        y = net.node("Relu", net.conv(x, inputs, outputs))
        return net.node("Relu", net.conv(y, outputs, outputs))

    def level(x: str, inputs: int, channels: int) -> str:
        y = block(x, inputs, channels)
        if channels == 128:
            return y
        low = net.node("MaxPool", y, kernel_shape=[2, 2], strides=[2, 2])
        scales = net.constant(np.array([1, 1, 2, 2], np.float32))
        up = net.node("Resize", level(low, channels, 2 * channels), "", scales, mode="linear")
        return block(net.node("Concat", y, up, axis=1), 3 * channels, channels)

    return net.conv(level("x", 3, 32), 32, 3, 1)


# Each with the factor by which it enlarges its input.
NETS: dict[str, tuple[Callable[[Net], str], int]] = {
    "five-layers": (five_layers, 1),
    "srcnn": (srcnn, 1),
    "espcn": (espcn, 2),
    "fsrcnn": (fsrcnn, 2),
    "dncnn": (dncnn, 1),
    "edsr": (edsr, 2),
    "separable": (separable, 1),
    "unet": (unet, 1),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("nets", nargs="*", metavar="NET", help=f"of {', '.join(NETS)}; default all")
    add("--size", type=int, nargs=2, default=[1080, 1920], help="the output's height and width")
    add("--threads", type=int, nargs="+", default=[1, 2])
    add("--turns", type=int, default=2)
    add("--forge", type=Path, default=Path(__file__).parents[1] / "build" / "forge")
    arguments = parser.parse_args()
    if unknown := set(arguments.nets) - NETS.keys():
        parser.error(f"no such net: {', '.join(sorted(unknown))}")
    return arguments


def compare(arguments: argparse.Namespace, model: Path, scale: int, threads: int) -> list[str]:
    height, width = (side // scale for side in arguments.size)
    flags = [f"--input=x=1x3x{height}x{width}", f"--threads={threads}", "--runs=1"]
    arenas, times = {}, {"whole": float("inf"), "banded": float("inf")}
    for _ in range(arguments.turns):
        for way, rows in ("whole", "0"), ("banded", ""):
            os.environ["FORGE_BAND_ROWS"] = rows
            report = run_forge(arguments.forge, "bench", model, *flags)
            arenas[way] = report["arena_bytes"]
            times[way] = min(times[way], report["min_ms"])
    return [
        *(f"{arena / 1e6:,.0f}" for arena in arenas.values()),
        *(f"{time:,.0f}" for time in times.values()),
        f"{times['whole'] / times['banded']:.2f}x",
    ]


def main() -> None:
    arguments = parse_arguments()
    rows = [["net", "on", "MB whole", "MB in bands", "ms whole", "ms in bands", "speed"]]
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.nets or NETS:
            build, scale = NETS[name]
            net, model = Net(), Path(folder) / f"{name}.onnx"
            net.save(build(net), model)
            for threads in arguments.threads:
                rows.append(
                    [name, threads_label(threads), *compare(arguments, model, scale, threads)]
                )
    print(table(rows))


if __name__ == "__main__":
    main()
