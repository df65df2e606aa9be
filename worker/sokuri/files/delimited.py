"""CSV and TSV: which separator a file uses, and its rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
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
_DECLARED = re.compile(r'"?sep=([,;\t|:^~])"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
_IN_PROSE = re.compile(r"[,;] |(?<=\d),(?=\d{3}(?![\d-]))|;;+|,,+")
_QUOTED_CELL = re.compile(r'(?:^|(?<=\t))"(?:[^"]|"")*+(?:"(?=\t|$)|\Z)', re.MULTILINE)
_OUR_HEADER = re.compile(r'"\w+"(?:,"\w+")*\n')
_NAME = re.compile(r"\w+(?: \w+)?")
_FORCED_TEXT = re.compile(r'="([^"]*)"')


@dataclass(frozen=True)
class Dialect:
    separator: str
    has_quoting: bool = True
    is_ours: bool = False
    """Written by `write_csv`, whose guard against formulas is taken off again."""
    has_header: bool = True
    has_spaces: bool = False
    """A space follows each separator."""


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
        header = rows[index]
        if len(header) > 1 and ((usual and index == 0) or _is_header(rows[index:], columns)):
            return replace(dialect, has_spaces=all(cell[:1] == " " for cell in header[1:]))
        has_one_column |= len(header) == 1 and (index == 0 or usual is not None)
    if has_one_column:
        return Dialect(ONE_COLUMN, is_ours=is_ours)
    without_prose = _IN_PROSE.sub(" ", head)
    for dialect in dialects:
        if _is_even(_sample(without_prose, dialect)):
            return dialect
    if usual is None:
        return None
    if columns.is_text_enough and _is_prose(without_prose, samples.values(), columns):
        return Dialect(ONE_COLUMN, has_header=False)
    return max(dialects, key=lambda d: (_split_rows(samples[d]), d.separator == usual))


def _is_header(rows: list[list[str]], columns: Columns) -> bool:
    """Tells a header, the first of `rows`, from a sentence such as `내용, 확인했어요`."""
    header, *below = rows
    if len(columns.find(header)) > 1:
        return True
    if any(cell.startswith(" ") and not cell.isascii() for cell in header):
        return False
    return sum(len(row) == len(header) for row in below) * 2 >= len(below)


def _is_even(rows: list[list[str]]) -> bool:
    return len(rows) > 1 and all(len(row) == len(rows[0]) > 1 for row in rows)


def _is_prose(head: str, splits: Iterable[list[list[str]]], columns: Columns) -> bool:
    """Most rows have no separator, and the first is too wordy to be a column's name."""
    samples = [_sample(head, Dialect(separator)) for separator in _SEPARATORS]
    if not all(samples) or any(_split_rows(rows) * 3 > len(rows) for rows in samples):
        return False
    if "text" in columns.chosen:
        return True
    # Even rows under a short last cell are `text, label`, not sentences with a comma each.
    is_table = any(_is_even(rows) and rows[0][-1].strip().isalnum() for rows in splits)
    return not is_table and not _NAME.fullmatch(samples[0][0][0].strip())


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
            if dialect.has_spaces:
                cells = [cell.lstrip(" ") for cell in cells]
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
    cells = next(
        csv.reader(
            lines, delimiter=dialect.separator, skipinitialspace=dialect.has_spaces, strict=True
        )
    )
    if dialect.is_ours:
        return [cell.removeprefix("'") if FORMULA.match(cell) else cell for cell in cells]
    # Exporters write ="010…" to keep a leading zero in Excel.
    return [text[1] if (text := _FORCED_TEXT.fullmatch(cell)) else cell for cell in cells]
