"""Short files that ask for endless work or memory."""

import subprocess

import numpy as np
import pytest
from builder_helpers import write_files, write_recipe
from text_graphs import call, constant, function, integers, library, loop, node, placeholder

EXPORT = ["export", "--graph", "net.pbtxt", "--out", "net.program"]
X = placeholder("x", 1)
AXIS = node("axis", "Const", value="tensor { dtype: DT_INT32 int_val: 0 }")
TRUE = node("yes", "Const", value="tensor { dtype: DT_BOOL bool_val: true }")
BELOW_TEN = function(
    "below_ten",
    "less:z:0",
    constant("ten", 10),
    node("less", "Less", "a", "ten:output:0"),
    result_type="DT_BOOL",
)
DOUBLE = function("double", "sum:z:0", node("sum", "AddV2", "a", "a"))


@pytest.fixture
def capped(forge, tmp_path):
    """Runs forge within 2 GB. The cap on processor time only ends a hang."""

    def run(*arguments, status):
        caps = ["prlimit", "--as=2000000000", "--cpu=120"]
        command = list(map(str, [*caps, forge.program, *arguments]))
        result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert result.returncode == status, result.stderr
        return result.stderr

    return run


def calls(depth, each):
    """Each function calls the next `each` times."""
    functions = [DOUBLE]
    for level in range(depth):
        callee = f"f{level - 1}" if level else "double"
        steps = [call(f"c{i}", callee, f"c{i - 1}:output:0" if i else "a") for i in range(each)]
        functions.append(function(f"f{level}", f"c{each - 1}:output:0", *steps))
    return X + call("y", f"f{depth - 1}", "x") + library(*functions)


def nested_loops(depth):
    functions = [BELOW_TEN, DOUBLE]
    body = "double"
    for level in range(depth - 1):
        functions.append(function(f"f{level}", "in:output:0", loop("in", "below_ten", body, "a")))
        body = f"f{level}"
    return placeholder("x") + loop("y", "below_ten", body, "x") + library(*functions)


def repeating_constants():
    nodes = [constant(f"c{i}", [1, i], 20_000_000) for i in range(40)]
    terms = [f"c{i}" for i in range(40)]
    return X + "".join(nodes) + node("y", "AddN", "x", *terms, N="i: 41")


def switches(op, predicate, **attributes):
    nodes = [placeholder("s0", 1)]
    for i in range(10_000):
        nodes += [predicate(f"p{i}"), node(f"s{i + 1}", op, f"s{i}", f"p{i}", **attributes)]
    return "".join(nodes) + node("y", "Merge", "s10000")


def one_index(name):
    """Every name stands for the same tensor."""
    first = placeholder("index", dtype="DT_INT32") if name == "p0" else ""
    return first + node(name, "Identity", "index")


REFUSED = {
    "deep switches": (switches("Switch", lambda p: placeholder(p, dtype="DT_BOOL")), "100 deep"),
    "wide switches": (switches("_SwitchN", one_index, num_outs="i: 65535"), "2000000 tensors"),
    "a fused step with no result": (
        X + node("y", "_UnaryOpsComposition", "x", op_names='list { s: "NoOp" }'),
        "NoOp gives no tensor",
    ),
    "a cycle": (X + node("y", "AddV2", "x", "z") + node("z", "Neg", "y"), "cycle"),
    "a recursive function": (
        X + call("y", "f", "x") + library(function("f", "c:output:0", call("c", "f", "a"))),
        "calls itself",
    ),
    "a constant of terabytes": (
        X + constant("c", 1, 1_000_000, 1_000_000) + node("y", "AddV2", "x", "c"),
        "[1000000,1000000] is larger than 2 GB",
    ),
    "constants that repeat their last value": (repeating_constants(), "pass 128 MB"),
    "a loop that never ends": (
        constant("one", 1)
        + loop("y", "always", "double", "one")
        + library(DOUBLE, function("always", "yes:output:0", TRUE, result_type="DT_BOOL")),
        "never ends",
    ),
    "calls that double at each level": (calls(60, 2), "more than 1000000 nodes"),
    "deep calls": (calls(101, 1), "100 calls deep"),
    "deep loops": (nested_loops(101), "100 deep"),
    "deep text": ("node { " + "attr { value { func { " * 100_000, "too deep"),
    "deep text in an unknown field": ("other { " * 100_000, "too deep"),
    "deep lists in an unknown field": ("other: " + "[" * 100_000, "too deep"),
    "countless outputs": (
        X + node("y", "Unpack", "x", num="i: 2000000000"),
        "must be from 0 to 65536",
    ),
    "nine dimensions": (placeholder("x", *[1] * 9) + node("y", "Neg", "x"), "8 dimensions"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_graph_past_a_limit_is_refused(capped, tmp_path, name):
    graph, words = REFUSED[name]
    (tmp_path / "net.pbtxt").write_text(graph)
    assert words in capped(*EXPORT, "--output", "y", status=1)
    assert not (tmp_path / "net.program").exists()


def test_a_file_of_over_2_gb_is_refused_unread(capped, tmp_path):
    with (tmp_path / "net.pb").open("wb") as file:
        file.truncate(2**31)
    assert "larger than the 2 GB" in capped("inspect", "--graph", "net.pb", status=1)


def test_too_many_nodes_are_refused_unparsed(capped, tmp_path):
    (tmp_path / "net.pb").write_bytes(b"\n\t\n\1x\x12\4NoOp" + b"\n\0" * 30_000_000)
    assert "more than 1000000 nodes" in capped("inspect", "--graph", "net.pb", status=1)


def test_the_deepest_loops_still_run(capped, tmp_path):
    (tmp_path / "net.pbtxt").write_text(nested_loops(100))
    np.save(tmp_path / "x.npy", np.float32(3))
    capped("run", "--graph", "net.pbtxt", "--feed", "x=x.npy", "--save", ".", status=0)
    assert np.load(tmp_path / "out0.npy") == 12


def tiles():
    nodes = [constant("t0", [1, 2], 2), integers("times", 8)]
    nodes += [node(f"t{i + 1}", "Tile", f"t{i}", "times") for i in range(9)]
    return "".join(nodes) + node("large", "Neg", "t9")


def products():
    nodes = [constant("t0", [1, 2], 4000, 4000)]
    nodes += [node(f"t{i + 1}", "MatMul", f"t{i}", f"t{i}") for i in range(9)]
    return "".join(nodes) + node("large", "Neg", "t9")


def stitches():
    nodes = [constant("one", 1, 1)]
    for i in range(16):
        nodes += [
            integers(f"at{i}", 40_000_000 + i),
            node(f"s{i}", "DynamicStitch", f"at{i}", "one"),
        ]
    return "".join(nodes) + node("large", "ConcatV2", *(f"s{i}" for i in range(16)), "axis") + AXIS


def wide_bias():
    nodes = [placeholder("row", 1, 1), placeholder("w", 1, 500_000_000), constant("one", 1)]
    return "".join(nodes) + node("m", "MatMul", "row", "w") + node("large", "AddV2", "m", "one")


@pytest.mark.parametrize("graph", [tiles, products, stitches, wide_bias])
def test_what_is_too_much_to_fold_is_left_for_the_run(capped, tmp_path, graph):
    (tmp_path / "net.pbtxt").write_text(graph() + X + node("y", "AddV2", "x", "large"))
    capped(*EXPORT, status=0)
    assert (tmp_path / "net.program").stat().st_size < 200_000_000


def test_a_condition_that_shares_its_terms_is_read_once(capped, tmp_path):
    import tensorflow as tf

    def goes_on(i, _):
        terms = [i < 3, i < 4]
        for _ in range(60):
            terms.append(terms[-1] & terms[-2])
        return terms[-1]

    with tf.Graph().as_default() as graph:
        start = [0, tf.compat.v1.placeholder(tf.float32, [1, 4])]
        tf.while_loop(goes_on, lambda i, h: [i + 1, tf.tanh(h @ tf.ones([4, 4]))], start, name="w")
    (tmp_path / "net.pbtxt").write_text(str(graph.as_graph_def()))
    capped(*EXPORT, "--output", "w:3", status=0)


def test_variables_that_multiply_each_other_are_refused(capped, tmp_path):
    lists = f"variables: {{a: {list(range(10))}, code_flags: [{'$a' * 10}]}}"
    write_files(tmp_path, {"toolchains/zig.yaml": f"extends: zig\n{lists}"})
    assert "more than 32 MB" in capped("deps", "--config", ".", "--target", "rpi", status=2)


def test_recipes_may_each_need_all_the_earlier_ones(capped, tmp_path):
    for count in range(40):
        needs = [f"r{i}" for i in range(count)]
        write_recipe(tmp_path, f"r{count}", {"a.h": ""}, f"dependencies: {needs}")
    capped(
        "deps",
        "--config",
        ".",
        "--download",
        "mirror",
        "r39",
        "--target",
        "rpi64",
        "--toolchain",
        "gcc",
        status=0,
    )


def test_an_oversized_settings_file_is_refused_unread(capped, tmp_path):
    with (tmp_path / "forge.yaml").open("wb") as file:
        file.truncate(3 * 10**9)
    assert "at most 1 MB" in capped("build", status=2)


def repeated_aliases():
    lines = ["a0: &a0 [x, x, x, x, x, x, x, x]"]
    lines += [f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 8)}]" for i in range(1, 12)]
    return "\n".join(lines)


SETTINGS = {
    "aliases of aliases": (repeated_aliases(), "alias"),
    "an alias within itself": ("targets: &a [*a]", "alias"),
    "deep lists": ("targets: " + "[" * 100_000, "forge.yaml"),
    "a stray comma": (",", "forge.yaml:1"),
    "a comma after the settings": ("{targets: rpi}\n,", "forge.yaml:2"),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_settings_past_a_limit_are_refused(capped, tmp_path, name):
    text, words = SETTINGS[name]
    (tmp_path / "forge.yaml").write_text(text)
    assert words in capped("build", status=2)


def test_deep_json_is_refused(capped, tmp_path):
    deep = '{"tolerance": ' + "[" * 200_000 + "]" * 200_000 + "}"
    write_files(tmp_path, {"case.json": deep, "net.pbtxt": X + node("y", "Neg", "x")})
    assert "16 deep" in capped("verify", "--case", ".", status=2)
    assert "16 deep" in capped(*EXPORT, "--for", "case.json", status=2)


def test_an_oversized_input_is_not_seeded(capped, tmp_path):
    (tmp_path / "net.pbtxt").write_text(placeholder("x", *[-1] * 8) + node("y", "Neg", "x"))
    assert "is too large" in capped("verify", "--graph", "net.pbtxt", status=2)
