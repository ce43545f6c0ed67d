"""How much of the gap in a ratio comes from the two segments being made up differently."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kpi.analyses.comparison.sides import Sides
from kpi.numerics.comparison import Mix, split_mix
from kpi.observation.observer import TOO_LARGE, Observer
from kpi.period import Period
from kpi.policy import comparisons
from kpi.segment import Value, as_value
from kpi.wording import phrase

_MOST_DIMENSIONS = 12
_MOST_TOGETHER = 3
_MOST_STRATA = 500


@dataclass(frozen=True)
class Strata:
    dimensions: tuple[str, ...]
    values: Sequence[tuple[Value, ...]]
    split: Mix
    evidence: str

    @property
    def mix(self) -> float:
        return float(self.split.mix.sum())


def find_mix(observer: Observer, sides: Sides, period: Period, gap: float) -> tuple[list[Strata], Strata | None]:
    """The mix in each other dimension, largest first, and that of the notable ones held equal together."""
    subject = sides.subjects[0]
    if not (subject.formula.ratio and subject.adds_up):
        return [], None
    names = [name for name in observer.dimensions(subject.metric) if name != sides.dimension.name][:_MOST_DIMENSIONS]
    try:
        singly = sorted(_strata(observer, sides, period, [(name,) for name in names]), key=lambda each: -abs(each.mix))
        notable = [each.dimensions[0] for each in singly if abs(each.mix) >= comparisons.NOTABLE_MIX * abs(gap)]
        counts = range(min(len(notable), _MOST_TOGETHER), 1, -1)
        together = _strata(observer, sides, period, [tuple(notable[:count]) for count in counts])
    except TOO_LARGE:
        observer.setbacks.append(phrase("warn.no_mix"))
        return [], None
    return singly, next(iter([*together, *singly]), None)


def _strata(observer: Observer, sides: Sides, period: Period, groupings: Sequence[tuple[str, ...]]) -> list[Strata]:
    """Those that have few enough values to compare within, and that the two sides share."""
    subject = sides.subjects[0]
    assert subject.formula.ratio
    top, bottom, scale = subject.formula.ratio
    say = observer.wording(subject.metric, "kpi.analyses.comparison")
    wanted = [
        (
            f"select * from (\n{sides.sql(observer, (top.name, bottom.name), period, by)}\n) as strata\n"
            f"limit {2 * _MOST_STRATA}",
            say("purpose.strata", dimensions=say.listed(map(say.dimension, by))),
        )
        for by in groupings
    ]
    found = []
    for by, (table, evidence) in zip(groupings, observer.log.run_many(wanted), strict=True):
        keys = [tuple(map(as_value, row[1:-2])) for row in table.rows]
        places = {key: at for at, key in enumerate(sorted(set(keys), key=str))}
        if len(places) < 2 or len(table.rows) == 2 * _MOST_STRATA:
            continue
        amounts = np.zeros((2, 2, len(places)))
        for key, row in zip(keys, table.rows, strict=True):
            amounts[:, row[0], places[key]] = row[-2] or 0, row[-1] or 0
        split = split_mix(scale * amounts[0], amounts[1])
        if split.overlap >= comparisons.LEAST_OVERLAP:
            found.append(Strata(by, list(places), split, evidence))
    return found
