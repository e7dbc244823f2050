from dataclasses import dataclass

from hopfloom.actions.region import Region
from hopfloom.worlds.edits import Edit
from hopfloom.worlds.field import Field, matter


@dataclass(frozen=True)
class Clear(Region):
    """Leaves vacuum in a region, by default the whole field."""

    def resolve(self, world: Field) -> Edit:
        return world.patch(None if self.everywhere else self.nodes(world.grid), matter(0, 0))
