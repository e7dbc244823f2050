"""Measures the gas's speed of sound and its viscosity, and plots them against theory.

python examples/viscosity.py [picture.png]
"""

import sys
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.optimize import curve_fit

import hopfloom as hl

DENSITY = 32
Size, Series = tuple[int, int, int], NDArray[np.float64]


class Fit(NamedTuple):
    value: float
    measured: Series  # the wave's amplitude at each tick
    fitted: Series


def follow(gas: hl.Gas, array: str, ticks: int) -> Series:
    """The amplitude of one sine along x, in the density or in the y part of the velocity."""
    sine = np.sin(2 * np.pi * gas.positions[..., 0] / gas.grid.size[0])
    amplitudes = []
    for tick in range(ticks):
        gas.seek(tick)
        amplitudes.append(2 * np.mean(sine * (gas["velocity"][..., 1] if array == "velocity" else gas["density"])))
    return np.array(amplitudes)


def sound(size: Size, rest_collides: bool) -> Fit:
    """A standing ripple swings at speed × wavenumber, once its damping is allowed for."""
    gas = hl.Gas(size, collisions=16, rest_collides=rest_collides)
    gas.apply(hl.Pour(density=DENSITY, waves=(1, 0, 0), ripple=0.15))
    measured, k = follow(gas, "density", 3 * size[0]) / DENSITY, 2 * np.pi / size[0]

    def swing(t: Series, start: float, omega: float, damping: float, shift: float) -> Series:
        return start * np.exp(-damping * t) * np.cos(omega * t - shift)

    ticks = np.arange(len(measured), dtype=float)
    best, _ = curve_fit(swing, ticks, measured, [0.15, 0.75 * k, k * k, 0])
    return Fit(np.hypot(best[1], best[2]) / k, measured, swing(ticks, *best))


def viscosity(size: Size, collisions: int, rest_collides: bool) -> float:
    """A shear wave dies at viscosity × wavenumber²."""
    gas = hl.Gas(size, collisions=collisions, rest_collides=rest_collides)
    gas.apply(hl.Pour(density=DENSITY, waves=(1, 0, 0), sway=(0, 0.15, 0)))
    measured, k = follow(gas, "velocity", size[0] ** 2 // 64), 2 * np.pi / size[0]
    ticks = np.arange(len(measured) // 5, len(measured))  # the stress takes some ticks to build up
    best, _ = curve_fit(lambda t, start, value: start * np.exp(-value * k * k * t), ticks, measured[ticks], [0.15, 1])
    return best[1]


def viscosity_in_theory(collisions: int, rest_collides: bool) -> float:
    """Lattice Boltzmann's ⟨x²y²⟩ / ⟨y²⟩ × (1/λ − 1/2), where a tick's collisions remove a share λ of the stress."""
    hops, weights = np.vstack([hl.Gas.channels, [0, 0, 0]]), np.array([8] * 6 + [1] * 3, float)
    shares = np.concatenate([weights, weights, [60 * rest_collides]])
    shares /= shares.sum()
    stress = hops[:, 0] * hops[:, 1]
    before, chances = np.add.outer(stress, stress).ravel(), np.outer(shares, shares).ravel()
    # A collision leaves a pair with the mean stress of all the pairs that have its momentum.
    _, kinds = np.unique((hops[:, None] + hops).reshape(-1, 3), axis=0, return_inverse=True)
    after = (np.bincount(kinds, chances * before) / np.maximum(np.bincount(kinds, chances), 1e-12))[kinds]
    lost = 1 - (chances @ after**2) / (chances @ before**2)
    left = (1 - lost * 2 / DENSITY) ** collisions
    return float(shares @ stress**2 / (shares @ hops[:, 1] ** 2)) * (1 / (1 - left) - 1 / 2)


def main(picture: str = "viscosity.png", size: Size = (192, 16, 16), counts: tuple[int, ...] = (4, 6, 8, 12)) -> None:
    figure = Figure((11, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    for rest_collides, colour in ((False, "C0"), (True, "C1")):
        ripple, theory = sound(size, rest_collides), hl.Gas((4, 4, 4), rest_collides=rest_collides).sound_speed
        label = f"rest_collides={rest_collides}"
        print(f"{label}: sound {ripple.value:.3f}, in theory {theory:.3f}")
        left.plot(ripple.measured, ".", color=colour, markersize=3)
        left.plot(ripple.fitted, color=colour, label=f"{label}: {ripple.value:.3f}, in theory {theory:.3f}")

        expected = {count: viscosity_in_theory(count, rest_collides) for count in range(counts[0], counts[-1] + 1)}
        measured = {count: viscosity(size, count, rest_collides) for count in counts}
        for count, value in measured.items():
            print(f"  {count:2} collisions: viscosity {value:.2f}, in theory {expected[count]:.2f}")
        right.plot(list(measured), list(measured.values()), "o", color=colour, label=label)
        right.plot(list(expected), list(expected.values()), color=colour)
    left.set(title="The speed of sound", xlabel="tick", ylabel="ripple in the density", ylim=(-0.16, 0.22))
    right.set(title="Viscosity: measured (dots) and in theory", xlabel="collisions a site and tick", ylim=(0, None))
    left.legend(), right.legend()
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    main(*sys.argv[1:2])
