"""Tracing and naming vortex lines in the default box: one knot, and a tangle."""

from timing import report

import hopfloom as hl
from hopfloom.knots.naming import name_knot

for scene, tick in (("untying", 200), ("tangle", 200)):
    fluid = hl.open(scene)
    fluid.seek(tick)
    found = hl.topology(fluid)
    print(f"{scene}: {len(found.strands)} lines, of {len(found.nodes):,} points")
    report(
        {
            "  tracing": lambda fluid=fluid: hl.topology(fluid),
            "  naming each line": lambda found=found: [name_knot(strand.polygon) for strand in found.strands],
            "  tracing, and naming the links": lambda fluid=fluid: hl.topology(fluid).link_summary,
            "  tracing, and the helicity": lambda fluid=fluid: hl.topology(fluid).helicity,
        }
    )
