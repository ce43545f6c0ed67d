"""The facts that simple arithmetic makes from recorded ones: differences, relative changes, ratios, shares and sums.

Among all pairs of figures, some pair gives almost any two-digit number. So the first figure must be the one that the
sentence is about, and the second must be named, stated nearby, or the obvious one to compare with.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from kpi.period import Period
from kpi.result import Form
from kpi.tools.claims.agreement import BOUNDS, EXPECTED, Judge, may_be_change
from kpi.tools.claims.cues import has
from kpi.tools.claims.facts import Fact, recorded
from kpi.tools.claims.reading import Claim
from kpi.tools.claims.vocabulary import METRIC, PERIOD
from kpi.units import Unit

# A sentence that fits more levels than this doesn't say which it is about.
_MOST_SUBJECTS = 40


def derived(claim: Claim, judge: Judge, stated: Sequence[Fact], totals: Sequence[Fact]) -> Iterator[Fact]:
    """`stated` are the levels that the text gives nearby, or that were put into `calculate`."""
    levels = [*judge.levels, *(each for each in totals if each.form == "value")]
    said = claim.said.get(METRIC)
    names = {name for term in said.terms for name in term.names} if said else set()
    wanted = [each for each in levels if each.role not in (*EXPECTED, *BOUNDS) and (not names or each.metrics & names)]
    subjects = [each for each in wanted if not any(judge.subject(claim, each))]
    yield from _named_sum(claim, subjects, judge)
    subjects = [*stated, *(subjects if len(subjects) <= _MOST_SUBJECTS else ())]
    for first in dict.fromkeys(subjects):
        if first.period and _adds_up(first, judge) and has("role.daily", claim.sentence):
            yield _made(first, first, first.value / first.period.days, "daily average", "value")
        others = [*stated, *judge.earlier_levels(first), *_named(claim, first, levels)]
        for second in dict.fromkeys(each for each in others if each != first):
            yield from _compared(claim, first, second, is_level_given=first in stated)
            if first.period and second.period and _adds_up(first, judge) and has("role.daily", claim.sentence):
                yield from _compared(claim, _per_day(first, first.period), _per_day(second, second.period))


def totals_of(judge: Judge) -> list[Fact]:
    """A table's sums over one dimension or over time, for the metrics that add up."""
    groups: dict[tuple[object, ...], list[Fact]] = defaultdict(list)
    for fact in judge.facts:
        if fact.role in ("actual", "gap") and fact.is_row and _adds_up(fact, judge):
            column = fact.evidence, fact.metrics, fact.role
            groups[column, fact.segment].append(fact)
            for pair in fact.segment:
                groups[column, fact.segment - {pair}, fact.period, pair[0]].append(fact)
    return [_sum(parts) for parts in groups.values() if len(parts) > 1]


def _adds_up(fact: Fact, judge: Judge) -> bool:
    return all(judge.vocabulary.project.adds_up.get(metric) for metric in fact.metrics)


def _sum(parts: Sequence[Fact]) -> Fact:
    periods = [each.period for each in parts if each.period]
    period = Period(min(each.start for each in periods), max(each.end for each in periods)) if periods else None
    total = _made(parts[0], parts[-1], sum(each.value for each in parts), parts[0].role, parts[0].form)
    shared = frozenset.intersection(*(each.segment for each in parts))
    return replace(total, period=period, segment=shared, other_periods=(), other_values=frozenset())


def _named_sum(claim: Claim, subjects: Iterable[Fact], judge: Judge) -> Iterator[Fact]:
    """As in "iOS and Android together"."""
    groups: dict[tuple[object, ...], list[Fact]] = defaultdict(list)
    for fact in subjects if has("term.total", claim.sentence) else ():
        if fact.is_row and _adds_up(fact, judge):
            groups[fact.evidence, fact.metrics, fact.period, fact.role].append(fact)
    for parts in (each for each in groups.values() if len(each) > 1):
        yield replace(_sum(parts), segment=frozenset().union(*(each.segment for each in parts)))


def _named(claim: Claim, first: Fact, levels: Iterable[Fact]) -> Iterator[Fact]:
    """The levels that differ from `first` in one way: a wider whole, or a segment or period that the text names."""
    terms = [*claim.versus, *(term for said in claim.said.values() for term in said.terms)]
    for each in levels:
        if (each.metrics, each.role) != (first.metrics, first.role):
            continue
        if each.period == first.period:
            extra = each.values - first.values
            is_sibling = len(extra) == 1 == len(first.values - each.values) and {v for _, v in extra} <= claim.named
            if each.values < first.values or is_sibling:
                yield each
        elif each.values == first.values and (period := each.period):
            is_year_before = first.period and 360 < (first.period.start - period.start).days < 372
            if is_year_before or any(t.facet == PERIOD and t.days and t.days.near(period) == period for t in terms):
                yield each


def difference(first: Fact, second: Fact) -> Fact:
    return _made(first, second, first.value - second.value, "difference", "gap")


def _compared(claim: Claim, first: Fact, second: Fact, *, is_level_given: bool = False) -> Iterator[Fact]:
    if not second.value:
        return
    quotient = first.value / second.value
    if first.metrics.isdisjoint(second.metrics):
        if (first.period, first.values) == (second.period, second.values) and has("role.per", claim.sentence):
            made = _made(first, second, quotient, "quotient", None)
            yield replace(
                made, metrics=first.metrics | second.metrics, unit=None, numeral=recorded(quotient, "count", None)
            )
        return
    if first.period != second.period and first.values != second.values:
        return
    is_backwards = first.role in EXPECTED or (first.period and second.period and first.period < second.period)
    if is_backwards and not any(
        t.days and second.period and t.days.near(second.period) == second.period for t in claim.versus
    ):
        return
    is_part = second.values < first.values and first.unit != Unit("percent")
    if (is_level_given or may_be_change(claim, first)) and not is_part:
        yield difference(first, second)
        yield _made(first, second, (first.value - second.value) / abs(second.value), "relative change", "change")
    if has("role.times", claim.after[:12] + claim.numeral.text):
        yield _made(first, second, quotient, "ratio", "times")
    if (
        (is_part or has("role.share", claim.clause))
        and claim.numeral.kind == "percent"
        and first.unit != Unit("percent")
    ):
        yield _made(first, second, quotient, "share", "share")


def _per_day(fact: Fact, period: Period) -> Fact:
    return replace(fact, numeral=replace(fact.numeral, value=fact.value / period.days))


def _made(first: Fact, second: Fact, value: float, role: str, form: Form | None) -> Fact:
    return replace(
        first,
        numeral=recorded(value, form, first.unit),
        evidence=tuple(dict.fromkeys(first.evidence + second.evidence)),
        role=f"{first.role} {role}" if first.role.startswith("per_") else role,
        form=form,
        other_periods=(second.period,) if second.period and second.period != first.period else (),
        other_values=second.values - first.values,
        is_against_usual=second.role == "expected" and second.period == first.period,
        figure=None,
        is_derived=True,
    )
