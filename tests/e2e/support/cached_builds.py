"""For tests of the cache: a graph that is quick to build, and a view of what a build did."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from builder_helpers import sha256

GRAPH = """
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
       attr { key: "shape" value { shape { dim { size: 3 } } } } }
node { name: "w" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
       attr { key: "value" value { tensor { dtype: DT_FLOAT float_val: WEIGHT
                                            tensor_shape { dim { size: 3 } } } } } }
node { name: "axis" op: "Const" attr { key: "dtype" value { type: DT_INT32 } }
       attr { key: "value" value { tensor { dtype: DT_INT32 int_val: 0 } } } }
node { name: "y" op: "ConcatV2" input: ["x", "w", "axis"] attr { key: "N" value { i: 2 } }
       attr { key: "T" value { type: DT_FLOAT } } }
"""
SUM = """
node { name: "sums" op: "Cumsum" input: ["y", "axis"] attr { key: "T" value { type: DT_FLOAT } } }
"""


def write_graph(folder, weight=2, more_nodes=""):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "net.pbtxt").write_text(GRAPH.replace("WEIGHT", str(weight)) + more_nodes)
    return folder / "net.pbtxt"


def hashes_below(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): sha256(path) for path in files}


@dataclass
class Outcome:
    log: str
    out: Path

    @property
    def files(self):
        return hashes_below(self.out)

    @property
    def reasons(self):
        """What --explain said, by step."""
        verbs = "compile|generate|archive"
        return dict(re.findall(rf"^((?:{verbs}) .*?): (.*)", self.log, re.MULTILINE))

    @property
    def sources(self):
        """Those that were compiled."""
        matches = (re.fullmatch(r"compile (\S+/\S+) .*for \S+", step) for step in self.reasons)
        return {match[1] for match in matches if match}


def build_in(forge, folder, *flags, target="ios-arm64", env=None, status=0):
    """Builds the folder's graph, with the folder's own cache unless `env` names another."""
    result = forge(
        *("build", "--graph", "net.pbtxt", "--target", target, "--explain", *flags),
        cwd=folder,
        env={"FORGE_CACHE": folder / "cache"} | (env or {}),
        status=status,
    )
    return Outcome(result.stderr, folder / "out")


def entries(cache, pattern="*"):
    return sorted((cache / "entries-v1").glob(f"*-{pattern}"))


def copy_entries(cache, to, pattern="*"):
    for entry in entries(cache, pattern):
        shutil.copytree(entry, to / entry.relative_to(cache))


def clone_folder(folder, to):
    """With hard links where it can, as a toolchain is large."""

    def link_or_copy(source, target):
        try:
            os.link(source, target)
        except OSError:
            shutil.copy2(source, target)

    return shutil.copytree(folder, to, copy_function=link_or_copy)


def zig_folder(forge, folder):
    """Where forge finds zig."""
    write_graph(folder)
    log = forge("build", "-v", "--graph", "net.pbtxt", "--target", "ios-arm64", cwd=folder).stderr
    return Path(re.search(r"(/\S*/zig) version", log)[1]).resolve().parent
