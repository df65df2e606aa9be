"""Measures of how well scores agree with labels. All are from 0 to 1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sokuri_pipelines.quality import Quality

Scores = NDArray[np.floating[Any]]
Labels = NDArray[np.bool_]


def quality_at(threshold: float, scores: Scores, labels: Labels) -> Quality:
    accepted = scores >= threshold
    return Quality.of(int((accepted & labels).sum()), int(accepted.sum()), int(labels.sum()))


def best_threshold(scores: Scores, labels: Labels, beta: float = 1.0) -> float:
    """The threshold with the highest F-measure. A `beta` below 1 favours precision.

    >>> best_threshold(np.array([0.9, 0.6, 0.4, 0.2]), np.array([True, True, False, False]))
    0.6
    """
    thresholds = np.arange(1, 100) / 100
    given, right = (
        len(each) - np.searchsorted(np.sort(each), thresholds) for each in (scores, scores[labels])
    )
    measure = right / np.maximum(beta**2 * labels.sum() + given, 1)
    return float(thresholds[::-1][measure[::-1].argmax()])


def average_precision(scores: Scores, labels: Labels) -> float:
    from sklearn.metrics import average_precision_score

    return float(average_precision_score(labels, scores))


def calibration_error(scores: Scores, labels: Labels) -> float:
    """The mean gap between score and share of true pairs, over ten bands of score."""
    bands = np.clip((scores * 10).astype(int), 0, 9)
    return float(np.abs(np.bincount(bands, scores - labels)).sum() / max(len(scores), 1))
