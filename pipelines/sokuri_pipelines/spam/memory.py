"""The label that each text has now, by fingerprint: nine bytes a label, and no text."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sokuri_pipelines.spam.bags import Ints

UNLABELLED = -1


class Memory(NamedTuple):
    """
    >>> texts = np.array([5, 9], np.uint64)
    >>> Memory.empty().writing(texts, np.array([2, UNLABELLED])).recall(texts).tolist()
    [2, -1]
    """

    fingerprints: NDArray[np.uint64]
    """In ascending order"""
    categories: NDArray[np.uint8]

    @classmethod
    def empty(cls) -> Self:
        return cls(np.empty(0, np.uint64), np.empty(0, np.uint8))

    def recall(self, fingerprints: NDArray[np.uint64]) -> Ints:
        """Each text's category, or UNLABELLED."""
        categories = np.full(len(fingerprints), UNLABELLED)
        if len(self.fingerprints):
            places = self.fingerprints[:-1].searchsorted(fingerprints)
            known = self.fingerprints[places] == fingerprints
            categories[known] = self.categories[places[known]]
        return categories

    def writing(self, fingerprints: NDArray[np.uint64], categories: Ints) -> "Memory":
        """With these distinct texts given these categories; UNLABELLED forgets one."""
        stale = self.fingerprints.searchsorted(fingerprints[self.recall(fingerprints) >= 0])
        kept = np.delete(self.fingerprints, stale)
        fresh = np.flatnonzero(categories != UNLABELLED)
        fresh = fresh[fingerprints[fresh].argsort()]
        places = kept.searchsorted(fingerprints[fresh])
        return Memory(
            np.insert(kept, places, fingerprints[fresh]),
            np.insert(np.delete(self.categories, stale), places, categories[fresh]),
        )
