"""The story of a run: which strands were woven, cut and reconnected, and what caused it. docs/stories.md has the rules.

`telling` replays the run, and hands each tick and its `edits` to the `narrator`. That uses `matching` to recognise
strands by their geometry, `naming` to name them, and the world's tracker of `causes`. It writes the `chronicle`, whose
result is a `story`, which `figure` draws.
"""
