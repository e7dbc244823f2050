"""A story as plain data: its events, and a lifeline for each strand."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KINDS = ("woven", "formed", "cut", "healed", "reconnected", "vanished")
MOST_SHOWN = 40  # events in a story's repr and in its table in a notebook
MOST_BLAMED = 3  # causes that an event lists in words
ARTICLES = {"link": "a", "tangle": "a", "loop": "a", "vortex": "a", "antivortex": "an", "open": "an"}  # by first word

Cause = int | str  # the id of a strand whose debris is meant, or an edit such as "throw at tick 20"


@dataclass(frozen=True)
class Event:
    """Something that happened to strands. `str(event)` says it in words, such as "tick 34: 10_124 became 3_1".

    Attributes:
        tick: The first tick at which it shows.
        kind: "woven", "formed", "cut", "healed", "reconnected" or "vanished".
        sources: The ids of the strands that went into it.
        results: The ids of the strands that came out of it.
        before: The names of the sources. Strands that are linked have one name together.
        after: The names of the results.
        point: Where it happened.
        blame: The share of each cause, with the largest first. It is empty if no cause is known.
    """

    tick: int
    kind: str
    sources: list[int]
    results: list[int]
    before: list[str]
    after: list[str]
    point: tuple[float, ...]
    blame: dict[Cause, float] = field(default_factory=dict)

    @property
    def cause(self) -> Cause | None:
        """What is most to blame: an edit such as "throw at tick 20", or the id of the strand whose debris did it."""
        return next(iter(self.blame), None)

    @property
    def words(self) -> str:
        """What happened, without the tick."""
        before, after = (in_words(names, articles=True) for names in (self.before, self.after))
        strands = strands_in_words(ids := sorted({*self.sources, *self.results}))
        if self.kind in ("woven", "formed"):
            return f"{after} {'was woven' if self.kind == 'woven' else 'formed'} ({strands})"
        if self.kind == "reconnected":
            return f"{before} became {after}{f' ({strands})' * (len(ids) > 1)}{self._causes()}"
        strands = strands_in_words(self.sources)
        verb = self.kind if self.kind != "cut" else "was cut" if len(self.sources) == 1 else "were cut"
        return f"{strands} ({in_words(self.before)}) {verb}{self._causes()}"

    def __str__(self) -> str:
        return f"tick {self.tick:,}: {self.words}"

    def _named(self, cause: Cause) -> str:
        if isinstance(cause, str):
            return f"the {cause}"
        return "its own debris" if self.sources == [cause] else f"the debris of strand {cause}"

    def _causes(self) -> str:
        causes = [self._named(cause) + f" ({share:.0%})" * (len(self.blame) > 1) for cause, share in self.blame.items()]
        if len(causes) > MOST_BLAMED:
            causes[MOST_BLAMED:] = [f"{len(causes) - MOST_BLAMED} more"]
        return f"{',' * (self.kind != 'cut')} by {_listed(causes)}" if causes else ""


@dataclass
class Lifeline:
    """The life of one strand.

    Attributes:
        id: Its number, from 0 in order of birth.
        first: The tick of its birth.
        last: The last tick of its life. A cut strand lives on, since it may heal.
        names: Its own name, by the tick at which it took it.
        cuts: The spans of ticks in which it was not closed.
    """

    id: int
    first: int
    last: int
    names: dict[int, str] = field(default_factory=dict)
    cuts: list[range] = field(default_factory=list)

    def is_closed_at(self, tick: int) -> bool:
        return self.first <= tick <= self.last and not any(tick in span for span in self.cuts)

    def name_at(self, tick: int) -> str:
        """Its name at a tick. While it is cut, that is the name that it last had."""
        return self.names[max((since for since in self.names if since <= tick), default=self.first)]


@dataclass(frozen=True, repr=False)
class Story:
    """What happened to a run's strands from tick 0 to `last_tick`.

    Attributes:
        events: In order of tick.
        lifelines: One for each strand. A strand's id is its place in this list.
        last_tick: Where the story ends.
        title: That of the world's scene.
    """

    events: list[Event]
    lifelines: list[Lifeline]
    last_tick: int
    title: str = ""

    @property
    def counts(self) -> dict[str, int]:
        """The number of events of each kind."""
        return dict.fromkeys(KINDS, 0) | Counter(event.kind for event in self.events)

    @property
    def summary(self) -> str:
        """The story in one line."""
        counts = ", ".join(f"{count:,} {kind}" for kind, count in self.counts.items() if count) or "nothing happened"
        strands = f"{len(self.lifelines):,} strand{'s' * (len(self.lifelines) != 1)}"
        return f"{strands} from tick 0 to {self.last_tick:,}: {counts}"

    def strands_at(self, tick: int) -> list[int]:
        """The ids of the strands that are closed at a tick."""
        return [lifeline.id for lifeline in self.lifelines if lifeline.is_closed_at(tick)]

    def figure(self) -> "Figure":
        """A Matplotlib figure of the lifelines and the tree of causes. Its `savefig` writes a PNG, a PDF or an SVG."""
        from hopfloom.stories.figure import draw

        return draw(self)

    def to_dict(self) -> dict[str, Any]:
        """The story as lists and dicts that JSON can hold. A span of ticks is its first and its last."""
        events = [
            asdict(event)
            | {"blame": [{"cause": cause, "share": share} for cause, share in event.blame.items()]}
            | {"cause": event.cause, "words": event.words}
            for event in self.events
        ]
        lifelines = [
            asdict(lifeline)
            | {"names": [{"tick": tick, "name": name} for tick, name in lifeline.names.items()]}
            | {"cuts": [[span.start, span.stop - 1] for span in lifeline.cuts]}
            for lifeline in self.lifelines
        ]
        return {"last_tick": self.last_tick, "counts": self.counts, "events": events, "lifelines": lifelines}

    def __repr__(self) -> str:
        return "\n".join([self.summary, *map(str, self.events[:MOST_SHOWN]), *self._more()])

    def _repr_html_(self) -> str:
        rows = [("tick", "kind", "what happened")] + [
            (f"{e.tick:,}", e.kind, e.words) for e in self.events[:MOST_SHOWN]
        ]
        cells = ("".join(f'<td style="text-align: left">{escape(cell)}</td>' for cell in row) for row in rows)
        table = "".join(f"<tr>{row}</tr>" for row in cells)
        return f"<p>{escape(self.summary)}</p><table>{table}</table>{''.join(self._more())}"

    def _more(self) -> list[str]:
        return [f"and {len(self.events) - MOST_SHOWN:,} more in .events"] * (len(self.events) > MOST_SHOWN)


def in_words(names: list[str], articles: bool = False) -> str:
    """Names as a phrase, such as "3_1 and 2 × 0_1". With `articles`, a description reads "a link of 24 strands"."""
    phrase = _with_article if articles else str
    return _listed(f"{count} × {name}" if count > 1 else phrase(name) for name, count in Counter(names).items())


def _with_article(name: str) -> str:
    article = ARTICLES.get(name.split()[0])
    return f"{article} {name}" if article else name


def _listed(words: Iterable[str]) -> str:
    *others, last = list(words) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def strands_in_words(ids: list[int]) -> str:
    """Sorted ids as a phrase, such as "strand 3", "strands 3 and 5" or "strands 0 to 23"."""
    if len(ids) > 2 and ids[-1] - ids[0] == len(ids) - 1:
        return f"strands {ids[0]} to {ids[-1]}"
    return f"strand{'s' * (len(ids) > 1)} {_listed(map(str, ids))}"
