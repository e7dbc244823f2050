"""What every reader gives: frames of chains, perhaps in a periodic box."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.core.grid import Points

Integers = NDArray[np.int64]


class Chain(NamedTuple):
    """One curve of one frame. Its points are finite, but may repeat, and may be fewer than three."""

    name: str  # the file's chain or molecule id, or else "1", "2" and so on
    points: Points  # shape (n, 3), in order
    closed: bool | None = None  # None unless the format itself says so
    numbers: Integers | None = None  # the file's own residue or atom numbers


class Box(NamedTuple):
    """A box that may be slanted, and periodic along only some of its edges."""

    vectors: Points  # an edge in each row
    inverse: Points  # turns a vector into multiples of the edges, and gives 0 along an edge that is not periodic

    def shortest(self, vectors: Points) -> Points:
        """The minimum image of each vector."""
        return vectors - np.rint(vectors @ self.inverse) @ self.vectors


class Frame(NamedTuple):
    """Chains as a file holds them, before they are unwrapped."""

    chains: list[Chain]
    box: Box | None = None
    wrapped: bool = True  # False if the format says that the coordinates are already unwrapped
    undivided: bool = False  # there is one run of beads, and nothing says where a molecule ends
    gaps: bool = True  # whether such a run may lack beads, as a protein's trace may and a simulation may not


def numbered(curves: Iterable[Points]) -> list[Chain]:
    """Chains named "1", "2" and so on."""
    return [Chain(str(number), curve) for number, curve in enumerate(curves, 1)]


def lengths(vectors: Points) -> NDArray[np.float64]:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def step_lengths(points: Points, box: Box | None = None) -> NDArray[np.float64]:
    """The distance from each point but the last to the next one, or to its nearest image."""
    steps = points[1:] - points[:-1]
    return lengths(steps if box is None else box.shortest(steps))


def typical(values: NDArray[np.float64], share: float = 0.5) -> float:
    """A quantile of the values above 0, by default the median. It is several times as quick as NumPy's."""
    ordered = np.sort(values[values > 0])
    return float(ordered[int(share * (len(ordered) - 1))]) if len(ordered) else 0.0


def is_ring(points: Points, box: Box | None = None, slack: float = 1.3) -> bool:
    """Whether the ends are about as near as neighbouring points are."""
    return bool(step_lengths(points[[0, -1]], box)[0] <= slack * typical(step_lengths(points, box), 0.9))
