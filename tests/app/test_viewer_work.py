"""The viewer loses no work, does only what was asked, and says what it did. One server and one page serve all."""

import re
import threading
from dataclasses import dataclass

import numpy as np
import pytest
from playwright.sync_api import expect

import hopfloom as hl
from hopfloom.app.launch import playing, web_screen
from hopfloom.app.model import commands, panels
from hopfloom.app.model.controller import Controller
from hopfloom.app.model.session import Session
from hopfloom.knots import weaving


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(folder := tmp_path_factory.mktemp("state")))
        yield folder


@pytest.fixture
def state_folder(home):
    """The shared viewer's, in place of one for each test."""
    return home / "hopfloom"


class Viewer:
    """A served viewer on a thread of this process, with a page on it."""

    def __init__(self, page):
        self.page, self.controller, self.stopping = page, Controller(hl.Field("oct8", (32, 32))), False
        started = threading.Event()

        def serve():
            with playing(self.controller) as player, web_screen(self.controller, player, 0) as screen:
                self.url = screen.server.url
                started.set()
                while not self.stopping:
                    player.turn(0.1)

        self.thread = threading.Thread(target=serve, daemon=True)
        self.thread.start()
        assert started.wait(120)
        page.goto(self.url)
        expect(page.locator("#tick")).to_have_text(re.compile(r"\d"), timeout=120_000)

    def ask(self, job):
        return self.controller.command_queue.post(lambda: job(self.controller)).result(60)

    def until(self, condition):
        for _ in range(1200):
            if self.ask(condition):
                return
            self.page.wait_for_timeout(50)
        pytest.fail("the viewer never got there")

    def show(self, name, world=None, overrides=None):
        """Paused. Without a world, `name` is that of a built-in scene."""
        session = Session(name, world) if world else Session(name, hl.open(name, overrides), overrides or {})
        self.ask(lambda c: (c.enter(session), c.transport.play(0)))
        expect(self.page.locator("#scene")).to_have_text(session.world.notes.title)
        return session.world

    def type(self, label, value):
        self.page.get_by_label(label, exact=True).fill(value)
        self.page.keyboard.press("Enter")

    def upload(self, button, path):
        with self.page.expect_file_chooser() as chooser:
            self.page.click(button)
        chooser.value.set_files(path)

    def says(self, text):
        expect(notice := self.page.locator(".notices > p").filter(has_text=text).first).to_be_visible()
        return notice


@pytest.fixture(scope="module")
def viewer(browser, home):
    with browser.new_context(viewport={"width": 1000, "height": 620}) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        viewer = Viewer(page)
        yield viewer
        viewer.stopping = True
        viewer.thread.join()
        assert not errors


def run(controller, name, *arguments):
    """A command without a screen, with all that it starts."""
    commands.run(controller, name, *arguments)
    while controller.background_tasks.running or controller.command_queue.work(0):
        controller.command_queue.work(0.01)


def recover(viewer, text):
    viewer.ask(lambda c: c.library.autosaver.discard(""))  # which looks at the folder again
    viewer.page.click("#scene")
    viewer.page.locator("#gallery button").filter(has_text=text).first.click()


def test_a_clean_stop_keeps_the_ticks_and_the_view(viewer):
    earlier = Controller(hl.Field("oct8", (64, 64)), "mine")
    earlier.world.seek(30)
    run(earlier, "configure", {"redshift": 1})
    earlier.between_frames()
    earlier.world.seek(200)
    run(earlier, "look", {"mode": "flat", "zoom": 3})
    earlier.close()

    recover(viewer, re.compile(r"^mine, autosaved \d{4}-\d\d-\d\d \d\d:\d\d:\d\d at tick 200$"))
    viewer.says(re.compile("mine as it was autosaved .* at tick 200"))
    expect(viewer.page.locator("#tick")).to_have_text("200")
    assert viewer.ask(lambda c: (c.view.mode, c.view.zoom, c.world.digest())) == ("flat", 3, earlier.world.digest())


def test_autosaves_follow_the_ticks_and_leave_watched_scenes_out(state_folder, monkeypatch):
    monkeypatch.setattr("hopfloom.app.runtime.autosave.INTERVAL", 0)
    controller = Controller(hl.Field("oct8", (8, 8)), "followed")

    def kept_after(tick):
        controller.world.seek(tick)
        controller.between_frames()
        controller.library.autosaver._writer.submit(int).result()
        return [hl.open(path).tick for path in state_folder.glob("unsaved/* followed*")]

    assert kept_after(5) == []
    run(controller, "configure", {"redshift": 1})
    assert (kept_after(6), kept_after(9), kept_after(2)) == ([6], [9], [2])


def test_recovered_names_stay_short_and_old_autosaves_open(viewer, state_folder):
    (state_folder / "unsaved").mkdir(parents=True, exist_ok=True)
    hl.save(hl.Field("oct8", (8, 8)), state_folder / "unsaved/2026-12-01 10.00.00 a1b2c3 recovered-recovered-old.hopf")
    for _ in range(2):
        recover(viewer, re.compile("^old, autosaved"))
        viewer.until(lambda c: c.session.name == "recovered old")
        viewer.show("other", hl.Field("oct8", (8, 8)))
        viewer.ask(lambda c: commands.run(c, "close", "recovered old"))
    viewer.until(lambda c: [run["name"] for run in c.library.autosaver.offered if "old" in run["name"]] == ["old"])


def test_a_run_saved_at_tick_0_opens_paused_and_saved(viewer, state_folder):
    viewer.show("zero", hl.Field("oct8", (8, 8)))
    with viewer.page.expect_download() as download:
        viewer.page.click("#save")
    viewer.until(lambda c: any(run["name"] == "zero" for run in c.library.autosaver.offered))
    recover(viewer, re.compile("^zero, saved"))
    viewer.says("zero as it was saved")
    assert viewer.ask(lambda c: (c.session.name, c.session.unsaved, c.transport.playing)) == ("zero.hopf", False, 0)
    assert len(list(state_folder.glob("unsaved/*zero*"))) == 1

    viewer.upload(
        "header >> text=Open", {"name": "a.run", "mimeType": "", "buffer": download.value.path().read_bytes()}
    )
    viewer.until(lambda c: c.session.name == "a.run")
    assert viewer.ask(lambda c: (c.world.tick, c.transport.playing)) == (0, 0)


@pytest.mark.parametrize("key", ["Space", "Delete"])
def test_a_rewind_comes_before_the_key_that_follows_it_at_once(viewer, key):
    world = viewer.show("long", hl.Field("oct8", (8, 8)))
    world.seek(100_000)
    expect(viewer.page.locator("#tick")).to_have_text("100000")
    # Hold the player, so that both keys reach it within one frame.
    release = threading.Event()
    viewer.controller.command_queue.post(lambda: release.wait(30))
    viewer.page.locator("#picture").focus()
    viewer.page.evaluate("document.activeElement.blur()")
    viewer.page.keyboard.press("Home")
    viewer.page.keyboard.press(key)
    viewer.page.wait_for_timeout(500)
    release.set()
    viewer.until(lambda c: c.transport.playing or c.session.edits)
    assert world.tick < 50_000
    assert [event.tick for event in world.events] == [0] * (key == "Delete")


def test_the_lattice_switch_keeps_the_scene_and_its_settings(viewer):
    page, world = viewer.page, viewer.show("comets")
    world.seek(3)
    viewer.type("redshift", "3")
    lit = world.grid.lattice
    other = {"oct8": "hex6", "hex6": "oct8"}[lit]
    page.click(f"aside button:text-is('{lit}')")
    viewer.type("dissipation", "2")
    viewer.until(lambda c: c.world.settings.dissipation == 2 and not c.background_tasks.running)
    assert viewer.ask(lambda c: c.world is world and world.tick == 3)

    for lattice in (other, lit):
        page.click(f"aside button:text-is('{lattice}')")
        expect(page.locator(f"aside [aria-pressed=true]:text-is('{lattice}')")).to_be_visible()
        assert viewer.ask(lambda c: (c.world.settings.redshift, c.world.settings.dissipation)) == (3, 2)
    page.click("aside button:text-is('Reset')")
    expect(page.get_by_label("redshift")).to_have_value(str(hl.open("comets").settings.redshift))


def test_brushes_are_found_again(viewer, tmp_path):
    page = viewer.page
    viewer.show("flat", hl.Field("oct8", (32, 32)))
    palette = hl.Palette({"here": hl.Patch("oct8", [(0, 0)], quanta=7), "there": hl.Patch("hex6", [(0, 0)])})
    palette.save(tmp_path / "both.json")
    viewer.upload("text=Import palette", tmp_path / "both.json")
    viewer.says("to the palette: here; kept for worlds on hex6, and not shown here on oct8: there")

    page.click("button:text-is('here')")
    page.click("text=Remove this brush")
    expect(page.locator("button:text-is('here')")).to_have_count(0)
    assert panels.describe(Controller(hl.Field("oct8", (8, 8))))["removed_brush"] == "here"  # in a later viewer too
    page.click("text=Restore “here”")
    expect(page.locator("[aria-pressed=true]:text-is('here')")).to_be_visible()
    assert viewer.ask(lambda c: c.brushes.palette) == palette


def test_a_mistyped_knot_weaves_nothing(viewer):
    page, world = viewer.page, viewer.show("trefoil")
    page.click("nav >> text=weave")
    page.get_by_label("curves").fill("trefoli")
    page.click("text=Weave in an emptied box >> nth=0")
    viewer.says("did you mean 'trefoil'")
    page.click("#picture")
    expect(page.get_by_label("curves")).to_have_value("trefoli")
    expect(page.get_by_label("curves")).to_have_attribute("aria-invalid", "true")
    page.get_by_label("curves").fill("5_2")
    page.click("text=Weave in an emptied box >> nth=0")
    expect(page.locator("#topology button")).to_contain_text("5_2")
    assert [event.label for event in world.events if event.by_hand] == ["clear", "weave"]


def test_weaving_alone_replaces_the_scene_until_it_is_undone(viewer):
    page, world = viewer.page, viewer.show("smash")
    about = world.notes.about
    page.click("nav >> text=weave")
    viewer.type("curves", "4_1")
    page.click("text=Weave in an emptied box >> nth=0")
    expect(page.locator("#scene")).to_have_text("4_1")
    expect(page.locator(".about")).to_contain_text("emptied box")
    page.click("#play")
    world.seek(max(world.tick, 120))
    assert hl.topology(world).summary == "4_1"
    assert viewer.controller.view.zoom != 1.7  # it is framed anew
    assert "throw" not in [event.label for event in world.events]

    page.click("#undo")
    expect(page.locator(".about")).to_have_text(about)
    world.seek(20)
    assert (world.events[-1].label, viewer.controller.view.zoom) == ("throw", 1.7)
    page.click("#redo")
    expect(page.locator("#scene")).to_have_text("4_1")


@pytest.mark.parametrize("ending", [".task >> text=Cancel", "#undo", None])
def test_a_long_weave_leaves_the_viewer_working(viewer, monkeypatch, ending):
    page, world = viewer.page, viewer.show("box", hl.Field(size=(48, 48, 48)))
    finish, attempt, threads = threading.Event(), weaving._attempt, []

    def slow_attempt(*arguments, **keys):
        threads.append(threading.current_thread())
        assert finish.wait(60)
        return attempt(*arguments, **keys)

    monkeypatch.setattr(weaving, "_attempt", slow_attempt)
    try:
        page.click("nav >> text=weave")
        page.click("#picture")
        expect(page.locator(".task progress")).to_have_attribute("value", re.compile("^[1-9]"))
        page.click("#forward")
        expect(page.locator("#tick")).to_have_text("1")
        page.click("aside button:text-is('Clear')")
        viewer.says("still being worked out")
        if ending:
            page.click(ending)
            expect(page.locator(".task")).to_have_count(0)
    finally:
        finish.set()
    threads[0].join()
    assert viewer.ask(lambda _: [(event.tick, event.label) for event in world.events]) == [(0, "weave")] * (not ending)


def test_a_curve_file_opens_with_the_tool_of_its_caption_and_a_plain_note(viewer, tmp_path):
    viewer.show("box", hl.Field(size=(8, 8, 8)))
    viewer.page.click("nav >> text=weave")
    curve = hl.curves("3_1")[0]
    np.savetxt(tmp_path / "open.txt", curve[: len(curve) * 9 // 10])
    viewer.upload("header >> text=Open", tmp_path / "open.txt")
    note = viewer.says(re.compile(r"^\s*open\.txt: "))
    assert "trouble" not in note.get_attribute("class")
    expect(viewer.page.locator("#scene")).to_have_text("open")
    expect(viewer.page.locator("nav [aria-pressed=true]")).to_have_text("throw")


def test_an_emptied_control_is_refused_in_plain_words(viewer):
    viewer.show("flat", hl.Field("oct8", (8, 8)))
    viewer.type("redshift", "")
    viewer.says("must be a whole number from 0 to 32, and cannot be empty")
    viewer.type("heat dose", "-1e9")
    viewer.says(re.compile("^Heat dose must be"))
    viewer.type("heat dose", "1")


@pytest.mark.parametrize(
    "make",
    [
        lambda: hl.Field(size=(12, 12, 12)),
        lambda: hl.Field("hex6", (16, 16)),
        lambda: hl.Gas((8, 8, 8)),
        lambda: hl.Pulse(level=5),
    ],
)
def test_no_control_or_tool_speaks_python(make):
    controller = Controller(make())
    texts = []

    def spoil(command, controls):
        for control in controls:
            texts.append(control["help"])
            for bad in (None, -64, 1e30, [None, True], "?"):
                controller.command_queue.attempt(lambda: run(controller, command, {control["name"]: bad}))  # noqa: B023

    for tool in controller.tools.all:
        run(controller, "tool", tool)
        controller.command_queue.attempt(lambda: controller.click(0.5, 0.4))
        run(controller, "pause")
        spoil("options", panels.describe(controller)["options"])
        controller.command_queue.attempt(lambda: run(controller, "undo"))
    described = panels.describe(controller)
    spoil("look", described["looks"])
    spoil("configure", [control for group in described["settings"].values() for control in group])
    messages = [message for message, _ in controller.command_queue.messages]
    assert len(messages) > 50
    python = re.compile(r"\b(None|True|False)\b|\w=\S|hl\.|np\.|`|Error|fault in")
    assert [text for text in texts + messages if python.search(text)] == []
    assert [message for message in messages if re.search("[a-z]_[a-z]", message)] == []


def test_a_missing_action_is_named_and_can_be_dropped(viewer, tmp_path):
    @dataclass(frozen=True)
    class Sprinkle(hl.Action):
        def resolve(self, world):
            return world.patch(None, {"quanta": 1})

    world = hl.Field("oct8", (8, 8))
    world.schedule(Sprinkle(), 4, every=4)
    world.seek(6)
    world.seek(1)
    hl.save(world, tmp_path / "own.hopf")
    Sprinkle.__name__ = "Gone"  # so that the saved class is not defined here

    viewer.upload("header >> text=Open", tmp_path / "own.hopf")
    viewer.says("“sprinkle”")
    viewer.page.click("#end")
    viewer.says("cannot go on to tick 8 until you drop its action 'sprinkle'")
    viewer.page.click("#rewind")
    viewer.page.click("button:text-is('Drop it')")
    expect(viewer.page.locator("button:text-is('Drop it')")).to_have_count(0)
    viewer.page.click("#end")
    expect(viewer.page.locator("#tick")).to_have_text("300")
    assert viewer.ask(lambda c: [event.tick for event in c.world.events]) == [4]
