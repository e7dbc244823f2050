import os
from collections.abc import Mapping
from typing import Any

from hopfloom.errors import refusal
from hopfloom.render.view import view_of
from hopfloom.scenes.loader import load
from hopfloom.worlds.world import World


def open(source: str | os.PathLike[str], overrides: Mapping[str, Any] | None = None) -> World[Any]:
    """A world from a scene's name or file. An override names its table or action: `{"throw.quanta": 10}`."""
    if not isinstance(overrides, Mapping | None):
        raise refusal("overrides", "a dict, such as {'throw.quanta': 10}", overrides)
    world = load(source, overrides or {})
    view_of(world)  # a mistake in [view] should show now, and not first when something is drawn
    return world
