"""Python threads that share a world or the pool, and processes that fork or end meanwhile."""

import contextlib
import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hopfloom as hl

KINDS = ["field", "gas", "pulse"]
EDITS = {
    "field": hl.Fill(quanta=(0, 100), spin=(0, 12)),
    "gas": hl.Pour(density=9, velocity=(0.1, 0, 0)),
    "pulse": hl.AddBody(at=(9, 9), mass=30),
}


def busy(kind):
    """Just large enough for the pool to share its ticks."""
    if kind == "pulse":
        world = hl.Pulse(4, start="empty", threads=3)
        world.apply(hl.AddBody(at=(32, 32), mass=200, well=True))
        world.apply(hl.AddDisc(count=5000))
    else:
        world = hl.Field(size=(48, 40, 28), threads=3) if kind == "field" else hl.Gas((24, 24, 32), threads=3)
        world.apply(EDITS[kind] if kind == "field" else hl.Pour(density=16))
    return world


def digest_after_a_run(kind):
    world = busy(kind)
    for _ in range(12):
        world.step()
    return world.digest()


@contextlib.contextmanager
def meanwhile(*jobs):
    """Repeats each job on a thread of its own until the block ends, and raises what any of them raised."""
    over, interval = threading.Event(), sys.getswitchinterval()

    def repeat(job):
        job()
        while not over.wait(1e-4):
            job()

    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(len(jobs)) as threads:
        running = [threads.submit(repeat, job) for job in jobs]
        try:
            yield
        finally:
            over.set()
            sys.setswitchinterval(interval)
    for job in running:
        job.result()


@pytest.mark.parametrize("kind", KINDS)
def test_a_world_that_threads_share_equals_the_replay_of_its_own_record(kind, tmp_path):
    world, random, path = busy(kind), np.random.default_rng(0), tmp_path / "run.hopf"
    registers = list(world.layout)

    def read():
        world[registers[random.integers(len(registers))]], world.readout(), world.series, world.events
        with world.lock:
            assert world.books() == world.fork().books()

    def fork():
        twin = world.fork()
        twin.step()
        twin.seek(0)

    def save():
        hl.save(world, path)
        hl.open(path)  # which checks the state against its digest

    def travel():
        world.seek(int(random.integers(9)))

    with meanwhile(travel, read, fork, save):
        for _ in range(8):
            world.step(2)
            world.apply(EDITS[kind])
            world.apply(EDITS[kind])
            world.undo()

    replay = busy(kind)
    for event in world.events[len(replay.events) :]:
        replay.seek(event.tick)
        replay.apply(EDITS[kind])
    for either in (world, replay):
        either.seek(world.last_tick)
    assert world.digest() == replay.digest()
    np.testing.assert_equal(world.series, replay.series)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("reading", ["ledger", "books", "readout", "events"])
def test_no_thread_sees_edits_that_are_taken_back(kind, reading):
    def read():
        value = getattr(world, reading)
        return value() if callable(value) else value

    world = busy(kind)
    world.step(2)
    before = read()
    with ThreadPoolExecutor(1) as thread:
        with contextlib.suppress(ZeroDivisionError), world.edit():
            world.apply(EDITS[kind])
            assert read() != before
            seen = thread.submit(read)
            with contextlib.suppress(TimeoutError):
                seen.result(0.02)
            raise ZeroDivisionError
        assert seen.result() == before


def test_worlds_on_several_threads_share_the_pool():
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(digest_after_a_run, KINDS * 2)) == list(map(digest_after_a_run, KINDS)) * 2


def step_the_inherited(worlds, expected):
    for world in worlds:
        world.step(12)
    assert [world.digest() for world in worlds] == expected


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_steps_the_worlds_that_it_inherits_though_the_pool_was_in_use():
    worlds, expected, other = list(map(busy, KINDS)), list(map(digest_after_a_run, KINDS)), busy("field")
    child = multiprocessing.get_context("fork").Process(target=step_the_inherited, args=(worlds, expected), daemon=True)
    with meanwhile(lambda: other.step(20)):
        child.start()
    child.join(60)
    assert child.exitcode == 0


def test_python_exits_cleanly_while_daemon_threads_step():
    program = """
import threading, time, hopfloom as hl
fields = [hl.Field(size=(8, 8, 8)) for _ in range(8)]
for field in fields:
    field.apply(hl.Fill(quanta=255))
    threading.Thread(target=field.step, args=[10**9], daemon=True).start()
while not all(field.tick for field in fields):
    time.sleep(0.001)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, "")
