"""Checks that C++ files compile on their own, which the build's unity units do not show.

It leaves build/standalone/compile_commands.json, with a command for each file. .clangd names it.
"""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = (ROOT / "build/standalone").resolve()


def configure() -> dict[Path, str]:
    """Gives each source's compile command, once the generated headers are there."""
    cmake = ["cmake", "--preset", "test", "-B", str(BUILD), "-DFORGE_UNITY=OFF"]
    subprocess.run([*cmake, "--log-level", "WARNING"], cwd=ROOT, check=True, stdout=sys.stderr)
    subprocess.run(["ninja", "--quiet", "forge_proto"], cwd=BUILD, check=True, stdout=sys.stderr)
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in reversed(entries)}
    return {path: command for path, command in commands.items() if not path.is_relative_to(BUILD)}


def compiles(command: str) -> bool:
    return subprocess.run(f"{command} -fsyntax-only", shell=True, cwd=BUILD).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help=".cpp files; by default, all")
    parser.add_argument("--configure-only", action="store_true", help="for an editor")
    arguments = parser.parse_args()

    commands = configure()
    if arguments.configure_only:
        return 0
    files = [path.resolve() for path in arguments.files] or list(commands)
    if unknown := [str(path) for path in files if path not in commands]:
        sys.exit(f"no CMake target compiles {', '.join(unknown)}")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(compiles, (commands[path] for path in files)))
    print(f"{sum(results)} of {len(results)} files compile on their own")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
