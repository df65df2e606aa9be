"""How sure a stage must be to block: surer than it is about legitimate messages it never saw."""

from typing import NamedTuple

import numpy as np

from sokuri_pipelines.spam.bags import Bags, Flags, Floats
from sokuri_pipelines.spam.calibration import Beliefs

WHOLE, EXCERPT = 0, 1

_FALSE_POSITIVES = 0.002
"""The share of held-out ham that a stage may block at training."""
_LOWEST = 1.5
"""In log-odds: a risk of 0.82."""
_CLEARANCE = 1.0
"""How far a threshold stays above guarded ham, for the like messages that score a little higher."""


class Guard(NamedTuple):
    """Held-out ham, kept as hashed features, and the thresholds that training found for it."""

    bags: Bags
    floors: Floats
    """(stages, 2): log-odds for a whole text and for an excerpt. No later version goes lower."""

    def thresholds(self, stage: int, beliefs: Beliefs) -> Floats:
        """(2, categories): the log-odds to exceed, given a version's beliefs about the held-out ham.

        Each category has its own, so careless labels in one do not let the others through.
        """
        highest = np.full(len(beliefs.kinds) + 1, -np.inf, np.float32)
        np.maximum.at(highest, beliefs.kind, beliefs.log_odds)
        return np.maximum(self.floors[stage, :, None], highest + np.float32(_CLEARANCE))


def floor(log_odds: Floats, texts: int) -> float:
    """The threshold for a set of held-out ham, of which some `texts` may have no score."""
    ranked = np.sort(log_odds)[::-1]
    return float(ranked[int(_FALSE_POSITIVES * texts) :].max(initial=_LOWEST))


def is_clear(log_odds: Floats, threshold: float) -> Flags:
    """Whether ham is far enough under a threshold to guard it without raising it at once."""
    return log_odds + _CLEARANCE <= threshold
