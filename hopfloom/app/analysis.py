"""Names and links the strands on a thread of its own, so that playback never waits for it."""

import base64
import io
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from PIL import Image

from hopfloom.errors import HopfloomError
from hopfloom.knots.strands import Topology
from hopfloom.render.strands import strand_colours
from hopfloom.render.style import Colours
from hopfloom.worlds.world import World

MOST_LISTED, MOST_MAPPED = 10, 256
MAP_SIDE = 152
PANEL, UNLINKED, POSITIVE, NEGATIVE = np.array([(9, 11, 19), (30, 35, 54), (255, 154, 60), (106, 150, 255)])


class Analyst:
    def __init__(self) -> None:
        self.on_done: Callable[[], object] = lambda: None
        self._worker = ThreadPoolExecutor(1)
        self._job: Future[dict[str, Any]] | None = None
        self._subject: object = None
        self._report: dict[str, Any] = {}

    def report(self, world: World[Any], topology: Topology) -> dict[str, Any]:
        """The latest finished report. It is marked `stale` while that is of other strands than these."""
        if self._job and self._job.done():
            self._report, self._job = self._job.result(), None
        subject = id(world), [(strand.nodes[0], strand.spins.tobytes()) for strand in topology.strands]
        if self._job is None and subject != self._subject:
            self._subject, self._job = subject, self._worker.submit(_study, topology, strand_colours(world, topology))
            self._job.add_done_callback(lambda _: self.on_done())
        return {**self._report, "stale": self._job is not None}


def _study(topology: Topology, colours: Colours) -> dict[str, Any]:
    strands = topology.strands
    report: dict[str, Any] = {"summary": topology.summary}
    if len(strands) <= MOST_LISTED:
        report["strands"] = [[f"#{bytes(colour).hex()}", s.label] for colour, s in zip(colours, strands, strict=True)]
    try:
        if len(strands) > 1 and strands[0].grid.dimensions == 3:
            report["linking"] = topology.total_linking
            report["largest"] = int(abs(topology.linking).max())
            report["matrix"] = _heat_map(topology, colours) if len(strands) <= MOST_MAPPED else None
    except HopfloomError as error:
        report["summary"] += f"; {error}"
    return report


def _heat_map(topology: Topology, colours: Colours) -> str:
    """A PNG with a cell for each pair, and a strip of each strand's own colour along the top and the left."""
    linking, cell = topology.linking[..., None], max(1, MAP_SIDE // len(colours))
    cells = UNLINKED + (np.where(linking > 0, POSITIVE, NEGATIVE) - UNLINKED) * abs(linking) / max(
        1, abs(linking).max()
    )
    cells, strip = cells.repeat(cell, axis=0).repeat(cell, axis=1), colours.repeat(cell, axis=0)
    if cell >= 6:
        cells[::cell] = cells[:, ::cell] = PANEL
    width = len(strip) // 20 + 1
    pixels = np.full((2 * width + len(strip),) * 2 + (3,), PANEL, np.uint8)
    pixels[2 * width :, 2 * width :] = cells
    pixels[:width, 2 * width :], pixels[2 * width :, :width] = strip, strip[:, None]
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
