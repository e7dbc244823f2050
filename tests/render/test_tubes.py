"""Strands as tubes: which is on top, and that drawing them never changes the knot."""

import numpy as np
import pytest
from scipy.ndimage import map_coordinates
from scipy.spatial import cKDTree

import hopfloom as hl
from hopfloom import _native
from hopfloom.render.camera import Camera
from hopfloom.render.canvas import Canvas
from hopfloom.render.curves import Curves
from hopfloom.render.drawing import drawing_of
from hopfloom.render.meshes import surface_of, to_polydata
from hopfloom.render.shapes import Tubes
from hopfloom.render.tubes import paths_of, smoothed
from hopfloom.render.view import view_of

SIZE = (640, 480)


@pytest.fixture(scope="module")
def canvas(gl):
    with Canvas() as canvas:
        yield canvas


def woven(name, **options):
    field = hl.Field(size=(64, 64, 52))
    field.apply(hl.Weave(name, **options))
    return field


def tubes_of(world, **view):
    chosen = view_of(world, view)
    camera = Camera(world, chosen, SIZE)
    return next(shape for shape in drawing_of(world, chosen, camera).shapes if isinstance(shape, Tubes)), camera


def lines_of(paths):
    return np.split(paths.points, paths.counts.cumsum()[:-1])


def crossings(tubes, camera):
    """For each: its pixel, and the directions in the picture of the strand above and of the one below."""
    x, y, depth, *_ = camera.project(tubes.paths.points)
    starts, following = x + 1j * y, tubes.paths.following
    ways = starts[following] - starts
    across = (ways.conj()[:, None] * ways).imag
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = ((starts - starts[:, None]).conj() * ways).imag / across
    meet = (shares > 0) & (shares < 1) & (shares.T > 0) & (shares.T < 1) & (abs(across) > 1e-9)
    meet[np.arange(len(x)), following] = meet[following, np.arange(len(x))] = False
    for over, under in np.argwhere(meet & (depth[:, None] < depth)):
        yield starts[over] + shares[over, under] * ways[over], *(ways[k] / abs(ways[k]) for k in (over, under))


@pytest.mark.parametrize("view", [{}, {"style": "solid"}, {"style": "solid", "background": "white", "parallel": True}])
@pytest.mark.parametrize("name", ["3_1", "3_1*"])
def test_a_trefoil_has_a_gap_on_each_side_of_each_crossing_in_the_strand_below(canvas, name, view):
    world = woven(name, beads=0)
    tubes, camera = tubes_of(world, **view)
    pixels = np.asarray(canvas.draw(world, view_of(world, view), SIZE, fine=True))[::-1].astype(int)
    strand = abs(pixels - pixels[0, 0]).max(axis=2)
    steps = np.arange(-2.8, 2.8, 0.15) * tubes.radii.max() * camera.pixels_a_unit

    def breaks(place, way, stretch):
        along = place + steps * stretch * way
        profile = map_coordinates(strand, [along.imag - 0.5, along.real - 0.5], order=1)
        return np.count_nonzero(np.diff((profile > 0.4 * profile.max()).astype(int)) < 0)

    found = list(crossings(tubes, camera))
    assert len(found) == 3
    for place, over, under in found:
        stretch = 1 / abs((over.conjugate() * under).imag)
        assert (breaks(place, over, stretch), breaks(place, under, stretch)) == (0, 2)


@pytest.mark.parametrize(("name", "most"), [("4_1", 4), ("5_1", 5), ("8_19", 9), ("borromean", 12)])
def test_the_first_camera_shows_few_crossings_and_fills_the_picture(name, most):
    tubes, camera = tubes_of(woven(name, radius=17, center=(24, 40, 26)))
    assert len(list(crossings(tubes, camera))) <= most
    shares = np.column_stack(camera.project(tubes.paths.points)[:2]) / SIZE
    assert 0 < shares.min() < shares.max() < 1
    assert np.ptp(shares[:, 1]) > 0.6


def test_one_knot_is_as_bright_as_the_smash(canvas, smash):
    def brightness(world):
        tubes, camera = tubes_of(world)
        x, y = np.clip(np.array(camera.project(tubes.paths.points)[:2], int).T, 0, np.subtract(SIZE, 1)).T
        return np.median(np.asarray(canvas.draw(world, view_of(world), SIZE, fine=True))[::-1][y, x].max(axis=1))

    assert brightness(woven("8_19")) > max(0.95 * brightness(smash), 200)


@pytest.mark.parametrize("seed", range(12))
def test_smoothing_keeps_the_knot_of_a_tight_random_polygon(seed):
    corners = np.random.default_rng(seed).random((14, 3))
    line = np.linspace(corners, np.roll(corners, -1, axis=0), 4, endpoint=False, axis=1).reshape(-1, 3)
    smooth = smoothed(paths_of([line], [True]), 60, 5.0).points
    assert abs(smooth - line).max() > 0.05
    assert hl.identify(smooth, closed=True).jones == hl.identify(line, closed=True).jones


def test_smoothing_keeps_a_small_ring_on_the_bend_that_it_hangs_from():
    turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    wide = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    small = [1, 0, 0] + 0.1 * wide[:, [0, 2, 1]]
    assert abs(hl.linking(lines_of(smoothed(paths_of([wide, small], [True, True]), 80, 5.0)), closed=True)[0, 1]) == 1


@pytest.mark.parametrize("name", ["8_19", "hopf:6"])
def test_tubes_that_are_far_too_thick_taper_and_keep_their_link(name):
    world = woven(name, radius=18)
    tubes, _ = tubes_of(world, thickness=12)
    points, following = tubes.paths.points, tubes.paths.following
    assert hl.identify(lines_of(tubes.paths), closed=True).jones == hl.topology(world).jones
    first, second = cKDTree(points).query_pairs(12, output_type="ndarray").T
    touching = np.linalg.norm(points[first] - points[second], axis=1) < tubes.radii[first] + tubes.radii[second]
    near = {(k, k) for k in range(len(points))}
    for _ in range(int(3 * tubes.radii.max())):  # only points a few steps apart along one strand overlap
        near |= {(start, following[end]) for start, end in near}
    assert all((a, b) in near or (b, a) in near for a, b in zip(first[touching], second[touching], strict=True))


def test_thickness_is_in_the_worlds_units(canvas):
    ring = Curves(10 * hl.curves("0_1")[0] / np.ptp(hl.curves("0_1")[0][:, 0]))
    for style in ("glow", "solid"):
        view = view_of(ring, {"thickness": 0.8, "elevation": 90, "background": "transparent", "style": style})
        row = np.asarray(canvas.draw(ring, view, SIZE, fine=True))[SIZE[1] // 2, :, 3]
        assert (row > 200).sum() / 2 == pytest.approx(0.8 * Camera(ring, view, SIZE).pixels_a_unit, abs=1.5)


def test_a_mesh_of_rings_lines_and_balls_is_closed_and_faces_outwards():
    trefoil = hl.curves("3_1")[0]
    paths = paths_of([trefoil, trefoil[:20] + 100, trefoil[:1] - 100], [True, False, False])
    radius = _native.fit_radii(*paths, 1e3).min() / 2
    surface = surface_of(Tubes(paths, np.full(len(paths.points), radius), np.zeros(paths.points.shape, np.uint8)), None)
    mesh, corners = to_polydata(surface), surface.points[surface.triangles]
    assert mesh.is_manifold
    assert mesh.volume == pytest.approx(np.pi * radius**2 * (paths.lengths.sum() + 8 / 3 * radius), rel=0.05)
    facing = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facing /= np.linalg.norm(facing, axis=1, keepdims=True)
    assert (facing * surface.normals[surface.triangles[:, 0]]).sum(axis=1).min() > 0.85  # so no seam is twisted


def test_a_near_tube_casts_a_soft_shadow_on_a_far_one(canvas):
    line = np.linspace(-1, 1, 30)[:, None]
    far, near = line * [1, 0, 0], line * [0, 1, 0] + [0, 0, 0.3]
    shown = Curves([far, near], closed=False)
    view = view_of(shown, {"style": "solid", "azimuth": -90, "elevation": 90, "thickness": 0.12, "parallel": True})
    pixels, camera = np.asarray(canvas.draw(shown, view, SIZE, fine=True))[::-1], Camera(shown, view, SIZE)
    x, y = np.array(camera.project(np.array([[0.11, 0, 0], [0.15, 0, 0], [0.7, 0, 0]]))[:2], int)
    shaded, half, lit = pixels[y, x].sum(axis=1)
    assert 0.4 * lit < shaded < half < lit


def test_moving_strands_keep_their_colours():
    fluid = hl.Automaton("superfluid", size=(40, 40, 48))
    for z, radius in ((10, 9), (32, 9.3)):
        fluid.apply(hl.Weave("0_1", center=(20, 20, z), radius=radius))
    seen = []
    for _ in range(3):
        tubes, _ = tubes_of(fluid)
        seen.append([tuple(tubes.colours[pick(tubes.paths.points[:, 2])]) for pick in (np.argmin, np.argmax)])
        fluid.step(15)
    assert seen[0] == seen[1] == seen[2]
    assert seen[0][0] != seen[0][1]


def test_tubes_look_the_same_with_and_without_a_mesh(canvas, monkeypatch):
    knot = Curves("8_19")
    view = view_of(knot, {"style": "solid", "background": "white", "zoom": 0.7})
    meshed = np.asarray(canvas.draw(knot, view, SIZE, fine=True), int)
    monkeypatch.setattr("hopfloom.render.raster.renderer.MOST_MESHED", 0)
    difference = abs(np.asarray(canvas.draw(knot, view, SIZE, fine=True), int) - meshed)[meshed.min(axis=2) < 200]
    assert 0 < difference.mean() < 10


def test_a_white_hot_strand_shows_on_white(canvas):
    world = woven("0_1", beads=0)
    world["heat"] = np.where(world["spin"] > 0, 9000, 0)
    view = {"background": "white", "cmap": "gray", "clim": (0, 10)}
    tubes, camera = tubes_of(world, **view)
    x, y = np.array(camera.project(tubes.paths.points)[:2], int)
    assert np.asarray(canvas.draw(world, view_of(world, view), SIZE, fine=True))[::-1][y, x].max() < 200
