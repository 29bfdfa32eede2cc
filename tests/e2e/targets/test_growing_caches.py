"""A decoder's cache grows with no planning, and seldom any allocation."""

import subprocess

import numpy as np
import onnx
import pytest
from libraries import PROGRAMS, build, link_for_host

from tests.onnx_cases.case import run_onnxruntime
from tests.onnx_cases.samples import parse

TOKENS = 128
STATES = [f"--state=past_{name}={name}" for name in "kv"]
STATES += [f"--input=past_{name}=1x2x0x8" for name in "kv"]


def cache(name):
    """Grows it, and repeats each head for two heads of queries, as PyTorch does."""
    return f"""
        {name}_flat = MatMul(x, w{name})
        {name}_split = Reshape({name}_flat, two_heads)
        {name}_new = Transpose<perm = [0, 2, 1, 3]>({name}_split)
        {name} = Concat<axis = 2>(past_{name}, {name}_new)
        {name}_unit = Unsqueeze({name}, two)
        {name}_wide = Expand({name}_unit, twice)
        {name}_length = Shape<start = 2>({name})
        {name}_sizes = Concat<axis = 0>(batch_and_heads, {name}_length)
        {name}_all = Reshape({name}_wide, {name}_sizes)
    """


@pytest.fixture(scope="module")
def decoder(tmp_path_factory):
    text = f"""decoder (
        float[1,n,32] x, float[total] mask, float[1,2,past,8] past_k, float[1,2,past,8] past_v
    ) => (float[1,n,32] y, float[1,2,total,8] k, float[1,2,total,8] v) {{
        {cache("k")} {cache("v")}
        q_split = Reshape(x, four_heads)
        q = Transpose<perm = [0, 2, 1, 3]>(q_split)
        k_columns = Transpose<perm = [0, 1, 3, 2]>(k_all)
        scores = MatMul(q, k_columns)
        masked = Add(scores, mask)
        weights = Softmax(masked)
        heads = MatMul(weights, v_all)
        tokens = Transpose<perm = [0, 2, 1, 3]>(heads)
        y = Reshape(tokens, merged)
    }}"""
    sizes = {"two_heads": [1, -1, 2, 8], "four_heads": [1, -1, 4, 8], "merged": [1, -1, 32]}
    sizes |= {"two": [2], "twice": [1, 1, 2, 1, 1], "batch_and_heads": [1, 4]}
    wk, wv = np.random.default_rng(0).standard_normal((2, 32, 16), np.float32) / 8
    model = parse(text, wk=wk, wv=wv, **{name: np.array(size) for name, size in sizes.items()})
    path = tmp_path_factory.mktemp("decoder") / "decoder.onnx"
    onnx.save(model, path)
    return path


@pytest.fixture(scope="module")
def stream(decoder):
    """Tokens, and ONNX Runtime's result for each."""
    tokens = np.random.default_rng(1).standard_normal((TOKENS, 1, 1, 32), np.float32)
    k = v = np.zeros((1, 2, 0, 8), np.float32)
    results = []
    for x in tokens:
        mask = np.zeros(len(results) + 1, np.float32)
        y, k, v = run_onnxruntime(decoder, {"x": x, "mask": mask, "past_k": k, "past_v": v})
        results.append(y.ravel())
    return tokens, np.array(results)


@pytest.mark.parametrize("flags", [[], STATES], ids=["fed", "state"])
def test_a_growing_cache_neither_plans_nor_allocates_for_each_token(
    forge, decoder, stream, tmp_path, flags
):
    tokens, expected = stream
    library = build(forge, decoder, "host", tmp_path, *flags)["host"]
    program = link_for_host(PROGRAMS / "decode.c", [library], tmp_path / "decode")
    text = subprocess.run(program, input=tokens.tobytes(), capture_output=True, check=True).stdout
    rows = np.loadtxt(text.splitlines())
    np.testing.assert_allclose(rows[:, :32], np.tile(expected, (2, 1)), atol=1e-5)
    allocations, plans = rows[:TOKENS, 32:].T
    assert plans[-1] == 0
    assert np.count_nonzero(np.diff(allocations[TOKENS // 4 :])) <= TOKENS // 10


@pytest.mark.parametrize(("flags", "kernel"), [([], "GrowCache"), (STATES, "AppendToCache")])
def test_no_other_step_copies_a_cache(forge, decoder, flags, kernel):
    steps = [
        step["kernel"].split(".")[0] for step in forge.json("inspect", decoder, *flags)["steps"]
    ]
    assert steps.count(kernel) == 2
    assert "GroupedAttention" in steps
    assert "BroadcastTo" not in steps
    # Those of the new keys and values, for a cache whose heads come first.
    assert steps.count("Transpose") <= (0 if flags else 2)


def test_weights_are_measured_on_empty_caches(forge, decoder, tmp_path):
    report = forge.json("export", decoder, "--weights=int8", "--out", tmp_path / "p")
    assert 0 < report["weight_errors"][0]["error"] < 0.05
