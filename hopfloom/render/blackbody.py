"""The colour of a glowing body."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom.base.errors import refusal
from hopfloom.base.parameters import Choice

COLDEST, HOTTEST = 800, 40_000
WAVELENGTHS = np.arange(380, 781, 10) * 1e-9
# The CIE 1931 2° standard observer, as X, Y and Z at those wavelengths.
OBSERVER = np.array([
    (0.001368, 0.000039, 0.006450), (0.004243, 0.000120, 0.020050), (0.014310, 0.000396, 0.067850),
    (0.043510, 0.001210, 0.207400), (0.134380, 0.004000, 0.645600), (0.283900, 0.011600, 1.385600),
    (0.348280, 0.023000, 1.747060), (0.336200, 0.038000, 1.772110), (0.290800, 0.060000, 1.669200),
    (0.195360, 0.090980, 1.287640), (0.095640, 0.139020, 0.812950), (0.032010, 0.208020, 0.465180),
    (0.004900, 0.323000, 0.272000), (0.009300, 0.503000, 0.158200), (0.063270, 0.710000, 0.078250),
    (0.165500, 0.862000, 0.042160), (0.290400, 0.954000, 0.020300), (0.433450, 0.994950, 0.008750),
    (0.594500, 0.995000, 0.003900), (0.762100, 0.952000, 0.002100), (0.916300, 0.870000, 0.001650),
    (1.026300, 0.757000, 0.001100), (1.062200, 0.631000, 0.000800), (1.002600, 0.503000, 0.000340),
    (0.854450, 0.381000, 0.000190), (0.642400, 0.265000, 0.000050), (0.447900, 0.175000, 0.000020),
    (0.283500, 0.107000, 0.000000), (0.164900, 0.061000, 0.000000), (0.087400, 0.032000, 0.000000),
    (0.046770, 0.017000, 0.000000), (0.022700, 0.008210, 0.000000), (0.011359, 0.004102, 0.000000),
    (0.005790, 0.002091, 0.000000), (0.002899, 0.001047, 0.000000), (0.001440, 0.000520, 0.000000),
    (0.000690, 0.000249, 0.000000), (0.000332, 0.000120, 0.000000), (0.000166, 0.000060, 0.000000),
    (0.000083, 0.000030, 0.000000), (0.000042, 0.000015, 0.000000),
])  # fmt: skip
XYZ_TO_SRGB = np.array([[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]])
SECOND_RADIATION_CONSTANT = 1.438777e-2  # metre kelvins


def blackbody(kelvin: ArrayLike, fit: str = "planck") -> NDArray[np.uint8]:
    """The colour of a glowing body at full brightness.

    Args:
        kelvin: Temperatures, which are clamped to 800–40,000 K.
        fit: "planck" sums Planck's law against the CIE 1931 observer. "helland" is Tanner Helland's fit, from 1,000 K.

    Returns:
        sRGB bytes, with the shape of `kelvin` and then 3.
    """
    temperatures = np.asarray(kelvin)
    if temperatures.dtype.kind not in "iuf" or np.isnan(temperatures).any():
        raise refusal("kelvin", "numbers", kelvin)
    if Choice("planck", "helland").check("fit", fit) == "helland":
        return _helland(temperatures.astype(float))
    return encode(planck_light(temperatures))


def planck_light(kelvin: NDArray[np.number]) -> NDArray[np.float64]:
    """Linear sRGB, with the largest channel at 1."""
    # Colour is smooth in 1/T, so a table is exact to well under one level of 255.
    mireds = np.linspace(1e6 / HOTTEST, 1e6 / COLDEST, 1024)
    radiance = WAVELENGTHS**-5 / np.expm1(SECOND_RADIATION_CONSTANT * mireds[:, None] / (1e6 * WAVELENGTHS))
    table = np.maximum(radiance @ OBSERVER @ XYZ_TO_SRGB.T, 0)
    table /= table.max(axis=1, keepdims=True)
    wanted = 1e6 / np.clip(kelvin.astype(float), COLDEST, HOTTEST)
    return np.stack([np.interp(wanted, mireds, channel) for channel in table.T], axis=-1)


def encode(light: NDArray[np.float64]) -> NDArray[np.uint8]:
    """From linear light to sRGB."""
    shares = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(255 * shares).astype(np.uint8)


def _helland(kelvin: NDArray[np.float64]) -> NDArray[np.uint8]:
    t = np.clip(kelvin, 1000, HOTTEST) / 100
    warm, above = t <= 66, np.maximum(t - 60, 1)
    red = np.where(warm, 255, 329.698727446 * above**-0.1332047592)
    green = np.where(warm, 99.4708025861 * np.log(t) - 161.1195681661, 288.1221695283 * above**-0.0755148492)
    blue = np.where(t >= 66, 255, 138.5177312231 * np.log(np.maximum(t - 10, 1)) - 305.0447927307)
    return np.rint(np.stack([red, green, blue], axis=-1).clip(0, 255)).astype(np.uint8)
