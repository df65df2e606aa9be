"""Excel workbooks: every visible sheet that has the wanted columns."""

import re
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, time
from typing import IO, Any

from sokuri.errors import SokuriError
from sokuri.files.columns import Columns
from sokuri.files.rows import Parsed
from sokuri.files.source import Source
from sokuri.files.tables import Cells, first_rows, header_index, read_table

WORKBOOK_BYTES = 1_000_000_000
"""Unpacked. A workbook's distinct strings are held in memory."""

_ZERO_PADDED = re.compile(r'0[0#\\\-" ]+')
_ESCAPED = re.compile(r"_x(00[01][0-9A-F])_")


def read_workbook(source: Source, columns: Columns) -> Parsed:
    # A zip's index is at its end, and a pipe cannot seek.
    with tempfile.TemporaryFile() as copy:
        for chunk in source.binary:
            copy.write(chunk)
            _check_size(source.name, copy.tell())
        sheets = _visible_sheets(source.name, copy)
        tables = [
            first_rows(_cells(source.name, sheet, is_alone=len(sheets) == 1), columns, source)
            for sheet in sheets
        ]
        tables = [table for table in tables if table[0]]
        headed = [table for table in tables if header_index(table[0], columns) is not None]
        for sample, cells in headed or tables:
            yield from read_table(source.name, sample, cells, columns)


def _check_size(name: str, size: int) -> None:
    if size > WORKBOOK_BYTES:
        raise SokuriError(f"{name}: larger than {WORKBOOK_BYTES:,} bytes unpacked. Save it as CSV")


def _visible_sheets(name: str, file: IO[bytes]) -> list[Any]:
    import openpyxl

    # It warns of styles and extensions that it skips, none of which hold values.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        members = zipfile.ZipFile(file).infolist()
        _check_size(name, sum(member.file_size for member in members))
        if not any(member.filename.startswith("xl/") for member in members):
            raise SokuriError(f"{name}: a zip archive, not an .xlsx workbook. Unpack it first")
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    except SokuriError:
        raise
    except Exception:  # openpyxl lets out whatever its zip and XML parsers raise
        raise _damaged(name) from None
    return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _damaged(name: str) -> SokuriError:
    return SokuriError(f"{name}: the workbook is damaged or cut short")


def _cells(name: str, sheet: Any, is_alone: bool) -> Cells:
    sheet.reset_dimensions()  # some exporters state too small a range, which would hide rows
    prefix = "" if is_alone else f"sheet {sheet.title!r} "
    rows: Iterator[Any] = sheet.iter_rows()
    try:
        for number, row in enumerate(rows, 1):
            yield f"{prefix}row {number}", [_as_shown(cell) for cell in row]
    except Exception:
        raise _damaged(name) from None


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        value = _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value)
        return str(value.replace("\r\n", "\n"))
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and float(value).is_integer():
        is_padded = _ZERO_PADDED.fullmatch(cell.number_format)
        return str(int(value)).zfill(cell.number_format.count("0") if is_padded else 0)
    return str(value)
