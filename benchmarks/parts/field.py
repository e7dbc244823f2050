"""A tick of the field beside the yardstick, and rewinding it."""

import os
from functools import partial
from statistics import median
from unittest import mock

import numpy as np
from timing import half_filled, plain_twin, seconds

import hopfloom as hl
from hopfloom import _native


def _against_yardstick(
    label: str, lattice: str, sets: list[str], rounds: int = 11, ticks: int = 128, **options: object
) -> None:
    """A round of 128 ticks holds one keyframe."""
    fields = {}
    for name in sets:
        with mock.patch.dict(os.environ, HOPFLOOM_ISA=name):
            fields |= {(name, threads): half_filled(lattice, threads=threads, **options) for threads in (1, 2)}
    first = fields[sets[0], 1]
    plain = plain_twin(first)
    plain.step()  # compiles it
    plain_times, times = [], {key: [] for key in fields}
    for _ in range(rounds):  # in turn, and from the same state, so that drift in the machine touches all alike
        for name in first.registers:
            plain.nodes[name] = first[name]
        plain_times.append(seconds(partial(plain.step, ticks // 32 or 1)) / (ticks // 32 or 1))
        for key, field in fields.items():
            times[key].append(seconds(partial(field.step, ticks)) / ticks)
    base = median(plain_times)
    for name in sets:
        cells = [f"{median(times[name, n]) * 1e3:.3f} ms, {base / median(times[name, n]):.0f}×" for n in (1, 2)]
        print(f"| {label} | {base * 1e3:,.4g} ms | {name} | {' | '.join(cells)} |")


def kernel() -> None:
    print("| box | yardstick | set | one thread | two threads |\n|---|---|---|---|---|")
    sets = _native.instruction_sets()
    for lattice in ("fcc12", "oct8", "hex6"):
        _against_yardstick(f"`{lattice}`", lattice, sets)
    _against_yardstick("`fcc12` 74×122×58, walls", "fcc12", sets[:1], size=(74, 122, 58), boundary="wall")
    _against_yardstick("`fcc12`, tension and redshift", "fcc12", sets[:1], tension=True, redshift=1)
    _against_yardstick("`fcc12` 322³", "fcc12", sets[:2], rounds=3, ticks=16, size=(322, 322, 322))
    _against_yardstick("`oct8` 37×53", "oct8", sets[:1], size=(37, 53))
    _against_yardstick("`fcc12` 16³", "fcc12", sets[:1], size=(16, 16, 16))
    state = np.ones(6 * 322**3 // 2, np.uint8)
    sweep = median(seconds(partial(np.add, state, 1, out=state)) for _ in range(5))
    print(f"\nreading and writing the bytes of a 322³ box once, on one thread: {sweep * 1e3:.1f} ms")


def sparse() -> None:
    """Ticks that take the kernel's short ways, each as a share of a full box's tick, on one thread."""
    smash = hl.open("smash", {"world.threads": 1})
    fields = {"a full box": half_filled("fcc12", threads=1), "the smash": smash}
    fields["a full box with tension, while most tiles have some"] = half_filled("fcc12", threads=1, tension=True)
    fields["the same from tick 700, when few do"] = half_filled("fcc12", threads=1, tension=True)
    fields["the same from tick 700, when few do"].step(700)
    times = {
        label: median(seconds(partial(field.fork().step, ticks)) / ticks for _ in range(7))
        for (label, field), ticks in zip(fields.items(), (128, 300, 128, 128), strict=True)
    }
    for label, time in times.items():
        print(f"{label}: {time * 1e6:.0f} µs a tick, {time / times['a full box']:.2f} of a full box")


def history() -> None:
    random = np.random.default_rng(0)
    woven = hl.Field(boundary="periodic", history_mb=128)
    woven.apply(hl.Weave("hopf:96"))
    for label, field in (("96 fibres", woven), ("half filled", half_filled("fcc12", history_mb=128))):
        for tick in range(100, 4900, 400):
            field.schedule(hl.Throw(random.uniform(20, 60, 3), random.normal(size=3), radius=4), tick)
        run = seconds(partial(field.step, 5000))
        seeks = [1e3 * seconds(partial(field.seek, tick)) for tick in random.integers(0, 5001, 200)]
        back = seconds(lambda field=field: [field.seek(tick) for tick in range(2500, 2300, -1)]) / 200
        print(
            f"{label}: 5,000 ticks in {run:.2f} s; a random seek {median(seeks):.1f} ms (worst {max(seeks):.0f}); "
            f"a step back {back * 1e3:.1f} ms; keyframes {field.keyframe_bytes / 1e6:.0f} MB"
        )


def wide_history() -> None:
    """What the viewer's scrub on this scene waits for, before it draws."""
    field = hl.Field("oct8", (4000, 4000))
    field.apply(hl.Foam())
    run = seconds(partial(field.step, 300))
    seeks = [1e3 * seconds(partial(field.seek, tick)) for tick in np.random.default_rng(0).integers(0, 301, 25)]
    print(
        f"foam on 4,000×4,000: 300 ticks in {run:.2f} s; a random seek {median(seeks):.0f} ms "
        f"(worst {max(seeks):.0f}); keyframes {field.keyframe_bytes / 1e6:.0f} MB"
    )


if __name__ == "__main__":
    kernel()
    print()
    sparse()
    print()
    history()
    wide_history()
