"""Keeps unsaved edits in the user's state folder, until they are saved or discarded."""

import contextlib
import re
import secrets
import shutil
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import platformdirs

import hopfloom as hl
from hopfloom.app.session import Session
from hopfloom.errors import HopfloomError
from hopfloom.parameters import Choice
from hopfloom.worlds.world import World

INTERVAL = 10  # seconds
DOWNLOADED, MOST_DOWNLOADED = "downloaded", 3


def state_folder() -> Path:
    return platformdirs.user_state_path("hopfloom", appauthor=False)


class Autosaver:
    def __init__(self, complain: Callable[[str], object]) -> None:
        self._complain, self._folder = complain, state_folder() / "unsaved"
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._paths: dict[Session, Path] = {}
        self._written: dict[Session, int] = {}
        self._due = 0.0
        self._offered = {path.stem.lower(): path for path in sorted(self._folder.glob("*.hopf"), reverse=True)}

    @property
    def offered(self) -> list[dict[str, Any]]:
        """What earlier viewers left, the latest first."""
        parts = (
            (key, re.fullmatch(r"(\S+ \d+)\.(\d+)\S* (\w+) (.*)", path.stem)) for key, path in self._offered.items()
        )
        return [
            {"key": key, "when": f"{part[1]}:{part[2]}", "name": part[4], "saved": part[3] == DOWNLOADED}
            for key, part in parts
            if part
        ]

    def path_of(self, key: str) -> Path:
        return self._offered[Choice(*self._offered).check("unsaved run", key)]

    def adopt(self, key: str, session: Session) -> None:
        """The session was opened from an offered file, which its own replaces: another viewer may still use that."""
        session.edits += 1
        self._start(session, self._offered.pop(key, None))

    def discard(self, key: str) -> None:
        self._writer.submit(self.path_of(key).unlink, missing_ok=True)
        del self._offered[key]

    def set_aside(self, session: Session) -> None:
        """The session is closing, and what is unsaved in it is offered from now on."""
        self.keep([session], at_once=True)
        self._written.pop(session, None)
        if path := self._paths.pop(session, None):
            self._offered = {path.stem.lower(): path, **self._offered}

    def keep(self, sessions: list[Session], at_once: bool = False) -> None:
        if not at_once and (time.monotonic() < self._due or (self._writing and not self._writing.done())):
            return
        for session in sessions:
            if not session.unsaved and session in self._paths:
                self._writer.submit(self._paths.pop(session).unlink, missing_ok=True)
            elif session.unsaved and (self._written.get(session) != session.edits or self._lost(session)):
                self._start(session)

    def keep_download(self, session: Session, edits: int, file: Path) -> None:
        """The session was saved after so many edits. A browser may yet drop the file, so the latest few are kept."""
        kept = self._new_path(session, DOWNLOADED)
        try:
            kept.parent.mkdir(0o700, parents=True, exist_ok=True)
            shutil.copyfile(file, kept)
        except OSError:
            return  # so it stays unsaved, and its autosave stays
        session.saved_edits, self._offered = edits, {kept.stem.lower(): kept, **self._offered}
        for key in [entry["key"] for entry in self.offered if entry["saved"]][MOST_DOWNLOADED:]:
            self.discard(key)

    def finish(self) -> None:
        self._writer.shutdown()

    def _lost(self, session: Session) -> bool:
        """Another viewer offers this one's file too, and may have taken it."""
        return not (session in self._paths and self._paths[session].exists())

    def _new_path(self, session: Session, tag: str) -> Path:
        name = re.sub(r"[^\w-]+", "-", Path(session.name).stem)[:40]
        return self._folder / f"{time.strftime('%Y-%m-%d %H.%M.%S')} {tag} {name}.hopf"

    def _start(self, session: Session, replaced: Path | None = None) -> None:
        path = self._paths.setdefault(session, self._new_path(session, secrets.token_hex(3)))
        self._written[session], self._due = session.edits, time.monotonic() + INTERVAL
        self._writing = self._writer.submit(self._write, session, session.copy(), path, replaced)

    def _write(self, session: Session, world: World[Any], path: Path, replaced: Path | None) -> None:
        try:
            with contextlib.suppress(OSError):  # saving then says what is wrong
                path.parent.mkdir(0o700, parents=True, exist_ok=True)
            hl.save(world, path)
        except HopfloomError as error:
            self._written.pop(session, None)
            self._complain(f"your edits could not be autosaved: {error}")
        else:
            if replaced:
                replaced.unlink(missing_ok=True)
