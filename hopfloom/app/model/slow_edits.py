"""Edits that may take seconds to work out, such as a weave. The viewer stays responsive, and they can be cancelled."""

from collections.abc import Sequence
from typing import Any

from hopfloom.app.runtime.background_tasks import BackgroundTasks
from hopfloom.base.errors import HopfloomError
from hopfloom.core.edits import Action, Edit
from hopfloom.core.world import World


class SlowEdit:
    """Resolves actions on a fork of the world, on another thread. Once `task` is done, `apply` repeats their edits."""

    def __init__(self, world: World[Any], actions: Sequence[Action], background_tasks: BackgroundTasks) -> None:
        self._world, self._fork, self._actions = world, world.fork(), actions
        self.verb = actions[-1].verb()
        self.task = background_tasks.start(f"Working out the {self.verb}", self._resolve)

    def apply(self, unschedule: bool = False) -> None:
        """Make the edits as one step of undo, at the tick where they were asked for, or raise what the actions raised.

        With `unschedule`, that step also drops the actions that are still to come.
        """
        world, (digest, edits) = self._world, self.task.result()
        with world.lock:
            world.seek(self._fork.tick)
            if world.digest() != digest:  # a notebook's cell can edit the world at any time
                raise HopfloomError(f"the world was edited meanwhile, so the {self.verb} was not made; try it again")
            with world.edit():
                if unschedule:
                    world.unschedule()
                for action, edit in zip(self._actions, edits, strict=True):
                    world.history.edit(edit, action.verb(), action)

    def _resolve(self) -> tuple[str, list[Edit]]:
        digest = self._fork.digest()
        for action in self._actions:
            self._fork.apply(action)
        return digest, [event.edit for event in self._fork.events[-len(self._actions) :]]
