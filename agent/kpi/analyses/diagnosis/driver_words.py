"""The figures of drivers, and the phrases that state them."""

from collections.abc import Sequence
from dataclasses import replace

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.result import Driver
from kpi.observation.query_log import cite
from kpi.wording import Quantity, Topic, Words, compared, phrase, went

_ROUNDS_TO_ALL = 0.995


def all_drivers(seen: Observations, decision: Decision) -> list[Driver]:
    """Segments and single records, largest first."""
    return sorted([*decision.records, *seen.drivers], key=lambda each: -abs(each.contribution))


def topic_of(seen: Observations, driver: Driver) -> Topic:
    return replace(seen.movement.topic, segment=driver.segment, queries=driver.evidence)


def contribution_of(seen: Observations, *drivers: Driver) -> Quantity:
    """Their part of the gap, together."""
    parts = [topic_of(seen, each).gap("contribution", each.contribution) for each in drivers]
    if len(parts) == 1:
        return parts[0]
    topic = replace(seen.movement.topic, queries=cite(*(each.evidence for each in drivers)))
    return topic.gap("drivers", sum(each.contribution for each in drivers)).made_by("sum", *parts)


def rest_of(seen: Observations, drivers: Sequence[Driver]) -> Quantity:
    return seen.movement.gap_quantity.minus(contribution_of(seen, *drivers), "unexplained")


def portion(share: Quantity) -> Words:
    """A share of the gap, which is "all" from 100% on."""
    return phrase("segment.all") if (share.value or 0) > _ROUNDS_TO_ALL else share


def describe_driver(seen: Observations, driver: Driver, *, named: bool = True) -> Words:
    if driver.effect == "mix" and driver.weight is not None:
        form = "mix_new" if driver.presence == "new" else "mix"
    elif driver.actual is None and driver.expected is None:
        form = "effect"
    else:
        reference = seen.movement.reference
        form = driver.presence or ("moved_alike" if reference.is_reported and reference.period else "moved")
    topic = topic_of(seen, driver)
    actual, expected = topic.value("actual", driver.actual), topic.value("expected", driver.expected)
    detail = phrase(
        f"driver.{form}",
        label=seen.scope.metric,
        weight=topic.share("weight", driver.weight),
        expected_weight=topic.share("expected_weight", driver.expected_weight),
        shifted=went(driver.weight, driver.expected_weight),
        own=expected if driver.actual is None else actual,
        contribution=contribution_of(seen, driver),
        **compared(actual, expected),
    )
    return phrase("driver.named", segment=driver.segment, detail=detail) if named else detail
