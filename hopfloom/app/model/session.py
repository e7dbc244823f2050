"""A world that is open in the viewer."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from hopfloom.core.world import Notes, World
from hopfloom.render.style import colour_names, style_of
from hopfloom.render.view import CAMERA, View, still_valid, view_of

FRAMING = (*CAMERA, "picked")  # the view's options that suit only what is in the box


class Session:
    """A world with its view, and the count of its edits by which the viewer knows that it is unsaved."""

    def __init__(
        self, name: str, world: World[Any], overrides: Mapping[str, Any] | None = None, view: View | None = None
    ) -> None:
        """`name` is that of its scene or its file. Only a built-in scene has `overrides`, even if there are none."""
        self.name, self.world, self.overrides = name, world, overrides
        self._view = view or self.home_view
        self.edits = 0  # made in the viewer, undoing included
        self.saved_edits = 0  # how many of them the user has saved
        # For each edit that changed the caption and the framing, by its depth in the undo stack: those to switch to on
        # undo or redo.
        self._presentations: dict[int, tuple[Notes, dict[str, Any]]] = {}

    @property
    def view(self) -> View:
        """A change of law, or a seek across one, can take away the colouring that is on show."""
        style, view = style_of(self.world), self._view
        if type(view) is not style.view or not {view.color, view.beside} <= {None, *colour_names(self.world)}:
            self._view = style.view.from_keys(still_valid(self.world, vars(view)))
        return self._view

    @view.setter
    def view(self, view: View) -> None:
        self._view = view

    @property
    def home_view(self) -> View:
        """The view that the scene asks for."""
        return view_of(self.world, notes=still_valid(self.world, self.world.notes.view))

    @property
    def built_in(self) -> bool:
        return self.overrides is not None

    @property
    def unsaved(self) -> bool:
        return self.edits != self.saved_edits

    @property
    def state(self) -> object:
        """A cache key for all that `copy` gives: the edits, the ticks and the view."""
        return self.edits, self.world.tick, self.world.last_tick, self.view

    @property
    def opens_playing(self) -> bool:
        """A saved run opens paused at any tick, and so does a world that a program has already stepped."""
        return self.built_in or not (self.world.tick or self.world.history.keyframes.latest(0).from_file)

    def edit(self, change: Callable[[], None]) -> None:
        depth = self._undo_depth
        change()
        self._presentations = {at: kept for at, kept in self._presentations.items() if at <= depth}
        self.edits += 1

    def undo(self) -> None:
        self.world.undo()
        self._swap_presentation(self._undo_depth + 1)
        self.edits += 1

    def redo(self) -> None:
        self.world.redo()
        self._swap_presentation(self._undo_depth)
        self.edits += 1

    def present_anew(self, title: str, about: str) -> None:
        """The last edit replaced the scene, so replace its caption and its framing too, until that edit is undone."""
        view = {key: value for key, value in self.world.notes.view.items() if key not in FRAMING}
        notes = dataclasses.replace(self.world.notes, title=title, about=about, view=view)
        framed = view_of(self.world, notes=still_valid(self.world, view))
        self._presentations[self._undo_depth] = notes, {key: getattr(framed, key) for key in FRAMING}
        self._swap_presentation(self._undo_depth)

    @property
    def _undo_depth(self) -> int:
        return len(self.world.history.done)

    def _swap_presentation(self, depth: int) -> None:
        if depth in self._presentations:
            notes, framing = self._presentations[depth]
            self._presentations[depth] = self.world.notes, {key: getattr(self.view, key) for key in FRAMING}
            self.world.notes, self.view = notes, self.view.replace(framing)

    def copy(self) -> World[Any]:
        """The world as it is now, which opens with this view, for another thread to work on."""
        twin = self.world.fork()
        twin.notes = dataclasses.replace(twin.notes, view=self.view.plain())
        return twin
