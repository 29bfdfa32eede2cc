"""Each shell's completions, from the script that `forge completion` prints."""

import os
import shlex

import pytest
from libraries import run

# zsh's own two functions work only inside its line editor.
ASK = {
    "bash": "source <(forge completion bash); COMP_WORDS=({words}); COMP_CWORD={last}; "
    '_forge forge; printf "%s\\n" "${{COMPREPLY[@]}}"',
    "zsh": "compdef() {{ : }}; _files() {{ : }}; compadd() {{ print -l -- ${{(P)2}} }}; "
    "source <(forge completion zsh); words=({words}); CURRENT=$#words; _forge",
    "fish": "forge completion fish | source; complete --do-complete {line}",
}


@pytest.mark.parametrize("shell", ASK)
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("forge gen", ["generate"]),
        ("forge generate ", ["cmake", "msvc", "xcode"]),
        ("forge build --sh", ["--shared"]),
        ("forge build --optimize s", ["size", "speed"]),
        ("forge build --target rpi,win", ["rpi,win-arm64", "rpi,win-x64"]),
        ("forge build --graph nothing", []),
    ],
)
def test_each_shell_completes_commands_and_flags(forge, tmp_path, shell, line, expected):
    words = line.split(" ")
    script = ASK[shell].format(words=shlex.join(words), last=len(words) - 1, line=shlex.quote(line))
    path = f"{forge.program.parent}:{os.environ['PATH']}"
    flags = ["--no-config"] if shell == "fish" else []
    offered = run(shell, *flags, "-c", script, cwd=tmp_path, env={"PATH": path, "HOME": tmp_path})
    assert sorted(offered.split()) == expected
