"""The command that names the knots in a file."""

import argparse
import json
from contextlib import closing
from typing import Any

from hopfloom.cli.common import Commands, Options, add, add_overwrite, exiting_on_sigterm
from hopfloom.text import printable

LINE = "{:>5}  {:5}  {:>6}  {:8}  {:7}  {:7}  {:>5}  {:>10}  {:>8}  {}"


def add_to(commands: Commands) -> None:
    identify = add(commands, _identify, source=False)
    identify.add_argument("file", help="a structure, a trajectory or a curve file")
    add_selection(identify, "all")
    identify.add_argument("--json", action="store_true", help="print a JSON list of the rows")
    identify.add_argument("-o", "--output", metavar="FILE", help="write the rows to a .csv file")
    identify.add_argument("--threads", type=int, metavar="N", help="(default: one for each core)")
    add_overwrite(identify)


def add_selection(command: argparse.ArgumentParser, default_frames: str) -> None:
    """The options that say which curves of a file to take, and how to read them."""
    command.add_argument("--frame", type=int, metavar="N", help=f"one frame, from 0 (default: {default_frames})")
    command.add_argument("--chain", metavar="NAME", help="one chain or molecule (default: all)")
    box = "the periodic box, in place of the file's: one length, three, or three vectors; 0 for none"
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
    from hopfloom.knots.trajectories import COLUMNS, stream_rows

    with closing(stream_rows(options.file, options.output, **selection(options), threads=options.threads)) as rows:
        for number, row in enumerate(rows):
            if options.json:
                print(",\n " if number else "[", json.dumps(row.cells()), sep="", end="")
            elif not options.output:
                if not number:
                    print(LINE.format(*COLUMNS, "vote" * bool(row.tally)).rstrip())
                shown = [*(row.cells() | {"share": f"{row.share:.2f}"}).values(), row.tally]
                print(printable(LINE.format(*("" if cell is None else str(cell) for cell in shown))).rstrip())
    if options.json:
        print("]")
    elif options.output:
        print(printable(options.output))
