"""Turns a stage's raw scores into probabilities that mean what they say.

Two questions are calibrated apart. Is it spam? That is Platt scaling (1999) of the lead that the
best spam category has over ham, so the risk does not grow with the number of categories. Which
kind? That is a softmax with a temperature and offsets (Guo et al., 2017).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sokuri_pipelines.spam.bags import Floats, Ints


class Beliefs(NamedTuple):
    """What one stage makes of each text. Category 0 is ham."""

    log_odds: Floats
    """(texts,): of spam against ham"""
    kinds: Floats
    """(categories − 1, texts): the probability of each kind, if it is spam"""
    kind: Ints
    """(texts,): the likeliest spam category"""

    @property
    def risk(self) -> Floats:
        return (1 + np.tanh(self.log_odds / 2)) / 2

    def probabilities(self) -> Floats:
        """(texts, categories)"""
        risk = self.risk
        return np.vstack([1 - risk, risk * self.kinds]).T


class Calibration(NamedTuple):
    """
    >>> scores = np.array([[0, 2, 2]], "f4")
    >>> Calibration(1, -2, 1, np.zeros(3, "f4")).beliefs(scores).probabilities().tolist()
    [[0.5, 0.25, 0.25]]
    """

    slope: float
    intercept: float
    sharpness: float
    offsets: Floats
    """(categories,); ham's is not used"""

    def beliefs(self, scores: Floats) -> Beliefs:
        by_category = np.ascontiguousarray(scores.T)  # NumPy reduces long rows far faster
        lead = by_category[1:].max(axis=0) - by_category[0]
        logits = self.sharpness * by_category[1:] + self.offsets[1:, None]
        kinds = np.exp(logits - logits.max(axis=0))
        kinds /= sum(kinds)  # row by row: `.sum` adds in another order when there is one text
        return Beliefs(self.slope * lead + self.intercept, kinds, logits.argmax(axis=0) + 1)

    @classmethod
    def fit(cls, scores: Floats, categories: Ints, weights: Floats) -> "Calibration":
        """From held-out `scores` (texts, categories). Weak priors keep a tiny set sensible."""
        is_spam = categories > 0
        lead = scores[:, 1:].max(axis=1) - scores[:, 0]
        either = np.column_stack([np.zeros_like(lead), lead])
        slope, (ham, spam) = _fit_softmax(either, is_spam.astype(np.int64), weights)
        sharpness, offsets = _fit_softmax(
            scores[is_spam, 1:], categories[is_spam] - 1, weights[is_spam]
        )
        return cls(slope, float(spam - ham), sharpness, np.append(0, offsets).astype(np.float32))


def _fit_softmax(scores: Floats, truth: Ints, weights: Floats) -> tuple[float, NDArray[np.float64]]:
    from scipy.optimize import minimize
    from scipy.special import softmax

    wanted = np.eye(scores.shape[1])[truth]
    prior = np.append(1.0, np.zeros(scores.shape[1]))

    def loss(guess: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        found = softmax(guess[0] * scores + guess[1:], axis=1)
        surprise = -np.log((found * wanted).sum(axis=1) + 1e-300)
        error = (found - wanted) * weights[:, None]
        gradient = np.append((error * scores).sum(), error.sum(axis=0))
        return weights @ surprise + ((guess - prior) ** 2).sum(), gradient + 2 * (guess - prior)

    limits = [(0.05, None)] + [(None, None)] * scores.shape[1]
    best = minimize(loss, prior, jac=True, bounds=limits).x
    return float(best[0]), best[1:]
