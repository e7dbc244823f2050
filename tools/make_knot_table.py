"""Writes the tables in hopfloom/knots. It needs `pip install database_knotinfo`.

The names, the braid words and the knots' symmetries are facts from KnotInfo and LinkInfo (C. Livingston and
A. H. Moore). The polynomials are computed here, by hopfloom, from the closed braids.
"""

import json

from database_knotinfo import link_list

from hopfloom.knots import table
from hopfloom.knots.diagrams import braid_diagram
from hopfloom.knots.polynomials import ONE, Polynomial, alexander, unoriented_jones

# As unoriented links. LinkInfo lists no symmetries, so these were checked with SnapPy and regina.
AMPHICHIRAL_LINKS = {"L2a1", "L6a2", "L6a4", "L8a9", "L8a19", "L8a20", "L8n8", "L9n19"}


def dense(polynomial: Polynomial) -> list[float]:
    """The lowest power, then every coefficient."""
    terms = dict(polynomial.terms)
    return [min(terms), *(terms.get(min(terms) + k, 0) for k in range(int(max(terms) - min(terms)) + 1))]


def line(name: str, crossings: int, other_name: str, word: list[int], amphichiral: bool) -> str:
    diagram = braid_diagram(word)
    components = len(diagram.strands)
    polynomials = alexander(diagram) if components == 1 else ONE, unoriented_jones(diagram)
    row = [crossings, other_name, word, amphichiral, components, *map(dense, polynomials)]
    return f'"{name}": {json.dumps(row, separators=(",", ":"))}'


lines = {written: [] for written in table.TABLES}
for knot in link_list()[1:]:
    if 3 <= (crossings := int(knot["crossing_number"])) <= table.LARGE_KNOTS.most_crossings:
        word = json.loads(knot["braid_notation"])
        word = word[0] if isinstance(word[0], list) else word
        other_name = knot["dt_name"] if knot["dt_name"] != knot["name"] else ""
        amphichiral = "amphicheiral" in knot["symmetry_type"]
        lines[table.table_for(1, crossings)].append(line(knot["name"], crossings, other_name, word, amphichiral))
for link in link_list(proper_links=True)[1:]:
    name, crossings = link["name_unoriented"], int(link["crossing_number"])
    if crossings <= table.LINKS.most_crossings and "1" not in link["orientation"]:  # the first of its orientations
        _, word = json.loads(link["braid_notation"].replace("{", "[").replace("}", "]"))
        lines[table.LINKS].append(line(name, crossings, link["rolfsen_name"], word, name in AMPHICHIRAL_LINKS))
for written, rows in lines.items():
    written.path.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")
