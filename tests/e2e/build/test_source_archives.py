"""What is unpacked lies inside its folder, and is whole."""

import io
import tarfile

import pytest
from builder_helpers import sha256, write_files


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
        "a link to read": [entry("top/LICENSE", tarfile.SYMTYPE, f"{up}/kept")],
        "a link beside the top folder": [entry("top/to", tarfile.SYMTYPE, "../other")],
        "a hard link": [entry("top/LICENSE", tarfile.LNKTYPE, f"{outside}/kept")],
    }


def unpack_as_recipe(forge, folder, members, status):
    with tarfile.open(folder / "toy.tar", "w") as archive:
        for member in [entry("top/toy.h"), *members]:
            archive.addfile(member, io.BytesIO())
    source = f"{{url: '{(folder / 'toy.tar').as_uri()}', sha256: {sha256(folder / 'toy.tar')}}}"
    recipe = f"version: 1\nlicense: MIT\nsource: {source}\nexports: {{include_paths: [.]}}"
    write_files(folder, {"recipes/toy.yaml": recipe})
    flags = ["--target", "rpi64", "--toolchain", "gcc", "--config", folder]
    return forge(
        "deps", "toy", *flags, env={"FORGE_HOME": folder / "home", "LC_ALL": "C"}, status=status
    )


@pytest.mark.parametrize("name", escapes(""))
def test_no_entry_of_an_archive_reaches_outside(forge, tmp_path, name):
    outside = write_files(tmp_path / "outside", {"kept": "mine"})
    result = unpack_as_recipe(forge, tmp_path, escapes(outside)[name], status=2)
    assert "leads out of the archive's folder" in result.stderr
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"kept": "mine"}


def test_a_link_within_an_archive_is_kept(forge, tmp_path):
    unpack_as_recipe(forge, tmp_path, [entry("top/a/b.h", tarfile.SYMTYPE, "../toy.h")], status=0)
    [link] = (tmp_path / "home").rglob("b.h")
    assert link.resolve().name == "toy.h"


def test_a_name_need_not_be_ascii_whatever_the_locale(forge, tmp_path):
    unpack_as_recipe(forge, tmp_path, [entry("top/é.h")], status=0)
    assert list((tmp_path / "home").rglob("é.h"))
