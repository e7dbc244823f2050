"""The superfluid beside its plain NumPy program, with history on: ticks, weaving, history and a large box."""

import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from timing import seconds
from yardstick import plain_superfluid

import hopfloom as hl

TICKS = 128  # a round holds one keyframe


def with_a_knot(**options: object) -> hl.Automaton:
    world = hl.Automaton("superfluid", **options)
    world.apply(hl.Weave("7_1"))
    return world


def ticks() -> None:
    """In turn, so that drift in the machine touches all alike."""
    worlds = {
        "one thread": with_a_knot(threads=1),
        "two threads": with_a_knot(threads=2),
        "one thread, damped": with_a_knot(threads=1, damping=0.01),
        "one thread, between walls": with_a_knot(threads=1, boundary="wall"),
    }
    plain = partial(plain_superfluid.tick, worlds["one thread"]["re"] + 1j * worlds["one thread"]["im"])
    rounds = [[seconds(plain), *(seconds(partial(w.step, TICKS)) / TICKS for w in worlds.values())] for _ in range(9)]
    yardstick, *ours = (1e3 * median(times) for times in zip(*rounds, strict=True))
    print(f"a tick of the yardstick: {yardstick:.1f} ms")
    for label, time in zip(worlds, ours, strict=True):
        print(f"a tick on {label}: {time:.2f} ms, {yardstick / time:.0f}×")


def weaving() -> None:
    for name in ("3_1", "7_7", "borromean", "hopf:10"):
        times = [seconds(partial(hl.Automaton("superfluid").apply, hl.Weave(name))) for _ in range(3)]
        print(f"weaving {name}: {median(times):.2f} s")
    print(f"a throw: {seconds(partial(with_a_knot().apply, hl.Throw((50, 50, 40), (0, 0, 1)))):.2f} s")


def history(threads: int) -> None:
    world = with_a_knot(threads=threads)
    world.step(2000)
    with tempfile.TemporaryDirectory() as folder:
        saving = seconds(partial(hl.save, world, path := Path(folder, "run.hopf")))
        megabytes, reopened = path.stat().st_size / 1e6, hl.open(path, {"world.threads": threads})
    # These are the ticks that are furthest from a keyframe.
    worst = max(seconds(partial(world.seek, tick)) for tick in range(1919, 0, -2 * TICKS))
    world.seek(1535)
    after_opening = seconds(partial(reopened.seek, 1535))
    print(
        f"2,000 ticks with threads={threads}: the longest seek {1e3 * worst:.0f} ms; "
        f"saved in {saving:.2f} s as {megabytes:.1f} MB; "
        f"the longest first seek after opening {1e3 * after_opening:.0f} ms, "
        f"to {'the same' if reopened.digest() == world.digest() else 'OTHER'} bits"
    )


def large_box() -> None:
    world = hl.Automaton("superfluid", size=(256, 256, 256))
    weave, step = seconds(partial(world.apply, hl.Weave("7_1"))), seconds(partial(world.step, TICKS)) / TICKS
    print(f"256³: weaving {weave:.1f} s, a tick {1e3 * step:.0f} ms, and then it holds {hl.topology(world).summary}")


if __name__ == "__main__":
    ticks()
    weaving()
    history(1)
    history(2)
    large_box()
