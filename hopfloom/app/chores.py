"""Long work, each on a thread of its own, so that the viewer plays on. It shows its progress, and can be cancelled."""

import itertools
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from hopfloom.progress import watcher

Result = TypeVar("Result")


class Cancelled(Exception):
    pass


class Chore(Future[Result]):
    """The result of some work. Once `stopped` is set, the work ends at its next report of progress."""

    def __init__(self, number: int, title: str) -> None:
        super().__init__()
        self.number, self.title = number, title
        self.percent: int | None = None
        self.stopped = False


class Chores:
    def __init__(self, on_change: Callable[[], object]) -> None:
        self._on_change, self._numbers = on_change, itertools.count()
        self._running: dict[int, Chore[Any]] = {}
        self._threads: list[threading.Thread] = []

    @property
    def running(self) -> list[dict[str, Any]]:
        return [{"number": c.number, "title": c.title, "percent": c.percent} for c in list(self._running.values())]

    def start(self, title: str, work: Callable[[], Result]) -> Chore[Result]:
        chore = Chore[Result](next(self._numbers), title)
        self._running[chore.number] = chore
        thread = threading.Thread(target=self._run, args=[chore, work], daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        chore.set_running_or_notify_cancel()
        thread.start()
        return chore

    def cancel(self, number: int) -> None:
        if chore := self._running.pop(number, None):
            chore.stopped = True

    def finish(self) -> None:
        for number in list(self._running):
            self.cancel(number)
        for thread in self._threads:
            thread.join()

    def _run(self, chore: Chore[Result], work: Callable[[], Result]) -> None:
        def report(share: float) -> None:
            if chore.stopped:
                raise Cancelled
            if chore.percent != int(100 * share):
                chore.percent = int(100 * share)
                self._on_change()

        watcher.set(report)
        try:
            done = work()
            report(1)
            chore.set_result(done)
        except Exception as error:
            chore.set_exception(Cancelled() if chore.stopped else error)
        finally:
            self._running.pop(chore.number, None)
            self._on_change()
