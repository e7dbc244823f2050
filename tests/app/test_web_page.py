"""The page in a real browser: files across a reload, a stalled server, the keyboard, a phone, and quick drags."""

import threading

import numpy as np
import pytest
from playwright.sync_api import expect

import hopfloom as hl
from hopfloom.app.web.notebook import embed


@pytest.fixture
def show(page):
    """Opens a world in the page, paused. The server runs in this process, so a test can read the world."""
    viewers = []

    def open_in_page(world):
        viewers.append(embed(world, 0))
        page.goto(viewers[-1].url)
        expect(page.locator("#tick")).to_have_text(str(world.tick))
        return viewers[-1]

    yield open_in_page
    for viewer in viewers:
        viewer.close()


def small_field():
    field = hl.Field(size=(24, 24, 24))
    field.apply(hl.Weave(hl.curves("trefoil"), radius=8))
    return field


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@pytest.mark.slow
def test_an_export_outlasts_a_reload_and_a_closed_tab(page, show, monkeypatch):
    may_finish = threading.Semaphore(0)

    def slow_export(world, path):
        may_finish.acquire(timeout=60)
        path.write_text("the export")

    def begin_export():
        page.click("header >> text=Export")
        page.click("#export >> text=.vti")
        expect(page.locator(".task")).to_be_visible()

    monkeypatch.setattr(hl, "export", slow_export)
    viewer = show(small_field())
    begin_export()
    page.reload()
    expect(page.locator(".task")).to_be_visible()
    with page.expect_download() as download:
        may_finish.release()
    assert (download.value.suggested_filename, download.value.path().read_text()) == ("yours-0.vti", "the export")
    expect(page.locator(".ready")).to_have_count(0)

    begin_export()
    other = page.context.new_page()
    page.close()
    may_finish.release()
    other.goto(viewer.url)
    with other.expect_download() as download:
        other.click(".ready:has-text('yours-0.vti') >> text=Download")
    assert download.value.path().read_text() == "the export"


@pytest.mark.slow
def test_a_busy_viewer_is_mentioned_until_it_answers(page, show):
    field = small_field()
    show(field)
    with field.lock:  # as a long step in a notebook's cell holds it
        expect(page.get_by_text("not answering")).to_be_visible(timeout=20_000)
    expect(page.get_by_text("not answering")).to_have_count(0)


def test_the_keyboard_aims_and_draws(page, show):
    field = hl.Field("oct8", size=(64, 64))
    show(field)
    press(page, "s", "a")  # the flat view
    expect(page.locator("#aim-keys")).to_be_visible()
    expect(page.locator("#probe dd").first).to_have_text("32, 32")
    press(page, *["ArrowLeft"] * 8)
    page.keyboard.down("Enter")
    press(page, *["ArrowUp"] * 8)
    page.keyboard.up("Enter")
    press(page, "Escape", "ArrowRight")
    expect(page.locator("#tick")).to_have_text("1")
    field.seek(0)
    rows, columns = np.nonzero(field["quanta"])
    assert columns.mean() < 20
    assert rows.mean() > 36
    assert np.ptp(rows) > np.ptp(columns) + 12


def test_controls_keep_their_keys(page, show):
    field = small_field()
    show(field)
    page.get_by_label("tension", exact=True).focus()
    press(page, "Space")
    expect(page.locator(".marks i[title^=configure]")).to_have_count(1)
    assert field.settings.tension

    page.get_by_label("Colour").focus()
    press(page, "ArrowDown", "ArrowDown")
    expect(page.get_by_label("Colour")).to_be_focused()
    assert page.get_by_label("Colour").evaluate("(list) => list.selectedIndex") == 2

    page.get_by_role("button", name="slice", exact=True).focus()
    press(page, "Space")
    page.locator("#position").focus()
    press(page, *["ArrowRight"] * 3)
    expect(page.locator(".slicer output").first).to_have_text("15")

    page.get_by_role("button", name="Export").focus()
    press(page, "Space", "ArrowDown", "ArrowDown")
    expect(page.locator("#export button").nth(1)).to_be_focused()
    press(page, "Escape")
    assert field.tick == 0

    page.click("nav >> text=orbit")  # a button that was clicked does not keep Space
    press(page, "Space")
    expect(page.locator("#play")).to_have_attribute("data-playing", "1")


def test_everything_fits_a_phone(page, show):
    page.set_viewport_size({"width": 390, "height": 740})
    show(small_field())
    page.click("header >> text=slice")
    page.click("[aria-label=Inspector]")
    expect(page.locator("#position")).to_be_visible()
    for control in page.locator(":is(header, nav, footer, .slicer) :is(button, select, input):visible").all():
        expect(control).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#strands")).to_be_in_viewport()
    assert page.locator("#timeline").bounding_box()["width"] > 340
    picture = page.locator("#picture").bounding_box()
    assert picture["width"] == 390
    assert picture["height"] > 270


def test_a_quick_drag_of_the_eraser_leaves_no_gaps(page, show):
    pulse = hl.Pulse(start="empty")
    side = pulse.side
    pulse.apply(hl.Paint((side / 2, side / 2), side))
    show(pulse)
    page.click("header >> text=flat")
    page.click("nav >> text=erase")
    page.get_by_label("radius").fill("2")
    press(page, "Enter")
    page.mouse.move(230, 300)
    page.mouse.down()
    page.mouse.move(570, 300)
    page.mouse.up()
    press(page, "ArrowRight")
    expect(page.locator("#tick")).to_have_text("1")
    pulse.seek(0)
    erased = np.flatnonzero((pulse["state"] == 0).any(axis=0))
    assert len(erased) > side / 3
    assert (np.diff(erased) == 1).all()


def test_epochs_are_marked_on_the_timeline(page, show):
    pulse = hl.Pulse(level=4)
    while pulse.epoch != "physical":
        pulse.step()
    began = pulse.tick
    pulse.step(5)
    show(pulse)
    expect(page.locator(".epochs button")).to_have_text(["pinpoint", "nova", "physical"])
    page.click(".epochs >> text=physical")
    expect(page.locator("#tick")).to_have_text(str(began))
