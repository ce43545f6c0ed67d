"""From a request to a triangle of cohorts, and what it shows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from kpi.analyses.cohort.choices import choose_cohorts, choose_entity, choose_grain, default_metric, measure_of, read_by
from kpi.analyses.cohort.findings import contrast, cut_off, findings, role
from kpi.analyses.cohort.result import Average, Cohort, Cohorts, CohortSegment, Measure
from kpi.analyses.cohort.triangle import MOST_SEGMENTS, Membership, averages_of, read_cohorts
from kpi.errors import InputError
from kpi.metrics import Dimension, MetricQuery
from kpi.observation.extent import find_extent
from kpi.observation.filter_check import check_filter
from kpi.observation.history import Subject
from kpi.observation.observer import Observer
from kpi.observation.query_log import as_json
from kpi.observation.scope import Ask, resolve
from kpi.period import Period
from kpi.request import Request
from kpi.units import Unit
from kpi.wording import Narrator, Topic, Wording, Words, phrase
from kpi.workspace import Workspace


def follow_cohorts(workspace: Workspace, request: Request, ask: Ask | None = None) -> Cohorts:
    observer, catalog = Observer.for_request(workspace, request), workspace.catalog
    if len(request.metrics) > 2:
        raise InputError("A cohort takes what members come back to do, and at most one metric that makes them members.")
    listed = workspace.knowledge.area(request.area).metrics if request.area else ()
    names = [catalog.metric(each).name for each in request.metrics or [default_metric(workspace, listed)]]
    scope = resolve(observer, request.changed(metric=names[0], other_metrics=(), by=()))
    joining = observer.subject(names[-1], scope.where)
    doing = observer.subject(names[0], scope.where if _takes(workspace, names[0], scope.where) else None)
    measure, _ = measure_of(doing.formula), measure_of(joining.formula)
    named, dimension = read_by(workspace, names, request.by)
    entity = named or choose_entity(workspace, names, ask)
    narrator = Narrator(observer.wording(names[0], "kpi.analyses.cohort"))

    complete = min(find_extent(observer, name).complete for name in dict.fromkeys(names))
    data = Period(min(_first_day(observer, joining, narrator.say(phrase("purpose.first"))), complete), complete)
    if scope.where:
        check_filter(observer, joining, scope.where, data)
    grain = choose_grain(request.grain, [joining.formula, doing.formula], data)
    timeline, count = choose_cohorts(workspace.calendar, grain, scope.period, data)
    period = timeline.period(0, count)
    members = Membership(workspace, joining, doing, entity.name, grain, data, period)
    read = partial(read_cohorts, timeline=timeline, complete=complete, measure=measure)
    table, evidence = observer.log.run(members.triangle_sql(), narrator.say(phrase("purpose.triangle")))
    if not (cohorts := read(table.rows)):
        raise InputError(f"No {entity.name} was first seen in {joining.metric} in {period}. Choose another --period.")

    averages = averages_of(cohorts, measure)
    unit = doing.unit if measure == "value" else Unit("percent")
    topic = Topic(doing.metric, unit, period, scope.where, queries=(evidence,))
    words: dict[str, Words] = {
        "entity": _noun(entity, narrator.wording),
        "grain": phrase(f"one.{grain}"),
        "label": scope.metric,
        "joining": catalog.metric(joining.metric),
    }
    # A figure keeps the arithmetic with which it is first recorded, so the sentences come after.
    _record_averages(narrator, topic, averages, measure)
    _record_cells(narrator, topic, cohorts, measure)
    said, split = list(findings(cohorts, averages, measure, topic, grain, words)), []
    if dimension:
        table, evidence = observer.log.run(members.split_sql(dimension.name), narrator.say(phrase("purpose.split")))
        split = _split(table.rows, dimension.name, read, measure, narrator.wording)
        for part in split:
            own = replace(topic, segment=part.segment, queries=(evidence,))
            narrator.record(own.count("size", part.size))
            _record_averages(narrator, own, part.averages, measure)
        said.insert(0, contrast(split, measure, topic, words))
    headline, *support = narrator.say_each(said)
    silent_from = cut_off(cohorts) if measure == "retention" else None
    subject = phrase(f"title.{measure}", title=scope.title, **words)
    return narrator.result(
        Cohorts,
        observer.log.queries,
        question=request.question,
        reading=narrator.say(phrase("reading", subject=subject, period=period)),
        request=scope.pinned(request, observer.say.language).changed(
            other_metrics=tuple(names[1:]),
            by=(entity.name, *([dimension.name] if dimension else [])),
            grain=grain,
            period=period,
        ),
        subject=narrator.say(subject),
        conclusion=headline,
        support=tuple(support),
        warnings=narrator.say_each(
            [
                phrase("warning.first_period", **words) if data.start in cohorts[0].period else "",
                phrase("warning.nobody_back", **words) if _nobody_came_back(averages) else "",
                phrase("warning.cut_off", age=phrase(f"age.{grain}", age=silent_from), **words) if silent_from else "",
            ]
        ),
        assumptions=narrator.say_each(
            [
                "" if request.metrics else phrase("assume.metric", **words),
                "" if named else phrase("assume.entity", **words),
                phrase("assume.member", since=data.start, **words),
                phrase(f"assume.{measure}", **words),
                phrase("assume.filter" if doing.where else "assume.members_filter", **words) if scope.where else "",
                phrase("assume.widened", period=period, **words) if scope.period not in (None, period) else "",
                phrase("assume.split", dimension=dimension, most=MOST_SEGMENTS, **words) if dimension else "",
                phrase("assume.unfinished", complete=complete),
            ]
        ),
        metric=doing.metric,
        entity=entity.name,
        grain=grain,
        measure=measure,
        unit=unit,
        complete=complete,
        cohorts=tuple(cohorts),
        averages=averages,
        split=tuple(split),
        definitions=workspace.fingerprints(names),
        bytes_billed=workspace.warehouse.bytes_billed,
    )


def _takes(workspace: Workspace, metric: str, where: str | None) -> bool:
    """Whether the metric has the filter's dimensions. A sign-up's channel is seldom known of later orders."""
    try:
        workspace.metrics.compile(
            MetricQuery((metric,), (f"metric_time__{workspace.metrics.formula(metric).grain}",), where=where)
        )
    except InputError:
        return False
    return True


def _first_day(observer: Observer, subject: Subject, purpose: str) -> date:
    rows = subject.formula.parts[0].rows
    query = MetricQuery((rows,), (subject.time,), order=(subject.time,), limit=1)
    first: date = observer.log.run(observer.workspace.metrics.compile(query), purpose)[0].rows[0][0]
    return first


def _record_cells(narrator: Narrator, topic: Topic, cohorts: Sequence[Cohort], measure: Measure) -> None:
    for cohort in cohorts:
        own = replace(topic, period=cohort.period)
        narrator.record(size := own.count("size", cohort.size))
        for cell in cohort.cells:
            value, back = own.value(role(measure, cell.age), cell.value), own.count("back", cell.active)
            narrator.record(value.made_by("quotient", back, size) if measure == "retention" else value)


def _record_averages(narrator: Narrator, topic: Topic, averages: Sequence[Average], measure: Measure) -> None:
    for each in averages:
        value = topic.value(role(measure, each.age), each.value)
        back, members = topic.count("back", round(each.retention * each.members)), topic.count("members", each.members)
        narrator.record(value.made_by("quotient", back, members) if measure == "retention" else value)


def _split(
    rows: Sequence[Sequence[Any]],
    dimension: str,
    read: Callable[[Sequence[Any]], list[Cohort]],
    measure: Measure,
    say: Wording,
) -> list[CohortSegment]:
    by_value: dict[Any, list[Sequence[Any]]] = {}
    for value, *counts in rows:
        plain = as_json(value)
        by_value.setdefault(str(plain) if isinstance(plain, list | dict) else plain, []).append(counts)
    split = [
        CohortSegment(
            segment={dimension: value},
            label=say.value(value),
            size=sum(each.size for each in cohorts),
            averages=averages_of(cohorts, measure),
        )
        for value, cohorts in zip(by_value, map(read, by_value.values()), strict=True)
    ]
    return sorted(split, key=lambda each: (-each.size, each.label))


def _noun(entity: Dimension, say: Wording) -> str:
    word = entity.short_name.removesuffix("_id").replace("_", " ")
    return (
        Wording(say.language, dimensions=[replace(entity, label=word)]).dimension(entity.name)
        if say.language == "ja"
        else word
    )


def _nobody_came_back(averages: Sequence[Average]) -> bool:
    return len(averages) > 1 and not any(each.retention for each in averages[1:])
