"""Records of the spam filter."""

import re
import unicodedata
from typing import Literal

from msgspec import Raw, Struct

from sokuri_schemas import limits
from sokuri_schemas.message import Id, Message

HAM = "ham"
_NAMES_FOR_HAM = {
    *(HAM, "normal", "nonspam", "notspam", "legitimate", "0", "0.0", "no", "n", "false", "x"),
    *("정상", "일반", "비스팸", "스팸아님", "아님", "아니오", "아니요"),
    *(kind + noun for kind in ("정상", "일반") for noun in ("문자", "메시지", "메세지")),
}

Action = Literal["pass", "review", "block"]
Stage = Literal["nb", "ella", "rule", "label"]


class Sms(Message, gc=False):
    """A message to filter. Other fields are carried along in the verdict's `message`."""

    sender: str | None = None


class Label(Struct, gc=False):
    """What a person says a text is: `ham`, any category name, or null to take a label back."""

    text: str
    label: str | None

    def __post_init__(self) -> None:
        if self.label is not None:
            self.label = category_name(self.label)


class Verdict(Struct, gc=False):
    """What to do with a message, and why. `spam_probability` is 1 − P(ham)."""

    id: Id | None
    action: Action
    category: str
    spam_probability: float
    stage: Stage
    reasons: tuple[str, ...]
    model: str
    message: Raw


class Release(Verdict, gc=False):
    """The second verdict on a message that was blocked by mistake, and then let through."""

    released: Literal[True] = True


def category_name(written: str) -> str:
    """The one spelling of a category. Raises ValueError for a name that cannot be one.

    >>> category_name(" Loan "), category_name("정상")
    ('loan', 'ham')
    """
    name = unicodedata.normalize("NFC", written).strip().casefold()
    if not 0 < len(name) <= limits.CATEGORY_CHARACTERS or not name.isprintable():
        raise ValueError(f"a label is 1 to {limits.CATEGORY_CHARACTERS} printable characters")
    # A slip here would start a kind of spam made of legitimate messages.
    bare = re.sub(r"[ _-]|\.$", "", unicodedata.normalize("NFKC", name))
    return HAM if bare in _NAMES_FOR_HAM else name
