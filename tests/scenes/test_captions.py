"""Each instruction in a scene's caption is carried out, with the viewer's own tools, and does what the caption says."""

import re
from collections import defaultdict

import numpy as np
import pytest

import hopfloom as hl
from hopfloom.render.camera import Camera
from hopfloom.render.slicing import section
from hopfloom.render.style import Aim, style_of
from hopfloom.render.view import view_of
from hopfloom.scenes.catalogue import BUILT_IN
from hopfloom.scenes.loader import read

# A sentence counts as an instruction unless it starts with a number or one of these words. Add to them freely, but
# add no verb.
OPENINGS = """a an the with no nothing there it they two six one what beyond by left cut denser comets light rock mass
filaments frozen resting nested sparks towing nine"""
# An instruction may also follow a comma, a colon, "or" or "then".
VERBS = "add click colour drag drop erase lay paint put raise rewind set slice switch throw try turn widen"

TESTED = defaultdict(list)


def carries_out(**instructions):
    """Runs the test for each scene named, with `_` for `-`, and records that it covers those words of the caption."""
    names = [name.replace("_", "-") for name in instructions]
    for name, words in zip(names, instructions.values(), strict=True):
        TESTED[name].append(words)
    return pytest.mark.parametrize("scene", names)


def untested_instructions(caption, tested):
    for words in tested:
        assert words in caption, f"the caption no longer says {words!r}"
        caption = caption.replace(words, "_")
    sentences = re.findall(r"(?:^|[.?!] )(\w+)", caption)
    clauses = re.findall(r"(?:[,:;]|\bor|\bthen|\band) (?=(\w+))", caption)
    unknown = [word for word in sentences if word[0].isalpha() and word.lower() not in OPENINGS.split()]
    return unknown + [word for word in clauses if word in VERBS.split()]


@pytest.mark.parametrize("scene", BUILT_IN)
def test_every_instruction_has_a_test(scene):
    assert untested_instructions(read(scene)["about"], TESTED[scene]) == []


def test_a_new_instruction_is_noticed():
    caption = "A ring spins. Poke it. It wobbles: click it, or erase it."
    assert untested_instructions(caption, []) == ["Poke", "click", "erase"]
    assert untested_instructions(caption, ["Poke it", "click it, or erase it"]) == []


def at(tick, scene, **settings):
    world = hl.open(scene, {f"world.{key}": value for key, value in settings.items()})
    world.seek(tick)
    return world


def use(world, tool, *points, sight=None, **options):
    """A click, or a drag through several points."""
    tool, previous = style_of(world).tools[tool], None
    if "brush" in options:
        options |= zip(("density_dose", "heat_dose", "spin_dose"), hl.BRUSHES[options["brush"]].doses, strict=True)
    action = tool.action.replace(options)
    for point in np.array(points, float):
        aim = Aim(point, np.array(sight or (1, 1, 0)[: len(point)], float), previous)
        world.apply(action.replace(tool.aimed(action, aim, world)))
        previous = point


def with_and_without(world, ticks, change):
    """The world some ticks on: after `change`, and left alone."""
    alone = world.fork()
    change(world)
    world.step(ticks)
    alone.step(ticks)
    return world, alone


def within(world, point, radius):
    return np.linalg.norm(world.positions - point, axis=-1) <= radius


def loops(world):
    return len(hl.topology(world).strands)


# Fields in three dimensions


@carries_out(
    hopfion="Click to throw a ball at them",
    trefoil="click it to throw a ball, then rewind",
    knot_gallery="Throw at one, and watch the list",
    smash="Click to throw again, or drag the timeline back",
)
def test_a_ball_cuts_strands_and_a_rewind_mends_them(scene):
    world = at(0, scene)
    whole = loops(world)
    world.seek(60)
    target = hl.topology(world).strands[0].points[0]
    hit, alone = with_and_without(world, 130, lambda world: use(world, "throw", target))
    assert loops(hit) < loops(alone) or hit.ledger.thermalized > alone.ledger.thermalized > 0
    hit.seek(0)
    assert loops(hit) == whole


@carries_out(hopfion_dense="Slice it across y to see the tori")
def test_a_slice_shows_both_sections_of_each_torus(scene):
    world = at(0, scene)
    z, x = np.nonzero(
        section(world, view_of(world, {"mode": "slice", "axis": "y"})).picture[::2, ::2].max(axis=-1) > 60
    )
    for side in (x < 50, x > 50):
        assert side.sum() > 96
        assert np.ptp(x[side]) == pytest.approx(np.ptp(z[side]), rel=0.3)  # round


@carries_out(burn="Rewind, raise the limit and try again", unwinding="rewind and raise the limit")
def test_a_higher_limit_saves_the_flow(scene):
    world = at(read(scene)["ticks"], scene)
    burnt = world.ledger
    world.seek(0)
    world.configure(thermal_limit=20_000)
    world.seek(world.notes.ticks)
    assert world.ledger.unwound < burnt.unwound / 10
    assert world.ledger.present > 3 * burnt.present


# Flat fields


@carries_out(unwinding="Stop by tick 55 and cover it with the cryo brush")
@pytest.mark.parametrize("tick", [41, 48, 55])
@pytest.mark.parametrize("radius", [4, 30])
def test_the_cryo_brush_puts_the_fire_out(scene, tick, radius):
    world = at(tick, scene)
    zigzag = [(110 + 20 * side * (-1) ** row, 176 + 4 * row) for row in range(13) for side in (-1, 1)]
    use(world, "paint", *(zigzag if radius == 4 else [(110, 200)]), brush="cryo", radius=radius)
    unwound = world.ledger.unwound
    world.seek(400)
    assert world.ledger.unwound == unwound > 0
    assert world.ledger.present > 0.9 * 1_252_320


@pytest.mark.parametrize("lattice", ["oct8", "hex6"])
def test_the_cryo_brush_cools_a_flow_and_starts_no_fire(lattice):
    world = at(5, "unwinding", lattice=lattice)
    quanta = world["quanta"]
    use(world, "paint", (110, 200), (140, 260), brush="cryo", radius=12)
    assert np.array_equal(world["quanta"], quanta)
    assert (world["heat"][within(world, (110, 200), 10)] == 2).all()
    world.seek(39)
    assert world.ledger.unwound == 0


@carries_out(bottleneck="Rewind to the start, and widen it with the eraser")
def test_a_wider_gap_passes_more(scene):
    world = at(350, scene)
    world.seek(0)
    wide, narrow = with_and_without(
        world, 400, lambda w: use(w, "paint", (200, 110), (200, 236), brush="erase", radius=8)
    )
    beyond = world.positions[..., 0] > 210
    assert wide["quanta"][beyond].sum() > 3 * narrow["quanta"][beyond].sum()


@carries_out(accretion="Rewind, turn tension off, and the orbit stays faint")
def test_without_tension_the_orbit_stays_faint(scene):
    world = at(0, scene)
    orbit = world["quanta"] == 1
    world.seek(300)
    assert world["quanta"][orbit].mean() > 5
    world.seek(0)
    world.configure(tension=False)
    world.seek(300)
    assert world["quanta"][orbit].mean() == 1


@carries_out(atmosphere="Stir it with the lane brush")
def test_a_lane_stirs_the_haze(scene):
    path = [(x, 200) for x in range(100, 301, 20)]
    stirred, alone = with_and_without(at(40, scene), 20, lambda world: use(world, "paint", *path, brush="lane"))
    eastward = [(world["quanta"] * (world["spin"] == 1))[190:210].sum() for world in (stirred, alone)]
    assert eastward[0] > 5 * eastward[1]


@carries_out(cold_matter="Put mass beside heat to see it")
def test_the_densest_matter_is_bright_in_mass_and_dark_in_heat(scene):
    world = at(40, scene)
    view = view_of(world, {"beside": "mass"})
    heat, mass = (hl.texture(world, color).max(axis=-1) for color in (view.color, view.beside))
    core = within(world, world.grid.center, 45)
    mantle = within(world, world.grid.center, 75) & ~within(world, world.grid.center, 62)
    assert heat[core].mean() < heat[mantle].mean() / 2
    assert mass[core].mean() > mass[mantle].mean()


@carries_out(comets="Paint one wall in their way")
def test_a_wall_stops_comets(scene):
    world = at(0, scene)
    y, x = np.unravel_index(world["quanta"].argmax(), world.grid.shape)
    walled, alone = with_and_without(world, 200, lambda w: use(w, "paint", (x - 10, y), (x + 10, y), brush="wall"))
    assert walled.ledger.thermalized > 1000 > alone.ledger.thermalized == 0


@carries_out(deadlock_mirror="Paint a mirror of another shape")
def test_a_slanted_mirror_sends_rays_straight_back(scene):
    world = at(0, scene)
    use(world, "paint", (150, 80), (200, 320), brush="wall")
    world.seek(120)
    assert world["quanta"][world["spin"] == 5].sum() == 221 * 160


@carries_out(engine_bell="erase the walls and nothing changes")
def test_the_lanes_steer_without_the_walls(scene):
    def erase(world):
        for wall in read(scene)["actions"][1:3]:
            use(world, "paint", wall["at"], *wall["through"], brush="erase")

    world = at(100, scene)
    flow = world["quanta"] < 255
    bare, walled = with_and_without(world, 200, erase)
    assert not bare["quanta"][~flow].any()
    assert np.array_equal(bare["quanta"][flow], walled["quanta"][flow])


@carries_out(
    filament_electron="Colour by phase to see the halo of empty rings round it",
    vacuum_core="Colour by phase to see the tracks",
)
def test_phase_shows_empty_tracks(scene):
    world = at(150, scene)
    tracks = (world["quanta"] == 0) & (world["spin"] > 0)
    assert tracks.sum() > 10_000
    assert hl.texture(world, "phase")[tracks].max(axis=-1).min() > 30
    assert np.median(hl.texture(world, "heat")[tracks]) < 5


@carries_out(nozzle_wall="Colour by phase, or paint a bump of your own")
def test_a_bump_trips_the_wind_and_phase_shows_it(scene):
    bumped, alone = with_and_without(at(0, scene), 60, lambda world: use(world, "paint", (200, 250), brush="wall"))
    hues = [len(np.unique(hl.texture(world, "phase")[230:270].reshape(-1, 3), axis=0)) for world in (bumped, alone)]
    assert hues[0] > 8 > hues[1]


@carries_out(
    filament="Switch the lattice, and compare the shell scene",
    shell="Switch the lattice, and compare the filament scene",
)
def test_thickness_decides_on_either_lattice(scene):
    for lattice in style_of(hl.open(scene)).variants(hl.open(scene))["lattice"]:
        ledger = at(400, scene, lattice=lattice).ledger
        assert ledger.thermalized / ledger.injected == pytest.approx({"filament": 0.05, "shell": 0.42}[scene], abs=0.05)


@carries_out(redshift="Set redshift to 0 and it keeps its colour")
def test_without_redshift_the_beam_keeps_its_colour(scene):
    kept, reddened = with_and_without(at(100, scene), 420, lambda world: world.configure(redshift=0))
    assert np.ptp(hl.texture(kept)[200, 20:380], axis=0).max() < 5 < np.ptp(hl.texture(reddened)[200, 20:380, 2]) / 20


@carries_out(stellar_core="Rewind and erase it")
def test_erasing_the_knot_prevents_the_flare(scene):
    world = at(280, scene)
    world.seek(200)
    erased, alone = with_and_without(world, 300, lambda world: use(world, "paint", (300, 200), brush="erase"))
    assert loops(erased) > 100 > 30 > loops(alone)


@carries_out(synthetic_electron="Throw a ball at them, or switch the lattice to make them hexagons")
def test_a_ball_cuts_the_rings_and_hex6_makes_them_hexagons(scene):
    hit, alone = with_and_without(at(0, scene), 300, lambda world: use(world, "throw", (110, 200), sight=(1, 0)))
    assert loops(hit) < loops(alone)
    hexagons = at(100, scene, lattice="hex6")
    assert {len(set(hexagons.read("spin", strand.nodes))) for strand in hl.topology(hexagons).strands} == {6}


# Vortices


@carries_out(untying="Rewind and throw a ring at it")
def test_a_thrown_ring_reconnects_with_the_knot_long_before_it_would_untie(scene):
    world = at(0, scene)
    target = hl.topology(world).strands[0].points[0]
    world.apply(hl.Throw(target, (0, 0, -1), hops=24))
    assert hl.topology(world).summary == "7_1, 0_1"
    assert any(len(event.sources) == 2 for event in hl.story(world, 250).events)


# Gases


def test_the_pinwheel_shows_a_ring_within_its_timeline():
    gas = hl.open("pinwheel")
    gas.seek(min(450, gas.notes.ticks))
    camera = Camera(gas, view_of(gas), (400, 400))
    off_sight = np.linalg.norm(np.cross(gas.positions - gas.grid.center, camera.back), axis=-1)
    mass = gas["parked"].sum(axis=0)
    assert mass[off_sight < 3].mean() < mass[(off_sight > 5) & (off_sight < 8)].mean() / 15


@carries_out(crystal="Lay a second seed, or erase a corner")
def test_a_second_seed_grows_and_a_corner_can_be_erased(scene):
    seeded, alone = with_and_without(at(5, scene), 10, lambda gas: use(gas, "lump", (5, 5, 5), radius=1))
    near = within(alone, (5, 5, 5), 6)
    assert (seeded["density"][near] >= 16).sum() > 50 > alone["density"][near].sum()
    corner = alone.positions[alone["density"] >= 16][-1]
    use(alone, "erase", corner)
    assert alone["density"][within(alone, corner, 3.9)].sum() == 0 < alone.ledger.mass.present


@carries_out(drops="Rewind and set seek_crowds to 0, and it stays a gas")
def test_without_seeking_crowds_no_drops_form(scene):
    world = at(50, scene)
    world.seek(0)
    gas, drops = with_and_without(world, 80, lambda gas: gas.configure(seek_crowds=0))
    assert gas.readout()["parked"] < drops.readout()["parked"] / 20


@carries_out(jets="Raise capture to 64, and a lump freezes out between them")
def test_capture_freezes_a_lump(scene):
    frozen, alone = with_and_without(at(50, scene), 30, lambda gas: gas.configure(capture=64))
    between = abs(frozen.positions[..., 1:] - 20).max(axis=-1) <= 6
    assert frozen["parked"][:, between].sum() > 5000 > alone["parked"].sum() == 0


@carries_out(shadow="Try ablation, or scatter")
def test_ablation_moves_the_disc_and_scatter_lights_its_sides(scene):
    ablated, alone = with_and_without(at(40, scene), 20, lambda gas: gas.configure(ablation=True))
    assert ablated.readout()["moving"] > 1000 > alone.readout()["moving"] == 0
    scattered = at(40, scene)
    scattered.configure(scatter=128)
    scattered.step(20)
    assert scattered.readout()["excitation"] != alone.readout()["excitation"]
    assert scattered["photons"][6, 0, ..., 20:].sum() < 0.95 * alone["photons"][6, 0, ..., 20:].sum()


@carries_out(slab="Try friction at 0, or scatter")
def test_friction_parks_mass_and_scatter_turns_light(scene):
    free, alone = with_and_without(at(0, scene), 30, lambda gas: gas.configure(friction=0))
    assert free.readout()["parked"] == 0 < alone.readout()["parked"]
    scattered, _ = with_and_without(at(0, scene), 30, lambda gas: gas.configure(scatter=256))
    outside = abs(alone.positions[..., 0] - 12) > 6
    assert scattered["photons"][..., outside].sum() < 0.9 * alone["photons"][..., outside].sum()


@carries_out(waves="Fewer collisions make the gas more viscous")
def test_fewer_collisions_stop_the_streams_sooner(scene):
    viscous, alone = with_and_without(at(0, scene), 60, lambda gas: gas.configure(collisions=2))
    wave = np.sin(2 * np.pi * alone.positions[..., 0] / 64)
    left = [abs((gas["velocity"][..., 1] * wave).mean()) for gas in (viscous, alone)]
    assert left[0] < 0.7 * left[1]


# Pulses


@carries_out(antennae="Rewind and drop a third well in their way")
def test_a_third_well_turns_the_discs(scene):
    world = at(20, scene)
    world.seek(0)
    three, two = with_and_without(world, 50, lambda pulse: use(pulse, "well", (110, 100)))
    assert len(three.wells) == 3
    assert abs(three.wells["x"][0] - two.wells["x"][0]) > 1


@carries_out(daisy="Add sites of your own")
def test_a_new_site_makes_new_crystals(scene):
    more, six = with_and_without(at(0, scene), 40, lambda pulse: use(pulse, "site", (0, 8)))
    assert len(more.crystals) > len(six.crystals)
    assert more.crystals["depth"].max() == 7


@carries_out(galaxies="Drop a well of your own, or colour by motion")
def test_a_new_well_draws_matter_and_motion_shows_the_spin(scene):
    world = hl.open(scene)
    x, y = world.wells[["x", "y"]][0]
    around = hl.texture(world, "motion")[within(world, (x, y), 10)]
    assert set(around.argmax(axis=1)) == {0, 1, 2}  # every direction
    place = (x + 128) % 256, (y + 128) % 256
    drawn, alone = with_and_without(world, 60, lambda pulse: use(pulse, "well", place))
    near = within(drawn, drawn.wells[["x", "y"]][drawn.wells["id"].argmax()].item(), 10)
    assert drawn["density"][near].sum() > 1.3 * alone["density"][near].sum()


@carries_out(life="Paint the core before it bursts, and follow your colour")
def test_paint_is_inherited_by_the_galaxies(scene):
    world = at(150, scene)
    use(world, "paint", (128, 128), (150, 128), color=(1, 255, 2))
    world.seek(340)
    assert (world.bodies["color"] == (1, 255, 2)).all(axis=1).sum() > 200
