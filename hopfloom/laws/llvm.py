"""Writes a program's passes as LLVM assembly, on whole vectors of nodes.

No name or text of the user's reaches the output. Arithmetic that provably fits 16 bits is done in 16, which doubles
the nodes in a vector. There is no fast-math and no fused multiply-add, so every machine gives the same bits.
"""

import itertools
import platform
import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hopfloom._native import LAW_TILE
from hopfloom.laws.graph import BOOL, LARGEST_WHOLE_REAL, LOWEST, REAL, Value, in_order
from hopfloom.laws.passes import Pass

# For each instruction set: the 16-bit lanes in a vector, and its features on x86.
TARGETS = {"avx512": (32, "+avx512bw,+avx512vl"), "avx2": (16, "+avx2"), "baseline": (8, "+sse2")}
PARAMETERS = "ptr %planes, ptr %scalars, ptr %tiles, i32 %count, ptr %live, ptr %sums"  # as in native/laws/engine.hpp
SHORT = 200  # operations. A longer pass has enough to do side by side, and no registers to spare.
IN_A_LINE = 16  # the values of 32 bits in a cache line
_STORED_AS = {np.uint8: "i8", np.uint16: "i16", np.int16: "i16", np.int32: "i32", np.float32: "float"}
_BITS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64}


class Interface(NamedTuple):
    """Where the machine code finds things, each by its place in a list."""

    planes: Mapping[str, Any]  # the type of each. The old planes come first, and then the new ones.
    vacuum: Mapping[str, float]
    scalars: Sequence[str]  # the tick, the seed and the settings
    offsets: Sequence[int]  # of each port. As constants, they need no registers.
    sums: Sequence[str]  # the row of each tile


def assembly(passes: Sequence[Pass], interface: Interface, instruction_set: str, name: str) -> str:
    """A module whose function `name` runs one pass over a list of tiles. It returns a tile with a fault, or −1."""
    features = TARGETS[instruction_set][1]
    on_x86 = platform.machine() == "x86_64"
    target = f'noinline "target-cpu"="x86-64" "tune-cpu"="generic" "target-features"="{features}"' * on_x86
    declarations: dict[str, None] = {}
    bodies = [_PassWriter(interface, instruction_set, declarations).write(each) for each in passes]
    return "\n".join(
        [
            *(f"define internal i32 @pass{k}({PARAMETERS}) {target} {{\n{body}\n}}" for k, body in enumerate(bodies)),
            f"define i32 @{name}(i32 %which, {PARAMETERS}) {{",
            f"switch i32 %which, label %run0 [{' '.join(f'i32 {k}, label %run{k}' for k in range(len(passes)))}]",
            *(f"run{k}:\n%r{k} = call i32 @pass{k}({PARAMETERS})\nret i32 %r{k}" for k in range(len(passes))),
            "}",
            *declarations,
            "declare i64 @llvm.cttz.i64(i64, i1)",
        ]
    )


def _narrowest(*values: Value) -> tuple[str, str]:
    """The lane that holds all of these values, and "s" or "u" for whether it is read with a sign."""
    low, high = min(value.low for value in values), max(value.high for value in values)
    if values[0].type in (BOOL, REAL):
        return "i1" if values[0].type is BOOL else "float", "u"
    if low >= -(2**15) and high < 2**15:
        return "i16", "s"
    return ("i16", "u") if low >= 0 and high < 2**16 else ("i32", "s")


def _indices(first: int, count: int) -> str:
    """For a shuffle: so many lanes in a row."""
    return f"<{count} x i32> <{', '.join(f'i32 {first + k}' for k in range(count))}>"


class _PassWriter:
    def __init__(self, interface: Interface, instruction_set: str, declarations: dict[str, None]) -> None:
        self.interface, self.declarations = interface, declarations
        self.lanes, self.shifts_lines = TARGETS[instruction_set][0], instruction_set == "avx512"
        self.before: list[str] = []  # what is the same for every tile
        self.lines: list[str] = []
        self.names: dict[tuple[Value, str], str] = {}  # by value and lane
        self.numbers = itertools.count()

    def write(self, work: Pass) -> str:
        # Each sum of reals waits for the one before it, so a short pass on reals takes twice as many nodes at once.
        read = [leaf.type for leaf in work.leaves if leaf.op == "load" and leaf.data[1] is not None]
        self.lanes *= 2 if self.shifts_lines and set(read) == {REAL} and len(in_order(work.values)) < SHORT else 1
        lanes, flags = self.lanes, self.vector("i1")
        edges = self.load("@edges", None)
        is_node = self.emit(f"icmp slt {self.vector('i16')} {edges}, zeroinitializer")
        for value in in_order(work.values):
            if not value.is_constant:
                self.names[value, _narrowest(value)[0]] = self.compute(value)
        live = fault = "zeroinitializer"
        for name, value in work.stores.items():
            live = self.emit(f"or {flags} {live}, {self.store(name, value, is_node)}")
        for flag, _ in work.faults:
            fault = self.emit(f"or {flags} {fault}, {self.typed(flag, 'i1')}")
        live, fault = self.mask(live), self.mask(self.emit(f"and {flags} {fault}, {is_node}"))
        sums = {name: (self.gather(value, is_node), value) for name, value in (work.totals | work.peaks).items()}
        loop, self.lines = self.lines, []

        for name, (row, value) in sums.items():
            self.reduce(name, row, value, name in work.peaks)
        cleared = [
            f"store {self.vector(_narrowest(v)[0], LAW_TILE)} zeroinitializer, ptr {row}" for row, v in sums.values()
        ]
        # Each vector starts at the first place that is still awake. Two may overlap, which does no harm.
        return f"""entry:
            {chr(10).join(self.before)}
            br label %next
            next:
            %k = phi i32 [0, %entry], [%k.next, %after]
            %finished = icmp eq i32 %k, %count
            br i1 %finished, label %end, label %start
            start:
            %tile.at = getelementptr i32, ptr %tiles, i32 %k
            %tile = load i32, ptr %tile.at
            %tile.wide = zext i32 %tile to i64
            %first = mul i64 %tile.wide, {LAW_TILE}
            %live.at = getelementptr i64, ptr %live, i64 %tile.wide
            %awake = load i64, ptr %live.at
            {chr(10).join(cleared)}
            br label %loop
            loop:
            %waiting = phi i64 [%awake, %start], [%waiting.next, %loop]
            %live.in = phi i64 [0, %start], [%live.out, %loop]
            %fault.in = phi i64 [0, %start], [%fault.out, %loop]
            %or.last = or i64 %waiting, {1 << LAW_TILE - lanes}
            %lane = call i64 @llvm.cttz.i64(i64 %or.last, i1 true)
            %place = add i64 %first, %lane
            {chr(10).join(loop)}
            %live.here = shl i64 {live}, %lane
            %live.out = or i64 %live.in, %live.here
            %fault.out = or i64 %fault.in, {fault}
            %beyond = shl i64 {-1 << lanes if lanes < LAW_TILE else 0}, %lane
            %waiting.next = and i64 %waiting, %beyond
            %more = icmp ne i64 %waiting.next, 0
            br i1 %more, label %loop, label %after
            after:
            {chr(10).join(self.lines)}
            store i64 %live.out, ptr %live.at
            %k.next = add i32 %k, 1
            %failed = icmp ne i64 %fault.out, 0
            br i1 %failed, label %stop, label %next
            stop:
            ret i32 %tile
            end:
            ret i32 -1"""

    # Instructions

    def emit(self, instruction: str, once: bool = False) -> str:
        name = f"%v{next(self.numbers)}"
        (self.before if once else self.lines).append(f"{name} = {instruction}")
        return name

    def vector(self, lane: str, lanes: int | None = None) -> str:
        return f"<{lanes or self.lanes} x {lane}>"

    def call(self, function: str, lane: str, *arguments: str, lanes: int | None = None) -> str:
        vector = self.vector(lane, lanes)
        name = f"@llvm.{function}.v{lanes or self.lanes}{ {'float': 'f32', 'double': 'f64'}.get(lane, lane) }"
        self.declarations[f"declare {vector} {name}({', '.join([vector] * len(arguments))})"] = None
        return self.emit(f"call {vector} {name}({', '.join(f'{vector} {argument}' for argument in arguments)})")

    def constant(self, number: Any, lane: str) -> str:
        if lane == "float":  # LLVM takes the bits of the equal double
            return f"splat (float 0x{struct.pack('>d', float(np.float32(number))).hex()})"
        half = 2 ** (_BITS[lane] - 1)
        return f"splat ({lane} {(int(number) + half) % (2 * half) - half})"

    def resized(self, name: str, lane: str, to: str, signed: bool, lanes: int | None = None) -> str:
        if lane == to:
            return name
        if to in ("float", "double"):
            op = "fpext" if lane == "float" else "sitofp"
        else:
            op = "trunc" if _BITS[to] < _BITS[lane] else "sext" if signed else "zext"
        return self.emit(f"{op} {self.vector(lane, lanes)} {name} to {self.vector(to, lanes)}")

    def typed(self, value: Value, lane: str) -> str:
        """The value in lanes of that type. Narrowing keeps its low bits."""
        if value.is_constant:
            return self.constant(value.data, lane)
        if (value, lane) not in self.names:
            own = _narrowest(value)[0]
            self.names[value, lane] = self.resized(self.names[value, own], own, lane, value.low < 0)
        return self.names[value, lane]

    def mask(self, flags: str) -> str:
        """The flags as the low bits of one number."""
        bits = self.emit(f"bitcast {self.vector('i1')} {flags} to i{self.lanes}")
        return bits if self.lanes == LAW_TILE else self.emit(f"zext i{self.lanes} {bits} to i64")

    # Memory

    def scalar(self, key: str, lane: str) -> str:
        place = self.emit(f"getelementptr i32, ptr %scalars, i32 {self.interface.scalars.index(key)}", once=True)
        return self.emit(f"load {lane}, ptr {place}", once=True)

    def address(self, plane: str, offset: int, new: bool = False) -> str:
        planes, lane = list(self.interface.planes), _STORED_AS[self.interface.planes[plane]]
        entry = self.emit(f"getelementptr ptr, ptr %planes, i32 {planes.index(plane) + new * len(planes)}", once=True)
        start = self.emit(f"load ptr, ptr {entry}", once=True)
        own = self.emit(f"getelementptr {lane}, ptr {start}, i64 %place")
        return self.emit(f"getelementptr {lane}, ptr {own}, i64 {offset}")

    def load(self, plane: str, port: int | None) -> str:
        lane = _STORED_AS[self.interface.planes[plane]]
        offset = 0 if port is None else self.interface.offsets[port]
        if not self.shifts_lines or lane not in ("float", "i32") or offset % IN_A_LINE == 0:
            return self.emit(f"load {self.vector(lane)}, ptr {self.address(plane, offset)}, align 1")
        # A load that straddles two cache lines takes twice as long. Whole lines are also shared between neighbours.
        line, skipped = self.vector(lane, IN_A_LINE), offset % IN_A_LINE
        starts = range(offset - skipped, offset + self.lanes, IN_A_LINE)
        lines = [self.emit(f"load {line}, ptr {self.address(plane, start)}, align 1") for start in starts]
        shift = f'call {line} asm "valignd $${skipped}, $1, $2, $0", "=v,v,v"'  # LLVM would pick slower shuffles
        parts = [self.emit(f"{shift}({line} {a}, {line} {b}) nounwind readnone") for a, b in itertools.pairwise(lines)]
        while len(parts) > 1:
            half, both = self.vector(lane, size := self.lanes // len(parts)), _indices(0, 2 * size)
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [self.emit(f"shufflevector {half} {a}, {half} {b}, {both}") for a, b in pairs]
        return parts[0]

    def store(self, plane: str, value: Value, is_node: str) -> str:
        """Places that are not nodes get vacuum. Returns the flags of the nodes that are not vacuum."""
        lane = _STORED_AS[self.interface.planes[plane]]
        vector, vacuum = self.vector(lane), self.constant(self.interface.vacuum[plane], lane)
        kept = self.emit(f"select {self.vector('i1')} {is_node}, {vector} {self.typed(value, lane)}, {vector} {vacuum}")
        self.lines.append(f"store {vector} {kept}, ptr {self.address(plane, 0, new=True)}, align 1")
        if lane == "float":
            kept, vacuum = (self.emit(f"bitcast {vector} {real} to {self.vector('i32')}") for real in (kept, vacuum))
        return self.emit(f"icmp ne {self.vector('i32' if lane == 'float' else lane)} {kept}, {vacuum}")

    def gather(self, value: Value, is_node: str) -> str:
        """Collect a tile's values in one row, so that the order of summing does not depend on the vectors' width."""
        lane = _narrowest(value)[0]
        vector, row = self.vector(lane), self.emit(f"alloca {self.vector(lane, LAW_TILE)}, align 64", once=True)
        kept = self.emit(
            f"select {self.vector('i1')} {is_node}, {vector} {self.typed(value, lane)}, {vector} zeroinitializer"
        )
        self.lines.append(
            f"store {vector} {kept}, ptr {self.emit(f'getelementptr {lane}, ptr {row}, i64 %lane')}, align 1"
        )
        return row

    def reduce(self, name: str, row: str, value: Value, is_peak: bool) -> None:
        lane, count = _narrowest(value)[0], LAW_TILE
        small = max(-value.low, value.high) * LAW_TILE < 2**31
        wide = "double" if lane == "float" else "i32" if small or is_peak else "i64"
        parts = self.resized(
            self.emit(f"load {self.vector(lane, count)}, ptr {row}, align 64"), lane, wide, value.low < 0, count
        )
        while count > 1:
            whole, count = self.vector(wide, count), count // 2
            a, b = (
                self.emit(f"shufflevector {whole} {parts}, {whole} poison, {_indices(k, count)}") for k in (0, count)
            )
            add = f"{'fadd' if wide == 'double' else 'add'} {self.vector(wide, count)} {a}, {b}"
            parts = self.call("smax", wide, a, b, lanes=count) if is_peak else self.emit(add)
        sums = self.interface.sums
        place = self.emit(f"getelementptr [{len(sums)} x double], ptr %sums, i64 %tile.wide, i32 {sums.index(name)}")
        self.lines.append(f"store <1 x double> {self.resized(parts, wide, 'double', True, 1)}, ptr {place}, align 8")

    # Operations

    def compute(self, value: Value) -> str:
        """The value, in its own narrowest lane."""
        lane, arguments = _narrowest(value)[0], value.arguments
        vector = self.vector(lane)
        match value.op:
            case "load":
                dtype = self.interface.planes[value.data[0]]
                return self.resized(self.load(*value.data), _STORED_AS[dtype], lane, value.low < 0)
            case "scalar":
                one = self.scalar(value.data, "float" if lane == "float" else "i32")
                one = self.emit(f"trunc i32 {one} to {lane}", once=True) if lane in ("i1", "i16") else one
                first = self.emit(f"insertelement {vector} poison, {lane} {one}, i32 0", once=True)
                return self.emit(
                    f"shufflevector {vector} {first}, {vector} poison, {self.vector('i32')} zeroinitializer", once=True
                )
            case "select":
                flag, yes, no = self.typed(arguments[0], "i1"), *(self.typed(side, lane) for side in arguments[1:])
                return self.emit(f"select {self.vector('i1')} {flag}, {vector} {yes}, {vector} {no}")
            case "count":
                return self.typed(arguments[0], lane)
            case "real":
                return self.resized(self.typed(arguments[0], "i32"), "i32", "float", True)
            case "bits" | "from_bits":
                source, target = ("float", "i32") if value.op == "bits" else ("i32", "float")
                bits = self.emit(
                    f"bitcast {self.vector(source)} {self.typed(arguments[0], source)} to {self.vector(target)}"
                )
                return self.resized(bits, target, lane, True)
        return self.on_reals(value, lane) if arguments[0].type is REAL else self.on_whole_numbers(value, lane)

    def on_reals(self, value: Value, lane: str) -> str:
        vector, (a, *rest) = self.vector("float"), [self.typed(argument, "float") for argument in value.arguments]

        def chosen(comparison: str, candidate: str, otherwise: str) -> str:
            flag = self.emit(f"fcmp {comparison} {vector} {candidate}, {otherwise}")
            return self.emit(f"select {self.vector('i1')} {flag}, {vector} {candidate}, {vector} {otherwise}")

        match value.op:
            case "sqrt" | "floor" | "fabs":
                return self.call(value.op, "float", a)
            case "truncate":
                low, high = (self.constant(limit, "float") for limit in (LOWEST, LARGEST_WHOLE_REAL))
                whole = self.emit(
                    f"fptosi {vector} {chosen('olt', chosen('ogt', a, low), high)} to {self.vector('i32')}"
                )
                return self.resized(whole, "i32", lane, True)
            case "rem":
                wide, (a, b) = self.vector("double"), (self.resized(x, "float", "double", True) for x in (a, *rest))
                whole = self.call("trunc", "double", self.emit(f"fdiv {wide} {a}, {b}"))
                exact = self.emit(f"fsub {wide} {a}, {self.emit(f'fmul {wide} {whole}, {b}')}")
                return self.emit(f"fptrunc {wide} {exact} to {vector}")
            case "min" | "max":
                return chosen("olt" if value.op == "min" else "ogt", rest[0], a)
            case "lt" | "le" | "eq":
                return self.emit(f"fcmp o{value.op} {vector} {a}, {rest[0]}")
        return self.emit(f"f{value.op} {vector} {a}, {rest[0]}")

    def on_whole_numbers(self, value: Value, lane: str) -> str:
        op, (left, right) = value.op, value.arguments
        # For these, the low bits of the result need only those of the operands.
        if op in ("add", "sub", "mul", "and", "or", "xor"):
            return self.emit(f"{op} {self.vector(lane)} {self.typed(left, lane)}, {self.typed(right, lane)}")
        wide, sign = _narrowest(left, right, *[value] * (op == "shl"))
        if op in ("shl", "shr") and right.high >= 16:
            wide, sign = "i32", "s"
        vector, a, b = self.vector(wide), self.typed(left, wide), self.typed(right, wide)
        match op:
            case "lt" | "le" | "eq":
                return self.emit(f"icmp {sign * (op != 'eq')}{op} {vector} {a}, {b}")
            case "min" | "max":
                result = self.call(sign + op, wide, a, b)
            case "shl" | "shr":
                result = self.emit(f"{'shl' if op == 'shl' else 'ashr' if left.low < 0 else 'lshr'} {vector} {a}, {b}")
            case "floordiv" if right.is_constant and right.low > 0:
                # For a negative number, ~(~a // b) rounds down. Its sign is spread into a mask, which does the ~.
                mask = (
                    self.emit(f"ashr {vector} {a}, {self.constant(_BITS[wide] - 1, wide)}")
                    if left.low < 0
                    else "zeroinitializer"
                )
                quotient = self.emit(f"udiv {vector} {self.emit(f'xor {vector} {a}, {mask}')}, {b}")
                result = self.emit(f"xor {vector} {quotient}, {mask}")
            case _:  # processors divide vectors only of reals, which are exact at these sizes
                real = "float" if wide == "i16" else "double"
                a, b = (self.resized(self.typed(part, "i32"), "i32", real, True) for part in (left, right))
                floor = self.call("floor", real, self.emit(f"fdiv {self.vector(real)} {a}, {b}"))
                wide, result = "i32", self.emit(f"fptosi {self.vector(real)} {floor} to {self.vector('i32')}")
        return self.resized(result, wide, lane, value.low < 0)
