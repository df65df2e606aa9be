"""How commands print: JSON Lines for a pipe, tables for a person, CSV for Excel.

printer = Printer(Column("id", 8), Column("text"), Column("edits", 20, lambda c: len(c.edits)))
for batch in batches:
    printer.print(batch)
"""

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Controls start escape codes, and direction marks can make one row pass for another.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMBER = re.compile(r"[-+−]?[\d,.]+\s?[%x×]?|[-–]?")
_GAP = "  "
_NARROWEST = 10


def printable(text: str) -> str:
    """`text` on one line, with nothing that a terminal would obey."""
    return _UNSAFE.sub(lambda found: {"\n": "↵", "\t": " ", "\r": ""}.get(found[0], "�"), text)


@dataclass(frozen=True)
class Column:
    """A column of the terminal's table. Those with no `width` share the rest of the screen.

    It shows `value(record)`, or else the record's field that is named like the column.
    """

    title: str
    width: int | None = None
    value: Callable[[Any], object] | None = None

    def of(self, record: Any) -> object:
        if self.value:
            return self.value(record)
        if isinstance(record, Mapping):
            return record.get(self.title)
        return getattr(record, self.title)


class Printer:
    """Prints records (msgspec structs or dicts) as they come: a table on a terminal, else JSON."""

    def __init__(self, *columns: Column) -> None:
        import msgspec

        self.is_table = bool(columns) and sys.stdout.isatty()
        self._columns = columns
        self._widths: list[int] = []
        self._encode_lines = msgspec.json.Encoder().encode_lines

    def print(self, records: Sequence[Any], beside: Sequence[Any] | None = None) -> None:
        """With others `beside` them, such as the inputs, each column gets `(record, other)`."""
        if not self.is_table:
            sys.stdout.buffer.write(self._as_json_lines(records))
        elif records:
            if not self._widths:
                self._print_header()
            for record in records if beside is None else zip(records, beside, strict=True):
                self._print_row([_shown(column.of(record)) for column in self._columns])
        sys.stdout.flush()

    def _as_json_lines(self, records: Sequence[Any]) -> bytes:
        try:
            return self._encode_lines(records)
        except UnicodeError:  # half an emoji, in a column that was carried along
            from sokuri.files.values import as_json

            return b"".join(as_json(record) + b"\n" for record in records)

    def _print_header(self) -> None:
        import shutil

        fixed = [max(c.width, len(c.title)) if c.width else 0 for c in self._columns]
        spare = shutil.get_terminal_size().columns - sum(fixed) - len(_GAP) * (len(fixed) - 1)
        self._widths = [width or max(_NARROWEST, spare // fixed.count(0)) for width in fixed]
        self._print_row([column.title for column in self._columns])
        self._print_row(["─" * width for width in self._widths])

    def _print_row(self, cells: Sequence[str]) -> None:
        from itertools import zip_longest

        from rich.cells import chop_cells, set_cell_size

        for line in zip_longest(*map(chop_cells, cells, self._widths), fillvalue=""):
            _write(_GAP.join(map(set_cell_size, line, self._widths)))


def print_report(header: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """A plain table, the same in a pipe and on a terminal. A float gets three decimals."""
    from rich.cells import cell_len

    body = [[_shown(cell) for cell in row] for row in rows]
    columns = []
    for name, *cells in zip(map(printable, header), *body, strict=True):
        width = max(map(cell_len, [name, *cells]))
        is_numeric = all(map(_NUMBER.fullmatch, cells))
        gaps = [(cell, " " * (width - cell_len(cell))) for cell in [name, "-" * width, *cells]]
        columns.append([gap + cell if is_numeric else cell + gap for cell, gap in gaps])
    if title:
        _write(printable(title))
    for line in zip(*columns, strict=True):
        _write(_GAP.join(line))
    _write("")


def write_csv(path: Path | None, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """CSV that is safe to open in Excel, to `path` or else to standard output."""
    from sokuri.files import csv_writer

    if path is not None and str(path) != "-":
        with path.open("wb") as file:
            csv_writer.write_csv(file, header, rows)
        return
    if sys.stdout.isatty():
        rows = ([printable(c) if isinstance(c, str) else c for c in row] for row in rows)
    csv_writer.write_csv(sys.stdout.buffer, header, rows)
    sys.stdout.flush()


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list | tuple):
        return ", ".join(map(_shown, value))
    return "" if value is None else printable(str(value))


def _write(line: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a CP949 terminal has no emoji
    print(line.rstrip().encode(encoding, "replace").decode(encoding))
