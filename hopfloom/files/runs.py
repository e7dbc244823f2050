"""Saved runs: a world with its whole history, to a record and back. docs/files.md states the format."""

import functools
import inspect
import logging
import math
import os
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from hopfloom.base.errors import HopfloomError
from hopfloom.base.machine import require_memory
from hopfloom.base.parameters import Checked, Flag, Text, Whole
from hopfloom.base.paths import confined_to, destination, replacing
from hopfloom.core.edits import Action, Edit, stored_once
from hopfloom.core.engine import Engine, State
from hopfloom.core.history import History
from hopfloom.core.keyframes import Keyframe, Keyframes, PackedState
from hopfloom.core.packing import PackedArray, digest_of
from hopfloom.core.registry import KINDS, kind_name
from hopfloom.core.timeline import NEVER, Event, Scheduled, Timeline
from hopfloom.core.world import MAX_TICK, TICK, Notes, World, a_world
from hopfloom.files import container
from hopfloom.files.container import Record, damaged
from hopfloom.files.recipes import action_from, every_key, fingerprint, recipe_of, unpacked

SUFFIX = ".hopf"
KEYFRAME_SHARE = 1 / 4  # the share of `history_mb` that goes into a file; rewinds after opening fill in the rest


def save(world: World[Any], path: str | os.PathLike[str]) -> None:
    """Save a run with its past, its future, its schedule and its view. `open` brings it back at this tick.

    Args:
        world: Any world.
        path: A .hopf file. One that exists is replaced only once the new one is complete.
    """
    with replacing(destination(path, SUFFIX)) as draft:
        write(a_world(world), draft)


def write(world: World[Any], file: Path | BinaryIO) -> None:
    with world.lock:
        history, engine, notes = world.history, world.history.engine, world.notes
        state, edits = engine.state(), len(history.timeline.events_at(world.tick))
        present = _keyframe_record(world.tick, edits, engine.settings, engine.reading(), digest_of(state), list(state))
        record = {
            "kind": kind_name(world),
            "law": engine.law,
            "arguments": world.arguments,
            "history_mb": history.keyframes.budget / 1e6,
            "notes": {"title": notes.title, "about": notes.about, "ticks": notes.ticks, "view": dict(notes.view)},
            "present": present,
            "keyframes": _keyframe_records(history),
            "readings": [PackedArray.flat(engine.reading_type, block) for block in history.timeline.blocks()],
            **_timeline_record(history.timeline),
        }
        container.write(file, record, state)


def read(file: Path | BinaryIO, resources: Mapping[str, Any] = {}) -> World[Any]:
    """Read a saved run. `resources` may give `threads` and `history_mb`, which change no result."""
    with container.refusing_damage():
        record, state = container.read(file)
        if digest_of(state) != record["present"]["digest"]:
            raise damaged("its state does not match its digest")
        _check_size(record["arguments"].get("size", []), state)
        keys = record["arguments"] | record["keyframes"][0]["settings"] | {"history_mb": record["history_mb"]}
        with confined_to():  # a run holds all that it needs, and may be someone else's
            world = _made(record["kind"], unpacked(keys) | resources)
            _follow_law(record, world.history.engine)
            if record["version"] == 1:
                _widen_readings(record, world.history.engine.reading_type)
            _adopt(world, record, state)
        title, about, ticks, view = (unpacked(record["notes"][key]) for key in ("title", "about", "ticks", "view"))
        world.notes = Notes(
            Text().check("title", title), Text().check("about", about), TICK.check("ticks", ticks), dict(view)
        )
    return world


def identity(world: World[Any]) -> str:
    """A hash that is equal for two worlds if they are the same run, however far each has gone."""
    history = world.history
    start = history.keyframes.latest(0).packed(history.engine.sibling)
    schedule = [(recipe_of(action), _timing(ticks)) for action, ticks in history.timeline.schedule]
    by_hand = [(event.tick, _edit_record(event.edit)) for event in history.timeline.events if event.by_hand]
    return fingerprint([kind_name(world), world.arguments, every_key(start.settings), schedule, by_hand])


# To a record


def _keyframe_record(tick: int, edits: int, settings: Checked, reading: bytes, digest: str, state: Any) -> Record:
    keys = {"tick": tick, "edits": edits, "settings": every_key(settings), "reading": reading.hex()}
    return keys | {"digest": digest, "state": state}


def _keyframe_records(history: History) -> list[Record]:
    interval, spare = history.engine.keyframe_interval, functools.cache(history.engine.sibling)
    regular = [k for k in history.keyframes if k.from_file or k.tick % interval == 0]  # not those that rewinds leave
    apart = getattr(history.engine, "saved_interval", interval)
    regular[1:] = [k for last, k in pairwise(regular) if k.from_file or k.tick // apart > last.tick // apart]
    kept = ((k, k.packed(spare)) for k in Keyframes(regular, KEYFRAME_SHARE * history.keyframes.budget))
    return [
        _keyframe_record(k.tick, k.edits, state.settings, state.reading, state.digest, state.arrays)
        for k, state in kept
    ]


def _timeline_record(timeline: Timeline) -> Record:
    edits: dict[Edit, int] = {}
    actions: dict[int, tuple[int, Action]] = {}  # by identity, since some hold arrays

    def number(action: Action | None) -> int | None:
        return None if action is None else actions.setdefault(id(action), (len(actions), action))[0]

    events = [
        (tick, label, by_hand, edits.setdefault(edit, len(edits)), number(action))
        for tick, label, by_hand, edit, action in timeline.events
    ]
    return {
        "events": events,
        "schedule": [{"action": number(action), **_timing(ticks)} for action, ticks in timeline.schedule],
        "edits": list(map(_edit_record, edits)),
        "actions": [recipe_of(action) for _, action in actions.values()],
    }


def _timing(ticks: range) -> Record:
    every, until = (None if value == NEVER else value for value in (ticks.step, ticks.stop))
    return {"tick": ticks.start, "every": every, "until": until}


def _edit_record(edit: Edit) -> Record:
    changes = {"arrays": dict(edit.packed), "settings": dict(edit.settings)}
    return changes | {"subject": edit.subject, "memo": dict(edit.packed_memo)}


# From a record


def _made(kind: str, keys: dict[str, Any]) -> World[Any]:
    make = KINDS.find(kind)
    try:
        inspect.signature(make).bind(**keys)
    except TypeError as error:
        raise HopfloomError(
            f"{make.__name__} must take its `arguments` and its settings as keywords, but {error}"
        ) from error
    return make(**keys)


def _follow_law(record: Record, engine: Engine) -> None:
    """Set the engine to the version of the law that the run was made under, if it still has that version."""
    if record["law"] in engine.laws:
        engine.law = int(record["law"])
    law = engine.law
    made = f"hopfloom {record['written_by']} ran it under version {record['law']} of the {record['kind']}'s law"
    if record["law"] > law:
        raise HopfloomError(f"{made}, and this release has version {law}; upgrade hopfloom")
    if record["law"] < law:
        logging.getLogger("hopfloom").warning("%s; replays and new ticks follow version %d", made, law)


def _widen_readings(record: Record, reading_type: np.dtype[np.void]) -> None:
    """In version 1, a field's readings had no room at their end for the sums of a law's text."""
    old = record["readings"][0].dtype
    if old == reading_type or old.descr != reading_type.descr[: len(old.descr)]:
        return
    require_memory(sum(math.prod(block.shape) for block in record["readings"]) * reading_type.itemsize, "its series")
    for number, block in enumerate(record["readings"]):
        rows = np.zeros(block.shape, reading_type)
        rows[list(old.names)] = block.unpack()
        record["readings"][number] = PackedArray.of(rows)
    for keyframe in [record["present"], *record["keyframes"]]:
        keyframe["reading"] += "00" * (reading_type.itemsize - old.itemsize)


def _check_size(size: list[int], state: State) -> None:
    """Refuse a box that is too large for the stored state, before memory is allocated for it."""
    if math.prod(map(float, size)) > 2 * max(values.size for values in state.values()):
        raise damaged("its state is too small for its box")


def _adopt(world: World[Any], record: Record, state: State) -> None:
    engine = world.history.engine
    timeline = _timeline(record, engine.reading_type)

    def keyframe(stored: Record, arrays: dict[str, PackedArray]) -> Keyframe:
        tick = Whole(0, timeline.last_tick).check("a keyframe's tick", stored["tick"])
        edits = Whole(0, len(timeline.events_at(tick))).check("a keyframe's edits", stored["edits"])
        reading = bytes.fromhex(stored["reading"])
        if len(reading) != engine.reading_type.itemsize or arrays.keys() != state.keys():
            raise damaged(f"the keyframe at tick {tick} is not whole")
        settings = world.settings_type.from_keys(unpacked(stored["settings"]))
        return Keyframe(tick, PackedState(arrays, Text().check("a digest", stored["digest"]), settings, reading), edits)

    keyframes = [keyframe(stored, _arrays(stored["state"])) for stored in record["keyframes"]]
    if (keyframes[0].tick, keyframes[0].edits) != (0, 0) or any(a.tick >= b.tick for a, b in pairwise(keyframes)):
        raise damaged("its keyframes are not in order from tick 0")
    present = keyframe(record["present"], {name: PackedArray.of(values) for name, values in state.items()})
    packed = present.packed(engine.sibling)
    engine.load(state, packed.settings, packed.reading)
    world.history.adopt(timeline, keyframes, present)


def _timeline(record: Record, reading_type: np.dtype[np.void]) -> Timeline:
    timeline = Timeline(reading_type.itemsize)
    require_memory(sum(block.unpacked_bytes for block in record["readings"]), "its series")
    for block in record["readings"]:
        if block.dtype != reading_type:
            raise damaged(f"its readings are {npy.dtype_to_descr(block.dtype)}, which are not a {record['kind']}'s")
        timeline.extend(block.unpack().tobytes())

    edits = dict(enumerate(map(_edit, record["edits"])))
    actions = dict(enumerate(map(action_from, record["actions"])))
    timeline.events = [
        Event(
            TICK.check("an event's tick", tick),
            Text().check("a label", label),
            Flag().check("by_hand", by_hand),
            edits[edit],
            None if action is None else actions[action],
        )
        for tick, label, by_hand, edit, action in record["events"]
    ]
    order = [(event.tick, event.by_hand) for event in timeline.events]
    if any(a > b for a, b in pairwise([*order, (timeline.last_tick, True)])):
        raise damaged("its events are out of order")
    for entry in record["schedule"]:
        until, every = (
            NEVER if entry[k] is None else Whole(1, MAX_TICK).check(k, entry[k]) for k in ("until", "every")
        )
        ticks = range(TICK.check("tick", entry["tick"]), until, every)
        timeline.schedule.append(Scheduled(actions[entry["action"]], ticks))
    return timeline


def _edit(record: Record) -> Edit:
    arrays, memo = (tuple(_arrays(record[key]).items()) for key in ("arrays", "memo"))
    return stored_once(arrays, tuple(unpacked(record["settings"]).items()), record["subject"], memo)


def _arrays(named: Record) -> dict[str, PackedArray]:
    for name, value in named.items():
        if not isinstance(value, PackedArray):
            raise damaged(f"{name} is not an array")
    return named
