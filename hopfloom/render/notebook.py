"""How a world shows itself in a notebook."""

import base64
import io
from html import escape
from typing import Any

from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World
from hopfloom.render.canvas import Canvas
from hopfloom.render.view import view_of

SIZE = (640, 400)


def html_summary(world: World[Any]) -> str:
    """HTML: a picture of this tick, beside the ledger."""
    with world.lock:
        try:
            with Canvas() as canvas, io.BytesIO() as jpeg:
                canvas.draw(world, view_of(world), SIZE, fine=True).save(jpeg, "JPEG", quality=90, subsampling=0)
                picture = f'<img src="data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}">'
        except HopfloomError as error:
            picture = f"<p>{escape(str(error))}</p>"
        rows = "".join(f"<tr><td>{name}</td><td>{value:,}</td></tr>" for name, value in world.books().items())
        caption = escape(f"{world.notes.title}: {world.grid}, at tick {world.tick}")
    table = f"<table><caption>{caption}</caption>{rows}</table>"
    return f'<div style="display:flex;flex-wrap:wrap;gap:1em;align-items:start">{picture}{table}</div>'
