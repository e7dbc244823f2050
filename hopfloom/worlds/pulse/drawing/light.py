"""Arithmetic on pictures that wrap both ways. A picture here has shape (3, rows, columns), and runs from 0 to 1."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom import _native
from hopfloom.base import machine
from hopfloom.render.blackbody import HOTTEST, blackbody
from hopfloom.render.shapes import Colours

Light = NDArray[Any]
KELVIN_STEP = 10


def light(colour: ArrayLike) -> Light:
    """Convert from bytes: one colour, which then broadcasts, or a picture with its channels last."""
    channels = np.moveaxis(np.array(colour, np.uint8, ndmin=3, copy=None), -1, 0)
    return channels.astype(np.float32, order="C") * np.float32(1 / 255)


def to_bytes(picture: Light) -> Colours:
    """Convert to bytes, with the channels last."""
    return np.stack(list((picture * np.float32(255) + np.float32(0.5)).astype(np.uint8)), axis=-1)


@functools.cache
def _heat_colours(fit: str) -> Light:
    return light(blackbody(np.arange(0, HOTTEST + 1, KELVIN_STEP), fit))[:, 0]


def glowing(kelvin: ArrayLike, fit: str) -> Light:
    steps = np.atleast_2d(np.minimum(kelvin, HOTTEST)) / KELVIN_STEP + 0.5
    return _heat_colours(fit).take(steps.astype(np.intp), axis=1)


def hsl(hue: Light, saturation: float, lightness: Light | float) -> Light:
    """Colours from hue, saturation and lightness. `hue` is in turns."""
    turns = np.atleast_2d(hue) + np.array([0, 2 / 3, 1 / 3], np.float32)[:, None, None]
    nearness = np.clip(3 - 12 * abs(turns - np.rint(turns)), -1, 1)
    return lightness + saturation * (0.5 - np.abs(lightness - 0.5).astype(np.float32)) * nearness


def mix(first: Light, second: Light, share: Light | float) -> Light:
    return first + share * (second - first)


def screen(picture: Light, more: Light) -> Light:
    return picture + more * (1 - picture)


def blurred(picture: Light, *blurs: tuple[float, float]) -> Light:
    """The picture, or one plane, under a sum of Gaussian blurs, each given as a share and a deviation."""
    planes = picture.astype(np.float32, copy=False).reshape(-1, *picture.shape[-2:])
    return _native.blur(planes, blurs, machine.instruction_set(), machine.thread_count()).reshape(picture.shape)


def smeared(picture: Light, streak: float) -> Light:
    """Along y, by a periodic pass each way of `out[i] = (1 − q)·in[i] + q·out[i − 1]`, with `q = exp(−2/streak)`."""
    from scipy import fft

    q, turn = np.exp(-2 / streak), np.exp(-2j * np.pi * fft.rfftfreq(picture.shape[-2]))
    both_ways = abs((1 - q) / (1 - q * turn)) ** 2
    return fft.irfft(fft.rfft(picture, axis=-2) * both_ways[:, None].astype(np.float32), axis=-2)
