import subprocess
import sys
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.cli import main

SOURCE = """
from dataclasses import dataclass
from typing import Annotated
import hopfloom as hl

@dataclass(frozen=True)
class SprinkleOn(hl.Action):
    quanta: Annotated[int, hl.Whole(0, 255), "How many."] = 1

    def resolve(self, world) -> hl.Edit:
        return world.patch(None, {"quanta": self.quanta})
"""
SAVE = """
world = hl.Field("oct8", (8, 8))
world.schedule(SprinkleOn(7), 5, every=10)
world.seek(12)
hl.save(world, "own.hopf")
world.seek(40)
print(world.digest())
"""


def run_python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.strip()


def test_a_run_with_an_action_of_ones_own_goes_on_or_drops_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    digest = run_python(SOURCE + SAVE)
    opened = 'import hopfloom as hl\nworld = hl.open("own.hopf")\n'
    go_on = "assert not world.missing_actions\nworld.seek(40)\nprint(world.digest())"
    assert run_python(SOURCE + opened + go_on) == run_python(opened + SOURCE + go_on) == digest

    world = hl.open("own.hopf")
    assert world.missing_actions == ["sprinkle_on"]
    with pytest.raises(hl.HopfloomError, match=r"class SprinkleOn is not defined here.*unschedule\('sprinkle_on'\)"):
        world.seek(40)
    assert world.tick == 14
    world.unschedule("sprinkle_on")
    world.seek(40)
    assert ([event.tick for event in world.events], world.missing_actions) == ([5], [])
    world.undo()
    assert world.missing_actions == ["sprinkle_on"]
    main(["run", "own.hopf", "--ticks", "40", "--set", "unschedule=sprinkle_on", "--save", "on.hopf"])
    assert hl.open("on.hopf").tick == 40


def test_unscheduling_keeps_the_past_and_the_other_actions(eventful, tmp_path):
    before = eventful.digest()
    eventful.unschedule("tow")
    assert eventful.digest() == before
    hl.save(eventful, tmp_path / "run.hopf")
    for world in (eventful, hl.open(tmp_path / "run.hopf")):
        world.seek(340)
        assert [(event.tick, event.label) for event in world.events if event.tick > 200] == [
            (228, "fill"),
            (328, "fill"),
        ]
    with pytest.raises(hl.HopfloomError, match="no 'tow' is scheduled after tick 340; there is fill"):
        eventful.unschedule("tow")


def test_a_badly_declared_action_is_told_how_to_declare():
    @dataclass(frozen=True)
    class Bare(hl.Action):
        share: float = 0.5

        def resolve(self, world): ...

    class Undecorated(hl.Action):
        share: Annotated[float, hl.Real(0, 1), "A share."] = 0.5

        def resolve(self, world): ...

    with pytest.raises(hl.HopfloomError, match=r"Bare\.share must be declared with its range"):
        Bare()
    with pytest.raises(hl.HopfloomError, match="needs @dataclass"):
        Undecorated()


def test_steps_stop_at_the_tick_limit():
    world = hl.Field("oct8", (4, 4))
    world.step(1)
    with pytest.raises(hl.HopfloomError, match="999,999,999"):
        world.step(10**9)


def test_undoing_many_edits_of_one_tick_is_not_quadratic(monkeypatch):
    world, digests, writes = hl.Field("oct8", (8, 8)), [], []
    world.step(3)
    for values in np.random.default_rng(0).integers(0, 255, (600, 8, 8)):
        digests.append(world.digest())
        world["quanta"] = values
    write = world.history.engine.write
    monkeypatch.setattr(world.history.engine, "write", lambda edit: writes.append(write(edit)))
    for digest in reversed(digests):
        world.undo()
        assert world.digest() == digest
    for digest in digests[1:100]:
        world.redo()
        assert world.digest() == digest
    assert len(writes) < 20 * 700


def test_events_print_briefly(smash):
    assert str(smash.events).startswith("[Event(tick=0, label='weave', by_hand=False)")
    assert len(repr(smash.events[0].edit)) < 1000
