"""A user's own function of a run: how it travels to the workers, and how a sweep knows it again when it resumes."""

import dis
import hashlib
import importlib
import io
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.core.world import World

# All that decides what a piece of code does. Its file and its line numbers do not, and change in a notebook.
CODE_PARTS = (
    "code", "consts", "names", "varnames", "freevars", "cellvars", "flags", "exceptiontable",
    "argcount", "posonlyargcount", "kwonlyargcount",
)  # fmt: skip


class Measure:
    """The function as it is when the sweep starts, with all that it uses from the user's own files.

    Attributes:
        pickled: The function, for workers that have none of those files.
        identity: A hash of its code and of the values and functions that it uses.
    """

    def __init__(self, function: Callable[[Any], Any]) -> None:
        if not callable(function):
            raise refusal("measure", "a function that takes a world", function)
        name = getattr(function, "__name__", "")
        self.name = name if name.isidentifier() else "measure"
        try:
            with _own_modules_by_value():
                self.pickled = _dumps(_Sender, function)
                self.identity = hashlib.sha256(_dumps(_Describer, (self.name, function))).hexdigest()
        except Exception as error:  # pickling raises whatever the objects do
            raise HopfloomError(f"the measure uses something that cannot be sent to a worker: {error}") from error

    def cells(self, world: World[Any]) -> dict[str, Any]:
        """The measure's columns for one run. Each run has a fresh copy, so no state passes from one to the next."""
        try:
            result = cloudpickle.loads(self.pickled)(world)
        except Exception as error:  # the user's code may raise anything
            raise HopfloomError(f"the measure raised {type(error).__name__}: {error}") from error
        cells = result if isinstance(result, Mapping) else {self.name: result}
        return {str(name): _cell(name, value) for name, value in cells.items()}


def _cell(name: object, value: Any) -> Any:
    plain = value.item() if isinstance(value, np.generic | np.ndarray) and value.ndim == 0 else value
    if not isinstance(plain, int | float | str | None):
        raise refusal(f"the measure's {name!r}", "one number or text; return a dict for several columns", value)
    return plain


class _Sender(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """A kind of world goes by name, or `isinstance` would fail on a copy of its class."""
        is_kind = isinstance(value, type) and issubclass(value, World)
        return NotImplemented if is_kind else super().reducer_override(value)


class _Describer(_Sender):
    """Pickles without what differs from one session to the next. The result is only hashed."""

    def persistent_id(self, value: Any) -> Any:
        if type(value) is str:  # as new bytes, since a pickle shows which equal strings are one object
            return value.encode(errors="surrogatepass")
        if isinstance(value, CodeType):
            return [getattr(value, f"co_{part}") for part in CODE_PARTS], list(_imported_by(value))
        if isinstance(value, set | frozenset):
            return sorted(_dumps(_Describer, item) for item in value)
        if callable(value) and not isinstance(value, FunctionType) and hasattr(value, "__wrapped__"):
            return [type(value), value.__wrapped__]  # such as a cached or a compiled function
        return None

    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented and len(reduced) > 2:
            return (type, (value.__name__, value.__bases__), *reduced[2:])  # without cloudpickle's random tag
        return reduced


def _dumps(pickler: Any, value: Any) -> bytes:
    pickler(file := io.BytesIO()).dump(value)
    return file.getvalue()


def _imported_by(code: CodeType) -> Iterator[bytes]:
    """The text of the user's modules that this code imports as it runs."""
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME" and instruction.argval:
            with suppress(ImportError):
                if _is_own(module := importlib.import_module(instruction.argval)):
                    yield Path(str(module.__file__)).read_bytes()


def _is_own(module: ModuleType) -> bool:
    """Whether the module is one of the user's files, and not part of Python, of hopfloom or of an installed package."""
    file = vars(module).get("__file__") or ""
    installed = file.startswith(sysconfig.get_path("stdlib")) or "site-packages" in file or "dist-packages" in file
    return file.endswith(".py") and not installed and module.__name__.partition(".")[0] != "hopfloom"


@contextmanager
def _own_modules_by_value() -> Iterator[None]:
    """Makes cloudpickle send the code in the user's modules, where it would send only the names."""
    already = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in sys.modules.copy().items()
        if isinstance(module, ModuleType) and _is_own(module) and name == module.__name__ and name not in already
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
