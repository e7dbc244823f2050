"""Users' files: finding them, reading them, and writing them so that a failure leaves the old one whole."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.base.output_guard import active_guard, real_path

# How the files begin that users most often give by mistake, with what to say of each.
SIGNATURES = {
    rb"\x89PNG": "a PNG picture, which hopfloom does not read",
    rb"\xff\xd8\xff": "a JPEG picture, which hopfloom does not read",
    rb"GIF8[79]a": "a GIF picture, which hopfloom does not read",
    rb"\x00...ftyp": "a movie or a photo, which hopfloom does not read",
    rb"%PDF-": "a PDF document, which hopfloom does not read",
    rb"PK\x03\x04.{26}run\.json": "a saved run; open it as one",
    rb"PK\x03\x04": "a zip file, such as a workbook or an archive, and not text",
    rb"\x1f\x8b": "compressed with gzip; unpack it first",
    rb"\xff\xfe|\xfe\xff": "text in UTF-16; save it as UTF-8",
}
BINARY = "it holds binary data, and not plain text"

_allowed: ContextVar[tuple[Path, ...] | None] = ContextVar("allowed", default=None)


@contextmanager
def confined_to(*paths: Path) -> Iterator[None]:
    """Within the block no other file can be named. It is for reading a file that came from someone else."""
    token = _allowed.set(paths)
    try:
        yield
    finally:
        _allowed.reset(token)


def located(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise refusal("path", "the name of a file", path)
    if (allowed := _allowed.get()) is not None and Path(path) not in allowed:
        raise HopfloomError(
            "an upload or a control cannot name other files; open the file itself, or use the command line"
        )
    return Path(os.path.expanduser(path))


def looks_like_a_path(text: str) -> bool:
    """Whether the text is probably the name of a file, and not a misspelt name of a scene or a knot."""
    return "." in text or os.sep in text or (_allowed.get() is None and os.path.lexists(text))


def beside(name: str, folder: Path) -> str:
    """The path of a file that a scene in `folder` names. A name that can be no file's stays as it is."""
    path = str(folder / located(name))
    return path if looks_like_a_path(name) or os.path.lexists(path) else name


def read_text(path: Path, megabytes: int, errors: str = "strict") -> str:
    """The text of a UTF-8 file. Any other file is refused as what it is."""
    try:
        with path.open("rb") as stream:
            start = stream.peek()
            for signature, what in SIGNATURES.items():
                if re.match(signature, start, re.DOTALL):
                    raise HopfloomError(f"it is {what}")
            if b"\0" in start:
                raise HopfloomError(BINARY)
            with io.TextIOWrapper(stream, encoding="utf-8-sig", errors=errors) as file:
                text = file.read(megabytes * 10**6 + 1)
    except OSError as error:
        raise HopfloomError(f"cannot read the file: {error.strerror}") from error
    except UnicodeError as error:
        raise HopfloomError("it is not text in UTF-8; save it as that") from error
    if len(text) > megabytes * 10**6:
        raise HopfloomError(f"it is over the limit of {megabytes} MB")
    if "\0" in text:
        raise HopfloomError(BINARY)
    if not text.strip():
        raise HopfloomError("the file is empty")
    return text


def destination(path: str | os.PathLike[str], *suffixes: str, resumes: bool = False) -> Path:
    """Check that `path` can be written, before any work is done for it. A command also locks it against other
    processes.

    With `resumes`, the caller decides whether a file that exists is its own.
    """
    target = writable(path, *suffixes)
    if guard := active_guard.get():
        guard.claim(target, resumes)
    return target


def writable(path: str | os.PathLike[str], *suffixes: str) -> Path:
    """Return `path`, if it has one of the suffixes and a plain file can be written there."""
    target = located(path)
    if target.suffix.lower() not in suffixes:
        raise HopfloomError(f"cannot write {target}: its name must end in {' or '.join(suffixes)}")
    if not os.path.isdir(target.parent):
        raise HopfloomError(f"cannot write {target}: there is no folder {target.parent}")
    if os.path.exists(target) and not os.path.isfile(target):
        raise HopfloomError(f"cannot write {target}: it is {'a folder' if os.path.isdir(target) else 'no plain file'}")
    folder = real_path(target).parent  # the draft goes there
    if not os.access(folder, os.W_OK) or (os.path.exists(target) and not os.access(target, os.W_OK)):
        raise HopfloomError(f"cannot write {target}: permission denied")
    return target


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """A temporary folder beside `target`. An error of the system within the block is a refusal that names `target`."""
    try:
        with tempfile.TemporaryDirectory(dir=real_path(target).parent, prefix=".hopfloom-") as folder:
            yield Path(folder)
    except OSError as error:
        raise HopfloomError(f"cannot write {target}: {error.strerror or error}") from error


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Gives a temporary file to write, with the same suffix. It replaces `target` only if the block succeeds."""
    with drafting(target) as folder:
        draft, real = folder / f"draft{target.suffix.lower()}", real_path(target)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written)  # or a power cut could leave the new name with nothing behind it
        if real.exists():
            shutil.copymode(real, draft)
        if guard := active_guard.get():
            guard.publish(draft, target)
        else:
            draft.replace(real)
