"""The command that names the knots in a file."""

import argparse
import json
from collections import deque
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Any

import hopfloom as hl
from hopfloom.base.text import printable
from hopfloom.cli.common import Commands, Options, add, add_overwrite, exiting_on_sigterm

if TYPE_CHECKING:
    from hopfloom.knots.trajectories import Row

MOST_LINKED = 24  # rings whose link the plain table names
LINE = "{:>5}  {:5}  {:>6}  {:8}  {:7}  {:7}  {:>5}  {:>10}  {:>8}  {}"


def add_to(commands: Commands) -> None:
    identify = add(commands, _identify, source=False)
    identify.add_argument("file", help="a protein structure (PDB, mmCIF), a trajectory or a file of curves")
    add_selection(identify, "all")
    identify.add_argument("--json", action="store_true", help="print a JSON list of the rows")
    identify.add_argument("-o", "--output", metavar="FILE", help="write the rows to a .csv file")
    identify.add_argument("--threads", type=int, metavar="N", help="threads to use (default: one for each core)")
    add_overwrite(identify)


def add_selection(command: argparse._ActionsContainer, default_frames: str) -> None:
    """The options that say which curves of a file to take, and how to read them."""
    frame = f"read only this frame of a trajectory, counted from 0 (default: {default_frames})"
    command.add_argument("--frame", type=int, metavar="N", help=frame)
    command.add_argument("--chain", metavar="NAME", help="read only this chain or molecule (default: all)")
    box = "override the file's periodic box with 1 or 3 lengths, or 9 numbers for three vectors; 0 means no box"
    command.add_argument("--box", type=float, nargs="+", metavar="L", help=box)
    ends = command.add_mutually_exclusive_group()
    ends.add_argument("--closed", action="store_const", const=True, help="join the ends of each curve")
    ends.add_argument("--open", action="store_const", const=False, dest="closed", help="treat each curve as open")


def selection(options: Options) -> dict[str, Any]:
    box = options.box
    if box and len(box) in (1, 9):
        box = box[0] if len(box) == 1 else [box[:3], box[3:6], box[6:]]
    return {"frame": options.frame, "chain": options.chain, "box": box, "closed": options.closed}


@exiting_on_sigterm()
def _identify(options: Options) -> None:
    """name the knot in each chain of each frame of a file"""
    from hopfloom.knots.trajectories import stream_rows

    with closing(stream_rows(options.file, options.output, **selection(options), threads=options.threads)) as rows:
        if options.json:
            for number, row in enumerate(rows):
                print(",\n " if number else "[", json.dumps(row.cells()), sep="", end="")
            print("]")
        elif options.output:
            deque(rows, maxlen=0)
            print(printable(options.output))
        else:
            _print_rows(rows, options)


def _print_rows(rows: Iterable["Row"], options: Options) -> None:
    """A row says nothing of how its chain is linked, so a last line names the link of the first frame's rings."""
    first_frame: list[Row] = []
    for row in rows:
        if not first_frame:
            print(LINE.format(*row.cells(), "vote" * bool(row.tally)).rstrip())
        if not first_frame or row.frame == first_frame[0].frame:
            first_frame.append(row)
        shown = [*(row.cells() | {"share": f"{row.share:.2f}"}).values(), row.tally]
        print(printable(LINE.format(*("" if cell is None else str(cell) for cell in shown))).rstrip())
    if 1 < len(first_frame) <= MOST_LINKED and not any(row.tally for row in first_frame):
        frame = first_frame[0].frame
        keys: dict[str, Any] = {**selection(options), "frame": frame}
        link = hl.identify(options.file, **keys)
        print(f"Together, the chains of frame {frame} are {link.label}.")
