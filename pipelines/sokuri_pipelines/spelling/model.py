"""Everything that the corrector learns from a corpus and a graph."""

from dataclasses import dataclass
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from sokuri_pipelines.model_file import Arrays, StoredModel
from sokuri_pipelines.spelling import candidates, fingerprints, judge, spacing
from sokuri_pipelines.spelling.candidates import Statistics
from sokuri_pipelines.spelling.confusion import Pair
from sokuri_pipelines.spelling.contexts import Contexts
from sokuri_pipelines.spelling.network import Network
from sokuri_pipelines.spelling.rewrites import WIDTH, Kind, Rewrites
from sokuri_pipelines.spelling.similarity import Similarity

_NETWORKS = {
    "screen": candidates.FEATURES,
    "for_pairs": len(judge.PAIR_FEATURES),
    "for_others": judge.FEATURES,
    "spacer": spacing.FEATURES,
}
_REWRITE_TYPES = ("u2", "u2", "u1", "f4", "u1", "i4")


@dataclass(frozen=True, eq=False)
class SpellingModel(StoredModel):
    """It holds single lemmas and hashed counts, but no sentence."""

    kind = "spell"
    compression = 12

    rewrites: Rewrites
    statistics: Statistics
    contexts: Contexts
    screen: Network
    for_pairs: Network
    for_others: Network
    spacer: Network

    @property
    def pairs(self) -> list[Pair]:
        """The confusable words that a rewrite's `contrast` numbers, from 1."""
        return self.contexts.pairs

    @property
    def similarity(self) -> Similarity:
        return self.contexts.similarity

    def to_parts(self) -> tuple[dict[str, Any], Arrays]:
        arrays = {
            **fingerprints.packed("syllables", self.statistics.syllables),
            **fingerprints.packed("words", self.statistics.words),
            "cues": self.statistics.cues,
            "contexts": self.contexts.weights,
            "word_vectors": self.similarity.word_vectors,
            "node_vectors": self.similarity.node_vectors,
            "first_nodes": self.similarity.first_nodes,
        }
        arrays |= {f"rewrites.{part}": array for part, array in self.rewrites._asdict().items()}
        for name in _NETWORKS:
            arrays |= {f"{name}.{n}": layer for n, layer in enumerate(getattr(self, name).layers)}
        return {"pairs": self.pairs, "lemmas": self.similarity.lemmas}, arrays

    @classmethod
    def from_parts(cls, meta: dict[str, Any], arrays: Arrays) -> Self:
        def array(name: str, dtype: str) -> NDArray[Any]:
            if arrays[name].dtype != dtype:
                raise ValueError(f"{name} has the wrong type")
            return arrays[name]

        pairs = msgspec.convert(meta["pairs"], list[Pair])
        parts = zip(Rewrites._fields, _REWRITE_TYPES, strict=True)
        rewrites = Rewrites._make(array(f"rewrites.{part}", dtype) for part, dtype in parts)
        _check(rewrites, len(pairs))
        networks = {}
        for name, inputs in _NETWORKS.items():
            depth = sum(key.startswith(f"{name}.") for key in arrays)
            networks[name] = Network(tuple(array(f"{name}.{n}", "f4") for n in range(depth)))
            networks[name].check(inputs)
        if arrays["cues"].ndim != 1 or not arrays["cues"].size:
            raise ValueError("there are no weights for the cues")
        tables = (fingerprints.unpacked(name, arrays) for name in ("syllables", "words"))
        statistics = Statistics(next(tables), next(tables), array("cues", "i1"))
        similarity = Similarity(
            msgspec.convert(meta["lemmas"], list[str]),
            array("word_vectors", "i1"),
            array("node_vectors", "i1"),
            array("first_nodes", "i8"),
        )
        contexts = Contexts(similarity, pairs, array("contexts", "i1"))
        return cls(rewrites, statistics, contexts, **networks)


def _check(rewrites: Rewrites, pairs: int) -> None:
    count = rewrites.kind.size
    if [field.shape for field in rewrites] != [(WIDTH, count)] * 2 + [(count,)] * 4:
        raise ValueError("the columns of the rewrites differ in length")
    is_surrogate = rewrites.right >> 11 == 0xD800 >> 11
    if (
        (rewrites.kind > max(Kind)).any()
        or (np.abs(rewrites.contrast.astype(np.int64)) > pairs).any()
        or not (rewrites.right[0].all() and np.isfinite(rewrites.cost).all())
        or is_surrogate.any()
    ):
        raise ValueError("a rewrite is out of range")
