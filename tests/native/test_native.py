"""Every native function, called directly with spoiled arguments, must answer or raise. `tools/sanitize` also sees the
faults that happen not to crash."""

import contextlib
import inspect
import itertools

import numpy as np
import pytest

import hopfloom as hl
from hopfloom import _native as native
from hopfloom.laws.declarations import read_law
from hopfloom.laws.runner import compile_law
from hopfloom.laws.settings import built_in_text
from hopfloom.worlds.gas.planes import MASS
from hopfloom.worlds.gas.settings import GasSettings
from hopfloom.worlds.pulse.matter import BODY
from hopfloom.worlds.pulse.source_rings import SIGHTING, SOURCE

# No number here is a large and legal number of threads, which would stay in the pool and slow later tests.
WHOLES = [-(2**63), -(2**31), -1, 0, 1, 2, 5, 257, 2**20 + 1, 2**29, 2**31 - 1, 2**32, 2**63 - 1, 2**64]
REALS = [np.nan, np.inf, -np.inf, 1e308, -1e308, 3e38, 1e19, 3e9, -3e9, 1e6, -1.0, 0.0, 1e-42, 5e-324, 0.5]
WORDS = ["", "\0", "é" * 9999, "hex6", "oct8", "open", "wall", "heat", "spin", "buffer", "reference", "sparse", "avx2"]
GRIDS = [
    native.Grid("fcc12", (8, 6, 4), "periodic"),
    native.Grid("fcc12", (8, 6, 4), "wall"),
    native.Grid("fcc12", (4, 6, 8), "open"),
    native.Grid("fcc12", (2, 2, 2), "periodic"),
    native.Grid("fcc12", (4, 4, 300), "periodic"),
    native.Grid("hex6", (2, 2, 1), "periodic"),
    native.Grid("oct8", (native.MAX_SIDE, 2, 1), "wall"),
]
GRID, NODES, PLANES, SIDE, PRIME = GRIDS[0], 96, len(MASS), 8, 2**31 - 1
ISA = native.instruction_sets()[0]
GAS_RULES = native.GasSettings(vars(GasSettings()))


def noise(shape, dtype=np.uint8, below=256):
    return (np.random.default_rng(0).random(shape) * below).astype(dtype)


def records(dtype, count):
    made = np.zeros(count, dtype)
    for k, name in enumerate(dtype.names):
        made[name] = 1 + np.roll(noise(made[name].shape, float, SIDE - 1), k)
    return made


def field(grid=GRID, isa=ISA, threads=2):
    engine = native.FieldEngine(grid, isa, threads)
    for register in ("quanta", "spin"):
        engine.write(register, None, noise(len(engine.read(register, None)), below=7 if register == "spin" else 256))
    return engine


def gas(grid=GRID, kernel="auto", isa=ISA, threads=2, seed=0):
    engine = native.GasEngine(grid, kernel, isa, threads, seed)
    engine.write(range(PLANES), np.arange(4, dtype="i4"), noise((PLANES, 4)))
    return engine


def exercise(thing):
    """Whatever a call made or changed must still work."""
    if isinstance(thing, native.FieldEngine):
        thing.advance(0, 2, 15, 20_000, 3, 160, 200, 2, True)
        assert set(thing.read("spin", None).tolist()) <= {*range(13), native.BURST}
        thing.trace()
    elif isinstance(thing, native.GasEngine):
        thing.advance(0, 2, GAS_RULES)
    elif isinstance(thing, native.LawProgram):
        with contextlib.suppress(ValueError):
            native.LawEngine(GRID, [(1, 1)], 2).advance(thing, 0, 2)
    elif isinstance(thing, native.Rings):
        thing.depths(records(SOURCE, 5), 9.0, 2)


def valid_calls():
    """By name, the arguments of a call that succeeds. A method's begin with its object."""
    nodes, picture = np.arange(0, NODES, 3, dtype="i4"), noise((12, 16, 4))
    turn = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    knot = np.stack([np.sin(turn) + 2 * np.sin(2 * turn), np.cos(turn) - 2 * np.cos(2 * turn), np.sin(3 * turn)], 1)
    ring = 8 + 4 * np.stack([np.cos(turn), np.sin(turn), 0 * turn], 1)
    polygons = [(100 * knot).astype("i4"), (90 * knot + 31).astype("i4")]
    trefoil = ([[0, 3, 4, 1, 2, 5]], [1, 1, 1], PRIME)
    depths, paths = noise((12, 16), "f4", 20), (noise((20, 3), "f8", 9), np.int32([1, 9, 10]), np.uint8([0, 0, 1]))
    lens = (picture, depths, GRID, [[4.0, 3.0, 12.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], 20.0)
    constants, rules = (SIDE, 0.1, 4.0, 1, 1, 2), (9, 6, 2.0, 1.0, 0.35, 10)
    law, rings = native.PulseLaw(*constants), native.Rings(*rules)
    bodies, wells, mesh = records(BODY, 20), records(BODY, 3), noise((SIDE, SIDE, 3), float)
    cells = (noise((SIDE, SIDE), below=4), noise((SIDE, SIDE)), noise((SIDE, SIDE, 3)))
    colours, a_field, a_gas = noise((len(nodes), 3)), field(), gas()
    life = compile_law(
        read_law(built_in_text("life")), hl.Grid("fcc12", (8, 6, 4)), dict.fromkeys(("birth", "fewest", "most"), 3)
    )
    program = (life.kernel, [([0], [0, 1], []), ([], [2], [])], np.array([0, 3, 2, 3], "i4"), True, True)
    a_law = native.LawEngine(GRID, [(1, 0)], 2)
    placed = noise((20, 8), "f4", 12) / np.float32([1] * 7 + [12])
    (parcels := native.Parcels(GRID)).claim(nodes, nodes % 2, nodes)
    return {
        "instruction_sets": (),
        "gas_velocities": (),
        "Grid": ("fcc12", (8, 6, 4), "wall"),
        "Grid.ports": (GRID,),
        "FieldSnapshot.nbytes": (a_field.snapshot(),),
        "FieldEngine": (GRID, ISA, 2),
        "FieldEngine.advance": (a_field, 0, 2, 15, 20_000, 0, 160, 200, 2, True),
        "FieldEngine.read": (a_field, "heat", nodes),
        "FieldEngine.write": (a_field, "spin", nodes, noise(len(nodes), below=13)),
        "FieldEngine.restore": (a_field, a_field.snapshot()),
        **{f"FieldEngine.{name}": (a_field,) for name in ("census", "flow", "occupied", "trace", "live_tiles")},
        "FieldEngine.snapshot": (a_field,),
        "trace": (GRID, noise(NODES, below=13), nodes),
        "nearest_points": (ring, ring + 0.5, 2.0, (16.0, 16.0, 16.0)),
        "Parcels": (GRID,),
        **{f"Parcels.{name}": (parcels,) for name in ("copy", "count")},
        "Parcels.claim": (parcels, nodes, nodes % 2, nodes),
        "Parcels.send": (parcels, nodes, *noise((2, len(nodes))), noise(len(nodes), below=16), 160.0, 200.0),
        "Parcels.suspects": (parcels, nodes[:3], nodes),
        "LawProgram": program,
        "LawEngine": (GRID, [(1, 0)], 2),
        "law_offsets": (GRID,),
        "LawEngine.plane": (a_law, 0),
        "LawEngine.advance": (a_law, native.LawProgram(*program), 0, 2),
        "LawEngine.take_readings": (a_law, native.LawProgram(*program)),
        "GasSnapshot.nbytes": (a_gas.snapshot(),),
        "GasSettings": (vars(GasSettings()),),
        "GasEngine": (GRID, "auto", ISA, 2, 0),
        "GasEngine.advance": (a_gas, 0, 2, GAS_RULES),
        "GasEngine.census": (a_gas,),
        "GasEngine.read": (a_gas, [0, PLANES - 1], nodes),
        "GasEngine.write": (a_gas, [0, PLANES - 1], nodes, noise((2, len(nodes)))),
        "GasEngine.combine": (a_gas, noise((2, PLANES), "i1", 100), nodes),
        "GasEngine.sample": (a_gas, MASS.copy(), 3, 50),
        "GasEngine.snapshot": (a_gas,),
        "GasEngine.restore": (a_gas, a_gas.snapshot()),
        "PulseLaw": constants,
        **{f"PulseLaw.{name}": (law,) for name in ("side", "gravity", "light", "caps", "capped")},
        "PulseLaw.horizon": (law, noise(5, float)),
        "PulseLaw.rand": (law, 1, noise(5, "i8")),
        "PulseLaw.pulse": (law, *cells, noise((SIDE, SIDE, 2), "f4", 3), (0.5, 0.5), 0.1),
        "PulseLaw.deposit": (law, bodies, wells, 0.5),
        "PulseLaw.kick": (law, bodies, wells, mesh, noise((SIDE, SIDE), float), 0.5, 0.1, (0.8, 0.6), (0, 0)),
        "PulseLaw.merge": (law, bodies, mesh, 0.5),
        "PulseLaw.swallow": (law, bodies, wells),
        **{f"PulseLaw.{name}": (law, bodies) for name in ("inspiral", "compact", "swirl", "glow", "starlight")},
        "PulseLaw.nearest": (law, 1.0, 2.0, wells, True),
        "blur": (noise((1, 64, 64), "f4", 1), [(0.5, 0.0), (0.5, 16.0)], "baseline", 2),
        "Rings": rules,
        "Rings.depths": (rings, records(SOURCE, 600), 9.0, 2),
        "Rings.remember": (rings, records(SIGHTING, 5), noise((6, 9), "i4", 4), 9.0, 4.0, 3.0),
        "route": (native.Grid("fcc12", (16, 16, 16), "open"), [ring], nodes),
        "relax": ([knot], 0.5, 0.0, (9.0, 9.0, 9.0), 3),
        "clearance": ([knot, ring], 5.0),
        "writhe": (knot,),
        "trace_vortices": (GRID, *noise((2, NODES), "f4", 2) - 1),
        **dict.fromkeys(("linking", "shrink", "simple_diagram"), (polygons,)),
        **dict.fromkeys(("alexander", "bracket"), trefoil),
        **dict.fromkeys(("split", "alexander_hash"), trefoil[:2]),
        "untangle": (*trefoil[:2], 3),
        "colourings": (*trefoil[:2], [[0, 2, 1], [2, 1, 0], [1, 0, 2]]),
        "rounds_safely": ([100 * knot], 3.0, False),
        "close_chain": (polygons[0], np.array([[9000, 0, 0], [0, 0, 90_000], [0, 9000, 0]], "i4")),
        "join_streamlines": (GRID, nodes, noise(len(nodes), below=13), noise(len(nodes), below=2)),
        "smooth_paths": (*paths, 5, 1.0),
        "fit_radii": (*paths, 2.0),
        "tube_mesh": (*paths, noise(20, "f4", 2), 6),
        "draw_tubes": (picture, depths, noise(depths.shape), *paths, placed, 1.0, 1.0, 2),
        "draw_rods": (picture, depths, placed, noise(20, "i4", 20) - 1, 1.0, noise((9, 2), "f4", 2), 2),
        "blend_section": (picture, noise((20, 7), "f4", 12), 3.0),
        "draw_panel": (picture, depths, noise((3, 5, 4)), noise((4, 2), "f4", 14), [0.1] * 9, 2),
        "shade_by_depth": (picture, depths, 1.0, 4.0, 1.5, 2.0, 2),
        "lay_on_background": (picture, (1, 2, 3), 100, 2),
        "screen_glow": (picture, noise((3, 4, 4)), noise(picture.shape[:2]), 2),
        "draw_lines": (picture, noise((len(nodes), 2), "f4", 16), colours, nodes // 4, 1.5, 2),
        "draw_balls": (*lens, nodes, 0.1 + noise(len(nodes), "f4", 1), colours, colours, 2),
        "draw_fog": (*lens, noise((NODES, 3)), 0.5, True, 2),
        "draw_stars": (picture, noise((20, 4), "f4", 12), bodies["color"], 2),
    }


def extremes(dtype):
    if dtype.kind == "f":
        return np.array(REALS).astype(dtype)
    limits = np.iinfo(np.uint8 if dtype.kind == "b" else dtype)
    return np.array([value for value in WHOLES if limits.min <= value <= limits.max] + [limits.max], dtype)


def spoiled_array(array, random):
    misaligned = np.frombuffer(bytearray(b"\0" + array.tobytes()), array.dtype, offset=1).reshape(array.shape)
    read_only = np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)
    yield from (
        misaligned,
        read_only,
        np.frombuffer(random.bytes(array.nbytes), array.dtype).reshape(array.shape).copy(),
    )
    yield from (array[:0], array[:1], array[:2], array[1:], array[::-1], array[..., :0], array[..., 1:], array[None])
    yield from (array.T, array.ravel(), array.ravel()[:1].reshape(()), np.concatenate([array, array]))
    yield from (np.zeros(array.shape, dtype) for dtype in ("u1", "i8", ">f8", object, f"V{array.itemsize}"))
    for name in array.dtype.names or [...]:
        for value in extremes(array[name].dtype):
            changed = array.copy()
            changed[name][random.random(array[name].shape) < random.choice([2 / array[name].size, 0.5, 1])] = value
            yield changed


def spoiled(value, random):
    """Other values for the same place in a call."""
    yield from (None, object())
    match value:
        case bool():
            yield not value
        case int():
            yield from WHOLES
        case float():
            yield from REALS
        case str():
            yield from WORDS
        case np.ndarray():
            yield from spoiled_array(value, random)
        case list() | tuple():
            yield from ([], value[1:], value * 2)
            for k, item in enumerate(value):
                others = list(spoiled(item, random)) if len(value) < 9 else [-1, 0, 255, 256, 257]
                yield from ([*value[:k], other, *value[k + 1 :]] for other in others)
        case native.Grid():
            yield from GRIDS
        case native.PulseLaw():
            yield native.PulseLaw(4, 0.1, 4.0, 1, 1, 5)
            for gravity, light in itertools.product((0, 1e30, np.inf), (5e-324, 1, np.inf)):
                yield native.PulseLaw(SIDE, gravity, light, 1, 1, 1)
        case native.Rings():
            for size, period, speed, eps in itertools.product(((2, 2), (9, 6)), (1e-3, 1e10), (0, 1e4), (0, 1e4)):
                yield native.Rings(*size, period, speed, eps, 16)
        case native.FieldEngine() | native.GasEngine():
            yield from other_engines()
        case native.LawEngine():
            yield from (native.LawEngine(grid, [(width, 1)], 2) for grid in GRIDS[:-1] for width in (1, 4))
        case native.FieldSnapshot() | native.GasSnapshot():
            yield from (engine.snapshot() for engine in other_engines())


def other_engines():
    yield from (field(grid, "baseline") for grid in GRIDS[:-1])
    yield from (gas(grid) for grid in GRIDS[:3])
    yield from (gas(kernel="reference"), gas(kernel="sparse", isa="baseline"))


def function_named(name):
    owner, _, member = name.partition(".")
    found = getattr(getattr(native, owner), member) if member else getattr(native, owner)
    return found.fget if isinstance(found, property) else found


def test_the_calls_cover_the_whole_module():
    things = {name: thing for name, thing in vars(native).items() if callable(thing) and thing is not native.TooTangled}
    members = {f"{name}.{member}" for name in things if inspect.isclass(things[name]) for member in vars(things[name])}
    public = {name for name in {*things, *members} if "._" not in name} - {"FieldSnapshot", "GasSnapshot"}
    assert public == set(valid_calls())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", valid_calls())
def test_no_argument_crashes(name):
    function, valid, random = function_named(name), valid_calls()[name], np.random.default_rng(1)
    function(*valid)
    singles = [{place: other} for place, value in enumerate(valid) for other in spoiled(value, random)]
    pairs = [singles[i] | singles[j] for i, j in random.integers(max(1, len(singles)), size=(len(singles), 2))]
    for changes in singles + pairs:
        arguments = [changes.get(place, value) for place, value in enumerate(valid)]
        made = None
        with contextlib.suppress(TypeError, ValueError):
            made = function(*arguments)
        exercise(made), exercise(arguments[0])


@pytest.mark.parametrize("shape", [(1, 30_000_000, 4), (30_000_000, 1, 4)])
def test_a_huge_picture_is_refused(shape):
    huge, small = np.zeros(shape, np.uint8), np.zeros((64, 64, 4), np.uint8)
    for pictures in ((huge, small), (small, huge)):
        with pytest.raises(ValueError, match="too large"):
            native.screen_glow(*pictures, [], 1)


@pytest.mark.parametrize("make", [field, gas])
def test_a_snapshot_of_another_box_is_refused_and_changes_nothing(make):
    engine = make()
    before = engine.census()
    with pytest.raises(ValueError, match="another box"):
        engine.restore(make(GRIDS[2]).snapshot())
    assert (engine.census() == before).all()


@pytest.mark.parametrize("name", ["draw_tubes", "draw_rods"])
def test_threads_share_a_tall_picture_without_changing_it(name):
    """The picture of `valid_calls` is a single band of rows, in which ThreadSanitizer could see no race."""
    pictures = []
    for threads in (1, 3):
        *arguments, _ = (np.repeat(a, 20, axis=0) if np.shape(a)[:2] == (12, 16) else a for a in valid_calls()[name])
        next(a for a in arguments if np.shape(a) == (20, 8))[:, 1] *= 20  # the heights of the tubes' points
        blank = arguments[0].copy()
        function_named(name)(*arguments, threads)
        assert (arguments[0] != blank)[120:].any()
        pictures.append(arguments[0])
    assert (pictures[0] == pictures[1]).all()
