"""The worlds that the viewer has open, and those that it offers."""

import functools
from pathlib import Path
from typing import Any

from hopfloom.app.autosave import Autosaver
from hopfloom.app.session import Session
from hopfloom.scenes.loader import BUILT_IN, catalogue

COVERS = Path(__file__).with_name("covers")
SHELVES = {("field", 3): "The loom", ("field", 2): "The skin", ("gas", 3): "The gas", ("pulse", 2): "The pulse"}
SHOWPIECES = ("smash", "comets", "jets", "life")


@functools.cache
def shelves() -> dict[str, list[dict[str, Any]]]:
    """The built-in scenes, as the gallery has them."""
    found: dict[str, list[dict[str, Any]]] = {title: [] for title in SHELVES.values()}
    for scene in sorted(catalogue(), key=lambda scene: scene["name"] not in SHOWPIECES):
        title = SHELVES.get((scene["kind"], scene["dimensions"])) or scene["kind"]
        cover = COVERS / f"{scene['name']}.jpg"
        found.setdefault(title, []).append({**scene, "cover": cover.exists()})
    return found


class Library:
    def __init__(self, autosaver: Autosaver) -> None:
        self.autosaver = autosaver
        self.sessions: dict[str, Session] = {}
        self.built_in = {scene["name"]: scene["title"] for scenes in shelves().values() for scene in scenes}

    def add(self, session: Session) -> None:
        """A built-in scene that was only watched is let go, since it can be opened again. The rest are kept."""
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
