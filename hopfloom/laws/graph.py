"""Straight-line arithmetic on 32-bit numbers: what is left of a law once it has been unrolled.

Equal expressions are one `Value`, and constant ones are worked out at once. Each whole number also carries the range
that it must lie in. That lets most arithmetic run in 16 bits, and proves where vacuum stays vacuum.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

BOOL, INT, REAL = np.bool_, np.int32, np.float32
LOWEST, HIGHEST = -(2**31), 2**31 - 1
LARGEST_WHOLE_REAL = 2**31 - 128  # the largest float32 that fits an int32

Type = type[np.bool_ | np.int32 | np.float32]

# What each operation means. `llvm.py` must give the same bits.
MEANINGS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "rem": lambda a, b: np.float64(a) - np.trunc(np.float64(a) / b) * np.float64(b),
    "floordiv": np.floor_divide,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "shl": np.left_shift,
    "shr": np.right_shift,
    "lt": np.less,
    "le": np.less_equal,
    "eq": np.equal,
    "min": lambda a, b: np.where(b < a, b, a),
    "max": lambda a, b: np.where(b > a, b, a),
    "select": np.where,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "fabs": np.abs,
    "count": lambda flag: flag,
    "real": lambda whole: whole,
    "truncate": lambda real: np.fmin(np.fmax(real, REAL(LOWEST)), REAL(LARGEST_WHOLE_REAL)),
    "bits": lambda real: np.asarray(real).view(INT),
    "from_bits": lambda whole: np.asarray(whole).view(REAL),
}
_RESULT_TYPES: dict[str, Type] = {
    **dict.fromkeys(("lt", "le", "eq"), BOOL),
    **dict.fromkeys(("count", "truncate", "bits"), INT),
    **dict.fromkeys(("real", "from_bits"), REAL),
}
_MONOTONIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "min": min,
    "max": max,
}
_NEUTRAL = {"add": 0, "sub": 0, "or": 0, "xor": 0, "shl": 0, "shr": 0, "mul": 1, "floordiv": 1}
_COMMUTATIVE = ("add", "mul", "and", "or", "xor", "eq")


@dataclass(eq=False, repr=False, slots=True)
class Value:
    """A number at each node. Its `op` is a key of `MEANINGS`, or one of three kinds of leaf.

    A "constant" has its number as `data`, and a "scalar" (the tick, the seed or a setting) its name. A "load" has the
    name of a plane, and the port of the neighbour that it is read from, or None for the node itself.
    """

    op: str
    type: Type
    arguments: tuple[Value, ...]
    data: Any
    low: int  # the range of a whole number or a flag
    high: int
    number: int  # each comes after its arguments

    @property
    def is_constant(self) -> bool:
        return self.op == "constant"

    def equals(self, number: float) -> bool:
        return self.is_constant and bool(self.data == number)


class Graph:
    """Makes values. The arguments of one operation must have one type, apart from the flag of a "select"."""

    def __init__(self) -> None:
        self._values: dict[object, Value] = {}
        self.false, self.true = self.constant(False, BOOL), self.constant(True, BOOL)

    def constant(self, number: Any, of_type: Type) -> Value:
        typed = of_type(number)
        low, high = (LOWEST, HIGHEST) if of_type is REAL else (int(typed), int(typed))
        return self._interned((of_type, typed.tobytes()), "constant", of_type, (), typed, low, high)

    def leaf(self, op: str, data: Any, of_type: Type, low: int = LOWEST, high: int = HIGHEST) -> Value:
        return self._interned((op, data), op, of_type, (), data, *((0, 1) if of_type is BOOL else (low, high)))

    def make(self, op: str, *arguments: Value) -> Value:
        of_type = _RESULT_TYPES.get(op, arguments[-1].type)
        if all(argument.is_constant for argument in arguments):
            with np.errstate(all="ignore"):
                return self.constant(MEANINGS[op](*(argument.data for argument in arguments)), of_type)
        if op in _COMMUTATIVE:
            arguments = tuple(sorted(arguments, key=lambda value: (value.is_constant, value.number)))
        if same := self._simplified(op, *arguments):
            return same
        low, high = _range_of(op, of_type, *arguments)
        if low == high:
            return self.constant(low, of_type)
        return self._interned((op, arguments), op, of_type, arguments, None, low, high)

    def within(self, value: Value, low: int, high: int) -> Value:
        """Record a range that always holds, though the ranges of the value's arguments do not show it."""
        value.low, value.high = max(value.low, low), min(value.high, high)
        return self.constant(value.low, value.type) if value.low == value.high else value

    def negation(self, flag: Value) -> Value:
        return self.make("xor", flag, self.true)

    def copied(self, values: Iterable[Value], replace: Callable[[Value], Value | None]) -> dict[Value, Value]:
        """Make `values` again in this graph, with `replace(leaf)` for each leaf that it gives a value for."""
        new: dict[Value, Value] = {}
        for old in in_order(values):
            if old.is_constant:
                new[old] = self.constant(old.data, old.type)
            elif not old.arguments:
                new[old] = replace(old) or self.leaf(old.op, old.data, old.type, old.low, old.high)
            else:
                new[old] = self.within(self.make(old.op, *map(new.__getitem__, old.arguments)), old.low, old.high)
        return new

    def _interned(self, key: object, *fields: Any) -> Value:
        if key not in self._values:
            self._values[key] = Value(*fields, len(self._values))  # type: ignore[call-arg]
        return self._values[key]

    def _simplified(self, op: str, *arguments: Value) -> Value | None:
        """An existing value that the operation is sure to equal."""
        if op == "select":
            flag, yes, no = arguments
            return yes if flag is self.true or yes is no else no if flag is self.false else None
        a, b = arguments[0], arguments[-1]
        if a.type is REAL:  # adding zero changes the sign of −0, so reals are left as they are written
            return None
        if op in _NEUTRAL and b.equals(_NEUTRAL[op]):
            return a
        if op == "and" and b.is_constant and 0 <= a.low <= a.high <= b.low and b.low & (b.low + 1) == 0:
            return a
        if op == "or" and b is self.true:
            return b
        if op in ("min", "max") and (a.high <= b.low or b.high <= a.low):
            return a if (a.high <= b.low) == (op == "min") else b
        return None


def _range_of(op: str, of_type: Type, *arguments: Value) -> tuple[int, int]:
    anything = (0, 1) if of_type is BOOL else (LOWEST, HIGHEST)
    a, b = arguments[-2:] if len(arguments) > 1 else arguments * 2
    if a.type is REAL or of_type is REAL:
        return anything
    match op:
        case "select":
            return min(a.low, b.low), max(a.high, b.high)
        case "lt":
            return int(a.high < b.low), int(a.low < b.high)
        case "le":
            return int(a.high <= b.low), int(a.low <= b.high)
        case "eq":
            return 0, int(a.low <= b.high and b.low <= a.high)
        case "count":
            return 0, 1
        case "and" if a.low >= 0 or b.low >= 0:
            return 0, min(value.high for value in (a, b) if value.low >= 0)
        case "or" | "xor" if a.low >= 0 and b.low >= 0:
            return 0, 2 ** max(a.high, b.high).bit_length() - 1
        case "shl" | "shr" if b.low >= 0 and b.high < 32:
            function: Callable[[int, int], int] = operator.lshift if op == "shl" else operator.rshift
        case "floordiv" if b.low > 0:
            function = operator.floordiv
        case _ if op in _MONOTONIC:
            function = _MONOTONIC[op]
        case _:
            return anything
    corners = [function(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
    return (min(corners), max(corners)) if min(corners) >= LOWEST and max(corners) <= HIGHEST else anything


def in_order(values: Iterable[Value]) -> list[Value]:
    """The values and all that they are made from, each after its arguments."""
    found, waiting = set[Value](), list(values)
    while waiting:
        if (value := waiting.pop()) not in found:
            found.add(value)
            waiting += value.arguments
    return sorted(found, key=lambda value: value.number)


def evaluate(values: Iterable[Value], read: Callable[[Value], Any]) -> Mapping[Value, NDArray[Any]]:
    """Work values out with NumPy, which needs no compiling. `read` gives the numbers of a load or a scalar."""
    results: dict[Value, NDArray[Any]] = {}
    with np.errstate(all="ignore"):
        for value in in_order(values):
            if value.arguments:
                result = MEANINGS[value.op](*map(results.__getitem__, value.arguments))
            else:
                result = value.data if value.is_constant else read(value)
            results[value] = np.asarray(result).astype(value.type, copy=False)
    return results
