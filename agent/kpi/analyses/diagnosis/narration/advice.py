"""Reasons for doubt, and what to do next."""

from collections.abc import Iterator

from kpi.analyses.diagnosis.confidence import has_short_history
from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.follow_ups.onset import moving_part
from kpi.analyses.diagnosis.observations import Observations
from kpi.observation.movement import measure_movement
from kpi.policy import verdicts
from kpi.wording import Listed, Words, compared, during, phrase, within


def warn(seen: Observations, decision: Decision) -> Iterator[Words]:
    movement, baseline = seen.movement, seen.movement.reference.period
    yield from (each.warning for each in decision.findings if each is not decision.answer)
    if seen.scope.ignored:
        yield phrase("warning.ignored", words=Listed(seen.scope.ignored))
    if has_short_history(movement):
        yield phrase("warning.short_history")
    if (
        seen.subject.over_time != "sum"
        and baseline
        and baseline.days != seen.period.days
        and not movement.reference.is_reported
    ):
        yield phrase("warning.unequal_baseline", label=seen.scope.metric)
    yield _unusual_reference(seen, decision)
    yield from seen.workspace.memory.faults()[:3] if decision.answer else ()


def _unusual_reference(seen: Observations, decision: Decision) -> Words:
    """A fall from a peak is the peak's story."""
    if not (days := seen.movement.reference.period) or not decision.answer or not seen.subject.adds_up:
        return ""
    now = moving_part(seen, decision)
    then = measure_movement(now.history, days)
    is_own = now.history.series.parts.keys() == seen.history.series.parts.keys()
    if not (is_own and then.moved and now.gap and -then.gap / now.gap >= verdicts.REFERENCE_SHARE):
        return ""
    figures = compared(then.topic.value("actual_then", then.actual), then.topic.value("usual_then", then.expected))
    return phrase("warning.unusual_reference", when=during(days), within=within(then.topic.segment), **figures)


def next_steps(seen: Observations, decision: Decision) -> Iterator[Words]:
    """Only what follows from the answer, and from the findings that add to it and are not its rivals."""
    answer, metric = decision.answer, seen.scope.metric
    yield from (each.todo for each in decision.findings if each is answer or not each.explains)
    if not answer and seen.older_change:
        yield phrase("next.older", period=str(seen.older_change.period))
    if answer and answer.model:
        below = seen.catalog.downstream_names(answer.model, "metric", "exposure")
        yield phrase("next.downstream", model=seen.model_name(answer.model), names=Listed(below, most=8))
    if answer and decision.verdict != "seasonal" and metric.owner:
        yield phrase("next.owner", owner=metric.owner, label=metric)
