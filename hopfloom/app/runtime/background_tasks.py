"""Background tasks, each on its own thread so that the viewer plays on. They show progress, and can be cancelled."""

import itertools
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from hopfloom.base.progress import watcher

Result = TypeVar("Result")


class Cancelled(Exception):
    pass


class BackgroundTask(Future[Result]):
    """The result of some work. Once `stopped` is set, the work ends at its next report of progress."""

    def __init__(self, number: int, title: str) -> None:
        super().__init__()
        self.number, self.title = number, title
        self.percent: int | None = None
        self.stopped = False


class BackgroundTasks:
    def __init__(self, on_change: Callable[[], object]) -> None:
        self._on_change, self._numbers = on_change, itertools.count()
        self._running: dict[int, BackgroundTask[Any]] = {}
        self._threads: list[threading.Thread] = []

    @property
    def running(self) -> list[dict[str, Any]]:
        tasks = list(self._running.values())  # a copy, since a task removes itself from its own thread
        return [{"number": task.number, "title": task.title, "percent": task.percent} for task in tasks]

    def start(self, title: str, work: Callable[[], Result]) -> BackgroundTask[Result]:
        task = BackgroundTask[Result](next(self._numbers), title)
        self._running[task.number] = task
        thread = threading.Thread(target=self._run, args=[task, work], daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        task.set_running_or_notify_cancel()
        thread.start()
        return task

    def cancel(self, number: int) -> None:
        if task := self._running.pop(number, None):
            task.stopped = True

    def finish(self) -> None:
        for number in list(self._running):
            self.cancel(number)
        for thread in self._threads:
            thread.join()

    def _run(self, task: BackgroundTask[Result], work: Callable[[], Result]) -> None:
        def report(share: float) -> None:
            if task.stopped:
                raise Cancelled
            if task.percent != int(100 * share):
                task.percent = int(100 * share)
                self._on_change()

        watcher.set(report)
        try:
            done = work()
            report(1)
            task.set_result(done)
        except Exception as error:
            task.set_exception(Cancelled() if task.stopped else error)
        finally:
            self._running.pop(task.number, None)
            self._on_change()
