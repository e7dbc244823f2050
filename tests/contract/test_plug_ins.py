import os
import pydoc
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hopfloom as hl
from hopfloom.core.registry import KINDS

HERE = Path(__file__).parent


def python(*arguments, path, folder):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(path), os.environ.get("PYTHONPATH", "")])}
    done = subprocess.run([sys.executable, *arguments], env=environment, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_an_installed_package_adds_a_kind_and_an_action(gl, tmp_path):
    install = ["-m", "pip", "install", "--no-index", "--no-build-isolation", "--target", "site", HERE / "tiny"]
    python(*install, path=tmp_path, folder=tmp_path)
    here = {"path": tmp_path / "site", "folder": tmp_path}
    report = python(
        "-m", "pytest", "-q", "-n0", "-p", "no:cacheprovider", HERE / "test_every_kind.py", "-k", "drift", **here
    )
    assert re.search(r"^\d+ passed", report, re.MULTILINE)
    python("-m", "hopfloom", "run", "blot", "--save", "blot.hopf", **here)
    with pytest.raises(hl.HopfloomError, match="unknown kind 'drift'"):
        hl.open(tmp_path / "blot.hopf")


@pytest.mark.parametrize("broken", ["__init__.py", "world.py", "style.py", "scenes/blot.toml"])
def test_a_broken_package_stops_nothing_else(broken, tmp_path):
    shutil.copytree(HERE / "tiny" / "tiny_world", tmp_path / "tiny_world")
    (tmp_path / "tiny_world" / broken).write_text("import not_installed")
    (about := tmp_path / "tiny-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: tiny\nVersion: 1")
    (about / "entry_points.txt").write_text(
        "[hopfloom.kinds]\ndrift = tiny_world.world:Drift\n[hopfloom.actions]\nflip = hopfloom:Clear"
    )
    program = """
import logging, sys, hopfloom as hl
logging.basicConfig(stream=sys.stdout)
from hopfloom.app.model.library import shelves
class Mine(hl.Clear): pass
world = hl.Field("oct8", (8, 8))
world.apply(Mine()), hl.save(world, "a.hopf"), hl.open("a.hopf"), print(*shelves())
try:
    hl.ACTIONS.find("flip")
except hl.HopfloomError as error:
    print(error)
"""
    warning, gallery, refusal = python("-c", program, path=tmp_path, folder=tmp_path).splitlines()[-3:]
    assert ("tiny_world" in warning, "The loom" in gallery, "calls itself 'clear'" in refusal) == (True, True, True)


def test_the_product_works_without_a_kind(gl, tmp_path):
    package = shutil.copytree(Path(hl.__file__).parent, tmp_path / "reduced", ignore=shutil.ignore_patterns("field"))
    shutil.copy(hl._native.__file__, package)
    registry = package / "core" / "registry.py"
    registry.write_text("".join(line for line in registry.read_text().splitlines(True) if "worlds.field" not in line))
    package.rename(tmp_path / "hopfloom")
    program = """
import sys
sys.meta_path[:] = [finder for finder in sys.meta_path if "editable" not in finder.__module__]
import hopfloom as hl
from hopfloom.app.model import controller, panels
gas = hl.open("jets")
gas.step(2)
hl.save(gas, "gas.hopf"), hl.export(gas, "gas.vti"), hl.screenshot(hl.open("gas.hopf"), "gas.png", (80, 60))
print(*hl.KINDS, *panels.CONSTANTS["gallery"], panels.describe(controller.Controller(gas))["tool"], sep=", ")
"""
    printed = python("-c", program, path=tmp_path, folder=tmp_path)
    assert "gas, pulse" in printed
    assert "field" not in printed
    assert printed.endswith("throw\n")


def test_a_subclass_never_reopens_as_its_parent(tmp_path, monkeypatch):
    program = "import hopfloom as hl\nclass Mine(hl.Field): pass\nhl.save(Mine('oct8', (8, 8)), 'mine.hopf')"
    python("-c", program, path=tmp_path, folder=tmp_path)
    with pytest.raises(hl.HopfloomError, match="its class Mine is not defined here"):
        hl.open(tmp_path / "mine.hopf")

    class Mine(hl.Field):
        pass

    world = hl.open(tmp_path / "mine.hopf")
    assert type(world) is Mine
    world.apply(hl.Foam())
    with pytest.raises(hl.HopfloomError, match=r"Mine\(\) is defined only in this process"):
        hl.sweep(world, {"ticks": [1]})
    with pytest.raises(hl.HopfloomError, match=r"'field' belongs to hopfloom\.worlds"):
        hl.register(Mine)

    Mine.kind = "mine"
    monkeypatch.setattr(KINDS, "loaded", dict(KINDS.loaded))
    hl.register(Mine)
    (tmp_path / "mine.toml").write_text('[world]\nkind = "mine"\nlattice = "oct8"\n[[actions]]\ndo = "foam"')
    assert type(hl.open(tmp_path / "mine.toml")) is Mine


@pytest.mark.parametrize("name", [name for name in hl.__all__ if not name.isupper()])
def test_every_public_name_explains_itself(name):
    thing = getattr(hl, name)
    assert thing.__doc__
    if isinstance(thing, type) and issubclass(thing, hl.Checked):
        assert "object at 0x" not in pydoc.render_doc(thing)
        assert all(f"    {each.name}: {each.help}" in thing.__doc__ for each in thing.parameters())
