"""The bodies that the page posts, with their limits."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from sokuri.review.spam_queue import MOST_TEXTS
from sokuri_schemas import limits

_Text = Annotated[str, Meta(max_length=limits.TEXT_CHARACTERS, pattern=r"\S")]
_Receipt = Annotated[dict[str, int], Meta(min_length=1, max_length=MOST_TEXTS)]


class _Request(Struct, forbid_unknown_fields=True):
    pass


class Page(_Request):
    start: Annotated[int, Meta(ge=0, le=10**9)] = 0


class Status(_Request):
    receipts: Annotated[tuple[_Receipt, ...], Meta(max_length=50)] = ()


class Labelling(_Request):
    keys: Annotated[frozenset[str], Meta(min_length=1, max_length=MOST_TEXTS)]
    label: str


class Undo(_Request):
    receipt: _Receipt


class Search(_Request):
    words: Annotated[str, Meta(max_length=500)] = ""


class Releasing(_Request):
    identity: str
    seen_label: str | None = None


class Deciding(_Request):
    """`query` and `response` are given only if they were edited."""

    id: str
    decision: Literal["accept", "reject"]
    query: _Text | None = None
    response: _Text | None = None


class Trial(_Request):
    text: _Text
