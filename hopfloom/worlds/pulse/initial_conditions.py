"""The big bang: each cell yields a body, displaced by seeded ripples that gravity then deepens into a web."""

import numpy as np

from hopfloom._native import PulseLaw
from hopfloom.worlds.pulse.cells import Cells
from hopfloom.worlds.pulse.epochs import EpochState
from hopfloom.worlds.pulse.matter import momentum, new_bodies
from hopfloom.worlds.pulse.settings import Purpose
from hopfloom.worlds.pulse.source_rings import Records

CONTRAST = 0.3  # the deviation of the ripples
INFALL = 0.03  # a body's speed, in displacements a flip
WELL_SHARE = 2  # the mass of the first wells, for each cell


def first_bodies(law: PulseLaw, cells: Cells, epoch_state: EpochState) -> Records:
    from scipy import fft, ndimage

    settings, arithmetic = epoch_state.settings, epoch_state.arithmetic
    side, numbers = law.side, np.arange(law.side**2)
    across, up = fft.rfftfreq(side, 1 / side), fft.fftfreq(side, 1 / side)[:, None]
    waves = arithmetic.hypot(across, up)
    ripples = fft.rfft2(law.rand(Purpose.NOISE, numbers).reshape(side, side) - 0.5)
    ripples *= arithmetic.power(waves, 1.2) / (waves**2 + 9) * arithmetic.exp(-((waves / 24) ** 2))
    ripples *= CONTRAST / fft.irfft2(ripples).std()

    slope = 1j * ripples / np.maximum(waves, 1) ** 2 * side / (2 * np.pi)
    displacement = (fft.irfft2(across * slope) + 1j * fft.irfft2(up * slope)).ravel()
    jitter = law.rand(Purpose.JITTER_X, numbers) - 0.5 + 1j * (law.rand(Purpose.JITTER_Y, numbers) - 0.5)
    at = numbers % side + 1j * (numbers // side) + displacement + jitter
    velocity = arithmetic.product(INFALL - 1j * settings.frame_drag, displacement)
    bodies = new_bodies(at, velocity, 1, cells.colours().reshape(-1, 3))

    smooth = fft.irfft2(ripples * arithmetic.exp(-((waves / 5) ** 2)))
    peaks = np.flatnonzero(smooth == ndimage.maximum_filter(smooth, side // 4 + 1, mode="wrap"))
    wells = peaks[np.argsort(-smooth.ravel()[peaks], kind="stable")[: settings.first_wells]]
    shares = 1 / (3 + np.arange(len(wells)))
    bodies["mass"][wells], bodies["well"][wells] = WELL_SHARE * side**2 * shares / shares.sum(), True

    for axis, mean in zip(("vx", "vy"), momentum(bodies, bodies["mass"]) / bodies["mass"].sum(), strict=True):
        bodies[axis] -= mean
    return bodies
