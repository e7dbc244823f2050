"""The options of a figure, slices and surfaces, bare curves and the plotter."""

import functools

import numpy as np
import pytest
from matplotlib import colormaps
from PIL import Image

import hopfloom as hl
from hopfloom.render.camera import LEGEND_MARGIN, Camera
from hopfloom.render.curve_style import CORE, TAILS
from hopfloom.render.curves import Curves, subject_of
from hopfloom.render.drawing import drawing_of
from hopfloom.render.figures import caption_of
from hopfloom.render.meshes import surfaces_of, to_polydata
from hopfloom.render.palettes import colour_table
from hopfloom.render.quantities import legend_of
from hopfloom.render.slicing import section
from hopfloom.render.view import view_of

SIZE = (400, 300)


@pytest.fixture
def picture(gl, tmp_path):
    def draw(world, size=SIZE, **view):
        hl.screenshot(world, tmp_path / "a.png", size, **view)
        return np.asarray(Image.open(tmp_path / "a.png")).astype(int)

    return draw


@pytest.fixture
def ramp():
    """Its heat is 100 + 10x + 20y + 30z."""
    field = hl.Field(size=(24, 24, 24), boundary="wall")
    field["heat"] = (100 + field.positions @ [10, 20, 30]).astype(int)
    return field


def at(pixels, world, view, points):
    x, y = np.array(Camera(world, view_of(world, view), SIZE).project(np.asarray(points, float))[:2], int)
    return pixels[::-1][y, x]


@pytest.mark.parametrize("scene", ["smash", "slab", "comets", "antennae"])
@pytest.mark.parametrize("style", ["glow", "solid"])
def test_a_transparent_picture_laid_on_black_is_the_picture_on_black(picture, scene, style):
    world = hl.open(scene)
    clear, black, white = (
        picture(world, style=style, background=b, zoom=0.7) for b in ("transparent", "black", (1, 1, 1))
    )
    assert abs(clear[..., :3] * clear[..., 3:] / 255 - black).max() <= 2
    assert clear[0, 0, 3] < 8
    assert white[0, 0].min() > 247
    assert (white.min(axis=2) < 150).mean() > 0.01


@pytest.mark.parametrize("normal", [(0, 0, 1), (1, 2, 3), (-1, 0.2, 0), (1e-30, 1e-30, 0)])
@pytest.mark.parametrize("options", [{}, {"style": "solid", "parallel": True, "axes": True, "caption": "Heat"}])
def test_a_slice_and_its_colour_bar_give_each_value_the_colour_of_the_map(picture, ramp, normal, options):
    view = {"normal": normal, "cmap": "viridis", "clim": (0, 2000), "colorbar": True, **options}
    pixels, plane = picture(ramp, **view), view_of(ramp, view).plane(ramp.grid)
    points = plane.point + np.random.default_rng(0).uniform(-6, 6, (30, 2)) @ plane.axes
    wanted = colormaps["viridis"]((100 + points @ [10, 20, 30]) / 2000, bytes=True)[:, :3]
    assert np.median(abs(at(pixels, ramp, view, points) - wanted).max(axis=1)) <= 3
    assert legend_of(ramp, view_of(ramp, view)).labels == ["0", "1,000", "2,000"]
    bar = pixels[-20][np.ptp(pixels[-20], axis=1) > 50][-150:]
    assert abs(bar[-1] - colormaps["viridis"](1.0, bytes=True)[:3]).max() < 12


def test_one_hot_site_is_a_round_spot_on_a_slice():
    field = hl.Field(size=(24, 24, 24))
    field.apply(hl.Fill("ball", center=(12, 12, 12), radius=0, heat=3000))
    spot = section(field, view_of(field, {"mode": "slice"})).picture[..., 0] > 128
    offsets = np.argwhere(spot) - np.argwhere(spot).mean(axis=0)
    assert len(offsets) > 0.85 * np.pi * np.square(offsets).sum(axis=1).max()  # a plus fills about half of its circle


@pytest.mark.parametrize("options", [{}, {"colorbar": True, "axes": True, "caption": "Tick {tick}"}])
def test_a_flat_world_fills_the_room_that_the_legends_leave(picture, options):
    field = hl.Field("oct8", (40, 40), "wall")
    field["heat"] = 3000
    field.apply(hl.Fill("ball", center=(20, 39), radius=0, heat=300))
    pixels = picture(field, background="blue", **options)
    top, bottom = np.rint(Camera(field, view_of(field, options), SIZE).margins * SIZE[1]).astype(int)
    column = pixels[:, SIZE[0] // 2 - 50]
    assert (column[top + 1 : SIZE[1] - bottom - 1, 0] > 200).all()
    assert pixels[top + 2, SIZE[0] // 2 + 3, 2] < 30  # the cooler cell in the top row is not covered


def test_a_parallel_view_has_one_scale_and_the_scale_bar_is_true(picture):
    field = hl.Field()
    view = {"parallel": True, "axes": True, "azimuth": -90, "elevation": 0, "background": "white"}
    x = (
        Camera(field, view_of(field, view), SIZE)
        .project(np.array([[0.0, 0, 0], [50, 0, 0], [0, 99, 0], [50, 99, 0]]))
        .x
    )
    assert x[1] - x[0] == pytest.approx(x[3] - x[2], abs=0.1)
    bar = np.flatnonzero(picture(field, **view)[-16, 45:].max(axis=1) < 200)
    assert np.ptp(bar) / (x[1] - x[0]) * 50 == pytest.approx(20, abs=1)


def test_a_surface_lies_at_its_level_and_is_closed():
    dish = hl.Automaton("gray-scott", size=(32, 32, 32))
    distances = np.linalg.norm(dish.positions - 16, axis=-1)
    dish["u"], dish["v"] = np.minimum(distances / 16, 1), np.maximum(1 - distances / 16, 0)
    for color, level, radius in (("u", 0.5, 8), ("v", 0.25, 12)):  # u is below its vacuum, and v above
        view = view_of(dish, {"color": color, "level": level})
        camera = Camera(dish, view, SIZE)
        (surface,) = surfaces_of(drawing_of(dish, view, camera).shapes, camera)
        outward = surface.points - 16
        assert np.linalg.norm(outward, axis=1) == pytest.approx(radius, abs=0.1)
        assert (outward * surface.normals).sum(axis=1).min() > 0.95 * radius
        assert np.linalg.det(outward[surface.triangles]).sum() / 6 == pytest.approx(4 / 3 * np.pi * radius**3, rel=0.03)
        assert to_polydata(surface).is_manifold


@pytest.mark.parametrize(("scene", "register"), [("smash", "quanta"), ("slab", "rest"), ("antennae", "depth")])
def test_any_register_can_be_the_colour(picture, scene, register):
    world = hl.open(scene)
    assert legend_of(world, view_of(world, {"color": register})).title == register
    assert not np.array_equal(picture(world, color=register), picture(world, color=register, cmap="Greens"))


def test_a_caption_names_the_tick_and_the_knots_and_is_otherwise_text():
    field = hl.Field()
    field.apply(hl.Weave("3_1", radius=14, center=(25, 25, 40)))
    field.apply(hl.Weave("borromean", radius=20, center=(70, 70, 40)))
    field.step(7)
    assert caption_of(field, view_of(field, {"caption": "{tick}: {knots} {0} {x.y}"})) == "7: L6a4, 3_1 {0} {x.y}"


def test_an_open_chain_stays_open_and_its_core_is_marked(picture):
    turns = np.linspace(0.3, 2 * np.pi - 0.3, 80)
    ring = 2 + np.cos(3 * turns)
    knot = np.column_stack([ring * np.cos(2 * turns), ring * np.sin(2 * turns), np.sin(3 * turns)])
    tail = np.linspace(0.3, 9, 30)[:, None]
    chain = np.vstack([knot[0] + tail[::-1] * [1, 1, 0], knot, knot[-1] + tail * [1, -1, 0]])
    shown = Curves(chain, closed=False)
    assert 25 < shown.core[0] < 55 < 85 < shown.core[1] < 120
    view = {"style": "solid", "elevation": 90}
    tail_colour, core_colour = at(picture(chain, closed=False, **view), shown, view, chain[[5, 70]])
    assert (tail_colour.argmax(), core_colour.argmax()) == (np.argmax(TAILS), np.argmax(CORE))


def test_a_core_is_given_in_the_files_own_numbers(tmp_path):
    (knot,) = hl.curves("3_1")
    knot = knot[:: len(knot) // 40]
    knot = np.roll(knot, -knot[:, 0].argmax(), axis=0)[1:]
    tail = np.linspace(0.1, 2, 12)[:, None] * [np.ptp(knot), 0, 0]
    chain = np.vstack([knot[0] + tail[::-1], knot, knot[-1] + tail])
    chain *= 3.8 / np.linalg.norm(np.diff(chain, axis=0), axis=1).max()
    atom = "ATOM  {0:5}  CA  ALA A{0:4}    {1:8.3f}{2:8.3f}{3:8.3f}  1.00  0.00           C\n"
    (path := tmp_path / "chain.pdb").write_text("".join(atom.format(k, *at) for k, at in enumerate(chain, 501)))
    shown, row = Curves(path, closed=False), hl.identify_frames(path, closed=False).iloc[0]
    view = view_of(shown, {"caption": "A {knots}"})
    assert row.core_start > 501
    assert legend_of(shown, view).title == f"The knotted core is {row.core_start} to {row.core_end}"
    assert caption_of(shown, view).startswith("A 3_1")


def test_a_curve_that_may_be_open_or_closed_is_refused_where_it_matters():
    (knot,) = hl.curves("4_1")
    refused = 0
    for start in range(0, 24, 2):
        points = np.roll(knot[:: len(knot) // 24], start, axis=0)[:-1]
        try:
            named = hl.identify(points)
        except hl.HopfloomError:
            refused += 1
            with pytest.raises(hl.HopfloomError, match="unclear whether"):
                Curves(points)
        else:
            assert Curves(points).knot.label == named.label
    assert refused


def test_a_level_makes_a_volume_a_surface_until_the_volume_is_asked_for():
    dish = hl.Automaton("gray-scott", size=(8, 8, 8))
    assert view_of(dish, {"level": 0.2}, {"mode": "volume"}).mode == "surface"
    stored = {"mode": "volume", "level": 0.2}  # as in a run that version 0.3 saved
    assert view_of(dish, {}, stored).mode == "surface"
    assert view_of(dish, {"mode": "volume"}, stored).mode == "volume"


def test_a_level_is_refused_only_if_no_frame_reaches_it(gl, tmp_path):
    world = hl.Field(size=(12, 12, 12))
    world.schedule(hl.Fill("ball", radius=3, heat=900), 2)
    for save in (
        functools.partial(hl.movie, world, tmp_path / "a.gif", size=(32, 32)),
        functools.partial(hl.export, world, tmp_path / "a.html"),
    ):
        with pytest.raises(hl.HopfloomError, match="over ticks 0 to 1, heat runs from 2 to 2"):
            save(ticks=[0, 1], level=400)
        save(ticks=[0, 2], level=400)


def test_a_surface_takes_a_colouring_that_has_numbers():
    world = hl.Field(size=(12, 12, 12))
    assert view_of(world, {"mode": "surface"}, {"color": "strand"}).color == "heat"


@pytest.mark.parametrize("scale", [1e-9, 1e7])
def test_curves_look_the_same_in_any_units(picture, scale):
    (knot,) = hl.curves("4_1")
    for style in ("glow", "solid"):
        assert abs(picture(knot * scale, style=style) - picture(knot, style=style)).mean() < 0.5


@pytest.mark.parametrize("scene", ["smash", "slab", "comets", "antennae"])
def test_a_plotter_shows_what_the_picture_does(picture, scene):
    world = hl.open(scene)
    plotter = hl.plotter(world, SIZE, background="white")
    ours, theirs = (
        each.min(axis=2) < 200 for each in (picture(world, style="solid", background="white"), plotter.screenshot())
    )
    plotter.close()
    assert (ours & theirs).sum() > 0.6 * (ours | theirs).sum()


def test_what_is_added_to_a_plotter_is_in_the_worlds_coordinates(gl, ramp):
    import pyvista

    view = {"level": 800, "colorbar": True, "axes": True, "caption": "A ramp"}
    plotter = hl.plotter(ramp, SIZE, **view)
    plotter.add_mesh(pyvista.Sphere(radius=1, center=(12, -5, 20)), color="lime", lighting=False)
    assert at(plotter.screenshot(), ramp, view, [(12, -5, 20)]).tolist() == [[0, 255, 0]]
    plotter.close()


@pytest.mark.parametrize("scale", [1, 2])
def test_a_plotters_scale_bar_follows_its_camera(gl, picture, ramp, scale):
    def bar_length(pixels):
        row = pixels[round((1 - 0.42 * LEGEND_MARGIN) * len(pixels)) - 2 :][:4, len(pixels) // 7 :, :3].max(axis=(0, 2))
        return (row > 100).mean()

    plotter = hl.plotter(ramp, (640, 480), axes=True, zoom=1)
    plotter.camera.zoom(1.3)
    wanted = bar_length(picture(ramp, size=(640, 480), axes=True, zoom=1.3))
    assert 0.05 < wanted == pytest.approx(bar_length(plotter.screenshot(scale=scale)), abs=0.01)
    plotter.close()


def test_dense_curves_are_thinned_only_where_they_have_room():
    turns = np.linspace(0, 2 * np.pi, 40_000, endpoint=False)
    wide = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    hoop = wide[::4000, :1] * wide[777] + wide[::4000, 1:2] * [0, 0, 1]
    for size, most in ((0.5, 16_000), (1e-5, 40_010)):
        shown = Curves([wide, wide[777] + size * hoop], closed=True)
        thinned = [line[kept] for line, kept in zip(shown.lines, shown.outlines, strict=True)]
        assert sum(map(len, thinned)) <= most
        assert abs(hl.linking(thinned, closed=True)[0, 1]) == 1


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ({"background": "blurple"}, "background must be a colour"),
        ({"cmap": "virdis"}, "did you mean 'viridis'"),
        ({"cmap": ["red"]}, "a list of 2 to 256 opaque colours"),
        ({"cmap": ["red", "blurple"]}, "each colour of cmap must be a colour"),
        ({"color": "haet"}, "did you mean 'heat'"),
        ({"clim": (5, 5)}, "a low value and then a higher one"),
        ({"level": 9000}, "nothing crosses the level 9000: at tick 0, heat runs from 100 to 1470"),
        ({"normal": (0, 0, 0)}, "normal must not be zero"),
        ({"normal": (1, 1, 1), "position": 40}, "from 0 to 39"),
        ({"color": "phase", "cmap": "magma"}, "phase is not one number for each node"),
        ({"color": "strand", "mode": "surface"}, "cannot have a surface; set the color to one of heat"),
        ({"thickness": 0}, "thickness must be a number"),
        ({"style": "soild"}, "did you mean 'solid'"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(tmp_path, ramp, view, message):
    with pytest.raises(hl.HopfloomError, match=message):
        hl.screenshot(ramp, tmp_path / "a.png", **view)
    assert not list(tmp_path.iterdir())


def test_a_colour_map_may_be_an_object_or_a_list_as_in_pyvista(ramp):
    assert view_of(ramp, {"cmap": colormaps["plasma"]}).cmap == "plasma"
    assert (colour_table(view_of(ramp, {"cmap": colormaps["gray"].resampled(3)}).cmap)[[0, -1]].T == (0, 255)).all()
    listed = view_of(ramp, {"cmap": ["blue", (1, 0, 0)]}).cmap
    assert view_of(ramp, {"cmap": listed}).cmap == listed
    assert colour_table(listed)[[0, 500, 524, -1]].tolist() == [[0, 0, 255]] * 2 + [[255, 0, 0]] * 2


@pytest.mark.parametrize("mode", ["volume", "surface"])
def test_matter_that_fills_a_cube_is_whole_in_its_first_picture(picture, mode):
    cube = hl.Automaton("u: uint8 = 0\n@stage\ndef rest(old, new):\n    new.u = old.u\n", size=(16, 16, 16))
    cube.apply(hl.Fill(u=200))
    cube.apply(hl.Clear("ball", radius=2))
    shown = picture(cube, mode=mode, cmap="Greys", background="white")
    assert shown.min() < 200
    assert min(edge.min() for edge in (shown[0], shown[-1], shown[:, 0], shown[:, -1])) > 200


def test_a_jpeg_cannot_be_transparent(tmp_path, ramp):
    with pytest.raises(hl.HopfloomError, match=r"write .*a\.png"):
        hl.screenshot(ramp, tmp_path / "a.jpg", background="transparent")


def test_curves_take_a_colour_map_and_no_option_that_needs_nodes(tmp_path, caplog):
    assert subject_of("3_1", {"cmap": "viridis"})[1]["color"] == "along"
    with pytest.raises(hl.HopfloomError, match="take no level"):
        hl.screenshot("3_1", tmp_path / "a.png", level=3)
    hl.export("3_1", tmp_path / "a.svg", axes=True)
    assert "a .svg file leaves out axes" in caplog.text
