"""From a request to a triangle of cohorts, and what it shows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from statistics import stdev

from kpi.analyses.cohort.choices import choose_cohorts, choose_entity, choose_grain, default_metric, measure_of
from kpi.analyses.cohort.result import Average, Cohort, Cohorts, Measure
from kpi.analyses.cohort.triangle import MOST_AGES, average, read_cohorts, triangle_sql
from kpi.errors import InputError
from kpi.metrics import MetricQuery
from kpi.observation.extent import find_extent
from kpi.observation.filter_check import check_filter
from kpi.observation.history import Subject
from kpi.observation.observer import Observer
from kpi.observation.scope import Ask, resolve
from kpi.period import Period
from kpi.policy import changes, reviews
from kpi.request import Request
from kpi.units import Unit
from kpi.wording import Narrator, Topic, Words, phrase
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
    entity = choose_entity(workspace, names, request.by, ask)
    narrator = Narrator(observer.wording(names[0], "kpi.analyses.cohort"))

    complete = min(find_extent(observer, name).complete for name in dict.fromkeys(names))
    data = Period(min(_first_day(observer, joining, narrator.say(phrase("purpose.first"))), complete), complete)
    if scope.where:
        check_filter(observer, joining, scope.where, data)
    grain = choose_grain(request.grain, [joining.formula, doing.formula], data)
    timeline, count = choose_cohorts(workspace.calendar, grain, scope.period, data)
    period = timeline.period(0, count)
    sql = triangle_sql(workspace, joining, doing, entity.name, grain, data, period)
    table, evidence = observer.log.run(sql, narrator.say(phrase("purpose.triangle")))
    if not (cohorts := read_cohorts(table, timeline, complete, measure)):
        raise InputError(f"No {entity.name} was first seen in {joining.metric} in {period}. Choose another --period.")

    averages = [each for age in range(MOST_AGES + 1) if (each := average(cohorts, age, measure))]
    unit = doing.unit if measure == "value" else Unit("percent")
    topic = Topic(doing.metric, unit, period, scope.where, queries=(evidence,))
    words: dict[str, Words] = {
        "entity": entity.short_name.removesuffix("_id").replace("_", " "),
        "grain": phrase(f"one.{grain}"),
        "label": scope.metric,
        "joining": catalog.metric(joining.metric),
    }
    headline, *support = narrator.say_each(_findings(cohorts, averages, measure, topic, grain, words))
    for cohort in cohorts:
        own = replace(topic, period=cohort.period)
        narrator.record(own.count("size", cohort.size))
        for cell in cohort.cells:
            narrator.record(own.value(_role(measure, cell.age), cell.value))
    for each in averages:
        narrator.record(topic.value(_role(measure, each.age), each.value))
    subject = phrase(f"title.{measure}", title=scope.title, **words)
    return narrator.result(
        Cohorts,
        observer.log.queries,
        question=request.question,
        reading=narrator.say(phrase("reading", subject=subject, period=period)),
        request=scope.pinned(request, observer.say.language).changed(
            other_metrics=tuple(names[1:]), by=(entity.name,), grain=grain, period=period
        ),
        subject=narrator.say(subject),
        conclusion=headline,
        support=tuple(support),
        warnings=narrator.say_each(
            [
                phrase("warning.first_period", **words) if data.start in cohorts[0].period else "",
                phrase("warning.nobody_back", **words) if _nobody_came_back(averages) else "",
            ]
        ),
        assumptions=narrator.say_each(
            [
                "" if request.metrics else phrase("assume.metric", **words),
                "" if request.by else phrase("assume.entity", **words),
                phrase("assume.member", since=data.start, **words),
                phrase(f"assume.{measure}", **words),
                phrase("assume.filter" if doing.where else "assume.members_filter", **words) if scope.where else "",
                phrase("assume.widened", period=period, **words) if scope.period not in (None, period) else "",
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
        averages=tuple(averages),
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


def _role(measure: Measure, age: int) -> str:
    return f"{measure}_at_age_{age}"


def _nobody_came_back(averages: Sequence[Average]) -> bool:
    return len(averages) > 1 and not any(each.retention for each in averages[1:])


def _findings(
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
    later = [each for each in later if each.value == 0][:1] or later[-1:]
    shown = [averages[0], *(later or averages[1:2])] if measure == "value" else [averages[1], *later]
    values = [topic.value(_role(measure, each.age), each.value) for each in shown]
    if measure == "value":
        # A running total is told of the same cohorts at both ages, or it could seem to fall.
        same = cohorts[: shown[-1].cohorts]
        opening, own = (
            average(same, 0, measure),
            replace(topic, period=Period(same[0].period.start, same[-1].period.end)),
        )
        values[0] = own.value(_role(measure, 0), opening.value if opening else None)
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
            value=replace(topic, period=latest.period).value(_role(measure, 1), value),
            usual=replace(topic, period=before).value(_role(measure, 1), usual.value),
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
