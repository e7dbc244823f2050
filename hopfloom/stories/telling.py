"""Works out a run's story by replaying it on a fork, all at once or a little at a time."""

from typing import Any

from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.base.progress import tracked
from hopfloom.core.world import MAX_TICK, TICK, World
from hopfloom.stories.edits import replay
from hopfloom.stories.narrator import Narrator
from hopfloom.stories.story import Story

CHECKPOINT_INTERVAL = 16  # ticks between the copies of the narrator that a storyteller can go back to
CHECKPOINTS_PER_DOUBLING = 4  # older ones are thinned out, to about this many for each doubling of their age


class Storyteller:
    """Keeps up with the story of a world that is still running and being edited.

    It works on a fork, so it never moves the world, and holds the world's lock only to copy its timeline. After an
    edit in the past, an undo or a redo, it goes back to shortly before the first tick that differs. The events are
    always those of a fresh `hl.story`. One thread at a time may use it.

    Args:
        world: A world with strands.

    Example:
        teller = hl.Storyteller(world)
        while not teller.advance(50):
            print(teller.story.summary)
    """

    def __init__(self, world: World[Any]) -> None:
        self.world, self._fork = world, _fork_to_replay(world)
        self._narrator = Narrator(self._fork)
        self._checkpoints = [self._narrator.copy_for(None)]

    @property
    def tick(self) -> int:
        """The last tick that has been told, or -1 before the first."""
        return self._narrator.tick

    @property
    def story(self) -> Story:
        """The story up to `tick`. An event of the last few ticks is taken back later if it proves to be a flicker."""
        return self._narrator.chronicle.story(max(0, self.tick), self.world.notes.title)

    def advance(self, ticks: int | None = None) -> bool:
        """Catch up with the world's timeline.

        Args:
            ticks: The most ticks to work through in this call; by default all.

        Returns:
            Whether the story has now reached the world's `last_tick`.
        """
        most = MAX_TICK if ticks is None else TICK.check("ticks", ticks)
        with self.world.lock:
            departure = self._fork.history.follow(self.world.history)
        if departure <= self.tick:
            self._checkpoints = [checkpoint for checkpoint in self._checkpoints if checkpoint.tick < departure]
            self._narrator = self._checkpoints[-1].copy_for(self._fork)
        for edits in replay(self._fork, range(self.tick + 1, min(self.tick + most, self._fork.last_tick) + 1)):
            try:
                self._narrator.take_in(edits)
            except BaseException:  # such as Ctrl-C, which may leave the tick half told
                self._narrator = self._checkpoints[-1].copy_for(self._fork)
                raise
            if self.tick % CHECKPOINT_INTERVAL == 0:
                self._checkpoints = [kept for kept in self._checkpoints if _is_worth_keeping(kept.tick, self.tick)]
                self._checkpoints.append(self._narrator.copy_for(None))
        return self.tick == self._fork.last_tick


def story(world: World[Any], until: int | None = None) -> Story:
    """Tell what happened to a world's strands: which were woven, cut, healed and reconnected, and why.

    The story belongs to the run, so it does not depend on the tick that the world is at, and it leaves the world there.

    Args:
        world: A world with strands, such as a `Field` or the superfluid.
        until: The last tick; by default the furthest that the world has run to. It may be beyond that.

    Returns:
        The story, with its `events`, `lifelines` and `counts`.

    Example:
        smash = hl.open("smash")
        smash.seek(300)
        for event in hl.story(smash).events:
            print(event)
    """
    narrator = Narrator(fork := _fork_to_replay(world))
    until = fork.last_tick if until is None else TICK.check("until", until)
    for edits in replay(fork, tracked(range(until + 1), "tick")):
        narrator.take_in(edits)
    return narrator.chronicle.story(until, world.notes.title)


def _fork_to_replay(world: World[Any]) -> World[Any]:
    if not isinstance(world, World):
        raise refusal("the world of a story", "one with strands, such as hl.open('smash')", world)
    if not world.has_strands:
        raise HopfloomError(
            f"this {world.kind} has no story; choose one with strands: a field, or a law that declares vortices"
        )
    fork = world.fork()
    fork.history.keyframes.budget = 0  # it only goes forwards, so it needs no keyframes of its own
    return fork


def _is_worth_keeping(checkpoint: int, now: int) -> bool:
    spacing = 1 << max(0, ((now - checkpoint) // CHECKPOINTS_PER_DOUBLING).bit_length() - 1)
    return checkpoint < 0 or checkpoint % spacing == 0
