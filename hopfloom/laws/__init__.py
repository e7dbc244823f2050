"""The language in which users write laws, and its compiler. docs/laws.md is the reference.

A law's text is never run as Python. It goes through these steps, of which only the last two need Numba:

    text → `declarations` → `unrolling` → a `graph` of arithmetic → `passes` → `llvm` → `compiling` → machine code

A `runner` holds the registers of a box, and runs the machine code over them.
"""
