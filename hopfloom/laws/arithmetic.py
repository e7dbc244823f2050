"""Python's operators and functions, in terms of the graph's few operations.

The functions such as `exp` are polynomials, and not calls to the system's library. So they run in vectors, and they
give the same bits on every machine.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.laws.declarations import LARGEST_REAL
from hopfloom.laws.graph import BOOL, HIGHEST, INT, LOWEST, REAL, Graph, Type, Value

Number = Value | float
MAX_EXPONENT = 64  # of a power that becomes repeated multiplication
LN2 = (0.693359375, -2.12194440e-4)  # in parts, of which the first has few bits, so that its multiples are exact
HALF_PI = (1.5703125, 4.837512969970703125e-4, 7.54978995489188216e-8)
MAX_QUOTIENT = 5e8  # below 2²⁹, so that a double holds its product with a float32 exactly
MAX_ANGLE = 1e5  # beyond this, a float32 angle has too few digits left for its sine to mean much


class Arithmetic:
    """`stop_if(flag, cause)` is told each condition under which the run must stop, such as a division by zero."""

    def __init__(self, graph: Graph, stop_if: Callable[[Value, str], None]) -> None:
        self.graph, self.stop_if = graph, stop_if

    # Types

    def value(self, number: Any) -> Value:
        if isinstance(number, Value):
            return number
        if not isinstance(number, int | float):
            raise HopfloomError("a number is needed here")
        of_type: Type = BOOL if isinstance(number, bool) else INT if isinstance(number, int) else REAL
        if not (abs(number) <= LARGEST_REAL if of_type is REAL else LOWEST <= number <= HIGHEST):
            raise HopfloomError("this number does not fit in 32 bits")
        return self.graph.constant(number, of_type)

    def widened(self, number: Number, to: Type) -> Value:
        value = self.value(number)
        if value.type is BOOL and to is not BOOL:
            value = self.graph.make("count", value)
        return self.graph.make("real", value) if value.type is INT and to is REAL else value

    def alike(self, *numbers: Number, at_least: Type = INT) -> list[Value]:
        """The numbers, in the widest of their types."""
        widest = max([at_least, *(self.value(number).type for number in numbers)], key=(BOOL, INT, REAL).index)
        return [self.widened(number, widest) for number in numbers]

    def truth(self, number: Number) -> Value:
        value = self.value(number)
        return value if value.type is BOOL else self.graph.negation(self.apply("eq", value, 0))

    def finite(self, number: Number, what: str) -> Value:
        value = self.value(number)
        if value.type is REAL:
            self.stop_if(self.graph.negation(self.apply("le", self.abs(value), LARGEST_REAL)), f"{what} is not finite")
        return value

    def stored(self, number: Number, dtype: Any, name: str) -> Value:
        """As a register of that type holds it."""
        value = self.finite(number, name)
        if dtype is np.float32:
            return self.widened(value, REAL)
        whole = self.graph.make("truncate", value) if value.type is REAL else value
        if value.type is REAL and dtype is np.int32:
            whole = self.select(self.apply("lt", value, 2.0**31), whole, HIGHEST)
        return self.clamped(whole, int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))

    # Operators

    def apply(self, op: str, *numbers: Number) -> Value:
        return self.graph.make(op, *self.alike(*numbers))

    def select(self, flag: Value, yes: Number, no: Number) -> Value:
        return self.graph.make("select", flag, *self.alike(yes, no, at_least=BOOL))

    def clamped(self, number: Number, low: Number, high: Number) -> Value:
        return self.apply("min", self.apply("max", number, low), high)

    def negative(self, number: Number) -> Value:
        return self.apply("mul", number, -1)

    def bitwise(self, op: str, a: Number, b: Number) -> Value:
        a, b = self.alike(a, b, at_least=INT if op in ("shl", "shr") else BOOL)
        if a.type is REAL:
            raise HopfloomError("operations on bits need whole numbers")
        if op in ("shl", "shr"):
            self.stop_if(self.outside(b, 0, 31), "a shift is not from 0 to 31 bits")
            b = self.clamped(b, 0, 31)
        return self.graph.make(op, a, b)

    def outside(self, number: Number, low: Number, high: Number) -> Value:
        return self.graph.make("or", self.apply("lt", number, low), self.apply("lt", high, number))

    def divide(self, a: Number, b: Number) -> Value:
        self.stop_if(self.apply("eq", b, 0), "a division by zero")
        return self.graph.make("div", *self.alike(a, b, at_least=REAL))

    def floor_divide(self, a: Number, b: Number) -> Value:
        a, b = self.alike(a, b)
        if a.type is REAL:
            rest, overshoots = self._remainder(a, b)
            quotient = self.apply("sub", self.apply("div", self.apply("sub", a, rest), b), overshoots)
            floor = self.apply("floor", quotient)
            return self.apply("add", floor, self.apply("lt", 0.5, self.apply("sub", quotient, floor)))
        self.stop_if(self.apply("eq", b, 0), "a division by zero")
        if b.low >= 0:
            return self.apply("floordiv", a, self.apply("max", b, 1))
        # Lanes that are not in use are divided too, and neither 0 nor −1 is safe for every number.
        quotient = self.apply("floordiv", a, self.select(self.outside(b, -1, 0), b, 1))
        return self.select(self.apply("eq", b, -1), self.negative(a), quotient)

    def modulo(self, a: Number, b: Number) -> Value:
        a, b = self.alike(a, b)
        if a.type is REAL:
            rest, overshoots = self._remainder(a, b)
            return self.select(overshoots, self.apply("add", rest, b), rest)
        rest = self.apply("sub", a, self.apply("mul", self.floor_divide(a, b), b))
        return self.graph.within(rest, 0, b.high - 1) if b.low > 0 else rest

    def _remainder(self, a: Value, b: Value) -> tuple[Value, Value]:
        """Of reals: the exact remainder with the sign of `a`, and whether that is not the sign of `b`."""
        too_large = self.apply("lt", MAX_QUOTIENT, self.abs(self.divide(a, b)))
        self.stop_if(too_large, f"a quotient of reals in // or % is beyond ±{MAX_QUOTIENT:,.0f}")
        rest = self.graph.make("rem", a, b)
        return rest, self.select(self.apply("lt", b, 0), self.apply("lt", 0, rest), self.apply("lt", rest, 0))

    def power(self, base: Number, exponent: Number) -> Value:
        (base,), (exponent,) = self.alike(base), self.alike(exponent)
        if exponent.equals(0.5):
            return self.sqrt(base)
        if not (exponent.is_constant and exponent.data % 1 == 0):
            if exponent.type is INT:
                return self._whole_power(base, exponent)
            is_zero = self.graph.make("and", self.apply("eq", base, 0), self.apply("le", 0, exponent))
            self.stop_if(
                self.graph.make("xor", self.apply("le", base, 0), is_zero), "a real power needs a base above zero"
            )
            general = self.exp(self.apply("mul", exponent, self.log(self.select(is_zero, 1, base))))
            return self.select(is_zero, self.apply("eq", exponent, 0), general)
        if abs(count := int(exponent.data)) > MAX_EXPONENT:
            raise HopfloomError(f"a whole power may be at most {MAX_EXPONENT}")
        base = self.widened(base, REAL if count < 0 else exponent.type)
        if base.is_constant and count > 0:
            self.value(int(base.data) ** count if base.type is INT else 0)  # which refuses one that is too large
        product = functools.reduce(
            functools.partial(self.apply, "mul"), [base] * abs(count) or [self.widened(1, base.type)]
        )
        return self.divide(1, product) if count < 0 else product

    def _whole_power(self, base: Value, exponent: Value) -> Value:
        """By squaring, once for each bit that the exponent may have. If that may be negative, the result is real."""
        square = self.float(base) if exponent.low < 0 else base
        size, product = self.abs(exponent), self.widened(1, square.type)
        for bit in range(size.high.bit_length()):
            chosen = self.truth(self.apply("and", size, 1 << bit))
            product, square = (
                self.select(chosen, self.apply("mul", product, square), product),
                self.apply("mul", square, square),
            )
        if exponent.low >= 0:
            return product
        inverts = self.apply("lt", exponent, 0)
        return self.select(inverts, self.divide(1, self.select(inverts, product, 1)), product)

    # Functions

    def abs(self, x: Number) -> Value:
        (x,) = self.alike(x)
        if x.type is REAL:
            return self.graph.make("fabs", x)
        size = self.apply("max", x, self.negative(x))
        return self.graph.within(size, 0, HIGHEST) if x.low > LOWEST else size

    def int(self, x: Number) -> Value:
        return self.stored(x, np.int32, "the argument of int()")

    def float(self, x: Number) -> Value:
        return self.widened(x, REAL)

    def sqrt(self, x: Number) -> Value:
        self.stop_if(self.apply("lt", x, 0), "the square root of a negative number")
        return self.graph.make("sqrt", self.float(x))

    def exp(self, x: Number) -> Value:
        x = self.clamped(self.float(x), -105, 90)  # where the result has become 0, or infinite
        twos, rest = self._reduced(x, LN2)
        half = self.apply("shr", twos, 1)
        result = self._polynomial(rest, [1 / math.factorial(k) for k in range(8)])
        for part in (half, self.apply("sub", twos, half)):  # 2^twos itself may not fit
            result = self.apply(
                "mul", result, self.apply("from_bits", self.apply("shl", self.apply("add", part, 127), 23))
            )
        return result

    def log(self, x: Number) -> Value:
        x = self.finite(self.float(x), "the argument of log()")
        self.stop_if(self.apply("le", x, 0), "the logarithm of a number that is not above zero")
        tiny = self.apply("lt", x, 1e-30)
        bits = self.apply("bits", self.select(tiny, self.apply("mul", x, 2.0**32), x))
        twos = self.apply("shr", self.apply("sub", bits, 0x3F3504F3), 23)  # which leaves a factor from √½ to √2
        factor = self.apply("from_bits", self.apply("sub", bits, self.apply("shl", twos, 23)))
        s = self.apply("div", self.apply("sub", factor, 1), self.apply("add", factor, 1))
        result = self.apply("mul", s, self._polynomial(self.apply("mul", s, s), [2 / k for k in range(1, 11, 2)]))
        for part in reversed(LN2):
            result = self.apply(
                "add", result, self.apply("mul", self.apply("sub", twos, self.select(tiny, 32, 0)), part)
            )
        return result

    def sin(self, x: Number) -> Value:
        return self._sine(x, 0)

    def cos(self, x: Number) -> Value:
        return self._sine(x, 1)

    def atan2(self, y: Number, x: Number) -> Value:
        y, x = (self.finite(self.float(part), "an argument of atan2()") for part in (y, x))
        small, large = (self.apply(op, self.abs(x), self.abs(y)) for op in ("min", "max"))
        t = self.apply("div", small, self.select(self.apply("eq", large, 0), 1, large))
        past_eighth = self.apply("lt", math.tan(math.pi / 8), t)
        t = self.select(past_eighth, self.apply("div", self.apply("sub", t, 1), self.apply("add", t, 1)), t)
        angle = self.apply(
            "mul", t, self._polynomial(self.apply("mul", t, t), [(-1) ** k / (2 * k + 1) for k in range(9)])
        )
        angle = self.select(past_eighth, self.apply("add", angle, math.pi / 4), angle)
        angle = self.select(self.apply("lt", self.abs(x), self.abs(y)), self.apply("sub", math.pi / 2, angle), angle)
        angle = self.select(self.apply("lt", x, 0), self.apply("sub", math.pi, angle), angle)
        return self.select(self.apply("lt", y, 0), self.negative(angle), angle)

    def random(self, node: Value, *keys: Number) -> Value:
        """Uniform in [0, 1): a hash of the node and the keys, which are the same for all nodes."""
        key = self.value(0x2545F491)
        for part in keys:
            key = self._mixed(self.apply("add", key, part))
        bits = self._mixed(self.apply("xor", self._mixed(node), key))
        return self.apply("mul", self.apply("and", self.apply("shr", bits, 8), 2**24 - 1), 2.0**-24)

    def _mixed(self, bits: Value) -> Value:
        """Chris Wellons's 32-bit hash `lowbias32`."""
        for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B - 2**32), (16, 1)):
            high_bits = self.apply("and", self.apply("shr", bits, shift), 2 ** (32 - shift) - 1)
            bits = self.apply("mul", self.apply("xor", bits, high_bits), factor)
        return bits

    def _sine(self, x: Number, quarter_turns: Number) -> Value:
        self.stop_if(self.apply("lt", MAX_ANGLE, self.abs(x)), f"an angle is beyond ±{MAX_ANGLE:,.0f}")
        quarters, rest = self._reduced(self.float(x), HALF_PI)
        square = self.apply("mul", rest, rest)
        cosine, ratio = (
            self._polynomial(square, [(-1) ** k / math.factorial(2 * k + odd) for k in range(6)]) for odd in (0, 1)
        )
        swapped, negated = (
            self.truth(self.apply("and", self.apply("add", quarters, quarter_turns), n)) for n in (1, 2)
        )
        result = self.select(swapped, cosine, self.apply("mul", rest, ratio))
        return self.select(negated, self.negative(result), result)

    def _reduced(self, x: Value, unit: tuple[Any, ...]) -> tuple[Value, Value]:
        """The nearest whole number of units, and what is left of x."""
        count = self.apply("floor", self.apply("add", self.apply("mul", x, 1 / sum(unit)), 0.5))
        for part in unit:
            x = self.apply("sub", x, self.apply("mul", count, part))
        return self.apply("truncate", count), x

    def _polynomial(self, x: Value, coefficients: list[Any]) -> Value:
        result = self.value(coefficients[-1])
        for coefficient in coefficients[-2::-1]:
            result = self.apply("add", self.apply("mul", result, x), coefficient)
        return result
