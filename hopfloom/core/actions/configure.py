from dataclasses import dataclass
from typing import Annotated, Any, Self

from hopfloom.base.parameters import Table
from hopfloom.base.paths import confined_to
from hopfloom.core.edits import Action, Edit
from hopfloom.core.world import World


@dataclass(frozen=True)
class Configure(Action):
    """`world.configure` as an action, so that a scene or a schedule can change the settings."""

    settings: Annotated[dict[str, Any], Table(), "The settings that change, with their new values."]

    def self_contained(self, world: World[Any]) -> Self:
        return self.replace({"settings": world.settings_type.inlined(self.settings)})

    def resolve(self, world: World[Any]) -> Edit:
        with confined_to():  # one from a saved run is someone else's
            return world.reconfigured(self.settings)
