"""Surfaces as binary glTF 2.0, for Blender and other 3D programs."""

import io
import json
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from hopfloom.render.shapes import Array, Surface

Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]], np.float32)  # takes a row (x, y, z) to (x, z, -y)
COMPONENTS = {"uint32": 5125, "float32": 5126}  # glTF takes these codes from OpenGL
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963


def glb(surfaces: Sequence[Surface], title: str) -> bytes:
    """A file with one object for each surface."""
    lists: dict[str, list[Any]] = {}
    binary = bytearray()

    def added(name: str, /, **item: Any) -> int:
        lists.setdefault(name, []).append(item)
        return len(lists[name]) - 1

    def stored(data: bytes, **keys: int) -> int:
        start = len(binary)
        binary.extend(data + bytes(-len(data) % 4))
        return added("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **keys)

    def accessor(values: Array) -> int:
        values = values.astype("<f4") if values.ndim == 2 else values.astype("<u4")[:, None]
        kind, target = (f"VEC{values.shape[1]}", VERTEX_BUFFER) if values.shape[1] > 1 else ("SCALAR", INDEX_BUFFER)
        limits = {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        view, component = stored(values.tobytes(), target=target), COMPONENTS[values.dtype.name]
        return added("accessors", bufferView=view, componentType=component, count=len(values), type=kind, **limits)

    for surface in surfaces:
        attributes = {"POSITION": surface.points @ Y_UP, "NORMAL": surface.normals @ Y_UP}
        finish: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": 0.4}
        if surface.picture is None or surface.shares is None:
            attributes["COLOR_0"] = _linear(surface.colours)
        else:
            attributes["TEXCOORD_0"] = surface.shares
            Image.fromarray(surface.picture).save(png := io.BytesIO(), "png")
            image = added("images", bufferView=stored(png.getvalue()), mimeType="image/png")
            finish["baseColorTexture"] = {"index": added("textures", source=image)}
        primitive = {
            "attributes": {name: accessor(values) for name, values in attributes.items()},
            "indices": accessor(surface.triangles.ravel()),
            "material": added("materials", pbrMetallicRoughness=finish, doubleSided=True),
        }
        added("nodes", name=title, mesh=added("meshes", primitives=[primitive]))
    added("scenes", name=title, nodes=list(range(len(surfaces))))
    added("buffers", byteLength=len(binary))
    text = json.dumps({"asset": {"version": "2.0", "generator": "hopfloom"}, "scene": 0, **lists}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _linear(colours: Array) -> Array:
    """glTF's vertex colours are in linear light, and ours are sRGB."""
    shares = colours / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
