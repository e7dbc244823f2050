"""The colours of the pulse, its stars and its overlays."""

import colorsys
import math

import numpy as np
import pytest
from scipy import ndimage

import hopfloom as hl
from hopfloom import _native
from hopfloom.render.camera import Camera
from hopfloom.render.canvas import Canvas
from hopfloom.render.style import Aim, style_of
from hopfloom.render.torus import TORUS_MAJOR, TORUS_MINOR
from hopfloom.render.view import view_of
from hopfloom.worlds.pulse.drawing.light import blurred, hsl, smeared

GROUND = [8, 7, 10]
COLOURS, LOOKS = ("lineage", "phase", "phase_grey", "motion", "density"), ("glow", "skin", "flat")
TICKS = {"pinpoint": 50, "nova": 80, "physical": 200, "decay": 450}
SIZE = (320, 240)


@pytest.fixture(scope="module")
def life():
    pulse = hl.Pulse(4, life=250, decay=200)
    pulse.step(450)
    return pulse


@pytest.fixture(scope="module")
def draw(gl):
    with Canvas() as canvas:
        yield lambda pulse, **view: np.asarray(canvas.draw(pulse, view_of(pulse, view), SIZE, fine=False), int)


def sandbox(*actions):
    pulse = hl.Pulse(4, start="empty")
    for action in actions:
        pulse.apply(action)
    return pulse


@pytest.mark.parametrize(
    ("fit", "wanted"),
    [
        ("planck", [(255, 184, 109), (255, 248, 254), (205, 217, 255)]),
        ("helland", [(255, 177, 110), (255, 254, 250), (202, 218, 255)]),
    ],
)
def test_blackbody(fit, wanted):
    assert abs(hl.blackbody([3000, 6500, 10_000], fit) - np.array(wanted)).max() <= 2


def test_hsl_is_the_standard_one():
    hue, lightness = np.random.default_rng(0).uniform([-1, 0], [2, 1], (50, 2)).T
    wanted = [colorsys.hls_to_rgb(h % 1, light, 0.9) for h, light in zip(hue, lightness, strict=True)]
    assert pytest.approx(np.array(wanted), abs=1e-6) == hsl(hue, 0.9, lightness)[:, 0].T


@pytest.mark.parametrize("epoch", TICKS)
@pytest.mark.filterwarnings("error")
def test_every_mode_and_look_in_every_epoch(life, epoch):
    life.seek(TICKS[epoch])
    assert life.epoch == epoch
    for look in LOOKS:
        pictures = {color: hl.texture(life, color, look=look) for color in COLOURS}
        for color, picture in pictures.items():
            assert (picture.shape, picture.dtype) == ((64, 64, 3), np.uint8)
            assert (picture >= GROUND).all()
            assert picture.max() > 60
            assert style_of(life).colourings[color].legend(life, view_of(life, {"color": color})).labels
        if life.epoch_state.has_matter:
            assert (pictures["motion"][life["density"] > 1].max(axis=-1) > 30).all()
        else:
            assert np.array_equal(pictures["motion"], pictures["lineage"])


@pytest.mark.parametrize("fit", ["planck", "helland"])
def test_the_pinpoint_glows_by_each_cells_heat(life, fit):
    life.seek(50)
    share, gain = 0.15 + 0.45 * life.fill, 0.75 + 0.5 * life.fill
    wanted = (1 - share) * life["lineage"] + share * hl.blackbody(life["temperature"], fit)
    wanted[life["state"] == 3] = 255
    wanted = np.maximum(wanted * np.minimum(1, life["intensity"] * gain)[..., None], GROUND)
    assert abs(hl.texture(life, look="skin", fit=fit) - wanted).max() < 2


def test_phases_have_their_hues():
    pulse = sandbox()
    pulse["state"] = np.arange(64) % 4
    assert hl.texture(pulse, "phase")[0, :4].tolist() == [GROUND, [38, 77, 10], [8, 255, 255], [255, 255, 255]]
    assert hl.texture(pulse, "phase_grey")[0, 1:3, 0].tolist() == [38, 255]


@pytest.mark.parametrize(("velocity", "channel"), [((1, 0), 0), ((-0.5, 0.866), 1), ((-0.5, -0.866), 2)])
def test_motion_shows_its_direction_as_a_hue(velocity, channel):
    pulse = sandbox(hl.AddBody((9, 9), 40, velocity))
    for look in LOOKS:
        colour = hl.texture(pulse, "motion", look=look)[9, 9]
        assert colour[channel] > 5 * np.delete(colour, channel).max()
    assert hl.texture(pulse, "motion", gamma=1)[9, 9].max() < colour.max()


def test_a_horizon_is_black_in_a_bright_ring():
    pulse = sandbox(hl.Paint((0, 0), 40), hl.AddBody((0, 0), 80_000_000, well=True))
    assert pulse.wells["horizon"] == pytest.approx(5)
    picture = hl.texture(pulse)
    assert picture[[0, 0, 60], [0, 4, 63]].tolist() == [GROUND] * 3
    assert picture[0, [6, 58], 0].min() > 225


@pytest.mark.parametrize("instruction_set", _native.instruction_sets())
def test_the_blur_is_scipys_and_wraps(instruction_set, monkeypatch):
    monkeypatch.setenv("HOPFLOOM_ISA", instruction_set)
    picture, blurs = np.random.default_rng(0).random((3, 128, 128)), ((0.4, 0), (0.6, 0.8), (0, 2), (0.25, 16))
    wanted = sum(share * ndimage.gaussian_filter(picture, (0, sigma, sigma), mode="wrap") for share, sigma in blurs)
    np.testing.assert_allclose(blurred(picture, *blurs), wanted, atol=2e-6)


def test_the_smear_is_a_pass_each_way_that_keeps_each_columns_sum():
    picture, q = np.random.default_rng(0).random((3, 32, 5)), 1 / math.e
    wanted = picture
    for _ in range(2):
        out = np.zeros_like(picture)
        for i in [*range(32)] * 3:
            out[:, i] = (1 - q) * wanted[:, i] + q * out[:, i - 1]
        wanted = out[:, ::-1]
    assert smeared(picture, 2) == pytest.approx(wanted, abs=1e-6)
    assert smeared(picture, 2).sum(axis=1) == pytest.approx(picture.sum(axis=1))


def test_the_fixed_frame_is_rolled_and_then_smeared_while_it_is_fast(life):
    nova = int((life.series["epoch"] == 1).argmax())
    life.seek(200)
    offset = sum(max(2 ** (-age / 6), 1 / 512) * life.series["light_speed"][nova + age] for age in range(200 - nova))
    assert np.array_equal(hl.texture(life, frame="fixed"), np.roll(hl.texture(life), round(offset), axis=0))
    life.seek(nova + 5)
    roughness = [abs(np.diff(hl.texture(life, frame=f).astype(int), axis=0)).mean() for f in ("fixed", "data")]
    assert roughness[0] < roughness[1] / 4


@pytest.mark.parametrize("mode", ["torus", "flat"])
def test_points_fall_where_the_camera_puts_them_and_hide_behind_the_torus(life, mode):
    life.seek(200)
    camera = Camera(life, view_of(life, {"mode": mode, "elevation": 25}), SIZE)
    points = np.random.default_rng(0).uniform(-5, 70, (2000, 2))
    found, places = camera.project(points.astype(np.float32)), camera.place(points)
    rays = [camera.ray(x / SIZE[0], y / SIZE[1]) for x, y in zip(found.x, found.y, strict=True)]
    assert np.cross(rays, places - camera.eye) == pytest.approx(np.zeros((2000, 3)), abs=1e-3)
    if mode == "torus":
        rays = camera.eye - places
        along = places + np.geomspace(1e-4, 3, 400)[:, None, None] * rays / np.linalg.norm(rays, axis=1)[:, None]
        inside = np.hypot(np.hypot(along[..., 0], along[..., 1]) - TORUS_MAJOR, along[..., 2]) < TORUS_MINOR
        assert ((found.facing > 0) == inside.any(axis=0)).sum() <= 2


@pytest.mark.parametrize("mode", ["torus", "flat"])
@pytest.mark.parametrize("overlay", ["stars", "rings", "crystals", "strings", "spin", "throat", "center"])
def test_each_overlay_shows(life, draw, mode, overlay):
    life.seek(200)
    assert (abs(draw(life, mode=mode, **{overlay: True}) - draw(life, mode=mode, **{overlay: False})) > 25).sum() > 30


def test_overlays_of_an_empty_universe(draw):
    overlays = dict.fromkeys(("rings", "crystals", "strings", "grid", "numbers"), True)
    assert np.array_equal(draw(sandbox(), **overlays), draw(sandbox()))


def test_lines_wrap_at_the_seams_and_do_not_cross_the_picture(draw):
    pulse = sandbox(hl.AddSite((0, 0)))
    pulse.step(9)
    changed = (draw(pulse, mode="flat", rings=True) != draw(pulse, mode="flat")).any(axis=-1)
    assert all(quarter.sum() > 50 for half in np.split(changed, 2) for quarter in np.split(half, 2, axis=1))
    assert not changed[80:160].any()
    assert not changed[:, 120:200].any()


@pytest.mark.parametrize("frame", ["data", "fixed"])
def test_the_heaviest_well_can_be_kept_in_mid_view(life, draw, frame):
    life.seek(200)
    pulse = life.fork()
    pulse.apply(hl.AddBody((5, 50), round(4 * pulse.light_speed**2 / pulse.epoch_state.gravity), well=True))
    pulse.step()
    picture = draw(pulse, mode="flat", look="flat", center=True, frame=frame)
    rows, columns = np.nonzero(picture.min(axis=-1) > 0.95 * picture.min(axis=-1).max())  # the horizon's white folds
    assert (np.median(columns), np.median(rows)) == pytest.approx((160, 120), abs=3)


def test_the_grid_and_the_numbers_need_room(life, draw):
    life.seek(50)
    for overlay, too_small in (("grid", 0.5), ("numbers", 6)):
        for zoom, shown in ((too_small, False), (8, True)):
            with_it, without = (
                draw(life, mode="flat", look="skin", zoom=zoom, **{overlay: on}) for on in (True, False)
            )
            assert (with_it != without).any() == shown


def test_the_tools_act_where_they_point():
    pulse, tools = sandbox(hl.AddBody((5, 5), 99, well=True)), style_of(sandbox()).tools
    for name in ("well", "disc", "site", "paint"):
        aim = Aim(np.array([40.0, 30.0]), np.zeros(2), np.array([20.0, 30.0]))
        pulse.apply(tools[name].action.replace(tools[name].aimed(tools[name].action, aim, pulse)))
    assert pulse.wells[["x", "y"]][0].item() == pulse.sites[["x", "y"]].item() == (40, 30)
    assert np.median(pulse.bodies["x"]) == pytest.approx(40, abs=3)
    assert pulse["state"][30, 20:41].all()
    pulse.apply(tools["erase"].action.replace(tools["erase"].aimed(None, aim, pulse)))
    assert (pulse.wells[["x", "y"]].tolist(), len(pulse.sites)) == ([(5, 5)], 0)


def test_the_numbers_stay_when_a_picture_at_rest_is_too_large_to_smooth(gl):
    pulse = hl.Pulse(level=4)
    view = view_of(pulse, {"mode": "flat", "numbers": True, "zoom": 7})  # 31 pixels a cell
    with Canvas() as canvas:
        moving, resting = (canvas.draw(pulse, view, (400, 300), fine=fine, most=0) for fine in (False, True))
        assert resting == moving != canvas.draw(pulse, view.replace({"numbers": False}), (400, 300), fine=False)
