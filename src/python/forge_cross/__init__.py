"""Starts the forge that pip installed, with the zig, Ninja and CMake that came with it."""

import importlib.util
import os
import signal
import subprocess
import sys
from pathlib import Path

import ninja

import cmake


def main() -> None:
    program = str(Path(__file__).with_name("bin") / "forge")
    folders = [ninja.BIN_DIR, cmake.CMAKE_BIN_DIR]
    zig = importlib.util.find_spec("ziglang")
    if zig and zig.origin:
        folders.append(str(Path(zig.origin).parent))
    # First, as the environment that holds them need not be the active one.
    path = os.pathsep.join([*filter(None, folders), *os.get_exec_path()])
    environment = {**os.environ, "PATH": path}

    if os.name == "posix":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and forge would too
        os.execve(program, [program, *sys.argv[1:]], environment)
    # Windows cannot replace a process. forge gets Ctrl-C too, and ends by itself.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call([f"{program}.exe", *sys.argv[1:]], env=environment))
