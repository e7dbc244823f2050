"""Reads a law's text as far as is possible without knowing the lattice: its grammar, and what it declares."""

import ast
import functools
import warnings
from collections.abc import Sized
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hopfloom.base.errors import HopfloomError, unknown
from hopfloom.base.parameters import Checked, Flag, Parameter, Real, Whole
from hopfloom.laws.graph import HIGHEST, LOWEST

MAX_CHARACTERS = 100_000
MOST = {"registers": 32, "settings": 64, "stage": 16, "reading": 8, "derived": 16, "weaving": 1}
TYPES: dict[str, type[np.number]] = {
    "uint8": np.uint8,
    "uint16": np.uint16,
    "int16": np.int16,
    "int32": np.int32,
    "float32": np.float32,
}
LARGEST_REAL = float(np.finfo(np.float32).max)
ROLES = {  # the decorators, each with its function's parameters
    "stage": ("old", "new"),
    "reading": ("node",),
    "derived": ("node",),
    "weaving": ("old", "new", "phase", "distance"),
}
NODE_ATTRIBUTES = ("x", "y", "z", "neighbours", "outside")
FUNCTIONS = (
    *("sum", "min", "max", "abs", "any", "all", "len", "int", "float", "range", "enumerate", "zip"),
    *("sqrt", "exp", "log", "sin", "cos", "atan2", "laplacian", "random", "tally"),
)
GIVEN = ("tick", "DEGREE", "PORTS", "BOUNDARY", *FUNCTIONS)
# A world takes these as keywords beside the settings, or uses them as names beside the registers.
# Saved runs hold laws, so reserving another name needs a migration of the runs that use it.
RESERVED = (
    "law",
    "lattice",
    "size",
    "boundary",
    "seed",
    "threads",
    "history_mb",
    "kind",
    "self",
    "cls",
    "nodes",
    "site",
)
RESERVED_FOR = {
    # These are attributes of `world.settings` already.
    "setting": (*dir(Checked), "declared", "groups", "law_text", "own_law", "unchanged_law"),
    "sum": ("tick", "digest", "error"),  # series, and columns of a sweep
    "array": ("color", *NODE_ATTRIBUTES),  # the export of a 2D world has an array `color`
}

_GRAMMAR = (
    *(ast.Assign, ast.AugAssign, ast.If, ast.For, ast.Return, ast.Expr, ast.Pass),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call, ast.keyword, ast.Constant, ast.Name),
    *(ast.Attribute, ast.Subscript, ast.Slice, ast.Tuple, ast.List, ast.ListComp, ast.GeneratorExp),
)
_MISSING_FEATURES = {
    ast.While: "`while`; use `for` over a fixed sequence",
    ast.Assert: "`assert` inside functions; a condition on the settings goes at the top",
    ast.Import: "imports",
    ast.ImportFrom: "imports",
    ast.FunctionDef: "functions inside functions",
    ast.AnnAssign: "type annotations inside functions; registers go at the top",
    ast.JoinedStr: "f-strings",
    ast.NamedExpr: "`:=`",
    ast.Starred: "unpacking with `*`",
}


class RegisterDeclaration(NamedTuple):
    dtype: type[np.number]
    vacuum: float


class Vortices(NamedTuple):
    """The declaration `strands = vortices(re, im, core=...)`."""

    quantities: tuple[str, str]
    core: ast.expr | None  # the radius of a vortex's core, in units of the box


@dataclass(eq=False)
class Law:
    """What a law's text declares, each in the order of the text."""

    text: str
    about: str
    all_registers: dict[str, RegisterDeclaration] = field(default_factory=dict)
    settings: dict[str, Parameter] = field(default_factory=dict)
    constants: list[ast.Assign] = field(default_factory=list)
    functions: dict[str, ast.FunctionDef] = field(default_factory=dict)
    roles: dict[str, list[str]] = field(default_factory=lambda: {role: [] for role in ROLES})
    conditions: list[ast.Assert] = field(default_factory=list)
    vortices: Vortices | None = None

    @property
    def registers(self) -> dict[str, RegisterDeclaration]:
        """Those that hold the state. The others, whose names start with `_`, pass values between a tick's stages."""
        return {name: register for name, register in self.all_registers.items() if not name.startswith("_")}


def mistake(place: Any, cause: object) -> HopfloomError:
    """The error for a piece of a law's text."""
    return HopfloomError(f"line {place.lineno}, column {place.col_offset + 1}: {cause}")


@functools.lru_cache(maxsize=32)
def read_law(text: str) -> Law:
    if len(text) > MAX_CHARACTERS:
        raise HopfloomError(f"a law may have {MAX_CHARACTERS:,} characters, and this one has {len(text):,}")
    module = _parsed(text)
    law = Law(text, ast.get_docstring(module) or "")
    names, registers = set[str](), set[str]()
    for statement in module.body:
        for name in _declare(law, statement):
            # A register is always written after a dot, so a setting or a constant may share its name.
            taken = registers if isinstance(statement, ast.AnnAssign) else names
            if name in taken or (name in GIVEN and taken is names):
                raise mistake(statement, f"the name {name!r} is taken already")
            taken.add(name)
        arrays = [name.lower() for name in (*law.all_registers, *law.roles["derived"])]
        if len(set(arrays)) < len(arrays):
            raise mistake(statement, "a register or a derived quantity has this name already, perhaps in another case")
        counted: dict[str, Sized] = {"registers": law.all_registers, "settings": law.settings, **law.roles}
        for what, declared in counted.items():
            if len(declared) > MOST[what]:
                raise mistake(
                    statement, f"a law may have {MOST[what]} {f'@{what} functions' if what in ROLES else what}"
                )
    if "vortices" not in names - {*law.roles["reading"], *law.roles["derived"]}:  # unless the law defines it itself
        _take_vortices(law)
    attributes = [*law.all_registers, *NODE_ATTRIBUTES]
    expressions = [condition.test for condition in law.conditions]
    expressions += [law.vortices.core] if law.vortices and law.vortices.core else []
    for body in [law.constants, expressions, *([function.args, *function.body] for function in law.functions.values())]:
        _check_grammar(body, [*names, *GIVEN], attributes)
    if not law.registers:
        raise HopfloomError("line 1, column 1: a law needs a register, such as `u: float32 = 0`")
    if not law.roles["stage"]:
        raise HopfloomError("line 1, column 1: a law needs a stage: `@stage` above `def update(old, new):`")
    if law.roles["weaving"] and not law.vortices:
        cause = "a weave is proved by tracing it, so @weaving needs a line such as `strands = vortices(re, im)`"
        raise mistake(law.functions[law.roles["weaving"][0]], cause)
    return law


def _parsed(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise HopfloomError(f"line {error.lineno or 1}, column {error.offset or 1}: {error.msg}") from None
    except (RecursionError, MemoryError):
        longest = int(np.argmax([len(line) for line in text.split("\n")])) + 1
        raise HopfloomError(f"line {longest}, column 1: this is nested too deeply") from None
    except ValueError as error:
        raise HopfloomError(f"line 1, column 1: {error}") from None


def _declare(law: Law, statement: ast.stmt) -> list[str]:
    """Add a statement of the top level to the law, and return the names that it defines."""
    match statement:
        case ast.Expr(ast.Constant(str())):
            return []
        case ast.AnnAssign(ast.Name(name), annotation, value):
            _check_name(statement, name.removeprefix("_"), *RESERVED_FOR["array"])
            law.all_registers[name] = _register(annotation, value)
        case ast.Assign([ast.Name(name)], ast.Call(ast.Name("setting")) as call):
            _check_name(statement, name, *RESERVED_FOR["setting"])
            law.settings[name] = _setting(name, call)
        case ast.Assign():
            law.constants.append(statement)
            return [n.id for target in statement.targets for n in ast.walk(target) if isinstance(n, ast.Name)]
        case ast.FunctionDef(name):
            law.functions[name] = statement
            if role := _role_of(statement):
                reserved = {"reading": RESERVED_FOR["sum"], "derived": RESERVED_FOR["array"]}
                _check_name(statement, name, *reserved.get(role, ()))
                law.roles[role].append(name)
        case ast.Assert(_, ast.Constant(str())):
            law.conditions.append(statement)
            return []
        case ast.Assert():
            raise mistake(statement, 'write assert CONDITION, "what would go wrong"')
        case ast.Import() | ast.ImportFrom():
            raise _not_in_the_language(statement)
        case ast.Expr(ast.Call(ast.Name("vortices"))):
            raise mistake(statement, "write strands = vortices(A, B)")
        case _:
            raise mistake(statement, "outside functions, a law holds only registers, settings and constants")
    return [name]


def _take_vortices(law: Law) -> None:
    """Move `strands = vortices(...)` out of the constants, if the law has that line."""
    for statement in law.constants:
        match statement:
            case ast.Assign(
                [ast.Name("strands")],
                ast.Call(ast.Name("vortices"), [ast.Name(re), ast.Name(im)], [] | [ast.keyword("core")] as keywords),
            ) if re != im:
                quantities = [*law.registers, *law.roles["derived"]]
                for name in (re, im):
                    if name not in quantities:
                        raise mistake(statement, unknown("register or derived quantity", name, quantities))
                law.vortices = Vortices((re, im), keywords[0].value if keywords else None)
                law.constants = [other for other in law.constants if other is not statement]
            case ast.Assign(_, ast.Call(ast.Name("vortices"))):
                cause = "write strands = vortices(re, im), with two registers or derived quantities, and perhaps core="
                raise mistake(statement, cause)


def _check_name(place: ast.stmt, name: str, *also_reserved: str) -> None:
    if name in (*RESERVED, *also_reserved):
        raise mistake(place, f"hopfloom uses the name {name!r} itself; choose another")
    if not (name[:1].isalpha() and name.isascii()) or len(name) > 60:
        raise mistake(place, "this name must start with a letter, and have at most 60 characters, all of them ASCII")


def _register(annotation: ast.expr, vacuum: ast.expr | None) -> RegisterDeclaration:
    if not isinstance(annotation, ast.Name) or annotation.id not in TYPES:
        raise mistake(annotation, f"a register's type is one of {', '.join(TYPES)}")
    dtype = TYPES[annotation.id]
    values = values_of(dtype)
    try:
        return RegisterDeclaration(dtype, values.check("its value in vacuum", _literal(vacuum) if vacuum else 0))
    except HopfloomError as error:
        raise mistake(annotation, error) from None


def values_of(dtype: Any) -> Real | Whole:
    """The values that a register of that type holds."""
    if dtype is np.float32:
        return Real(-LARGEST_REAL, LARGEST_REAL)
    return Whole(int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def _setting(name: str, call: ast.Call) -> Parameter:
    try:
        match [_literal(argument) for argument in call.args]:
            case [bool(default), str(help_line)] if not call.keywords:
                return Parameter(name, Flag(), help_line, default)
            case [default, low, high, str(help_line)] if not call.keywords:
                kind: Any = Whole if isinstance(default, int) else Real
                limits = Whole(LOWEST, HIGHEST) if kind is Whole else values_of(np.float32)
                values = kind(limits.check("its lowest value", low), limits.check("its highest value", high))
                return Parameter(name, values, help_line, values.check("its default", default))
    except HopfloomError as error:
        raise mistake(call, error) from None
    raise mistake(call, 'write setting(default, lowest, highest, "help"), or setting(False, "help")')


def _literal(expression: ast.expr) -> Any:
    match expression:
        case ast.Constant(value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
            return -number
    raise HopfloomError("a declaration takes plain numbers and text, and no expressions")


def _role_of(function: ast.FunctionDef) -> str | None:
    given = function.args
    if given.defaults or given.kwonlyargs or given.posonlyargs or given.vararg or given.kwarg:
        raise mistake(function, "a function takes plain parameters, with no defaults, `*` or `/`")
    match function.decorator_list:
        case []:
            return None
        case [ast.Name(role)] if role in ROLES:
            if len(given.args) != len(ROLES[role]):
                raise mistake(function, f"a @{role} function takes ({', '.join(ROLES[role])})")
            return role
    raise mistake(function.decorator_list[-1], f"a function may have one of {', '.join(f'@{r}' for r in ROLES)}")


def _check_grammar(body: Any, outer_names: list[str], attributes: list[str]) -> None:
    """Every line is checked here, also those that a lattice or a boundary never reaches."""
    pieces = [piece for statement in body for piece in ast.walk(statement) if hasattr(piece, "lineno")]
    names = {piece.arg for piece in pieces if isinstance(piece, ast.arg)} | set(outer_names)
    names |= {piece.id for piece in pieces if isinstance(piece, ast.Name) and isinstance(piece.ctx, ast.Store)}
    for piece in pieces:
        if not isinstance(piece, (*_GRAMMAR, ast.arg)):
            raise _not_in_the_language(piece)
        if isinstance(piece, ast.Attribute) and piece.attr not in attributes:
            raise mistake(piece, unknown("attribute", piece.attr, attributes))
        if isinstance(piece, ast.Name) and piece.id not in names:
            if piece.id in attributes:
                raise mistake(piece, f"{piece.id} belongs to a node, as in old.{piece.id}")
            raise mistake(piece, unknown("name", piece.id, sorted(names)))


def _not_in_the_language(piece: ast.AST) -> HopfloomError:
    return mistake(piece, f"a law has no {_MISSING_FEATURES.get(type(piece), f'`{type(piece).__name__.lower()}`')}")
