"""The halo round bright things."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageFilter

from hopfloom import _native
from hopfloom.base.machine import thread_count

HALOS = ((180, 1.0), (36, 0.9))  # each is blurred at this height in pixels, and added with this gain
BLUR = 1.3  # pixels, at that height


def as_image(pixels: NDArray[np.uint8]) -> Image.Image:
    """The pixels, of shape (height, width, 4), as a Pillow image that shares their memory."""
    return Image.frombuffer("RGBX", pixels.shape[1::-1], pixels, "raw", "RGBX", 0, 1)


def add_bloom(pixels: NDArray[np.uint8], strength: float, gaps: NDArray[np.uint8] | None) -> None:
    """`gaps` marks the gaps at crossings, which the halo would fill. It may be larger than the picture."""
    small, glow = as_image(pixels), None
    for height, gain in HALOS:
        small = small.reduce(max(1, round(small.height / height)))
        halo = np.asarray(small.filter(ImageFilter.GaussianBlur(BLUR * small.height / height)))
        levels = np.minimum(np.arange(256) * (gain * strength) + 0.5, 255).astype(np.uint8)
        brighter = as_image(levels.take(halo))
        glow = ImageChops.add(glow, brighter.resize(glow.size, Image.Resampling.BICUBIC)) if glow else brighter
    gaps = np.empty(0, np.uint8) if gaps is None else np.asarray(Image.fromarray(gaps).reduce(len(gaps) // len(pixels)))
    _native.screen_glow(pixels, np.asarray(glow), gaps, thread_count())
