"""The functions that every law is given."""

import functools
import itertools
from typing import Any

from hopfloom.base.errors import HopfloomError
from hopfloom.laws.declarations import FUNCTIONS, RESERVED_FOR
from hopfloom.laws.graph import INT, Value, in_order
from hopfloom.laws.unrolling import MAX_ITEMS, Filtered, Node, Unroller, fixed_whole, sequence

# For each lattice: the weight of each port, and the divisor.
LAPLACIANS = {"fcc12": ((1,) * 12, 4), "hex6": ((1,) * 6, 1.5), "oct8": ((4, 1) * 4, 6)}
MAX_TALLIES = 8
COST = 30  # the steps that a function such as `exp` counts as


def _conditions(flag: Value) -> list[Value]:
    """The flags of which this one says that all hold."""
    found, waiting = dict[Value, None](), [flag]
    while waiting:
        if (part := waiting.pop()) not in found:
            found[part] = None
            waiting += part.arguments if part.op == "and" else ()
    return [part for part in found if part.op != "and"]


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

    def min(self, first: Any, *others: Any, default: Any = None) -> Value:
        return self._extreme("min", (first, *others) if others else first, default)

    def max(self, first: Any, *others: Any, default: Any = None) -> Value:
        return self._extreme("max", (first, *others) if others else first, default)

    def _extreme(self, op: str, items: Any, default: Any) -> Value:
        math, graph = self._math, self._graph
        if not isinstance(items, Filtered) and sequence(items):
            return self._reduced(op, self._counted(items, None))
        self._unroller.spend(4 * len(items))
        best, found = math.value(0 if default is None else default), graph.false
        for counts, item in items:
            best = math.select(counts, math.select(found, math.apply(op, best, item), item), best)
            found = graph.make("or", found, counts)
        if default is None:
            math.stop_if(graph.negation(found), f"an empty sequence has no {op}; give it a `default=`")
        return best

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
        x, node, graph = self._math.value(x), self._node("laplacian"), self._graph
        own = node.attributes["neighbours"][0].attributes

        def is_own(value: Value) -> bool:
            return all(part.data[1] is None and part.data[0] in own for part in in_order([value]) if part.op == "load")

        if not is_own(x):
            raise HopfloomError("laplacian takes an expression of the node's own registers and the settings")
        # The expression can fail at a neighbour too. The conditions round this call hold only for the node itself.
        faults, around_call = {}, _conditions(self._unroller.running)
        for flag, reached, cause in (risk for part in in_order([x]) for risk in self._unroller.risks.get(part, ())):
            self._unroller.spend(COST)
            inner = [condition for condition in _conditions(reached) if condition not in around_call]
            if is_own(flag := self._unroller.combined("and", inner, flag)):
                faults[flag] = f"{cause}, at a neighbour in the laplacian"

        def at_neighbour(neighbour: Node) -> Value:
            copies = graph.copied([x, *faults], lambda v: neighbour.attributes[v.data[0]] if v.op == "load" else None)
            self._unroller.spend(len(copies))
            for flag, cause in faults.items():
                self._unroller.stop_if(copies[flag], cause)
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
        if name in RESERVED_FOR["sum"]:
            raise HopfloomError(f"hopfloom uses the name {name!r} itself; choose another")
        self.tally_names[name] = None
        if len(self.tally_names) > MAX_TALLIES:
            raise HopfloomError(f"a law may have {MAX_TALLIES} tallies")
        added = self._math.select(self._unroller.running, self._math.finite(amount, f"the tally of {name}"), 0)
        self.tallies[name] = self._math.apply("add", self.tallies.get(name, 0), added)

    def _node(self, function: str) -> Node:
        if self.node is None:
            raise HopfloomError(f"{function} can be used only inside a function")
        return self.node
