"""A world that is open in the viewer."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from hopfloom.files.formats import formats_for
from hopfloom.render.view import View, view_of
from hopfloom.worlds.world import World


class Session:
    def __init__(
        self, name: str, world: World[Any], overrides: Mapping[str, Any] | None = None, view: View | None = None
    ) -> None:
        """`name` is that of its scene or its file. Only a built-in scene has `overrides`, even if there are none."""
        self.name, self.world, self.overrides = name, world, overrides
        self.view = view or view_of(world)
        self.exports = formats_for(world)  # asked once, since a pulse copies all its bodies to answer
        self.edits = 0  # made in the viewer, undoing included
        self.saved_edits = 0  # how many of them the user has saved
        self.strands_seen: tuple[int, int] | None = None  # the tick of the last count, and that count
        self.cuts: dict[int, int] = {}  # ticks seen with fewer strands, each with the tick that was seen before it

    @property
    def built_in(self) -> bool:
        return self.overrides is not None

    @property
    def unsaved(self) -> bool:
        return self.edits != self.saved_edits

    def copy(self) -> World[Any]:
        """The world as it is now, which opens with this view, for another thread to work on."""
        twin = self.world.fork()
        twin.notes = dataclasses.replace(twin.notes, view=self.view.plain())
        return twin
