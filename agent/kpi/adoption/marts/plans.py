"""Budgets and targets: each is matched to the metric that it plans, by name and then by size."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kpi.adoption.marts import words
from kpi.adoption.marts.dates import as_day
from kpi.adoption.marts.mart import Mart
from kpi.adoption.marts.metric import DraftedMetric
from kpi.metrics.dimensions import GRAIN_DAYS
from kpi.policy import drafts as policy
from kpi.warehouse.dialects import Dialect


def draft_plans(mart: Mart, planned: Sequence[DraftedMetric], syntax: Dialect) -> list[DraftedMetric]:
    """A plan table's metrics, named so that none can be taken for what really happened."""
    for version in mart.playing("category", "key"):
        if words.SCENARIO.search(version.word) and version.distinct != 1:
            mart.notes.append(f"it gets no metrics, since a sum would add up every {version.name} of the plan.")
            return []
    kind = next((found[0].strip("_") for found in words.PLAN.finditer(mart.subject)), "plan")
    plans = list(_one_for_each_kpi(mart, planned, syntax))
    for plan in plans:
        subject = _without_plan_words(plan.word)
        is_named_so = plan.column and words.PLAN.search(plan.column.word) and subject
        if not is_named_so:
            subject = subject or _without_plan_words(mart.subject)
            plan.wishes = ("_".join(filter(None, (subject, words.singular(kind)))), *plan.wishes[1:])
            is_said = plan.label and words.PLAN.search(words.english(plan.label))
            plan.label = (
                plan.label if is_said else f"{plan.label}（{mart.japanese}）" * bool(plan.label and mart.japanese)
            )
        plan.aliases = ()
    return plans


def match_plans(metrics: Sequence[DraftedMetric]) -> None:
    """Sets `plan` on each metric that has one, from a plan table or from a column beside its own."""
    plans = [each for each in metrics if each.mart.shape == "plan" or (each.at is None and _is_target_column(each))]
    actuals = [each for each in metrics if each not in plans]
    for plan in plans:
        subject = _without_plan_words(plan.word)
        alike = [each for each in actuals if not each.plan and subject in _meanings(each)]
        if not subject:
            alike = [each for each in actuals if not each.plan and _meanings(each) & {"revenue", "gmv", "spend"}]
        # A rate that is planned for each segment has no total to compare with.
        alike = [each for each in alike if (plan.agg == "sum") == (each.agg in ("sum", "count", "count_distinct"))]
        fitting = [each for each in alike if _is_of_a_size(plan, each, by_name=bool(subject))]
        if not fitting or (plan.agg != "sum" and plan.mart.members) or (not subject and fitting[1:]):
            reason = f"its size is far from that of {alike[0].word}" if alike and not fitting else "none clearly fits"
            plan.mart.notes.append(f"{plan.word} is no metric's plan: {reason}. Set `meta.plan` on the one it is for.")
            continue
        fitting[0].plan, plan.at, plan.unit = plan, fitting[0].at, plan.unit or fitting[0].unit


def _one_for_each_kpi(mart: Mart, planned: Sequence[DraftedMetric], syntax: Dialect) -> Iterator[DraftedMetric]:
    """A plan may list its KPIs down one column, with all their values in another."""
    kpi = next((each for each in mart.fields if each.values and words.KPI_NAME.fullmatch(each.word)), None)
    for plan in planned:
        if not kpi:
            yield plan
        for value in kpi.values if kpi else ():
            expr = f"CASE WHEN {kpi and kpi.sql} = {syntax.literal(value)} THEN {plan.expr} END"
            word, about = words.english(value), f"{plan.description} ({value})"
            agg = "average" if words.AVERAGED.search(word) else "sum"
            label = words.japanese_label(value, "")
            yield replace(plan, wishes=(word,), label=label, description=about, agg=agg, expr=expr, column=None)
    if kpi:
        kpi.role = "none"


def _is_target_column(metric: DraftedMetric) -> bool:
    is_periodic_sum = metric.mart.shape == "periodic" and metric.agg == "sum" and not metric.is_imported
    return bool(is_periodic_sum and metric.column and words.is_plan(metric.column.word))


def _without_plan_words(word: str) -> str:
    bare = words.stem(words.PERIODIC.sub("", words.PLAN.sub("", word)).strip("_"))
    return "" if bare in ("value", "line") else bare


def _meanings(metric: DraftedMetric) -> set[str]:
    return {words.stem(words.english(each)) for each in (metric.word, metric.label, *metric.aliases) if each}


def _is_of_a_size(plan: DraftedMetric, actual: DraftedMetric, *, by_name: bool) -> bool:
    """Where either size is unknown, only a match by name holds."""
    planned, real = _daily_size(plan, is_balance=bool(actual.at)), _daily_size(actual, is_balance=bool(actual.at))
    return 1 / policy.PLAN_WITHIN <= planned / real <= policy.PLAN_WITHIN if planned and real else by_name


def _daily_size(metric: DraftedMetric, *, is_balance: bool) -> float | None:
    """The metric's mean for a day, or for a balance its mean level, from the counts that the survey took."""
    mart, column, time = metric.mart, metric.column, metric.mart.time
    if not (time and time.low and metric.agg == "sum"):
        return None
    total = mart.rows if metric.expr == "1" else column.total if column and metric.expr == column.sql else None
    days = (as_day(time, time.high) - as_day(time, time.low)).days + GRAIN_DAYS[mart.time_grain]
    return float(total) / ((time.distinct or 1) if is_balance else days) if total else None
