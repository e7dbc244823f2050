import json
from pathlib import Path

import numpy as np
import pytest
import pyvista

import hopfloom as hl
from hopfloom.knots.geometry import resample

SHARED = Path(__file__).parents[3] / "shared" / "knots"
MANIFEST = json.loads((SHARED / "manifest.json").read_text()) if SHARED.exists() else []
LINK = [resample(curve, 5).round(4) for curve in hl.curves("solomon")]
KNOT = resample(hl.curves("torus:2,3")[0], 6).round(4)


@pytest.fixture
def read(tmp_path):
    def read(text, name="curve.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return hl.curves(tmp_path / name)

    return read


def rows(curve, form="{x} {y} {z}", end="\n"):
    return "".join(form.format(i=i, x=x, y=y, z=z) + end for i, (x, y, z) in enumerate(curve, 1))


def same(found, expected):
    return len(found) == len(expected) and all(map(np.array_equal, found, expected))


@pytest.mark.parametrize("entry", MANIFEST, ids=lambda entry: entry["file"])
def test_other_peoples_files(entry):
    curves, field = hl.curves(SHARED / entry["file"]), hl.Field()
    field.apply(hl.Weave(curves))
    woven = hl.topology(field)
    for knots, linking in (
        ([*map(hl.identify, curves)], hl.linking(curves)),
        ([s.knot for s in woven.strands], woven.linking),
    ):
        assert all(name in knot.candidates for name, knot in zip(entry["knots"], knots, strict=True))
        assert abs(linking).tolist() == entry["linking"]


ONE_CURVE = {
    "tabs and CRLF": rows(KNOT, "{x}\t{y}\t{z}\t", "\r\n"),
    "a mark and a header": "\ufeffX (nm),Y (nm),Z (nm)\n" + rows(KNOT, "{x},{y},{z}"),
    "titles": "Trefoil, run 3 of 12\n\n# by a script\nx y z\n" + rows(KNOT) + "\nend of data\n",
    "columns in another order": "z;id;x;y\n" + rows(KNOT, "{z};{i};{x};{y}"),
    "semicolons and decimal commas": rows(KNOT, "{x};{y};{z}").replace(".", ","),
    "spaces and decimal commas": rows(KNOT).replace(".", ","),
    "quoted decimal commas": rows(KNOT, '"{x}","{y}","{z}"').replace(".", ","),
    "a header for only some columns": "# x y z\n" + rows(KNOT, "{x} {y} {z} {y}"),
    "a header with a lead-in": "# Columns: x y z curvature\n" + rows(KNOT, "{x} {y} {z} {y}"),
    "errors before values": "x_err,y_err,z_err,x,y,z\n" + rows(KNOT, "1,2,3,{x},{y},{z}"),
    "a title with numbers": "Exported 2024 03 15\nKnot 3 1\n# x and y are in nm\n" + rows(KNOT),
    "a title, a header and a total": "Knot,8,20,1\nx,y,z\n" + rows(KNOT, "{x},{y},{z}") + "Total,1.5,2.5,3.5",
    "labels and a total": "name,x,y,z\n" + rows(KNOT, "p{i},{x},{y},{z}") + "Total,1.5,2.5,3.5\nMean,1,2,3",
    "a comment midway": rows(KNOT[:4]) + "# halfway\n" + rows(KNOT[4:]),
    "a comment before each point": rows(KNOT, "# point {i}\n{x} {y} {z}"),
    "a comment after each point": rows(KNOT, "{x} {y} {z} # {i} 2.5"),
    "xyz with two elements": f"{len(KNOT)}\n\n{rows(KNOT[:30], '1 {x} {y} {z}')}{rows(KNOT[30:], '2 {x} {y} {z}')}",
    "json frames": json.dumps([{"t": t, "box": np.eye(3).tolist(), "line": (KNOT + t).tolist()} for t in (0, 1)]),
    "obj segments": rows(np.roll(KNOT.repeat(2, axis=0), -1, axis=0), "v {x} {y} {z}")
    + "".join(f"l {2 * k + 1} {2 * k + 2}\n" for k in range(len(KNOT))),
    "a frame column": "frame,x,y,z\n" + rows(KNOT, "0,{x},{y},{z}") + rows(KNOT + 1, "1,{x},{y},{z}"),
    "an index": rows(KNOT, "{i} {x} {y} {z}"),
    "pandas": ",x,y,z\n" + rows(KNOT, "{i},{x},{y},{z}"),
    "R": '"x" "y" "z"\n' + rows(KNOT, '"{i}" {x} {y} {z}'),
    "ParaView": '"heat","Points:0","Points:1","Points:2"\n' + rows(KNOT, "7,{x},{y},{z}"),
    "a radius": rows(KNOT, "{x} {y} {z} 0.5"),
    "tuples": rows(KNOT, "({x}, {y}, {z}),"),
    "Fortran": rows(KNOT, "{x}D+00 {y}D+00 {z}D+00"),
    "a repeated end": rows([*KNOT, KNOT[0]]),
    "a stray empty row": rows(KNOT[:9], "{x},{y},{z}") + ",,\n" + rows(KNOT[9:], "{x},{y},{z}"),
    "double spacing": rows(KNOT, end="\n\n"),
    "kymoknot": f"  {len(KNOT)} \n{rows(KNOT)}{len(KNOT)}\n{rows(-KNOT)}",
    "xyz with numbers for a comment": f"{len(KNOT)}\n0 1.5 2.5 3\n{rows(KNOT, '1 {x} {y} {z}')}" * 2,
    "xyz with an empty comment": f"{len(KNOT)}\n\n{rows(KNOT, 'C {x} {y} {z}')}",
    "json lists": json.dumps({"color": [1, 0, 0], "normals": KNOT.tolist(), "curve": KNOT.tolist()}, indent=1),
    "json columns": json.dumps(dict(zip("XYZ", KNOT.T.tolist(), strict=True))),
    "obj": rows(KNOT, "v {x} {y} {z}") + "l " + " ".join(map(str, range(1, len(KNOT) + 1))) + " 1",
}
TWO_CURVES = {
    "blank lines": "\n".join(map(rows, LINK)),
    "double spacing": "\n".join(rows(curve, end="\n\n") for curve in LINK),
    "knotplot": "".join(f"Component {k} of 2:\n{rows(curve)}" for k, curve in enumerate(LINK, 1)),
    "a named column": "x,y,z,Component\n" + rows(LINK[0], "{x},{y},{z},a") + rows(LINK[1], "{x},{y},{z},b"),
    "a column of another name": "id,x,y,z\n" + rows(LINK[0], "7,{x},{y},{z}") + rows(LINK[1], "9,{x},{y},{z}"),
    "letters": rows(LINK[0], "A {x} {y} {z}") + rows(LINK[1], "B {x} {y} {z}"),
    "an index that starts again": "".join(rows(curve, "{i} {x} {y} {z}") for curve in LINK),
    "a total count": f"{sum(map(len, LINK))}\n" + "\n".join(map(rows, LINK)),
    "comments": "".join(f"# next\n{rows(curve)}" for curve in LINK),
    "R": "part x y z\n" + rows(LINK[0], "r{i} 1 {x} {y} {z}") + rows(LINK[1], "s{i} 2 {x} {y} {z}"),
    "json keys": json.dumps({"core": LINK[0].tolist(), "boundary": LINK[1].tolist()}),
    "json records": json.dumps([dict(zip("xyz", p, strict=True), ring=k) for k in (0, 1) for p in LINK[k].tolist()]),
    "an unnamed column": rows(LINK[0], "0 {x} {y} {z}") + rows(LINK[1], "1 {x} {y} {z}"),
    "vect": f"# two\nVECT\n2 0 0 # totals\n{-len(LINK[0])} {-len(LINK[1])}\n0 0\n{rows(np.vstack(LINK))}",
    "json": json.dumps([{"points": [dict(zip("xyz", p, strict=True)) for p in c.tolist()]} for c in LINK]),
}


@pytest.mark.parametrize("form", ONE_CURVE)
def test_forms_of_one_curve(read, form):
    assert same(read(ONE_CURVE[form]), [KNOT])


@pytest.mark.parametrize("form", TWO_CURVES)
def test_forms_of_a_link(read, form):
    assert same(read(TWO_CURVES[form]), LINK)


@pytest.mark.parametrize(
    ("form", "thousands", "decimal"),
    [('"{}","{}","{}"', ",", "."), ("{}\t{}\t{}", ",", "."), ("{} {} {}", ",", ".")]
    + [("{};{};{}", mark, ",") for mark in (".", " ", "\xa0", "\u202f")]
    + [("{};{};{}", "'", ".")],
)
@pytest.mark.parametrize("places", [0, 2, 3])
def test_thousands_separators(read, form, thousands, decimal, places):
    points = (KNOT * 61.7).round(places)
    marks = str.maketrans({",": thousands, ".": decimal})
    text = "\n".join(form.format(*(f"{value:,.{places}f}".translate(marks) for value in point)) for point in points)
    assert same(read(text), [points])


def test_an_empty_row_anywhere_leaves_a_smooth_knot_whole(read):
    assert all(same(read(rows(KNOT[:k]) + "\n" + rows(KNOT[k:])), [KNOT]) for k in range(len(KNOT)))


def test_coarse_links_stay_apart(read):
    random = np.random.default_rng(0)
    for counts in random.integers(3, 9, (200, 3)):
        link = [random.random((count, 3)).round(5) for count in counts]
        assert same(read("\n".join(map(rows, link))), link)


@pytest.mark.parametrize("suffix", [".vtk", ".vtp"])
def test_vtk_lines(tmp_path, suffix):
    pyvista.line_segments_from_points(np.roll(KNOT.repeat(2, axis=0), -1, axis=0)).save(tmp_path / f"a{suffix}")
    assert same(hl.curves(tmp_path / f"a{suffix}"), [KNOT])


def test_exported_strands_read_back(tmp_path):
    field = hl.Field()
    field.apply(hl.Weave("torus:4,6"))
    hl.export(field, tmp_path / "a.vtp")
    assert same(hl.curves(tmp_path / "a.vtp"), [strand.points for strand in hl.topology(field).strands])


@pytest.mark.parametrize("zeros", ["", "0 0 0 0 0 0\n", "0.1 0 0.2 0 0.3 0\n", "% x y z terms\n"])
def test_a_fourier_series(read, zeros):
    (curve,) = read(f"% a trefoil\n{zeros}0 1 1 0 0 0\n0 2 -2 0 0 0\n0 0 0 0 0 -1\n", "a.fseries")
    assert hl.identify(curve).name == "3_1"


def test_an_open_curve_is_closed_by_a_vote(read, caplog):
    tails = (
        [KNOT[0] + k * np.array([6, -2, 0]) for k in range(12, 0, -1)],
        [KNOT[-1] + [6 * k, -9 * k, 0] for k in range(1, 9)],
    )
    (curve,) = read(rows(np.vstack([tails[0], KNOT, tails[1]])))
    assert hl.identify(curve).name == "3_1"
    assert "open, closed as 3_1" in caplog.text


def test_a_scene_finds_a_file_beside_it(tmp_path):
    (tmp_path / "mine.csv").write_text(rows(KNOT))
    (tmp_path / "scene.toml").write_text('[[actions]]\ndo = "weave"\ncurves = "mine.csv"')
    assert hl.topology(hl.open(tmp_path / "scene.toml")).summary == "3_1"


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("", "a.txt", "empty"),
        (bytes(range(256)), "a.txt", "not text"),
        ("1,234;567;0\n0;1,111;0\n0;0;2,345", "a.csv", "decimal mark or a thousands separator"),
        ("just some words", "a.txt", "no row of three numbers"),
        ("0 0 0\n1 1 1", "a.txt", "fewer than 3"),
        ("0 0 0\n1 nan 0\n0 1 0", "a.txt", "line 2"),
        ("0 0 0\n1 0\n0 1 0", "a.txt", "line 2"),
        ("0,0,0\n(1.5),0,0\n0,1,0", "a.csv", "line 2"),
        (rows(KNOT) + "abc 1.0 2.0", "a.txt", f"line {len(KNOT) + 1}"),
        ("0.5,,\n" + rows(KNOT, "{x},{y},{z}"), "a.csv", "line 1 "),
        (f"P = [{rows(KNOT)}];", "a.m", "line 1 "),
        ("[[null, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]", "a.json", "point 1"),
        ("id,Points:0,Points:1\n0,0,0\n0,1,0\n0,0,1", "a.csv", "no column z"),
        ("part,x,y\n0,0,0\n0,1,0\n0,0,1", "a.csv", "no column z"),
        (rows(KNOT, "{x} {y} {z} {x}"), "a.txt", "add a header"),
        (f"99\n{rows(KNOT)}", "a.dat", "promises 99"),
        (rows(LINK[0][:20]) + "\n" + rows(LINK[1]), "a.txt", "chain 1 is open"),
        ("VECT\n1 4 0\n-4\n0\n0 0 0 1 0 0", "a.vect", "ends after 2 of its 4"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3", "a.obj", "no lines"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nl 2 1 3\nl 1 4", "a.obj", "branch at vertex 1"),
        ('{"points": [[0, 0, 0], [1, 0], [0, 1, 0]]}', "a.json", "point 2"),
        pytest.param("1.5 " * 10**5, "a.txt", "a line has 399,999 characters", id="long line"),
        pytest.param(("1 " * 2000 + "\n") * 3, "a.txt", "2,000 columns", id="wide"),
        pytest.param("0 0 0" + "\n" * 2_000_000 + "1 1 1", "a.txt", "2,000,001 lines", id="empty lines"),
        ("3\n\nC 0 x 0 0\nC 1 x 0 0\nC 0 x 1 0", "a.xyz", "line 3 "),
        ("nonsense", "a.vtp", "cannot read it as VTK"),
    ],
)
def test_bad_files(read, text, name, message):
    with pytest.raises(hl.HopfloomError, match=f"{name}: .*({message})"):
        read(text, name)
