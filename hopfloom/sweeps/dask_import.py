"""Imports Dask's `distributed` so that it works where SnapPy, the knot theorists' program, is installed.

Dask takes any module named `snappy` for the compression library of that name, and fails on SnapPy.
"""

import sys

_snappy = sys.modules.get("snappy")
sys.modules["snappy"] = None  # type: ignore[assignment]  # which makes `import snappy` raise ImportError
try:
    from distributed import Client, KilledWorker, LocalCluster, as_completed, get_worker
finally:
    del sys.modules["snappy"]
    if _snappy:
        sys.modules["snappy"] = _snappy

__all__ = ["Client", "KilledWorker", "LocalCluster", "as_completed", "get_worker"]
