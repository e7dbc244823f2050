"""The runs of a sweep, each with all that a worker on another machine needs, and how one is carried out."""

import functools
import io
import itertools
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

from hopfloom.base.errors import HopfloomError, unknown
from hopfloom.base.override_text import command_line
from hopfloom.base.parameters import Domain, Flag
from hopfloom.core.registry import ACTIONS, KINDS, kind_name
from hopfloom.core.seeking import go_to
from hopfloom.core.world import TICK, World
from hopfloom.files import opening, runs
from hopfloom.files.outcome import apart_from, strands_left
from hopfloom.files.recipes import fingerprint
from hopfloom.knots import weaving
from hopfloom.scenes import loader
from hopfloom.scenes.catalogue import Table
from hopfloom.stories import telling
from hopfloom.sweeps.combinations import axes_of, combinations, plain
from hopfloom.sweeps.measures import Measure

Outcome = dict[str, Any]  # a row, without the varied keys

DIGEST, ERROR, REOPEN = "digest", "error", "reopen"  # columns
MOST_TYPED = 3000  # numbers of an array, in a command
RELEASE = version("hopfloom")
INCIDENTAL = ("title", "about", "view", "cover_tick", "shelf", *(f"world.{key}" for key in opening.RESOURCES))


class Run(NamedTuple):
    key: str  # a hash of all that decides the outcome
    values: tuple[Any, ...]  # of the varied keys
    recipe: dict[str, Any] | str  # a whole scene, or the overrides of a saved run, or an error message
    tick: int | None  # to stop at, if not the source's own


class Shared(NamedTuple):
    """What all the runs of a sweep have in common. It is sent to each worker once."""

    saved: bytes | None  # the run that they go on from, if the source is no scene
    story: bool
    measure: Measure | None
    keys: tuple[str, ...]  # that are varied


class Plan:
    """The runs of a sweep. A misspelt key is refused at once, and a bad value fails only its own runs."""

    def __init__(
        self,
        source: Any,
        vary: Mapping[str, Iterable[Any]],
        fixed: Mapping[str, Any],
        *,
        sample: int | None = None,
        seed: int = 0,
        story: bool = False,
        measure: Any = None,
    ) -> None:
        self.axes, self._fixed = axes_of(vary), {key: plain(value) for key, value in fixed.items()}
        self.story = Flag().check("story", story)
        self.measure = None if measure is None else Measure(measure)
        self.saved: bytes | None = None
        if isinstance(source, World) or opening.is_run(source):
            world = source if isinstance(source, World) else opening.open(source)
            names = opening.run_overrides({**fixed, **self.axes})["world"]
            for law in self.axes.get("world.law", [names.get("law")]):
                settings = world.settings.for_keys(vars(world.settings) | ({"law": law} if law else {}))
                settings.refuse_unknown(names, "setting", *opening.RESOURCES)
            self._world = world
            runs.write(world, file := io.BytesIO())
            self.saved, self.title, self._origin = file.getvalue(), world.notes.title, _origin(world)
        else:
            self._scene, self._origin = loader.read(source), ""
            self.title, self._inlined = str(self._scene["title"]), functools.cache(_inlined)
        if "ticks" in fixed:
            TICK.check("ticks", fixed["ticks"])
        self._source = None if isinstance(source, World) else plain(source)
        self.runs = list(map(self._run, combinations(self.axes, sample, seed)))
        if self.story:
            self.usual_columns()  # which refuses a world that has no story

    @property
    def shared(self) -> Shared:
        return Shared(self.saved, self.story, self.measure, tuple(self.axes))

    def check_installed(self) -> None:
        """Refuses a kind or an action that only this process knows, since fresh workers could make no run of it."""
        scenes = [] if self.saved else [run.recipe for run in self.runs if not isinstance(run.recipe, str)]
        kinds = {kind_name(self._world)} if self.saved else {scene["world"]["kind"] for scene in scenes}
        actions = {table["do"] for scene in scenes for table in scene["actions"]}
        for registry, names in ((KINDS, kinds), (ACTIONS, actions)):
            for name in itertools.filterfalse(registry.is_installed, names):
                raise HopfloomError(
                    f"{name} is defined only in this process, and a sweep runs in others; install a package that names "
                    "it in an entry point"
                )

    def usual_columns(self) -> list[str]:
        """The columns of outcomes that the table will have, apart from the measure's. This makes no run."""
        names = (name for world in self._example_worlds() for name in outcome_of(world, self.story, until=0))
        return [name for name in dict.fromkeys(names) if name not in (DIGEST, ERROR)]

    def check_column(self, name: object) -> None:
        """Refuses a name that will be no column of outcomes. A measure's columns are not known before it runs."""
        if not self.measure and (columns := self.usual_columns()) and name not in columns:
            raise unknown("column", name, columns)

    def command(self, run: Run) -> str | None:
        """The command that opens a run in the viewer. There is none for a world, or for values too large to type."""
        if self._source is None:
            return None
        try:
            changes = json.loads(json.dumps(self._changes(run.values), default=_listed))
        except TypeError:
            return None
        return command_line("serve", self._source, changes)

    def _changes(self, values: tuple[Any, ...]) -> dict[str, Any]:
        return self._fixed | dict(zip(self.axes, values, strict=True))

    def _example_worlds(self) -> Iterator[World[Any]]:
        """A world with each set of columns that the runs have. Those depend only on the kind, lattice and law."""
        if self.saved:
            yield self._world
            return
        tables = (run.recipe["world"] for run in self.runs if not isinstance(run.recipe, str))
        shapes = ({key: table[key] for key in ("kind", "lattice", "law") if key in table} for table in tables)
        for keys in {str(shape): shape for shape in shapes}.values():
            with suppress(HopfloomError):  # a bad value fails only its own runs
                yield KINDS.find(keys.pop("kind"))(**keys)

    def _run(self, values: tuple[Any, ...]) -> Run:
        changes = self._changes(values)
        if self.saved:
            files = self._world.settings_type.inlined(opening.run_overrides(changes)["world"])
            recipe: Any = {key: files.get(key.removeprefix("world."), value) for key, value in changes.items()}
        else:
            recipe = self._self_contained(loader.overridden(self._scene, changes))
        tick = changes.get("ticks")
        decisive = [RELEASE, self._origin, _decisive(recipe), tick, self.story, self.measure and self.measure.identity]
        return Run(fingerprint(_with_whole_numbers(decisive))[:32], values, recipe, tick)

    def _self_contained(self, scene: Table) -> Table | str:
        """The scene with the contents of the files that it names, so that a worker needs no files. Or else an error
        message.
        """
        try:
            settings = KINDS.find(scene["world"]["kind"]).settings_type
            for table in loader.settings_tables(scene):
                table |= settings.inlined(table)
            for table in scene["actions"]:
                domains = {name: domain for name, domain, *_ in loader.action_class(table).parameters()}
                for name, domain in domains.items():
                    if isinstance(table.get(name), str | os.PathLike):
                        given = [key for key in domain.read_with if table.get(key) is not None]
                        options = {key: domains[key].check(key, table.pop(key)) for key in given}
                        table[name] = self._inlined(domain, name, table[name], **options)
        except HopfloomError as error:
            return str(error)
        return scene


def carry_out(run: Run, shared: Shared, threads: int) -> Outcome:
    """Carry out one run, on a worker, and return its row."""
    saved = shared.saved
    try:
        if isinstance(run.recipe, str):
            raise HopfloomError(run.recipe)
        if saved:
            world = opening.open_run(io.BytesIO(saved), {"world.threads": threads, **run.recipe})
        else:
            settings = {"threads": threads, "history_mb": 0, **run.recipe["world"]}
            with weaving.reusing():  # most sweeps weave the same curves in every run
                world = loader.build(run.recipe | {"world": settings})
        last = max(world.tick, world.notes.ticks) if run.tick is None else run.tick
        if saved and last <= world.tick and world.history.done:
            raise HopfloomError(
                f"the settings change at tick {world.tick}, too late to act by tick {last}; give more ticks, or an "
                "earlier start_tick"
            )
        go_to(world, last)
        outcome = outcome_of(world, shared.story, until=last)
        measured = shared.measure.cells(world) if shared.measure else {}
        for name in measured.keys() & {*outcome, *shared.keys, REOPEN}:
            raise HopfloomError(f"the table has a column {name!r} already; give the measure's another name")
        return outcome | measured
    except HopfloomError as error:
        return {ERROR: str(error)}


def outcome_of(world: World[Any], with_story: bool, until: int) -> Outcome:
    counts = telling.story(world, until).counts if with_story else {}
    readout = world.readout()
    readout |= {name: 0 for name in world.readout_hidden_at_zero if name not in readout}
    ours = strands_left(world)[1] | counts
    books, readout = (apart_from({DIGEST, *ours, ERROR, REOPEN}, figures) for figures in (world.books(), readout))
    return {DIGEST: world.digest(), **books, **ours, **readout, ERROR: ""}


def _listed(value: Any) -> Any:
    if not isinstance(value, np.ndarray) or value.size > MOST_TYPED:
        raise TypeError("no command can hold this value")
    return value.tolist()


def _inlined(domain: Domain, name: str, value: Any, **options: Any) -> Any:
    return domain.plain(domain.check(name, value, **options))


def _origin(world: World[Any]) -> str:
    return f"{runs.identity(world)} {world.tick} {world.notes.ticks} {world.digest()}"


def _decisive(recipe: dict[str, Any] | str) -> Any:
    """The recipe without the keys that change no result, so that a sweep resumes after a change of its view.

    A law's setting or register may have the name of a heading, so those are dropped only at the top.
    """
    if isinstance(recipe, str):
        return recipe
    kept = {key: value for key, value in recipe.items() if key not in INCIDENTAL}
    if "world" in kept:
        kept["world"] = {key: value for key, value in kept["world"].items() if key not in opening.RESOURCES}
    return kept


def _with_whole_numbers(value: Any) -> Any:
    """The value with 2 in place of 2.0, since both give the same run."""
    if isinstance(value, dict):
        return {key: _with_whole_numbers(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_with_whole_numbers, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
