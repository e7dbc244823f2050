"""Files that are damaged, foreign or forged are refused, and never misread."""

import hashlib
import io
import json
import random
import tracemalloc
import zipfile

import numpy as np
import pytest
from test_runs import DATA, assert_alike

import hopfloom as hl
from hopfloom.base.paths import confined_to
from hopfloom.files import runs


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.hopf"


def rewrite(path, change=lambda record: None, members={}, sign=True):  # noqa: B006
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()} | members
    record = json.loads(parts["run.json"])
    change(record)
    parts["run.json"] = json.dumps(record).encode()
    if sign:
        parts["SHA256SUMS"] = "".join(
            f"{hashlib.sha256(parts[name]).hexdigest()}  {name}\n" for name in ("run.json", "arrays.zst")
        )
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


def test_no_damage_is_misread():
    world = hl.Field("oct8", (6, 4))
    world.apply(hl.Fill(quanta=(0, 99), spin=(1, 8)))
    world.step(130)
    runs.write(world, file := io.BytesIO())
    whole, refused = file.getvalue(), 0
    flipped = [whole[:k] + bytes([whole[k] ^ 1 << k % 8]) + whole[k + 1 :] for k in range(0, len(whole), 3)]
    for data in flipped + [whole[:k] for k in range(0, len(whole), 7)]:
        try:
            opened = runs.read(io.BytesIO(data))
        except hl.HopfloomError:
            refused += 1
        else:  # the byte was one of the zip's own, such as a date
            assert (len(data), runs.identity(opened)) == (len(whole), runs.identity(world))
            assert_alike(opened, world, [130, 129, 0])
    assert refused > 0.8 * len(flipped)


ODD = [None, True, -1, 0, 3, 300, 10**12, 1.5, float("nan"), "x", "<f8", "|u1", "|O", [], [[1]], [1, 2, 3], {"a": 1}]


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


@pytest.mark.parametrize("kind", ["field", "gas", "pulse"])
def test_a_changed_record_with_mended_checksums_works_or_is_refused(kind, path):
    chance, refused = random.Random(1), 0

    def change(record):
        part = chance.choice(list(record))
        holder, key = chance.choice([(record, part), *places_in(record[part])])
        holder.pop(key) if chance.random() < 0.2 else holder.__setitem__(key, chance.choice(ODD))

    for _ in range(60):
        path.write_bytes((DATA / f"{kind}-1.hopf").read_bytes())
        rewrite(path, change)
        try:
            world = hl.open(path)
            for tick in (0, *(event.tick for event in world.events), world.last_tick + 1):
                world.seek(tick)
            runs.write(world, io.BytesIO())
        except hl.HopfloomError:
            refused += 1
    assert 20 < refused < 60


def test_an_edit_that_its_engine_cannot_write_is_named(eventful, path):
    hl.save(eventful, path)
    rewrite(path, lambda run: run["edits"][0]["arrays"].update(unheard_of=run["edits"][0]["arrays"]["nodes"]))
    with pytest.raises(hl.HopfloomError, match="the saved weave at tick 0 is damaged"):
        hl.open(path).seek(0)


def overlapping(record):
    dtype, shape, start, length = record["keyframes"][0]["state"]["heat"]["$array"]
    record["more"] = [{"$array": [dtype, shape, start, length + 10**5 + k]} for k in range(10**4)]


def enormous_npy():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "|u1", "fortran_order": False, "shape": (10**9,)})
    return header.getvalue()


def pickled_npy():
    np.save(file := io.BytesIO(), np.array([print]))
    return file.getvalue()


def enormous_member(path):
    with zipfile.ZipFile(path, "a") as archive:
        archive.getinfo("state/heat.npy").file_size = 10**12
        archive.comment = b"so that the directory is written again"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_text("title = 'a scene'"), "not a saved run"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "cut short"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "no run.json"),
        (lambda path: rewrite(path, lambda run: run.pop("format")), "another program's"),
        (lambda path: rewrite(path, lambda run: run.update(version=3), sign=False), "format 3.*upgrade"),
        (lambda path: rewrite(path, lambda run: run.update(law=9)), "version 9 of the field's law.*upgrade"),
        (lambda path: rewrite(path, lambda run: run["present"].update(tick=9), sign=False), "checksums"),
        (lambda path: rewrite(path, lambda run: run["present"].update(tick=999)), "from 0 to 300"),
        (lambda path: rewrite(path, lambda run: run["events"].reverse()), "out of order"),
        (lambda path: rewrite(path, lambda run: run.pop("edits")), "missing"),
        (lambda path: rewrite(path, lambda run: run["keyframes"].pop(0)), "tick 0"),
        (lambda path: rewrite(path, lambda run: run["arguments"].update(size=[30, 40, 24])), "not the registers"),
        (lambda path: rewrite(path, lambda run: run["arguments"].update(size=[800] * 3)), "too small for its box"),
        (lambda path: rewrite(path, lambda run: run["readings"][0]["$array"][1].append(10**9)), "stated shape"),
        (lambda path: rewrite(path, members={"state/heat.npy": enormous_npy()}), "damaged"),
        (lambda path: rewrite(path, members={"state/heat.npy": pickled_npy()}), "damaged"),
        (lambda path: rewrite(path, overlapping), "overlap"),
        (lambda path: rewrite(path, members={"state/heat.npy": b"\x93NUMPY\1\0\2\0{("}), "damaged"),
        (enormous_member, "claims 1,000,000,000,000 bytes"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause_and_in_little_memory(path, spoil, message):
    path.write_bytes((DATA / "field-1.hopf").read_bytes())
    spoil(path)
    tracemalloc.start()
    with pytest.raises(hl.HopfloomError, match=f"run.hopf: .*{message}"):
        hl.open(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_a_run_or_a_confined_scene_reaches_no_other_file(path, tmp_path):
    np.savetxt(curve := tmp_path / "curve.txt", hl.curves("trefoil")[0])
    world = hl.Field()
    world.schedule(hl.Weave("trefoil"), 1)
    hl.save(world, path)
    rewrite(path, lambda run: run["actions"][0]["keys"].update(curves=str(curve)))
    with pytest.raises(hl.HopfloomError, match="cannot name other files"):
        hl.open(path).step()
    (scene := tmp_path / "scene.toml").write_text("[[actions]]\ndo = 'weave'\ncurves = 'curve.txt'")
    with confined_to(scene), pytest.raises(hl.HopfloomError, match="cannot name other files"):
        hl.open(scene)
    assert hl.open(scene).ledger.present
