"""What the results hold: each number, with all that is known of what it is."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.errors import InputError
from kpi.period import Period
from kpi.result import Figure, Form, Result
from kpi.segment import Value
from kpi.tools.evidence import Evidence, Row, Scope, citable
from kpi.tools.figures import Kind, Numeral
from kpi.tools.scopes import filter_scope
from kpi.units import Unit

Pair = tuple[str, str]
"""A dimension, without its entity, and one of its values."""

_DAY = re.compile(r"(?:19|20)\d\d-\d\d-\d\d")
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_MAY_SCALE = ("calculate", "metric_sql", "run_template")


@dataclass(frozen=True)
class Fact:
    """A number from prose, such as an event's text, has only its `numeral` and `evidence`."""

    numeral: Numeral
    evidence: tuple[str, ...]
    metrics: frozenset[str] = frozenset()
    role: str = ""
    form: Form | None = None
    unit: Unit | None = None
    period: Period | None = None
    segment: frozenset[Pair] = frozenset()
    filter: frozenset[Pair] = frozenset()
    other_periods: tuple[Period, ...] = ()
    other_values: frozenset[Pair] = frozenset()
    """With `other_periods`: what it is compared with, or was made from."""
    is_against_usual: bool = False
    is_open: bool = False
    """Whether it may be narrower than is known, as after SQL whose filter could not be read."""
    is_row: bool = False
    """Whether it is from a whole table, whose rows may be added up."""
    is_derived: bool = False
    figure: str | None = None
    query: str | None = None

    @property
    def value(self) -> float:
        return self.numeral.value

    @property
    def values(self) -> frozenset[Pair]:
        return self.segment | self.filter

    @property
    def is_change(self) -> bool:
        return self.form in ("gap", "change")

    def __str__(self) -> str:
        """For a model to read."""
        role = self.role.replace("_", " ")
        what = f"{' and '.join(sorted(self.metrics))}{f' ({role})' if role else ''}"
        if self.is_change:
            what = f"a {'fall' if self.value < 0 else 'rise'} in {what}"
        within = ", ".join(f"{name} = {value}" for name, value in sorted(self.values)) or "all segments"
        versus = [*map(str, self.other_periods[:1]), *(value for _, value in sorted(self.other_values - self.values))]
        versus += ["what was expected"] * self.is_against_usual
        against = f", against {', '.join(versus)}" if versus and self.form not in ("value", None) else ""
        when = f", {self.period}" if self.period else ""
        return f"{what}, for {within}{when}{against} [{', '.join(self.evidence)}]"


def recorded(value: float, form: Form | None, unit: Unit | None) -> Numeral:
    """A recorded value, as the kind of number that may state it."""
    is_rate = bool(unit and unit.kind == "percent")
    kind: Kind = "percent" if form in ("share", "change") or (is_rate and form == "value") else "plain"
    kind = "points" if is_rate and form == "gap" else kind
    return Numeral(value, kind, signed=form in ("gap", "change"), may_be_percent=form is None)


def facts_of(evidence: Evidence, source: Evidence) -> list[Fact]:
    """`source` is the result that this one is a part of, or else itself."""
    if evidence.basis == "echo" or evidence.tool == "calculate":
        return []
    result = source.diagnosis or source.result
    typed = [*_figures(result, source.id)] if result else []
    if isinstance(result, Diagnosis) and not result.figures:
        typed += _stored_diagnosis(result, source.id)
    known = {(each.value, each.segment): each for each in typed}
    table = source if evidence.tool == "read_result" else evidence
    cells = [each for each in _cells(table, source) if not _is_typed(each, known)]
    prose = "\n".join([evidence.text, *evidence.caveats]) if table is evidence or not table.columns else ""
    loose = [
        # A metric of 0.148 must not pass for 0.148%.
        Fact(replace(each, may_be_percent=source.tool in _MAY_SCALE or abs(each.value) >= 1), (source.id,))
        for each in citable("\n".join([prose, *_text_cells(table)]))
        if not any(each.rounds(fact.numeral) for fact in typed)
    ]
    own = [*typed, *cells, *loose] if evidence is source else [*loose, *(cells if table is evidence else ())]
    return [each for each in own if abs(each.value) not in evidence.supplied]


def _is_typed(cell: Fact, typed: Mapping[tuple[float, frozenset[Pair]], Fact]) -> bool:
    """A column worked out from others has a figure that knows more of it. Two days may have the same value."""
    figure = typed.get((cell.value, cell.segment))
    return bool(figure and (cell.form is None or figure.role != cell.role or figure.period == cell.period))


def pairs(segment: Mapping[str, Value] | Iterable[tuple[str, Value]]) -> frozenset[Pair]:
    items = segment.items() if isinstance(segment, Mapping) else segment
    return frozenset((name.rpartition("__")[2], _text(value)) for name, value in items)


def _text(value: Value) -> str:
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _figures(result: Result, evidence: str) -> Iterator[Fact]:
    by_id = {figure.id: _figure(figure, result, evidence) for figure in result.figures}
    drivers = [pairs(each.segment) for each in result.drivers] if isinstance(result, Diagnosis) else []
    compared = pairs((name, value) for name in result.request.by[:1] for value in result.request.between)
    for figure in result.figures:
        fact = by_id[figure.id]
        operands = [by_id[each] for each in figure.operands if each in by_id]
        if len(operands) == 2 and figure.form != "value" and operands[0].metrics == operands[1].metrics:
            first, second = operands
            periods = (second.period,) if second.period and second.period != fact.period else ()
            segment = fact.segment or (first.segment if first.role == second.role else fact.segment)
            fact = replace(fact, segment=segment, other_periods=periods, other_values=second.values - segment)
            fact = replace(fact, role=f"{first.role}_{fact.role}") if first.role.startswith("per_") else fact
            is_usual = second.role == "expected" and result.request.reference.kind == "usual"
            fact = replace(fact, is_against_usual=is_usual and not periods)
        if compared and fact.is_change:
            # Each part of a comparison's gap is that of the first segment over the second.
            segment = fact.segment or pairs([(result.request.by[0], result.request.between[0])])
            fact = replace(fact, segment=segment, other_values=compared - segment)
        if figure.metric != result.request.metric and fact.segment:
            # A related metric is looked at in the driver, as far as it has the driver's dimensions.
            fact = replace(fact, other_values=fact.other_values.union(*(d for d in drivers if fact.segment < d)))
        yield fact


def _figure(figure: Figure, result: Result, evidence: str) -> Fact:
    scope = filter_scope(figure.where, figure.period)
    period, segment = _split_time(figure.segment, scope.period)
    earlier = result.request.reference.period
    if isinstance(result, Diagnosis) and result.comparison and result.comparison.kind in ("previous", "last_year"):
        earlier = result.comparison.period
    if earlier and figure.role == "expected" and period == result.request.period:
        period = earlier
    # A plan is a metric of its own, but people call it by the name of what it plans.
    is_plan = figure.role in ("target", "plan") or (
        figure.role == "expected" and result.request.reference.kind == "plan"
    )
    return Fact(
        recorded(figure.value, figure.form, figure.unit),
        (evidence,),
        frozenset([figure.metric, *(result.request.metrics if is_plan else ())]),
        figure.role,
        figure.form,
        figure.unit,
        period,
        segment,
        pairs(scope.values),
        (earlier,) if earlier and earlier != period and figure.role != "actual" else (),
        is_open=scope.is_open,
        is_row=result.analysis == "values" and not result.request.limit,
        figure=figure.id,
        query=next(iter(figure.queries), None),
    )


def _stored_diagnosis(diagnosis: Diagnosis, evidence: str) -> Iterator[Fact]:
    """Format 1 recorded no figures, so its main ones are made from its fields."""
    from kpi.wording import Narrator, Topic, Wording

    narrator, whole = Narrator(Wording(diagnosis.language)), diagnosis
    levels = [
        (whole.metric, whole.unit, {}, whole.actual, whole.expected),
        *((whole.metric, whole.unit, each.segment, each.actual, each.expected) for each in whole.drivers),
        *((each.metric, each.unit, each.segment, each.actual, each.expected) for each in whole.related),
    ]
    for metric, unit, segment, *values in levels:
        topic = Topic(metric, unit, whole.period, whole.request.where, segment, whole.evidence)
        actual, expected = topic.value("actual", values[0]), topic.value("expected", values[1])
        for quantity in (actual, expected, actual.minus(expected), actual.change_from(expected)):
            narrator.record(quantity)
    figures = narrator.result(Result, (), analysis="diagnosis", request=whole.request, conclusion="").figures
    for fact in _figures(whole.model_copy(update={"figures": figures}), evidence):
        yield replace(fact, figure=None)


def _cells(evidence: Evidence, source: Evidence) -> Iterator[Fact]:
    for row in evidence.rows:
        yield from row_facts(evidence, source, row).values()


def row_facts(evidence: Evidence, source: Evidence, row: Row) -> dict[str, Fact]:
    """The numbers of a table's row, by column."""
    scope, diagnosis = _scope(evidence, source), source.diagnosis
    cells = dict(zip(evidence.columns, row, strict=False))
    keys = {name: cell for name, cell in cells.items() if _is_key(evidence, name, cell)}
    period, segment = _split_time(
        {n: str(c) if isinstance(c, list | dict) else c for n, c in keys.items()}, scope.period
    )
    base = Fact(Numeral(0), (source.id,), period=period, segment=segment, filter=pairs(scope.values))
    found, is_whole = {}, evidence.tool == "query_metrics" and not evidence.input.get("limit")
    for name, cell in cells.items():
        if not isinstance(cell, int | float) or isinstance(cell, bool):
            continue
        if name in keys or not (evidence.definitions or diagnosis):
            found[name] = Fact(Numeral(cell, may_be_percent=abs(cell) >= 1), (source.id,))
        elif diagnosis or name in evidence.definitions or (name in evidence.units and not evidence.result):
            metric, role = (diagnosis.metric, name) if diagnosis else (name, "actual")
            unit = evidence.units.get(name, Unit())
            what = replace(base, metrics=frozenset([metric]), role=role, form="value", unit=unit)
            found[name] = replace(what, numeral=recorded(cell, "value", unit), is_open=scope.is_open, is_row=is_whole)
        else:
            # A column that SQL computed is of the metrics in its name, or else of any that the SQL read.
            metrics = [each for each in evidence.definitions if each in name] or evidence.definitions
            found[name] = replace(base, numeral=Numeral(cell), metrics=frozenset(metrics), role=name, is_open=True)
    return found


def _is_key(evidence: Evidence, column: str, cell: object) -> bool:
    is_number = isinstance(cell, int | float) and not isinstance(cell, bool)
    return column not in evidence.units and ("__" in column or not (is_number or cell is None))


def _text_cells(evidence: Evidence) -> Sequence[str]:
    return [cell for row in evidence.rows[:200] for cell in row if isinstance(cell, str)]


def _scope(evidence: Evidence, source: Evidence) -> Scope:
    """Tables that were stored without a result or a scope have only their tool's input to go by."""
    if source.diagnosis:
        return filter_scope(source.diagnosis.request.where, None)
    if evidence.result:
        return filter_scope(evidence.result.request.where, evidence.result.request.period)
    if evidence.scope:
        return evidence.scope
    if evidence.tool in ("query_metrics", "query_draft"):
        with suppress(InputError):
            period = Period.parse(str(evidence.input["period"])) if evidence.input.get("period") else None
            return filter_scope(str(evidence.input.get("where") or ""), period)
    return Scope(is_open=True)


def day_of(text: str) -> date | None:
    """The day that a cell begins with. A placeholder such as 9999-12-31 is none."""
    with suppress(ValueError):
        return date.fromisoformat(text[:10]) if _DAY.match(text) else None
    return None


def _split_time(keys: Mapping[str, Value], whole: Period | None) -> tuple[Period | None, frozenset[Pair]]:
    """The days that a row covers, and its other keys."""
    days = {name: day for name, value in keys.items() if isinstance(value, str) and (day := day_of(value))}
    spans = [_span(day, name) for name, day in days.items()]
    period = min(spans, key=lambda span: span.days, default=whole)
    if period and whole and period.start <= whole.end and whole.start <= period.end:
        period = Period(max(period.start, whole.start), min(period.end, whole.end))
    return period, pairs({name: value for name, value in keys.items() if name not in days})


def _span(start: date, column: str) -> Period:
    if months := next((count for grain, count in _MONTHS_IN.items() if grain in column), 0):
        year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
        return Period(start, date(year, month + 1, 1) - timedelta(1))
    return Period(start, start + timedelta(6 if "week" in column else 0))
