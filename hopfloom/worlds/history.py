"""Moves an engine through time, and branches its timeline. docs/history.md states the contract."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hopfloom.errors import HopfloomError
from hopfloom.worlds.edits import Action, Edit
from hopfloom.worlds.engine import Engine
from hopfloom.worlds.interrupts import HeldInterrupt
from hopfloom.worlds.keyframes import INTERVAL, Keyframes
from hopfloom.worlds.timeline import Appointment, Event, Future, Timeline

Resolver = Callable[[Action], Edit]
Change = list[Future]  # one step of undo: the futures that it displaced, in order

FOOTHOLD = 8  # a rewind leaves a keyframe within this many ticks, for the next step back


class History:
    def __init__(self, engine: Engine, budget: float) -> None:
        self.engine = engine
        self.tick, self.revision = 0, object()
        self.timeline = Timeline(engine.reading())
        self.keyframes = Keyframes(engine.snapshot(), budget)
        self.done: list[Change] = []
        self.undone: list[Change] = []
        self._group: Change | None = None

    def fork(self) -> History:
        self._refuse_in_group("fork")
        twin = copy.copy(self)
        twin.engine = self.engine.sibling()
        twin.engine.restore(self.engine.snapshot())
        twin.timeline, twin.keyframes = self.timeline.copy(), self.keyframes.copy()
        twin.done, twin.undone = self.done.copy(), self.undone.copy()
        return twin

    def seek(self, target: int, resolve: Resolver) -> None:
        with HeldInterrupt() as interrupt:
            backwards = target < self.tick
            if backwards or self.keyframes.latest(target)[0] > self.tick:
                self._restore(target)
            foothold = target - target % FOOTHOLD if backwards else 0
            while self.tick < target:
                interrupt.deliver()
                replaying = self.tick < self.timeline.last_tick
                self._advance(foothold if self.tick < foothold else target, foothold)
                if not replaying:
                    self._keep_appointments(resolve)

    def edit(self, edit: Edit, label: str, action: Action | None = None) -> None:
        with self.group(), HeldInterrupt():
            self._branch(self.timeline.count_through(self.tick))
            self._record(Event(self.tick, label, True, edit, action))

    def schedule(self, appointment: Appointment, resolve: Resolver) -> None:
        with self.group(), HeldInterrupt():
            due_now = self.tick in appointment.ticks
            # A tick's scheduled actions come before its hand edits, so those are lifted and laid again.
            lifted = [event for event in self.timeline.events_at(self.tick) if due_now and event.by_hand]
            self._branch(self.timeline.count_through(self.tick) - len(lifted))
            self.timeline.schedule.append(appointment)
            if lifted:
                self._reload(self.tick)
            if due_now:
                self._record(Event(self.tick, appointment.action.verb(), False, resolve(appointment.action)), *lifted)

    @contextmanager
    def group(self) -> Iterator[None]:
        """All the edits inside are one change, and an exception takes them back."""
        outer, tick = self._group, self.tick
        change = self._group = [] if outer is None else outer
        before = len(change)
        try:
            yield
        except BaseException:
            if change[before:]:
                with HeldInterrupt():
                    self._swap(change[before:])
                    del change[before:]
                    self._reload(tick)
            raise
        finally:
            self._group = outer
        if outer is None and change:
            self.done.append(change)
            self.undone.clear()

    def undo(self) -> None:
        self._move_change(self.done, self.undone, "undo")

    def redo(self) -> None:
        self._move_change(self.undone, self.done, "redo")

    def _move_change(self, source: list[Change], destination: list[Change], verb: str) -> None:
        self._refuse_in_group(verb)
        if not source:
            raise HopfloomError(f"there is nothing to {verb}")
        with HeldInterrupt() as interrupt:
            destination.append(self._swap(source.pop()))
            self._reload(destination[-1][-1].tick, interrupt.deliver)

    def _refuse_in_group(self, verb: str) -> None:
        if self._group is not None:
            raise HopfloomError(f"cannot {verb} inside `with world.edit()`; end that block first")

    def _swap(self, change: Change) -> Change:
        self.keyframes.drop_after(min(future.tick for future in change))
        return [self.timeline.swap(future) for future in reversed(change)]

    def _branch(self, events_kept: int) -> None:
        assert self._group is not None
        self._group.append(self.timeline.set_aside(self.tick, events_kept))
        self.timeline.extend(self.engine.reading())
        self.keyframes.drop_after(self.tick)

    def _record(self, *events: Event) -> None:
        """Make new edits at the last tick."""
        self.revision = object()
        for event in events:
            self.timeline.events.append(event)
            self.engine.write(event.edit)
        self.timeline.take_readings(self.tick)
        self.timeline.extend(self.engine.reading())

    def _restore(self, tick: int) -> None:
        self.tick, snapshot = self.keyframes.latest(tick)
        self.engine.restore(snapshot)
        self._replay_edits()

    def _reload(self, tick: int, on_the_way: Callable[[], None] = lambda: None) -> None:
        """Go to a recorded tick, whatever the engine holds."""
        self._restore(tick)
        while self.tick < tick:
            on_the_way()
            self._advance(tick)

    def _advance(self, target: int, foothold: int = 0) -> None:
        """Run the law towards `target`, as far as it can go without a pause."""
        next_keyframe = (self.tick // INTERVAL + 1) * INTERVAL
        stop = min(target, next_keyframe, self.tick + self.engine.batch, self.timeline.next_stop(self.tick))
        readings = self.engine.advance(self.tick, stop - self.tick)
        self.tick = stop
        if stop > self.timeline.last_tick:
            self.timeline.extend(readings)
        if stop in (next_keyframe, foothold) and self.keyframes.wants(stop):
            self.keyframes.add(stop, self.engine.snapshot())
        self._replay_edits()

    def _replay_edits(self) -> None:
        self.revision = object()
        for event in self.timeline.events_at(self.tick):
            self.engine.write(event.edit)

    def _keep_appointments(self, resolve: Resolver) -> None:
        tick = self.tick
        for action in self.timeline.take_due(tick):
            try:
                self._record(Event(tick, action.verb(), False, resolve(action)))
            except BaseException as error:
                self.timeline.set_aside(tick, self.timeline.count_through(tick - 1))
                self.keyframes.drop_after(tick - 1)
                self._reload(tick - 1)
                if isinstance(error, HopfloomError):
                    raise HopfloomError(f"the {action.verb()} scheduled for tick {tick} failed: {error}") from error
                raise
