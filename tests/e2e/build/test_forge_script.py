"""scripts/forge on stand-ins for macOS and Ubuntu, with a small project in the place of forge."""

import re
import shlex
import shutil
import subprocess

import pytest
from builder_helpers import write_files
from libraries import ROOT

PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.25)
        project(forge NONE)
        if(NOT FORGE_BUNDLE AND NOT DEFINED ENV{HAS_LIBRARIES})
          message(FATAL_ERROR "a library is missing")
        endif()
        add_custom_command(OUTPUT forge
          COMMAND ${CMAKE_COMMAND} -E echo "compiling, bundled ${FORGE_BUNDLE}"
          COMMAND ${CMAKE_COMMAND} -E sleep 0.3
          COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/program forge)
        add_custom_target(program DEPENDS forge)
        """,
}

# Each program's options in macOS 13's manual. It has no flock, nproc or apt.
BSD_TOOLS = {
    "basename": "as",
    "dirname": "",
    "env": "0iPSuv",
    "getconf": "v",
    "grep": "abcEeFfGHhiLlnoqRrsvwxz",
    "mkdir": "mpv",
    "realpath": "q",
    "sed": "aEefHIilnru",
}

# What came with bash 4 or later, and which the syntax check of a newer bash would let pass.
NEWER_BASH = {
    "an associative array, a name reference or a global declaration": (
        r"\b(declare|local|typeset) +-\w*[Agnlu]"
    ),
    "mapfile or coproc": r"\b(mapfile|readarray|coproc)\b",
    "a change of case or a transformation": r"\$\{\w+(\[.\])?(\^|,|@[A-Za-z])",
    "a negative index or length": r"\$\{\w+(\[-|:\d*:-\d)",
    "a test of whether a variable is set": r"\[\[? +(! +)?-v ",
    "a new redirection or case ending": r"&>>|\|&|;;?&|\{\w+\}[<>]",
    "a new option": r"\b(globstar|lastpipe|inherit_errexit|wait -n)\b",
    "a new variable": r"\b(BASHPID|EPOCHSECONDS|EPOCHREALTIME|SRANDOM)\b",
}


class Host:
    """A PATH of a few programs, and a checkout."""

    def __init__(self, folder, os_release=None):
        self.bin, self.log = folder / "bin", folder / "calls.log"
        self.bin.mkdir()
        self.log.touch()
        self.checkout = write_files(folder / "my forge", PROJECT)
        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        shutil.copy(ROOT / "CMakePresets.json", self.checkout)
        self.script(self.checkout / "program", 'echo "forge got $1"')
        self.environment = {"PATH": self.bin, "HOME": folder, "BASH_COMPAT": "32"}

        self.os_release = folder / "os-release"
        if os_release:
            self.os_release.write_text(os_release)
        for name, options in BSD_TOOLS.items():
            self.add_bsd_tool(name, options)
        self.add("bash", "cmake", "ninja", "perl")

    def script(self, path, body):
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    def add(self, *names):
        for name in names:
            (self.bin / name).symlink_to(shutil.which(name))

    def add_bsd_tool(self, name, options):
        body = f"""
            for word; do
              shift
              case $word in
                -*[!{options}_]*) echo "{name}: illegal option $word" >>{self.log}; exit 64 ;;
                /etc/os-release) word={self.os_release} ;;
              esac
              set -- "$@" "$word"
            done
            exec {shutil.which(name)} "$@"
            """
        self.script(self.bin / name, body)

    def start(self, **variables):
        return subprocess.Popen(
            [self.checkout / "scripts/forge", "two words"],
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )


def messages_of(process):
    output, messages = process.communicate()
    assert (process.returncode, output) == (0, "forge got two words\n"), messages
    return messages


def test_the_script_builds_the_pinned_libraries_once_on_macos(tmp_path):
    mac = Host(tmp_path)
    together = [mac.start(), mac.start()]
    assert "".join(map(messages_of, together)).count("compiling, bundled ON\n") == 1
    assert messages_of(mac.start()) == ""
    assert mac.log.read_text() == ""


def test_the_script_uses_system_libraries_if_all_are_installed(tmp_path):
    assert "compiling, bundled OFF\n" in messages_of(Host(tmp_path).start(HAS_LIBRARIES="1"))


def test_the_script_installs_cmake_and_ninja_if_cmake_is_too_old(tmp_path):
    host = Host(tmp_path)
    (host.bin / "cmake").unlink()
    host.script(host.bin / "cmake", "echo 'Unrecognized \"version\" field' >&2; exit 1")
    programs = shlex.quote(f"{host.checkout}/build/tools/cmake/data/bin")
    pip = f"mkdir -p {programs} && /bin/ln -s {shutil.which('cmake')} {programs}"
    host.script(host.bin / "python3", pip)
    assert "installing CMake and Ninja" in messages_of(host.start())
    assert messages_of(host.start()) == ""


def test_the_script_installs_no_debian_only_package_on_ubuntu(tmp_path):
    ubuntu = Host(tmp_path, "ID=ubuntu\nID_LIKE=debian\nVERSION_CODENAME=noble\n")
    ubuntu.add("flock", "nproc")
    installed = 'for name; do case $name in *-dev) ;; *) printf " installed:$name " ;; esac; done'
    ubuntu.script(ubuntu.bin / "dpkg-query", installed)
    ubuntu.script(ubuntu.bin / "apt-get", f'echo "apt-get $*" >>{ubuntu.log}; exit 100')
    assert "compiling, bundled ON\n" in messages_of(ubuntu.start())
    assert messages_of(ubuntu.start()) == ""
    assert ubuntu.log.read_text() == ""


@pytest.mark.parametrize("script", ["forge", "setup.sh"])
def test_the_script_is_compatible_with_bash_3(script):
    text = (ROOT / "scripts" / script).read_text()
    assert [what for what, pattern in NEWER_BASH.items() if re.search(pattern, text)] == []
