"""Rows of cells, from CSV or a spreadsheet, as objects with standard names."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from sokuri.files.columns import Columns, option_for
from sokuri.files.rows import Fault, Parsed, Place, error_at
from sokuri.files.source import Source
from sokuri.files.timestamps import TIME, AmbiguousDate, to_iso

Cells = Iterator[tuple[Place, list[str] | Fault]]

HEADER_WITHIN = 20
"""Rows in which a header is looked for. What stands above it is a title."""

_MOBILE_WITHOUT_ZERO = re.compile(r"10\d{8}")
_ROUNDED = re.compile(r"\d(?:\.\d{1,5})?E\+\d\d")
_TIME = re.compile(TIME)
_CLOCK_NAMES = ("time", "시간", "시각", "수신시간", "수신시각", "발신시간", "발송시간")


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def header_index(rows: Sequence[Sequence[str]], columns: Columns) -> int | None:
    """Which of a table's first rows names every field that is needed."""
    if positions(columns):
        return None
    for index, cells in enumerate(rows[:HEADER_WITHIN]):
        if columns.missing(columns.find(cells)) is not None:
            continue
        # A title can be the one word "메시지", with the real header under it.
        below = rows[index + 1 : index + 4]
        if filled(cells) > 1 or not any(_is_wide_header(row, columns) for row in below):
            return index
    return None


def _is_wide_header(cells: Sequence[str], columns: Columns) -> bool:
    return filled(cells) > 1 and columns.missing(columns.find(cells)) is None


def positions(columns: Columns) -> dict[str, int]:
    """The fields that options gave by number, which says that the table has no header."""
    numbers = {name: columns.chosen.get(name, "") for name in columns.fields}
    return {name: int(n) - 1 for name, n in numbers.items() if re.fullmatch(r"[1-9]\d{0,2}", n)}


def first_rows(cells: Cells, columns: Columns, source: Source) -> tuple[list[list[str]], Cells]:
    """Enough rows to find the header in, and all the rows that are not blank."""
    cells = (row for row in cells if isinstance(row[1], Fault) or "".join(row[1]).strip())
    seen, sample = [], []
    for place, row in cells:
        seen.append((place, row))
        sample.append([] if isinstance(row, Fault) else row)
        if len(sample) == HEADER_WITHIN or _is_wide_header(sample[-1], columns):
            break
        if source.is_drained and header_index(sample, columns) is not None:
            break
    return sample, chain(seen, cells)


def read_table(name: str, sample: list[list[str]], cells: Cells, columns: Columns) -> Parsed:
    """`sample` holds the first of `cells`, as `first_rows` gives them."""
    if not sample:
        return
    index = header_index(sample, columns)
    if index is None:
        header, names = None, _names_by_position(sample, columns)
        if names is None:
            raise _no_header(name, sample, cells, columns)
    else:
        for _ in range(index + 1):
            place, _ = next(cells)
        header = sample[index]
        names = _names_from(header, columns)
        if twice := next((n for n in columns.required if f"{n} (2)" in names), None):
            raise error_at(name, place, f'two columns are named "{twice}". Rename one')
    clock = next((n for n in names if n.strip().casefold() in _CLOCK_NAMES), None)
    for place, row in cells:
        if isinstance(row, Fault):
            yield place, row
        elif row != header:  # files joined with `cat` repeat it
            yield place, _as_object(row, names, clock, columns)


def _names_from(header: list[str], columns: Columns) -> list[str]:
    standard = {name: wanted for wanted, name in columns.find(header).items()}
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = standard.get(cell) or cell.strip() or f"column {number}"
        if name in columns.fields and cell not in standard:
            name += " (unused)"
        if name in names:
            name += " (2)" if f"{name} (2)" not in names else f" (column {number})"
        names[name] = None
    return list(names)


def _names_by_position(sample: list[list[str]], columns: Columns) -> list[str] | None:
    where = positions(columns)
    widths = [len(row) for row in sample]
    width = max(widths, key=widths.count)
    if not where and columns.header_optional and not columns.find(sample[0]):
        where = {name: index for index, name in enumerate(columns.fields)}
        width = len(where)
    if columns.missing(where) is not None:
        return None
    at = {index: name for name, index in where.items()}
    return [at.get(index, f"column {index + 1}") for index in range(max(width, max(at) + 1))]


def _no_header(name: str, sample: list[list[str]], cells: Cells, columns: Columns) -> Exception:
    likeliest = max(sample, key=lambda row: (len(columns.find(row)), min(filled(row), 2)))
    place, row = next(row for index, row in enumerate(cells) if sample[index] is likeliest)
    if isinstance(row, Fault):
        return error_at(name, place, row.cause)
    numbers = " ".join(option_for(wanted, "NUMBER") for wanted in columns.required)
    hint = "" if columns.find(row) else f", or {numbers} if there is no header"
    return error_at(name, place, f"{columns.complaint(row)}{hint}.")


def _as_object(
    cells: list[str], names: list[str], clock: str | None, columns: Columns
) -> dict[str, Any] | Fault:
    if len(cells) > len(names) and filled(cells[len(names) :]):
        return Fault(
            f"{len(cells)} cells for {len(names)} columns. Quote a text that holds the separator"
        )
    row = {name: cell for name, cell in zip(names, cells, strict=False) if cell or name == "text"}
    for name in columns.fields:
        if name in row and name not in ("text", "query", "response", "wrong", "right"):
            row[name] = row[name].strip()
        if name != "text" and not row.get(name, "").strip():
            row.pop(name, None)
        if name not in row and name in columns.required:
            return Fault(f'the "{name}" cell is empty')
    return _undo_excel(row, clock, columns)


def _undo_excel(row: dict[str, str], clock: str | None, columns: Columns) -> dict[str, str] | Fault:
    if "sender" in row and _MOBILE_WITHOUT_ZERO.fullmatch(row["sender"]):
        row["sender"] = "0" + row["sender"]
    if "id" in row and _ROUNDED.fullmatch(row["id"]):
        return Fault(f"a spreadsheet rounded the id to {row['id']}. Save that column as text")
    if "timestamp" in row:
        written = row["timestamp"]
        if clock in row and _TIME.fullmatch(row[clock].strip()):
            day = written.removesuffix("T00:00:00")
            written = written if ":" in day else f"{day} {row[clock].strip()}"
        try:
            row["timestamp"] = to_iso(written)
        except AmbiguousDate as error:
            if "conversation" in columns.fields:  # only a chat's result depends on the time
                return Fault(str(error))
    return row
