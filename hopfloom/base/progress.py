"""Progress reports for long work: a bar on a terminal or in a notebook, or a callback that the caller sets."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

# The callback that is told what share of the work is done. It may raise an exception to cancel the work.
watcher: ContextVar[Callable[[float], None] | None] = ContextVar("watcher", default=None)


def report(share: float) -> None:
    """Tell the watcher, if there is one, what share is done. It is for work that needs no bar on a terminal."""
    if tell := watcher.get():
        tell(share)


@contextmanager
def counting(total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with how many of the `total` are done."""
    if total and (tell := watcher.get()):
        yield lambda done: tell(done / total)
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, delay=1, disable=False if "ipykernel" in sys.modules else None) as bar:
        yield lambda done: bar.update(done - bar.n)


def tracked(items: Iterable[Item], unit: str) -> Iterator[Item]:
    """The items, with their progress reported."""
    with counting(len(items) if isinstance(items, Sized) else None, unit) as count:
        for done, item in enumerate(items):
            count(done)
            yield item
