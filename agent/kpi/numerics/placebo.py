"""How far an estimate can be out, judged by how far the same method was out where the truth is known."""

import math
from dataclasses import dataclass

import numpy as np

from kpi.numerics.robust import MAD_TO_DEVIATION, Floats, as_normal, as_student

_Z_95 = 1.96


@dataclass(frozen=True)
class Doubt:
    """An error that follows Student's distribution."""

    deviation: float
    freedom: float

    @classmethod
    def of(cls, errors: Floats, freedom: float, wild: float = math.inf) -> "Doubt":
        """From errors around zero, of which none counts as more than `wild` typical ones."""
        sizes = np.abs(errors)
        typical = float(np.median(sizes)) * MAD_TO_DEVIATION
        held = np.minimum(sizes, wild * typical) if typical else sizes
        return cls(float(np.sqrt(np.mean(held**2))), freedom)

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval.

        >>> round(Doubt(1.0, 10).margin, 2)
        2.23
        """
        return self.deviation * as_student(_Z_95, self.freedom)

    def pooled(self, other: "Doubt") -> "Doubt":
        """Two estimates of the same error, each counting by its degrees of freedom."""
        freedom = self.freedom + other.freedom
        squares = self.freedom * self.deviation**2 + other.freedom * other.deviation**2
        return Doubt(math.sqrt(squares / freedom), freedom)

    def reaching(self, error: float) -> "Doubt":
        """Widened by a second source of error, whose own 95% bound is `error`."""
        return Doubt(math.hypot(self.deviation, error / as_student(_Z_95, self.freedom)), self.freedom)

    def chance_above(self, error: float) -> float:
        if not self.deviation:
            return float(error <= 0)
        return math.erfc(float(as_normal(error / self.deviation, self.freedom)) / math.sqrt(2)) / 2


def independent_spans(origins: np.ndarray, length: int) -> float:
    """How many separate spans some overlapping ones are worth.

    >>> independent_spans(np.array([0, 7, 14]), 14)
    2.0
    """
    return float(1 + np.minimum(np.diff(np.sort(origins)) / length, 1).sum())
