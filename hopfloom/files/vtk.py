"""Writes VTK's XML files, and time series of them."""

import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from vtkmodules import vtkIOXML

from hopfloom.files import datasets
from hopfloom.files.formats import SERIES, parts_of
from hopfloom.paths import replacing
from hopfloom.progress import tracked
from hopfloom.worlds.interrupts import HeldInterrupt
from hopfloom.worlds.world import World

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
    return series.with_name(f"{series.stem}_frames")


def write_series(world: World[Any], target: Path, ticks: list[int], parts: list[str]) -> None:
    """Frame by frame into a draft folder, so that an earlier series stays whole until this one is."""
    suffixes, digits = parts_of(world), len(str(ticks[-1]))
    files = {(tick, part): f"{part}_{tick:0{digits}}{suffixes[part]}" for tick in ticks for part in parts}
    folder, world = frames_folder(target), world.fork()
    world.history.keyframes.budget = 0  # it only goes forwards, so it needs no new ones
    with ExitStack() as until_done, replacing(target) as draft:
        (drafts := draft.with_name("frames")).mkdir()
        for tick in tracked(ticks, "frame"):
            world.seek(tick)
            for part in parts:
                write(datasets.PARTS[part](world), drafts / files[tick, part])
        for part in parts:
            _write_index(drafts / f"{part}{SERIES}", "", files, [part])
        _write_index(draft, f"{folder.name}/", files, parts)
        until_done.enter_context(HeldInterrupt())  # or old frames and new could be left mixed
        folder.mkdir(exist_ok=True)
        stale = {file.name for file in folder.iterdir() if OUR_FILE.fullmatch(file.name)}
        for file in list(drafts.iterdir()):
            stale.discard(file.replace(folder / file.name).name)
        for name in stale:
            (folder / name).unlink()


def _write_index(path: Path, folder: str, files: dict[tuple[int, str], str], parts: list[str]) -> None:
    root = ElementTree.Element("VTKFile", type="Collection", version="0.1")
    collection = ElementTree.SubElement(root, "Collection")
    for (tick, part), name in files.items():
        if part in parts:
            place = {"timestep": str(tick), "part": str(parts.index(part)), "file": folder + name}
            ElementTree.SubElement(collection, "DataSet", place | ({"name": part} if len(parts) > 1 else {}))
    ElementTree.indent(root)
    ElementTree.ElementTree(root).write(path, "utf-8", xml_declaration=True)
