"""Recognises files that hold no coordinates or that are not read, so that the refusal can say what they are."""

import re
from collections import Counter

from hopfloom.base.errors import HopfloomError

WHAT_IS_READ = (
    "curves are read from tables of x, y and z, and from PDB, mmCIF, XYZ, LAMMPS, GRO, GSD, NumPy, JSON, VECT, OBJ "
    "and VTK files"
)
SIGNATURES = {
    rb"\x89PNG": "a PNG image",
    rb"\xff\xd8\xff": "a JPEG image",
    rb"GIF8[79]a": "a GIF image",
    rb"II\*\0|MM\0\*": "a TIFF image",
    rb"%PDF-": "a PDF document",
    rb"KnotPlot 1\.0": "a binary KnotPlot file, which KnotPlot can save as text",
    rb"\x89HDF": "an HDF5 file",
    rb"CDF[\x01\x02\x05]": "a NetCDF file",
    rb"MATLAB \d\.\d MAT": "a MATLAB file",
    rb"....CORD": "a DCD trajectory",
    rb"\0\0\x07[\xcb\xe7]": "an XTC trajectory",
    rb"\0\0\x07\xc9": "a TRR trajectory",
    rb"\xd0\xcf\x11\xe0": "an Excel or Word file; save it as CSV",
    rb"PAR1": "a Parquet file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|\x1f\x8b": "compressed in a way that is not read; unpack it",
    rb".{257}ustar": "a tar archive; unpack it",
    rb"\xff\xfe|\xfe\xff": "text in UTF-16, and not text in UTF-8; save it as that",
    rb"\s*(?i:<!doctype html|<html)": "a web page",
    rb"\s*<(\?xml|svg|hoomd_xml)": "an XML document",
    rb"ply\r?\n|C?OFF\s|solid\b[^\n]*\n\s*facet": "a surface mesh",
    rb"PSF\b.*!NTITLE": "a PSF topology, which has no coordinates",
    rb"(.*\n)?@<TRIPOS>": "a Mol2 file",
    rb"([^\n]*\n){3}[^\n]*V[23]000\s": "a MOL or SDF file",
    rb"t = [^\n]*\nb = [^\n]*\nE = ": "an oxDNA configuration",
    rb">[^\n]*\n[A-Z]{10}": "a FASTA sequence, which has no coordinates",
    rb"(.*\n)?(\[\[actions\]\]|\[world\])": "a scene; open it with hl.open or hopfloom run",
    rb".*?\0": "a binary file, and not text in UTF-8",
}
ARCHIVES = {"run.json": "a saved run; open it with hl.open", "xl/workbook.xml": "an Excel workbook; save it as CSV"}


def not_read(what: str) -> HopfloomError:
    return HopfloomError(f"it is {what}; {WHAT_IS_READ}")


def refuse_by_signature(start: bytes) -> None:
    for signature, what in SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            raise not_read(what)


def refuse_archive(members: list[str]) -> HopfloomError:
    return not_read(next((what for name, what in ARCHIVES.items() if name in members), "a zip archive; unpack it"))


def refuse_knot_codes(text: str) -> None:
    """A diagram's code is made of whole numbers, as the points of a lattice knot are, but its labels come in pairs."""
    text = re.sub(r"#.*", "", text).strip()
    if re.search(r"\d\.\d|\d{6}", text):
        return
    groups = [row for part in re.split(r"[][(){}\n;]", text) if (row := re.findall(r"-?\b\d+\b", part))]
    values = [int(word) for group in groups for word in group]
    labels, in_one_row = Counter(map(abs, values)), len(groups) == 1 or {len(group) for group in groups} == {1}
    is_paired = set(labels.values()) == {2} and max(labels) - min(labels) == len(labels) - 1 and min(labels) <= 1
    is_gauss = len(values) >= 4 and (in_one_row or (not sum(values) and {*map(len, groups)} != {3}))
    if re.match(r"PD\s*[\[(]|X\s*[\[(_]\d", text) or (is_paired and min(values) >= 0 and {*map(len, groups)} == {4}):
        what = "a PD code"
    elif re.match(r"GaussCode|([OU]\d+[-+]?[\s,]*){6}", text) or (is_paired and is_gauss):
        what = "a Gauss code"
    elif re.match(r"DT(Code)?\s*[\[(:]", text) or (
        in_one_row and sorted(map(abs, values)) == [*range(2, 2 * len(values) + 1, 2)]
    ):
        what = "a DT code"
    else:
        return
    raise not_read(f"{what}, which describes a diagram and has no coordinates; give the knot's name or its points")
