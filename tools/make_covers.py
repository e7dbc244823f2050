"""Draws the gallery's picture of each built-in scene, or of those named: `python tools/make_covers.py [SCENE ...]`."""

import sys

import hopfloom as hl
from hopfloom.app.library import COVERS
from hopfloom.render.canvas import Canvas
from hopfloom.render.view import view_of
from hopfloom.scenes.loader import BUILT_IN, read

with Canvas() as canvas:
    for name in sys.argv[1:] or BUILT_IN:
        world = hl.open(name)
        world.seek(read(name).get("cover_tick", world.notes.ticks // 2))
        canvas.draw(world, view_of(world), (400, 250), fine=True).save(
            COVERS / f"{name}.jpg", quality=86, optimize=True
        )
