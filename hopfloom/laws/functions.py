"""The functions that every law is given."""

import functools
import itertools
from typing import Any

from hopfloom.base.errors import HopfloomError
from hopfloom.laws.declarations import FUNCTIONS
from hopfloom.laws.graph import INT, Value
from hopfloom.laws.unrolling import MAX_ITEMS, Filtered, Node, Unroller, fixed_whole, sequence

# For each lattice: the weight of each port, and the divisor.
LAPLACIANS = {"fcc12": ((1,) * 12, 4), "hex6": ((1,) * 6, 1.5), "oct8": ((4, 1) * 4, 6)}
MAX_TALLIES = 8
COST = 30  # the steps that a function such as `exp` counts as


class Functions:
    """Each method is the function of that name, and those that are not here are `Arithmetic`'s."""

    def __init__(self, unroller: Unroller, lattice: str) -> None:
        self._unroller, self._math, self._graph = unroller, unroller.math, unroller.graph
        self._lattice, self._draws = lattice, itertools.count()
        self.node: Node | None = None  # the one whose function is being unrolled
        self.tallies: dict[str, Value] | None = None  # those of the stage that is being unrolled
        self.tally_names: dict[str, None] = {}

    def by_name(self) -> dict[str, Any]:
        return {name: getattr(self, name, None) or self._charged(getattr(self._math, name)) for name in FUNCTIONS}

    def _charged(self, function: Any) -> Any:
        @functools.wraps(function)
        def charged(*arguments: Any, **keywords: Any) -> Any:
            self._unroller.spend(COST)
            return function(*arguments, **keywords)

        return charged

    def _counted(self, items: Any, neutral: Any) -> list[Any]:
        """The items, with `neutral` in place of each where a comprehension's `if` leaves it out."""
        self._unroller.spend(len(items if isinstance(items, Filtered) else sequence(items)))
        return [self._math.select(*item, neutral) for item in items] if isinstance(items, Filtered) else list(items)

    def _reduced(self, op: str, items: list[Any]) -> Value:
        return functools.reduce(functools.partial(self._math.apply, op), items[1:], self._math.alike(items[0])[0])

    def sum(self, items: Any) -> Value:
        return self._reduced("add", self._counted(items, 0) or [0])

    def any(self, items: Any) -> Value:
        return self._unroller.combined("or", [*map(self._math.truth, self._counted(items, False))], self._graph.false)

    def all(self, items: Any) -> Value:
        return self._unroller.combined("and", [*map(self._math.truth, self._counted(items, True))], self._graph.true)

    def len(self, items: Any) -> Value:
        if isinstance(items, Filtered):
            return self.sum(tuple(flag for flag, _ in items))
        return self._math.value(len(sequence(items)))

    def min(self, first: Any, *others: Any) -> Value:
        return self._extreme("min", (first, *others) if others else sequence(first))

    def max(self, first: Any, *others: Any) -> Value:
        return self._extreme("max", (first, *others) if others else sequence(first))

    def _extreme(self, op: str, items: tuple[Any, ...]) -> Value:
        if not items:
            raise HopfloomError(f"an empty sequence has no {op}")
        return self._reduced(op, self._counted(items, None))

    def range(self, first: Any, stop: Any = None, step: Any = None, /) -> tuple[Value, ...]:
        limits = [fixed_whole(limit) for limit in (first, stop, step) if limit is not None]
        if limits[2:] == [0]:
            raise HopfloomError("a step must not be zero")
        if len(numbers := range(*limits)) > MAX_ITEMS:
            raise HopfloomError(f"a range may have {MAX_ITEMS:,} numbers, and this one has {len(numbers):,}")
        self._unroller.spend(len(numbers))
        return tuple(map(self._math.value, numbers))

    def enumerate(self, items: Any, start: Any = None) -> tuple[Any, ...]:
        numbers = itertools.count(0 if start is None else fixed_whole(start))
        return tuple((self._math.value(next(numbers)), item) for item in self._counted(sequence(items), None))

    def zip(self, *sequences: Any) -> tuple[Any, ...]:
        return tuple(zip(*(self._counted(sequence(items), None) for items in sequences), strict=False))

    def laplacian(self, x: Any) -> Value:
        """∇² of any expression of a node's own registers."""
        x, node = self._math.value(x), self._node("laplacian")

        def at_neighbour(neighbour: Node) -> Value:
            def moved(leaf: Value) -> Value | None:
                if leaf.op == "load" and (leaf.data[1] is not None or leaf.data[0] not in neighbour.attributes):
                    raise HopfloomError("laplacian takes an expression of the node's own registers and the settings")
                return neighbour.attributes[leaf.data[0]] if leaf.op == "load" else None

            copies = self._graph.copied([x], moved)
            self._unroller.spend(len(copies))
            return copies[x]

        (weights, divisor), math = LAPLACIANS[self._lattice], self._math
        around = list(zip(weights, map(at_neighbour, node.attributes["neighbours"]), strict=True))
        groups = {weight: self.sum(tuple(v for w, v in around if w == weight)) for weight in weights}
        total = self.sum(
            tuple(part if weight == 1 else math.apply("mul", part, weight) for weight, part in groups.items())
        )
        return math.divide(math.apply("sub", total, math.apply("mul", x, sum(weights))), divisor)

    def random(self) -> Value:
        self._node("random")
        self._unroller.spend(COST)
        seed, tick = self._graph.leaf("scalar", "seed", INT), self._unroller.names["tick"]
        return self._math.random(self._graph.leaf("load", ("@node", None), INT), seed, tick, next(self._draws))

    def tally(self, name: Any, amount: Any) -> None:
        if self.tallies is None:
            raise HopfloomError("tally can be used only in a stage")
        if not (isinstance(name, str) and name.isidentifier() and len(name) <= 60):
            raise HopfloomError('tally takes a name and an amount, as in tally("born", 1)')
        self.tally_names[name] = None
        if len(self.tally_names) > MAX_TALLIES:
            raise HopfloomError(f"a law may have {MAX_TALLIES} tallies")
        added = self._math.select(self._unroller.running, self._math.finite(amount, f"the tally of {name}"), 0)
        self.tallies[name] = self._math.apply("add", self.tallies.get(name, 0), added)

    def _node(self, function: str) -> Node:
        if self.node is None:
            raise HopfloomError(f"{function} can be used only inside a function")
        return self.node
