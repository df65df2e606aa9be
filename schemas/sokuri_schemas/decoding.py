"""Bytes to records: one fast attempt, then a careful one that forgives or names the fault."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Generic, Literal, NoReturn, TypeVar

import msgspec
from msgspec import Raw

from sokuri_schemas import limits
from sokuri_schemas.message import Id, Message
from sokuri_schemas.sms import Label

R = TypeVar("R", bound=Message | Label)

Reason = Literal[
    "empty",
    "not_utf8",
    "not_json",
    "no_text",
    "bad_label",
    "too_large",
    "too_long",
    "too_deep",
    "pipeline_error",
]

_SURROGATE = re.compile("[\ud800-\udfff]")
_ALL_BUT_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^\[\]{}"]++', re.DOTALL)
_MISSING = object()


class BadRecord(Exception):
    """Why a record cannot be used. Its text never quotes the record, so it is safe to log."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


@dataclass(frozen=True)
class Fields:
    """Where each field is in the input; a dot reaches into an object (`payload.text`).

    With `plain`, the whole value is the text.
    """

    text: str = "text"
    id: str = "id"
    timestamp: str = "timestamp"
    sender: str = "sender"
    conversation: str = "conversation"
    speaker: str = "speaker"
    plain: bool = False


class Decoder(Generic[R]):
    """Reads records of one type. An unreadable optional field is dropped, never the record.

    >>> from sokuri_schemas import Sms
    >>> good, bad = Decoder(Sms).decode_many([b'{"text": "hi"}', b"[1]"], lambda row: row + 1)
    >>> good[0].text, good[0].id, bad[1].reason
    ('hi', 1, 'not_json')
    """

    def __init__(self, record: type[R], fields: Fields | None = None) -> None:
        self._record = record
        self._fields = fields or Fields()
        self._is_standard = self._fields == Fields()
        self._fast = msgspec.json.Decoder(record).decode

    def decode_many(
        self, values: Sequence[bytes | None], default_id: Callable[[int], Id]
    ) -> tuple[list[R], dict[int, BadRecord]]:
        """The readable records in order, and the fault of each other one by its position."""
        records: list[R] = []
        faults: dict[int, BadRecord] = {}
        fast, has_id = self._fast, issubclass(self._record, Message)
        for position, value in enumerate(values):
            record: Any = None
            # A value this short cannot pass a limit on length, which spares checking them.
            if self._is_standard and value and len(value) <= limits.TEXT_CHARACTERS:
                try:
                    record = fast(value)
                except (ValueError, RecursionError, msgspec.DecodeError):
                    record = None
            try:
                if record is None or value is None or not _is_tame(value, record.text):
                    record = self._decode_carefully(value)
                elif has_id:
                    record.message = Raw(value)
            except BadRecord as fault:
                faults[position] = fault.with_traceback(None)
                continue
            if has_id and record.id is None:
                record.id = default_id(position)
            records.append(record)
        return records, faults

    def _decode_carefully(self, value: bytes | None) -> R:
        source = _as_text(value)
        if self._fields.plain and issubclass(self._record, Message):
            source = msgspec.json.encode({"text": source}).decode()
            fields = Fields()
        else:
            fields = self._fields if issubclass(self._record, Message) else Fields()
        document = _as_object(source)
        text = _text_of(document, fields.text)
        if issubclass(self._record, Label):
            return self._record(text, _label_of(document))
        record: Any = self._record(text)
        record.message = Raw(source.encode())
        for field in msgspec.structs.fields(self._record):
            if field.name not in ("text", "message"):
                found = _find(document, getattr(fields, field.name, field.name))
                setattr(record, field.name, _coerced(found, field.type, field.default))
        return record  # type: ignore[no-any-return]


def _is_tame(value: bytes, text: str) -> bool:
    """msgspec checks neither the depth nor the encoding of the fields that it skips."""
    try:
        value.decode()
    except UnicodeDecodeError:
        return False
    return value.count(b"[") + value.count(b"{") <= limits.NESTING


def _as_text(value: bytes | None) -> str:
    if value is None:
        raise BadRecord("empty", "the record has no value (a tombstone)")
    if len(value) > limits.RECORD_BYTES:
        raise BadRecord("too_large", f"{len(value):,} bytes; the limit is {limits.RECORD_BYTES:,}")
    try:
        return value.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadRecord("not_utf8", f"not UTF-8 at byte {error.start}; is it CP949?") from None


def _as_object(source: str) -> dict[str, Any]:
    if not source.strip():
        raise BadRecord("empty", "the record's value is empty")
    if source.startswith("\0"):
        raise BadRecord("not_json", "not JSON; it starts like a schema registry's binary framing")
    steps = (1 if mark in "[{" else -1 for mark in _ALL_BUT_BRACKETS.sub("", source))
    if any(depth > limits.NESTING for depth in accumulate(steps)):
        raise BadRecord("too_deep", f"JSON nested deeper than the limit of {limits.NESTING}")
    try:
        document = json.loads(source, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        raise BadRecord("not_json", f"not JSON: {error.msg} (character {error.pos})") from None
    except ValueError:
        raise BadRecord("not_json", "not JSON: it holds NaN, Infinity or a huge number") from None
    if not isinstance(document, dict):
        raise BadRecord("not_json", "not a JSON object")
    return document


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(name)


def _find(document: Any, path: str) -> Any:
    if path in document:
        return document[path]
    for step in path.split("."):
        document = document.get(step, _MISSING) if isinstance(document, dict) else _MISSING
    return document


def _text_of(document: dict[str, Any], path: str) -> str:
    text = _find(document, path)
    if text is _MISSING:
        raise BadRecord("no_text", f'no "{path}" field; set SOKURI_FIELDS__TEXT to its name')
    if not isinstance(text, str):
        raise BadRecord("no_text", f'"{path}" is not a string')
    if len(text) > limits.TEXT_CHARACTERS:
        detail = f"{len(text):,} characters of text; the limit is {limits.TEXT_CHARACTERS:,}"
        raise BadRecord("too_long", detail)
    return _whole(text)


def _label_of(document: dict[str, Any]) -> str | None:
    label = document.get("label", _MISSING)
    if label is None:
        return None
    if type(label) not in (str, int):
        raise BadRecord("bad_label", '"label" must be a category name, or null to take one back')
    try:
        return Label("", str(label)).label
    except ValueError as error:
        raise BadRecord("bad_label", str(error)) from None


def _coerced(found: Any, expected: Any, default: Any) -> Any:
    """`found` as the expected type. Numbers may stand for names, as phone numbers often do."""
    if isinstance(found, str):
        found = _whole(found)
    for candidate in (found, str(found)) if type(found) in (int, float) else (found,):
        try:
            return msgspec.convert(candidate, expected)
        except (msgspec.ValidationError, UnicodeError):
            continue
    return default


def _whole(text: str) -> str:
    """Gateways cut texts inside an emoji; the half that is left becomes U+FFFD."""
    return _SURROGATE.sub("\ufffd", text)
