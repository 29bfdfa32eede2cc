"""scripts/tidy.py and scripts/standalone.py see into each file of a unity unit."""

import sys

import pytest
import tidy
from libraries import run

CLEAN = "namespace a {\nint one();\n}\n"
FAULTS = {
    "modernize-use-nullptr": "int* pointer = 0;",
    # These two are reported only for the main file.
    "misc-unused-using-decls": "using a::one;",
    "clang-diagnostic-unused-const-variable": "static const int kUnused = 1;",
}


def unit_of(folder, **texts):
    """As CMake writes and compiles a unity unit."""
    for name, text in texts.items():
        (folder / f"{name}.cpp").write_text(text)
    unity = folder / "Unity" / "unity.cxx"
    unity.parent.mkdir()
    unity.write_text("".join(f'#include "{folder / name}.cpp"\n\n' for name in texts))
    return tidy.parse_unit(unity, f"c++ -Wall -std=c++20 -o unity.o -c {unity}")


def test_a_clean_unit_has_no_findings(tmp_path):
    unit = unit_of(tmp_path, first=CLEAN, second=CLEAN)
    assert tidy.findings(unit, tmp_path / "joined.cpp") == ""


@pytest.mark.parametrize("check", FAULTS)
def test_a_finding_names_its_own_file_and_line(tmp_path, check):
    unit = unit_of(tmp_path, first=CLEAN, second=f"{CLEAN}{FAULTS[check]}\n", third=CLEAN)
    report = tidy.findings(unit, tmp_path / "joined.cpp")
    (error,) = (line for line in report.splitlines() if ": error: " in line)
    assert error.startswith(f"{tmp_path / 'second.cpp'}:4:")
    assert check in error


def test_a_source_that_no_target_compiles_fails_the_lint(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["tidy.py", str(tmp_path / "orphan.cpp")])
    assert tidy.main() == 1
    assert "orphan.cpp: error" in capsys.readouterr().out


@pytest.mark.full
def test_each_source_compiles_on_its_own(root):
    run(sys.executable, root / "scripts/standalone.py")
