"""CSV and TSV: which separator a file uses, and its rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from sokuri.files.columns import Columns
from sokuri.files.csv_writer import FORMULA
from sokuri.files.rows import Fault
from sokuri.files.source import UNREADABLE, is_readable
from sokuri.files.tables import HEADER_WITHIN, Cells, filled, header_index

ONE_COLUMN = "\x1f"
"""A separator that no text holds."""

_SEPARATORS = "\t,;|"
_ROW_LINES = 1000
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
_IN_PROSE = re.compile(r"[,;] |(?<=\d),(?=\d{3}(?![\d-]))|;;+|,,+")
_QUOTED_CELL = re.compile(r'(?:^|(?<=\t))"(?:[^"]|"")*+(?:"(?=\t|$)|\Z)', re.MULTILINE)
_OUR_HEADER = re.compile(r'"\w+"(?:,"\w+")*\n')
_FORCED_TEXT = re.compile(r'="([^"]*)"')


@dataclass(frozen=True)
class Dialect:
    separator: str
    has_quoting: bool = True
    is_ours: bool = False
    """Written by `write_csv`, whose guard against formulas is taken off again."""
    has_header: bool = True


def dialect_of(head: str, columns: Columns, usual: str | None) -> Dialect | None:
    """How a file that starts with `head` is split, or None if it is prose.

    `usual` is the separator that the file's name promises, if it promises a table.
    """
    if declared := _DECLARED.match(head):
        return Dialect(declared[1])
    is_ours = _OUR_HEADER.match(head) is not None
    dialects = [Dialect(s, s != "\t" or _quotes_cells(head), is_ours) for s in _SEPARATORS]
    samples = {dialect: _sample(head, dialect) for dialect in dialects}
    has_one_column = False
    for dialect, rows in samples.items():
        index = header_index(rows, columns)
        if index is None:
            continue
        if len(rows[index]) == 1:
            has_one_column |= index == 0 or usual is not None
        elif usual or _is_header(rows[index], rows[index + 1 :], is_first=index == 0):
            return dialect
    if has_one_column:
        return Dialect(ONE_COLUMN, is_ours=is_ours)
    without_prose = _IN_PROSE.sub(" ", head)
    for dialect in dialects:
        widths = [len(row) for row in _sample(without_prose, dialect)]
        if len(widths) > 1 and min(widths) == max(widths) > 1:
            return dialect
    if usual is None:
        return None
    if list(columns.required) == ["text"] and not columns.chosen and _is_prose(without_prose):
        return Dialect(ONE_COLUMN, has_header=False)
    return max(dialects, key=lambda d: (_split_rows(samples[d]), d.separator == usual))


def _is_header(cells: list[str], below: list[list[str]], is_first: bool) -> bool:
    """Tells a header from a sentence such as `내용, 확인했어요`."""
    if not below:
        return is_first and not any(cell.startswith(" ") for cell in cells)
    return sum(len(row) == len(cells) for row in below) * 2 > len(below)


def _is_prose(head: str) -> bool:
    """No separator splits a row, and the first is too wordy to be a column's name."""
    samples = [_sample(head, Dialect(separator)) for separator in _SEPARATORS]
    if not all(samples) or any(_split_rows(rows) for rows in samples):
        return False
    return re.fullmatch(r"\w+(?: \w+)?", samples[0][0][0].strip()) is None


def _split_rows(rows: list[list[str]]) -> int:
    return sum(len(row) > 1 for row in rows)


def _quotes_cells(head: str) -> bool:
    """Excel quotes cells in TSV; most scripts do not, and leave stray quotation marks."""
    return '"' not in _QUOTED_CELL.sub("", head)


def _sample(head: str, dialect: Dialect) -> list[list[str]]:
    lines = head.split("\n")
    rows = (row for _, row in read_cells(enumerate(lines[:-1] or lines, 1), dialect))
    return list(islice((r for r in rows if isinstance(r, list) and filled(r)), HEADER_WITHIN))


def read_cells(lines: Iterator[tuple[int, str]], dialect: Dialect) -> Cells:
    """Rows by the line that each starts on. A stray quote costs its own line and no other."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def continued(first: str) -> Iterator[str]:
        yield first + "\n"
        while len(taken) < _ROW_LINES and (more := again.popleft() if again else next(lines, None)):
            taken.append(more)
            yield more[1] + "\n"

    while entry := again.popleft() if again else next(lines, None):
        number, line = entry
        if number == 1 and _DECLARED.match(line):
            continue
        if not dialect.has_quoting or '"' not in line:
            cells = line.split(dialect.separator)
        else:
            taken.clear()
            try:
                cells = _unquoted(continued(line), dialect)
            except csv.Error:
                again.extendleft(reversed(taken))
                if dialect.separator not in ("\t", ONE_COLUMN):
                    yield number, Fault("a quote is not closed, or text follows the closing one")
                    continue
                cells = line.split(dialect.separator)
        yield number, cells if is_readable("".join(cells)) else Fault(UNREADABLE)


def _unquoted(lines: Iterator[str], dialect: Dialect) -> list[str]:
    cells = next(csv.reader(lines, delimiter=dialect.separator, strict=True))
    if dialect.is_ours:
        return [cell.removeprefix("'") if FORMULA.match(cell) else cell for cell in cells]
    # Exporters write ="010…" to keep a leading zero in Excel.
    return [text[1] if (text := _FORCED_TEXT.fullmatch(cell)) else cell for cell in cells]
