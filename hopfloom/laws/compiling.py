"""Has Numba turn a law's assembly into machine code, and cache it on disk. Only this module imports Numba."""

import ctypes
import functools
import hashlib
from typing import Any

import numba
from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic

binding.initialize_native_asmparser()  # for the one instruction that llvm.py spells out

ENTRY = "hopfloom_law"
SIGNATURE = types.int32(types.int32, *[types.voidptr] * 3, types.int32, *[types.voidptr] * 2)
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


def _name_of(assembly: str) -> str:
    return f"{ENTRY}_{hashlib.sha256(assembly.encode()).hexdigest()[:32]}"


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _run_assembly(_: Any, assembly: Any, arguments: Any) -> Any:
    """Links the assembly, which must be a constant, into the function that is being compiled, and calls it."""

    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        name = _name_of(assembly.literal_value)
        context.active_code_library.add_llvm_module(binding.parse_assembly(assembly.literal_value.replace(ENTRY, name)))
        values = [builder.extract_value(given[1], k) for k in range(len(arguments))]
        function = ir.Function(builder.module, ir.FunctionType(ir.IntType(32), [v.type for v in values]), name)
        return builder.call(function, values)

    return types.int32(assembly, arguments), generate


@functools.cache
def compiled(assembly: str, capsule_name: bytes) -> tuple[object, object]:
    """A capsule of the machine code for the native engine, and what keeps that code and its name in memory."""

    def run(which: Any, planes: Any, scalars: Any, tiles: Any, count: Any, live: Any, sums: Any) -> Any:
        return _run_assembly(assembly, (which, planes, scalars, tiles, count, live, sums))

    # The name is that of its files in the cache, so two processes that compile two laws never write to one file.
    run.__qualname__ = _name_of(assembly)
    try:
        function = numba.cfunc(SIGNATURE, cache=True)(run)
    except Exception:  # a cache that is damaged, full or read-only costs only time
        function = numba.cfunc(SIGNATURE)(run)
    return _new_capsule(function.address, capsule_name, None), (function, capsule_name)
