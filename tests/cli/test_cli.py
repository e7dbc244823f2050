import json
import os
import signal
import socket
import subprocess
import sys
from unittest import mock

import pytest
import pyvista
from PIL import Image

import hopfloom as hl
from hopfloom.base.override_text import value_of
from hopfloom.cli import main
from hopfloom.files import checkpoints
from hopfloom.render import gl as graphics


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(words):
        return main(words.split()), *capsys.readouterr()

    return run


def test_run_reports_what_python_computes(run, tmp_path):
    code, out, err = run(
        "run --ticks 90 --json --export a.vtp --set throw.target=70,30,40 --set throw.direction=[1,1,0] "
        "--set world.boundary=wall --set world.tension=True"
    )
    changes = {
        "throw.target": (70, 30, 40),
        "throw.direction": (1, 1, 0),
        "world.boundary": "wall",
        "world.tension": True,
    }
    world = hl.open("smash", changes)
    world.seek(90)
    report = json.loads(out)
    assert (code, err, report["tick"], report["digest"]) == (0, "", 90, world.digest())
    assert (report["ledger"], report["strands"]) == (vars(world.ledger), len(hl.topology(world).strands))
    assert (tmp_path / "a.vtp").exists()


def test_a_saved_run_resumes_and_exports_its_past(run, smash):
    assert run("run --ticks 40 --save a.hopf")[::2] == (0, "")
    with mock.patch.object(smash.history.engine.__class__, "advance", side_effect=AssertionError):
        assert "reached tick 40" in run("run --ticks 40 --save a.hopf --set world.threads=1")[2]
    report = run("run a.hopf --ticks 90 --save a.hopf --json --export a.pvd --every 45 --parts strands,volume")[1]
    smash.seek(90)
    assert json.loads(report)["digest"] == hl.open("a.hopf").digest() == smash.digest()
    assert pyvista.get_reader("a.pvd").time_values == [0, 45, 90]
    run("run --ticks 10 --save a.hopf")
    assert hl.open("a.hopf").last_tick == 90


@pytest.mark.parametrize("words", ["run --set throw.quanta=9", "run hopfion", "run a.hopf --set world.redshift=1"])
def test_save_replaces_a_different_run_only_when_told_to(run, tmp_path, words):
    run("run --ticks 5 --save a.hopf")
    before = (tmp_path / "a.hopf").read_bytes()
    code, out, err = run(f"{words} --save a.hopf")
    assert (code, out, "a different run" in err, (tmp_path / "a.hopf").read_bytes()) == (2, "", True, before)
    assert run(f"{words} --save a.hopf --overwrite")[0] == 0
    assert (tmp_path / "a.hopf").read_bytes() != before


def at_tick(tick, happening):
    seek = hl.World.seek

    def watched(world, target):
        seek(world, target)
        if target == tick:
            happening()

    return mock.patch.object(hl.World, "seek", watched)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_long_run_saves_now_and_then_and_when_it_is_stopped(run, monkeypatch, number):
    def stop():
        assert hl.open("a.hopf").tick == 128
        signal.raise_signal(number)

    monkeypatch.setattr(checkpoints, "SHORTEST_WAIT", 0)
    monkeypatch.setattr(checkpoints, "WAIT_PER_SAVE", 0)
    with at_tick(192, stop), pytest.raises(SystemExit, match=str(128 + number)):
        raise SystemExit(run("run --ticks 999999 --save a.hopf")[0])
    assert hl.open("a.hopf").tick == 192


def test_ctrl_c_waits_for_a_save(run):
    save = checkpoints.runs.save
    with mock.patch.object(checkpoints.runs, "save", lambda *given: (signal.raise_signal(signal.SIGINT), save(*given))):
        code, _, err = run("run --ticks 9 --save a.hopf")
    assert (code, "at tick 9" in err, hl.open("a.hopf").tick) == (130, True, 9)


def test_a_pipe_is_neither_read_nor_replaced_by_a_save(run):
    os.mkfifo("a.hopf")
    assert "no plain file" in run("run --save a.hopf")[2]


def test_set_takes_a_list_of_points():
    assert value_of("paint.through", "[[1, 2.5], (3,4)]") == [[1, 2.5], [3, 4]]


def test_a_file_that_changes_during_a_run_is_left_alone(run, tmp_path):
    with at_tick(64, lambda: (tmp_path / "a.hopf").write_text("another's")):
        assert run("run --ticks 100 --save a.hopf")[0] == 0
    assert (tmp_path / "a.hopf").read_text() == "another's"
    assert [hl.open(path).tick for path in tmp_path.glob("a-*.hopf")] == [100]


def test_run_shows_the_readout_and_a_nested_ledger(run):
    words = "run life --set world.level=4 --ticks 150"
    assert json.loads(run(f"{words} --json")[1])["readout"]["epoch"] == "physical"
    assert {"physical", "momentum.capped.x"} <= set(run(words)[1].split())


def test_weave(run):
    run("weave 4_1 --size 50 50 40 --save a.hopf")
    assert hl.topology(hl.open("a.hopf")).summary == "4_1"
    report = json.loads(run("weave torus:4,6 --size 60 60 40 --json")[1])
    assert (report["knots"], report["linking"], report["skipped"]) == (["3_1", "3_1"], [[0, 6], [6, 0]], [])
    assert "whole link" in run("weave hopf:24")[1]
    assert json.loads(run("run trefoil --set weave.curves=8_19 --json")[1])["knots"] == ["8_19"]


def test_scenes(run):
    listed = {scene["name"]: scene for scene in json.loads(run("scenes --json")[1])}
    assert listed.keys() >= {"smash", "hopfion", "hopfion-dense", "burn"}
    assert listed["smash"].items() >= {"title": "Smash", "kind": "field", "ticks": 300}.items()


def test_render(run, gl, tmp_path):
    assert run("render burn -o a.png --tick 50 --size 320 200 --set view.mode=slice") == (0, "a.png\n", "")
    picture = Image.open(tmp_path / "a.png")
    assert (picture.size, picture.getextrema()[2][1]) == ((320, 200), 255)  # the blue of the front


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run smsh", "did you mean 'smash'"),
        ("run missing.toml", "No such file"),
        ("run --ticks -1", "whole number"),
        ("run --ticks many", "invalid int"),
        ("run --set throw.quanta", "KEY=VALUE"),
        ("run --set throw.target=nan,1,1", "not nan"),
        ("run --set world.size=99999,2,2", "from 2 to"),
        ("run ~nobody-at-all.toml", "No such file"),
        ("weave 3_1 --size 4 4 4", "cannot weave"),
        ("run --export a.csv", "must end in"),
        ("run --export a.vti --every 5", "time series"),
        ("run --export a.pvd --every 0", "--every must be"),
        ("run --every 5", "need --export"),
        ("run --save a.zip", "must end in .hopf"),
        ("run --save nowhere/a.hopf", "no folder"),
        ("render", "--output"),
        ("render -o a.png --size 0 0", "from 16 to"),
        ("serve --port 70000", "port must be"),
        ("fly", "invalid choice"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(run, words, message):
    code, out, err = run(words)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_port_in_use(gl):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [sys.executable, "-m", "hopfloom", "--no-browser", "--port", str(taken.getsockname()[1])]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "already in use" in result.stderr


def test_without_gl_drawing_names_the_fix_and_the_rest_works(run, monkeypatch):
    monkeypatch.delenv(graphics.CHOICE, raising=False)
    monkeypatch.setattr(graphics, "_PROBE", "import os; os._exit(139)")
    graphics.working_gl.cache_clear()
    for words in ("render -o a.png", "serve", "view"):
        code, _, err = run(words)
        assert (code, err.count("\n"), "libosmesa6" in err) == (2, 1, True)
    assert "libosmesa6" in run("doctor")[1]
    assert run("run --ticks 1 --export a.vti")[0] == 0


def test_the_instruction_set_can_be_forced(run, monkeypatch):
    monkeypatch.setenv("HOPFLOOM_ISA", "baseline")
    assert "baseline" in run("doctor")[1]
    monkeypatch.setenv("HOPFLOOM_ISA", "avx3")
    assert run("run")[0] == 2


def test_running_a_world_loads_no_graphics():
    script = "import sys, hopfloom as hl; hl.open('smash').step(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "hopfloom._native" in loaded
    assert not {"vtkmodules", "pyvista", "trame", "matplotlib", "PIL"} & set(loaded)
