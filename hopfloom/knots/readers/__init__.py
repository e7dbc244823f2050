"""Reads chains of points from curve files and arrays. `formats` picks the reader, and `periodic` unwraps its frames."""

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError, blaming, refusal
from hopfloom.knots.geometry import require_within_limits
from hopfloom.knots.readers import formats, periodic
from hopfloom.knots.readers.chains import Box, Chain, Frame, numbered
from hopfloom.knots.readers.jumps import refuse_jumps
from hopfloom.knots.readers.particles import split_molecules

__all__ = ["Chain", "chains_of_arrays", "read_frames"]


def read_frames(path: Path, box: Any = None) -> Iterator[list[Chain]]:
    """The chains of each frame of a file, read lazily. There is at least one frame, with at least one chain.

    Args:
        path: The file, which may be compressed.
        box: The periodic box, in place of any that the file declares: one length, three, or three vectors. 0 means
            none.
    """
    given = None if box is None else periodic.parse_box(box)
    with contextlib.closing(formats.frames(path)) as frames:
        for number in itertools.count():
            # Values that are not finite are refused, so NumPy need not warn of them.
            with blaming(f"{path}: frame {number}" if number else str(path)), np.errstate(all="ignore"):
                if (frame := next(frames, None)) is None and number:
                    return
                chains = _finished(frame or Frame([]), given)
            yield chains


def chains_of_arrays(given: Any, box: Any = None) -> list[Chain]:
    """The chains of one array of shape (n, 3), or of a list of such arrays. `box` is as for `read_frames`."""
    wanted = "a name, a file, an array of shape (n, 3) or a list of such arrays"
    try:
        listed = [given] if np.ndim(given[0]) == 1 else given
        require_within_limits(len(listed), sum(map(len, listed)))
        curves = [np.array(curve, float) for curve in listed]
    except HopfloomError:
        raise
    except (TypeError, ValueError, LookupError, OverflowError) as error:
        raise refusal("curves", wanted, given) from error
    if any(curve.ndim != 2 or curve.shape[1] != 3 or not len(curve) for curve in curves):
        raise refusal("curves", wanted, given)
    with np.errstate(all="ignore"):
        return _finished(Frame(numbered(curves)), None if box is None else periodic.parse_box(box))


def _finished(frame: Frame, given: Box | None) -> list[Chain]:
    """The frame's chains, checked and unwrapped."""
    if not frame.chains:
        raise HopfloomError("it holds no curve of three or more points")
    require_within_limits(len(frame.chains), sum(len(chain.points) for chain in frame.chains))
    for chain in frame.chains:
        if not (abs(chain.points) < 1e100).all():
            raise HopfloomError(f"curve {chain.name} has a coordinate that is not a finite number")
    if given is not None:
        frame = frame._replace(box=given, wrapped=True)
    chains = frame.chains
    if frame.undivided:
        chains = split_molecules(chains[0], frame.box, frame.gaps)
    if frame.box is not None:
        if not frame.box.inverse.any():
            return chains  # the box is said not to be periodic
        chains = periodic.unwrap(chains, frame.box, frame.wrapped)
    for chain in chains:
        refuse_jumps(chain, has_box=frame.box is not None)
    return chains
