"""What the pictures of a field show."""

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.app.model.controller import Controller
from hopfloom.app.runtime.player import Player
from hopfloom.render.camera import Camera
from hopfloom.render.canvas import Canvas
from hopfloom.render.view import view_of
from hopfloom.worlds.field.drawing.colourings import COLOURINGS

SIZE = (400, 300)


@pytest.fixture(scope="module")
def canvas(gl):
    with Canvas() as canvas:
        yield canvas


def draw(canvas, world, fine=False, **view):
    """With the bottom row first, and its camera."""
    chosen = view_of(world, view)
    return np.asarray(canvas.draw(world, chosen, SIZE, fine=fine))[::-1].astype(int), Camera(world, chosen, SIZE)


def at(pixels, camera, points):
    columns, rows = np.array(camera.project(np.asarray(points, float))[:2], int)
    return pixels[rows, columns]


@pytest.mark.parametrize(
    ("color", "register", "values"),
    [
        ("mass", "quanta", [0, 10, 250]),
        ("buffer", "buffer", [0, 10, 250]),
        ("tension", "tension", [0, 10, 250]),
        ("entropy", "heat", [2, 100, 1500]),
    ],
)
def test_a_scalar_layer_brightens_and_ends_as_its_legend_does(color, register, values):
    field = hl.Field("oct8", (4, 2))
    field[register] = [*values, np.iinfo(field.registers[register]).max]
    colours = hl.texture(field, color)[0].astype(int)
    assert not colours[0].any()
    assert colours[0].sum() < colours[1].sum() < colours[2].sum()
    assert np.array_equal(colours[3], COLOURINGS[color].legend(field, None).colours[-1])


def test_phase_follows_its_wheel():
    field = hl.Field("oct8", (8, 2))
    field["spin"], field["quanta"] = np.arange(1, 9), [[9], [0]]
    full, empty = hl.texture(field, "phase").astype(int)
    assert abs(full[::2] - COLOURINGS["phase"].legend().colours[:60:15]).max() <= 1
    assert len(np.unique(full, axis=0)) == 8
    assert (empty.sum(axis=1) > 0).all()
    assert (empty.sum(axis=1) < full.sum(axis=1) / 3).all()


@pytest.mark.parametrize("lattice", ["oct8", "hex6"])
def test_each_pixel_of_the_flat_view_has_the_texture_of_its_nearest_node(canvas, lattice):
    field = hl.Field(lattice, (16, 10), "wall")
    field.apply(hl.Fill(quanta=(60, 255)))
    pixels, camera = draw(canvas, field, mode="flat", color="mass")
    nodes = field.positions.reshape(-1, 2)
    points = np.random.default_rng(0).uniform(1, field.grid.extent - 2, (400, 2))
    distances = np.linalg.norm(points[:, None] - nodes, axis=-1)
    clear = np.diff(np.sort(distances)[:, :2]).ravel() > 0.2  # of the seams between cells
    wanted = hl.texture(field, "mass").reshape(-1, 3)[distances.argmin(axis=1)]
    assert clear.sum() > 150
    assert abs(at(pixels, camera, points) - wanted)[clear].max() < 10


def test_the_torus_is_lit_and_has_no_seam(canvas):
    field = hl.Field("hex6")
    field["heat"] = 900
    pixels, camera = draw(canvas, field, elevation=-45)
    corner, steps = field.grid.extent, np.linspace(-12, 12, 25)[:, None]
    for way in np.eye(2):
        assert abs(np.diff(at(pixels, camera, corner + steps * way), axis=0)).max() <= 4
    assert np.ptp(pixels[pixels[..., 0] > 50][:, 0]) > 100


@pytest.mark.parametrize("fine", [False, True])
@pytest.mark.parametrize("view", [{"mode": "torus"}, {"mode": "flat"}, {"mode": "flat", "zoom": 6, "pan": (0.1, 0)}])
def test_a_large_field_is_drawn_in_its_place(canvas, view, fine):
    field = hl.Field("hex6", (5000, 1400))
    spot = field.grid.center + np.array([150, 20])
    field.apply(hl.Fill("disc", center=spot, radius=30, heat=3000))
    pixels, camera = draw(canvas, field, fine, **view)
    assert (at(pixels, camera, [spot, spot + 60, spot - 60]).min(axis=1) > 100).tolist() == [True, False, False]


def test_two_layers_side_by_side(canvas, smash):
    both, _ = draw(canvas, smash, beside="mass")
    for half, color in zip(np.split(both, 2, axis=1), ("heat", "mass"), strict=True):
        alone = canvas.draw(smash, view_of(smash, {"color": color}), (200, 300), fine=False)
        assert np.array_equal(half, np.asarray(alone)[::-1])


def test_a_closed_strand_has_no_gap(canvas):
    field = hl.Field()
    field.apply(hl.Weave("0_1", beads=0, quanta=100))
    pixels, _ = draw(canvas, field, elevation=90)
    rows, columns = np.nonzero(pixels[..., 0] > 110)
    angles = np.sort(np.degrees(np.arctan2(rows - rows.mean(), columns - columns.mean())))
    assert np.diff(angles, append=angles[0] + 360).max() < 1.5


def test_a_slab_lights_its_planes_and_ghosts_the_rest(canvas):
    field = hl.Field()
    inside, outside = (30, 50, 46), (70, 50, 60)
    for center in (inside, outside):
        field.apply(hl.Fill("ball", center=center, radius=0, quanta=100))
    for slab, lit in ((1, [False, False]), (15, [True, False])):
        pixels, camera = draw(canvas, field, mode="slice", slab=slab, elevation=90)
        assert (at(pixels, camera, [inside, outside])[:, 0] > 130).tolist() == lit


def test_a_paused_viewer_draws_once_more_finely_and_then_rests(canvas, smash):
    class Screen:
        frames = ()

        def ready(self):
            return True

        def show(self, frame):
            self.frames += (frame,)

        def describe(self):
            pass

    controller, screen = Controller(smash), Screen()
    controller.size = SIZE
    controller.transport.play(0)
    player = Player(controller, canvas)
    player.screens.append(screen)
    while not (screen.frames and screen.frames[-1].fine):
        player.turn(0.05)
    for _ in range(8):
        player.turn(0.05)
    assert len({id(frame.picture) for frame in screen.frames}) == 2
