"""The agents. Each name is a module here whose `assemble(settings)` makes one process's agents."""

import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sokuri.errors import SokuriError

if TYPE_CHECKING:
    from sokuri.runtime.agent import Agent
    from sokuri.settings import Settings

NAMES = ("spam", "ella", "spell", "pairs")


def chosen(names: Sequence[str] | None) -> list[str]:
    """The agents named on a command line, or else all."""
    if unknown := [name for name in names or () if name not in NAMES]:
        raise SokuriError(f'no agent is called "{unknown[0]}"; choose from {", ".join(NAMES)}')
    return list(dict.fromkeys(names or NAMES))


def assemble(name: str, settings: "Settings") -> "Sequence[Agent[Any]]":
    """Imports only that agent's pipeline, and connects to nothing yet."""
    agents: Sequence[Agent[Any]] = importlib.import_module(f"{__name__}.{name}").assemble(settings)
    return agents
