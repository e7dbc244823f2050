"""Knots and links from formulas."""

import math

import numpy as np

from hopfloom import _native
from hopfloom.core.grid import Points
from hopfloom.knots.geometry import aligned, clearance, refusing_tangles, require_within_limits, resample

HOPF_MAJOR, HOPF_MINOR = 0.3, 0.175  # as shares of the box's width
SPACING = 5.0  # the distance between neighbouring strands of a braid


def _angles(count: int) -> Points:
    return np.linspace(0, 2 * np.pi, count, endpoint=False)


def _in_space(flat: np.typing.NDArray[np.complexfloating], z: Points) -> Points:
    return np.column_stack([flat.real, flat.imag, z])


def hopf_fibres(count: int, radius: float, height: float = math.inf) -> list[Points]:
    """Villarceau circles round the z axis, within `radius` of the origin and `height` of the plane z = 0.

    One is the core of the tori. The rest are shared out in proportion to each torus's minor radius.
    """
    major = radius * HOPF_MAJOR / (HOPF_MAJOR + HOPF_MINOR)
    tori = max(1, math.ceil(math.sqrt(count / 3.2) - 0.5))  # so that fibres are about as far apart as the tori
    so_far = np.rint((count - 1) * np.cumsum(np.arange(tori + 1)) / (tori * (tori + 1) / 2)).astype(int)
    thickest = min((radius - major) * min(1, (tori + 1) / 5), height)  # a few fibres leave a wider hole
    t, fibres = _angles(240), []
    for number, share in enumerate(np.diff(so_far, prepend=-1)):
        minor = thickest * number / tori
        flat = minor + major * np.cos(t) + 1j * math.sqrt(major**2 - minor**2) * np.sin(t)
        fibres += [
            _in_space(flat * np.exp(2j * np.pi * (k + number / 2) / share), -minor * np.sin(t)) for k in range(share)
        ]
    return fibres


def torus(p: int, q: int) -> list[Points]:
    """p times round the axis and q times through the hole. It is right-handed if p and q have one sign."""
    strands = math.gcd(p, q)
    t = _angles(60 * (abs(p) + abs(q)) // strands)
    phases = (q // strands * t + 2 * np.pi * k / p for k in range(strands))
    return [_in_space((30 + 13 * np.cos(u)) * np.exp(1j * (p // strands) * t), -13 * np.sin(u)) for u in phases]


def chain(count: int) -> list[Points]:
    t = _angles(100)
    lying, standing = (np.column_stack([np.cos(t), *across]) for across in ((np.sin(t), 0 * t), (0 * t, np.sin(t))))
    return [20 * ((standing if k % 2 else lying) + np.array([1.3 * k, 0, 0])) for k in range(count)]


def borromean() -> list[Points]:
    """Three ellipses at right angles, since round circles cannot do it."""
    t = _angles(200)
    return [np.roll(np.column_stack([40 * np.cos(t), 22 * np.sin(t), 0 * t]), k, axis=1) for k in range(3)]


def closed_braid(word: list[int]) -> list[Points]:
    """Strands run on circles, and each letter has a sector in which two of them swap. `1 1 1` is right-handed."""
    lanes, ease = max(map(abs, word)) + 1, np.linspace(0, np.pi, 8, endpoint=False)
    require_within_limits(1, len(ease) * lanes * len(word))
    inner = max(SPACING, 0.8 * SPACING * len(word) / (2 * np.pi))
    curves, unvisited = [], list(range(1, lanes + 1))
    while unvisited:
        lane, pieces = unvisited[0], []
        while lane in unvisited:
            unvisited.remove(lane)
            for sector, letter in enumerate(word):
                outward = (lane == abs(letter)) - (lane == abs(letter) + 1)
                radius = inner + SPACING * (lane - 1 + outward * (1 - np.cos(ease)) / 2)
                angle = 2 * np.pi * (sector + ease / np.pi) / len(word)
                pieces.append(
                    _in_space(radius * np.exp(1j * angle), outward * np.sign(letter) * SPACING / 2 * np.sin(ease))
                )
                lane += outward
        curves.append(np.vstack(pieces))
    return curves


def relaxed(curves: list[Points]) -> list[Points]:
    """The curves, pulled tight as soft rope and laid flat. This makes a braid round."""
    # Rounded, so that the last bits of a machine's sine do not change where it settles.
    with refusing_tangles():
        rope = _native.relax(
            [curve.round(6) for curve in curves], 1.6 * SPACING, 0.1, [_native.MAX_COORDINATE] * 3, 2000
        )
    even = [resample(curve, 1) for curve in rope]
    smooth = even
    for _ in range(12):
        smooth = [(np.roll(curve, 1, axis=0) + curve + np.roll(curve, -1, axis=0)) / 3 for curve in smooth]
    moved = np.linalg.norm(np.vstack(smooth) - np.vstack(even), axis=1).max()
    return aligned(smooth if moved + 0.5 < clearance(rope) / 2 else rope)  # so that nothing can have passed through
