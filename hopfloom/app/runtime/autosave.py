"""Keeps worlds with unsaved edits in the user's state folder, until they are saved or discarded."""

import contextlib
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

import hopfloom as hl
from hopfloom.app.model.session import Session
from hopfloom.base.errors import HopfloomError
from hopfloom.core.world import World

INTERVAL = 10  # seconds
DOWNLOADED, MOST_DOWNLOADED = "downloaded", 3
RECOVERED = "recovered"  # the word before the name of a session that was opened from an autosave
# The key stays the same from one write of a session to the next. Files from version 0.2 have no tick.
FILE_NAME = re.compile(r"(?P<key>\S+ \S+ (?P<tag>\w+) (?P<name>\S*))(?: tick (?P<tick>\d+))?\.hopf")


def state_folder() -> Path:
    return platformdirs.user_state_path("hopfloom", appauthor=False)


class KeptRun(NamedTuple):
    """A file in the state folder: an autosave, or a copy of a run that the user saved."""

    key: str
    name: str
    saved: bool
    tick: int | None
    written: float  # in seconds since 1970
    path: Path

    @property
    def holds(self) -> str:
        """Its time and its tick, as text for the user."""
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(self.written))
        return f"{'saved' if self.saved else 'autosaved'} {when}" + (
            "" if self.tick is None else f" at tick {self.tick:,}"
        )


class Autosaver:
    """Writes on a thread of its own. Other viewers may use the same folder at the same time."""

    def __init__(self, complain: Callable[[str], object], on_change: Callable[[], object]) -> None:
        self._complain, self._on_change, self._folder = complain, on_change, state_folder() / "unsaved"
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._closed = False
        self._keys: dict[Session, str] = {}  # of the open sessions that have an autosave
        self._written: dict[Session, object] = {}  # the `state` of each at its last write
        self._due = 0.0
        self._runs = self._scan()

    @property
    def offered(self) -> list[dict[str, Any]]:
        """The kept runs that are not open here, the latest first."""
        return [
            {"key": run.key, "name": run.name, "saved": run.saved, "holds": run.holds}
            for run in self._runs
            if run.key not in self._keys.values()
        ]

    def find(self, key: str) -> KeptRun:
        self._runs = self._scan()
        for run in self._runs:
            if run.key == key:
                return run
        raise HopfloomError("that run is no longer kept; another viewer has opened, saved or discarded it")

    def adopt(self, run: KeptRun, session: Session) -> None:
        """Give an autosave to an open world under a new key, since another viewer may still write to the old one."""
        session.edits += 1
        self._start(session, replaced=run.key)

    def discard(self, key: str) -> None:
        self._remove(key)
        self._runs = self._scan()

    def set_aside(self, session: Session) -> None:
        """The session is closing, and what is unsaved in it is offered from now on."""
        self.keep([session], at_once=True)
        self._written.pop(session, None)
        self._keys.pop(session, None)

    def keep(self, sessions: Iterable[Session], at_once: bool = False) -> None:
        """Write each session that has unsaved edits, if its edits, its ticks or its view have changed."""
        if not at_once and (time.monotonic() < self._due or (self._writing and not self._writing.done())):
            return
        for session in sessions:
            if not session.unsaved and session in self._keys:
                self._runs = [run for run in self._runs if run.key != self._keys[session]]
                self._submit(self.discard, self._keys.pop(session))
            elif session.unsaved and (self._written.get(session) != session.state or self._lost(session)):
                self._start(session)

    def keep_download(self, session: Session, edits: int, file: Path) -> None:
        """The session was saved after so many edits. A browser may yet drop the file, so the latest few are kept."""
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            shutil.copyfile(file, self._folder / f"{_new_key(session, DOWNLOADED)}.hopf")
        except OSError:
            return  # so it stays unsaved, and its autosave stays
        session.saved_edits, self._runs = edits, self._scan()
        for run in [run for run in self._runs if run.saved][MOST_DOWNLOADED:]:
            self.discard(run.key)

    def close(self, sessions: Iterable[Session]) -> None:
        self._writer.shutdown()
        self._closed = True
        self.keep(sessions, at_once=True)

    def _scan(self) -> list[KeptRun]:
        runs = []
        for path in self._folder.glob("*.hopf"):
            if parts := FILE_NAME.fullmatch(path.name):
                name, tick = _bare_name(parts["name"]), int(parts["tick"]) if parts["tick"] else None
                with contextlib.suppress(OSError):  # it has just been replaced
                    runs.append(
                        KeptRun(parts["key"], name, parts["tag"] == DOWNLOADED, tick, path.stat().st_mtime, path)
                    )
        return sorted(runs, key=lambda run: run.written, reverse=True)

    def _remove(self, key: str | None, but: Path | None = None) -> None:
        for run in self._scan():
            if run.key == key and run.path != but:
                run.path.unlink(missing_ok=True)

    def _lost(self, session: Session) -> bool:
        """Whether the session's autosave is gone. Another viewer offers the same file, and may have taken it."""
        return not any(run.key == self._keys.get(session) and run.path.exists() for run in self._runs)

    def _submit(self, work: Callable[..., None], *arguments: Any) -> None:
        if self._closed:  # a notebook's viewer closes as Python exits, when no thread can be started
            work(*arguments)
        else:
            self._writing = self._writer.submit(work, *arguments)

    def _start(self, session: Session, replaced: str | None = None) -> None:
        key = self._keys.setdefault(session, _new_key(session, secrets.token_hex(3)))
        self._written[session], self._due = session.state, time.monotonic() + INTERVAL
        self._submit(self._write, session, session.copy(), key, replaced)

    def _write(self, session: Session, world: World[Any], key: str, replaced: str | None) -> None:
        path = self._folder / f"{key} tick {world.tick}.hopf"
        try:
            with contextlib.suppress(OSError):  # saving then says what is wrong
                self._folder.mkdir(0o700, parents=True, exist_ok=True)
            hl.save(world, path)
        except HopfloomError as error:
            self._written.pop(session, None)
            self._complain(f"your edits could not be autosaved: {error}")
        else:
            self._remove(key, but=path)
            self._remove(replaced)
            self._runs = self._scan()
            self._on_change()


def _bare_name(name: str) -> str:
    """The name without "recovered" or a number, which would otherwise pile up with each recovery."""
    return re.sub(rf"^({RECOVERED}[ -])+| \(\d+\)$", "", name)


def _new_key(session: Session, tag: str) -> str:
    name = re.sub(r"[^\w-]+", "-", Path(_bare_name(session.name)).stem)[:40]
    return f"{time.strftime('%Y-%m-%d %H.%M.%S')} {tag} {name}"
