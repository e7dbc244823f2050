import json
import socket
import subprocess
import sys

import pytest
from PIL import Image

import hopfloom as hl
from hopfloom.cli import main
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


def test_weave(run):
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
