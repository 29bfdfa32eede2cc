"""A pytest plugin. With --allowed-skips FILE, a skip or an xfail that FILE does not list fails."""

import re
import tomllib
from pathlib import Path

import pytest


def pytest_addoption(parser):
    help_text = "fail each skip whose message matches no entry of this TOML file"
    parser.addoption("--allowed-skips", type=Path, metavar="FILE", help=help_text)


def pytest_configure(config):
    if path := config.getoption("--allowed-skips"):
        config.pluginmanager.register(SkipPolicy(path))


class SkipPolicy:
    """It changes each report where it is made, so it also works in pytest-xdist's workers."""

    def __init__(self, path):
        self.path = path
        entries = tomllib.loads(path.read_text()).get("skip", [])
        if not all(entry.get("message") and entry.get("reason") for entry in entries):
            raise pytest.UsageError(f"{path}: each [[skip]] needs a message and a reason")
        self.patterns = [entry["message"] for entry in entries]

    def enforce(self, report):
        if not report.skipped:
            return report
        is_xfail = hasattr(report, "wasxfail")
        message = f"xfail: {report.wasxfail}" if is_xfail else report.longrepr[2]
        if not any(re.search(pattern, message) for pattern in self.patterns):
            report.outcome = "failed"
            report.longrepr = (
                f"{message}\nThis skip of {report.nodeid} is not listed in {self.path}."
            )
            if is_xfail:
                del report.wasxfail  # or pytest would not count the failure
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self):
        return self.enforce((yield))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_make_collect_report(self):
        return self.enforce((yield))
