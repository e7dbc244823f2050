"""What every registered kind of world must do. Each is tried on its first scene in the gallery."""

import numpy as np
import pytest
import pyvista
from PIL import Image

import hopfloom as hl
from hopfloom.app.model import panels
from hopfloom.app.model.controller import Controller
from hopfloom.app.model.library import shelves
from hopfloom.files.formats import CURVES, DRAWN, formats_for
from hopfloom.render.style import style_of
from hopfloom.render.view import MODES
from hopfloom.scenes.writer import scene_text


@pytest.fixture(params=list(hl.KINDS))
def scene(request):
    return next(each["name"] for shelf in shelves().values() for each in shelf if each["kind"] == request.param)


@pytest.fixture
def world(scene):
    world = hl.open(scene)
    world.step(4)
    return world


def test_any_tick_comes_back_and_an_edit_is_undone(world):
    digests = {}
    for _ in range(5):
        digests[world.tick] = world.digest()
        world.step(3)
    assert len(set(digests.values())) == 5
    for tick in reversed(digests):
        world.seek(tick)
        assert world.digest() == digests[tick]

    twin, last = world.fork(), world.last_tick
    world.apply(hl.Clear())
    assert all((world[name] == world.layout[name].vacuum).all() for name in world.registers)
    assert (world.last_tick, twin.digest()) == (world.tick, digests[world.tick])
    world.undo()
    assert (world.last_tick, world.digest()) == (last, twin.digest())
    assert {len(values) for values in world.series.values()} == {last + 1}


def test_an_edit_is_compared_with_the_future_that_it_displaced(world):
    first = world.fork()
    world.seek(2)
    world.apply(hl.Clear())
    found = hl.compare(world, world.displaced(), range(5))
    assert (found.first_tick, world.last_tick) == (2, 2)
    assert (found.nodes > 0).tolist() == [False, False, True, True, True]
    assert hl.compare(first, world.displaced(), range(7)).first_tick is None


def test_a_probe_reads_what_the_registers_hold(world):
    name = next(iter(world.registers))
    found = hl.probe(world, world.grid.center)
    node = world.grid.nodes(world.grid.nearest_site("", world.grid.center)[None])
    assert list(found) == ["tick", *world.registers]
    for tick in (4, 1):
        world.seek(tick)
        assert found[name][tick].ravel().tolist() == world.read(name, node).ravel().tolist()


def test_a_saved_run_and_its_scene_go_on_alike(world, tmp_path):
    world.apply(hl.Clear("ball", radius=4))
    hl.save(world, tmp_path / "run.hopf")
    (tmp_path / "run.toml").write_text(scene_text(world), encoding="utf-8")
    others = [hl.open(tmp_path / name) for name in ("run.hopf", "run.toml")]
    for tick in (world.tick + 5, 1):
        for each in (world, *others):
            each.seek(tick)
        assert all((type(o), o.digest(), o.books()) == (type(world), world.digest(), world.books()) for o in others)


def test_every_export_is_read_back(world, tmp_path):
    for suffix in formats_for(world).keys() - {".pvd", *CURVES, *DRAWN}:
        hl.export(world, tmp_path / f"tick{suffix}")
        assert pyvista.read(tmp_path / f"tick{suffix}").field_data["tick"].tolist() == [world.tick]
    points = pyvista.read(tmp_path / "tick.vtu")
    assert all(np.allclose(points[name].sum(), world[name].sum()) for name in world.registers)
    hl.export(world, tmp_path / "series.pvd", [0, 2])
    assert pyvista.get_reader(tmp_path / "series.pvd").time_values == [0, 2]
    hl.export(world, tmp_path / "page.html", [0, 2])
    assert '"tick":2,"parts":[{"draw":' in (tmp_path / "page.html").read_text("utf-8")


def test_every_mode_and_colouring_is_drawn(world, gl, tmp_path):
    for mode in MODES[world.grid.dimensions]:
        hl.screenshot(world, tmp_path / "picture.png", (160, 120), mode=mode)
        assert np.ptp(Image.open(tmp_path / "picture.png")) > 60
    controller = Controller(world)
    for name, colouring in style_of(world).colourings.items():
        controller.look({"color": name})
        assert colouring.paint(world, controller.view, None).shape == (world.grid.count, 3)
        assert panels.describe(controller)["legends"][0]["title"]
    controller.close()


@pytest.fixture(scope="module")
def cluster():
    from hopfloom.sweeps.dask_import import Client

    with Client(processes=False, n_workers=1, dashboard_address=None, set_as_default=False) as client:
        yield client


def test_a_sweep_gives_the_single_runs(scene, world, cluster):
    ticks = [world.tick, world.tick + 2]
    table = hl.sweep(scene, {"ticks": ticks}, scheduler=cluster)
    assert table["digest"].tolist() == [world.seek(tick) or world.digest() for tick in ticks]
