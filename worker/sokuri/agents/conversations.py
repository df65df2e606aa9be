"""Which conversation a chat record belongs to."""

from typing import TypeVar

from sokuri.runtime.agent import Batch
from sokuri_schemas import Chat

C = TypeVar("C", bound=Chat)


def name_conversations(batch: Batch[C]) -> None:
    """The record's own `conversation`, else its key. With neither it belongs to none."""
    for chat, source in zip(batch.records, batch.sources, strict=True):
        if not chat.conversation:
            chat.conversation = source.key.decode(errors="backslashreplace") if source.key else None
