"""Writes hopfloom/knots/table.json. It needs `pip install database_knotinfo`.

The braid words and symmetries are facts from KnotInfo (C. Livingston and A. H. Moore). The polynomials are computed
here, by hopfloom, from the closed braids.
"""

import json

from database_knotinfo import link_list

from hopfloom.knots import table
from hopfloom.knots.geometry import polygons
from hopfloom.knots.naming import simplest_diagram
from hopfloom.knots.polynomials import Polynomial, alexander, jones
from hopfloom.knots.shapes import closed_braid


def dense(polynomial: Polynomial) -> list[int]:
    """The lowest power, then every coefficient."""
    terms = dict(polynomial.terms)
    return [min(terms), *(terms.get(power, 0) for power in range(min(terms), max(terms) + 1))]


lines = []
for knot in link_list()[1:]:
    if 3 <= int(knot["crossing_number"]) <= table.MOST_CROSSINGS:
        word = json.loads(knot["braid_notation"])
        word = word[0] if isinstance(word[0], list) else word
        diagram = simplest_diagram(polygons(closed_braid(word)))
        row = [word, "amphicheiral" in knot["symmetry_type"], dense(alexander(diagram)), dense(jones(diagram))]
        lines.append(f'"{knot["name"]}": {json.dumps(row, separators=(",", ":"))}')
table.TABLE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
