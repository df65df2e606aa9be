"""Records of the spelling corrector and the pair miner."""

from typing import Literal

from msgspec import Struct

from sokuri_schemas.message import Id, Message


class Chat(Message, gc=False):
    """One chat bubble. With no `conversation`, the Kafka record's key names it."""

    conversation: str | None = None
    speaker: str | None = None


class Edit(Struct, frozen=True, gc=False):
    """Replace `original`, code points `start` to `end` of the uncorrected text."""

    start: int
    end: int
    replacement: str
    kind: str
    confidence: float
    original: str = ""


class Correction(Chat, gc=False):
    """A chat bubble whose `text` is corrected. Edits are in order and never overlap."""

    edits: tuple[Edit, ...] = ()
    model: str = ""


class Pair(Struct, gc=False):
    """A query and its response, with personal details masked."""

    id: str
    query: str
    response: str
    query_id: Id | None
    response_id: Id | None
    score: float
    model: str


class Decision(Struct, gc=False):
    """What a person made of the pair `id`, with any edits. Null takes a decision back."""

    id: str
    decision: Literal["accept", "reject"] | None
    query: str
    response: str
