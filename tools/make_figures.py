"""Redraws the pictures of the README, by running its code, and those of docs/figures.md.

python tools/make_figures.py PROTEIN

PROTEIN is the file of the Protein Data Bank's entry 1J85, which is not part of this project.
"""

import contextlib
import re
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image

import hopfloom as hl

ROOT = Path(__file__).resolve().parents[1]
PICTURES = ROOT / "docs" / "pictures"
PAPER = {"style": "solid", "background": "white"}


def run_readme() -> None:
    text = (ROOT / "README.md").read_text("utf-8")
    for name, law in re.findall(r"Save this as `(\S*)`.*?```law\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(law, "utf-8")
    exec("".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    for name in re.findall(r"docs/pictures/([\w.]+)", text):
        if Path(name).exists():
            shutil.copy(name, PICTURES)


def row(name: str, size: tuple[int, int], *panes: tuple[object, dict[str, object]]) -> None:
    whole = Image.new("RGB", (size[0] * len(panes), size[1]))
    for number, (subject, view) in enumerate(panes):
        hl.screenshot(subject, "pane.png", size, **view)
        whole.paste(Image.open("pane.png"), (number * size[0], 0))
    whole.save(PICTURES / name, quality=90, subsampling=0, optimize=True)


def draw_rows() -> None:
    smash, rings = hl.open("smash"), hl.Field()
    smash.seek(90)
    rings.apply(hl.Weave("borromean"))
    coloured, wide = {"color": "strand"}, {"zoom": 1.4}
    row("styles.jpg", (400, 380), (rings, coloured), (rings, coloured | PAPER), (smash, wide), (smash, wide | PAPER))
    legends, protein = {**PAPER, "colorbar": True, "axes": True}, ("1j85.pdb", {**PAPER, "colorbar": True})
    slanted = {"normal": (0, -1, 3), "cmap": "magma", "clim": (0, 1000), "zoom": 1.15, "caption": "Heat at tick {tick}"}
    surface = {"level": 150, "zoom": 1.3, "caption": "Where the heat is 150"}
    row("figures.jpg", (560, 480), (smash, legends | slanted), (smash, legends | surface), protein)


with tempfile.TemporaryDirectory() as folder:
    shutil.copy(sys.argv[1], Path(folder, "1j85.pdb"))
    with contextlib.chdir(folder):
        run_readme()
        draw_rows()
