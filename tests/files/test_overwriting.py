"""No command replaces a file unasked, and neither a second process nor a kill spoils one."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import pytest
import pyvista

import hopfloom as hl
from hopfloom.base import output_guard
from hopfloom.cli import main
from hopfloom.files import runs, vtk


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda words: (main(words.split()), *capsys.readouterr())


def contents():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("run trefoil --ticks 1 --export a.txt", "a.txt"),
        ("run trefoil --ticks 1 --parts strands --export a.pvd", "a.pvd"),
        ("run trefoil --ticks 1 --parts strands --export a.pvd", "a_frames/strands_0.vtp"),
        ("run trefoil --ticks 1 --save a.hopf", "a.hopf"),
        ("weave 3_1 --size 30 30 30 --save a.hopf", "a.hopf"),
        ("render daisy --tick 1 --size 32 32 -o a.png", "a.png"),
        ("render daisy --ticks 0 1 --size 32 32 -o a.gif", "a.gif"),
    ],
)
def test_an_existing_file_is_refused_before_the_work_and_replaced_only_when_told(run, request, words, name):
    if words.startswith("render"):
        request.getfixturevalue("gl")
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("mine")
    with mock.patch("hopfloom.core.seeking.go_to", side_effect=AssertionError):
        code, out, err = run(words)
    assert (code, out, name in err, "--overwrite" in err, contents()) == (2, "", True, True, {name: b"mine"})
    assert run(f"{words} --overwrite")[0] == 0
    assert Path(name).read_bytes() != b"mine"
    assert not list(Path().glob(".*"))


def test_overwriting_an_export_does_not_cost_the_saved_run(run):
    run("run trefoil --ticks 9 --save a.hopf --export a.txt")
    assert "reached tick 9" in run("run trefoil --ticks 5 --save a.hopf --export a.txt --overwrite")[2]
    assert hl.open("a.hopf").last_tick == 9


HOLDER = """
import sys
from hopfloom.base.output_guard import guarding_outputs
from hopfloom.base.paths import destination
with guarding_outputs(False):
    [destination("a" + suffix, suffix) for suffix in (".hopf", ".pvd", ".txt", ".png")]
    print(flush=True)
    input()
"""


def test_a_file_that_another_process_is_writing_is_refused_until_that_one_dies(run):
    with subprocess.Popen([sys.executable, "-c", HOLDER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        for words in ("run --save a.hopf", "run --export a.txt --overwrite", "render -o a.png"):
            code, _, err = run(words)
            assert (code, "another hopfloom process is writing" in err) == (2, True)
        with pytest.raises(hl.HopfloomError, match="another hopfloom process"):
            hl.export(hl.Field(size=(4, 4, 4)), "a.pvd")
        other.kill()
    assert run("run trefoil --ticks 1 --save a.hopf")[0] == 0


@pytest.mark.parametrize("hard_links", [True, False])
def test_a_file_that_appears_during_the_very_save_is_kept_and_so_is_the_run(run, monkeypatch, hard_links):
    write = runs.write
    monkeypatch.setattr(runs, "write", lambda *given: (write(*given), Path("a.hopf").write_text("another's")))
    if not hard_links:
        monkeypatch.setattr(Path, "hardlink_to", mock.Mock(side_effect=PermissionError))
        monkeypatch.setattr(output_guard.fcntl, "flock", mock.Mock(side_effect=OSError(37, "No locks available")))
    code, out, _ = run("run trefoil --ticks 3 --save a.hopf --json")
    (beside,) = Path().glob("a-*.hopf")
    assert (code, Path("a.hopf").read_text(), hl.open(beside).digest()) == (0, "another's", json.loads(out)["digest"])


def test_a_file_that_appears_during_an_export_is_kept_and_so_is_the_export(run, monkeypatch):
    write = vtk.write
    monkeypatch.setattr(vtk, "write", lambda *given: (write(*given), Path("a.vtp").write_text("another's")))
    code, _, err = run("run trefoil --ticks 1 --export a.vtp")
    (beside,) = Path().glob("a-*.vtp")
    assert (code, beside.name in err, Path("a.vtp").read_text()) == (2, True, "another's")
    assert pyvista.read(beside).n_lines == 1


def frames_listed(index):
    return [index.parent / entry.get("file") for entry in ElementTree.parse(index).iter("DataSet")]


@pytest.mark.parametrize("hard_links", [True, False])
def test_a_kill_at_any_step_leaves_each_index_with_one_whole_series(tmp_path, monkeypatch, hard_links):
    """A copy of the folder is taken before each change to it, which is what a kill there would leave."""

    def copying_first(change):
        def changed(*arguments, **keys):
            copies.append(shutil.copytree(folder, tmp_path / f"killed-{len(copies)}"))
            return change(*arguments, **keys)

        return changed

    (folder := tmp_path / "live").mkdir()
    field, copies = hl.Field("oct8", (4, 4)), []
    monkeypatch.setattr(vtk, "write", lambda _, path: path.write_text("old"))
    hl.export(field, folder / "a.pvd", range(3))
    monkeypatch.setattr(vtk, "write", lambda _, path: path.write_text("new"))
    if not hard_links:
        monkeypatch.setattr(Path, "hardlink_to", mock.Mock(side_effect=PermissionError))
    with monkeypatch.context() as watched:
        for name in ("replace", "rename", "link", "unlink"):
            watched.setattr(os, name, copying_first(getattr(os, name)))
        hl.export(field, folder / "a.pvd", range(2), "flat")
    seen = set()
    for copy in copies:
        seen.add(tuple(frame.read_text() for frame in frames_listed(copy / "a.pvd")))
        for index in copy.glob("a_frames/*.pvd"):
            assert [frame.read_text() for frame in frames_listed(index)] in (["old"] * 3, ["new"] * 2)
    assert seen == {("old",) * 9, ("new",) * 2}
    killed = next(copy for copy in copies if list(copy.glob("a_frames/incoming-*")))
    hl.export(field, killed / "a.pvd", [0], "flat")
    assert sorted(path.name for path in killed.glob("a_frames/*")) == ["flat.pvd", "flat_0.vti"]
