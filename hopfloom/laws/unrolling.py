"""Walks a law's syntax tree once for all nodes, and leaves straight-line arithmetic.

Loops are unrolled and functions are inlined. Both sides of an `if` are followed, and each variable then selects
between its two values. An expression gives a `Value`, a text, a tuple, a `Node` or a function.
"""

import ast
import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hopfloom.base.errors import HopfloomError
from hopfloom.laws.arithmetic import Arithmetic
from hopfloom.laws.declarations import mistake
from hopfloom.laws.graph import REAL, Graph, Value

MAX_STEPS, MAX_DEPTH, MAX_ITEMS = 60_000, 100, 4096


class Fault(NamedTuple):
    """A condition under which the run stops."""

    flag: Value
    message: str


class Risk(NamedTuple):
    """A fault of one operation, apart from the condition under which that operation was reached."""

    flag: Value
    reached: Value
    cause: str


class Node(NamedTuple):
    attributes: dict[str, Any]
    store: Callable[[str, Any], Value] | None = None  # only `new` has it: a number as that register would hold it


class Filtered(list[tuple[Value, Any]]):
    """A comprehension whose `if` differs from node to node: each item, after the flag that says whether it counts."""


@dataclass
class Frame:
    """One call of a function. Its line in hand runs at the nodes where `caller` and `running` are both true."""

    caller: Value
    running: Value
    variables: dict[str, Any] = field(default_factory=dict)
    results: list[tuple[Value, Any]] = field(default_factory=list)


def is_sequence(thing: object) -> bool:
    return type(thing) is tuple


def sequence(thing: Any) -> tuple[Any, ...]:
    if isinstance(thing, Filtered):
        raise HopfloomError(
            "a comprehension whose `if` depends on the node can go only into sum, min, max, any, all or len"
        )
    if not is_sequence(thing):
        raise HopfloomError("a sequence is needed here, such as a tuple, a range or a node's neighbours")
    return thing


def fixed_whole(thing: Any) -> int:
    if not (isinstance(thing, Value) and thing.is_constant and thing.type is not REAL):
        raise HopfloomError("a constant whole number is needed here; it cannot depend on a node, a setting or the tick")
    return int(thing.data)


class Unroller:
    def __init__(self) -> None:
        self.graph = Graph()
        self.math = Arithmetic(self.graph, self.stop_if)
        self.names: dict[str, Any] = {}  # those of the top level
        self.faults: list[Fault] = []
        self.risks: dict[Value, list[Risk]] = {}  # by the operation's result, for `laplacian`
        self._unclaimed: list[Risk] = []
        self._frame = Frame(self.graph.true, self.graph.true, self.names)
        self._places: list[ast.AST] = []  # from the outermost piece of syntax to the one in hand
        self._calls: list[ast.FunctionDef] = []
        self._steps = 0
        operators = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}
        on_bits = {ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "shl", ast.RShift: "shr"}
        self._operators: dict[type, Callable[[Any, Any], Value]] = {
            **{syntax: functools.partial(self.math.apply, op) for syntax, op in operators.items()},
            **{syntax: functools.partial(self.math.bitwise, op) for syntax, op in on_bits.items()},
            **{ast.Div: self.math.divide, ast.FloorDiv: self.math.floor_divide},
            **{ast.Mod: self.math.modulo, ast.Pow: self.math.power},
        }

    @property
    def running(self) -> Value:
        """Whether the line in hand runs at a node."""
        return self.graph.make("and", self._frame.caller, self._frame.running)

    def stop_if(self, flag: Value, cause: str) -> None:
        if flag is not self.graph.false:
            self._unclaimed.append(Risk(flag, self.running, cause))
        flag = self.graph.make("and", flag, self.running)
        if flag is self.graph.true:
            raise HopfloomError(cause)
        if flag is not self.graph.false:
            self.faults.append(Fault(flag, str(mistake(self._places[-1], cause))))

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise HopfloomError(f"with its loops and functions written out, the law has over {MAX_STEPS:,} steps")

    @contextmanager
    def at(self, place: ast.AST) -> Iterator[None]:
        """An error in this block is given the line and the column of `place`, unless it has them already."""
        self._places.append(place)
        try:
            self.spend(1)
            if len(self._places) > MAX_DEPTH:
                raise HopfloomError("this is nested too deeply")
            yield
        except (HopfloomError, RecursionError) as error:
            cause = "this is nested too deeply" if isinstance(error, RecursionError) else str(error)
            raise (error if cause.startswith("line ") else mistake(place, cause)) from None
        finally:
            self._places.pop()

    # Statements

    def call(self, function: ast.FunctionDef, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if function in self._calls:
            raise HopfloomError(f"a law has no recursion, and {function.name} leads back to itself")
        names = [parameter.arg for parameter in function.args.args]
        if len(arguments) > len(names) or sorted(keywords) != sorted(names[len(arguments) :]):
            raise HopfloomError(f"{function.name} takes ({', '.join(names)})")
        outer = self._frame
        frame = self._frame = Frame(self.running, self.graph.true, dict(zip(names, arguments, strict=False)) | keywords)
        self._calls.append(function)
        with self.at(function):
            self.run(function.body)
            if frame.running is not self.graph.false:
                frame.results.append((frame.running, None))
            result = frame.results.pop()[1] if frame.results else None
            for flag, earlier in reversed(frame.results):
                if (earlier is None) != (result is None):
                    raise HopfloomError(f"{function.name} does not always return a value")
                result = self._either(flag, earlier, result)
        self._calls.pop()
        self._frame = outer
        return result

    def run(self, statements: list[Any]) -> None:
        for statement in statements:
            if self._frame.running is not self.graph.false:
                with self.at(statement):
                    self._run(statement)

    def _run(self, statement: ast.stmt) -> None:
        frame = self._frame
        match statement:
            case ast.Assign(targets, expression):
                value = self.evaluate(expression)
                for target in targets:
                    self._assign(target, value)
            case ast.AugAssign(target, operator, expression):
                self._assign(
                    target, self.evaluate(ast.copy_location(ast.BinOp(target, operator, expression), statement))
                )
            case ast.If(test, body, otherwise):
                self._branch(self.math.truth(self.evaluate(test)), body, otherwise)
            case ast.For(target, items, body, otherwise):
                for item in sequence(self.evaluate(items)):
                    self._assign(target, item)
                    self.run(body)
                self.run(otherwise)
            case ast.Return(expression):
                frame.results.append((frame.running, self.evaluate(expression) if expression else None))
                frame.running = self.graph.false
            case ast.Expr(expression):
                self.evaluate(expression)

    def _assign(self, target: ast.expr, value: Any) -> None:
        self.spend(1)
        match target:
            case ast.Name(name):
                self._frame.variables[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                if len(targets) != len(sequence(value)):
                    raise HopfloomError(f"{len(value)} values cannot be given to {len(targets)} names")
                for inner, item in zip(targets, value, strict=True):
                    self._assign(inner, item)
            case ast.Attribute(owner, name):
                node = self.evaluate(owner)
                if not (isinstance(node, Node) and node.store and name in node.attributes):
                    raise HopfloomError("only the registers of a stage's second parameter, `new`, can be set")
                node.attributes[name] = self.math.select(self.running, node.store(name, value), node.attributes[name])
            case _:
                raise HopfloomError("a sequence cannot be changed; make a new one with a comprehension")

    def _branch(self, flag: Value, body: list[ast.stmt], otherwise: list[ast.stmt]) -> None:
        frame, graph = self._frame, self.graph
        before, variables, returns, ends = frame.running, frame.variables, len(frame.results), []
        for side, statements in ((flag, body), (graph.negation(flag), otherwise)):
            frame.running, frame.variables = graph.make("and", before, side), variables.copy()
            self.run(statements)
            ends.append((frame.running, frame.variables))
        (yes_running, yes), (no_running, no) = ends
        frame.running = before if len(frame.results) == returns else graph.make("or", yes_running, no_running)
        if graph.false in (yes_running, no_running):
            frame.variables = yes if no_running is graph.false else no
            return
        # A variable that cannot be selected between the two sides is a mistake only if it is used afterwards.
        for name in yes | no:
            try:
                frame.variables[name] = self._either(flag, yes[name], no[name])
            except (KeyError, HopfloomError):
                frame.variables[name] = HopfloomError(f"{name} needs a value of one kind from both sides of the `if`")
        self.spend(len(yes) // 8)

    def _either(self, flag: Value, yes: Any, no: Any) -> Any:
        if yes is no or flag.is_constant:
            return yes if flag is self.graph.true else no
        self.spend(1)
        if is_sequence(yes) and is_sequence(no) and len(yes) == len(no):
            return tuple(self._either(flag, a, b) for a, b in zip(yes, no, strict=True))
        if isinstance(yes, Node) and isinstance(no, Node) and not (yes.store or no.store):
            shared = [name for name in yes.attributes if name in no.attributes]
            return Node({name: self._either(flag, yes.attributes[name], no.attributes[name]) for name in shared})
        if isinstance(yes, Value) and isinstance(no, Value):
            return self.math.select(flag, yes, no)
        raise HopfloomError("a choice that depends on the node must be among numbers, nodes or sequences of one length")

    # Expressions

    def evaluate(self, expression: ast.expr) -> Any:
        earlier = len(self._unclaimed)
        result = self._evaluate(expression)
        if isinstance(result, Value) and self._unclaimed[earlier:]:
            self.risks.setdefault(result, []).extend(self._unclaimed[earlier:])
            del self._unclaimed[earlier:]
        return result

    def _evaluate(self, expression: ast.expr) -> Any:
        with self.at(expression):
            match expression:
                case ast.Constant(value):
                    return value if isinstance(value, str) else self.math.value(value)
                case ast.Name(name):
                    return self._look_up(name)
                case ast.Tuple(items) | ast.List(items):
                    return tuple(map(self.evaluate, items))
                case ast.Attribute(owner, name):
                    node = self.evaluate(owner)
                    if not isinstance(node, Node) or name not in node.attributes:
                        has = f"has only {', '.join(node.attributes)}" if isinstance(node, Node) else "is not a node"
                        raise HopfloomError(f"what stands before .{name} {has}")
                    return node.attributes[name]
                case ast.Subscript(items, index):
                    return self._item(sequence(self.evaluate(items)), index)
                case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
                    return self.math.value(-number)  # the lowest whole number has no positive twin
                case ast.UnaryOp(operator, operand):
                    return self._operate_on_one(operator, self.evaluate(operand))
                case ast.BinOp(left, operator, right):
                    return self._operate(operator, self.evaluate(left), self.evaluate(right))
                case ast.BoolOp(operator, operands):
                    return self._and_or(isinstance(operator, ast.And), operands)
                case ast.Compare(left, comparisons, others):
                    return self._compare(self.evaluate(left), comparisons, others)
                case ast.IfExp(test, yes, no):
                    flag = self.math.truth(self.evaluate(test))
                    return self._either(flag, self._where(flag, yes), self._where(self.graph.negation(flag), no))
                case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                    return self._comprehension(item, loops)
                case ast.Call(function, arguments, keywords):
                    return self._call(self.evaluate(function), arguments, keywords)
            raise HopfloomError("this is not part of the language")

    def _look_up(self, name: str) -> Any:
        for scope in (self._frame.variables, self.names):
            if isinstance(scope.get(name), HopfloomError):
                raise scope[name]
            if name in scope:
                return scope[name]
        raise HopfloomError(f"{name} has no value yet")

    def _where(self, flag: Value, expression: ast.expr) -> Any:
        """Evaluate what Python would evaluate only if `flag` is true, so that it cannot stop the run elsewhere."""
        if flag is self.graph.false:
            return None
        frame, before = self._frame, self._frame.running
        frame.running = self.graph.make("and", before, flag)
        value = self.evaluate(expression)
        frame.running = before
        return value

    def _operate(self, operator: ast.operator, left: Any, right: Any) -> Any:
        if isinstance(operator, ast.Add) and is_sequence(left) and is_sequence(right):
            self.spend(len(left) + len(right))
            return left + right
        if isinstance(operator, ast.Mult) and (is_sequence(left) or is_sequence(right)):
            items, times = (left, fixed_whole(right)) if is_sequence(left) else (right, fixed_whole(left))
            self.spend(len(items) * max(times, 0))
            return items * times
        if type(operator) not in self._operators:
            raise HopfloomError("a law has no `@` operator")
        self.spend(30 * isinstance(operator, ast.Pow))
        return self._operators[type(operator)](left, right)

    def _operate_on_one(self, operator: ast.unaryop, operand: Any) -> Value:
        if isinstance(operator, ast.Not):
            return self.graph.negation(self.math.truth(operand))
        if isinstance(operator, ast.Invert):
            return self.math.bitwise("xor", operand, -1)
        return self.math.negative(operand) if isinstance(operator, ast.USub) else self.math.alike(operand)[0]

    def _and_or(self, is_and: bool, operands: list[ast.expr]) -> Any:
        result = self.evaluate(operands[0])
        for operand in operands[1:]:
            goes_on = self.math.truth(result) if is_and else self.graph.negation(self.math.truth(result))
            following = self._where(goes_on, operand)
            if isinstance(following, Value) and following.type is result.type is goes_on.type:
                result = self.graph.make("and" if is_and else "or", result, following)
            else:
                result = self._either(goes_on, following, result)
        return result

    def _compare(self, left: Any, comparisons: list[ast.cmpop], others: list[ast.expr]) -> Value:
        result = self.graph.true
        for comparison, other in zip(comparisons, others, strict=True):
            if result is self.graph.false:
                break
            right = self._where(result, other)
            match comparison:
                case ast.Lt() | ast.LtE():
                    holds = self.math.apply("lt" if isinstance(comparison, ast.Lt) else "le", left, right)
                case ast.Gt() | ast.GtE():
                    holds = self.math.apply("lt" if isinstance(comparison, ast.Gt) else "le", right, left)
                case ast.Is() | ast.IsNot():
                    raise HopfloomError("a law has no `is`; use ==")
                case _:
                    options = sequence(right) if isinstance(comparison, ast.In | ast.NotIn) else [right]
                    holds = self.combined("or", [self._equal(left, option) for option in options], self.graph.false)
                    holds = self.graph.negation(holds) if isinstance(comparison, ast.NotEq | ast.NotIn) else holds
            result, left = self.graph.make("and", result, holds), right
        return result

    def _equal(self, a: Any, b: Any) -> Value:
        self.spend(1)
        if is_sequence(a) and is_sequence(b):
            return self.combined("and", list(map(self._equal, a, b)), self.math.value(len(a) == len(b)))
        return self.math.value(a == b) if isinstance(a, str) and isinstance(b, str) else self.math.apply("eq", a, b)

    def combined(self, op: str, flags: list[Value], start: Value) -> Value:
        return functools.reduce(functools.partial(self.graph.make, op), flags, start)

    def _item(self, items: tuple[Any, ...], index: ast.expr) -> Any:
        if isinstance(index, ast.Slice):
            parts: list[Any] = [
                part and fixed_whole(self.evaluate(part)) for part in (index.lower, index.upper, index.step)
            ]
            if parts[2] == 0:
                raise HopfloomError("a step must not be zero")
            self.spend(len(items) // 8)
            return items[slice(*parts)]
        (place,), count = self.math.alike(self.evaluate(index)), len(items)
        if place.type is REAL or not count:
            raise HopfloomError("an index must be a whole number" if count else "this sequence is empty")
        self.stop_if(self.math.outside(place, -count, count - 1), f"an index is outside a sequence of {count}")
        place = self.math.select(self.math.apply("lt", place, 0), self.math.apply("add", place, count), place)
        first, last = (min(max(end, 0), count - 1) for end in (place.low, place.high))
        result = items[first]
        for k in range(first + 1, last + 1):
            self.spend(1)
            result = self._either(self.math.apply("eq", place, k), items[k], result)
        return result

    def _comprehension(self, item: ast.expr, loops: list[ast.comprehension]) -> Any:
        outer, found = self._frame.variables, Filtered()
        self._frame.variables = outer.copy()

        def expand(depth: int, counts: Value) -> None:
            if counts is self.graph.false:
                return
            if depth == len(loops):
                found.append((counts, self._where(counts, item)))
                return
            for entry in sequence(self._where(counts, loops[depth].iter)):
                self._assign(loops[depth].target, entry)
                passes = counts
                for test in loops[depth].ifs:
                    if passes is not self.graph.false:
                        passes = self.graph.make("and", passes, self.math.truth(self._where(passes, test)))
                expand(depth + 1, passes)

        expand(0, self.graph.true)
        self._frame.variables = outer
        return tuple(value for _, value in found) if all(flag.is_constant for flag, _ in found) else found

    def _call(self, function: Any, arguments: list[ast.expr], keywords: list[ast.keyword]) -> Any:
        given = [self.evaluate(argument) for argument in arguments]
        named = {keyword.arg or "**": self.evaluate(keyword.value) for keyword in keywords}
        if isinstance(function, ast.FunctionDef):
            return self.call(function, given, named)
        if not callable(function):
            raise HopfloomError("only a function can be called")
        try:
            inspect.signature(function).bind(*given, **named)
        except TypeError as error:
            raise HopfloomError(f"wrong arguments: {error}") from None
        return function(*given, **named)
