"""Frames of points that each follow a count (XYZ, extended XYZ, KymoKnot) or a time (KnotProt)."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.knots.geometry import require_within_limits
from hopfloom.knots.readers import cells
from hopfloom.knots.readers.ambiguity import MOST_COMPARED, require_components, require_frames
from hopfloom.knots.readers.chains import Box, Chain, Frame, lengths, step_lengths
from hopfloom.knots.readers.lines import Lines, columns, try_columns
from hopfloom.knots.readers.particles import require_few_particles, unbonded_frame
from hopfloom.knots.readers.periodic import make_box
from hopfloom.knots.readers.tables import MAX_LINES, Table, indexed_chain

COUNT = re.compile(r"\s*(\d{1,9})[\s,;]*(#.*\s*)?")
TIME = re.compile(r"[\s#%]*(t|time|timestep|step|frame|model)[\s=:]+[-+]?\d[-+.\de]*[\s,;:]*", re.IGNORECASE)
_SETTING = re.compile(r"""\b(lattice|properties|pbc)\s*=\s*("[^"]*"|'[^']*'|\{[^}]*\}|\[[^=]*\]|\S+)""", re.IGNORECASE)
_MOLECULE = re.compile(r"(mol|molecule|chain)[-_]?(id|identifier)?")


class Block(NamedTuple):
    frame: Frame
    size: int  # its count of points
    is_bare: bool  # with no comment or no elements, it may be a component and not a frame


def read_counted(lines: Lines) -> Iterator[Frame]:
    blocks = _blocks(lines)
    first = [next(blocks)]
    if first[0].is_bare:
        first += itertools.islice(blocks, MOST_COMPARED)
        curves = [block.frame.chains[0].points for block in first if block.frame.chains]
        if len({block.size for block in first}) > 1:  # frames of one curve have one size
            require_components(curves, "start each frame with a line such as 'frame 1', and leave out the counts")
            chains: list[Chain] = []
            for block in itertools.chain(first, blocks):
                chains += [chain._replace(name=str(k)) for k, chain in enumerate(block.frame.chains, len(chains) + 1)]
                require_within_limits(len(chains), sum(len(chain.points) for chain in chains))
            yield Frame(chains)
            return
        require_frames(curves, "in place of each count, write a line such as 'frame 1' or 'component 1'")
    for block in itertools.chain(first, blocks):
        yield block.frame


def read_timed(lines: Lines) -> Iterator[Frame]:
    """Each frame is a table of its own, under any lines that stand above the first."""
    above = list(itertools.takewhile(lambda line: not TIME.fullmatch(line), lines))
    rows: list[str] = []
    start = lines.number + 1
    for line in itertools.chain(lines, ["t 0"]):
        if not (line[0] in "tTfFsSmM#% \t" and TIME.fullmatch(line)):
            rows.append(line)
            if len(rows) > MAX_LINES:
                raise HopfloomError(f"a frame has over {MAX_LINES:,} lines")
        elif any(map(str.strip, rows)):
            yield from _plain_frames(rows, start, above)
            rows, start = [], lines.number + 1


def _blocks(lines: Lines) -> Iterator[Block]:
    count = next(filter(None, map(COUNT.fullmatch, lines)), None)
    while count:
        require_few_particles(size := int(count[1]))
        start = lines.number + 1
        rows, count = lines.up_to(size), None
        for line in lines:
            if count := COUNT.fullmatch(line):
                break
            rows.append(line)
            if len(rows) > 3 * size + 200:
                break
        yield _block(rows, size, start)


def _block(rows: list[str], size: int, start: int) -> Block:
    """The points of the rows after a count. The first row is on line `start`, and may be a comment."""
    while len(rows) > size and not rows[-1].strip():
        rows.pop()
    comment = int(len(rows) == size + 1)
    if (
        len(rows) != size + comment
        or not size
        or not cells.is_point(rows[-1])
        or cells.is_point(rows[0]) == bool(comment)
    ):
        comment = _count_points(rows, size, start)
    settings = {key.lower(): value for key, value in _SETTING.findall(rows[0])} if comment else {}
    box, points = _lattice(settings, start), rows[comment:]
    if "properties" in settings:
        return Block(_extended(points[:size], settings["properties"], box, start + size), size, False)

    words = points[0].split() if points else []
    if len(words) > 3 and words[0].isalpha():
        elements = {row.lstrip()[:2].rstrip() for row in points}
        if "H" in elements and elements & {"C", "O"}:
            raise HopfloomError("it holds all the atoms of a molecule, with no chain; keep the backbone, or give a PDB")
    frame = next(_plain_frames(points, start + comment, [], is_xyz=True))
    if (found := sum(len(chain.points) for chain in frame.chains)) != size:
        raise _miscounted(size, found, start)
    if comment and len(words) == 3 and (first := try_columns(rows[:1], None)) is not None and first.size == 3:
        curve = frame.chains[0].points
        if lengths(first[0] - curve[0]) <= 1.5 * step_lengths(curve).max(initial=0):  # it is a point, and no comment
            raise _miscounted(size, size + 1, start)
    is_bare = not settings and (not comment or (len(words) == 3 and not re.search(r"\d", rows[0])))
    return Block(frame._replace(box=box, undivided=len(frame.chains) == 1), size, is_bare)


def _count_points(rows: list[str], size: int, start: int) -> int:
    """Checks the count of a block that has other lines among its points. Returns 1 if it starts with a comment."""
    stop = next((k for k, row in enumerate(rows) if k and COUNT.fullmatch(row)), None)
    shapes = cells.shapes([row.rstrip("\n") for row in rows[:stop]], cells.find_separator(rows))
    are_points = [shape.count("n") >= 3 for shape in shapes]
    comment = int(are_points[:1] == [False] or sum(are_points) == size + 1)  # which may be anything, even numbers
    if sum(are_points[comment:]) != size or not size:
        raise _miscounted(size, sum(are_points[comment:]), start)
    return comment


def _miscounted(size: int, found: int, start: int) -> HopfloomError:
    return HopfloomError(f"line {start - 1} promises {size:,} points, but {found if found < size else 'more'} follow")


def _plain_frames(rows: list[str], start: int, above: list[str], is_xyz: bool = False) -> Iterator[Frame]:
    """Rows of x y z, perhaps after an element or an index, are read at once. Anything else is read as a table."""
    while not rows[-1].strip():
        rows = rows[:-1]
    words = rows[0].split()
    if not above and len(words) >= 3:
        is_labelled = len(words) > 3 and words[0][0].isalpha()
        if is_xyz and is_labelled and "." in words[1] and (values := try_columns(rows, (1, 2, 3))) is not None:
            yield Frame([Chain("1", values)])
            return
        if (len(words) == 3 or (len(words) == 4 and words[0].isdecimal())) and (
            values := try_columns(rows, None)
        ) is not None:
            chain = indexed_chain("1", values[:, -3:], list(values.T[:-3]))
            is_type = is_xyz and "." in words[1] and values[:, 0].max() <= len(values) / 4
            if len(words) == 3 or chain.numbers is not None or is_type:
                yield Frame([chain])
                return
    table = Table([row.rstrip("\n") for row in above + rows], start - len(above))
    first = table.cells[: table.width]
    has_two_labels = table.width > 4 and first[1].isdecimal() and "." in first[2]  # such as an id and a type
    if (
        is_xyz
        and table.width > 3
        and not table.header
        and first[0].isalnum()
        and 1 in table.numeric
        and not has_two_labels
    ):
        table.header = ["element", "x", "y", "z"]
    yield from map(Frame, table.frames(is_xyz))


def _lattice(settings: dict[str, str], line: int) -> Box | None:
    if "lattice" not in settings:
        return None
    words = re.findall(r"[^\s,\"'\[\]{}]+", settings["lattice"])
    faces = [word.upper() in ("T", "TRUE", "1") for word in re.findall(r"\w+", settings.get("pbc", "T"))]
    if len(words) not in (3, 9) or len(faces) not in (1, 3):
        raise HopfloomError(f"on line {line}, Lattice must hold nine numbers, and pbc three of T and F")
    values = columns([" ".join(words)], range(len(words)), line)[0]
    return make_box(np.diag(values) if len(words) == 3 else values, faces)


def _extended(rows: list[str], properties: str, box: Box | None, last_line: int) -> Frame:
    """`properties` gives the name, the type and the width of each field, as in species:S:1:pos:R:3."""
    fields = re.findall(r"([^:\"']+):([SRIL]):(\d{1,3})", properties, re.IGNORECASE)
    starts = itertools.accumulate((int(width) for _, _, width in fields), initial=0)
    places = {name.lower(): place for (name, _, _), place in zip(fields, starts, strict=False)}
    x = next((places[name] for name in ("pos", "position", "positions") if name in places), None)
    if x is None:
        raise HopfloomError(f"the Properties on line {last_line - len(rows)} name no pos")
    points = columns(rows, (x, x + 1, x + 2), last_line)
    ids = columns(rows, [places["id"]], last_line)[:, 0].astype(np.int64) if "id" in places else None
    molecules = None
    if (k := next((place for name, place in places.items() if _MOLECULE.fullmatch(name)), None)) is not None:
        numbers = try_columns(rows, [k])
        labels = ["".join(row.split()[k : k + 1]) for row in rows] if numbers is None else []
        molecules = (np.unique(labels, return_inverse=True)[1] + 1 if numbers is None else numbers[:, 0]).astype(
            np.int64
        )
    return unbonded_frame(points, ids, molecules, box)
