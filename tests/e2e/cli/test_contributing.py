"""CONTRIBUTING.md's walk through adding an op shows the project's real code."""

import re
import textwrap


def test_each_step_of_adding_an_op_quotes_the_file_that_it_names(root):
    walk = (root / "CONTRIBUTING.md").read_text().partition("## An op")[2].partition("\n## ")[0]
    steps = re.findall(r"```\w+\n +(?://|#) (\S+)\n(.*?) +```", walk, re.S)
    assert len(steps) == 4
    for path, code in steps:
        for passage in textwrap.dedent(code).strip().split("\n\n"):
            assert passage in (root / path).read_text(), path

    named = {path for path, _ in steps}
    for path in (root / "src/runtime").rglob("*.*"):
        if "Softsign" in path.read_text():
            assert path.relative_to(root).as_posix() in named
