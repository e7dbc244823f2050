"""The viewer's law editor, in a real browser."""

from browser import served
from playwright.sync_api import expect
from test_web import Tab

from hopfloom.laws.settings import built_in_text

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
