"""Redraws the covers of the scenes that are named, or all and the README's animation, and rewrites docs/gallery.md.

python tools/make_gallery.py [SCENE ...]
"""

import sys
from pathlib import Path

import hopfloom as hl
from hopfloom.app.model.library import shelves
from hopfloom.render.canvas import Canvas
from hopfloom.render.view import view_of
from hopfloom.scenes.catalogue import BUILT_IN
from hopfloom.scenes.loader import read

DOCS = Path(__file__).parents[1] / "docs"
HEAD = """# Gallery

Every built-in scene, as the viewer's gallery shows it. Open one with `hopfloom serve NAME` or `hl.open("NAME")`.
Each is a short TOML file in the `scenes` folder of its [kind of world](../hopfloom/worlds),
to copy for [one of your own](scenes.md).
"""

with Canvas() as canvas:
    for name in sys.argv[1:] or BUILT_IN:
        world = hl.open(name)
        world.seek(read(name).get("cover_tick", world.notes.ticks // 2))
        view = view_of(world)
        if view.mode == "flat" and "zoom" not in world.notes.view:  # cropped, so that it fills the cover
            view = view.replace({"zoom": max(1, 1.6 * world.grid.extent[1] / world.grid.extent[0])})
        cover = canvas.draw(world, view, (400, 250), fine=True)
        cover.save(BUILT_IN[name].with_suffix(".jpg"), quality=86, optimize=True)

lines = [HEAD]
for title, scenes in shelves().items():
    lines += [f"## {title}\n\n| | scene |\n|---|---|"]
    for scene in scenes:
        name, picture = scene["name"], f"../hopfloom/worlds/{scene['kind']}/scenes/{scene['name']}.jpg"
        lines += [f"| ![]({picture}) | **{scene['title']}**, `{name}`. {scene['about']} |"]
    lines += [""]
(DOCS / "gallery.md").write_text("\n".join(lines), encoding="utf-8")

if not sys.argv[1:]:
    crash_and_rewind = [*range(24, 124, 3), *range(124, 24, -10)]
    hl.movie(hl.open("smash"), DOCS / "pictures" / "smash.gif", crash_and_rewind, (560, 315), fps=14, zoom=1.65)
