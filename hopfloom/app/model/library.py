"""The worlds that the viewer has open, and those that it offers."""

import functools
import itertools
from typing import Any

from hopfloom.app.model.session import Session
from hopfloom.app.runtime.autosave import Autosaver
from hopfloom.core.registry import KINDS, skipping_broken
from hopfloom.render.style import Style, style_of
from hopfloom.scenes.catalogue import BUILT_IN, catalogue


def styles() -> dict[str, Style]:
    """The style of each kind, apart from any whose package is broken."""
    found = {}
    for name in KINDS:
        with skipping_broken():
            found[name] = style_of(KINDS[name])
    return found


@functools.cache
def shelves() -> dict[str, list[dict[str, Any]]]:
    """The built-in scenes as the gallery has them: by kind of world, with 3D before 2D."""
    found, scenes = dict[str, list[dict[str, Any]]](), catalogue()
    for (name, style), dimensions in itertools.product(styles().items(), (3, 2)):
        title, first = style.shelves.get(dimensions, (name.capitalize(), ""))
        for scene in sorted(scenes, key=lambda scene: scene["name"] != first):
            if (scene["kind"], scene["dimensions"]) == (name, dimensions):
                has_cover = BUILT_IN[scene["name"]].with_suffix(".jpg").exists()
                cover = f"covers/{name}/{scene['name']}.jpg" if has_cover else None
                found.setdefault(scene.get("shelf", title), []).append({**scene, "cover": cover})
    return found


class Library:
    def __init__(self, autosaver: Autosaver) -> None:
        self.autosaver = autosaver
        self.sessions: dict[str, Session] = {}
        self.built_in = {scene["name"]: scene["title"] for scenes in shelves().values() for scene in scenes}

    def add(self, session: Session) -> None:
        """Add a session. Built-in scenes that were only watched are closed, since they can be opened again."""
        if (old := self.sessions.get(session.name, session)) is not session:
            self.autosaver.set_aside(old)
        kept = {name: other for name, other in self.sessions.items() if other.edits or not other.built_in}
        self.sessions = kept | {session.name: session}

    def fresh_name(self, name: str) -> str:
        taken, number, fresh = {*BUILT_IN, *self.sessions}, 1, name
        while fresh in taken:
            number += 1
            fresh = f"{name} ({number})"
        return fresh

    def after(self, name: str) -> str:
        names = [*{**self.built_in, **self.sessions}]
        return names[(names.index(name) + 1) % len(names)]

    def yours(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "unsaved": session.unsaved}
            for name, session in self.sessions.items()
            if session.edits or not session.built_in
        ]
