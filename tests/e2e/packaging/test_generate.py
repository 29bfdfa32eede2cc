"""What every generated folder promises: the same bytes, the user's edits, and names as text."""

import json
import plistlib
import zipfile
from xml.etree import ElementTree

import pytest
from builder_helpers import write_files
from cached_builds import hashes_below
from libraries import DENSE, MEAN, STRICT, run
from pbxproj import XcodeProject
from text_graphs import node, placeholder

FOLDERS = [("generate", kind) for kind in ("xcode", "msvc", "cmake")] + [("package", "xcframework")]
ALL_KINDS = [*FOLDERS, ("package", "wheel"), ("package", "jar")]
ODD = 'it\'s "a" <&> $(x) */ \\u000a é模'


@pytest.mark.parametrize("command", ALL_KINDS, ids=lambda command: command[1])
def test_the_bytes_depend_on_neither_the_folder_nor_the_clock(forge, tmp_path, command):
    forge(*command, "--graph", DENSE, "--out", tmp_path / "first")
    forge(
        *command,
        "--graph",
        DENSE,
        "--out",
        f"{ODD.replace('/', '')}/",
        cwd=tmp_path,
        env={"TZ": "JST-9"},
    )
    first, second = (hashes_below(folder) for folder in tmp_path.iterdir())
    assert first
    assert first == second


@pytest.fixture
def project(forge, tmp_path):
    def generate(graph=DENSE, *flags, status=0):
        arguments = ["--graph", graph, "--name", "net", "--out", tmp_path / "net", *flags]
        return forge("generate", "xcode", *arguments, status=status).stderr

    generate()
    generate.folder = tmp_path / "net"
    return generate


def test_generating_again_touches_nothing(project):
    times = {path: path.stat().st_mtime_ns for path in project.folder.rglob("*.*")}
    assert "warning" not in project()
    assert times == {path: path.stat().st_mtime_ns for path in project.folder.rglob("*.*")}


def test_an_edit_outlasts_new_weights(project, tmp_path):
    file = project.folder / "net.xcodeproj/project.pbxproj"
    edited = file.read_text().replace("com.example", "org.mine")
    file.write_text(edited)
    before = (project.folder / "model/net.program").read_bytes()
    write_files(tmp_path, {"new.pbtxt": DENSE.read_text().replace("0.5", "0.75")})
    for _ in range(2):
        assert f"kept {file}" in project(tmp_path / "new.pbtxt")
    assert file.read_text() == edited
    assert (project.folder / "model/net.program").read_bytes() != before


def test_an_edit_that_would_be_lost_stops_everything_until_forced(project):
    file = project.folder / "net.xcodeproj/project.pbxproj"
    file.write_text("mine")
    file.with_suffix(".pbxproj.orig").write_text("mine, earlier")
    write_files(project.folder, {"example/run_model.c": "my example", "units/own.c": "my unit"})
    before = hashes_below(project.folder)
    message = project(MEAN, status=2)
    assert str(file) in message
    assert "--force" in message
    assert hashes_below(project.folder) == before

    assert "project.pbxproj.orig2" in project(MEAN, "--force")
    assert [path.read_text() for path in sorted(file.parent.glob("*.orig*"))] == [
        "mine, earlier",
        "mine",
    ]
    assert (project.folder / "example/run_model.c").read_text() == "my example"
    assert (project.folder / "units/own.c").exists()
    assert not list(project.folder.glob("units/*gemm*"))


def test_no_file_outside_the_folder_is_removed_whatever_the_record_says(project, tmp_path):
    file = project.folder / "forge-project.json"
    record = json.loads(file.read_text())
    (tmp_path / "theirs").write_bytes((project.folder / "include/net.h").read_bytes())
    record["files"]["../theirs"] = record["files"]["include/net.h"]
    file.write_text(json.dumps(record))
    project()
    assert (tmp_path / "theirs").exists()


def test_a_folder_of_another_kind_or_owner_is_refused(forge, project, tmp_path):
    flags = ["generate", "cmake", "--graph", DENSE, "--out"]
    assert "xcode folder of net" in forge(*flags, project.folder, status=2).stderr
    app = write_files(tmp_path / "app", {"CMakeLists.txt": "mine"})
    assert "CMakeLists.txt" in forge(*flags, app, status=2).stderr
    assert [path.name for path in app.iterdir()] == ["CMakeLists.txt"]


def test_each_format_takes_only_the_targets_that_it_serves(forge, tmp_path):
    flags = ["--graph", DENSE, "--target"]
    assert "not for rpi" in forge("generate", "msvc", *flags, "rpi", cwd=tmp_path, status=2).stderr
    clash = forge("package", "wheel", *flags, "rpi64,linux-arm64", cwd=tmp_path, status=2)
    assert "both be manylinux_2_28_aarch64" in clash.stderr
    forge("init", *flags, "rpi,win-arm64", cwd=tmp_path)
    assert forge.json("generate", "msvc", cwd=tmp_path)["targets"] == ["win-arm64"]


def texts_below(folder):
    for path in folder.rglob("*"):
        if path.suffix in (".whl", ".jar"):
            with zipfile.ZipFile(path) as archive:
                yield from ((name, archive.read(name)) for name in archive.namelist())
        elif path.is_file():
            yield path.name, path.read_bytes()


@pytest.mark.parametrize("command", ALL_KINDS, ids=lambda command: command[1])
def test_odd_names_stay_text(forge, tmp_path, command):
    escaped = ODD.replace("\\", "\\\\").replace('"', '\\"')
    names = [f"{escaped}/x", f"{escaped}_x"]
    text = "".join(placeholder(name, 1) for name in names) + node("y", "AddV2", *names)
    graph = tmp_path / f"{ODD.replace('/', '')}.pbtxt"
    graph.write_text(text)
    out = tmp_path / "out"
    name = forge.json(*command, "--graph", graph, "--output", f"{ODD}=y", "--out", out)["name"]
    assert name.isidentifier()

    # Only as data, in JSON, and in the comments of C.
    holders = {file.rsplit(".")[-1] for file, data in texts_below(out) if b"<&>" in data}
    assert holders <= {"program", "coff", "a", "so", "json", "h", "c"}
    for example in out.glob("example/*.c"):
        header = next(out.rglob(f"{name}.h"))
        assert f"{name.upper()}_INPUT_IT_S_A_X_U000A_X_2 1" in header.read_text()
        run("gcc", "-std=c99", *STRICT, "-fsyntax-only", f"-I{header.parent}", example)
    for file in out.rglob("*"):
        if file.suffix in (".vcxproj", ".filters", ".props", ".xcscheme", ".pom"):
            ElementTree.parse(file)
        elif file.suffix in (".plist", ".xcprivacy"):
            plistlib.loads(file.read_bytes())
        elif file.suffix == ".pbxproj":
            assert XcodeProject.load(file).get_target_by_name(name)
