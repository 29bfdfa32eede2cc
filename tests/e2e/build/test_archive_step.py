"""What the builder promises of the archives that it compiles."""

import re

import pytest
from builder_helpers import symbols, write_manual_examples
from libraries import DIGITS, build, run


def test_windows_literals_are_not_global(forge, tmp_path):
    archive = build(forge, DIGITS, "win-arm64", tmp_path, "--name", "net")["win-arm64"].archive
    defined = symbols(archive, "--defined-only")
    assert {name for name in defined if not name.startswith("net_")} == set()
    assert "net_run" in defined


def test_each_instruction_set_stays_in_its_own_functions(forge, tmp_path):
    archive = build(forge, DIGITS, "linux-x64", tmp_path, "--name", "net")["linux-x64"].archive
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
