"""Redraws the pictures of docs/skin.md, docs/gas.md and docs/pulse.md.

python tools/make_world_pictures.py

examples/viscosity.py draws the gas's plot of sound and viscosity.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL import Image, ImageDraw

import hopfloom as hl
from hopfloom.render.canvas import Canvas
from hopfloom.render.view import view_of
from hopfloom.scenes.loader import read

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
SKIN_TICKS = {
    **{"comets": 100, "redshift": 450, "vacuum-core": 150, "cold-matter": 40, "deadlock-mirror": 230},
    **{"bottleneck": 350, "engine-bell": 450, "nozzle-wall": 300, "accretion": 300, "unwinding": 160},
    **{"synthetic-electron": 150, "stellar-core": 280, "filament-electron": 250, "filament-under-fire": 280},
    **{"shell": 150, "filament": 250, "atmosphere": 40, "deep-ocean": 180},
}
GAS_SCENES = ("slab", "shadow", "jets", "waves", "blast", "pinwheel", "crystal", "drops")

Pane = tuple[str, hl.World, dict[str, object]]  # a label, a world at the tick to draw, and view options


def at(scene: str, tick: int) -> hl.World:
    world = hl.open(scene)
    world.seek(tick)
    return world


def pulse_panes() -> Iterator[Pane]:
    life, whole = hl.open("life"), {"mode": "flat", "zoom": 1, "pan": (0, 0)}
    stages = {120: "pinpoint", 260: "pinpoint", 291: "nova", 400: "the web", 600: "spirals"}
    for tick, stage in (stages | {1000: "mergers", 1540: "horizons", 1880: "the last well"}).items():
        life.seek(tick)
        yield f"{stage}, tick {tick}", life, {**whole, "center": tick > 1500}
    for tick, color, zoom in ((600, "motion", 1), (600, "density", 1), (60, "phase", 4)):
        life.seek(tick)
        yield f"color = {color}", life, {**whole, "color": color, "zoom": zoom}
    life.seek(1000)
    overlays = dict.fromkeys(("rings", "crystals", "strings", "center"), True)
    yield "rings, crystals and strings", life, {**whole, **overlays, "zoom": 2}


def sheet(name: str, columns: int, size: tuple[int, int], panes: Iterable[Pane]) -> None:
    pictures = []
    with Canvas() as canvas:
        for label, world, options in panes:
            pictures.append(canvas.draw(world, view_of(world, options), size, fine=True))
            ImageDraw.Draw(pictures[-1]).text((8, 6), label, "white", font_size=14, stroke_width=2, stroke_fill="black")
    whole = Image.new("RGB", (size[0] * columns, size[1] * len(pictures) // columns))
    for number, picture in enumerate(pictures):
        whole.paste(picture, (number % columns * size[0], number // columns * size[1]))
    whole.save(PICTURES / name, quality=80, optimize=True)


sheet("comets.jpg", 1, (900, 520), [("", at("comets", 100), {})])
sheet("skin-scenes.jpg", 6, (200, 200), ((name, at(name, tick), {"mode": "flat"}) for name, tick in SKIN_TICKS.items()))
sheet("gas-scenes.jpg", 4, (400, 300), ((name, at(name, read(name)["cover_tick"]), {}) for name in GAS_SCENES))
sheet("pulse-torus.jpg", 1, (1200, 800), [("", at("life", 600), {"center": True, "zoom": 1.1})])
sheet("pulse-epochs.jpg", 4, (320, 320), pulse_panes())
