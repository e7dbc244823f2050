"""A law on one lattice and boundary, as passes over the box: one for each stage, and one for all the readings."""

import ast
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Flag, Parameter, Whole
from hopfloom.laws.conditions import Condition
from hopfloom.laws.declarations import Law, mistake
from hopfloom.laws.functions import Functions
from hopfloom.laws.graph import BOOL, HIGHEST, INT, REAL, Graph, Value, in_order
from hopfloom.laws.unrolling import Fault, Node, Unroller

MAX_OPERATIONS = 6000

# Arrays that describe the box, and that a pass reads as it reads registers. In "@edges", bit p says that the neighbour
# at port p is outside the box, and the top bit that the place is a node at all. "@node" counts from 1.
FIXED_PLANES = {"@edges": np.uint16, "@node": np.int32, "@x": np.int32, "@y": np.int32, "@z": np.int32}


class Box(NamedTuple):
    """All that a law's meaning depends on, of the grid. Its size is not part of it."""

    lattice: str
    boundary: str
    ports: tuple[tuple[int, ...], ...]


class Pass(NamedTuple):
    """What is worked out at every node in one pass over the box."""

    stores: dict[str, Value]  # the new value of each register that it sets
    totals: dict[str, Value]  # summed over the nodes
    peaks: dict[str, Value]  # the largest over the nodes; none is below zero
    faults: list[Fault]

    @property
    def values(self) -> list[Value]:
        return [*self.stores.values(), *self.totals.values(), *self.peaks.values(), *(f.flag for f in self.faults)]

    @property
    def leaves(self) -> list[Value]:
        return [value for value in in_order(self.values) if value.op in ("load", "scalar")]

    @property
    def adds_nothing(self) -> bool:
        return not self.faults and all(value.equals(0) for value in (self.totals | self.peaks).values())

    def copied(self, graph: Graph, replace: Callable[[Value], Value | None]) -> "Pass":
        """The same pass with some leaves replaced, and without what then does nothing."""
        new = graph.copied(self.values, replace)
        stores, totals, peaks = ({name: new[value] for name, value in part.items()} for part in self[:3])
        stores = {name: value for name, value in stores.items() if (value.op, value.data) != ("load", (name, None))}
        faults = [Fault(new[flag], message) for flag, message in self.faults if new[flag] is not graph.false]
        return Pass(stores, totals, peaks, faults)


class Program(NamedTuple):
    """A whole law on one lattice and boundary, as passes."""

    stages: list[Pass]
    readings: Pass
    derived: dict[str, Pass]  # each stores the quantity under its name
    tallies: dict[str, Any]  # the type of each
    conditions: list[Condition]  # on the settings
    core: Value  # the radius of a vortex's core
    weaving: Pass | None  # it loads "@phase" and "@distance" as it would registers
    reads_in_last_stage: bool = False

    def tested_against_zero(self) -> set[str]:
        """The settings that a stage compares with 0, as in `if damping > 0`. At 0, each is a switch that is off."""
        tests = (value for stage in self.stages for value in in_order(stage.values) if value.op in ("lt", "le", "eq"))
        pairs = (pair for test in tests for pair in (test.arguments, test.arguments[::-1]))
        return {one.data for one, other in pairs if one.op == "scalar" and one.type is REAL and other.equals(0)}

    def with_flags(self, flags: Mapping[str, float]) -> "Program":
        """Without the work that these values of some settings switch off."""
        graph, stages, later_loads = Graph(), list[Pass](), set[str]()

        def flag_value(leaf: Value) -> Value | None:
            return graph.constant(flags[leaf.data], leaf.type) if leaf.op == "scalar" and leaf.data in flags else None

        for stage in reversed(self.stages):
            stage = stage.copied(graph, flag_value)
            stage = stage._replace(
                stores={name: v for name, v in stage.stores.items() if name in later_loads or not name.startswith("_")},
                totals={name: total for name, total in stage.totals.items() if not total.equals(0)},
            )
            later_loads |= {leaf.data[0] for leaf in stage.leaves if leaf.op == "load"}
            stages[:0] = [stage] * bool(stage.values)
        return self._replace(stages=stages, readings=self.readings.copied(graph, flag_value))

    def fused(self, law: Law) -> "Program":
        """The last stage also takes the readings, if they need no neighbours and vacuum adds nothing to them."""
        loads = [leaf.data for leaf in self.readings.leaves if leaf.op == "load"]
        in_vacuum = self.readings.copied(graph := Graph(), _vacuum_leaves(graph, law, {}))
        if not self.stages or any(port is not None for _, port in loads) or not in_vacuum.adds_nothing:
            return self
        last = self.stages[-1].copied(graph := Graph(), lambda _: None)
        _, totals, peaks, faults = self.readings.copied(
            graph, lambda v: last.stores.get(v.data[0]) if v.op == "load" else None
        )
        both = Pass(last.stores, last.totals | totals, peaks, last.faults + faults)
        return self._replace(stages=[*self.stages[:-1], both], reads_in_last_stage=True)

    def keeps_vacuum(self, law: Law, settings: Mapping[str, Any]) -> bool:
        """Whether a node amid vacuum provably stays vacuum and adds nothing to a tally, at every tick and place."""
        graph = Graph()
        for stage in self.stages:
            if not (result := stage.copied(graph, _vacuum_leaves(graph, law, settings))).adds_nothing:
                return False
            if any(
                v is not graph.constant(law.all_registers[name].vacuum, v.type) for name, v in result.stores.items()
            ):
                return False
        return True


def _vacuum_leaves(graph: Graph, law: Law, settings: Mapping[str, Any]) -> Callable[[Value], Value | None]:
    """For `Pass.copied`: puts in the values of vacuum, and those settings."""
    vacuum = {name: register.vacuum for name, register in law.all_registers.items()}

    def in_vacuum(leaf: Value) -> Value | None:
        known = vacuum.get(leaf.data[0]) if leaf.op == "load" else settings.get(leaf.data)
        return None if known is None else graph.constant(known, leaf.type)

    return in_vacuum


@functools.lru_cache(maxsize=32)
def program_of(law: Law, box: Box) -> Program:
    """Unroll a law, or refuse it with the line and the cause."""
    return _Builder(law, box).build()


class _Builder:
    def __init__(self, law: Law, box: Box) -> None:
        self.law, self.box, self.unroller = law, box, Unroller()
        self.graph, self.math = self.unroller.graph, self.unroller.math
        self.functions = Functions(self.unroller, box.lattice)
        self.operations = 0

    def build(self) -> Program:
        law, unroller = self.law, self.unroller
        unroller.names |= self.functions.by_name() | law.functions
        unroller.names |= {name: self._setting(parameter) for name, parameter in law.settings.items()}
        unroller.names |= {
            "tick": self.graph.leaf("scalar", "tick", INT, 0, HIGHEST),
            "DEGREE": self.math.value(len(self.box.ports)),
            "PORTS": tuple(tuple(map(self.math.value, port)) for port in self.box.ports),
            "BOUNDARY": self.box.boundary,
        }
        unroller.run(law.constants)  # its faults, such as a division by a setting, go to the first stage
        conditions = [
            Condition(self.math.truth(self._of_settings(line.test)), ast.literal_eval(line.msg or "''"))
            for line in law.conditions
        ]
        core = self._of_settings(law.vortices.core) if law.vortices and law.vortices.core else self.math.value(1)

        stages, held = [], set(law.registers)
        for name in law.roles["stage"]:
            stages.append(self._stage(name, held))
            held |= stages[-1].stores.keys()
        readings = [self._quantity(name) for name in law.roles["reading"]]
        tallies: dict[str, Any] = dict.fromkeys(self.functions.tally_names, INT)
        tallies |= {name: REAL for stage in stages for name, total in stage.totals.items() if total.type is REAL}
        if shared := tallies.keys() & law.roles["reading"]:
            raise mistake(law.functions[name := shared.pop()], f"{name} is both a reading and a tally")
        totals = {name: value for reading in readings for name, value in reading.stores.items()}
        all_readings = Pass({}, totals, {}, [fault for reading in readings for fault in reading.faults])
        derived = {name: self._quantity(name) for name in law.roles["derived"]}
        given = [load(self.graph, name, np.float32) for name in ("@phase", "@distance")]
        weavings = (self._update(name, set(law.registers), *given) for name in law.roles["weaving"])
        return Program(stages, all_readings, derived, tallies, conditions, core, next(weavings, None))

    def _of_settings(self, expression: ast.expr) -> Value:
        with self.unroller.at(expression):
            value = self.math.value(self.unroller.evaluate(expression))
            if any(leaf.data == "tick" for leaf in in_order([value]) if leaf.op == "scalar"):
                raise HopfloomError("this can depend on the settings, but not on the tick")
            return value

    def _setting(self, parameter: Parameter) -> Value:
        if isinstance(parameter.domain, Whole):
            return self.graph.leaf("scalar", parameter.name, INT, parameter.domain.low, parameter.domain.high)
        return self.graph.leaf("scalar", parameter.name, BOOL if isinstance(parameter.domain, Flag) else REAL)

    def _stage(self, name: str, held: set[str]) -> Pass:
        self.functions.tallies = {}
        stage = self._update(name, held)
        self.functions.tallies = None
        return stage

    def _update(self, name: str, held: set[str], *given: Value) -> Pass:
        """The pass of a function that takes `old`, `new` and the given values."""

        def store(register: str, number: Any) -> Value:
            return self.math.stored(number, self.law.all_registers[register].dtype, register)

        old = self._node(held)
        new = Node({register: old.attributes[register] for register in self.law.all_registers}, store)
        self.unroller.call(self.law.functions[name], [old, new, *given], {})
        changed = {
            register: value for register, value in new.attributes.items() if value is not old.attributes[register]
        }
        return self._finished(name, changed, self.functions.tallies or {})

    def _quantity(self, name: str) -> Pass:
        function = self.law.functions[name]
        result = self.unroller.call(function, [self._node(set(self.law.registers))], {})
        with self.unroller.at(function):
            if not isinstance(result, Value):
                raise HopfloomError(f"{name} must return a number")
            finished = self._finished(name, {name: self.math.alike(self.math.finite(result, name))[0]}, {})
            if any(leaf.data == "tick" for leaf in finished.leaves):
                raise HopfloomError(f"{name} describes a state, so it cannot use the tick or random()")
            return finished

    def _finished(self, name: str, stores: dict[str, Value], totals: dict[str, Value]) -> Pass:
        finished, self.unroller.faults = Pass(stores, totals, {}, list(dict.fromkeys(self.unroller.faults))), []
        self.operations += sum(bool(value.arguments) for value in in_order(finished.values))
        if self.operations > MAX_OPERATIONS:
            written_out = f"written out, the law has {self.operations:,} operations by the end of {name}"
            raise mistake(self.law.functions[name], f"{written_out}, and the limit is {MAX_OPERATIONS:,}")
        return finished

    def _node(self, held: set[str]) -> Node:
        """`held` are the registers that have a value. A scratch register is vacuum until a stage has set it."""
        own = dict(self._registers(held, None))
        places = {axis: self.graph.leaf("load", (f"@{axis}", None), INT, 0, HIGHEST) for axis in "xyz"}
        neighbours = []
        for port in range(len(self.box.ports)):
            registers, outside = dict(self._registers(held, port)), self.graph.false
            if self.box.boundary != "periodic":
                outside = self.math.truth(self.math.apply("and", load(self.graph, "@edges", np.uint16), 1 << port))
            if self.box.boundary == "wall":
                registers = {name: self.math.select(outside, own[name], value) for name, value in registers.items()}
            neighbours.append(Node(registers | {"outside": outside}))
        self.functions.node = Node(own | places | {"outside": self.graph.false, "neighbours": tuple(neighbours)})
        return self.functions.node

    def _registers(self, held: set[str], port: int | None) -> Iterator[tuple[str, Value]]:
        for name, (dtype, vacuum) in self.law.all_registers.items():
            value = load(self.graph, name, dtype, port)
            yield name, value if name in held else self.graph.constant(vacuum, value.type)


def load(graph: Graph, plane: str, dtype: Any, port: int | None = None) -> Value:
    if dtype is np.float32:
        return graph.leaf("load", (plane, port), REAL)
    return graph.leaf("load", (plane, port), INT, int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))
