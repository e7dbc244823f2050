"""The larger tables, links by name, PD codes and linked groups."""

import itertools
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from test_naming import assert_agrees, by_regina, jones_of, regina  # noqa: F401

import hopfloom as hl
from hopfloom import _native, cli
from hopfloom.app.model.analysis import _study
from hopfloom.files.outcome import strands_left
from hopfloom.knots import colourings, diagrams, groups, naming, table, weaving
from hopfloom.knots.geometry import polygons
from hopfloom.knots.polynomials import FREE_RING, ONE
from hopfloom.knots.shapes import closed_braid
from hopfloom.render.strands import strand_colours

# ruff: noqa: F811


def link_of(curves):
    return naming.name_link(polygons(curves))


def knot_of(word):
    return naming.name_diagram(diagrams.braid_diagram(word), None)


def woven(*weaves, **options):
    field = hl.Field(history_mb=0, **options)
    for weave in weaves:
        field.apply(weave)
    return field


@pytest.mark.parametrize(
    ("spellings", "name"),
    [
        ("K11n34 11n_34 11n34 k11N_34 11n_{34}", "11n_34"),
        ("11n42", "11n_42"),
        ("8_19 8.19 8_{19} K8n3 T(3,4) t(4,3) torus:3,4", "8_19"),
        ("L6a4 l6A4 6^3_2 6_2^3 6^{3}_{2} 6.3.2 borromean", "L6a4"),
        ("L7n1* mL7n1 7^2_7*", "L7n1 (mirror)"),
        ("K11n34* mK11n34", "11n_34 (mirror)"),
        ("9_42", "9_42 (hand unknown)"),
        ("hopf T(2,2) T(2,-2)", "L2a1"),
        ("chain:3", "L2a1#L2a1"),
        ("braid:1,1,2,2,2", "L2a1#3_1"),
        ("braid:-1,-1,-1,2,-2", "3_1 U 0_1 (mirror U none)"),
        ("T(2,10) hopf:24", "not in the table"),
    ],
)
def test_spellings(spellings, name):
    assert {link_of(hl.curves(spelling)).label for spelling in spellings.split()} == {name}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("K11n186", "the last of that series is '11n_185'"),
        ("L6a6", "the last of that series is 'L6a5'"),
        ("6^3_4", r"the last of that series is '6\^3_3'"),
        ("11_3", "from 11a_1 to 12n_888"),
        ("L10a1", "links from L2a1 to L9n28"),
        ("L2a1#3_1", "a sum takes only knots"),
    ],
)
def test_unknown_names(spec, message):
    with pytest.raises(hl.HopfloomError, match=message):
        hl.curves(spec)


def test_every_knot_gets_its_own_name_and_hand():
    assert len(table.primes(table.LARGE_KNOTS)) == 2977 - 249
    for name, prime in (table.primes() | table.primes(table.LARGE_KNOTS)).items():
        knot = knot_of([-letter for letter in prime.braid])
        assert (knot.name, knot.certain) == (name, True)
        assert knot.hand == "none" if prime.amphichiral else knot.hand in ("mirror", "unknown")


def test_a_small_knot_drawn_with_12_crossings_is_still_sure():
    # 5_1 shares its polynomials with 10_132, and 4_1 its Jones polynomial with 11n_19.
    for word, name in [([1, 1, 1, 1, 2, -2, 1, 1, -1, 2, 2, -2], "5_1"), ([1, 1, 2, -2, -1, -2, 2, -2, 1, -2], "4_1")]:
        strand, lane = [], 1
        for crossing, letter in list(enumerate(word)) * 3:
            if outward := (lane == abs(letter)) - (lane == abs(letter) + 1):
                strand.append(2 * crossing + (outward * letter > 0))
                lane += outward
        study = naming._study((tuple(strand),), tuple(np.sign(word).tolist()))
        assert ([[factor.name for factor in knot] for knot in study.candidates], study.complete) == ([[name]], True)


def test_a_larger_knot_with_listed_polynomials_is_not_named():
    random, rejected = np.random.default_rng(0), 0
    for _ in range(1500):
        diagram = diagrams.braid_diagram(random.choice([-3, -2, -1, 1, 2, 3], 27).tolist())
        if len(diagram.strands) == 1 and 12 < len(diagram.signs) < 17:
            knot = naming.name_diagram(diagram, None)
            listed = table.look_up(table.Invariants(1, knot.alexander, knot.jones), knot.crossings)
            rejected += bool(listed) and not knot.candidates
    assert rejected


def test_the_large_table_agrees_with_regina(regina):
    for prime in table.primes(table.LARGE_KNOTS).values():
        lanes = [abs(letter) for letter in prime.braid]
        assert max(lanes) == len(set(lanes))
        assert_agrees(prime.invariants, regina.Link.fromPD(diagrams.pd_code(diagrams.braid_diagram(prime.braid))))


def test_every_link_is_named_in_any_order_direction_and_hand(regina):
    random = np.random.default_rng(0)
    assert len(table.primes(table.LINKS)) == 130
    for name, prime in table.primes(table.LINKS).items():
        flip, curves = random.choice([1, -1]), closed_braid(prime.braid)
        curves = [curves[k][:: random.choice([1, -1])] * [1, 1, flip] for k in random.permutation(len(curves))]
        link = link_of(curves)
        assert (link.name, link.certain) == (name, True)
        assert link.hand in ("table" if flip > 0 else "mirror", "none" if prime.amphichiral else "unknown")
        assert link.jones == jones_of(regina.Link.fromPD(link.pd_code))


def test_no_split_link_passes_for_a_listed_one():
    # Split links are not in the index. Each ring that is split off multiplies the colourings by the number of colours.
    def counts(knot, splits):
        tests = colourings.CYCLE_TYPES[: colourings.TESTS_OF_A_MATCH]
        starts = (len(colourings._conjugation_table(test)) ** splits for test in tests)
        return [
            math.prod((colourings._listed_count(factor.name, test) for factor in knot), start=start)
            for test, start in zip(tests, starts, strict=True)
        ]

    index, alike = table._index(table.LINKS), 0
    for (known, parts), splits in itertools.product(index.items(), range(1, 5)):
        jones = math.prod([FREE_RING] * splits, start=known.jones)
        for split, listed in itertools.product(parts, index.get((known.components + splits, ONE, jones), ())):
            assert counts(split, splits) != counts(listed, 0)
            alike += 1
    assert alike


def test_random_links_and_their_pd_codes_agree_with_regina(regina):
    random, names = np.random.default_rng(4), set()
    for _ in range(300):
        curves = [random.random((count, 3)) for count in random.integers(6, 12, random.choice([1, 2, 2, 2, 3]))]
        ours, theirs = link_of(curves), by_regina(regina, curves, random)
        if ours.pd_code:
            coded = regina.Link.fromPD(ours.pd_code)
            assert (coded.countComponents(), coded.homfly()) == (len(curves), theirs.homfly())
        if prime := table.find(ours.name):
            listed = by_regina(regina, closed_braid(prime.braid), random)
            assert covers(listed) == covers(theirs)
            names.add(ours.name)
    assert len(names) > 15


def covers(link):
    """The number of subgroups of index 3 and 4 in the link's group, which regina finds by its own means."""
    group = link.group()
    return [len(group.enumerateCovers(index)) for index in (3, 4)]


def test_snappy_reads_pd_codes():
    snappy = pytest.importorskip("snappy")
    for name in ("K11n34", "K12a1", "L6a4", "L9a20"):
        exterior = snappy.Link(link_of(hl.curves(name)).pd_code).exterior()
        assert exterior.is_isometric_to(snappy.Manifold(name))


def test_colourings_are_counted_as_by_brute_force():
    quandle = colourings._conjugation_table((3, 1))
    for word in ([1, 1, 1], [1, -2, 1, -2], [1, 1, -2, 1, -2]):
        count = 0
        for rest in itertools.product(range(len(quandle)), repeat=max(map(abs, word))):
            lanes = [0, *rest]
            for k, letter in ((abs(letter), letter) for letter in word):
                a, b = lanes[k - 1 : k + 1]
                lanes[k - 1 : k + 1] = (quandle[a][b], a) if letter > 0 else (b, quandle[b].index(a))
            count += lanes == [0, *rest]
        assert colourings.count(diagrams.braid_diagram(word), (3, 1)) == count > 1


def test_native_code_refuses_what_is_no_diagram():
    random = np.random.default_rng(0)
    for count in random.integers(0, 7, 500):
        visits, cut = random.permutation(2 * count).tolist(), random.integers(0, 2 * count + 1)
        code = [visits[:cut], visits[cut:]], random.choice([1, -1], count).tolist()
        assert _native.colourings(*code, [[0]]) == 1
        try:
            assert len(_native.untangle(*code, 10)[1]) <= count
            assert sum(len(strands) for strands, _ in _native.split(*code)) == 2
        except ValueError as error:
            assert "not planar" in str(error)  # noqa: PT017
    with pytest.raises(ValueError, match="out of range"):
        _native.colourings([[0, 1]], [1], [[1]])


def test_a_small_knot_reads_only_the_small_table():
    code = """import hopfloom as hl
from hopfloom.knots import table
assert table._read.cache_info().currsize == 0
hl.Field().apply(hl.Weave("8_19"))
assert hl.identify("10_124#4_1").certain
assert (table._read.cache_info().currsize, table._index.cache_info().currsize) == (1, 1)"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", ["11n_34", "12a_1288", "12n_242", "L5a1", "L8n8", "L9a55"])
def test_the_larger_tables_weave_and_read_back(name):
    found = hl.topology(woven(hl.Weave(name)))
    assert (found.groups[0].link if found.groups else found.strands[0].knot).name == name


def test_each_linked_group_is_named():
    field = woven(
        hl.Weave("borromean", center=(28, 50, 40), radius=22),
        hl.Weave("L4a1*", center=(75, 28, 40), radius=20),
        hl.Weave("3_1", center=(75, 75, 40), radius=16),
        hl.Weave("0_1", center=(28, 50, 40), radius=27),  # round the Borromean rings, and not linked with them
    )
    found = hl.topology(field)
    assert sorted((len(group.strands), group.label) for group in found.groups) == [(2, "L4a1 (mirror)"), (3, "L6a4")]
    for report in (repr(found), strands_left(field)[1]["links"], _study(found, strand_colours(field, found))["links"]):
        assert "L6a4" in report
        assert "L4a1 (mirror)" in report


def test_a_group_is_put_together_across_a_periodic_box():
    field = woven(hl.Weave("borromean", radius=22), size=(60, 60, 60), boundary="periodic")
    for name in ("quanta", "spin"):
        field[name] = np.roll(field[name], (30, 24, 18), (0, 1, 2))
    assert hl.topology(field).link_summary == "L6a4"


def test_a_chain_round_a_periodic_box_has_no_name():
    rings = [np.rint(ring * 10).astype(np.int32) for ring in hl.curves("chain:4")]
    linking = np.roll(np.eye(4, dtype=np.int32), 1, axis=0)
    (group,) = groups.groups(dict(enumerate(rings)), linking + linking.T, (4 * 260, 2000, 2000))
    assert (group.link, group.label) == (None, "link of 4 strands")


def test_hopf_fibres_are_grouped_without_a_diagram(monkeypatch):
    found = hl.topology(woven(hl.Weave("hopf:24")))
    monkeypatch.delattr(_native, "shrink")
    assert found.link_summary == "link of 24 strands"


def test_a_hopeless_inflation_is_given_up_at_its_start(monkeypatch):
    # Thirty steps are a tenth of the budget, so only the forecast can refuse within them.
    monkeypatch.setattr(weaving, "INFLATION_STEPS", 30)
    monkeypatch.setattr(weaving, "RETRIES", 0)
    with pytest.raises(hl.HopfloomError, match="too tangled to inflate"):
        woven(hl.Weave("torus:100,99"))


def test_json_has_hand_doubt_and_links(capsys):
    def report(name):
        assert cli.main(["run", "trefoil", "--set", f"weave.curves={name}", "--ticks", "1", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    assert [report("3_1*")[key] for key in ("knots", "hands", "certain", "links")] == [["3_1"], ["mirror"], [True], []]
    assert report("11n_37")["knots"] == ["11n_37"]  # it has the polynomials of 10_155
    assert report("T(2,13)")["certain"] == [False]
    assert report("borromean")["links"] == [{"strands": [0, 1, 2], "name": "L6a4", "hand": "none", "certain": True}]
