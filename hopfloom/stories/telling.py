"""Works out a run's story by replaying it on a fork, all at once or a little at a time."""

import itertools
from typing import Any

from hopfloom.base.errors import refusal
from hopfloom.base.progress import counting
from hopfloom.core.timeline import NEVER, Timeline
from hopfloom.core.world import TICK, World
from hopfloom.stories.causes import named_edits
from hopfloom.stories.narrator import Narrator
from hopfloom.stories.story import Story

CHECKPOINT_INTERVAL = 16  # ticks. Older checkpoints are thinned out,
CHECKPOINTS_AN_AGE = 4  # so that about this many are left each time that their age doubles.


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
        if not (isinstance(world, World) and world.has_strands):
            raise refusal("the world of a story", "one with strands, such as a Field or the superfluid", world)
        self.world = world
        self._fork = _fork_of(world)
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

    def advance(self, ticks: int | None = None, until: int | None = None) -> bool:
        """Catch up with the world's timeline.

        Args:
            ticks: The most ticks to work through in this call; by default all.
            until: The tick at which the story ends; by default the world's `last_tick`. It may be beyond that.

        Returns:
            Whether the story is now complete.
        """
        with self.world.lock:
            end = self.world.last_tick if until is None else TICK.check("until", until)
            differs = _first_difference(self._fork.history.timeline, self.world.history.timeline)
            if differs != NEVER:
                self._fork = _fork_of(self.world)
        if differs != NEVER or end < self.tick:
            self._go_back_before(min(differs, end + 1))
        timeline = self._fork.history.timeline
        repeating = [entry for entry in timeline.schedule if len(entry.ticks) > 1]
        for tick in range(self.tick + 1, end + 1)[: None if ticks is None else TICK.check("ticks", ticks)]:
            self._fork.seek(tick)
            try:
                self._narrator.take_in(named_edits(timeline.events_at(tick), repeating))
            except BaseException:  # such as Ctrl-C, which may leave the tick half told
                self._narrator = self._checkpoints[-1].copy_for(self._fork)
                raise
            if tick % CHECKPOINT_INTERVAL == 0:
                self._checkpoints = [kept for kept in self._checkpoints if _is_worth_keeping(kept.tick, tick)]
                self._checkpoints.append(self._narrator.copy_for(None))
        return self.tick == end

    def _go_back_before(self, tick: int) -> None:
        self._checkpoints = [checkpoint for checkpoint in self._checkpoints if checkpoint.tick < tick]
        self._narrator = (self._narrator if self.tick < tick else self._checkpoints[-1]).copy_for(self._fork)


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
    teller = Storyteller(world)
    until = world.last_tick if until is None else TICK.check("until", until)
    with counting(until, "tick") as report:
        while not teller.advance(CHECKPOINT_INTERVAL, until):
            report(teller.tick)
    return teller.story


def _fork_of(world: World[Any]) -> World[Any]:
    """A fork that makes no keyframes of its own, since it only goes forwards."""
    fork = world.fork()
    fork.history.keyframes.budget = 0
    fork.clear_undo()
    return fork


def _first_difference(ours: Timeline, theirs: Timeline) -> int:
    """The first tick at which the edits or the schedules of two timelines differ, or NEVER."""
    first = NEVER
    for one, other in itertools.zip_longest(ours.schedule, theirs.schedule):
        if one is not other:
            first = min(first, *(entry.ticks.start for entry in (one, other) if entry))
    # Beyond the last tick of either, the scheduled edits follow from the schedule.
    known = min(ours.last_tick, theirs.last_tick)
    recorded = ([e[:4] for e in timeline.events if e.by_hand or e.tick <= known] for timeline in (ours, theirs))
    for pair in itertools.zip_longest(*recorded):
        if pair[0] != pair[1]:
            return min(first, *(event[0] for event in pair if event))
    return first


def _is_worth_keeping(checkpoint: int, now: int) -> bool:
    spacing = 1 << max(0, ((now - checkpoint) // CHECKPOINTS_AN_AGE).bit_length() - 1)
    return checkpoint < 0 or checkpoint % spacing == 0
