"""Named patches, and their JSON. docs/skin.md states the format."""

import json
import os
from collections import Counter, UserDict
from typing import Any, Self

import numpy as np

from hopfloom.base.errors import HopfloomError, blaming, refusal
from hopfloom.base.parameters import Text
from hopfloom.base.paths import destination, located, read_text, replacing
from hopfloom.worlds.field.painting.patches import Patch

FORMAT, VERSION = "hopfloom palette", 1
MAX_MEGABYTES = 200


class Palette(UserDict[str, Patch]):
    """A dict of patches by name, which `save` and `load` keep in a JSON file."""

    def __setitem__(self, name: str, patch: Patch) -> None:
        if not Text().check("a patch's name", name).strip():
            raise HopfloomError("a patch needs a name")
        if not isinstance(patch, Patch):
            raise refusal(f"the patch {name!r}", "a Patch, as hl.sample returns", patch)
        super().__setitem__(name, patch)

    def to_json(self) -> str:
        patches = {name: patch.plain() for name, patch in self.items()}
        whole = {"format": FORMAT, "version": VERSION, "patches": patches}
        text = json.dumps(whole, separators=(",", ":"), default=np.ndarray.tolist)
        if len(text) > MAX_MEGABYTES * 10**6:
            raise HopfloomError(f"the palette is over the limit of {MAX_MEGABYTES} MB; remove its largest patches")
        return text

    @classmethod
    def from_json(cls, text: str) -> Self:
        if len(Text().check("a palette's JSON", text)) > MAX_MEGABYTES * 10**6:
            raise HopfloomError(f"it is over the limit of {MAX_MEGABYTES} MB")
        try:
            whole = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_without_repeats)
        except (ValueError, RecursionError) as error:
            raise HopfloomError(f"not valid JSON: {error}") from error
        if not isinstance(whole, dict) or whole.get("format") != FORMAT:
            raise HopfloomError(f'it is not a palette, which is a JSON object with "format": "{FORMAT}"')
        if whole.get("version") != VERSION:
            raise refusal("version", f"{VERSION}, the latest that this release reads", whole.get("version"))
        palette = cls()
        for name, keys in _an_object("patches", whole.get("patches")).items():
            with blaming(f"patch {name!r}"):
                palette[name] = Patch.from_keys(_an_object("it", keys))
        return palette

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(destination(path, ".json")) as draft:
            draft.write_text(self.to_json(), "utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        source = located(path)
        with blaming(f"palette {source}"):
            return cls.from_json(read_text(source, MAX_MEGABYTES))


def _an_object(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise refusal(name, "a JSON object", value)
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON readers keep only the last of two equal names, which would lose a patch."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError(f"the name {Counter(name for name, _ in pairs).most_common(1)[0][0]!r} is used twice")
    return found
