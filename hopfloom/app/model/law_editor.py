"""Applies the text in the viewer's law editor. It compiles in the background, while the world plays on."""

import re
from collections.abc import Callable
from typing import Any

from hopfloom.app.runtime.background_tasks import BackgroundTask, BackgroundTasks
from hopfloom.app.runtime.command_queue import CommandQueue
from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Text
from hopfloom.base.paths import confined_to
from hopfloom.core.registry import KINDS
from hopfloom.core.world import Notes, World
from hopfloom.laws.declarations import read_law
from hopfloom.laws.world import LawWorld


class LawEditor:
    def __init__(self, tasks: BackgroundTasks, queue: CommandQueue) -> None:
        self._tasks, self._queue = tasks, queue
        self.forget()

    def forget(self) -> None:
        """Drop the last mistake, and any law that is still compiling."""
        self._compiling: BackgroundTask[Any] | None = None
        self._mistake: dict[str, Any] | None = None

    def cancel(self) -> bool:
        """Drop the law that is compiling, and return whether there was one."""
        task, self._compiling = self._compiling, None
        if task:
            self._tasks.cancel(task.number)
        return task is not None

    def panel(self, world: World[Any]) -> dict[str, Any] | None:
        if not isinstance(world, LawWorld):
            return None
        return {"text": world.settings.law_text, "compiling": bool(self._compiling), "mistake": self._mistake}

    def compile(self, text: str, work: Callable[[str], Any], then: Callable[[Any], None], typed: bool) -> None:
        """Call `work` with the text in the background, and `then` with its result between frames.

        A mistake in a `typed` text shows in the editor, and any other as a message.
        """
        whole = Text().check("the law", text).rstrip("\n") + "\n"  # with a line break, it is no file's name

        def confined() -> Any:
            with confined_to():
                return work(whole)

        def arrive() -> None:
            if self._compiling is task:
                self.forget()
                try:
                    then(task.result())
                except HopfloomError as error:
                    if not typed:
                        raise
                    line = re.search(r"\bline (\d+), column", str(error))
                    self._mistake = {"line": line and int(line[1]), "message": str(error), "text": text}

        self.forget()
        task = self._compiling = self._tasks.start("Compiling the law", confined)
        task.add_done_callback(lambda _: self._queue.post(arrive))


def empty_world(text: str, like: World[Any]) -> World[Any]:
    """A new world of vacuum under that law. It has the box of `like`, if that runs a law too."""
    make: Any = KINDS.find("automaton")
    world = make(text, **(like.arguments if isinstance(like, LawWorld) else {"lattice": "hex6"}))
    world.notes = Notes("Your law", read_law(text).about.partition("\n")[0], 1000)
    return world
