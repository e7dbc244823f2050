"""Controls, derived from the fields of settings, actions and views."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from hopfloom.errors import HopfloomError
from hopfloom.parameters import Checked, Choice, Flag, Parameter, Real, Several, Whole

Control = dict[str, Any]


def controls(values: Checked, names: Iterable[str] | None = None, refused: Mapping[str, Any] = {}) -> list[Control]:
    """For those fields, or for all. One of a kind that has no control is left out.

    `refused` has the bad values that the user typed, which are shown in place of those that hold.
    """
    parameters = {parameter.name: parameter for parameter in values.parameters()}
    found = (_control(parameters[name], getattr(values, name)) for name in (parameters if names is None else names))
    return [_showing(control, refused) for control in found if "type" in control]


def grouped(settings: Checked) -> dict[str, list[Control]]:
    groups = getattr(settings, "groups", {"Law": None})
    return {title: controls(settings, names) for title, names in groups.items()}


@contextmanager
def as_labelled(values: Checked) -> Iterator[None]:
    """A refusal in the block names the fields of `values` as their controls do: "heat dose", and not "heat_dose"."""
    try:
        yield
    except HopfloomError as error:
        labels = {parameter.name: parameter.name.replace("_", " ") for parameter in values.parameters()}
        raise HopfloomError(re.sub(r"\w+", lambda word: labels.get(word[0], word[0]), str(error))) from error


def _showing(control: Control, refused: Mapping[str, Any]) -> Control:
    if control["name"] not in refused:
        return control
    typed = refused[control["name"]]
    if isinstance(typed, list):
        typed = ", ".join("?" if part is None else str(part) for part in typed)
    return control | {"value": typed, "refused": True}


def _control(parameter: Parameter, value: Any) -> Control:
    name, kind, line, _ = parameter
    control = {"name": name, "help": line, "value": value}
    if isinstance(kind, Whole | Real):
        return control | {"type": "number", "min": kind.low, "max": kind.high, "whole": isinstance(kind, Whole)}
    if isinstance(kind, Flag):
        return control | {"type": "checkbox"}
    if isinstance(kind, Choice):
        return control | {"type": "select", "options": kind.options}
    if isinstance(kind, Several) and name == "color":
        return control | {"type": "color", "value": f"#{bytes(map(int, value)).hex()}"}
    if isinstance(kind, Several):
        return control | {"type": "list", "value": ", ".join(f"{part:g}" for part in value or ())}
    return control | {"type": "text", "value": value if isinstance(value, str) else "(from a file)"}
