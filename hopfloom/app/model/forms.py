"""Controls, derived from the fields of settings, actions and views."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Checked, Choice, Flag, Parameter, Real, Several, Whole
from hopfloom.laws.settings import LawText
from hopfloom.render.palettes import hex_colour

Control = dict[str, Any]


def controls(values: Checked, names: Iterable[str] | None = None, refused: Mapping[str, Any] = {}) -> list[Control]:
    """Controls for the named fields, or for all.

    `refused` has the bad values that the user typed, which are shown in place of the current ones.
    """
    chosen = [parameter.name for parameter in values.parameters()] if names is None else names
    found = (_control(*values.option(name)) for name in chosen)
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
    name, domain, line, default = parameter
    control = {"name": name, "help": line, "value": value}
    if isinstance(domain, Whole | Real):
        return control | {"type": "number", "min": domain.low, "max": domain.high, "whole": isinstance(domain, Whole)}
    if isinstance(domain, LawText):  # it has an editor of its own
        return control
    if isinstance(domain, Flag):
        return control | {"type": "checkbox"}
    if isinstance(domain, Choice):
        options = dict.fromkeys([*[None] * (default is None), *domain.options, value])  # a scene may have set another
        return control | {"type": "select", "options": list(options)}
    if isinstance(domain, Several) and name == "color":
        return control | {"type": "color", "value": hex_colour(value)}
    if isinstance(domain, Several):
        return control | {"type": "list", "value": ", ".join(f"{part:g}" for part in value or ())}
    return control | {"type": "text", "value": value if isinstance(value, str) else "(from a file)"}
