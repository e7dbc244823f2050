"""The gas against its yardstick, through `Gas.step` with the history on."""

import os
from functools import partial
from statistics import median
from unittest import mock

from timing import seconds
from yardstick.plain_gas import CANONICAL, WORKLOADS, PlainGas, dense

import hopfloom as hl
from hopfloom import _native

ROUNDS = 5
EVERY_RULE = CANONICAL | {
    **dict.fromkeys(
        ("capture", "annihilation", "redshift", "fusion", "crossed_fusion", "scatter", "scatter_inward"), 16
    ),
    **{"rest_collides": 1, "ablation": 1, "dwell": 2, "core_capacity": 4, "spectral_split": 2, "reflect_density": 24},
    **{"avoid_crowds": 22, "seek_crowds": 18, "arrival_limit": 40, "channel_limit": 3, "boil_limit": 30},
    **{"emission_cost": 1, "kick_cost": 2, "bind_cost": 3, "light_blocks": 9, "light_opens": 10},
    **{"nucleation": 30, "blueshift": 2},
}


def every_rule() -> PlainGas:
    plain = dense(canonical=True)
    plain.settings |= EVERY_RULE
    plain["core"][...] = plain["rest"] // 2
    return plain


def saturated() -> PlainGas:
    plain = dense(canonical=False)
    plain["moving"][...] *= 255
    return plain


def twin(plain: PlainGas, isa: str, **options: object) -> hl.Gas:
    with mock.patch.dict(os.environ, HOPFLOOM_ISA=isa):
        gas = hl.Gas(plain.size, plain.boundary, plain.seed, **options, **plain.settings)
    for name in gas.registers:
        if plain[name].any():
            gas[name] = plain[name]
    return gas


def compare(name: str, build: object, ticks: int, engines: list[tuple[str, int, str]]) -> None:
    start = build()
    plain_times, times = [], {engine: [] for engine in engines}
    for turn in range(ROUNDS):  # in turn, and each from a new world, so that drift in the machine touches all alike
        if turn < 2 or plain_times[0] < 0.5:
            plain = build()
            plain_times.append(seconds(lambda plain=plain: [plain._tick() for _ in range(ticks)]))
        for isa, threads, kernel in engines:
            gas = twin(start, isa, threads=threads, kernel=kernel)
            times[isa, threads, kernel].append(seconds(partial(gas.step, ticks)))
    base = min(plain_times)
    cells = [f"{median(taken) / ticks * 1e3:.3g} ms, {base / median(taken):.3g}×" for taken in times.values()]
    print(f"| `{name}` | {base / ticks * 1e3:.3g} ms | {' | '.join(cells)} |", flush=True)


def main(chosen: list[str]) -> None:
    widest, *others = _native.instruction_sets()
    engines = [(widest, 2, "auto"), *((isa, 2, "auto") for isa in others), (widest, 1, "auto")]
    print(f"| workload | yardstick | {' | '.join(f'{isa}, {threads}' for isa, threads, _ in engines)} |")
    print("|---" * (len(engines) + 2) + "|")
    PlainGas((4, 4, 4)).step()  # compiles it
    for name, (build, ticks) in {**WORKLOADS, "every-rule": (every_rule, 4), "saturated": (saturated, 4)}.items():
        if name in chosen or not chosen:
            compare(name, build, ticks, engines)


if __name__ == "__main__":
    main(os.environ.get("WORKLOADS", "").split())
