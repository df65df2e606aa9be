"""The records that Sokuri reads and writes, their limits, and how bytes become them."""

from sokuri_schemas.chat import Chat, Correction, Edit, Pair
from sokuri_schemas.decoding import BadRecord, Decoder, Fields
from sokuri_schemas.message import Id, Message
from sokuri_schemas.sms import HAM, Label, Sms, Verdict

__all__ = [
    "HAM",
    "BadRecord",
    "Chat",
    "Correction",
    "Decoder",
    "Edit",
    "Fields",
    "Id",
    "Label",
    "Message",
    "Pair",
    "Sms",
    "Verdict",
]
