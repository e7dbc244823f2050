"""What this machine offers a world: an instruction set, cores and memory."""

import functools
import os

from hopfloom import _native
from hopfloom.base import containers
from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Choice, Whole


def instruction_set() -> str:
    """The widest instruction set that the processor runs, or the one that HOPFLOOM_ISA names."""
    supported = _native.instruction_sets()
    name = Choice("avx512", "avx2", "baseline").check("HOPFLOOM_ISA", os.environ.get("HOPFLOOM_ISA") or supported[0])
    if name not in supported:
        raise HopfloomError(f"HOPFLOOM_ISA is {name}, but this processor runs only {' and '.join(supported)}")
    return name


def thread_count(wanted: int | None = None) -> int:
    """The number of threads to use: `wanted`, or else one for each core that the process may use."""
    if wanted is not None:
        return Whole(1, _native.MAX_THREADS).check("threads", wanted)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _most_threads())


@functools.cache
def _most_threads() -> int:
    """Cached, since it reads files and every frame asks for it."""
    return min([_native.MAX_THREADS, *containers.cpu_limits()])


def require_memory(needed: int, what: str) -> None:
    if needed < 50e6:  # a small amount is not worth the time that importing psutil takes
        return
    import psutil

    free = min([psutil.virtual_memory().available, *containers.memory_allowances()])
    if needed > free:
        raise HopfloomError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory and {free / 1e9:,.1f} GB are free; use a smaller size"
        )
