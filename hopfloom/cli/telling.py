"""The command that tells a run's story."""

import json

import hopfloom as hl
from hopfloom.base.text import printable
from hopfloom.cli.common import Commands, Options, add, add_overwrite, open_world

FIGURES = (".png", ".pdf", ".svg")


def add_to(commands: Commands) -> None:
    story = add(commands, _story)
    story.add_argument("--ticks", type=int, metavar="N", help="the tick to stop at (default: the scene's or the run's)")
    story.add_argument("--json", action="store_true", help="report as JSON")
    story.add_argument("-o", "--output", metavar="FILE", help=f"also draw it as a figure ({' '.join(FIGURES)})")
    add_overwrite(story)


def _story(options: Options) -> None:
    """list which strands of a run were cut, healed or reconnected, and why"""
    from hopfloom.base.paths import destination, replacing
    from hopfloom.core.world import TICK

    target = None if options.output is None else destination(options.output, *FIGURES)
    world = open_world(options)
    story = hl.story(world, world.end_tick if options.ticks is None else TICK.check("--ticks", options.ticks))
    if target:
        with replacing(target) as draft:
            story.figure().savefig(draft)
    if options.json:
        print(json.dumps(story.to_dict()))
    else:
        for line in (*story.events, story.summary):
            print(printable(line))
