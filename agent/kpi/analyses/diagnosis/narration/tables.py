"""The drivers, related metrics and hypotheses as the result lists them, with their numbers recorded as figures."""

from collections.abc import Iterable
from dataclasses import replace

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.driver_words import contribution_of, rest_of, topic_of
from kpi.analyses.diagnosis.finding import Finding, Related
from kpi.analyses.diagnosis.follow_ups.onset import moving_part
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.result import Driver, Hypothesis, RelatedMetric
from kpi.observation.query_log import cite
from kpi.units import Unit
from kpi.wording import (
    Narrator,
    Quantity,
)


def list_driver(narrator: Narrator, seen: Observations, decision: Decision, driver: Driver) -> Driver:
    topic, gap, contribution = topic_of(seen, driver), seen.movement.gap_quantity, contribution_of(seen, driver)
    _record_change(narrator, topic.value("actual", driver.actual), topic.value("expected", driver.expected))
    for part in (contribution, rest_of(seen, seen.drivers), gap):
        narrator.record(part.share_of(gap))
    narrator.record(topic.share("weight", driver.weight))
    narrator.record(topic.share("expected_weight", driver.expected_weight))
    for step in driver.path[:-1]:
        narrator.record(replace(topic, segment=step.segment).gap("contribution", step.contribution).share_of(gap))
    path = tuple(step.model_copy(update={"label": narrator.say(step.segment)}) for step in driver.path)
    # The query of the leading segment's days shows its figures more plainly than the scan of every segment.
    own_days = moving_part(seen, decision).evidence if driver.segment == decision.focus else ()
    listed = {"label": narrator.say(driver.segment), "path": path, "evidence": cite(own_days, driver.evidence)}
    return driver.model_copy(update=listed)


def list_related(narrator: Narrator, related: Iterable[Related], unit: Unit) -> tuple[RelatedMetric, ...]:
    kept: dict[tuple[str, str], RelatedMetric] = {}
    for each in related:
        movement, subject = each.movement, each.movement.history.subject
        _record_change(narrator, *movement.quantities)
        narrator.record(replace(movement.topic, unit=unit).gap("contribution", each.contribution))
        label = narrator.say(subject.segment)
        # An input keeps its contribution, whichever hypothesis came to the metric first.
        if (subject.metric, label) not in kept or each.contribution is not None:
            kept[subject.metric, label] = RelatedMetric(
                metric=subject.metric,
                label=narrator.say(each.metric),
                unit=subject.unit,
                role=each.role,
                segment=dict(subject.segment),
                segment_label=label,
                actual=movement.actual,
                expected=movement.expected,
                moved=each.moved,
                contribution=each.contribution,
                evidence=movement.evidence,
            )
    return tuple(kept.values())


def list_hypothesis(narrator: Narrator, finding: Finding) -> Hypothesis:
    return Hypothesis(
        kind=finding.kind,
        statement=narrator.wording(f"{finding.kind}.statement"),
        status=finding.status,
        finding=narrator.say(finding.detail),
        evidence=finding.evidence,
        raised_by=finding.raised_by,
    )


def _record_change(narrator: Narrator, actual: Quantity, expected: Quantity) -> None:
    for each in (actual, expected, actual.minus(expected), actual.change_from(expected)):
        narrator.record(each)
