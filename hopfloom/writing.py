"""Writing a file so that a failure leaves the old one whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hopfloom.errors import HopfloomError, refusal


def destination(path: str | os.PathLike[str], *suffixes: str) -> Path:
    """`path`, checked before any work is done for it."""
    if not isinstance(path, str | os.PathLike):
        raise refusal("path", "the name of a file", path)
    target = Path(path).expanduser()
    if target.suffix.lower() not in suffixes:
        raise HopfloomError(f"cannot write {target}: its name must end in {' or '.join(suffixes)}")
    if not os.path.isdir(target.parent):  # noqa: PTH112  (Path.is_dir raises on a name that is too long)
        raise HopfloomError(f"cannot write {target}: there is no folder {target.parent}")
    return target


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A draft to write, with the same suffix, that takes the place of `target` if the block succeeds."""
    try:
        real = target.resolve()
        with tempfile.TemporaryDirectory(dir=real.parent, prefix=".hopfloom-") as folder:
            draft = Path(folder, "draft" + target.suffix.lower())
            yield draft
            draft.replace(real)
    except OSError as error:
        raise HopfloomError(f"cannot write {target}: {error.strerror or error}") from error
