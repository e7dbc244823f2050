"""The viewer's law editor, in a real browser and on the controller alone."""

import pytest
from browser import served
from playwright.sync_api import expect
from test_web import Tab

import hopfloom as hl
from hopfloom.app.model import commands, panels, uploads
from hopfloom.app.model.controller import Controller
from hopfloom.laws.settings import built_in_text
from hopfloom.render.view import view_of
from hopfloom.scenes.writer import scene_text

FLOOD = "\n@stage\ndef flood(old, new):\n    new.heat = glow\n\nglow = setting(4000, 0, 9000, 'The heat everywhere.')\n"


def test_a_law_is_edited_seen_and_undone(page, tmp_path):
    with served("comets") as url:
        tab = Tab(page, url, tmp_path).press("Shift+Right", "L").shows(tick="10")
        editor, law = page.get_by_label("The law", exact=True), built_in_text("field")
        expect(editor).to_have_value(law)
        page.wait_for_timeout(500)  # the picture has a new size

        editor.fill(law.replace("5 * stalled", "5 * <b>stalled"))
        editor.press("Control+Enter")
        expect(page.locator("#verdict")).to_contain_text("invalid syntax")
        expect(page.locator("#editor .wrong")).to_contain_text("5 * <b>stalled")
        expect(page.locator("#editor .wrong")).to_be_in_viewport()
        page.reload()
        page.get_by_role("button", name="Edit the text").click()
        expect(page.locator("#editor .wrong")).to_contain_text("5 * <b>stalled")
        page.wait_for_timeout(500)

        before = tab.pixels()
        editor.fill(law + FLOOD)
        editor.press("Control+Enter")
        expect(page.get_by_label("glow")).to_have_value("4000")
        editor.press("Escape")
        tab.press("Right").shows(tick="11").unlike(before, 0.1)
        assert tab.world().settings.law == law + FLOOD

        tab.press("Ctrl+Z").shows(tick="10").like(before)
        expect(editor).to_have_value(law)
        expect(page.get_by_label("glow")).to_have_count(0)


@pytest.mark.slow
def test_a_law_file_with_other_registers_opens_a_world_to_paint_in(page, tmp_path):
    (tmp_path / "mine.law").write_text("ink: float32\n@stage\ndef dry(old, new):\n    new.ink = 0.999 * old.ink\n")
    with served("game-of-life") as url:
        tab = Tab(page, url, tmp_path)
        with page.expect_file_chooser() as chooser:
            tab.press("Ctrl+O")
        chooser.value.set_files(tmp_path / "mine.law")
        tab.shows(scene="Your law")
        expect(page.locator(".legends figcaption")).to_have_text("ink")
        page.wait_for_timeout(500)
        empty = tab.pixels()
        tab.drag((0.35, 0.35), (0.65, 0.35))
        tab.unlike(empty)


@pytest.fixture
def life():
    controller = Controller(hl.open("game-of-life", {"world.size": [20, 20]}))
    controller.world.seek(10)
    yield controller
    controller.close()


def settle(controller):
    """Waits for a law to compile, and gives the messages."""
    while panels.describe(controller)["law"]["compiling"]:
        controller.command_queue.work(0.05)
    return [message for message, _ in controller.command_queue.messages]


def life_with(role, expression):
    return f"{built_in_text('life')}@{role}\ndef extra(node):\n    return {expression}\n"


def test_undo_takes_back_a_law_that_is_still_compiling_and_nothing_else(life):
    life.fill("random")
    life.apply_law(life_with("derived", "1"))
    life.undo()
    life.background_tasks.finish()
    life.command_queue.work(0.1)
    assert (settle(life), [event.label for event in life.world.events]) == ([], ["fill", "fill"])


def test_a_new_law_stops_playing_backwards_and_its_timeline_still_exports(life, gl, tmp_path):
    life.transport.play(-1)
    life.apply_law(life_with("derived", "node.x"))
    assert (settle(life), life.transport.playing) == ([], 0)
    life.look({"color": "extra", "mode": "flat"})
    world = life.session.copy()
    hl.movie(world, tmp_path / "a.gif", [0, 10], (64, 48))
    hl.export(world, tmp_path / "a.pvd", [0, 10])
    (tmp_path / "a.toml").write_text(scene_text(world), "utf-8")
    copy = hl.open(tmp_path / "a.toml")
    copy.seek(10)
    assert (copy.digest(), view_of(copy).color) == (world.digest(), "extra")


def test_a_quantity_that_fails_leaves_the_panels_working(life):
    life.apply_law(life_with("derived", "1 / node.alive"))
    settle(life)
    life.look({"color": "extra"})
    assert "division by zero" in panels.describe(life)["legends"][0]["title"]


def test_an_uploaded_law_that_fails_says_so(life, tmp_path):
    (tmp_path / "a.law").write_text(life_with("reading", "1 / node.alive"), "utf-8")
    uploads.take(life, tmp_path / "a.law", palette=False)
    assert "division by zero" in settle(life)[0]


def test_a_brush_follows_its_law_and_may_leave_a_register_alone(life, tmp_path):
    for vacuum, paint in [(0, 0.5), (0.5, 0.25)]:
        commands.run(life, "start_law", f"name: float32 = {vacuum}\ntick: uint8\n@stage\ndef f(old, new):\n    pass")
        settle(life)
        life.tools.set_options({"tick": None})
        assert [control["value"] for control in panels.describe(life)["options"][2:]] == [paint, None]
    life.click(0.5, 0.3)
    (tmp_path / "a.toml").write_text(scene_text(life.world), "utf-8")
    assert hl.open(tmp_path / "a.toml")["name"].min() == 0.25


def test_an_emptied_setting_survives_in_a_scene(tmp_path):
    pulse = hl.Pulse(level=4, softening=3)
    pulse.configure(softening=None)
    (tmp_path / "a.toml").write_text(scene_text(pulse), "utf-8")
    assert hl.open(tmp_path / "a.toml").settings == pulse.settings
