"""The limits on CPUs and memory that a container or a batch queue sets through Linux's control groups.

Dask reads some of these too, but importing it would double the time of a short run, and it looks neither at the parent
groups, where Slurm sets its limits, nor at the memory that is in use.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MEMBERSHIP, HIERARCHY = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For version 2 and then version 1 of control groups.
QUOTA_FILES = (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))
MEMORY_FILES = (("memory.max", "memory.current", ""), ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"))


def cpu_limits() -> Iterator[int]:
    """The CPUs that each group with a quota allows, rounded up."""
    for group in _groups("cpu"):
        for names in QUOTA_FILES:
            with suppress(OSError, ValueError):  # the other version, or "max" for no limit
                quota, period = map(int, " ".join((group / name).read_text() for name in names).split())
                if quota > 0:
                    yield math.ceil(quota / period)


def memory_allowances() -> Iterator[int]:
    """The bytes that each group with a limit has left. Cached files count as free, since the kernel can drop them."""
    for group in _groups("memory"):
        for limit, usage, prefix in MEMORY_FILES:
            with suppress(OSError, ValueError):
                left = int((group / limit).read_text()) - int((group / usage).read_text())
                stats = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
                yield max(0, left + sum(int(stats.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive")))


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of its parents. Inside a container, only the topmost may exist."""
    with suppress(OSError, ValueError):  # not Linux
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                top, group = HIERARCHY / (controllers and controller), Path(name.lstrip("/"))
                yield from (top / folder for folder in (group, *group.parents))
