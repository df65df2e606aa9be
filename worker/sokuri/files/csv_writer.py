"""CSV that Excel opens with Hangul intact and no cell run as a formula."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO

FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])")
"""What gets an apostrophe in front. Counting those already there makes that reversible."""


def write_csv(file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Writes UTF-8 with a byte-order mark, without which Excel assumes the system's code page."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    writer.writerows([_defused(cell) for cell in row] for row in rows)


def _defused(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
