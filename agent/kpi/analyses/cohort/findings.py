"""What a triangle of cohorts shows, and what casts doubt on it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import NormalDist, stdev

from kpi.analyses.cohort.result import Average, Cohort, CohortSegment, Measure
from kpi.analyses.cohort.triangle import average, last_active_age
from kpi.period import Period
from kpi.policy import changes, reviews
from kpi.wording import Topic, Words, phrase

_LEAST_TOLD = 0.05
"""Of the second period's value. A later age with less is a tail, and not worth a headline."""


def role(measure: Measure, age: int) -> str:
    return f"{measure}_at_age_{age}"


def cut_off(cohorts: Sequence[Cohort]) -> int | None:
    """The age from which nobody at all is back, if so many were before that this can't be how people behave."""
    last = last_active_age(cohorts)
    silent = [each for each in cohorts if len(each.cells) > last + 1 and each.cells[last + 1].is_finished]
    returns = sum(cell.active for each in silent for cell in each.cells[max(last - 1, 1) : last + 1])
    return last + 1 if returns >= reviews.FEWEST_RETURNS_BEFORE_A_CUT_OFF else None


def contrast(split: Sequence[CohortSegment], measure: Measure, topic: Topic, words: dict[str, Words]) -> Words:
    """The highest and the lowest segment in the period after the first."""
    known = [(value, each) for each in split if each.averages[1:] and (value := each.averages[1].value) is not None]
    if len(known) < 2:
        return ""
    (low, lowest), *_, (high, highest) = sorted(known, key=lambda pair: pair[0])
    form = "plain"
    if measure == "retention":
        sizes = highest.averages[1].members, lowest.averages[1].members
        pooled = (high * sizes[0] + low * sizes[1]) / sum(sizes)
        noise = math.sqrt(pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1]))
        # The two were picked for being furthest apart, so every pair that might have been is allowed for.
        bound = NormalDist().inv_cdf(1 - reviews.SPLIT_FALSE_ALARMS / (len(known) * (len(known) - 1)))
        form = "apart" if high - low > bound * noise else "alike"
    return phrase(
        f"split.{form}",
        high=replace(topic, segment=highest.segment).value(role(measure, 1), high),
        low=replace(topic, segment=lowest.segment).value(role(measure, 1), low),
        highest=highest.segment,
        lowest=lowest.segment,
        **words,
    )


def findings(
    cohorts: Sequence[Cohort],
    averages: Sequence[Average],
    measure: Measure,
    topic: Topic,
    grain: str,
    words: dict[str, Words],
) -> Iterator[Words]:
    """The conclusion, then what supports it."""
    if len(averages) < 2:
        yield phrase("too_young", **words)
        return
    # The oldest ages rest on one or two cohorts.
    later = [each for each in averages[2:] if each.cohorts >= reviews.FEWEST_EARLIER_COHORTS]
    later = [each for each in later if each.value and each.value >= _LEAST_TOLD * (averages[1].value or 0)][-1:]
    shown = [averages[0], *(later or averages[1:2])] if measure == "value" else [averages[1], *later]
    values = [topic.value(role(measure, each.age), each.value) for each in shown]
    if measure == "value":
        # A running total is told of the same cohorts at both ages, or it could seem to fall.
        same = cohorts[: shown[-1].cohorts]
        opening, own = (
            average(same, 0, measure),
            replace(topic, period=Period(same[0].period.start, same[-1].period.end)),
        )
        values[0] = own.value(role(measure, 0), opening.value if opening else None)
    age = phrase(f"age.{grain}", age=shown[-1].age)
    yield phrase(f"{measure}.{'two' if len(shown) > 1 else 'one'}", first=values[0], later=values[-1], age=age, **words)

    *earlier, latest = [each for each in cohorts if len(each.cells) > 1 and each.cells[1].is_finished]
    usual, value = average(earlier, 1, measure), latest.cells[1].value
    if usual and usual.value is not None and value is not None:
        before = Period(earlier[0].period.start, earlier[-1].period.end)
        yield phrase(
            f"latest.{_standing(earlier, latest, usual.value, measure)}",
            cohort=latest.period,
            age=phrase(f"age.{grain}", age=1),
            value=replace(topic, period=latest.period).value(role(measure, 1), value),
            usual=replace(topic, period=before).value(role(measure, 1), usual.value),
        )
    yield phrase(
        "members", count=topic.count("size", sum(each.size for each in cohorts)), cohorts=len(cohorts), **words
    )


def _standing(earlier: Sequence[Cohort], latest: Cohort, usual: float, measure: Measure) -> str:
    """Against the spread of earlier cohorts, and for a share also against chance in a cohort of its size."""
    values = [value for each in earlier if (value := each.cells[1].value) is not None]
    if len(values) < reviews.FEWEST_EARLIER_COHORTS:
        return "unknown"
    chance = math.sqrt(usual * (1 - usual) / latest.size) if measure == "retention" else 0.0
    # Fisher's first correction takes a normal bound to Student's, as the spread comes from few cohorts.
    z, count = changes.MOVED_Z, len(values)
    spread = (z + (z**3 + z) / (4 * (count - 1))) * stdev(values) * math.sqrt(1 + 1 / count)
    gap = (latest.cells[1].value or 0.0) - usual
    return "usual" if abs(gap) <= max(spread, z * chance, 1e-9) else "higher" if gap > 0 else "lower"
