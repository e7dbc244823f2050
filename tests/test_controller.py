import pytest

import hopfloom as hl
from hopfloom.app.commands import KEYS
from hopfloom.app.controller import Controller
from hopfloom.app.pointer import Pointer


@pytest.fixture
def controller(smash):
    return Controller(smash, "smash")


def press(controller, *keys):
    for key in keys:
        KEYS[key].run(controller)
    while controller.wanted_tick is not None:
        controller.advance(0)


def test_keys_move_through_time(controller):
    for keys, tick in (
        (["Shift+Right", "Shift+Right", "Left"], 19),
        (["End"], 300),
        (["Home", "Shift+Left", "Right"], 1),
    ):
        press(controller, *keys)
        assert controller.world.tick == tick
    press(controller, "Space")
    controller.advance(0.2)
    assert controller.world.tick == 7
    press(controller, "B")
    controller.advance(1)
    assert (controller.world.tick, controller.playing) == (0, 0)


def test_keys_move_the_slice(controller):
    press(controller, "S", "Up", "Up", "Down", "C")
    assert (controller.view.mode, controller.view.position, controller.view.color) == ("slice", 41, "mass")
    press(controller, "X", *["Up"] * 60)
    assert controller.view.plane(controller.world.grid) == (0, 99)


def test_a_drag_orbits_and_a_click_throws(controller):
    pointer, view, injected = Pointer(controller), controller.view, controller.world.ledger.injected
    pointer.press(0.5, 0.5, pans=False)
    pointer.move(0.6, 0.6)
    pointer.release(0.5, 0.4)
    assert controller.view.elevation > view.elevation
    assert controller.world.ledger.injected == injected
    press(controller, "R")
    assert controller.view == view
    pointer.press(0.3, 0.5, pans=False)
    pointer.release(0.301, 0.5)
    assert controller.world.ledger.injected > injected
    press(controller, "Ctrl+Z")
    assert controller.world.ledger.injected == injected


def test_a_look_at_another_scene_loses_no_edits(controller):
    controller.configure({"redshift": 3})
    press(controller, "N")
    assert controller.world.settings.redshift == 0
    controller.open_scene("smash")
    assert controller.world.settings.redshift == 3


def test_the_viewer_opens_no_file_by_name(controller, tmp_path):
    (tmp_path / "a.toml").write_text("ticks = 5")
    with pytest.raises(hl.HopfloomError, match="unknown scene"):
        controller.open_scene(str(tmp_path / "a.toml"))
