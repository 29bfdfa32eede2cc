"""What is unpacked lies inside its folder, and is whole."""

import io
import os
import tarfile
import zipfile

import pytest
from builder_helpers import sha256, write_files
from libraries import run


def entry(name, kind=tarfile.REGTYPE, target=""):
    member = tarfile.TarInfo(name)
    member.type, member.linkname = kind, target
    return member


def escapes(outside):
    up = "../" * 30 + str(outside)
    return {
        "dots": [entry(f"top/{up}/planted")],
        "an absolute name": [entry(f"{outside}/planted")],
        "through a link": [entry("top/to", tarfile.SYMTYPE, str(outside)), entry("top/to/planted")],
        "onto a link": [entry("top/to", tarfile.SYMTYPE, f"{outside}/kept"), entry("top/to")],
        "through a link, by a hard link": [
            entry("top/to", tarfile.SYMTYPE, str(outside)),
            entry("top/LICENSE", tarfile.LNKTYPE, "top/to/kept"),
        ],
        "a link to read": [entry("top/LICENSE", tarfile.SYMTYPE, f"{up}/kept")],
        "a link beside the top folder": [entry("top/to", tarfile.SYMTYPE, "../other")],
        "a hard link": [entry("top/LICENSE", tarfile.LNKTYPE, f"{outside}/kept")],
    }


def unpack_as_recipe(forge, folder, members, status):
    with tarfile.open(folder / "toy.tar", "w") as archive:
        for member in [entry("top/toy.h"), *members]:
            archive.addfile(member, io.BytesIO())
    return build_recipe_of(forge, folder / "toy.tar", status)


def build_recipe_of(forge, archive, status=0):
    folder = archive.parent
    source = f"{{url: '{archive.as_uri()}', sha256: {sha256(archive)}}}"
    recipe = f"version: 1\nlicense: MIT\nsource: {source}\nexports: {{include_paths: [.]}}"
    write_files(folder, {"recipes/toy.yaml": recipe})
    flags = ["--target", "rpi64", "--toolchain", "gcc", "--config", folder]
    return forge(
        "deps", "toy", *flags, env={"FORGE_HOME": folder / "home", "LC_ALL": "C"}, status=status
    )


@pytest.mark.parametrize("name", escapes(""))
def test_path_traversal_in_an_archive_is_refused(forge, tmp_path, name):
    outside = write_files(tmp_path / "outside", {"kept": "mine"})
    result = unpack_as_recipe(forge, tmp_path, escapes(outside)[name], status=2)
    assert "path traversal" in result.stderr
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"kept": "mine"}


def test_a_link_within_an_archive_is_kept(forge, tmp_path):
    unpack_as_recipe(forge, tmp_path, [entry("top/a/b.h", tarfile.SYMTYPE, "../toy.h")], status=0)
    [link] = (tmp_path / "home").rglob("b.h")
    assert link.resolve().name == "toy.h"


def test_a_name_need_not_be_ascii_whatever_the_locale(forge, tmp_path):
    unpack_as_recipe(forge, tmp_path, [entry("top/é.h")], status=0)
    assert list((tmp_path / "home").rglob("é.h"))


def test_a_zip_entry_name_need_not_be_ascii(forge, tmp_path):
    with zipfile.ZipFile(tmp_path / "toy.zip", "w") as archive:
        archive.writestr("top/é.h", "")
    build_recipe_of(forge, tmp_path / "toy.zip")
    assert list((tmp_path / "home").rglob("é.h"))


def test_a_hard_link_has_its_targets_contents(forge, tmp_path):
    top = write_files(tmp_path / "top", {"a.h": "shared"})
    (top / "b.h").hardlink_to(top / "a.h")
    with tarfile.open(tmp_path / "toy.tar", "w") as archive:
        archive.add(top, "top")
    build_recipe_of(forge, tmp_path / "toy.tar")
    assert [path.read_text() for path in (tmp_path / "home").rglob("?.h")] == ["shared"] * 2


def test_a_top_folder_that_is_a_symlink_to_outside_is_refused(forge, tmp_path):
    outside = write_files(tmp_path / "outside", {"kept": "mine"})
    with tarfile.open(tmp_path / "toy.tar", "w") as archive:
        archive.addfile(entry("top", tarfile.SYMTYPE, str(outside)))
    assert "path traversal" in build_recipe_of(forge, tmp_path / "toy.tar", status=2).stderr


# As `cmake -E tar` asks for them.
FORMATS = {
    "tar.gz": ["czf"],
    "tar.bz2": ["cjf"],
    "tar.xz": ["cJf"],
    "tar.zst": ["cf", "--zstd"],
    "zip": ["cf", "--format=zip"],
    "7z": ["cf", "--format=7zip"],
}
LONG_TEXT = "".join(f"int v{number};\n" for number in range(50_000))


def pack(folder, suffix):
    top = write_files(folder / "top", {"toy.h": LONG_TEXT, "tool": ""})
    (top / "tool").chmod(0o755)
    action, *flags = FORMATS[suffix]
    run("cmake", "-E", "tar", action, f"toy.{suffix}", *flags, "top", cwd=folder)
    return folder / f"toy.{suffix}"


@pytest.mark.parametrize("suffix", FORMATS)
def test_each_format_keeps_contents_and_the_executable_bit(forge, tmp_path, suffix):
    build_recipe_of(forge, pack(tmp_path, suffix))
    [header] = (tmp_path / "home").rglob("toy.h")
    assert header.read_text() == LONG_TEXT
    assert not os.access(header, os.X_OK)
    assert os.access(header.with_name("tool"), os.X_OK)


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_truncated_archive_is_a_tool_error_and_leaves_no_sources(forge, tmp_path, suffix):
    archive = pack(tmp_path, suffix)
    archive.write_bytes(archive.read_bytes()[: archive.stat().st_size // 2])
    assert "cannot unpack" in build_recipe_of(forge, archive, status=3).stderr
    assert not list((tmp_path / "home/sources").iterdir())
