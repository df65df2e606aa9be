"""Precision, recall and the F-measure, from counts."""

from typing import NamedTuple, Self


class Quality(NamedTuple):
    """Each is from 0 to 1, and is 0 where there was nothing to count."""

    precision: float
    recall: float
    f_score: float

    @classmethod
    def of(cls, right: float, given: float, wanted: float, beta: float = 1) -> Self:
        """`right` answers were both given and wanted. A `beta` below 1 favours precision.

        >>> Quality.of(right=1, given=1, wanted=4)
        Quality(precision=1.0, recall=0.25, f_score=0.4)
        >>> Quality.of(right=1, given=1, wanted=4, beta=0.5).f_score
        0.625
        >>> Quality.of(right=0, given=0, wanted=0)
        Quality(precision=0.0, recall=0.0, f_score=0.0)
        """
        if not right:
            return cls(0.0, 0.0, 0.0)
        f_score = (1 + beta**2) * right / (beta**2 * wanted + given)
        return cls(right / given, right / wanted, f_score)
