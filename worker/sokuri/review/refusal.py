"""Why the page's server would not do what it was asked."""

from typing import Literal

Cause = Literal[
    "token", "foreign", "invalid", "stale", "released", "gone", "full", "no_model", "unavailable"
]

_STATUS: dict[Cause, int] = {
    "token": 401,
    "foreign": 403,
    "invalid": 400,
    "no_model": 503,
    "unavailable": 503,
}
_CONFLICT = 409


class Refusal(Exception):
    """The page words `cause` in the reader's language. The text is for other clients."""

    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause
        self.status = _STATUS.get(cause, _CONFLICT)
