"""Closed curves from the first frame of a file."""

import logging
from pathlib import Path

from hopfloom.errors import HopfloomError, blaming
from hopfloom.knots.closing import close, is_closed
from hopfloom.knots.geometry import from_arrays
from hopfloom.knots.readers import read_frames
from hopfloom.worlds.grid import Points

log = logging.getLogger("hopfloom")


def read(path: Path) -> list[Points]:
    frames = read_frames(path)
    chains = next(frames)
    if next(frames, None):
        log.warning("%s: took the first of its frames", path)
    with blaming(str(path)):
        curves = from_arrays([chain.points for chain in chains])
        gaps = [k for k, c in enumerate(chains, 1) if not (is_closed(c.points) if c.closed is None else c.closed)]
        if gaps and len(curves) > 1:
            raise HopfloomError(
                f"curve {gaps[0]} of {len(curves)} is open, and an open link has no type; join its ends"
            )
        if gaps:
            curves[0], note = close(curves[0])
            log.warning("%s: %s", path, note)
        return curves
