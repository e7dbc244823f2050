"""The viewer without a screen."""

import itertools
import tomllib
from dataclasses import replace

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.app.model import commands, panels, uploads
from hopfloom.app.model.controller import Controller
from hopfloom.app.model.pointer import Pointer
from hopfloom.app.model.session import Session
from hopfloom.core.world import Notes
from hopfloom.laws.settings import built_in_text
from hopfloom.scenes.writer import scene_text


@pytest.fixture
def controller(smash):
    return Controller(smash, "smash", {})


def do(controller, name, *arguments):
    """Run a command, and all that it starts."""
    commands.run(controller, name, *arguments)
    settle(controller)


def settle(controller):
    while controller.background_tasks.running or controller.command_queue.work(0):
        controller.command_queue.work(0.01)
    while controller.transport.wanted_tick is not None:
        controller.transport.advance(controller.world, 0)


def press(controller, *keys):
    for key in keys:
        do(controller, commands.KEYS[key].name)


def drag(controller, *places, button=0, **keys):
    pointer = Pointer(controller)
    pointer.handle("press", *places[0], button, **keys)
    for place in places[1:]:
        pointer.handle("move", *place)
    pointer.handle("release", *places[-1])


def place_of(controller, point):
    camera = controller.camera
    return tuple(np.ravel(camera.project(np.array([point], float))[:2]) / controller.size)


def flat(lattice="oct8", **options):
    controller = Controller(hl.Field(lattice, **options))
    controller.look({"mode": "flat"})
    return controller


def test_playing_keeps_its_speed_and_stops_at_the_start(controller, monkeypatch):
    monkeypatch.setattr("hopfloom.app.model.transport.BUDGET", 1000)
    controller.transport.advance(controller.world, 0.2)
    assert controller.world.tick == 6
    press(controller, "B")
    controller.transport.advance(controller.world, 1)
    assert (controller.world.tick, controller.transport.playing) == (0, 0)


def test_keys_and_a_drag_move_the_slice(controller):
    press(controller, "S", "Up", "Up", "Down")
    assert controller.view.position == 41
    drag(controller, place_of(controller, (50, 50, 41)), place_of(controller, (50, 50, 51)), ctrl=True)
    assert controller.view.position == 51
    press(controller, "X", *["Up"] * 60)
    assert controller.view.plane(controller.world.grid).position == 99


def test_only_the_user_moves_the_camera(controller):
    drag(controller, (0.5, 0.5), (0.6, 0.6), (0.5, 0.4))
    assert controller.view.elevation > 42
    assert not controller.session.edits
    before = controller.camera.project(np.eye(3))
    press(controller, "C", "S", "S", "End", "W", "Ctrl+Z")
    assert np.array_equal(controller.camera.project(np.eye(3)), before)


def test_the_flat_view_zooms_about_the_pointer():
    controller = flat()
    before = controller.aim(0.4, 0.8).point
    Pointer(controller).handle("wheel", 0.4, 0.8, 5)
    assert controller.view.zoom > 1.7
    assert controller.aim(0.4, 0.8).point == pytest.approx(before)


@pytest.mark.parametrize("lattice", ["oct8", "hex6"])
def test_a_stroke_is_whole_and_one_step_of_undo(lattice):
    controller = flat(lattice)
    field, pointer = controller.world, Pointer(controller)
    do(controller, "brush", "wall")
    pointer.handle("press", *place_of(controller, (20, 100)))
    field.step(3)
    pointer.handle("move", *place_of(controller, (380, 100)))  # more than half way round, in one move
    pointer.handle("release", *place_of(controller, (380, 100)))
    x, y = field.positions[field["quanta"] == 255].T
    assert set(range(20, 381)) <= set(x.astype(int)) <= set(range(15, 386))
    assert abs(y - 100).max() <= 4.01
    press(controller, "Ctrl+Z")
    assert (field.tick, field.ledger.injected) == (0, 0)


@pytest.mark.parametrize("key", ["0", "1", "3", "N"])
def test_a_key_ends_a_stroke(key):
    controller = flat()
    pointer = Pointer(controller)
    pointer.handle("press", 0.5, 0.5)
    press(controller, key)
    before = controller.world.digest()
    pointer.handle("move", 0.55, 0.5)
    pointer.handle("release", 0.55, 0.5)
    assert controller.world.digest() == before


@pytest.mark.parametrize("lattice", ["oct8", "hex6", "fcc12"])
def test_every_corner_has_a_nearest_site(lattice):
    grid = hl.Field(lattice).grid
    for corner in itertools.product(*zip(-grid.scale, grid.extent, strict=True)):
        assert np.linalg.norm(grid.nearest_site("corner", corner) * grid.scale - corner) < 3


def test_a_reset_keeps_the_overrides_and_the_view():
    controller = Controller(hl.open("shell", overrides := {"world.dissipation": 3}), "shell", overrides)
    press(controller, "S", "C")
    view = controller.view
    do(controller, "restart", {"lattice": "hex6"})
    do(controller, "restart")
    assert (controller.world.grid.lattice, controller.world.settings.dissipation, controller.view) == ("hex6", 3, view)


def test_an_autosave_that_another_viewer_took_is_written_again(controller, state_folder):
    press(controller, "Delete")
    controller.between_frames()
    controller.library.autosaver._writing.result()
    other = Controller(hl.Field())
    do(other, "discard", other.library.autosaver.offered[0]["key"])
    other.close()
    controller.close()
    assert [hl.open(path).ledger.present for path in state_folder.glob("unsaved/*")] == [0]


def test_a_stroke_crosses_both_seams_of_the_torus():
    controller = Controller(hl.Field("oct8"))
    controller.look({"elevation": -45})
    do(controller, "brush", "wall")
    drag(controller, place_of(controller, (390, 380)), place_of(controller, (10, 20)))
    rock = controller.world["quanta"] == 255
    assert rock[380, 390] & rock[0, 0] & rock[20, 10]
    assert not rock[30:370].any()


def test_both_panes_take_the_tool():
    controller = flat()
    press(controller, "D")
    assert controller.aim(0.2, 0.6).point == pytest.approx(controller.aim(0.7, 0.6).point)
    controller.hover = 0.2, 0.6
    left, right = np.array(controller.now(True)["outlines"]).mean(axis=1)
    assert (left, right) == (pytest.approx([0.2, 0.6], abs=0.001), pytest.approx([0.7, 0.6], abs=0.001))


def test_a_sample_becomes_a_brush_that_the_next_viewer_has():
    controller = flat()
    controller.world.apply(hl.Fill("disc", center=(100, 100), radius=3, quanta=77))
    press(controller, "3")
    controller.click(*place_of(controller, (100, 100)))
    press(controller, "K")

    later = flat()
    do(later, "brush", "sample")
    later.click(*place_of(later, (300, 200)))
    assert np.array_equal(later.world["quanta"], np.roll(controller.world["quanta"], (100, 200), (0, 1)))
    assert "sample" not in [brush["name"] for brush in panels.describe(flat("hex6"))["brushes"]]


def test_a_look_at_another_scene_loses_no_edits(controller):
    do(controller, "configure", {"redshift": 3})
    press(controller, "N")
    assert controller.session.name != "smash"
    do(controller, "scene", "smash")
    assert controller.world.settings.redshift == 3
    assert list(controller.library.sessions) == ["smash"]


def test_unsaved_edits_outlast_a_reset_and_the_viewer(controller, state_folder):
    do(controller, "configure", {"redshift": 3})
    do(controller, "restart")
    assert controller.world.settings.redshift == 0
    press(controller, "Shift+Right", "S")
    controller.click(0.5, 0.5)
    digest = controller.world.digest()
    controller.close()

    later, found = Controller(hl.Field()), set()
    for entry in later.library.autosaver.offered:
        do(later, "recover", entry["key"])
        found.add((later.world.settings.redshift, later.view.mode, later.world.digest() == digest))
    assert found == {(3, "volume", False), (0, "slice", True)}
    later.session.saved_edits = later.session.edits
    later.close()
    assert len(list(state_folder.glob("unsaved/*"))) == 1


def test_an_autosave_that_fails_says_so(controller, state_folder):
    state_folder.write_text("a file where the folder should be")
    press(controller, "Delete")
    controller.close()
    assert "could not be autosaved" in controller.command_queue.messages[0][0]


def test_the_viewer_reaches_no_file_that_was_not_given(controller, tmp_path):
    ring, scene = tmp_path / "ring.txt", tmp_path / "a.toml"
    np.savetxt(ring, hl.curves("3_1")[0])
    scene.write_text(f'[[actions]]\ndo = "weave"\ncurves = "{ring}"')
    with pytest.raises(hl.HopfloomError, match="unknown scene"):
        do(controller, "scene", str(scene))
    do(controller, "tool", "weave")
    with pytest.raises(hl.HopfloomError, match="cannot name other files"):
        do(controller, "options", {"curves": str(ring)})
    uploads.take(controller, scene, palette=False)
    settle(controller)
    assert "cannot name other files" in controller.command_queue.messages.pop()[0]
    assert controller.session.name == "smash"
    uploads.take(controller, ring, palette=False)
    settle(controller)
    assert hl.topology(controller.world).summary == "3_1"


def test_edits_are_marked_on_the_timeline(controller):
    controller.world.seek(30)
    controller.now(at_rest=True)
    marks = controller.inspector.panels()["timeline"]["marks"]
    assert [mark["label"] for mark in marks] == ["weave, tick 0", "throw, tick 20"]


@pytest.mark.parametrize("scene", ["smash", "comets", "slab", "daisy"])
def test_every_tool_edits_and_the_copied_scene_repeats_it(scene, tmp_path):
    controller = Controller(hl.open(scene))
    world = controller.world
    for name, tool in controller.tools.all.items():
        do(controller, "tool", name)
        do(controller, "options", {"overwrite": True} if name == "weave" else {})
        world.step(2)
        before, places = (
            world.digest(),
            [(0.5, 0.3), (0.52, 0.32)] if scene in ("comets", "daisy") else [(0.5, 0.5)] * 2,
        )
        drag(controller, *places[: 1 + tool.drags])
        settle(controller)
        assert (world.digest() == before) == bool(tool.reads), name
    setting = next(p for p in world.settings.parameters() if p.name in ("dissipation", "friction", "viscosity"))
    do(controller, "configure", {setting.name: 0})
    world.step(3)

    (tmp_path / "copy.toml").write_text(text := scene_text(controller.session.copy()), "utf-8")
    copy = hl.open(tmp_path / "copy.toml")
    assert tomllib.loads(text)["view"]["color"] == controller.view.color
    copy.seek(world.tick)
    assert copy.digest() == world.digest()


def test_a_scene_cannot_hold_arrays():
    field = hl.Field("oct8", (4, 4))
    field["quanta"] = np.eye(4)
    with pytest.raises(hl.HopfloomError, match="save the run instead"):
        scene_text(field)


def test_a_scene_sets_the_speed_only_where_it_suggests_another():
    controller = Controller(hl.Field("oct8", (8, 8)))
    controller.transport.set_speed(5)
    for view, speed in [({}, 5), ({"speed": 480}, 480), ({}, 30)]:
        world = hl.Field("oct8", (8, 8))
        world.notes = Notes(view=view)
        controller.enter(Session("another", world))
        assert controller.transport.speed == speed
    controller.close()


def test_the_view_follows_a_law_that_adds_a_colouring_and_loses_it_again():
    controller = Controller(hl.Field("oct8", (8, 8)))
    controller.configure({"law": built_in_text("field") + "@derived\ndef cold(node):\n    return -node.heat\n"})
    controller.look({"color": "cold", "beside": "cold", "cmap": "ice", "zoom": 2})
    assert {"cmap", "clim"} < {control["name"] for control in panels.describe(controller)["figure"]}
    assert "cold" in panels.describe(controller)["colors"]
    controller.undo()
    assert (controller.view.color, controller.view.beside, controller.view.zoom) == ("heat", None, 2)
    assert "cold" not in panels.describe(controller)["colors"]
    controller.close()


def test_a_law_with_capitals_is_charted_and_painted_and_its_vortices_can_be_exported():
    law = "U: float32\nV: float32\n@stage\ndef rest(old, new):\n    new.U = old.V\n"
    law += "@reading\ndef Energy(node):\n    return node.U\n@reading\ndef other(node):\n    return node.V\n"
    world = hl.Automaton(law, size=(8, 8, 8))
    world.notes = replace(world.notes, view={"color": "v"})
    controller = Controller(world)
    assert controller.tools["paint"].action.values == {"U": 0, "V": 0.5}
    do(controller, "chart", "Energy")
    controller.now(at_rest=True)
    assert panels.describe(controller)["timeline"]["charted"] == "Energy"

    assert ".svg" not in panels.describe(controller)["downloads"]
    controller.configure({"law": law + "strands = vortices(U, V)\n"})
    controller.between_frames()
    assert ".svg" in panels.describe(controller)["downloads"]
    controller.close()
