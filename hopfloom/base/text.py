"""Makes users' text safe to print on a terminal and to write into a CSV file."""

import csv
import io
import re
from collections.abc import Iterable
from numbers import Number

# Control characters, line separators, overrides of the writing direction, and the bytes of a name that is not UTF-8.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# What a spreadsheet would run: at the start of a cell, or where one with another separator would start a cell.
FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def printable(text: object) -> str:
    r"""The text on one line, with whatever a terminal would act on written as an escape, such as `\n` or `\x1b`."""
    return UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def csv_row(values: Iterable[object]) -> str:
    """One row of a CSV file, with its line feed, in which text stays in its cell and is never taken for a formula.

    None is an empty cell. Write the result to a file that was opened with `newline=""`.
    """
    row = io.StringIO()
    csv.writer(row, lineterminator="\r\n").writerow(map(_csv_cell, values))  # it quotes only for these characters
    return row.getvalue().removesuffix("\r\n") + "\n"


def _csv_cell(value: object) -> object:
    if value is None or isinstance(value, Number):
        return value
    text = str(value).encode(errors="backslashreplace").decode()  # a file's name need not be UTF-8
    return FORMULA.sub(r"\1'", text.replace("×", "x"))  # spreadsheets garble what is not ASCII
