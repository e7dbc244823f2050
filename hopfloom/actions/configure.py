from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from hopfloom.errors import refusal
from hopfloom.parameters import Kind
from hopfloom.worlds.edits import Action, Edit
from hopfloom.worlds.kinds import KINDS
from hopfloom.worlds.world import World


class Settings(Kind):
    def check(self, name: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise refusal(name, "a table, such as {dissipation = 4}", value)
        return dict(value)


@dataclass(frozen=True)
class Configure(Action):
    """`world.configure` as an action, so that a scene or a schedule can change the settings."""

    worlds = tuple(KINDS)

    settings: Annotated[dict[str, Any], Settings(), "The settings that change, with their new values."]

    def resolve(self, world: World[Any]) -> Edit:
        return world.reconfigured(self.settings)
