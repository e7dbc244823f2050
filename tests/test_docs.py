"""The manual's examples run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import hopfloom as hl
from hopfloom import cli
from hopfloom.scenes.catalogue import catalogue

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
COMMAND = re.compile(r"^(?:    )?hopfloom ((?:serve|run|story|sweep|render|export|weave) .*)", re.MULTILINE)


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def blocks(language):
    return [pytest.param(block, id=page.name) for page in PAGES for block in blocks_of(page, language)]


def save_named_files(page, suffix):
    for name, text in re.findall(
        rf"Save this as `(\S*\.{suffix})`.*?```{suffix}\n(.*?)```", page.read_text("utf-8"), re.DOTALL
    ):
        Path(name).write_text(text, "utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page, "python")], ids=lambda p: p.name)
def test_python_examples(page, gl, tmp_path, monkeypatch):
    """A page's blocks run in order and share their names, as they would in a reader's notebook."""
    monkeypatch.chdir(tmp_path)
    for other in PAGES:
        save_named_files(other, "law")
    shutil.copy(ROOT / "tests/data/curves/ca-only.pdb", "1j85.pdb")  # our own knotted chain stands in for the protein
    names = {}
    for code in blocks_of(page, "python"):
        exec(code, names)
        assert names["hl"] is hl
        assert {path.name for path in tmp_path.iterdir()} >= set(re.findall(r'"(\w+\.[a-z]+)"\)', code))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if COMMAND.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_commands(page, tmp_path, monkeypatch):
    """A viewer would not end, and some sweeps take long or need the reader's own files, so those are only parsed."""
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    save_named_files(page, "toml")
    for words in (shlex.split(line, comments=True) for line in COMMAND.findall(text)):
        if words[0] == "serve" or page.name in ("sweeps.md", "laws.md"):
            assert cli._parser().parse_args(words).command
        else:
            assert cli.main(words) == 0


@pytest.mark.parametrize("text", blocks("json"))
def test_palette_examples(text):
    assert hl.Palette.from_json(text)


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
            linked = page.parent / (target or page.name)
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], (page.name, anchor)


def test_the_manual_has_every_scene_and_every_public_name():
    gallery, reference = ((ROOT / "docs" / name).read_text("utf-8") for name in ("gallery.md", "reference.md"))
    assert [s["name"] for s in catalogue() if s["about"] not in gallery] == [], "run tools/make_gallery.py"
    assert [name for name in hl.__all__ if getattr(hl, name) and not re.search(rf"hl\.{name}\b", reference)] == []


@pytest.mark.parametrize("text", blocks("toml"))
def test_scene_examples(text, tmp_path):
    (tmp_path / "scene.toml").write_text(text, "utf-8")
    world = hl.open(tmp_path / "scene.toml")
    world.seek(world.notes.ticks)
    assert any(world.books().values())
