"""The examples in examples/ci are valid, their commands work, and they keep the cache."""

import os
import re
import shutil
import string
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from libraries import DIGITS, ROOT, run
from ruamel.yaml import YAML

GITHUB = ROOT / "examples" / "ci" / "github-actions.yml"
GITLAB = ROOT / "examples" / "ci" / "gitlab-ci.yml"
CASE = Path(__file__).parents[1] / "stored" / "project-1" / "cases"


@dataclass
class Job:
    scripts: list  # each with its own variables
    cached: list
    uploaded: list


def github_job():
    (job,) = YAML().load(GITHUB)["jobs"].values()

    def paths(action):
        return [step["with"]["path"] for step in job["steps"] if action in step.get("uses", "")]

    scripts = [(step["run"], step.get("env", {})) for step in job["steps"] if "run" in step]
    return Job(scripts, paths("actions/cache"), paths("actions/upload-artifact"))


def gitlab_job():
    (job,) = YAML().load(GITLAB).values()
    script = "\n".join(job["before_script"] + job["script"])
    uploaded = [*job["artifacts"]["paths"], job["artifacts"]["reports"]["junit"]]
    return Job([(script, job["variables"])], job["cache"]["paths"], uploaded)


def run_job(job, checkout, tools):
    """Gives its status, and all that it printed."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("FORGE_HOME", "FORGE_CACHE")}
    printed = ""
    for script, variables in job.scripts:
        environment = inherited | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
        for name, value in variables.items():
            environment[name] = string.Template(value).substitute(CI_PROJECT_DIR=checkout)
        step = subprocess.run(
            ["sh", "-ec", script], cwd=checkout, env=environment, capture_output=True, text=True
        )
        printed += step.stdout + step.stderr
        if step.returncode != 0:
            return step.returncode, printed
    return 0, printed


def test_actionlint_accepts_the_workflow():
    if shutil.which("actionlint") is None:
        pytest.skip("actionlint is not installed, so the GitHub workflow's syntax is not checked")
    run("actionlint", GITHUB)


def test_no_action_is_of_a_release_for_node_20():
    first_for_node_24 = {"checkout": 5, "cache": 5, "upload-artifact": 6}
    used = re.findall(r"uses: actions/([\w-]+)@v(\d+)", GITHUB.read_text())
    assert len(used) == GITHUB.read_text().count("uses:")
    assert [name for name, release in used if int(release) < first_for_node_24[name]] == []


def test_gitlabs_schema_accepts_the_pipeline():
    run(sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.gitlab-ci", GITLAB)


@pytest.mark.parametrize(
    ("first", "second"),
    [(github_job, gitlab_job), pytest.param(gitlab_job, github_job, marks=pytest.mark.full)],
)
def test_a_job_builds_and_the_next_one_compiles_nothing(forge, tmp_path, first, second):
    if shutil.which("apt-get") is None:
        pytest.skip("the examples are for Debian")
    tools = tmp_path / "tools"
    tools.mkdir()
    real = shutil.which("apt-get")
    (tools / "apt-get").write_text(f'#!/bin/sh\n[ "$1" = update ] || exec {real} --simulate "$@"\n')
    (tools / "apt-get").chmod(0o755)

    one, two = tmp_path / "one", tmp_path / "another checkout"
    shutil.copytree(CASE, one / "cases")
    shutil.copy(DIGITS, one)
    (one / "third_party").mkdir()
    (one / "third_party" / "forge").symlink_to(ROOT)
    forge(
        "init", "--graph", "digits.pb", "--target", "rpi", "--case", "cases", "--explain", cwd=one
    )
    shutil.copytree(one, two, symlinks=True)

    # The downloads are borrowed, as zig alone is hundreds of megabytes.
    home = Path(forge.json("cache")["home"]["folder"])
    home.mkdir(parents=True, exist_ok=True)
    (one / ".forge").mkdir()
    (one / ".forge" / "home").symlink_to(home)

    def check(job, checkout):
        status, printed = run_job(job, checkout, tools)
        assert status == 0, printed
        assert "1 of 1 match" in printed
        assert "\x1b" not in printed
        assert all((checkout / path).exists() for path in job.uploaded)
        return printed

    assert "compile runtime/" in check(first(), one)
    for path in first().cached:
        shutil.move(one / path, two / path)
    assert "compile " not in check(second(), two)
    archive = "out/rpi/lib/libdigits.a"
    assert (one / archive).read_bytes() == (two / archive).read_bytes()

    (two / "forge.lock").unlink()
    assert run_job(second(), two, tools)[0] == 2
