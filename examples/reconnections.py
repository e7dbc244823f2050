"""How often does the field retie a knot, splice two rings, or grow a ring from foam? Three random searches.

    python examples/reconnections.py [RUNS]

Each search makes RUNS runs (2,000 by default), and writes a table and a map: knots.csv, fibres.csv and foam.csv, each
with its .png. Stop it at any time: the next start goes on from the rows that are there, and more RUNS add to them.
"""

import itertools
import sys

import hopfloom as hl

runs = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
LATER = 100  # a strand counts as lasting if it is on the same nodes so many ticks after the run's end


def lasting_strands(world):
    """The strands that last, and the number of knots that are somewhere new by then."""
    before = {frozenset(strand.nodes) for strand in hl.topology(world).strands}
    world.step(LATER)
    after = hl.topology(world).strands
    lasting = [strand for strand in after if frozenset(strand.nodes) in before]
    return lasting, sum(strand.knot.name != "0_1" for strand in after if strand.knot and strand not in lasting)


def hit(world):
    """What a hit did to the woven strands. The first entry is the one that the map shows."""
    story, (lasting, moved) = hl.story(world), lasting_strands(world)
    left = set(story.strands_at(story.last_tick))
    changes = [event for event in story.events if event.kind == "reconnected" and left >= set(event.results)]
    if not story.counts["cut"] and not changes:
        outcome = "not cut"
    elif lasting and any(len(event.sources) > len(event.results) for event in changes):
        outcome = "spliced"
    elif lasting and any(event.before != event.after for event in changes):
        outcome = "retied"
    elif lasting and any(event.kind == "formed" and left & set(event.results) for event in story.events):
        outcome = "a new ring"
    elif lasting and (changes or any(story.lifelines[strand].cuts for strand in left)):
        outcome = "healed"
    else:
        outcome = "only cut"
    return {"outcome": outcome, "changes": "; ".join(map(str, changes)), "moved": moved}


def growth(world):
    """What foam has grown into. A ring is a strand that does not go round the periodic box."""
    lasting, moved = lasting_strands(world)
    rings = [len(strand.nodes) for strand in lasting if strand.knot]
    outcome = "a ring" if rings else "strands round the box" if lasting else "nothing lasting"
    return {"outcome": outcome, "rings": len(rings), "longest ring": max(rings, default=0), "moved": moved}


# Both scenes weave their strands round the middle of a box of 64 a side, and the ball starts clear of them.
throws = {
    "throw.radius": [tenths / 10 for tenths in range(15, 51)],
    "throw.quanta": range(10, 201),
    "throw.target.x": range(16, 49),
    "throw.target.y": range(16, 49),
    "throw.target.z": range(26, 39),
    "throw.direction": [hop for hop in itertools.product((-1, 0, 1), repeat=3) if hop.count(0) == 1],
}
foams = {
    "foam.chance": [percent / 100 for percent in range(10, 101)],
    "foam.most": range(1, 7),
    "foam.seed": range(1000),
}
searches = {
    "knots": ("retie", throws | {"weave.curves": ["8_19", "9_40", "10_124", "10_139", "10_161"]}, hit),
    "fibres": ("splice", throws | {"weave.curves": ["hopf:4", "hopf:8", "hopf:12"]}, hit),
    "foam": ("foam-rings", foams, growth),
}

for name, (scene, vary, measure) in searches.items():
    table = hl.sweep(scene, vary, f"{name}.csv", sample=runs, measure=measure)
    print(f"\n{name}.csv: {table['moved'].sum()} knots moved. The count of each outcome, and a run that has it:")
    for outcome, rows in table.groupby("outcome"):
        print(f"{len(rows):6,} {outcome}\n       {rows['reopen'].iloc[0]}")
