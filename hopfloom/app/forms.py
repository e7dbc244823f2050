"""Controls, derived from the fields of settings, actions and views."""

from collections.abc import Iterable
from typing import Any

from hopfloom.parameters import Checked, Choice, Flag, Parameter, Real, Several, Whole

Control = dict[str, Any]


def controls(values: Checked, names: Iterable[str] | None = None) -> list[Control]:
    """For those fields, or for all. One of a kind that has no control is left out."""
    parameters = {parameter.name: parameter for parameter in values.parameters()}
    found = (_control(parameters[name], getattr(values, name)) for name in (parameters if names is None else names))
    return [control for control in found if "type" in control]


def grouped(settings: Checked) -> dict[str, list[Control]]:
    groups = getattr(settings, "groups", {"Law": None})
    return {title: controls(settings, names) for title, names in groups.items()}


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
