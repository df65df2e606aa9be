"""Any file as blocks of JSON objects with standard field names, in bytes."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from sokuri.errors import SokuriError
from sokuri.files.columns import Columns
from sokuri.files.formats import format_of, parse
from sokuri.files.json_documents import read_documents
from sokuri.files.rows import Fault, Place, error_at
from sokuri.files.source import Source

_BLOCK_ROWS = 2000
_BLOCK_BYTES = 1 << 20
_SAMPLE_ROWS = 50


@dataclass
class Block:
    """Consecutive data rows. A row with a fault has an empty value, so it keeps its position."""

    values: list[bytes]
    places: Sequence[Place]
    faults: dict[int, str] = field(default_factory=dict)
    originals: list[bytes] | None = None
    """The JSON as it was written, if `values` had standard names added."""


def read_values(source: Source, columns: Columns, form: str | None = None) -> Iterator[Block]:
    """JSON Lines with standard names pass through unparsed."""
    form = form or format_of(source)
    if form == "jsonl":
        return _with_standard_names(source.name, _json_lines(source), columns)
    if form == "json":
        return _with_standard_names(source.name, _blocks(source, read_documents(source)), columns)
    return _blocks(source, parse(source, form, columns))


def as_object(value: bytes) -> dict[str, Any] | None:
    """None if it is not a JSON object in UTF-8."""
    try:
        try:
            document = msgspec.json.decode(value)
        except msgspec.DecodeError:  # it refuses half an emoji, which gateways do send
            document = json.loads(value.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None


def as_json(document: dict[str, Any]) -> bytes:
    try:
        return msgspec.json.encode(document)
    except UnicodeError:
        return json.dumps(document).encode()


def _json_lines(source: Source) -> Iterator[Block]:
    for first, lines in source.blocks():
        if all(lines) and not any(map(bytes.isspace, lines)):
            yield Block(lines, range(first, first + len(lines)))
        elif places := [number for number, line in enumerate(lines, first) if line.strip()]:
            yield Block([lines[number - first] for number in places], places)


def _blocks(
    source: Source, rows: Iterable[tuple[Place, dict[str, Any] | bytes | Fault]]
) -> Iterator[Block]:
    places: list[Place] = []
    block, size = Block([], places), 0
    try:
        for place, row in rows:
            if isinstance(row, Fault):
                block.faults[len(places)], row = row.cause, b""
            value = row if isinstance(row, bytes) else as_json(row)
            block.values.append(value)
            places.append(place)
            size += len(value)
            if source.is_drained or len(places) == _BLOCK_ROWS or size > _BLOCK_BYTES:
                yield block
                places = []
                block, size = Block([], places), 0
    except SokuriError:
        yield block  # the rows above the damage are good
        raise
    yield block


def _with_standard_names(name: str, blocks: Iterator[Block], columns: Columns) -> Iterator[Block]:
    renamed: dict[str, str] | None = None
    for block in blocks:
        if renamed is None:
            block = _unwrapped(block, columns)
            renamed = _other_names(name, block, columns)
        if renamed:
            block.originals = block.values
            block.values = [_with_fields(value, renamed) for value in block.values]
        yield block


def _unwrapped(block: Block, columns: Columns) -> Block:
    """The rows of a file that is one object around one list, such as `{"data": [...]}`."""
    document = (as_object(block.values[0]) if len(block.values) == 1 else None) or {}
    outside = {name: value for name, value in document.items() if not isinstance(value, list)}
    lists = [value for value in document.values() if isinstance(value, list)]
    if len(lists) != 1 or not columns.missing(columns.find(_names_in([outside], columns))):
        return block
    if not lists[0] or not isinstance(lists[0][0], dict):
        return block
    return Block([*map(as_json, lists[0])], [f"item {n + 1}" for n in range(len(lists[0]))])


def _other_names(name: str, block: Block, columns: Columns) -> dict[str, str] | None:
    """The fields that the first objects hold under another name. None if there is no object."""
    documents = [
        document for value in block.values[:_SAMPLE_ROWS] if (document := as_object(value))
    ]
    if not documents:
        return None
    names = _names_in(documents, columns)
    found = columns.find(names)
    if columns.missing(found):
        raise error_at(name, block.places[0], columns.complaint(names, "field") + ".")
    return {wanted: path for wanted, path in found.items() if wanted != path}


def _names_in(documents: list[dict[str, Any]], columns: Columns) -> list[str]:
    """Their keys, and those of the dotted paths that lead somewhere."""
    paths = [*columns.chosen.values(), *columns.preferred.values()]
    found = [path for path in paths if any(_at(one, path) is not None for one in documents)]
    return list(dict.fromkeys([*(key for one in documents for key in one), *found]))


def _with_fields(value: bytes, renamed: dict[str, str]) -> bytes:
    document = as_object(value)
    if document is None:
        return value  # the decoder names its fault
    found = {wanted: _at(document, path) for wanted, path in renamed.items()}
    present = {k: v for k, v in found.items() if v is not None or renamed[k] in document}
    return as_json(document | present)


def _at(document: Any, path: str) -> Any:
    if path in document:
        return document[path]
    for step in path.split("."):
        document = document.get(step) if isinstance(document, dict) else None
    return document
