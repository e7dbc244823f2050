import hashlib
import json
import resource
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.core.keyframes import PackedState
from hopfloom.files import runs
from hopfloom.worlds.field.engine import FieldEngine

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.hopf"


def reopened(world, path, overrides=None):
    hl.save(world, path)
    return hl.open(path, overrides)


def assert_alike(world, other, ticks):
    for tick in ticks:
        world.seek(tick)
        other.seek(tick)
        assert (world.digest(), world.ledger) == (other.digest(), other.ledger)


def test_a_run_reopens_whole_and_goes_on_alike(eventful, path, caplog):
    world = reopened(reopened(eventful, path), path)
    assert (world.tick, world.last_tick, world.notes, world.settings) == (200, 300, eventful.notes, eventful.settings)
    assert [event[:4] for event in world.events] == [event[:4] for event in eventful.events]
    assert [event.action for event in world.events if event.label == "throw"] == [
        hl.Throw((5, 5, 2), (1, 1, 0), quanta=30)
    ]
    assert all(np.array_equal(values, eventful.series[name]) for name, values in world.series.items())
    assert_alike(world, eventful, [200, 0, 127, 128, 149, 150, 199, 200, 201, 300, 600])
    assert world.events[-1].tick == 560  # the tow has kept hold of its knot
    assert not caplog.records


def test_edits_at_the_tick_of_saving_are_made_once(eventful, path):
    world = reopened(eventful, path)
    for each in (world, eventful):
        each.apply(hl.Fill("ball", radius=2, quanta=9))
        each.schedule(hl.Fill(quanta=1), 200)
    assert_alike(world, eventful, [200, 0, 200, 230])
    for each in (world, eventful, world, eventful):
        each.undo()
    assert_alike(world, eventful, [200, 300])


def test_undo_brings_back_the_stored_keyframes(eventful, path):
    def stored():
        return [(keyframe.tick, keyframe.edits) for keyframe in world.history.keyframes if keyframe.from_file]

    world = reopened(eventful, path)
    before = stored()
    world.schedule(hl.Fill(quanta=1), 200)  # it goes before the throw, which the keyframe at 200 holds
    assert stored() == [(0, 0), (128, 0)] != before
    for tick in (260, 203, 50):  # the rewind leaves another keyframe at 200
        world.seek(tick)
    world.configure(redshift=2)
    for move in (world.undo, world.undo, world.redo, world.undo):
        move()
    assert stored() == before
    assert_alike(world, eventful, [200, 130, 300])


def test_a_file_takes_a_quarter_of_the_keyframe_budget(path):
    world = hl.Field("oct8", (64, 64), history_mb=0.25)
    world.apply(hl.Fill(quanta=(0, 60), spin=(1, 8)))
    world.step(2000)
    opened = reopened(world, path)
    kept, all_of_them = (len(list(each.history.keyframes)) for each in (opened, world))
    assert 3 < kept < all_of_them / 2
    assert_alike(opened, world, [1999, 700])


def test_an_old_run_does_not_depend_on_todays_actions(path):
    world = hl.Field(size=(40, 40, 40))
    world.schedule(hl.Weave("trefoil"), 0)
    world.schedule(hl.Throw((9, 9, 9), (1, 1, 0)), 50)
    world.seek(20)
    hl.save(world, path)
    defaults = mock.patch.object(hl.Throw.__init__, "__defaults__", (6.0, 7, None))
    with defaults, mock.patch.object(hl.Weave, "resolve", side_effect=AssertionError):
        assert hl.Throw((9, 9, 9), (1, 1, 0)).quanta == 7
        assert_alike(hl.open(path), world, [0, 60])


def test_a_patch_inside_an_action_is_stored_with_every_key(path):
    world = hl.Field("oct8", (20, 20))
    world.apply(hl.Fill(quanta=(0, 99), spin=(1, 8)))
    patch = hl.sample(world, (5, 5), 3)
    world.schedule(hl.Stamp(patch, (12, 12)), 9)
    assert_alike(reopened(world, path), world, [12])
    with np.load(path) as run:
        assert json.loads(run["run.json"])["actions"][1]["keys"]["brush"].keys() == vars(patch).keys()


def test_a_subclass_of_a_built_in_action_stays_itself(path):
    @dataclass(frozen=True)
    class Throw(hl.Throw):
        def resolve(self, world):
            return world.patch(None, {"quanta": world.tick})

    world = hl.Field(size=(20, 20, 20))
    world.schedule(Throw((9, 9, 9), (1, 1, 0)), 0, every=10)
    world.seek(15)
    opened = reopened(reopened(world, path), path)
    assert_alike(opened, world, [0, 19, 40])
    assert opened["quanta"].min() == 40


def test_a_replay_that_disagrees_is_reported_and_the_keyframes_stand(smash, path, caplog):
    smash.seek(300)
    world, advance = reopened(smash, path), FieldEngine.advance

    def drifting(engine, tick, count):
        if tick <= 130 < tick + count:
            engine.stepper.write("tension", np.zeros(1, np.int32), np.ones(1, np.uint8))  # no reading shows it
        if tick <= 270 < tick + count:
            engine.stepper.configure(vars(replace(engine.settings, dissipation=99)))
        return advance(engine, tick, count)

    with mock.patch.object(FieldEngine, "advance", drifting):
        world.seek(120)
        world.seek(128)
        assert not caplog.records
        for tick in (250, 256, 280, 290):
            world.seek(tick)
    assert [record.args for record in caplog.records] == [(128, 256), (256, 280)]
    assert_alike(reopened(world, path), smash, [300, 256, 272, 290])
    assert caplog.records[-1].args == (256, 290)


def test_numpy_alone_reads_the_state(smash, path):
    smash.seek(1000)
    hl.save(smash, path)
    with np.load(path) as run:
        assert all(np.array_equal(run[f"state/{name}"], smash[name]) for name in smash.registers)
        assert json.loads(run["run.json"])["present"]["tick"] == 1000
    assert path.stat().st_size < 2e6


def test_saving_again_packs_only_the_new_keyframes(smash, path):
    smash.seek(300)
    hl.save(smash.fork(), path)
    for tick in (170, 90, 400):  # the keyframes that rewinds leave are not stored
        smash.seek(tick)
    with mock.patch.object(PackedState, "of", side_effect=PackedState.of) as pack:
        hl.save(smash.fork(), path)
        hl.save(hl.open(path), path)
    assert pack.call_count == 1


def test_overrides_of_a_saved_run(eventful, path):
    changes = {"world.history_mb": 0, "world.threads": 1, "view.zoom": 2, "start_tick": 140, "world.dissipation": 3}
    world = reopened(eventful, path, changes)
    eventful.seek(140)
    eventful.configure(dissipation=3)
    assert (world.keyframe_bytes, world.notes.view["zoom"], world.notes.view["mode"]) == (0, 2, "slice")
    assert_alike(world, eventful, [140, 0, 250])
    with pytest.raises(hl.HopfloomError, match=r"'throw\.quanta' cannot be changed in a saved run"):
        hl.open(path, {"throw.quanta": 3})


def test_a_renamed_run_opens(smash, path):
    hl.save(smash, path)
    assert hl.open(path.rename(path.with_name("run (1).zip"))).digest() == smash.digest()


def test_version_1_opens_as_it_was_saved(caplog):
    world = hl.open(DATA / "field-1.hopf")
    assert (world.tick, world.last_tick, world.notes.title, world.notes.view["mode"]) == (200, 300, "Füße", "slice")
    found = {}
    for tick in (200, 0, 149, 300, 600):
        world.seek(tick)
        registers = b"".join(world[name].tobytes() for name in ("quanta", "spin", "buffer", "tension", "heat"))
        found[tick] = hashlib.sha256(registers).hexdigest()[:12], world.ledger.present
    assert found == {
        200: ("6822440036d9", 2579),
        0: ("39b889735ece", 1602),
        149: ("ab902fa76044", 1609),
        300: ("b31b02eb9784", 1838),
        600: ("d2fbfdc39234", 503),
    }
    assert not caplog.records


def test_a_full_disk_leaves_the_old_file_whole(smash, path):
    hl.save(smash, path)
    path.chmod(0o600)
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    smash.seek(300)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before), limits[1]))
    try:
        with pytest.raises(hl.HopfloomError, match="cannot write"):
            hl.save(smash, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]
    assert (reopened(smash, path).tick, path.stat().st_mode & 0o777) == (300, 0o600)


def test_a_kill_during_a_save_leaves_the_old_file_whole(smash, path):
    hl.save(smash, path)
    script = (
        "import os, sys, zipfile, hopfloom as hl\n"
        "zipfile.ZipFile.writestr = lambda *_: os.kill(os.getpid(), 9)\n"
        "hl.save(hl.Field(), sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -9
    assert hl.open(path).digest() == smash.digest()


@pytest.mark.parametrize("kind", ["gas", "pulse"])
def test_other_kinds_of_world(kind, path, caplog):
    if kind == "gas":
        world = hl.Gas((24, 12, 12), seed=3, friction=128, boil=4, radiate=4)
        world["rest"] = 32
    else:
        world = hl.Pulse(level=4, seed=3)
        world.schedule(hl.AddBody((5, 5), mass=9), 170, every=20)
    world.seek(190)
    hl.save(world, path)
    assert_alike(runs.read(path), world, [190, 0, 63, 64, 65, 175, 220])
    assert not caplog.records
