"""How results are put into words. An analysis builds phrases and quantities, and a Narrator writes them last."""

from kpi.wording.formats import Wording, shortened
from kpi.wording.narrator import Narrator
from kpi.wording.phrases import (
    Day,
    Joined,
    Listed,
    Values,
    Words,
    compared,
    days,
    during,
    phrase,
    sentence,
    went,
    within,
)
from kpi.wording.quantities import Quantity, Topic

__all__ = [
    "Day",
    "Joined",
    "Listed",
    "Narrator",
    "Quantity",
    "Topic",
    "Values",
    "Wording",
    "Words",
    "compared",
    "days",
    "during",
    "phrase",
    "sentence",
    "shortened",
    "went",
    "within",
]
