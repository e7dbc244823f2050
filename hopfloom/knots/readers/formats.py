"""Opens a curve file and picks its reader by its content, since .txt, .dat and .xyz each cover several formats."""

import bz2
import gzip
import io
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

from hopfloom.base.errors import HopfloomError
from hopfloom.knots.readers import (
    arrays,
    cells,
    gromacs,
    hoomd,
    json_points,
    lammps,
    polylines,
    structures,
    unread,
    xyz,
)
from hopfloom.knots.readers.chains import Frame
from hopfloom.knots.readers.lines import MAX_MEGABYTES, Lines
from hopfloom.knots.readers.tables import read_table

SNIFFED = 2**16  # bytes at the start of a file that decide its format
MAX_UNPACKED = 4 * 10**9  # bytes of a compressed binary file
COMPRESSIONS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ": lzma.open}
_PDB_RECORDS = "HEADER|TITLE |COMPND|REMARK|SEQRES|CRYST1|EXPDTA"
TEXT_FORMATS: dict[str, Callable[[Lines], Iterator[Frame]]] = {
    r"^ITEM: (TIMESTEP|NUMBER OF)": lammps.read_dump,
    r"\A(\s*#.*\n)*+\s*data_\S*\s(\s*#.*\n)*+\s*(_|loop_)": structures.read_mmcif,
    rf"^(ATOM  |HETATM)[ \w*]{{5}}.{{19}}[ \d.-]{{8}}|\A(({_PDB_RECORDS}).*\n){{3}}": structures.read_pdb,
    r"^ *\d+[ \t]+atoms\b(?s:.*?)(\bxlo[ \t]+xhi\b|\bavec\b|^Atoms *(#|$))": lammps.read_data,
    r"\A.*\n *\d+ *\n[ \d]{4}\d(?=.{0,9}[A-Za-z]).{10}[ \d*]{5} *-?\d+\.\d+ *-?\d+\.\d": gromacs.read_gro,
    r"\A\s*+[1-9]\d{0,8}[ \t]*\n": xyz.read_counted,  # whatever its comments hold
    r'^[ \t]*(\{\s*["}]|\[\s*[\[{\]])': lambda lines: json_points.read_json(lines.whole()),
    r"\A\s*\{\s*\{": lambda lines: json_points.read_braces(lines.whole()),
    r"^[ \t]*(?i:VECT)\b": polylines.read_vect,
    r"^[ \t]*v[ \t]+[-+.\d]": polylines.read_obj,
}


def frames(path: Path) -> Generator[Frame, None, None]:
    """The frames of a file as it holds them."""
    try:
        with path.open("rb") as stored:
            opener = next((each for mark, each in COMPRESSIONS.items() if re.match(mark, stored.peek(10))), None)
            # A pipe cannot be read twice, so it is read whole.
            source = stored if stored.seekable() else io.BytesIO(stored.read(MAX_MEGABYTES * 10**6 + 1))
            if source is not stored and stored.read(1):
                raise HopfloomError(f"input from a pipe is limited to {MAX_MEGABYTES} MB; save it as a file")
            file = opener(source) if opener else source
            start, suffix = file.read(SNIFFED), Path(path.stem if opener else path).suffix.lower()
            file.seek(0)
            if (read_binary := _binary_reader(start, suffix)) is None:
                unread.refuse_by_signature(start)
                with io.TextIOWrapper(file, "utf-8-sig", errors="replace") as text:  # a stray byte in a comment is fine
                    yield from _read_text(Lines(text), start, suffix)
            elif file is stored:
                yield from read_binary(path)
            else:
                with tempfile.TemporaryDirectory() as folder:
                    yield from read_binary(_unpacked(file, Path(folder, "curves" + suffix)))
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise HopfloomError(f"cannot read the file: {getattr(error, 'strerror', None) or error}") from error


def _binary_reader(start: bytes, suffix: str) -> Callable[[Path], Iterator[Frame]] | None:
    """A reader that needs a file of its own, and not a stream."""
    signatures = {b"\x93NUMPY": arrays.read_npy, b"PK\x03\x04": _read_zip, b"\xdf\x65" * 4: hoomd.read_gsd}
    by_content = next((reader for signature, reader in signatures.items() if start.startswith(signature)), None)
    return by_content or (polylines.read_vtk if suffix in (".vtk", ".vtp") else None)


def _unpacked(file: io.BufferedIOBase, target: Path) -> Path:
    with target.open("wb") as copy:
        while part := file.read(2**20):
            if copy.write(part) and copy.tell() > MAX_UNPACKED:
                raise HopfloomError(f"it is over {MAX_UNPACKED // 10**9} GB when unpacked; unpack it yourself")
    return target


def _read_zip(path: Path) -> Iterator[Frame]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise HopfloomError(f"it is a damaged zip archive: {error}") from error
    if not all(member.endswith(".npy") for member in members):
        raise unread.refuse_archive(members)
    return arrays.read_npz(path)


def _read_text(lines: Lines, start: bytes, suffix: str) -> Iterator[Frame]:
    text = re.sub(r"\r\n?", "\n", start.decode("utf-8-sig", "replace"))
    if len(start) < SNIFFED:
        if not text.strip():
            raise HopfloomError("the file is empty")
        unread.refuse_knot_codes(text)
    for pattern, reader in TEXT_FORMATS.items():
        if re.search(pattern, text, re.MULTILINE):
            return reader(lines)
    for line in text.split("\n", 200)[:200]:
        if xyz.COUNT.fullmatch(line) and int(xyz.COUNT.sub(r"\1", line)):
            return xyz.read_counted(lines)
        if xyz.TIME.fullmatch(line) and not re.search(r"^\s*+\d+[ \t]*$", text, re.MULTILINE):
            return xyz.read_timed(lines)
        if cells.is_point(line):
            break
    return read_table(lines.whole(), is_fourier=suffix == ".fseries")
