"""The frames and chains of a name, a file or arrays, each marked as closed, open or in doubt."""

import logging
import numbers
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfloom.base.errors import HopfloomError, blaming, refusal
from hopfloom.base.parameters import Domain, Flag, Whole
from hopfloom.base.paths import located, looks_like_a_path
from hopfloom.knots import names
from hopfloom.knots.ends import looks_closed
from hopfloom.knots.geometry import require_within_limits
from hopfloom.knots.readers import Chain, chains_of_arrays, read_frames

CurveSpec = str | os.PathLike[str] | ArrayLike | Sequence[ArrayLike]

FRAME = Whole(0, 10**12)
CHAINS_LISTED = 12


class ChainName(Domain):
    """A chain's letter or a molecule's number, as text."""

    def check(self, name: str, value: Any) -> str:
        if isinstance(value, bool) or not isinstance(value, str | numbers.Integral):
            raise refusal(name, 'the name of a chain, such as "A" or 2', value)
        return str(value).strip()


def is_file(spec: CurveSpec) -> bool:
    if isinstance(spec, str):
        return not names.is_name(spec) and looks_like_a_path(spec)
    return isinstance(spec, os.PathLike)


def blaming_file(spec: CurveSpec) -> AbstractContextManager[None]:
    return blaming(str(spec)) if is_file(spec) else nullcontext()


def listed(chains: list[Chain]) -> str:
    return ", ".join(chain.name for chain in chains[:CHAINS_LISTED]) + ", …" * (len(chains) > CHAINS_LISTED)


def frames(
    spec: CurveSpec, frame: int | None, chain: str | int | None, box: Any, closed: bool | None, stacked: bool = True
) -> Iterator[tuple[int, list[Chain]]]:
    """Each frame's number and chains, or those of one frame. `Chain.closed` is None only where it is in doubt.

    If `stacked`, an array of shape (frames, n, 3) is a trajectory, and not the curves of a link.
    """
    frame = None if frame is None else FRAME.check("frame", frame)
    chain = None if chain is None else ChainName().check("chain", chain)
    closed = None if closed is None else Flag().check("closed", closed)
    seen_open: set[tuple[str, int]] = set()  # the ends of an open chain may meet in a later frame

    def marked(found: Chain) -> Chain:
        if closed is not None or found.closed is not None:
            return found if closed is None else found._replace(closed=closed)
        key = found.name, len(found.points)
        verdict = key not in seen_open and looks_closed(found.points)
        if verdict is False:
            seen_open.add(key)
        return found._replace(closed=verdict)

    number = -1
    for number, chains in enumerate(_read(spec, box, stacked)):
        with blaming_file(spec):
            chosen = [marked(found) for found in chains if chain in (None, found.name)]
            if frame not in (None, number):
                continue
            if not chosen:
                raise HopfloomError(f"frame {number} has no chain {chain!r}; its chains are {listed(chains)}")
            require_within_limits(1, max(len(found.points) for found in chosen))
        yield number, chosen
        if frame is not None:
            return
    if frame is not None or number < 0:
        with blaming_file(spec):
            raise HopfloomError(f"there is no frame {frame or 0:,}; there are {number + 1:,}, counted from 0")


def one_frame(
    spec: CurveSpec, frame: int | None, chain: str | int | None, box: Any, closed: bool | None
) -> list[Chain]:
    """The chains of a frame. By default it is the first, and a note says so if there are more."""
    found = frames(spec, frame, chain, box, closed, stacked=frame is not None)
    _, chains = next(found)
    if next(found, None):
        logging.getLogger("hopfloom").warning("%s: took the first of several frames; choose another with frame=", spec)
    return chains


def _read(spec: CurveSpec, box: Any, stacked: bool) -> Iterator[list[Chain]]:
    if isinstance(spec, str | os.PathLike) and is_file(spec):
        return read_frames(located(spec), box)
    if isinstance(spec, str):
        return iter([[Chain(str(number), curve, True) for number, curve in enumerate(names.by_name(spec), 1)]])
    is_trajectory = stacked and isinstance(spec, np.ndarray) and spec.ndim == 3
    return (chains_of_arrays(given, box) for given in (np.asarray(spec) if is_trajectory else [spec]))
