import numpy as np
import pytest
from PIL import Image

import hopfloom as hl
from hopfloom.app.model.controller import Controller


@pytest.fixture
def picture(gl, tmp_path):
    def draw(world, **view):
        hl.screenshot(world, tmp_path / "a.png", (480, 320), **view)
        return np.asarray(Image.open(tmp_path / "a.png")).astype(int)

    return draw


@pytest.mark.parametrize(
    ("fit", "expected"),
    [
        ("planck", [(255, 184, 109), (255, 248, 254), (205, 217, 255)]),
        ("helland", [(255, 177, 110), (255, 254, 250), (202, 218, 255)]),
    ],
)
def test_blackbody(fit, expected):
    assert abs(hl.blackbody([3000, 6500, 10_000], fit) - np.array(expected)).max() <= 2
    assert np.array_equal(hl.blackbody([0, np.inf], fit), hl.blackbody([800, 40_000], fit))


def test_texture_colours_heat_and_shows_rock():
    field = hl.Field("oct8", (5, 2))
    field["heat"], field["quanta"] = [2, 150, 1000, 65_535, 2], [0, 0, 0, 0, 255]
    vacuum, foam, strand, unwinding, rock = hl.texture(field)[0].tolist()
    assert (vacuum, rock, unwinding) == ([0, 0, 0], [0x1A, 0x24, 0x3A], hl.blackbody(20_000).tolist())
    assert 80 < foam[0] < 130
    assert foam[1] < 20
    assert strand[0] > strand[1] > strand[2] > 0


def test_the_loom_shows_orange_threads_and_white_beads_on_black(picture, smash):
    pixels = picture(smash)
    red, blue = pixels[..., 0], pixels[..., 2]
    assert ((red > 90) & (blue < red / 2)).mean() > 0.04
    assert (pixels.min(axis=-1) > 170).sum() > 100
    assert pixels[:, :20].max() < 20


@pytest.mark.parametrize("mode", ["volume", "slice"])
def test_an_empty_world_draws(picture, mode):
    assert 0 < picture(hl.Field(), mode=mode).max() < 160


@pytest.mark.parametrize(
    ("lattice", "view", "center"),
    [
        ("fcc12", {"mode": "volume"}, (70, 34, 50)),
        ("fcc12", {"mode": "slice", "axis": "z", "position": 30}, (70, 34, 30)),
        ("fcc12", {"mode": "slice", "axis": "y", "position": 40}, (24, 40, 50)),
        ("fcc12", {"mode": "slice", "axis": "x", "position": 44, "azimuth": 20, "pan": (0.2, 0.1)}, (44, 70, 30)),
        ("oct8", {"mode": "flat"}, (300, 120)),
        ("hex6", {"mode": "flat", "zoom": 1.3}, (120, 240)),
        ("oct8", {"mode": "torus"}, (170, 215)),
    ],
)
def test_a_click_on_a_spot_in_the_picture_throws_at_that_spot(picture, lattice, view, center):
    field = hl.Field(lattice)
    spot = hl.Fill("ball", center=center, radius=2 if lattice == "fcc12" else 5, heat=3000)
    # Only a volume needs matter to draw, so the others are tested on their textures alone.
    field.apply(spot.replace({"quanta": 150}) if view["mode"] == "volume" else spot)
    rows, columns = np.nonzero(picture(field, **view).min(axis=-1) > 135)

    controller = Controller(field)
    controller.size = 480, 320
    controller.look(view)
    controller.tools.choose("throw")
    controller.tools.set_options({"radius": 0, "hops": 0, "quanta": 33})
    controller.click((columns.mean() + 0.5) / 480, 1 - (rows.mean() + 0.5) / 320)
    assert np.linalg.norm(field.positions[field["quanta"] == 33][0] - center) < 2.5
