"""No test can vanish: an unlisted skip fails, and every test file is collected."""

import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

ALLOWED = '[[skip]]\nmessage = "needs root"\nreason = "Not everyone is root."\n'
SAMPLES = {
    "call": "def test_it(): pytest.skip(MESSAGE)",
    "marker": "@pytest.mark.skipif(True, reason=MESSAGE)\ndef test_it(): pass",
    "fixture": (
        "@pytest.fixture(scope='session')\ndef tool(): pytest.skip(MESSAGE)\n"
        "def test_it(tool): pass"
    ),
    "collection": "pytest.skip(MESSAGE, allow_module_level=True)",
    "importorskip": "pytest.importorskip('no_such_module', reason=MESSAGE)",
    "xfail": "@pytest.mark.xfail(reason=MESSAGE)\ndef test_it(): assert False",
}


def run_pytest(*arguments, cwd, **variables):
    inherited = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *arguments]
    env = inherited | variables
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)


@pytest.fixture
def run_samples(root, tmp_path):
    """Runs each kind of skip with this message. Gives the finished process."""

    def run(message, *flags, allowed=ALLOWED, samples=SAMPLES):
        (tmp_path / "allowed.toml").write_text(allowed)
        for name, code in samples.items():
            source = f"import pytest\nMESSAGE = {message!r}\n{code}\n"
            (tmp_path / f"test_{name}.py").write_text(source)
        (tmp_path / "test_passing.py").write_text("def test_it(): pass\n")
        flags += ("-p", "skip_policy", "--junit-xml=report.xml", "--continue-on-collection-errors")
        return run_pytest(*flags, cwd=tmp_path, PYTHONPATH=str(root / "tests/e2e/support"))

    return run


def outcomes(folder):
    """How many tests were skipped, and how many failed."""
    suite = ElementTree.parse(folder / "report.xml").find("testsuite")
    return int(suite.get("skipped")), int(suite.get("failures")) + int(suite.get("errors"))


@pytest.mark.parametrize("workers", ["0", "1"])
def test_each_kind_of_unlisted_skip_fails(run_samples, tmp_path, workers):
    result = run_samples("no compiler", "--allowed-skips=allowed.toml", "-n", workers)
    assert result.returncode == pytest.ExitCode.TESTS_FAILED
    assert outcomes(tmp_path) == (0, len(SAMPLES))
    assert "not listed in allowed.toml" in result.stdout


@pytest.mark.parametrize("kind", ["collection", "xfail"])
def test_one_unlisted_skip_is_enough_to_fail_a_parallel_run(run_samples, kind):
    flags = ["--allowed-skips=allowed.toml", "-n", "1"]
    result = run_samples("no compiler", *flags, samples={kind: SAMPLES[kind]})
    assert result.returncode == pytest.ExitCode.TESTS_FAILED


def test_each_kind_of_listed_skip_passes(run_samples, tmp_path):
    assert run_samples("this needs root", "--allowed-skips=allowed.toml").returncode == 0
    assert outcomes(tmp_path) == (len(SAMPLES), 0)


def test_without_the_option_any_skip_passes(run_samples, tmp_path):
    assert run_samples("no compiler").returncode == 0
    assert outcomes(tmp_path) == (len(SAMPLES), 0)


def test_an_entry_without_a_reason_is_refused(run_samples):
    result = run_samples("x", "--allowed-skips=allowed.toml", allowed='[[skip]]\nmessage = "x"\n')
    assert result.returncode == pytest.ExitCode.USAGE_ERROR
    assert "needs a message and a reason" in result.stderr


def test_every_test_file_is_collected(root):
    flags = ["--collect-only", "--quiet", "--full", "--allowed-skips=tests/allowed_skips.toml"]
    result = run_pytest(*flags, cwd=root)
    assert result.returncode == 0, result.stdout + result.stderr
    collected = {line.partition("::")[0] for line in result.stdout.splitlines() if "::" in line}
    assert collected == {
        path.relative_to(root).as_posix() for path in root.glob("tests/**/test_*.py")
    }
