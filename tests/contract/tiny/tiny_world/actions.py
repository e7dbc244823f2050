from dataclasses import dataclass
from typing import Annotated

import hopfloom as hl


@dataclass(frozen=True)
class Invert(hl.Action):
    """Turns light into dark."""

    register: Annotated[str, hl.Text(), "The register to invert."] = "ink"

    def resolve(self, world):
        return world.patch(None, {self.register: ~world[self.register]})
