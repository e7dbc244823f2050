"""Colours and colour maps, by the names that users give."""

import functools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from hopfloom.base.errors import refusal, unknown
from hopfloom.base.parameters import Choice, Domain, Real, Several
from hopfloom.render.blackbody import encode, planck_light
from hopfloom.render.shapes import Array, Colours

STEPS = 1024  # of a table that is looked up by a share
MOST_COLOURS = 256  # of a map that is given as a list
TRANSPARENT = "transparent"
# Each rises steadily in lightness from black, which is vacuum.
FROM_BLACK = {
    "ember": ((0, 0, 0), (58, 12, 84), (152, 36, 98), (230, 92, 44), (252, 178, 52), (255, 248, 200)),
    "ice": ((0, 0, 0), (16, 28, 88), (24, 84, 168), (36, 156, 208), (104, 204, 232), (186, 238, 250)),
    "lagoon": ((0, 0, 0), (10, 40, 70), (8, 100, 112), (40, 164, 120), (156, 216, 96), (250, 252, 190)),
}
OUR_MAPS = (*FROM_BLACK, "blackbody", "wheel")


def hex_colour(colour: Iterable[Any]) -> str:
    """Red, green and blue from 0 to 255, as "#rrggbb"."""
    return f"#{bytes(map(int, colour)).hex()}"


class Colour(Domain):
    """A colour's name, "#rrggbb", three numbers from 0 to 1 or three bytes, or "transparent"."""

    def check(self, name: str, value: Any) -> str:
        if isinstance(value, str) and value.strip().lower() == TRANSPARENT:
            return TRANSPARENT
        if not isinstance(value, str):
            parts = np.array(Several(Real(0, 255), 3).check(name, value))
            return hex_colour(np.rint(parts * 255 if parts.max() <= 1 else parts))
        if re.fullmatch("#[0-9a-f]{6}", value):
            return value
        from PIL import ImageColor  # only now, since opening a world checks its view and must load no graphics

        try:
            red, green, blue = ImageColor.getrgb(value.strip())  # type: ignore[misc]
            return hex_colour([red, green, blue])
        except ValueError:
            raise refusal(name, f'a colour, such as "white" or "#102030", or "{TRANSPARENT}"', value) from None


class ColourMap(Choice):
    """One of our maps, one of Matplotlib's, or a list of colours. The `options` are those that a menu offers.

    A map that has no name is kept as the text "#rrggbb,#rrggbb,...", so that scenes and saved runs can hold it.
    """

    def __init__(self) -> None:
        super().__init__(*OUR_MAPS, "viridis", "magma", "cividis", "coolwarm", "twilight")

    def check(self, name: str, value: Any) -> str:
        wanted = value.strip().lower() if isinstance(value, str) else None
        if wanted in self.options:
            return str(wanted)
        from matplotlib import colormaps, colors

        if isinstance(value, colors.Colormap):
            if value.name in colormaps and colormaps[value.name] == value:
                return value.name
            value = value(np.linspace(0, 1, min(max(value.N, 2), MOST_COLOURS)))[:, :3].tolist()
        if isinstance(listed := value.split(",") if wanted and "," in wanted else value, list | tuple):
            bands = [Colour().check(f"each colour of {name}", each) for each in listed[: MOST_COLOURS + 1]]
            if not 2 <= len(bands) <= MOST_COLOURS or TRANSPARENT in bands:
                raise refusal(name, f"a map's name, or a list of 2 to {MOST_COLOURS} opaque colours", value)
            return ",".join(bands)
        known = {each.lower(): each for each in (*self.options, *colormaps)}
        if wanted not in known:
            raise unknown(name, value, known)
        return str(value if value in colormaps else known[wanted])


@functools.cache
def gradient(stops: tuple[tuple[int, int, int], ...]) -> Colours:
    """A table that runs evenly through some colours."""
    places = np.linspace(0, len(stops) - 1, STEPS + 1)
    channels = [np.interp(places, range(len(stops)), channel) for channel in zip(*stops, strict=True)]
    return np.stack(channels, axis=1).astype(np.uint8)


def glow_table(kelvin: Array, brightness: Array) -> Colours:
    """The colours of blackbodies at these temperatures, each dimmed to its share of full brightness."""
    return encode(planck_light(kelvin) * brightness[:, None])


def wheel(turns: Array) -> Array:
    """A cyclic map of nearly even lightness."""
    return np.array([172, 160, 172]) + np.array([83, 72, 83]) * np.cos(2 * np.pi * turns[:, None] - [0.3, 2.7, 4.4])


@functools.cache
def colour_table(name: str) -> Colours:
    """The colours of a map, from its low end to its high one."""
    shares = np.linspace(0, 1, STEPS + 1)
    if name in FROM_BLACK:
        return gradient(FROM_BLACK[name])
    if name == "blackbody":
        return glow_table(900 + 5600 * shares**1.5, -np.expm1(-7 * shares**2))
    if name == "wheel":
        return (255 * (wheel(shares) / 255) ** 1.8).astype(np.uint8)
    from matplotlib import colormaps, colors

    colour_map = colors.ListedColormap(name.split(",")) if "," in name else colormaps[name]
    return np.asarray(colour_map(shares, bytes=True))[:, :3].copy()


def looked_up(table: Colours, shares: Array) -> Colours:
    """Shares run from 0 to 1 along the table, and those beyond take the colours of its ends."""
    return table.take(((len(table) - 1) * shares + 0.5).astype(np.intp), axis=0, mode="clip")
