"""How sure a stage must be to block: surer than it is about legitimate messages it never saw.

Each category has its own threshold. Smishing imitates real notices and needs a high one; no notice
looks like gambling. It also means that careless labels in one category let no other through.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sokuri_pipelines.spam.bags import Bags, Floats, Ints
from sokuri_pipelines.spam.calibration import Beliefs
from sokuri_pipelines.spam.stages import StageName

BAYES, ELLA, EXCERPT = range(3)
"""What may block a text: either stage reading all of it, or ELLA reading an excerpt."""

_FALSE_POSITIVES = 0.0001
"""The share of held-out ham that each threshold may block at training."""
_LOWEST = 2.0
"""In log-odds: a risk of 0.88."""
_CLEARANCE = 1.0
"""How far a threshold stays above guarded ham, for the like messages that score a little higher."""


_MOST_STRETCHES = 10_000

Judge = Callable[[StageName, Bags], Beliefs]


class Guard(NamedTuple):
    """Held-out ham as hashed features, and the thresholds that training found."""

    texts: Bags
    stretches: Bags
    """Overlapping parts of the texts, which stand for their excerpts"""
    floors: Floats
    """(3, categories), in log-odds. No later version goes lower."""

    def thresholds(self, judge: Judge) -> Floats:
        """(3, categories): the floors, raised clear of what a version believes of the ham."""
        raised = self.floors.copy()
        for row, ham in zip(raised, self._beliefs(judge), strict=True):
            np.maximum.at(row, ham.kind, ham.log_odds + np.float32(_CLEARANCE))
        return raised

    def settled(self, judge: Judge) -> "Guard":
        """Without the ham that would raise the floors at once, which have allowed for it."""
        bayes, ella, excerpt = (
            ham.log_odds + np.float32(_CLEARANCE) <= row[ham.kind]
            for row, ham in zip(self.floors, self._beliefs(judge), strict=True)
        )
        texts = self.texts.take(np.flatnonzero(bayes & ella))
        return Guard(
            texts, self.stretches.take(np.flatnonzero(excerpt)[:_MOST_STRETCHES]), self.floors
        )

    def _beliefs(self, judge: Judge) -> tuple[Beliefs, Beliefs, Beliefs]:
        return judge("nb", self.texts), judge("ella", self.texts), judge("ella", self.stretches)

    def widened(self, more: int) -> "Guard":
        """With floors for more categories, which no cross-validation has vouched for."""
        cautious = self.floors.min(axis=1, keepdims=True) + np.float32(_CLEARANCE)
        return self._replace(floors=np.hstack([self.floors, cautious.repeat(more, axis=1)]))

    def keeping(self, categories: Ints) -> "Guard":
        return self._replace(floors=self.floors.take(categories, axis=1))


def floor(ham: Beliefs, ham_texts: int, spam_texts: int) -> Floats:
    """(categories,): from beliefs about held-out ham, in training on so many texts of each."""
    # Calibration learns the training set's odds, and live traffic is never mostly spam.
    lowest = _LOWEST + max(np.log(spam_texts / ham_texts), 0)
    allowed = int(_FALSE_POSITIVES * ham_texts)
    ranked = (np.sort(ham.log_odds[ham.kind == kind])[::-1] for kind in range(len(ham.kinds) + 1))
    return np.array([each[allowed:].max(initial=lowest) for each in ranked], np.float32)
