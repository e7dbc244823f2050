import re
from xml.etree import ElementTree

import numpy as np
import pytest
import pyvista
import trimesh
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import KDTree

import hopfloom as hl
from hopfloom.cli import main
from hopfloom.core.world import Notes
from hopfloom.render.blackbody import encode
from hopfloom.render.camera import Camera
from hopfloom.render.strands import hues
from hopfloom.render.view import view_of

SVG = "{http://www.w3.org/2000/svg}"
FROM_ABOVE = {"azimuth": -90, "elevation": 90, "parallel": True}
_t = np.linspace(0, 2 * np.pi, 120, endpoint=False)
TREFOIL = np.column_stack([np.sin(_t) + 2 * np.sin(2 * _t), np.cos(_t) - 2 * np.cos(2 * _t), -np.sin(3 * _t)])


@pytest.fixture(scope="module")
def loom():
    field = hl.Field(size=(44, 40, 30))
    field.apply(hl.Weave("3_1"))
    return field


def way_round(tube):
    """A loop of edges that goes once along a closed tube, and so is the same knot as the tube."""
    graph = coo_array((tube.edges_unique_length, tube.edges_unique.T), [len(tube.vertices)] * 2).tocsr()
    distances, before = shortest_path(graph, directed=False, indices=0, return_predecessors=True)

    # The shortest paths from one vertex go both ways round, and meet at the edge whose ends' paths part soonest.
    def path(vertex):
        vertices = [vertex]
        while vertices[-1]:
            vertices.append(before[vertices[-1]])
        return vertices

    far = tube.edges_unique[distances[tube.edges_unique].min(axis=1) > 0.99 * distances.max()]
    middle = lambda vertex: tube.vertices[(way := path(vertex))[len(way) // 2]]  # noqa: E731
    first, second = (path(end) for end in max(far, key=lambda edge: np.linalg.norm(middle(edge[0]) - middle(edge[1]))))
    shared = len(set(first) & set(second))
    return tube.vertices[first[: len(first) - shared + 1] + second[: len(second) - shared][::-1]]


@pytest.mark.parametrize(("source", "suffix"), [("loom", ".stl"), ("loom", ".glb"), ("8_19*", ".stl")])
def test_a_mesh_is_a_watertight_tube_of_the_same_knot(tmp_path, loom, source, suffix):
    knot = hl.topology(loom).strands[0].knot if source == "loom" else hl.identify(source)
    hl.export(loom if source == "loom" else source, tmp_path / f"a{suffix}")
    tube = trimesh.load_mesh(tmp_path / f"a{suffix}")
    assert (tube.is_watertight, tube.is_winding_consistent, tube.volume > 0, tube.euler_number) == (True, True, True, 0)
    found = hl.identify(way_round(tube), closed=True)
    assert (found.name, found.hand) == (knot.name, knot.hand)


@pytest.mark.parametrize(("scene", "ticks"), [("smash", 60), ("foam-rings", 4)])
def test_cut_strands_and_tiny_loops_are_watertight_too(tmp_path, scene, ticks):
    world = hl.open(scene)
    world.step(ticks)
    hl.export(world, tmp_path / "a.stl")
    assert trimesh.load_mesh(tmp_path / "a.stl").is_volume


def arcs_of(path):
    """For each strand, the colour and the points of each of its paths."""
    strands = ElementTree.parse(path).findall(f"{SVG}g")
    numbers = lambda arc: np.array(re.findall(r"-?[\d.]+", arc.get("d")), float).reshape(-1, 2)[::3]  # noqa: E731
    return [[(arc.get("stroke"), numbers(arc)) for arc in strand] for strand in strands]


@pytest.mark.parametrize("hand", [1, -1])
def test_a_trefoils_diagram_has_three_gaps_on_the_under_strand(tmp_path, hand):
    hl.export(curve := TREFOIL * (1, 1, hand), tmp_path / "a.svg", **FROM_ABOVE)
    (arcs,) = arcs_of(tmp_path / "a.svg")
    assert len(arcs) == 3
    drawn = np.concatenate([points for _, points in arcs]) * (1, -1)
    scale = np.ptp(curve[:, 0]) / np.ptp(drawn[:, 0])
    origin = curve[:, :2].min(axis=0) - scale * drawn.min(axis=0)
    for (_, before), (_, after) in zip(arcs, arcs[1:] + arcs[:1], strict=True):
        ends = np.array([before[-1], after[0]]) * (1, -1) * scale + origin
        assert (curve[KDTree(curve[:, :2]).query(ends)[1], 2] < -0.3).all()
        assert 0.1 < np.linalg.norm(ends[0] - ends[1]) < 1.5
        assert KDTree(drawn * scale + origin).query(ends.mean(axis=0))[0] < 0.1  # the over strand runs through it


def test_each_ring_of_a_diagram_has_its_colour_and_text_stays_text(tmp_path):
    field = hl.Field(size=(40, 40, 40))
    field.apply(hl.Weave("borromean"))
    field.notes = Notes("<script>&\x00")
    hl.export(field, tmp_path / "a.svg", caption="</text> at {tick}", background="white")
    strands, root = arcs_of(tmp_path / "a.svg"), ElementTree.parse(tmp_path / "a.svg")
    assert len({colour for arcs in strands for colour, _ in arcs}) == len(strands) == 3
    assert sum(map(len, strands)) >= 6
    assert (root.findtext(f"{SVG}title"), root.findtext(f"{SVG}text")) == ("<script>&\\x00", "</text> at 0")
    assert root.find(f"{SVG}rect").get("fill") == "#ffffff"


def test_a_mesh_for_blender_has_y_up_and_its_colours_and_normals(tmp_path):
    hl.export([np.array([[1, 2, 0], [1, 2, 10.0]])], tmp_path / "a.glb", thickness=1, closed=False)
    (rod,) = trimesh.load_scene(tmp_path / "a.glb", process=False).geometry.values()
    assert rod.bounds == pytest.approx(np.array([[0.5, -0.5, -2.5], [1.5, 10.5, -1.5]]), abs=0.01)
    assert rod.vertex_normals[rod.vertices[:, 1].argmax()] == pytest.approx([0, 1, 0])
    assert np.array_equal(encode(rod.visual.vertex_attributes["color"][:1]), hues([0]))


def test_the_torus_has_its_texture_the_right_way_round(tmp_path):
    field = hl.Field("oct8", (48, 20))
    field.apply(hl.Fill("ball", center=(12, 5), radius=2, quanta=150, spin=1))
    hl.export(field, tmp_path / "a.glb", color="spin")
    (torus,) = trimesh.load_scene(tmp_path / "a.glb", process=False).geometry.values()
    columns, rows = (torus.visual.uv * (48, -20) // 1).astype(int).T  # trimesh turns v upside down
    lit = np.asarray(torus.visual.material.baseColorTexture)[rows % 20, columns % 48].max(axis=1) > 100
    ((x, y, z),) = Camera(field, view_of(field), (160, 90)).place(np.array([[12.0, 5]]))
    assert torus.vertices[lit].mean(axis=0) == pytest.approx([x, z, -y], abs=0.05)


def test_a_level_surface_is_printable_even_where_it_meets_a_wall(tmp_path):
    field = hl.Field(size=(20, 20, 20))
    field.apply(hl.Fill("ball", center=(2, 10, 10), radius=6, heat=900))
    hl.export(field, tmp_path / "a.stl", level=450)
    assert trimesh.load_mesh(tmp_path / "a.stl").is_volume


@pytest.mark.parametrize("suffix", [".txt", ".vect", ".obj", ".vtp"])
def test_bare_curves_are_written_as_they_are(tmp_path, suffix):
    hl.export(TREFOIL + 1e6, tmp_path / f"a{suffix}")
    assert np.array_equal(hl.curves(tmp_path / f"a{suffix}")[0], hl.curves(TREFOIL + 1e6)[0])


def test_an_open_chain_stays_open_and_has_its_core_marked(tmp_path):
    ends = TREFOIL[[22, 17]]
    tails = [end + np.linspace(0.2, 4, 20)[:, None] * end / np.linalg.norm(end) for end in ends]
    chain = np.vstack([tails[0][::-1], np.roll(TREFOIL, -22, axis=0)[:-4], tails[1]])
    hl.export(chain, tmp_path / "a.vtp")
    data = pyvista.read(tmp_path / "a.vtp")
    assert data.get_cell(0).point_ids == list(range(len(chain)))
    assert data["core"][[0, len(chain) // 2, -1]].tolist() == [0, 1, 0]
    hl.export(chain, tmp_path / "a.svg")
    assert len({colour for colour, _ in arcs_of(tmp_path / "a.svg")[0]}) == 2


@pytest.mark.parametrize(
    ("source", "name", "options", "cause"),
    [
        ("empty", "a.svg", {}, "no strand at tick 0"),
        ("empty", "a.stl", {}, "no strand or solid"),
        ("empty", "a.glb", {"ticks": [1]}, "holds one tick"),
        ("empty", "a.html", {"parts": "volume"}, "no parts"),
        ("empty", "a.html", {"ticks": range(10**6)}, "1 to 10,000"),
        ("empty", "a.html", {"background": "whit"}, "whit"),
        ("empty", "a.vti", {"zoom": 2}, "takes no option 'zoom'"),
        ("3_1", "a.vti", {}, "set of curves has no .vti"),
        ("3_1", "a.html", {"ticks": [0]}, "no ticks"),
    ],
)
def test_refusals_write_nothing(tmp_path, source, name, options, cause):
    with pytest.raises(hl.HopfloomError, match=cause):
        hl.export(hl.Field(size=(8, 8, 8)) if source == "empty" else source, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_the_commands_take_curves_and_worlds(gl, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.savetxt("knot.xyz", TREFOIL)
    hl.export("knot.xyz", "python.svg", elevation=80, closed=True)
    assert main(["export", "knot.xyz", "-o", "a.svg", "--closed", "--set", "view.elevation=80"]) == 0
    assert (tmp_path / "a.svg").read_text() == (tmp_path / "python.svg").read_text()
    assert main(["render", "8_19", "-o", "a.png", "--size", "64", "48"]) == 0
    assert main(["export", "smash", "-o", "a.html", "--ticks", "4", "0", "--every", "2"]) == 0
    assert re.findall(r'"tick":(\d+)', (tmp_path / "a.html").read_text("utf-8")) == ["4", "2", "0"]
    assert main(["export", "smash", "-o", "a.vtp", "--tick", "3"]) == 0
    assert pyvista.read("a.vtp").field_data["tick"] == 3
    for words, cause in {
        "export 8_19 -o a.svg": "exists",
        "export 8_19 -o b.svg --tick 3": "--tick is not for curves",
        "export 8_19 -o b.svg --set world.size=9": "only view options",
        "export smash -o b.svg --chain A": "--chain is not for a scene",
        "export smash -o b.html --tick 3": "--tick is not for a .html",
        "export smsh -o b.svg": "did you mean 'smash'",
    }.items():
        assert main(words.split()) == 2
        assert cause in capsys.readouterr().err
