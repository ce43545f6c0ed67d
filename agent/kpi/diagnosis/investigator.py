"""The built-in investigator: state the facts, test every hypothesis, verify, and conclude."""

import os
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from kpi.context import RankedEvent
from kpi.diagnosis.arithmetic import show_arithmetic, unexplained
from kpi.diagnosis.assumptions import alternatives, declare_assumptions, material_alternatives
from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.conclusion import conclude, subject_text, verdict_of
from kpi.diagnosis.evidence import cite
from kpi.diagnosis.facts import chart_points, state_facts
from kpi.diagnosis.hypotheses import HYPOTHESES
from kpi.diagnosis.observer import TOO_LARGE
from kpi.diagnosis.opening import Opening, open_case
from kpi.diagnosis.result import Diagnosis, Driver, EarlierFinding, Event, LineageNode, RelatedMetric, Request, Step
from kpi.diagnosis.scope import Ask
from kpi.diagnosis.verification import check_sanity, cross_check, sample_models
from kpi.workspace import Workspace

_MOST_LINEAGE_NODES = 40


def diagnose(workspace: Workspace, request: Request, *, ask: Ask | None = None) -> Diagnosis:
    """Explain a metric's change. It saves nothing. With `ask`, readings that change the answer are put to the user."""
    opening = open_case(workspace, request, ask)
    case = opening.case
    for examine in HYPOTHESES:
        if finding := _test(examine, case):
            case.findings.append(finding)
            hypothesis = finding.hypothesis
            workspace.progress(case.say(f"progress.{hypothesis.status}", statement=hypothesis.statement))
    return _write_up(opening, request)


def _test(examine: Callable[[Case], Finding | None], case: Case) -> Finding | None:
    """What was already paid for is kept when a follow-up query passes the limit on time or cost."""
    try:
        return examine(case)
    except TOO_LARGE as error:
        hypothesis = case.tested(examine.__module__.rpartition(".")[2], "untested", str(error))
        case.observer.retries.append(case.say("retry.untested", statement=hypothesis.statement))
        return Finding(hypothesis)


def _write_up(opening: Opening, request: Request) -> Diagnosis:
    case = opening.case
    say, scope, movement = case.say, case.scope, case.movement
    sampled, sanity, (crossed, second) = sample_models(case, opening.confirmed), check_sanity(case), cross_check(case)
    facts, assumptions = tuple(state_facts(case)), tuple(declare_assumptions(case, opening.chosen))
    arithmetic, conclusion = tuple(show_arithmetic(case)), conclude(case)
    reading = say("reading", subject=subject_text(case), period=say.period(case.period))
    others = tuple(alternatives(case) if case.deep else material_alternatives(case))
    match = next((each.events for each in case.findings if each.events), None)
    related = _distinct([*(each for finding in case.findings for each in finding.related), *second])
    drivers = tuple(_with_own_days(case, each) for each in case.drivers)
    queries = tuple(case.observer.evidence.queries)
    retries = (
        *case.observer.retries,
        *(say("retry.unreadable", metric=each) for each in sorted(case.observer.unreadable)),
    )
    created, area = datetime.now(UTC).replace(microsecond=0), scope.area.name if scope.area else None
    steps = (
        Step(name="clarify", status="done", notes=(reading, *([say("steps.asked")] if opening.asked else []))),
        Step(name="plan", status="done", notes=opening.plan),
        sampled,
        Step(
            name="run", status="flagged" if retries else "done", notes=(say("steps.run", count=len(queries)), *retries)
        ),
        sanity,
        crossed,
        Step(name="arithmetic", status="done" if arithmetic else "skipped", notes=arithmetic[:3]),
        Step(name="assumptions", status="done", notes=(say("steps.assumptions", count=len(assumptions)),)),
        Step(name="conclude", status="done", notes=(conclusion,)),
    )
    flagged = [note for step in (sanity, crossed) if step.status == "flagged" for note in step.notes]
    return Diagnosis(
        id=f"{created:%Y%m%d-%H%M%S}-{os.urandom(2).hex()}",
        created_at=created,
        language=say.language,
        question=request.question,
        reading=reading,
        request=Request(
            metric=scope.metric.name,
            period=case.period,
            baseline=scope.baseline,
            where=scope.where,
            area=area,
            deep=case.deep,
            language=say.language,
        ),
        metric=scope.metric.name,
        label=case.label,
        subject=subject_text(case),
        unit=case.unit,
        good_direction=scope.metric.good_direction,
        period=case.period,
        grain=case.history.timeline.grain,
        actual=movement.actual,
        expected=movement.expected,
        interval=movement.interval,
        onset=case.onset,
        verdict=verdict_of(case),
        conclusion=conclusion,
        facts=facts,
        series=chart_points(case),
        drivers=drivers,
        unexplained=unexplained(case),
        related=related,
        hypotheses=tuple(each.hypothesis for each in case.findings),
        events=tuple(map(_event, match.ranked if match else ())),
        timeline=tuple(map(_event, match.timeline if match else ())),
        earlier_findings=_recall(case, area),
        lineage=_lineage(case),
        warnings=(*_warnings(case), *retries, *flagged),
        assumptions=assumptions,
        alternatives=others,
        arithmetic=arithmetic,
        next_steps=tuple(_next_steps(case)),
        steps=steps,
        evidence=movement.evidence,
        queries=queries,
        definitions={
            name: case.catalog.metric(name).fingerprint
            for name in (scope.metric.name, *(each.metric for each in related))
        },
        bytes_billed=case.workspace.warehouse.bytes_billed,
    )


def _with_own_days(case: Case, driver: Driver) -> Driver:
    """The query of the leading segment's days shows its figures more plainly than the scan of every segment."""
    if driver.segment != case.focus:
        return driver
    return driver.model_copy(update={"evidence": cite(case.cause.evidence, driver.evidence)})


def _warnings(case: Case) -> Iterator[str]:
    say, movement = case.say, case.movement
    yield from (each.warning for each in case.findings if each.warning and each is not case.settled)
    if case.scope.ignored:
        yield say("warning.ignored", words=say.listed(case.scope.ignored))
    known = movement.start - int(case.history.present[0]) if len(case.history.present) else 0
    if not movement.baseline and known < 4 * case.history.timeline.cycle:
        yield say("warning.short_history")
    if case.subject.over_time != "sum" and movement.baseline and movement.baseline.days != case.period.days:
        yield say("warning.unequal_baseline", label=case.label)
    yield from case.workspace.memory.faults()[:3] if case.settled else ()


def _next_steps(case: Case) -> Iterator[str]:
    """Only what follows from the finding that settled the case, and from those that add to it."""
    settled = case.settled
    for finding in case.findings:
        if finding.todo and (finding is settled or not finding.verdict):
            yield finding.todo
    if settled and settled.model:
        below = case.catalog.downstream_names(settled.model, "metric", "exposure")
        yield case.say("next.downstream", model=case.model_name(settled.model), names=case.say.listed(below, most=8))
    if settled and settled.verdict != "seasonal" and case.scope.metric.owner:
        yield case.say("next.owner", owner=case.scope.metric.owner, label=case.label)


def _distinct(related: list[RelatedMetric]) -> tuple[RelatedMetric, ...]:
    kept: dict[tuple[str, str], RelatedMetric] = {}
    for each in related:
        # An input keeps its contribution, whichever hypothesis came to the metric first.
        if (key := (each.metric, each.segment_label)) not in kept or each.contribution is not None:
            kept[key] = each
    return tuple(kept.values())


def _event(event: RankedEvent) -> Event:
    return Event.model_validate(event, from_attributes=True)


def _recall(case: Case, area: str | None) -> tuple[EarlierFinding, ...]:
    if not case.settled:
        return ()
    segments = [each.segment for each in case.drivers[:3]]
    entries = case.workspace.memory.recall(metric=case.subject.metric, period=case.period, segments=segments, area=area)
    return tuple(EarlierFinding(id=each.id, date=each.date, text=each.text) for each in entries if each.date)


def _lineage(case: Case) -> tuple[LineageNode, ...]:
    """The nodes nearest to the metric, and any further up that are broken or carry a risk."""
    catalog, metric = case.catalog, case.scope.metric
    broken = {each.model for each in case.findings if each.model}
    nodes = [*catalog.upstream(metric.unique_id), catalog.node(metric.unique_id)]
    kept = [node for at, node in enumerate(nodes) if len(nodes) - at <= _MOST_LINEAGE_NODES or node.unique_id in broken]
    # A semantic model and a metric often share a name.
    plain = [node.name for node in kept]
    names = {
        node.unique_id: f"{node.name} ({node.resource_type.replace('_', ' ')})"
        if plain.count(node.name) > 1 and node.resource_type != "metric"
        else node.name
        for node in kept
    }
    return tuple(
        LineageNode(
            name=names[node.unique_id],
            resource_type=node.resource_type,
            parents=tuple(names[each] for each in node.parents if each in names),
            risks=tuple(risk.note or risk.kind for risk in node.risks),
            broken=node.unique_id in broken,
        )
        for node in kept
    )
