"""The view's options for figures, as the viewer sets them, aims under them and saves them."""

from dataclasses import replace

import numpy as np
import pytest
from browser import served
from PIL import Image
from playwright.sync_api import expect
from test_controller import do, drag, place_of, press
from test_web import Tab

import hopfloom as hl
from hopfloom.app.model import downloads, panels
from hopfloom.app.model.controller import Controller
from hopfloom.render.comparing import shared_view
from hopfloom.render.strands import strand_colours

BALL = (14, 24, 20)


@pytest.fixture
def controller():
    world = hl.Field(size=(40, 40, 40))
    world.apply(hl.Weave("3_1"))
    controller = Controller(world)
    controller.size = 320, 200
    return controller


@pytest.mark.parametrize(
    "options", [{"parallel": True}, {"parallel": True, "style": "solid", "colorbar": True, "caption": "a", "zoom": 2}]
)
def test_a_strand_is_picked_in_any_projection(controller, options):
    controller.look(options)
    do(controller, "tool", "orbit")
    points = hl.topology(controller.world).strands[0].points
    nearest = points[(points @ controller.camera.back).argmax()]
    assert np.linalg.norm(controller.aim(*place_of(controller, nearest)).point - nearest) < 2
    controller.click(*place_of(controller, nearest))
    assert controller.now(at_rest=True)["picked"] == 0


@pytest.mark.parametrize("parallel", [False, True])
def test_tools_act_on_a_slanted_slice_which_keys_and_drags_move(controller, parallel):
    controller.look({"mode": "slice", "normal": [1, -2, 3], "parallel": parallel})
    middle = panels.describe(controller)["slice"]["position"]
    press(controller, "Up", "Up")
    plane = controller.view.plane(controller.world.grid)
    assert plane.position == middle + 2
    point = plane.point + (5, -7) @ plane.axes
    aim = controller.aim(*place_of(controller, point))
    assert np.allclose(aim.point, point, atol=1e-3)
    assert abs(aim.direction @ plane.normal) < 0.3
    drag(controller, place_of(controller, plane.point), place_of(controller, plane.point + 4 * plane.normal), ctrl=True)
    assert controller.view.position == middle + 6
    press(controller, "X")
    assert (controller.view.normal, controller.view.position) == (None, None)


def test_the_pointer_hits_a_surface_whose_level_goes_with_its_colouring():
    world = hl.Field(size=(40, 40, 40))
    world.apply(hl.Fill("ball", center=BALL, radius=5, heat=900))
    controller = Controller(world)
    press(controller, "U")
    controller.look({"level": 500})
    assert 3 < np.linalg.norm(controller.aim(*place_of(controller, BALL)).point - BALL) <= 5
    assert "spin" in panels.describe(controller)["colors"]
    press(controller, "C")
    assert (controller.view.mode, controller.view.level) == ("surface", None)


def test_two_futures_share_one_scale():
    world = hl.Automaton("gray-scott", "oct8", (16, 16))
    world["v"] = 0.1
    world["v"] = 0.4
    controller = Controller(world)
    controller.look({"color": "v"})
    assert shared_view([world.displaced(), world], controller.view).clim == pytest.approx((0, 0.4))


def test_the_saved_picture_is_the_figure(controller, gl, tmp_path):
    options = {"style": "solid", "background": "white", "colorbar": True, "axes": True, "caption": "tick {tick}"}
    options |= {"thickness": 2, "cmap": "viridis", "clim": (0, 2000), "parallel": True, "azimuth": 10, "elevation": 20}
    options |= {"zoom": 1.3, "focus": (18, 20, 21)}
    controller.look(options)
    path, work = downloads.plan(controller, ".png", tmp_path)
    work()
    hl.screenshot(controller.world, tmp_path / "python.png", (640, 400), **options)
    assert np.array_equal(Image.open(path), Image.open(tmp_path / "python.png"))


def test_a_saved_picture_keeps_the_colours_that_the_strands_have_on_show():
    world = hl.Field(size=(40, 40, 40))
    world.apply(hl.Weave("L4a1"))
    first, second = strand_colours(world, hl.topology(world))
    world.apply(hl.Clear("ball", center=hl.topology(world).strands[0].points[0], radius=1))
    copy = Controller(world).session.copy()
    assert strand_colours(copy, hl.topology(copy)).tolist() == [second.tolist()] != [first.tolist()]


@pytest.mark.parametrize(
    ("suffix", "start"), [(".html", b"<!doctype html"), (".glb", b"gltf"), (".stl", b""), (".svg", b"<")]
)
def test_the_formats_for_sharing_download_with_the_view_on_show(controller, gl, tmp_path, suffix, start):
    def downloaded():
        path, work = downloads.plan(controller, suffix, tmp_path)
        work()
        return path.read_bytes()

    controller.world.notes = replace(controller.world.notes, ticks=2)
    assert suffix in panels.describe(controller)["downloads"]
    first = downloaded()
    assert first.lower().startswith(start)
    controller.look({"thickness": 0.4, "azimuth": 5})
    assert downloaded() != first


def test_the_figure_menu(page, tmp_path):
    with served("trefoil") as url:
        tab = Tab(page, url, tmp_path)
        page.click("header >> text=Figure")
        page.click("#figure >> text=solid")
        page.click("#figure >> text=white")
        tab.pixels(lambda now: np.median(now) > 250)
        tab.type("clim", "5, 1")
        expect(page.get_by_role("alert")).to_contain_text("a low value and then a higher one")
        page.click("#figure >> text=none")
        tab.pixels(lambda now: 30 < np.median(now) < 60)
        saved = Image.open(tab.download("#save-figure"))
        assert (saved.mode, saved.getchannel("A").getextrema()) == ("RGBA", (0, 255))
