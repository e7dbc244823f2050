"""What a kind of world supplies so that the cuts in its story have causes."""

from typing import NamedTuple, Protocol, Self, runtime_checkable

from hopfloom.core.grid import Points
from hopfloom.knots.strands import Strand
from hopfloom.stories.edits import NamedEdit
from hopfloom.stories.story import Cause


class Break(NamedTuple):
    """How a strand stopped being what it was."""

    point: Points | None  # where it broke, or None if nothing is left of it
    blame: dict[Cause, float]  # a weight for each cause, with the largest first


class Tracker(Protocol):
    """Follows a world's matter through a run. Each tick begins with `arrive` and ends with `depart`."""

    def copy_for(self, world: object) -> Self:
        """An independent tracker in the same state, which reads another world with the same past."""

    def arrive(self, edits: list[NamedEdit]) -> bool:
        """Take in a new tick and its edits. Returns False only if the strands are sure to be as they were."""

    def inspect(self, strand: Strand) -> Break:
        """What happened to a strand of the tick before, which is no longer there."""

    def release(self, strand: Strand, cause: Cause) -> None:
        """From now on, blame `cause` for the matter that this strand held."""

    def depart(self, strands: list[Strand] | None) -> None:
        """End the tick, with its closed strands, or with None if they are as they were."""


@runtime_checkable
class HasCauses(Protocol):
    """A world in which a cut strand leaves a track, along which it may close again, and debris that can be followed."""

    def tracker(self) -> Tracker: ...
