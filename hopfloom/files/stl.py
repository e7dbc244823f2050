"""Closed surfaces as binary STL, for 3D printing."""

import struct
from collections.abc import Sequence

import numpy as np

from hopfloom.render.shapes import Surface

HEADER = b"Binary STL from hopfloom".ljust(80)
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])


def stl(surfaces: Sequence[Surface]) -> bytes:
    corners = np.concatenate([surface.points[surface.triangles] for surface in surfaces])
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facets = np.zeros(len(corners), FACET)
    facets["corners"] = corners
    facets["normal"] = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    return HEADER + struct.pack("<I", len(facets)) + facets.tobytes()
