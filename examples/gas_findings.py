"""Puts the claims of the gas's source to the test. docs/gas.md quotes what this prints."""

import numpy as np

import hopfloom as hl

LUMPY = {"friction": 128, "boil": 4, "radiate": 4}


def mass_held(seek_crowds: int, seed: int) -> int:
    gas = hl.Gas((32, 32, 32), "open", seed, friction=128, boil=16, seek_crowds=seek_crowds)
    gas.apply(hl.Fill("ball", radius=4, rest=32))
    gas.step(40)
    return gas["density"][np.linalg.norm(gas.positions - 16, axis=-1) <= 5].sum()


def transmitted(scatter: int, frequency: int) -> int:
    """The photons of a beam that leave the far side of a slab, on any channel."""
    gas = hl.Gas((32, 16, 16), "open", absorption=0, scatter=scatter, spectral_split=2)
    gas.apply(hl.Fill(size=(8, 16, 16), rest=32))
    gas.schedule(hl.Light((0, 8, 8), (1, 0, 0), 4, frequency=frequency), 0, every=1)
    gas.step(60)
    return gas["photons"].sum(axis=(0, 1))[gas.positions[..., 0] >= 20].sum()


def strongest_rhythm() -> float:
    """The largest share of the swings of a fed lump's mass that one period holds, once its drift is taken out."""
    gas = hl.Gas((32, 24, 24), "open", **LUMPY)
    gas.apply(hl.Fill("ball", radius=3, rest=32))
    gas.schedule(hl.Jet((0, 12, 12), (1, 0, 0), 2, 2), 0, every=1)
    gas.step(1500)
    power = abs(np.fft.rfft(np.diff(gas.series["mass.present"][499:]))[1:]) ** 2
    return power.max() / power.sum()


def gap(start: int, ticks: int, channels: tuple[int, int] | None = None) -> float:
    """Between the middles of two lumps of resting mass, or of mass parked on a channel each."""
    gas = hl.Gas((48, 24, 24), "open", **LUMPY)
    for side, x in enumerate((24 - start / 2, 24 + start / 2)):
        mass = {"parked": 64, "channel": channels[side]} if channels else {"rest": 64}
        gas.apply(hl.Fill("ball", center=(x, 12, 12), radius=3, **mass))
    gas.step(ticks)
    x, solid = gas.positions[..., 0], gas["rest"] + gas["parked"].sum(axis=0)
    return np.average(x, weights=solid * (x > 24)) - np.average(x, weights=solid * (x < 24))


def frozen_from_light(fusion: int) -> int:
    gas = hl.Gas((16, 16, 16), nucleation=16, absorption=0, fusion=fusion)
    gas.apply(hl.Light(photons=2))
    gas.step(200)
    return gas.ledger.mass.present


def main(seeds: int = 8) -> None:
    gains = [mass_held(8, seed) / mass_held(0, seed) - 1 for seed in range(seeds)]
    print(f"seek_crowds=8 holds {np.mean(gains):.0%} ± {np.std(gains):.0%} more mass at tick 40")
    for scatter in (64, 192):
        ratio = transmitted(scatter, 4) / transmitted(scatter, 1)
        print(f"scatter={scatter}: frequency 4 passes {ratio:.2f} times as well as 1")
    print(f"the strongest of 500 periods holds {strongest_rhythm():.1%} of a fed lump's swings")
    print(f"shining lumps 10 and 16 apart are {gap(10, 180):.1f} and {gap(16, 180):.1f} apart at tick 180")
    facing, averted = gap(14, 120, (6, 15)), gap(14, 120, (15, 6))
    print(f"wound lumps 14 apart: {facing:.1f} facing and {averted:.1f} averted at tick 120")
    print(f"mass from pure light at tick 200: {frozen_from_light(0):,}, and with fusion=1, {frozen_from_light(1):,}")


if __name__ == "__main__":
    main()
