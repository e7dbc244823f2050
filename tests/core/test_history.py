import copy
import io
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from unittest import mock

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from yardstick.plain_field import PlainField

import hopfloom as hl
from hopfloom.base.interrupts import HeldInterrupt
from hopfloom.core import timeline
from hopfloom.files import runs

SIZE = (9, 7)
fills = st.fixed_dictionaries(
    {
        "center": st.tuples(st.integers(0, 8), st.integers(0, 6)),
        "quanta": st.integers(0, 255),
        "spin": st.integers(0, 8),
    }
)
edits = fills | st.fixed_dictionaries({"dissipation": st.integers(0, 40), "tension": st.booleans()})


def as_action(fill):
    return hl.Fill("disc", radius=0, heat=500, **fill)


class Naive:
    """The contract of docs/history.md with no keyframes: every state is replayed from tick 0 by the yardstick."""

    def __init__(self):
        self.tick = self.last_tick = 0
        self.by_hand, self.schedule = [], []

    def branch(self):
        self.by_hand = [(tick, edit) for tick, edit in self.by_hand if tick <= self.tick]
        self.last_tick = self.tick

    def seek(self, tick):
        self.tick, self.last_tick = tick, max(tick, self.last_tick)

    def replay(self):
        plain, rules, injected, ledgers = PlainField("oct8", SIZE[::-1]), {"dissipation": 15, "tension": False}, 0, []
        for tick in range(self.last_tick + 1):
            due = [edit for ticks, edit in self.schedule if tick in ticks]
            for edit in due + [edit for at, edit in self.by_hand if at == tick]:
                if "center" in edit:
                    node = plain.nodes[edit["center"][::-1]]
                    injected += edit["quanta"] - int(node["quanta"])
                    node["quanta"], node["spin"], node["heat"] = edit["quanta"], edit["spin"], 500
                else:
                    rules = edit
                    plain._settings[[4, 6]] = edit["dissipation"], edit["tension"]
            ledgers.append((injected, int(plain.nodes["quanta"].sum() + plain.nodes["buffer"].sum()), *plain.ledger))
            if tick == self.tick:
                now = plain.nodes.copy(), rules
            plain.step()
        return *now, ledgers


class AnySequence(RuleBasedStateMachine):
    @initialize(history_mb=st.sampled_from([0, 0.004, 256]))
    def start(self, history_mb):
        self.small_blocks = mock.patch.object(timeline, "BLOCK", 16)
        self.small_blocks.start()
        self.world, self.budget = hl.Field("oct8", SIZE, history_mb=history_mb), history_mb * 1e6
        self.naive, self.done, self.undone = Naive(), [], []

    def teardown(self):
        mock.patch.stopall()

    def remember(self):
        self.done.append((copy.deepcopy(self.naive), self.naive.tick))
        self.undone.clear()

    def make(self, edit):
        self.world.apply(as_action(edit)) if "center" in edit else self.world.configure(**edit)
        self.naive.branch()
        self.naive.by_hand.append((self.naive.tick, edit))

    @rule(ticks=st.integers(0, 70))
    def step(self, ticks):
        self.world.step(ticks)
        self.naive.seek(self.naive.tick + ticks)

    @rule(tick=st.integers(0, 200) | st.sampled_from([0, 128]))
    def seek(self, tick):
        self.world.seek(tick)
        self.naive.seek(tick)

    @rule(edit=edits)
    def edit(self, edit):
        self.remember()
        self.make(edit)

    @rule(first=edits, then=st.integers(0, 100), second=edits)
    def group(self, first, then, second):
        self.remember()
        with self.world.edit():
            self.make(first)
            self.seek(then)
            self.make(second)
        self.done[-1] = self.done[-1][0], then

    @rule(edit=edits, ticks=st.integers(0, 70))
    def failed_group(self, edit, ticks):
        before = copy.deepcopy(self.naive)
        try:
            with self.world.edit():
                self.make(edit)
                self.world.step(ticks)
                self.world["spin"] = 14
        except hl.HopfloomError:
            self.naive = before

    @rule(fill=fills, wait=st.integers(0, 9), every=st.none() | st.integers(1, 40), span=st.none() | st.integers(1, 90))
    def schedule(self, fill, wait, every, span):
        self.remember()
        first = self.naive.tick + wait
        until = first + span if every and span else None
        self.world.schedule(as_action(fill), first, every, until)
        self.naive.branch()
        self.naive.schedule.append((range(first, until or 10**6, every or 10**6), fill))

    @precondition(lambda self: self.done)
    @rule()
    def undo(self):
        self.world.undo()
        self.exchange(self.done, self.undone)

    @precondition(lambda self: self.undone)
    @rule()
    def redo(self):
        self.world.redo()
        self.exchange(self.undone, self.done)

    def exchange(self, source, destination):
        restored, return_tick = source.pop()
        self.naive.tick = return_tick
        destination.append((self.naive, restored.tick))
        self.naive = restored

    @rule(fill=fills)
    def fork(self, fill):
        original, self.world = self.world, self.world.fork()
        original.seek(original.tick // 2)
        original.apply(as_action(fill))
        original.step(140)

    @rule()
    def save_and_open(self):
        runs.write(self.world, file := io.BytesIO())
        self.world, self.done, self.undone = runs.read(io.BytesIO(file.getvalue())), [], []

    @invariant()
    def agrees_with_a_naive_replay(self):
        world, (nodes, rules, ledgers) = self.world, self.naive.replay()
        assert (world.tick, world.last_tick) == (self.naive.tick, self.naive.last_tick)
        assert all(np.array_equal(world[name], nodes[name]) for name in world.registers)
        assert rules.items() <= vars(world.settings).items()
        assert astuple(world.ledger) == ledgers[world.tick]
        assert np.array_equal(np.transpose([world.series[name] for name in vars(world.ledger)]), ledgers)
        assert world.keyframe_bytes <= self.budget
        assert not world.history._reported


TestAnySequence = AnySequence.TestCase
TestAnySequence.settings = settings(max_examples=50, stateful_step_count=25)


def test_a_scheduled_action_that_fails_stops_at_the_tick_before():
    field = hl.Field(size=(20, 20, 20), boundary="periodic")
    field.apply(hl.Throw((10, 10, 10), (1, 1, 0)))
    expected = field.fork()
    field.schedule(hl.Fill(quanta=3), 128)
    field.schedule(hl.Throw((99, 0, 0), (1, 1, 0)), 128)
    with pytest.raises(hl.HopfloomError, match=r"throw scheduled for tick 128 failed: target .* outside the box"):
        field.step(200)
    expected.seek(127)
    assert (field.tick, field.last_tick, field.digest()) == (127, 127, expected.digest())
    field.undo()
    field.seek(128)
    assert field["quanta"].min() == 3


def test_an_action_is_resolved_once_and_equal_edits_are_stored_once():
    field = hl.Field("oct8", (30, 30))
    with mock.patch.object(hl.Fill, "resolve", autospec=True, side_effect=hl.Fill.resolve) as resolve:
        field.schedule(hl.Fill("disc", radius=2, quanta=50, spin=1), 0, every=2, until=100)
        for tick in (100, 0, 100):
            field.seek(tick)
    assert resolve.call_count == len(field.events) == 50
    assert len({id(event.edit) for event in field.events}) == 1


def test_an_edit_does_not_go_through_the_whole_schedule():
    field = hl.Field("oct8", (8, 8))
    for tick in range(10, 60):
        field.schedule(hl.Fill(quanta=1), tick)
    field.step()
    next_after = timeline.Scheduled.next_after
    with mock.patch.object(timeline.Scheduled, "next_after", autospec=True, side_effect=next_after) as looks:
        for _ in range(5):
            field.configure(redshift=1)
            field.step()
    assert looks.call_count == 0


def test_keyframes_thin_out_away_from_the_present():
    field = hl.Field("oct8", (64, 64), history_mb=0.6)
    field.apply(hl.Fill(quanta=(0, 60), spin=(1, 8)))
    field.step(12_000)
    gaps = np.diff([keyframe.tick for keyframe in field.history.keyframes])
    assert 0.5e6 < field.keyframe_bytes <= 0.6e6
    assert gaps[-3:].max() < gaps[:3].min()
    assert gaps.max() < 4 * gaps.mean()


def test_only_a_short_rewind_leaves_a_keyframe():
    field = hl.Field("oct8", (16, 16))
    for tick in (300, 100, 99):
        field.seek(tick)
        assert (field.history.keyframes.latest(tick).tick == 96) == (tick == 99)


@pytest.mark.parametrize("most", [1, 15, 255, 4095, 65533])
def test_a_fields_keyframe_keeps_every_bit_and_grows_with_the_values(most):
    field, random = hl.Field("oct8", (200, 90)), np.random.default_rng(most)
    field["heat"] = 2 + random.integers(0, most + 1, field.grid.shape)
    for name in ("quanta", "buffer", "tension"):
        field[name] = random.integers(0, min(most, 255) + 1, field.grid.shape)
    assert field.fork().digest() == field.digest()
    assert field.history.engine.snapshot().nbytes < field.grid.count * (2.6 if most == 1 else 6)


def test_a_scenes_own_actions_cannot_be_undone(smash):
    with pytest.raises(hl.HopfloomError, match="nothing to undo"):
        smash.undo()


def test_ctrl_c_stops_on_a_whole_tick(smash):
    expected = smash.fork()
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        smash.step(10**9)
    expected.seek(smash.tick)
    assert (smash.last_tick, smash.digest(), smash.ledger) == (expected.tick, expected.digest(), expected.ledger)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_works_after_snappy_has_installed_its_handler():
    def python_check_interrupt(*_):
        """As SnapPy's does nothing once its C handler is gone."""

    before = signal.signal(signal.SIGINT, python_check_interrupt)
    try:
        with pytest.raises(KeyboardInterrupt), HeldInterrupt():
            signal.raise_signal(signal.SIGINT)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)


def test_python_threads_take_turns_at_one_world(smash):
    expected = smash.fork()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(smash.step, [3] * 40))
    expected.step(120)
    assert smash.digest() == expected.digest()


def test_the_digest_covers_registers_settings_and_the_clock():
    def digest_after(change):
        field = hl.Field("hex6", (8, 4))
        change(field)
        return field.digest()

    changes = [lambda f, name=name: f.__setitem__(name, 3) for name in hl.Field().registers]
    changes += [lambda f: f.configure(redshift=1), lambda f: f.step(), lambda f: None]
    assert len({digest_after(change) for change in changes}) == len(changes)
    assert digest_after(lambda f: f.step(256)) == digest_after(lambda f: None)
