"""Names and links the strands on a thread of its own, so that playback never waits for it."""

import base64
import io
import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World
from hopfloom.knots.strands import Topology
from hopfloom.render.palettes import hex_colour
from hopfloom.render.shapes import Colours
from hopfloom.render.strands import strand_colours

MOST_NUMBERED, MOST_LISTED, MOST_MAPPED, MOST_NAMED = 7, 10, 256, 1000  # strands
MOST_COILED = 8000  # points; beyond this the helicity takes too long to show beside playback
MAP_SIDE = 152
PANEL, UNLINKED, POSITIVE, NEGATIVE = np.array([(9, 11, 19), (30, 35, 54), (255, 154, 60), (106, 150, 255)])


_WORKER = ThreadPoolExecutor(1)


class Analyst:
    def __init__(self, on_done: Callable[[], object]) -> None:
        self._on_done = on_done
        self._job: Future[dict[str, Any]] | None = None
        self._subject: object = None
        self._next: Callable[[], dict[str, Any]] | None = None
        self._report: dict[str, Any] = {}

    def study(self, world: World[Any], found: Topology) -> None:
        if len(found.strands) > MOST_NAMED:
            self._subject, self._next = None, lambda: {"summary": "too many to name here"}
        elif (subject := [(strand.nodes[0], strand.shape_key) for strand in found.strands]) != self._subject:
            self._subject, self._next = subject, partial(_study, found, strand_colours(world, found))

    def report(self) -> dict[str, Any]:
        """The latest finished report. It is marked `stale` while a newer one is being worked out."""
        if self._job and self._job.done():
            self._report, self._job = self._job.result(), None
        if self._job is None and self._next:
            self._job, self._next = _WORKER.submit(self._next), None
            self._job.add_done_callback(lambda _: self._on_done())
        return {**self._report, "stale": self._job is not None}


def _study(topology: Topology, colours: Colours) -> dict[str, Any]:
    strands = topology.strands
    report: dict[str, Any] = {"summary": plainly(topology.summary)}
    if len(strands) <= MOST_LISTED:
        report["strands"] = [
            [hex_colour(colour), plainly(strand.label), f"{strand.length:,.0f}" * (not strand.charge)]
            for colour, strand in zip(colours, strands, strict=True)
        ]
    try:
        if strands and strands[0].grid.dimensions == 3:
            report["totals"] = {"length": f"{sum(strand.length for strand in strands):,.0f}"}
            if len(topology.nodes) <= MOST_COILED:
                report["totals"]["helicity"] = f"{round(topology.helicity, 1) + 0:,.1f}"
        if len(strands) > 1 and strands[0].grid.dimensions == 3:
            report["totals"]["total linking"] = f"{topology.total_linking:,}"
            report |= {"links": f"links: {plainly(topology.link_summary)}"} if topology.groups else {}
            report |= _heat_map(topology, colours) if len(strands) <= MOST_MAPPED else {}
    except HopfloomError as error:
        report["summary"] += f"; {error}"
    return report


def plainly(label: str) -> str:
    return re.sub(r"\b0_1\b", "unknot", label)


def _heat_map(topology: Topology, colours: Colours) -> dict[str, Any]:
    """A PNG with a cell for each pair, and a strip of each strand's own colour along the top and the left.

    The numbers go in its cells, or in a key to its colours where the cells are too small.
    """
    linking, cell = topology.linking, max(1, MAP_SIDE // len(colours))
    values, places = np.unique(linking, return_inverse=True)
    strengths = np.where(values, 0.45 + 0.55 * abs(values) / max(1, abs(values).max()), 0)[:, None]
    tints = UNLINKED + (np.where(values[:, None] > 0, POSITIVE, NEGATIVE) - UNLINKED) * strengths
    cells = tints[places.reshape(linking.shape)].repeat(cell, axis=0).repeat(cell, axis=1)
    strip = colours.repeat(cell, axis=0)
    if cell >= 6:
        cells[::cell] = cells[:, ::cell] = PANEL
    width = len(strip) // 20 + 1
    pixels = np.full((2 * width + len(strip),) * 2 + (3,), PANEL, np.uint8)
    pixels[2 * width :, 2 * width :] = cells
    pixels[:width, 2 * width :], pixels[2 * width :, :width] = strip, strip[:, None]
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    matrix = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    if len(colours) <= MOST_NUMBERED:
        numbers: dict[str, Any] = {"numbers": linking.ravel().tolist()}
    else:
        numbers = {"key": [[hex_colour(tint), int(value)] for tint, value in zip(tints, values, strict=True)]}
    return {"matrix": matrix, "margin": 2 * width / len(pixels), "rows": len(colours), **numbers}
