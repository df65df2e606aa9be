"""The cascade's two classifiers, and how examples change them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from sokuri_pipelines.model_file import Arrays
from sokuri_pipelines.spam import logistic
from sokuri_pipelines.spam.bags import BUCKETS, Bags, Floats, Ints
from sokuri_pipelines.spam.ella import Ella
from sokuri_pipelines.spam.method import Method
from sokuri_pipelines.spam.naive_bayes import NaiveBayes
from sokuri_pipelines.spam.reservoir import Reservoir
from sokuri_pipelines.spam.stored import shaped

StageName = Literal["nb", "ella"]
STAGES: tuple[StageName, StageName] = ("nb", "ella")

_COST = 100.0
_SPARSITY, _RIDGE = 20.0, 1e-4
_EPOCHS = 5


@dataclass(frozen=True)
class Stages:
    """Naive Bayes, and ELLA with one task and one component for each category. Ham is 0."""

    method: Method
    bayes: NaiveBayes
    thetas: NDArray[np.float16]
    """(tasks, d): each task's own best weights"""
    basis: NDArray[np.float16]
    """(k, d)"""
    codes: Floats
    """(tasks, k)"""
    reservoir: Reservoir

    @classmethod
    def fit(cls, method: Method, examples: Reservoir) -> "Stages":
        tasks = examples.duals.shape[1]
        none = examples.take(np.arange(0))
        thetas = np.zeros((tasks, method.dimensions), np.float16)
        blank = cls(
            method, NaiveBayes.empty(tasks), thetas, thetas[:0], np.empty((0, 0), "f4"), none
        )
        return blank.learning(examples, none)

    def scores(self, stage: StageName, bags: Bags) -> Floats:
        """(texts, categories), not yet calibrated."""
        if stage == "nb":
            return self.bayes.scores(bags)
        return self.method.vectors(bags).dot(self.weights)

    @cached_property
    def weights(self) -> Floats:
        """θ = L·s: (d, tasks)"""
        return self.basis.astype(np.float32).T @ self.codes.T

    @cached_property
    def leaning(self) -> Floats:
        used = np.flatnonzero(self.codes[0])
        return self.method.leaning(self.codes[0, used] @ self.basis[used].astype(np.float32))

    def learning(self, added: Reservoir, removed: Reservoir) -> "Stages":
        """After one mini-batch.

        1. Naive Bayes counts the added examples and discounts the removed ones.
        2. Removed examples that are still in the reservoir leave the tasks' weights.
        3. Every task is refitted on the reservoir, since one's positives are another's negatives.
        4. ELLA recodes each task that the batch names, and updates the basis for it.
        """
        changes = added.then(removed._replace(weights=-removed.weights))
        bayes = self.bayes.counting(changes.bags, changes.categories, changes.weights)

        theta = np.ascontiguousarray(self.thetas.T).astype(np.float32)
        leaves = self.reservoir.is_label & np.isin(
            self.reservoir.fingerprints, removed.fingerprints
        )
        leaving = self.reservoir.take(np.flatnonzero(leaves))
        self.method.vectors(leaving.bags).add_to(theta, -leaving.duals)

        examples = self.reservoir.take(np.flatnonzero(~leaves)).then(added)
        problem = self.method.vectors(examples.bags), self._signs(examples), _costs(examples)
        logistic.fit(*problem, theta, examples.duals, _EPOCHS)
        hessians = logistic.hessians(*problem, theta, full=self.method.is_dense)
        thetas = np.ascontiguousarray(theta.T)
        del theta

        ella = Ella(
            self.basis.astype(np.float32),
            self.codes.copy(),
            components=len(thetas),
            sparsity=_SPARSITY,
            ridge=_RIDGE,
            sweeps=2,
            thetas=list(thetas),
            hessians=hessians,
        )
        # The basis first follows the refitted tasks, so that a code need not make up for them.
        ella.update_basis(range(len(ella.basis)))
        for task in np.union1d(changes.categories, np.arange(len(ella.codes), len(thetas))):
            ella.learn(task, thetas[task], hessians[task])
        halves = thetas.astype(np.float16), ella.basis.astype(np.float16)
        return Stages(self.method, bayes, *halves, ella.codes, examples.trimmed())

    def widened(self, more: int) -> "Stages":
        """With room for more categories. ELLA meets their tasks when it next learns."""
        if not more:
            return self
        below, beside = ((0, more), (0, 0)), ((0, 0), (0, more))
        return replace(
            self,
            bayes=NaiveBayes(np.pad(self.bayes.counts, below)),
            thetas=np.pad(self.thetas, below),
            reservoir=self.reservoir._replace(duals=np.pad(self.reservoir.duals, beside)),
        )

    def keeping(self, categories: Ints) -> "Stages":
        """Without the other categories, which must have no examples left."""
        reservoir = self.reservoir._replace(
            categories=categories.searchsorted(self.reservoir.categories),
            duals=self.reservoir.duals.take(categories, axis=1),
        )
        # Tasks may share a departing component, so each starts again from its own weights.
        thetas, codes = self.thetas[categories], np.eye(len(categories), dtype=np.float32)
        bayes = NaiveBayes(self.bayes.counts[categories])
        return Stages(self.method, bayes, thetas, thetas, codes, reservoir)

    def _signs(self, examples: Reservoir) -> Floats:
        own = examples.categories[:, None] == np.arange(len(self.thetas))
        if not self.method.against_ham:
            return np.where(own, 1, -1).astype(np.float32)
        return own.astype(np.float32) - own[:, :1]  # ham's own task is left empty, and scores 0

    def to_arrays(self) -> Arrays:
        own = {"counts": self.bayes.counts, "thetas": self.thetas, "basis": self.basis}
        return {**own, "codes": self.codes, **self.method.to_arrays(), **self.reservoir.to_arrays()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, method: type[Method], tasks: int) -> Self:
        return cls(
            method.from_arrays(arrays),
            NaiveBayes(shaped(arrays, "counts", np.uint32, tasks, BUCKETS)),
            shaped(arrays, "thetas", np.float16, tasks, method.dimensions),
            shaped(arrays, "basis", np.float16, tasks, method.dimensions),
            shaped(arrays, "codes", np.float32, tasks, tasks),
            Reservoir.from_arrays(arrays, tasks),
        )


def _costs(examples: Reservoir) -> Floats:
    """What a mistake on each example costs: more in a small category, so that it is heard."""
    mass = np.bincount(examples.categories, examples.weights)
    balance = np.sqrt(mass[mass > 0].mean() / mass[examples.categories])
    return np.asarray(_COST * examples.weights * balance, np.float32)
