"""`Configure`, which changes a world's settings at a tick."""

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
        optional = {name for name, *_, default in world.settings_type.parameters() if default is None}
        # TOML has no null, so a scene writes false.
        given = {name: None if value is False and name in optional else value for name, value in self.settings.items()}
        return self.replace({"settings": world.settings_type.inlined(given)})

    def resolve(self, world: World[Any]) -> Edit:
        with confined_to():  # one from a saved run is someone else's
            return world.reconfigured(self.settings)
