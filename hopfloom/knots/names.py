"""Curves by name. docs/knot-names.md lists the forms."""

import functools
import re
from collections.abc import Callable

import numpy as np

from hopfloom.base.errors import HopfloomError, refusal, unknown
from hopfloom.base.parameters import Several, Whole
from hopfloom.core.grid import LATTICES, Points
from hopfloom.knots import shapes, table
from hopfloom.knots.geometry import MAX_CURVES

MAX_LETTERS, MAX_BRAID_STRANDS, MAX_CHARACTERS = 200, 20, 4096
NICKNAMES = {
    "unknot": "0_1",
    "trefoil": "3_1",
    "figure-eight": "4_1",
    "cinquefoil": "5_1",
    "stevedore": "6_1",
    "granny": "3_1#3_1",
    "square": "3_1#3_1*",
    "hopf": "chain:2",
    "chain": "chain:3",
    "solomon": "torus:2,4",
    "whitehead": "braid:1,-2,1,-2,-2",
}
_FORM = re.compile(r"([a-z]+)\s*[:(]\s*+\[?([-+\d,\s]*)\]?\)?")
# How people write a knot or link of the tables, in lower case and without TeX's braces, and how the tables do.
_SPELLINGS = {
    r"k?(\d+)[_.](\d+)": r"\1_\2",
    r"k?(\d+)_?([an])[_.]?(\d+)": r"\1\2_\3",
    r"l(\d+)_?([an])_?(\d+)": r"L\1\2\3",
    r"(\d+)\^(\d+)_(\d+)": r"\1^\2_\3",
    r"(\d+)_(\d+)\^(\d+)": r"\1^\3_\2",
    r"(\d+)\.(\d+)\.(\d+)": r"\1^\2_\3",
}
_LISTED = re.compile(r"(\d+[an]?_|L\d+[an]|\d+\^\d+_)\d+")  # the group is the series, such as "11n_"


def by_name(name: str) -> list[Points]:
    return [curve.copy() for curve in _build(_plain(name))]


def is_name(text: str) -> bool:
    """Whether the text has the form of a knot's or a link's name, and so is not taken for a file."""
    plain = _plain(text)
    if _FORM.fullmatch(plain.rstrip("*")) or plain.removesuffix("*") == "borromean":
        return True
    return all(_LISTED.fullmatch(factor.removesuffix("*")) for factor in plain.split("#"))


def fibre_count(name: str) -> int | None:
    """The N of "hopf:N", which has a size of its own in any box."""
    form = _FORM.fullmatch(_plain(name))
    return _one("hopf", _numbers(form[2])) if form and form[1] == "hopf" else None


def unknown_name(name: str) -> HopfloomError:
    known = [*NICKNAMES, "borromean", "hopf:24", "torus:3,5", "braid:1,-2,1,-2", "chain:4"]
    if listed := _LISTED.fullmatch(name):
        primes = (item for source in table.TABLES for item in table.primes(source).items())
        alike = [one for first, prime in primes for one in (first, prime.other_name) if one.startswith(listed[1])]
        if not alike:
            reach = "knots run from 3_1 to 10_165 and from 11a_1 to 12n_888, and links from L2a1 to L9n28"
            return HopfloomError(f"unknown knot or link {name!r}; {reach}")
        last = max(alike, key=lambda one: (len(one), one))
        series = f"with {listed[1][:-1]} crossings" if listed[1][:-1].isdigit() else "of that series"
        return HopfloomError(f"unknown knot or link {name!r}; the last {series} is {last!r}")
    return unknown("knot or link", name, [*known, "8_19", "11n_34", "L6a4", "3_1#4_1"])


def _plain(name: str) -> str:
    """Spelled as the tables spell it, with nicknames written out and every mirror as a final star."""
    if len(name) > MAX_CHARACTERS:
        raise refusal("the name of a knot or a file", f"at most {MAX_CHARACTERS:,} characters", name)
    parts = []
    for part in name.lower().split("#"):
        part = re.sub(r"[ _-](knot|link|rings)$", "", part.strip())
        mirrored = re.fullmatch(r"(?:mirror[: ]\s*|m(?=[kl]?\d|t\())(.*)|(.*)\*", part)
        part = _as_listed(mirrored[1] or mirrored[2] or "" if mirrored else part)
        part = NICKNAMES.get(re.sub(r"[ _]", "-", part).replace("-8", "-eight"), part)
        parts += [(piece + "*").replace("**", "") if mirrored else piece for piece in part.split("#")]
    return "#".join(parts)


def _as_listed(name: str) -> str:
    bare = re.sub(r"([_^])\{(\d+)\}", r"\1\2", name)
    for spelling, listed in _SPELLINGS.items():
        if found := re.fullmatch(spelling, bare):
            return found.expand(listed)
    return re.sub(r"^t(?=\s*[:(])", "torus", name)


@functools.lru_cache(maxsize=64)
def _build(name: str) -> list[Points]:
    if name.endswith("*") and "#" not in name:
        return [curve * np.array([1, 1, -1]) for curve in _build(name[:-1])]
    if name == "borromean":
        return shapes.borromean()
    if form := _FORM.fullmatch(name):
        if form[1] not in _FORMS:
            raise unknown("kind of curve", form[1], _FORMS)
        return _FORMS[form[1]](_numbers(form[2]))
    word: list[int] = []
    for factor in name.split("#"):
        bare = factor.removesuffix("*")
        if bare == "0_1":
            continue
        prime = table.find(bare)
        if not prime and (_LISTED.fullmatch(bare) or not is_name(bare)):
            raise unknown_name(bare)
        if not prime or ("#" in name and prime.invariants.components > 1):
            raise HopfloomError("a sum takes only knots of the table, as in 3_1#4_1")
        letters = np.array(prime.braid) * (1 if bare == factor else -1)
        word += (letters + np.sign(letters) * max(map(abs, word), default=0)).tolist()  # the two share one strand
    return _braid(word) if word else shapes.chain(1)


def _numbers(text: str) -> list[int]:
    words = text.replace(",", " ").split()
    if not words or not all(re.fullmatch(r"[-+]?\d{1,9}", word) for word in words):
        raise HopfloomError(f"whole numbers must follow the colon, as in torus:3,5, not {text!r}")
    return [int(word) for word in words]


def _one(kind: str, numbers: list[int]) -> int:
    return Whole(1, MAX_CURVES).check(f"the N of {kind}:N", numbers[0] if len(numbers) == 1 else numbers)


def _hopf(numbers: list[int]) -> list[Points]:
    size = np.array(LATTICES["fcc12"].default_size)
    radius = size[0] * (shapes.HOPF_MAJOR + shapes.HOPF_MINOR)
    return [fibre + size / 2 for fibre in shapes.hopf_fibres(_one("hopf", numbers), radius)]


def _torus(numbers: list[int]) -> list[Points]:
    p, q = Several(Whole(-100, 100), 2).check("torus:p,q", numbers)
    if not p or not q:
        raise HopfloomError("neither p nor q of torus:p,q may be 0")
    return shapes.torus(p, q)


def _braid(word: list[int]) -> list[Points]:
    if not all(0 < abs(letter) < MAX_BRAID_STRANDS for letter in word) or len(word) > MAX_LETTERS:
        raise HopfloomError(
            f"a braid has up to {MAX_LETTERS} letters, each from 1 to {MAX_BRAID_STRANDS - 1} or its negative"
        )
    return shapes.relaxed(shapes.closed_braid(word))


_FORMS: dict[str, Callable[[list[int]], list[Points]]] = {
    "hopf": _hopf,
    "torus": _torus,
    "braid": _braid,
    "chain": lambda numbers: shapes.chain(_one("chain", numbers)),
}
