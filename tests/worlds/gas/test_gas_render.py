import numpy as np
import pytest

import hopfloom as hl
from hopfloom import _native
from hopfloom.render.camera import Camera
from hopfloom.render.canvas import Canvas
from hopfloom.render.segments import box_lines
from hopfloom.render.style import Aim
from hopfloom.render.view import view_of
from hopfloom.worlds.gas import planes
from hopfloom.worlds.gas.drawing import lines
from hopfloom.worlds.gas.drawing.amounts import amounts
from hopfloom.worlds.gas.drawing.style import STYLE

SIZE = 240, 180


@pytest.fixture(scope="module")
def draw(gl):
    with Canvas() as canvas:
        yield lambda gas, **view: np.asarray(canvas.draw(gas, view_of(gas, view), SIZE, fine=False), int)


def pixel(picture, gas, point, **view):
    x, y = np.ravel(Camera(gas, view_of(gas, view), SIZE).project(np.array([point], float))[:2]).astype(int)
    return picture[-1 - y, x]


@pytest.mark.parametrize("name", ["slab", "shadow", "jets", "waves", "blast", "pinwheel", "crystal", "drops"])
def test_each_scene_shows_something_and_does_not_burn_out(draw, name):
    gas = hl.open(name)
    gas.step(20)
    picture = draw(gas)
    assert (picture.max(axis=2) > 90).mean() > 0.01
    assert (picture.min(axis=2) > 245).mean() < 0.02


@pytest.mark.parametrize("color", STYLE.colourings)
def test_each_colouring_works_in_every_view_and_on_vacuum(draw, color):
    slab, vacuum = hl.open("slab"), hl.Gas((24, 12, 12), "open")
    slab.step(10)
    vacuum.notes = slab.notes
    for view in ({}, {"mode": "slice", "arrows": True}, {"mode": "slice", "slab": 3, "smoothing": 1}):
        view = {"color": color, "solids": False, **view}
        assert draw(slab, **view).sum() > draw(vacuum, **view).sum()
    view, (paint, legend, _) = view_of(slab, {"smoothing": 1}), STYLE.colourings[color]
    some = np.array([700, 3, 701], np.int32)
    assert np.array_equal(paint(slab, view, some), paint(slab, view, None)[some])
    assert legend(slab, view).colours.dtype == np.uint8


@pytest.mark.parametrize("size", [(24, 20, 16), (120, 100, 80)])
@pytest.mark.parametrize(
    ("values", "part"), [({"rest": 64}, 2), ({"moving": 3}, 2), ({"photons": 3, "frequency": 1}, 0)]
)
def test_things_are_drawn_where_they_are_and_in_their_colour(draw, size, values, part):
    gas, place = hl.Gas(size), np.multiply(size, (0.75, 0.3, 0.5))
    gas.apply(hl.Fill("ball", center=place, radius=size[0] / 10, **values))
    picture = draw(gas, sparks=False)
    there = pixel(picture, gas, place)
    assert there[part] == there.max() > 80
    assert pixel(picture, gas, gas.grid.extent - place).max() < 60


@pytest.mark.parametrize("size", [(48, 48, 48), (100, 100, 80)])
def test_the_whole_box_is_in_the_default_view(size):
    gas = hl.Gas(size)
    corners = np.transpose(Camera(gas, view_of(gas), SIZE).project(box_lines(gas.grid)[0].reshape(-1, 3))[:2])
    assert ((corners > 0) & (corners < SIZE)).all()


def test_a_solid_hides_what_is_behind_it(draw):
    gas = hl.Gas((32, 32, 32))
    gas.apply(hl.Fill("ball", center=(6, 16, 16), radius=4, rest=100))
    gas.apply(hl.Light((26, 16, 16), radius=2))
    before, behind = (draw(gas, azimuth=azimuth, elevation=0)[88:92, 118:122].mean(axis=(0, 1)) for azimuth in (0, 180))
    assert before[0] > behind[0] + 30
    assert behind[2] > behind[0]


@pytest.mark.parametrize("boundary", ["periodic", "wall"])
@pytest.mark.parametrize("smoothing", [0.1, 0.5, 1, 4])
def test_smoothing_leaves_an_even_gas_as_it_is(boundary, smoothing):
    gas = hl.Gas((8, 6, 4), boundary)
    gas["rest"] = 10
    assert amounts(gas, view_of(gas, {"smoothing": smoothing}), planes.MASS, None) == pytest.approx(10, rel=1e-4)


def test_sparks_are_a_fair_sample_that_flies_with_the_light():
    gas = hl.Gas((48, 48, 48))
    gas.apply(hl.Fill(size=(20, 20, 20), photons=1, channel=0, frequency=2))
    gas.apply(hl.Fill(size=(20, 20, 20), photons=3, channel=17, frequency=4))
    before = lines.light_sparks(gas).ends
    rising = before[:, 1, 2] == before[:, 0, 2]
    assert (len(before), rising.mean()) == pytest.approx((lines.MOST_SPARKS, 0.25), rel=0.12)
    gas.step()
    moved = before[:, 1] + np.where(rising[:, None], hl.Gas.channels[0], hl.Gas.channels[17])
    assert np.allclose(np.sort(lines.light_sparks(gas).ends[:, 1], axis=0), np.sort(moved, axis=0), atol=1e-4)


@pytest.mark.parametrize("mode", ["volume", "slice"])
def test_arrows_point_along_the_flow(mode):
    gas = hl.Gas((20, 16, 12))
    gas.apply(hl.Fill(moving=20, channel=1))
    ends = lines.arrows(gas, view_of(gas, {"mode": mode}), np.array([0, 0, 1.0])).ends
    shafts = np.diff(ends[: len(ends) // 3], axis=1)[:, 0]
    assert len(shafts) > 20
    assert np.allclose(shafts / shafts[:, 1:2], (-1, 1, 0))


@pytest.mark.parametrize("name", STYLE.tools)
def test_each_tool_edits_the_gas(name):
    gas, tool = hl.open("slab"), STYLE.tools[name]
    before, aim = gas.digest(), Aim(np.array([12.3, 6, 5.5]), np.array([0.2, 0.9, -0.3]))
    gas.apply(tool.action.replace(tool.aimed(tool.action, aim, gas)))
    assert gas.digest() != before


def test_the_native_drawing_survives_any_camera():
    grid, random = _native.Grid("fcc12", (4, 4, 4), "open"), np.random.default_rng(0)
    nodes, white = np.arange(32, dtype=np.int32), np.full((32, 3), 255, np.uint8)
    odd = [0, 1, -1, 2.5, 30, 1e-30, 9e11, -9e11]
    for _ in range(1000):
        picture = np.zeros((*random.integers(1, 20, 2), 4), np.uint8)
        frame = np.where(random.random((4, 3)) < 0.2, random.choice(odd, (4, 3)), [(2, 2, 9), *np.eye(3)])
        stage = (
            picture,
            np.full(picture.shape[:2], np.inf, np.float32),
            grid,
            frame.tolist(),
            random.choice([1e-9, 5, 1e9]),
        )
        _native.draw_balls(*stage, nodes, random.choice([1e-30, 0.5, 1e30], 32).astype(np.float32), white, white, 2)
        _native.draw_fog(*stage, white, 1, False, 2)
    with pytest.raises(ValueError, match="camera is out of range"):
        _native.draw_fog(*stage[:3], np.full((4, 3), np.nan).tolist(), 5, white, 1, True, 2)
    with pytest.raises(ValueError, match="each node needs a colour"):
        _native.draw_fog(*stage, white[1:], 1, True, 2)
    with pytest.raises(ValueError, match="no such ball"):
        _native.draw_balls(*stage, nodes + 1, np.ones(32, np.float32), white, white, 2)
