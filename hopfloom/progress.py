"""Long work shows how far it is: as a bar on a terminal or in a notebook, or to whoever is watching."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

# Is told the share that is done, and may raise in order to stop the work.
watcher: ContextVar[Callable[[float], None] | None] = ContextVar("watcher", default=None)


def report(share: float) -> None:
    """Tell the watcher, if there is one, what share is done. It is for work that needs no bar on a terminal."""
    if tell := watcher.get():
        tell(share)


def tracked(items: Iterable[Item], unit: str) -> Iterator[Item]:
    if (tell := watcher.get()) and isinstance(items, Sized):
        for done, item in enumerate(items):
            tell(done / len(items))
            yield item
    else:
        from tqdm import tqdm

        yield from tqdm(items, unit=unit, delay=1, disable=False if "ipykernel" in sys.modules else None)
