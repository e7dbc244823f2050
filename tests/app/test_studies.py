"""What the viewer works out beside playback: the story, the other future, and the plot of a node."""

import numpy as np
import pytest
from browser import served
from PIL import Image
from playwright.sync_api import expect
from test_controller import do, place_of, press, settle
from test_web import Tab

import hopfloom as hl
from hopfloom.app.model import downloads, panels, story_panel
from hopfloom.app.model.charts import chart
from hopfloom.app.model.controller import Controller


def finished(controller, name):
    """That panel, once its study has read the whole run."""
    controller.transport.play(0)
    controller.between_frames()
    while (panel := panels.describe(controller)[name]) and panel["working"]:
        controller.command_queue.work(0.01)
    return panel


def numbers(panel):
    low, high = (float(panel[end].replace(",", "")) for end in ("low", "high"))
    return low + (high - low) * np.array(panel["lines"][0][1::2])


@pytest.fixture
def controller():
    world = hl.Field("oct8", size=(40, 40))
    world.apply(hl.Throw((5, 30), (1, 0), radius=2, hops=0))
    world.clear_undo()
    world.step(30)
    controller = Controller(world)
    controller.size = 160, 80
    controller.look({"mode": "flat", "color": "mass"})
    return controller


def throw_at(controller, tick, y=10):
    do(controller, "seek", tick)
    controller.edit(controller.world.apply, hl.Throw((5, y), (1, 0), radius=2, hops=0))
    do(controller, "seek", 20)


def test_a_click_plots_a_node_and_the_plot_follows_edits_and_undo(controller):
    world = controller.world
    do(controller, "tool", "plot")
    controller.click(*place_of(controller, (15, 10)))
    first = finished(controller, "plot")
    assert (first["at"], first["name"], first["high"], first["last"]) == ("15, 10", "quanta", "0", 30)

    throw_at(controller, 5)
    do(controller, "plot", "heat")
    expected = hl.probe(world, (15, 10))["heat"]
    assert np.allclose(numbers(finished(controller, "plot")), expected, atol=np.ptp(expected) / 1000)
    do(controller, "seek", 15)
    assert controller.now(True)["plotted"] == f"{expected[15]:,}" != f"{expected[0]:,}"
    press(controller, "Ctrl+Z")
    assert numbers(finished(controller, "plot")).tolist() == [2] * 31


def test_a_plot_sums_channels_and_has_a_line_for_each_part_of_a_vector():
    gas = hl.Gas(size=(8, 8, 8))
    gas.apply(hl.Pour())
    gas.step(6)
    controller = Controller(gas)
    do(controller, "tool", "plot")
    controller.click(0.5, 0.5)
    name = next(iter(gas.registers))
    do(controller, "plot", name)
    expected = hl.probe(gas, controller.inspector.plot.point, name)[name].reshape(7, -1).sum(axis=1)
    assert np.allclose(numbers(finished(controller, "plot")), expected, atol=0.1)
    do(controller, "plot", "velocity")
    assert len(finished(controller, "plot")["lines"]) == 3


def test_a_long_chart_keeps_a_spike_of_one_tick_and_tells_its_ends_apart():
    values = np.ones((100_000, 1))
    values[31_415], values[77_777] = 1.00002, 0.99999
    drawn = chart(values)
    assert (drawn["low"], drawn["high"]) == ("0.99999", "1.00002")
    assert sorted(set(drawn["lines"][0][1::2])) == [0, 0.333, 1]
    assert len(drawn["lines"][0]) < 1300


def test_what_if_follows_the_latest_rewind_and_ends_when_nothing_is_left_to_compare(controller):
    with pytest.raises(hl.HopfloomError, match="rewind, and make an edit"):
        press(controller, "I")
    throw_at(controller, 5)
    press(controller, "I")
    panel = finished(controller, "what_if")
    assert (panel["layout"], panel["first"], controller.panes) == ("both", 5, 2)
    expected = hl.compare(controller.world, controller.world.displaced(), range(21)).nodes
    assert np.allclose(numbers(panel), expected, atol=0.2)
    throw_at(controller, 12, y=20)
    assert finished(controller, "what_if")["first"] == 12
    press(controller, "Ctrl+Z")
    assert finished(controller, "what_if")["first"] == 5
    press(controller, "Ctrl+Z")
    assert (finished(controller, "what_if"), controller.panes) == (None, 1)


def test_the_saved_picture_shows_both_futures_or_their_difference(controller, gl, tmp_path):
    def saved():
        path, work = downloads.plan(controller, ".png", tmp_path)
        work()
        picture = Image.open(path).convert("RGB")
        return lambda point, pane=0: picture.getpixel(pixel(point, pane, picture.size))

    def pixel(point, pane, size):
        x, y = np.ravel(controller.camera.project(np.array([point], float))[:2]) / controller.camera.size
        return int((x + pane) / controller.panes * size[0]), int((1 - y) * size[1])

    throw_at(controller, 5)
    new_ball, shared_ball = (20, 10), (25, 30)
    press(controller, "I")
    colour = saved()
    assert max(colour(new_ball)) > 100 > 30 > max(colour(new_ball, pane=1))
    assert colour(shared_ball) == colour(shared_ball, pane=1)
    press(controller, "I")
    colour = saved()
    assert colour(new_ball)[0] > 2 * colour(new_ball)[2]
    assert np.ptp(colour(shared_ball)) < 20 < min(colour(shared_ball))


@pytest.fixture
def retied():
    world = hl.Field(size=(48, 48, 40))
    world.apply(hl.Weave("10_124"))
    world.step(5)
    world.apply(hl.Throw((34, 21, 19), (0, 1, 1), 3.8, 119))
    world.seek(50)
    return Controller(world)


def story_of(controller):
    finished(controller, "told")
    return panels.describe(controller)["story"]


def test_the_story_belongs_to_the_run_and_a_click_goes_to_an_event(retied, tmp_path):
    story = story_of(retied)
    assert [(span["tick"], span["until"], span["name"], span["cut"]) for span in story["spans"]] == [
        (0, 16, "10_124", False),
        (16, 34, "10_124", True),
        (34, None, "3_1", False),
    ]
    event = story["events"][-1]
    assert (event["tick"], event["words"]) == (34, "10_124 became 3_1")
    do(retied, "visit", event["tick"], list(event["point"]))
    assert retied.world.tick == 34
    assert np.allclose(place_of(retied, event["point"]), 0.5)
    assert np.allclose(np.mean(retied.now(True)["outlines"][0], axis=0), 0.5, atol=0.01)
    assert story_of(retied) == story

    press(retied, "Ctrl+Z")
    assert [event["kind"] for event in story_of(retied)["events"]] == ["woven"]
    press(retied, "Ctrl+Shift+Z")
    assert story_of(retied) == story
    hl.save(retied.world, tmp_path / "run.hopf")
    assert story_of(Controller(hl.open(tmp_path / "run.hopf"))) == story


def test_a_story_with_too_many_events_stops_and_says_so(retied, monkeypatch):
    monkeypatch.setattr(story_panel, "MOST_EVENTS", 1)
    assert "hopfloom story" in finished(retied, "told")["trouble"]
    assert len(story_of(retied)["events"]) == 1


def test_a_story_stops_before_a_crowd_of_strands_and_goes_on_once_that_is_undone(retied, monkeypatch):
    monkeypatch.setattr(story_panel, "MOST_STRANDS", 2)
    retied.edit(retied.world.apply, hl.Weave("borromean", overwrite=True))
    assert "At tick 50 there are" in finished(retied, "told")["trouble"]
    press(retied, "Ctrl+Z")
    assert finished(retied, "told") == {"last": 50, "working": False}


def test_vortices_are_woven_and_thrown_by_clicks_and_have_a_story():
    controller = Controller(hl.Automaton("superfluid", size=(40, 40, 40)))
    do(controller, "tool", "weave")
    do(controller, "options", {"curves": "0_1", "radius": 10})
    controller.click(0.5, 0.5)
    settle(controller)
    do(controller, "seek", 3)
    do(controller, "tool", "throw")
    do(controller, "options", {"radius": 4})
    controller.click(0.5, 0.5)
    settle(controller)
    assert [(event["tick"], event["kind"]) for event in story_of(controller)["events"]] == [(0, "woven"), (3, "woven")]
    assert controller.now(at_rest=True)["strands"] == 2
    while (strands := panels.describe(controller)["topology"])["stale"]:
        controller.command_queue.work(0.01)
    assert sorted(int(length) for *_, length in strands["strands"]) == pytest.approx([25, 63], abs=3)
    assert abs(float(strands["totals"]["helicity"])) < 0.2


def test_the_tutorial_throws_compares_undoes_and_finds_the_first_story_again(page, tmp_path):
    def story_to_the_end():
        tab.press("End").shows(tick="90")
        page.wait_for_function("window.trame.state.get('told').last === 90")
        expect(page.locator("#story")).to_have_attribute("aria-busy", "false")
        return page.locator(".events button").all_inner_texts()

    with served("smash", "--set", "ticks=90") as url:
        tab, smash = Tab(page, url, tmp_path), hl.open("smash")
        first = story_to_the_end()
        assert first == [str(event).replace("0_1", "unknot") for event in hl.story(smash, 90).events]
        expect(page.locator(".lifelines .event")).to_have_count(len(first))

        tab.press("Home").shows(tick="0")
        tab.click(*tab.over(smash, hl.topology(smash).strands[23].points[0]))
        expect(page.locator(".events")).to_contain_text("by the throw at tick 0")
        assert story_to_the_end() != first
        page.click("#what-if")
        expect(page.locator("#spread")).to_contain_text("they differ from tick 0")

        tab.press("Ctrl+Z").shows(tick="0")
        expect(page.locator("#spread")).to_have_count(0)
        assert story_to_the_end() == first
        page.click(".events .cut >> nth=0")
        tab.shows(tick=str(hl.story(smash, 90).events[1].tick))
