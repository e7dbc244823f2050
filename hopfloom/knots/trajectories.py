"""A table of the knot in every chain of every frame."""

import os
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

from hopfloom.base.errors import blaming
from hopfloom.base.machine import thread_count
from hopfloom.base.paths import destination, replacing
from hopfloom.base.progress import tracked
from hopfloom.base.text import csv_row
from hopfloom.knots.closing import OpenKnot
from hopfloom.knots.cores import core_of
from hopfloom.knots.curves import name_chain
from hopfloom.knots.readers import Chain
from hopfloom.knots.selecting import CurveSpec, frames, is_file

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("frame", "chain", "points", "knot", "hand", "certain", "share", "core_start", "core_end")
QUEUED_PER_THREAD = 4  # chains that are read ahead


class Row(NamedTuple):
    """The `COLUMNS`, and then an open chain's vote as text."""

    frame: int
    chain: str
    points: int
    knot: str
    hand: str
    certain: bool
    share: float
    core_start: int | None
    core_end: int | None
    tally: str

    def cells(self) -> dict[str, Any]:
        return dict(zip(COLUMNS, self, strict=False))


def identify_frames(
    source: CurveSpec,
    output: str | os.PathLike[str] | None = None,
    *,
    frame: int | None = None,
    chain: str | int | None = None,
    box: Any = None,
    closed: bool | None = None,
    threads: int | None = None,
) -> "pd.DataFrame":
    """The knot in each chain of each frame, as a table with a row for each.

    Its columns are frame, chain, points, knot, hand, certain, share, core_start and core_end.

    Args:
        source: A file, an array of shape (frames, n, 3), or anything else that `curves` takes.
        output: A .csv file to write the table to as well.
        frame: Only this frame, from 0.
        chain: Only this chain or molecule, such as "A".
        box: The periodic box to unwrap the points from: one length, three, or three vectors. 0 means none.
        closed: Whether the ends of every chain are joined. By default the format or the points decide.
        threads: By default, one for each core.
    """
    import pandas as pd

    with closing(stream_rows(source, output, frame, chain, box, closed, threads)) as rows:
        table = pd.DataFrame([row[: len(COLUMNS)] for row in rows], columns=list(COLUMNS))
    return table.astype({"core_start": "Int64", "core_end": "Int64"})


def stream_rows(
    source: CurveSpec,
    output: str | os.PathLike[str] | None,
    frame: int | None,
    chain: str | int | None,
    box: Any,
    closed: bool | None,
    threads: int | None,
) -> Generator[Row, None, None]:
    """The rows in order, while only a few frames are in memory. `output` appears once the last row has been taken."""
    target = None if output is None else destination(output, ".csv")
    found = tracked(frames(source, frame, chain, box, closed), "frame")
    with closing(_rows(found, f"{source!s}: " if is_file(source) else "", thread_count(threads))) as rows:
        if target is None:
            yield from rows
            return
        with replacing(target) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.write(csv_row(COLUMNS))
            for row in rows:
                file.write(csv_row(row.cells().values()))
                yield row


def _rows(found: Iterable[tuple[int, list[Chain]]], place: str, threads: int) -> Generator[Row, None, None]:
    pool = ThreadPoolExecutor(threads)
    queue: deque[Future[Row]] = deque()
    try:
        for number, chains in found:
            for chain in chains:
                queue.append(pool.submit(_row, place, number, chain))
                if len(queue) > QUEUED_PER_THREAD * threads:
                    yield queue.popleft().result()
        yield from (future.result() for future in queue)
    finally:
        pool.shutdown(cancel_futures=True)


def _row(place: str, frame: int, chain: Chain) -> Row:
    with blaming(f"{place}frame {frame}, chain {chain.name}"):
        knot = name_chain(chain)
        start = end = None
        if core := core_of(chain, knot):
            start, end = (index if chain.numbers is None else int(chain.numbers[index]) for index in core)
    share, tally = (knot.share, knot.tally) if isinstance(knot, OpenKnot) else (1.0, "")
    return Row(frame, chain.name, len(chain.points), knot.name, knot.hand, knot.certain, share, start, end, tally)
