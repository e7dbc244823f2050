"""Redraws the pictures of the README and of docs/figures.md.

python tools/make_figures.py PROTEIN

PROTEIN is the file of the Protein Data Bank's entry 1J85, which is not part of this project.
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image

import hopfloom as hl

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
PAPER = {"style": "solid", "background": "white"}


def at(scene: str, tick: int) -> hl.World:
    world = hl.open(scene)
    world.seek(tick)
    return world


def row(name: str, size: tuple[int, int], *panes: tuple[object, dict[str, object]]) -> None:
    whole = Image.new("RGB", (size[0] * len(panes), size[1]))
    with tempfile.TemporaryDirectory() as folder:
        for number, (subject, view) in enumerate(panes):
            hl.screenshot(subject, path := Path(folder, "pane.png"), size, **view)
            whole.paste(Image.open(path), (number * size[0], 0))
    whole.save(PICTURES / name, quality=90, subsampling=0, optimize=True)


smash, rings, protein = at("smash", 90), hl.Field(), (sys.argv[1], {**PAPER, "colorbar": True})
rings.apply(hl.Weave("borromean"))
coloured, wide = {"color": "strand"}, {"zoom": 1.4}
row("styles.jpg", (400, 380), (rings, coloured), (rings, coloured | PAPER), (smash, wide), (smash, wide | PAPER))
legends = {**PAPER, "colorbar": True, "axes": True}
slanted = {"normal": (0, -1, 3), "cmap": "magma", "clim": (0, 1000), "zoom": 1.15, "caption": "Heat at tick {tick}"}
surface = {"level": 150, "zoom": 1.3, "caption": "Where the heat is 150"}
row("figures.jpg", (560, 480), (smash, legends | slanted), (smash, legends | surface), protein)
row("protein.jpg", (640, 440), protein)
row("knot.jpg", (640, 440), ("8_19", {**PAPER, "axes": True, "caption": "The knot 8_19"}))
row("law.jpg", (640, 440), (at("gray-scott", 6000), {"zoom": 1.15}))
row("vortex.jpg", (640, 440), (at("untying", 480), {"zoom": 1.7}))
