"""scripts/layers.py, on a small tree that each test breaks in one way."""

import subprocess
import sys

import pytest

ROWS = {
    "support/": "nothing",
    "graph/": "`support/`",
    "graph/text/": "`support/`",
    "import/": "`graph/`",
}
# Each file, and what it includes.
TREE = {
    "support/log.h": [],
    "graph/graph.h": ["support/log.h"],
    "graph/text/printer.h": ["support/log.h"],
    "import/load.h": ["graph/graph.h", "graph/text/printer.h", "import/onnx/load.h"],
    "import/onnx/load.h": ["import/load.h", "onnx.pb.h"],
    "import/tflite/format/file.h": [],
    "import/tflite/convert/node.h": ["import/tflite/format/file.h"],
    "import/tflite/ops/conv.cpp": ["import/tflite/convert/node.h"],
    "import/tflite/ops/conv.h": [],
}


@pytest.fixture
def lint(root, tmp_path):
    def run(files=None, rows=None, header="| folder | job | may include |"):
        for name, includes in (TREE | (files or {})).items():
            path = tmp_path / "src" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f'#include "{include}"\n' for include in includes))
        lines = ["# Layers", "", header, "|---|---|---|"]
        lines += [f"| `{row}` | a `job` | {may} |" for row, may in (ROWS | (rows or {})).items()]
        (tmp_path / "page.md").write_text("\n".join([*lines, "", "| `other/` | a | table |"]))
        command = [sys.executable, root / "scripts/layers.py", "--table=page.md", "--src=src"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_a_tree_that_follows_the_table_passes(lint):
    result = lint()
    assert (result.returncode, result.stdout + result.stderr) == (0, "")


BAD_INCLUDES = {
    "upward": ("support/a.cpp", "graph/graph.h", "support/a.cpp:1: includes graph/graph.h, but"),
    "relative": ("support/a.cpp", "../graph/graph.h", "includes graph/graph.h, but support/"),
    "transitive": ("import/a.cpp", "support/log.h", "import/ may include only: graph/"),
    "from a nested row": ("graph/text/a.cpp", "graph/graph.h", "graph/text/ may include only"),
    "into a nested row": ("graph/a.cpp", "graph/text/printer.h", "graph/ may include only"),
    "no row": ("cli/main.cpp", "support/log.h", "cli/ has C or C++ code but no row"),
    "importers": ("import/onnx/a.cpp", "import/tflite/ops/conv.h", "must not include one another"),
    "cycle": (
        "import/tflite/format/a.cpp",
        "import/tflite/ops/conv.h",
        "import/tflite/format/ -> import/tflite/ops/",
    ),
}


@pytest.mark.parametrize(("file", "include", "message"), BAD_INCLUDES.values(), ids=BAD_INCLUDES)
def test_a_forbidden_include_is_reported(lint, file, include, message):
    result = lint(files={file: [include]})
    assert result.returncode == 1
    assert message in result.stdout


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ({"gone/": ""}, "gone/, which is not a folder"),
        ({"support/": "`gone/`"}, "gone/, which is not a folder"),
        ({"import/": "`graph`"}, "graph, which is not a folder"),
        ({"support/": "`import/`"}, "rows form a cycle"),
        ({"support/": "`import/onnx/`"}, "rows form a cycle"),
    ],
)
def test_a_wrong_table_is_reported(lint, rows, message):
    result = lint(rows=rows)
    assert result.returncode == 1
    assert message in result.stdout


def test_a_row_that_lists_its_parent_may_not_include_its_sibling_rows(lint):
    rows = {"import/tflite/format/": "`import/`", "import/tflite/ops/": "`import/`"}
    result = lint({"import/tflite/ops/conv.cpp": ["import/tflite/format/file.h"]}, rows)
    assert "import/tflite/ops/ may include only: import/" in result.stdout


def test_a_page_without_the_table_is_refused(lint):
    result = lint(header="| folder | job | uses |")
    assert result.returncode == 1
    assert "expected one table" in result.stderr
