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


class Chores:
    def __init__(self, on_change: Callable[[], object]) -> None:
        self._on_change, self._numbers = on_change, itertools.count()
        self._running: dict[int, dict[str, Any]] = {}
        self._threads: list[threading.Thread] = []

    @property
    def running(self) -> list[dict[str, Any]]:
        return [dict(chore) for chore in list(self._running.values())]

    def start(self, title: str, work: Callable[[], Result]) -> Future[Result]:
        number, result = next(self._numbers), Future[Result]()
        self._running[number] = {"number": number, "title": title, "percent": None}
        thread = threading.Thread(target=self._run, args=[self._running[number], work, result], daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        result.set_running_or_notify_cancel()
        thread.start()
        return result

    def cancel(self, number: int) -> None:
        self._running.pop(number, None)

    def finish(self) -> None:
        self._running.clear()
        for thread in self._threads:
            thread.join()

    def _run(self, chore: dict[str, Any], work: Callable[[], Result], result: Future[Result]) -> None:
        def report(share: float) -> None:
            if chore["number"] not in self._running:
                raise Cancelled
            if chore["percent"] != int(100 * share):
                chore["percent"] = int(100 * share)
                self._on_change()

        watcher.set(report)
        try:
            done = work()
            report(1)
            result.set_result(done)
        except Exception as error:
            result.set_exception(error)
        finally:
            self.cancel(chore["number"])
            self._on_change()
