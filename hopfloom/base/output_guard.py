"""The overwrite rule: a command replaces an existing file only when it is told to, and never another process's work.

`paths.destination` and `paths.replacing` follow the guard that is active, so code that writes through them needs
nothing more. With no guard, as in `hl.save` or `hl.screenshot`, they replace the file, as NumPy does.
"""

import fcntl
import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from hopfloom.base.errors import HopfloomError

Stamp = tuple[int, int, int] | None  # changes whenever a file does; None if there is no file


class WrittenElsewhere(HopfloomError):
    """Another program wrote the target during the work, so the result was kept beside it, as `path`."""

    def __init__(self, target: Path, path: Path) -> None:
        super().__init__(f"something else has written {target} meanwhile, so this result is in {path}")
        self.path = path


class OutputGuard:
    """Locks each file that will be written, and remembers what was there."""

    def __init__(self, overwrite: bool, locks: ExitStack) -> None:
        self.overwrite, self._locks = overwrite, locks
        self._stamps: dict[Path, Stamp] = {}

    def claim(self, target: Path, resumes: bool = False) -> None:
        """Reserves `target` before the work. With `resumes`, the caller decides whether an existing file is its own."""
        if (real := real_path(target)) not in self._stamps:
            self._locks.enter_context(_locked(target))
            if not resumes:
                self.refuse_existing(target)
            self._stamps[real] = _stamp(real)

    def refuse_existing(self, path: Path) -> None:
        if path.exists() and not self.overwrite:
            raise HopfloomError(f"{path} exists; choose another name, or pass --overwrite to replace it")

    def publish(self, draft: Path, target: Path) -> None:
        """Renames `draft` to `target`, unless that is no longer the file that was claimed."""
        if (real := real_path(target)) not in self._stamps:
            draft.replace(real)
            return
        written = real
        if not _create(draft, real):
            if _stamp(real) != self._stamps[real]:
                written = real.with_stem(f"{real.stem}-{secrets.token_hex(3)}")
            draft.replace(written)
        self._stamps[written] = _stamp(written)
        if written != real:
            raise WrittenElsewhere(target, written)


active_guard: ContextVar[OutputGuard | None] = ContextVar("active_guard", default=None)


@contextmanager
def guarding_outputs(overwrite: bool) -> Iterator[OutputGuard]:
    """Applies the rule within the block, and then releases the locks. Inside another such block, that one decides."""
    with ExitStack() as locks:
        guard = active_guard.get() or OutputGuard(overwrite, locks)
        locks.callback(active_guard.reset, active_guard.set(guard))
        yield guard


def real_path(path: Path) -> Path:
    """With symbolic links followed. Unlike `Path.resolve`, it does not raise on a loop of them."""
    return Path(os.path.realpath(path))


def _stamp(path: Path) -> Stamp:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


def _create(draft: Path, path: Path) -> bool:
    """Gives `draft` the name `path` only if there is no such file, in one step where the file system has hard links."""
    try:
        path.hardlink_to(draft)
    except OSError:
        if path.exists():
            return False
        draft.replace(path)
    return True


@contextmanager
def _locked(target: Path) -> Iterator[None]:
    """Locks a hidden file beside `target`. The system drops the lock of a process that is killed."""
    real = real_path(target)
    path = real.with_name(f".hopfloom-{hashlib.sha256(os.fsencode(real.name)).hexdigest()[:16]}.lock")
    busy = HopfloomError(f"another hopfloom process is writing {target}; choose another name, or wait for it to end")
    with ExitStack() as stack:
        try:
            file = stack.enter_context(path.open("ab"))
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(file.fileno()), path.stat()):  # its holder has only just removed it
                raise busy
        except (BlockingIOError, FileNotFoundError):
            raise busy from None
        except OSError:  # some network file systems have no locks, and `publish` still replaces nothing there
            pass
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()
