"""The manual agrees with the program."""

import re
import sys

from libraries import run


def test_the_ops_page_is_current(forge, root):
    fresh = run(sys.executable, root / "scripts" / "ops_page.py")
    stored = (root / "docs" / "ops.md").read_text()
    assert stored == fresh, "run: python3 scripts/ops_page.py > docs/ops.md"


def test_the_commands_page_names_every_flag(forge, root):
    page = (root / "docs" / "commands.md").read_text()
    for command in re.findall(r"^  ([a-z]+)  ", forge("--help").stdout, re.MULTILINE):
        assert f"forge {command}" in page
        for flag in set(re.findall(r"--[a-z-]+", forge(command, "--help").stdout)):
            assert flag in page


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings(root):
    for page in [*root.glob("*.md"), *(root / "docs").glob("*.md")]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {file}#{anchor}"
