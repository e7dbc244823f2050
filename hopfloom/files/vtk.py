"""Writes VTK's XML files, and time series of them."""

import os
import re
import secrets
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from vtkmodules import vtkIOXML

from hopfloom.base.interrupts import HeldInterrupt
from hopfloom.base.paths import drafting, replacing
from hopfloom.base.progress import tracked
from hopfloom.base.text import UNPRINTABLE
from hopfloom.core.world import World
from hopfloom.files import datasets
from hopfloom.files.formats import SERIES, parts_of

WRITERS = {
    ".vti": vtkIOXML.vtkXMLImageDataWriter,
    ".vtp": vtkIOXML.vtkXMLPolyDataWriter,
    ".vts": vtkIOXML.vtkXMLStructuredGridWriter,
    ".vtu": vtkIOXML.vtkXMLUnstructuredGridWriter,
}
OUR_FILE = re.compile(rf"({'|'.join(datasets.PARTS)})(_\d+\.vt[ips]|\.pvd)")


def write(data: Any, path: Path) -> None:
    writer = WRITERS[path.suffix]()
    writer.SetInputData(data)
    writer.SetCompressionLevel(1)
    writer.SetHeaderTypeToUInt64()
    writer.EncodeAppendedDataOff()
    writer.WriteToOutputStringOn()  # VTK only logs a failure to write a file, and Python raises it
    writer.Write()
    output = writer.GetOutputString()
    path.write_bytes(output.encode() if isinstance(output, str) else output)  # text if it happens to be valid UTF-8


def frames_folder(series: Path) -> Path:
    """The index names this folder, so a character that XML cannot hold is written as in a URL."""
    stem = UNPRINTABLE.sub(lambda found: quote(os.fsencode(found[0])), series.stem)
    return series.with_name(f"{stem}_frames")


def series_files(folder: Path) -> list[Path]:
    """The frames and the parts' indexes that an export has put in `folder`."""
    return sorted(file for file in folder.glob("*") if OUR_FILE.fullmatch(file.name))


def write_series(world: World[Any], target: Path, ticks: list[int], parts: list[str]) -> None:
    """Write the frames into a temporary folder first, so that an earlier series stays whole until this one is
    complete.
    """
    suffixes, digits = parts_of(world), len(str(ticks[-1]))
    files = {(tick, part): f"{part}_{tick:0{digits}}{suffixes[part]}" for tick in ticks for part in parts}
    world = world.fork()
    world.history.keyframes.budget = 0  # it only goes forwards, so it needs no new ones
    with drafting(target) as scratch:
        (drafts := scratch / f"incoming-{secrets.token_hex(4)}").mkdir()
        for tick in tracked(ticks, "frame"):
            world.seek(tick)
            for part in parts:
                write(datasets.PARTS[part](world), drafts / files[tick, part])
        with HeldInterrupt():
            _install_frames(drafts, target, files, parts)


def _install_frames(drafts: Path, target: Path, files: dict[tuple[int, str], str], parts: list[str]) -> None:
    """Wherever a kill stops this, each index lists only old frames or only new ones, and all of them exist.

    Old and new frames have the same names. So the indexes point into a subfolder while the old ones are replaced.
    """
    (folder := frames_folder(target)).mkdir(exist_ok=True)
    incoming = Path(shutil.move(drafts, folder / drafts.name))
    indexes = {part: folder / f"{part}{SERIES}" for part in parts}

    def point_indexes_at(subfolder: str) -> None:
        _write_index(target, f"{folder.name}/{subfolder}", files, parts)
        for part, index in indexes.items():
            _write_index(index, subfolder, files, [part])

    point_indexes_at(f"{incoming.name}/")
    for old in sorted(set(series_files(folder)) - set(indexes.values()), key=lambda file: file.suffix != SERIES):
        old.unlink()  # an index goes before its frames
    for name in files.values():
        try:
            (folder / name).hardlink_to(incoming / name)
        except OSError:  # some file systems have no hard links
            shutil.copyfile(incoming / name, folder / name)
    point_indexes_at("")
    for subfolder in folder.glob("incoming-" + "[0-9a-f]" * 8):  # with any that a kill has left
        shutil.rmtree(subfolder)


def _write_index(path: Path, folder: str, files: dict[tuple[int, str], str], parts: list[str]) -> None:
    root = ElementTree.Element("VTKFile", type="Collection", version="0.1")
    collection = ElementTree.SubElement(root, "Collection")
    for (tick, part), name in files.items():
        if part in parts:
            place = {"timestep": str(tick), "part": str(parts.index(part)), "file": folder + name}
            ElementTree.SubElement(collection, "DataSet", place | ({"name": part} if len(parts) > 1 else {}))
    ElementTree.indent(root)
    with replacing(path) as draft:
        ElementTree.ElementTree(root).write(draft, "utf-8", xml_declaration=True)
