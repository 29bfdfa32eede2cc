"""What the builder promises of the archives that it compiles."""

import re

import pytest
from builder_helpers import symbols, write_manual_examples
from libraries import DIGITS, run

GRAPH = """
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "w" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
       attr { key: "value" value { tensor { dtype: DT_FLOAT float_val: WEIGHT
                                            tensor_shape { dim { size: 3 } } } } } }
node { name: "y" op: "Mul" input: "x" input: "w" attr { key: "T" value { type: DT_FLOAT } } }
"""


def build(forge, folder, target, graph, *arguments, env=None):
    """Returns the archive, and the commands that were run."""
    command = [
        "build",
        "-v",
        "--target",
        target,
        "--graph",
        graph,
        "--name",
        "net",
        "--out",
        folder,
    ]
    result = forge(*command, *arguments, env=env)
    [archive] = (path for path in (folder / target / "lib").iterdir() if path.is_file())
    return archive, re.findall(r"^\[\d+/\d+\] (.*)", result.stderr, re.MULTILINE)


def test_the_cache_saves_work_and_changes_no_byte(forge, tmp_path):
    def build_in(cache, weight):
        graph = tmp_path / "m.pbtxt"
        graph.write_text(GRAPH.replace("WEIGHT", str(weight)))
        env = {"FORGE_CACHE": tmp_path / cache}
        archive, commands = build(forge, tmp_path, "win-arm64", graph, "--input", "x=3", env=env)
        return archive.read_bytes(), commands

    first, commands = build_in("one", 2)
    assert any("-emit-llvm" in command for command in commands)
    assert build_in("one", 2) == (first, [])

    retrained, commands = build_in("one", 5)
    assert retrained != first
    assert [command for command in commands if ".bc" in command] == []
    assert build_in("two", 5)[0] == retrained


def test_windows_literals_are_not_global(forge, tmp_path):
    archive, _ = build(forge, tmp_path, "win-arm64", DIGITS)
    defined = symbols(archive, "--defined-only")
    assert {name for name in defined if not name.startswith("net_")} == set()
    assert "net_run" in defined


def test_each_instruction_set_stays_in_its_own_functions(forge, tmp_path):
    archive, _ = build(forge, tmp_path, "linux-x64", DIGITS)
    listing = run("llvm-objdump-19", "--disassemble", "--no-show-raw-insn", archive)
    functions = re.findall(r"^\w+ <(\S+)>:\n(.*?)\n$", listing + "\n", re.MULTILINE | re.DOTALL)

    def using(pattern):
        names = [name for name, code in functions if re.search(pattern, code)]
        return {match[0] if (match := re.search("avx2|avx512", name)) else name for name in names}

    assert using(r"\tv[a-z]") == {"avx2", "avx512"}
    assert using(r"\tvfmadd") == {"avx2", "avx512"}
    assert using(r"%zmm|%k[0-7]") == {"avx512"}


@pytest.mark.full
def test_the_manuals_examples_build_libraries_that_run(forge, tmp_path):
    config = write_manual_examples(tmp_path)
    forge("verify", "--config", config, "--graph", DIGITS, "--target", "rpi5,host-gcc")
