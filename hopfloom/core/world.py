"""What every world offers. A kind of world adds an engine and its own readings."""

import copy
import hashlib
import inspect
import itertools
import numbers
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom.base.errors import HopfloomError, brief, refusal, unknown
from hopfloom.base.machine import require_memory
from hopfloom.base.parameters import Checked, Real, Whole, described
from hopfloom.core.edits import Action, Edit
from hopfloom.core.engine import Engine, Register
from hopfloom.core.grid import Grid, Nodes, Points
from hopfloom.core.history import History
from hopfloom.core.timeline import NEVER, Event, Scheduled

MAX_TICK = 1_000_000_000
TICK = Whole(0, MAX_TICK)
SEED = Whole(0, 2**32 - 1)  # of the random numbers in a law

EngineT = TypeVar("EngineT", bound=Engine)


@dataclass(frozen=True)
class Notes:
    """What a scene says about its world: a title, a caption, the length of its timeline, and its view."""

    title: str = "Untitled"
    about: str = ""
    ticks: int = 300
    view: Mapping[str, Any] = field(default_factory=dict)


class World(ABC, Generic[EngineT]):
    """A state, a law, and a history in which every tick stays reachable. It is the base of every kind of world.

    Several threads may share a world, and take turns at it.

    Args:
        engine: The state and the law.
        history_mb: The memory that keyframes may take.
    """

    kind: ClassVar[str]  # its name in scenes and files
    settings_type: ClassVar[type[Checked]]
    style: ClassVar[str]  # its `Style`, as "module:NAME", so that nothing about drawing loads until it is needed
    actions_module: ClassVar[str | None] = None  # the module or package of its own actions
    default_lattice: ClassVar[str] = "fcc12"
    has_strands: bool = False  # whether it has `find_strands`, for `topology`
    can_weave: bool = False  # whether it has `woven` for `Weave`, and `flight` or `thrown` for `Throw`
    fill_options: ClassVar[tuple[str, ...]] = ()  # the keys that `Fill` takes beside the registers
    main_array: ClassVar[str] = ""  # the exported array that ParaView shows first; by default the first
    # Exported arrays that are labels or directions, and so must not be averaged.
    discrete_arrays: ClassVar[tuple[str, ...]] = ()
    readout_hidden_at_zero: ClassVar[tuple[str, ...]] = ()  # figures that `readout` leaves out while they are 0

    def __init__(self, engine: EngineT, history_mb: float) -> None:
        self._history = History(engine, Real(0, 10**7).check("history_mb", history_mb) * 1e6)
        self.lock = threading.RLock()  # hold it to make several readings of one tick
        self.notes = Notes()
        self.remembered: dict[str, Any] = {}  # what pictures carry from one to the next, such as the strands' colours

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.__doc__ and "settings_type" in vars(cls):
            cls.__doc__ = f"{inspect.cleandoc(cls.__doc__)}\n\nSettings:\n{described(cls.settings_type.parameters())}"

    @classmethod
    def register_names(cls, keys: Mapping[str, Any]) -> Iterable[str] | None:
        """The registers of a world with these keywords, if they are known without making it. Scenes check by them."""
        return None

    def __repr__(self) -> str:
        with self.lock:
            return f"<{type(self).__name__} {self.grid}, at tick {self.tick}: {self.ledger}>"

    def _repr_html_(self) -> str:
        from hopfloom.render.notebook import html_summary

        return html_summary(self)

    # Time

    @property
    def tick(self) -> int:
        return self._history.tick

    @property
    def last_tick(self) -> int:
        """The furthest tick of the recorded future."""
        return self._history.timeline.last_tick

    @property
    def end_tick(self) -> int:
        """Where the timeline ends: at the scene's last tick, or beyond it as far as the world has run."""
        return max(self.notes.ticks, self.last_tick)

    def step(self, n: int = 1) -> None:
        """Advance in time. After a rewind, this replays the recorded future.

        Args:
            n: The number of ticks.
        """
        with self.lock:
            self.seek(self.tick + Whole(0, MAX_TICK - self.tick).check("the number of ticks", n))

    def seek(self, tick: int) -> None:
        """Go to any tick, and apply the edits that were made at it.

        Args:
            tick: From 0 on. Beyond `last_tick` the world runs on.
        """
        with self.lock:
            self._history.seek(TICK.check("tick", tick), self._resolve)

    def fork(self) -> Self:
        """An independent world with the same past and future."""
        with self.lock:
            twin = copy.copy(self)
            twin._history, twin.lock = self._history.fork(), threading.RLock()
            twin.remembered = self.remembered.copy()
            return twin

    def displaced(self) -> Self:
        """The future that was displaced by the latest edit after a rewind, as an independent world to compare with.

        If no edit has followed a rewind, it is this world without its latest edit. It stands at the edit's tick.
        """
        twin = self.fork()
        if not (changes := twin.history.displacing_changes()):
            raise HopfloomError("there is no other future to compare with yet; rewind, and make an edit")
        for _ in changes:
            twin.undo()
        return twin

    # Edits

    def apply(self, action: Action) -> None:
        """Edit the world at this tick, wholly or not at all. This starts a new future.

        Args:
            action: What to do, such as `Throw(...)`.
        """
        with self.lock:
            action = self._an_action(action)
            self._history.edit(self._resolve(action), action.verb(), action)

    def schedule(self, action: Action, tick: int, every: int | None = None, until: int | None = None) -> None:
        """Edit the world at a later tick, once or repeatedly.

        Args:
            action: What to do.
            tick: When to do it first. It must not be in the past.
            every: The ticks between repeats; by default it happens once.
            until: The tick before which the repeats end; by default they never do.
        """
        with self.lock:
            first = TICK.check("tick", tick)
            if first < self.tick:
                raise HopfloomError(f"tick {first} is in the past of a world at tick {self.tick}; seek({first}) first")
            if every is None and until is not None:
                raise HopfloomError("until ends a repeat, so it needs every")
            stop = NEVER if until is None else Whole(first + 1, MAX_TICK).check("until", until)
            ticks = range(first, stop, NEVER if every is None else Whole(1, MAX_TICK).check("every", every))
            self._history.schedule(Scheduled(self._an_action(action), ticks), self._resolve)

    def unschedule(self, name: str | None = None) -> None:
        """Drop scheduled actions that are still to come. This starts a new future, and `undo` takes it back.

        Args:
            name: The actions to drop, by the word that follows `do =` in a scene, such as "throw". By default, all.
        """
        with self.lock:
            coming = {action.verb() for action in self._actions_after(self.tick)}
            if name is not None and name not in coming:
                listed = ", ".join(sorted(coming)) or "nothing"
                raise HopfloomError(f"no {brief(name)} is scheduled after tick {self.tick}; there is {listed}")
            if coming:
                self._history.unschedule(lambda action: name in (None, action.verb()))

    @property
    def missing_actions(self) -> list[str]:
        """The names of a saved run's scheduled actions that cannot happen, since their class is not defined here."""
        with self.lock:
            return sorted({action.verb() for action in self._actions_after(self.last_tick) if action.is_missing()})

    def _actions_after(self, tick: int) -> list[Action]:
        return [entry.action for entry in self._history.timeline.schedule if entry.next_after(tick) != NEVER]

    def configure(self, **settings: Any) -> None:
        """Change settings from this tick on. It is an edit like any other.

        Args:
            **settings: New values for some of `world.settings`.
        """
        with self.lock:
            self._history.edit(self.reconfigured(settings), "configure")

    def reconfigured(self, settings: Mapping[str, Any]) -> Edit:
        """For actions: a checked edit of the settings."""
        changed = self.settings.replace(settings, "setting")
        return Edit.of(settings={name: getattr(changed, name) for name in settings})

    def __setitem__(self, register: str, values: ArrayLike) -> None:
        with self.lock:
            self._history.edit(self.patch(None, {register: values}), f"set {register}")

    @contextmanager
    def edit(self) -> Iterator[None]:
        """Group edits into one step of undo. An exception inside takes them all back."""
        with self.lock, self._history.group():
            yield

    def undo(self) -> None:
        """Take back the latest edit or `schedule` call, go to its tick, and restore the future that it displaced."""
        with self.lock:
            self._history.undo()

    def redo(self) -> None:
        """Reverse the latest `undo`, if no edit has been made since."""
        with self.lock:
            self._history.redo()

    def clear_undo(self) -> None:
        """Make the edits so far permanent, and free the futures that they displaced."""
        with self.lock:
            self._history.done.clear()
            self._history.undone.clear()

    def patch(self, nodes: Nodes | None, values: Mapping[str, ArrayLike]) -> Edit:
        """For actions: make a checked edit that overwrites registers.

        Args:
            nodes: The node numbers to write to, or None for all.
            values: The new values by register. Each broadcasts over the nodes.
        """
        arrays = {name: self.checked(name, given, self.shape_of(name, nodes)) for name, given in values.items()}
        return Edit.of(arrays if nodes is None else {"nodes": nodes, **arrays})

    def check_fill(self, fill: Any) -> None:
        """For `Fill`: refuse `fill_options` that make no sense, when it is applied or scheduled."""

    def filled(self, fill: Any, nodes: Nodes, rng: np.random.Generator) -> Edit:
        """For `Fill`: the edit that sets its registers at `nodes`."""
        return self.patch(nodes, {name: fill.drawn(self, name, nodes, rng) for name in fill.registers(self)})

    def cleared(self, nodes: Nodes | None) -> Edit:
        """For actions: an edit that leaves vacuum at `nodes`, or everywhere."""
        return self.patch(nodes, {name: self.layout[name].vacuum for name in self.registers})

    def checked(self, register: str, values: ArrayLike, shape: tuple[int, ...]) -> NDArray[Any]:
        """Return `values` in the register's type and the given shape, or refuse them if they do not fit."""
        if self.layout[self._known(register)].derived:
            raise HopfloomError(f"{register} is worked out from the registers, and cannot be set")
        dtype = self.registers[register]
        try:
            array = np.asarray(values)
            np.broadcast_to(array, shape)
        except ValueError as error:
            given = f"shape {values.shape}" if isinstance(values, np.ndarray) else "that shape"
            raise HopfloomError(f"{register} has shape {shape}, to which {given} does not broadcast") from error
        whole = issubclass(dtype, np.integer)
        limits: Any = (np.iinfo if whole else np.finfo)(cast(Any, dtype))
        wanted = f"whole numbers from {limits.min} to {limits.max:,}" if whole else "finite numbers"
        if array.dtype.kind not in "biuf":
            raise refusal(register, wanted, values)
        exact = np.float64 if array.dtype.kind == "f" else type(limits.max)  # a narrow real would round the limits
        fits = (array >= exact(limits.min)) & (array <= exact(limits.max))
        if not (fits := fits & (array == np.floor(array)) if whole and array.dtype.kind == "f" else fits).all():
            raise refusal(register, wanted, array[~fits].flat[0].item())
        typed = array.astype(dtype)
        self._engine.check(register, typed)
        return np.broadcast_to(typed, shape)

    # Readings

    @property
    def grid(self) -> Grid:
        return self._engine.grid

    @property
    def registers(self) -> Mapping[str, type[np.number]]:
        """The arrays that hold the state and can be set, with their types."""
        return {name: register.dtype for name, register in self.layout.items() if not register.derived}

    @property
    def layout(self) -> Mapping[str, Register]:
        """Every array that can be read: the registers, and those derived from them."""
        return self._engine.layout

    @property
    def layout_varies(self) -> bool:
        """Whether other ticks may have other derived arrays, as they do where the law changes."""
        return False

    def shape_of(self, register: str, nodes: Nodes | None = None) -> tuple[int, ...]:
        _, before, after, *_ = self.layout[self._known(register)]
        return (*before, *(self.grid.shape if nodes is None else nodes.shape), *after)

    @property
    @abstractmethod
    def arguments(self) -> dict[str, Any]:
        """The keywords that, together with the settings, build an equal world at tick 0. Saved runs store them."""

    @property
    def settings(self) -> Checked:
        return self._engine.settings

    @property
    def positions(self) -> Points:
        """The coordinates of the nodes, with a register's shape and then an axis of length 2 or 3."""
        require_memory(64 * self.grid.count, f"listing the positions of {self.grid}")
        return self.grid.points(np.arange(self.grid.count).reshape(self.grid.shape))

    def __getitem__(self, register: str) -> NDArray[Any]:
        """A read-only copy of a register."""
        values = self.read(register, None).reshape(self.shape_of(register))
        values.flags.writeable = False
        return values

    def read(self, register: str, nodes: Nodes | None) -> NDArray[Any]:
        """Copy a register, with one axis of nodes in place of the grid's axes.

        Args:
            register: Its name.
            nodes: The node numbers to read, or None for all.
        """
        with self.lock:
            return self._engine.read(self._known(register), nodes)

    @property
    @abstractmethod
    def ledger(self) -> Any:
        """The exact totals of what has been put in, what is present and what has left.

        It is a dataclass, unless the kind also has its own `accounts`.
        """

    def accounts(self) -> dict[str, Any]:
        """The ledger as nested dicts."""
        return asdict(self.ledger)

    def books(self) -> dict[str, float]:
        """The ledger as one flat row, with names such as `present` or `momentum.present.x`."""
        with self.lock:
            return dict(_flattened("", self.accounts()))

    def readout(self) -> dict[str, str | float]:
        """Other figures of this tick, by name, for people to read."""
        return {}

    def exported(self, nodes: Nodes | None) -> dict[str, NDArray[Any]]:
        """For export: arrays with a row for each node. Those with a column for each dimension are vectors."""
        with self.lock:
            return {name: self.read(name, nodes) for name, register in self.layout.items() if not register.before}

    def things(self) -> dict[str, NDArray[np.void]]:
        """For export: objects that lie between the nodes, by name, as records with an `x` and a `y`."""
        return {}

    @property
    def revision(self) -> object:
        """A cache key that changes whenever the state does."""
        return self._history.revision

    @property
    def series(self) -> dict[str, NDArray[Any]]:
        """The ledger and other totals by name, each as an array with a value for every tick from 0 to `last_tick`."""
        with self.lock:
            readings = np.frombuffer(self._history.timeline.readings(), self._engine.reading_type)
        return {"tick": np.arange(len(readings)), **self._series(readings)}

    @property
    def events(self) -> list[Event]:
        """The edits from tick 0 to `last_tick`, each with its `tick`, its `label` and whether it was `by_hand`."""
        with self.lock:
            return self._history.timeline.events.copy()

    def latest_edit(self, subject: str) -> Edit | None:
        """For actions: the last edit, up to this tick, to the object of that name."""
        timeline = self._history.timeline
        past = (timeline.events[k].edit for k in reversed(range(timeline.count_through(self.tick))))
        return next((edit for edit in past if edit.subject == subject), None)

    @property
    def history(self) -> History:
        """The timeline and the keyframes, for saved runs. Hold `lock` while using it."""
        return self._history

    @property
    def keyframe_bytes(self) -> int:
        """The memory that `history_mb` bounds."""
        return self._history.keyframes.nbytes

    def digest(self) -> str:
        """A hash of all the state that the law reads."""
        with self.lock:
            grid, settings = self.grid, sorted(self.settings.digested().items())
            digest = hashlib.sha256(repr((grid.lattice, grid.size, grid.boundary, settings)).encode())
            digest.update(self._engine.clock(self.tick).to_bytes(8, "little"))
            for values in self._engine.state().values():
                digest.update(np.ascontiguousarray(values, values.dtype.newbyteorder("<")).data)
            return digest.hexdigest()

    def _series(self, readings: NDArray[np.void]) -> dict[str, NDArray[Any]]:
        return {name: readings[name].copy() for name in readings.dtype.names or ()}

    @property
    def _engine(self) -> EngineT:
        return cast(EngineT, self._history.engine)

    def _resolve(self, action: Action) -> Edit:
        return action.resolve(self)

    def _known(self, register: str) -> str:
        if not isinstance(register, str) or register not in self.layout:
            raise unknown("register", register, self.layout)
        return register

    def _an_action(self, action: object) -> Action:
        if not isinstance(action, Action):
            raise refusal("an action", "one such as hl.Weave(...), hl.Throw(...) or hl.Fill(...)", action)
        action.check(self)
        return action.self_contained(self)


def _flattened(name: str, value: Any) -> Iterator[tuple[str, float]]:
    if isinstance(value, numbers.Real):
        yield name, np.asarray(value).item()
        return
    for part, inner in value.items() if isinstance(value, dict) else zip("xyz", value, strict=False):
        yield from _flattened(f"{name}.{part}" if name else part, inner)


def tick_list(ticks: Any, most: int, example: str) -> list[int]:
    listed = list(itertools.islice(ticks, most + 1)) if isinstance(ticks, Iterable) else []
    if not 0 < len(listed) <= most:
        raise refusal("ticks", f"1 to {most:,} ticks, such as {example}", ticks)
    return [TICK.check("each tick", tick) for tick in listed]


def a_world(world: World[Any]) -> World[Any]:
    if not isinstance(world, World):
        raise refusal("the world", "one such as hl.Field() or hl.open('smash')", world)
    return world
