"""The container of a saved run: a zip of a JSON record, the arrays that it refers to, and one state as .npy files.

docs/files.md states the format. What one release has written, every later one must read.
"""

import functools
import hashlib
import io
import json
import tokenize
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import zstandard
from numpy.lib import format as npy
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.base.machine import require_memory
from hopfloom.base.parameters import Whole
from hopfloom.core.engine import State
from hopfloom.core.packing import MALFORMED, PackedArray

Record = dict[str, Any]

FORMAT, VERSION = "hopfloom run", 2
RECORD, FRAMES, CHECKSUMS, STATE = "run.json", "arrays.zst", "SHA256SUMS", "state/"
ARRAY = "$array"
MOST_DEFLATION = 1032  # the most that a deflate stream can grow by when it is unpacked
MOST_ZSTD_GROWTH = 2**15  # the same for Zstandard, in which a block of 128 kB takes at least 4 bytes
JSON_GROWTH = 20  # the factor by which JSON grows when it becomes Python objects


def write(file: Path | BinaryIO, record: Record, state: State) -> None:
    """Write a run's file. `record` holds whatever JSON can, and arrays, packed or not."""
    starts: dict[bytes, int] = {}  # equal frames are stored once
    end = 0

    def reference(value: Any) -> Any:
        nonlocal end
        array = PackedArray.of(value) if isinstance(value, np.ndarray) else value
        if not isinstance(array, PackedArray):
            return plain_number(value)
        if array.frame not in starts:
            starts[array.frame], end = end, end + len(array.frame)
        return {ARRAY: [npy.dtype_to_descr(array.dtype), array.shape, starts[array.frame], len(array.frame)]}

    heading = {"format": FORMAT, "version": VERSION, "written_by": version("hopfloom")}
    text = json.dumps(heading | record, default=reference).encode()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(RECORD, "w", force_zip64=True) as member:
            member.write(text)
        for name, values in state.items():
            with archive.open(f"{STATE}{name}.npy", "w", force_zip64=True) as member:
                npy.write_array(member, np.asarray(values, order="C"), version=(1, 0), allow_pickle=False)
        frames = hashlib.sha256()
        with archive.open(zipfile.ZipInfo(FRAMES), "w", force_zip64=True) as member:
            for frame in starts:
                member.write(frame)
                frames.update(frame)
        archive.writestr(zipfile.ZipInfo(CHECKSUMS), _checksums(hashlib.sha256(text), frames))


def read(file: Path | BinaryIO) -> tuple[Record, State]:
    """The record, with its arrays still packed, and the state. Call it inside `refusing_damage`."""
    with _opened(file) as archive:
        text = _member(archive, RECORD, JSON_GROWTH)
        _check_heading(json.loads(text))
        frames = _member(archive, FRAMES)
        if _member(archive, CHECKSUMS) != _checksums(hashlib.sha256(text), hashlib.sha256(frames)):
            raise damaged("its checksums do not match, so it has been changed since it was saved")
        record = json.loads(text, object_hook=_array_reader(frames))
        return record, {name: _array(_member(archive, f"{STATE}{name}.npy")) for name in record["present"]["state"]}


def damaged(how: object) -> HopfloomError:
    return HopfloomError(f"it is damaged: {how}")


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except HopfloomError:
        raise
    except KeyError as error:
        raise damaged(f"a part is missing ({error.args[0]})") from error
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError) as error:
        raise damaged(error) from error
    except (*MALFORMED, SyntaxError, tokenize.TokenError) as error:  # NumPy parses a header as Python
        raise damaged(f"a part is not as the format has it ({error})") from error


def plain_number(value: Any) -> Any:
    """For `json.dumps`, which knows no NumPy scalar."""
    if not isinstance(value, np.number | np.bool_):
        raise HopfloomError(f"only numbers, text and arrays can be stored, and not {value!r}")
    return value.item()


@contextmanager
def _opened(file: Path | BinaryIO) -> Iterator[zipfile.ZipFile]:
    try:
        stream = file.open("rb") if isinstance(file, Path) else file
    except OSError as error:
        raise HopfloomError(f"cannot read the file: {error.strerror}") from error
    with stream:
        if not (start := stream.read(64)):
            raise HopfloomError("the file is empty")
        if not zipfile.is_zipfile(stream):
            if RECORD.encode() in start or b"PK\3\4".startswith(start[:4]):
                raise damaged("its end is missing, as after a copy or a download that was cut short")
            raise HopfloomError("it is not a saved run, which is a zip file")
        with zipfile.ZipFile(stream) as archive:
            if RECORD not in archive.namelist():
                raise HopfloomError(f"it is a zip file with no {RECORD}, and so not a saved run")
            size = stream.seek(0, io.SEEK_END)
            for member in archive.infolist():
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise damaged(f"{member.filename} is compressed in an unknown way")
                if member.compress_size > size or member.file_size > MOST_DEFLATION * member.compress_size:
                    raise damaged(f"{member.filename} claims {member.file_size:,} bytes, more than the file can hold")
            require_memory(3 * sum(member.file_size for member in archive.infolist()), "opening it")
            yield archive


def _check_heading(record: Any) -> None:
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise HopfloomError(f"its {RECORD} is another program's, so it is not a saved run")
    if Whole(1, 10**6).check("its format version", record["version"]) > VERSION:
        raise HopfloomError(
            f"hopfloom {record['written_by']} wrote it in format {record['version']}, and this release reads up to "
            f"format {VERSION}; upgrade hopfloom"
        )


def _checksums(record: Any, frames: Any) -> bytes:
    return f"{record.hexdigest()}  {RECORD}\n{frames.hexdigest()}  {FRAMES}\n".encode()


def _member(archive: zipfile.ZipFile, name: str, growth: int = 1) -> bytes:
    size = archive.getinfo(name).file_size
    require_memory(growth * size, "opening it")
    with archive.open(name) as member:
        return member.read(size + 1)  # without a limit, all of it would be unpacked before its size was checked


def _array(data: bytes) -> NDArray[Any]:
    """Read a .npy member. Unlike `np.load`, this does not trust the header for how much memory to allocate."""
    stream = io.BytesIO(data)
    npy.read_magic(stream)
    shape, fortran_order, dtype = npy.read_array_header_1_0(stream)
    return np.frombuffer(data, dtype, offset=stream.tell()).reshape(shape, order="F" if fortran_order else "C")


def _array_reader(frames: bytes) -> Callable[[Record], Any]:
    """An `object_hook` for JSON that reads arrays. Arrays that refer to the same frame share its memory."""
    unclaimed = len(frames)

    @functools.cache
    def frame_at(start: int, length: int) -> bytes:
        nonlocal unclaimed
        unclaimed -= len(frame := frames[start : start + length])
        if unclaimed < 0:
            raise damaged("its arrays overlap")
        return frame

    def read(keys: Record) -> Any:
        if ARRAY not in keys:
            return keys
        dtype, shape, start, length = keys[ARRAY]
        array = PackedArray(npy.descr_to_dtype(dtype), tuple(shape), frame_at(start, length))
        plain = array.dtype.itemsize and not array.dtype.hasobject and all(type(n) is int and n >= 0 for n in shape)
        if not plain or array.unpacked_bytes != zstandard.frame_content_size(array.frame):
            raise damaged(f"an array of {array.dtype} does not have its stated shape, {array.shape}")
        if array.unpacked_bytes > MOST_ZSTD_GROWTH * len(array.frame):
            raise damaged(f"an array claims {array.unpacked_bytes:,} bytes, more than the file can hold")
        require_memory(array.unpacked_bytes, "one of its arrays")
        return array

    return read
