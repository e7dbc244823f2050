"""The functions that the pulse's law needs beyond +, −, ×, ÷ and the square root.

IEEE 754 fixes every bit of those five. It does not fix exponentials, powers or sines, which NumPy and the C library
compute differently on different processors, nor whether a complex product is fused. The pulse is chaotic, so one
different bit leads to another universe. The functions here are built from the five exact operations alone.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Numbers = Any  # a number, or an array of them

LN2 = 0.6931471805599453
# Taylor series, each long enough for double precision on the range that its function reduces the argument to.
EXP_TERMS = [1 / math.factorial(n) for n in range(14)]
ATANH_TERMS = [1 / (2 * n + 1) for n in range(17)]
COS_TERMS = [(-1) ** n / math.factorial(2 * n) for n in range(15)]
SIN_TERMS = [(-1) ** n / math.factorial(2 * n + 1) for n in range(15)]


def polyval(x: Numbers, terms: list[float]) -> Numbers:
    """Horner's rule. NumPy's own takes ten times as long on one number."""
    return functools.reduce(lambda total, term: total * x + term, reversed(terms))


def exp2(x: Numbers) -> Numbers:
    """Exact at whole numbers, and 0 at minus infinity."""
    x = np.maximum(x, -1100)
    whole = np.rint(x)
    with np.errstate(under="ignore"):
        return np.ldexp(polyval((x - whole) * LN2, EXP_TERMS), whole.astype(np.int32))


def exp(x: Numbers) -> Numbers:
    return exp2(x / LN2)


def power(base: Numbers, exponent: float) -> Numbers:
    """For a base of 0 or more. It is exact where the base and the result are powers of two."""
    mantissa, twos = np.frexp(np.where(base > 0, base, 1))
    ratio = (2 * mantissa - 1) / (2 * mantissa + 1)
    log2 = twos - 1 + 2 / LN2 * ratio * polyval(ratio * ratio, ATANH_TERMS)
    return exp2(exponent * log2) * (base > 0)


def hypot(x: Numbers, y: Numbers) -> Numbers:
    return np.sqrt(x * x + y * y)


def cos_sin(angle: Numbers) -> tuple[Numbers, Numbers]:
    angle = angle - 2 * math.pi * np.rint(angle / (2 * math.pi))
    return polyval(angle * angle, COS_TERMS), angle * polyval(angle * angle, SIN_TERMS)


def product(factor: complex, values: Numbers) -> Numbers:
    """The complex product, in two steps that each round only once."""
    return factor.real * values + 1j * factor.imag * values


class Arithmetic(NamedTuple):
    """The functions that one version of the law computes with."""

    exp: Callable[[Numbers], Numbers] = exp
    power: Callable[[Numbers, float], Numbers] = power
    hypot: Callable[[Numbers, Numbers], Numbers] = hypot
    product: Callable[[complex, Numbers], Numbers] = product
    scalar_exp2: Callable[[float], float] = exp2
    scalar_power: Callable[[float, float], float] = power
    scalar_cos_sin: Callable[[float], tuple[float, float]] = cos_sin


# By version of the law. The versions differ in nothing else. A saved run keeps its version, since a run of version 1
# can be replayed only with the machine's own functions.
ARITHMETIC = {
    1: Arithmetic(np.exp, np.power, np.hypot, np.multiply, math.exp2, math.pow, lambda x: (math.cos(x), math.sin(x))),
    2: Arithmetic(),
}
LATEST_LAW = max(ARITHMETIC)
