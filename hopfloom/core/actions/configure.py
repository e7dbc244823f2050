from dataclasses import dataclass
from typing import Annotated, Any

from hopfloom.base.parameters import Table
from hopfloom.core.edits import Action, Edit
from hopfloom.core.world import World


@dataclass(frozen=True)
class Configure(Action):
    """`world.configure` as an action, so that a scene or a schedule can change the settings."""

    settings: Annotated[dict[str, Any], Table(), "The settings that change, with their new values."]

    def resolve(self, world: World[Any]) -> Edit:
        return world.reconfigured(self.settings)
