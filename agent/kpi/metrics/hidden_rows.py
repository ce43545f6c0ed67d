"""The one place where limited areas hold for figures: every metric query leaves out their rows, or is refused."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from kpi.errors import ForbiddenError, InputError
from kpi.metrics.filters import conditions_of
from kpi.metrics.guard import checked_condition
from kpi.metrics.query import Condition
from kpi.metrics.semantics import Semantics
from kpi.person import HiddenArea


def outside(
    areas: Sequence[HiddenArea], metrics: Sequence[str], semantics: Semantics, dialect: str
) -> Iterator[Condition]:
    """Conditions that keep the metrics to rows that belong to none of the areas."""
    for area in areas:
        inside = checked_condition(area.filter, dialect) if area.filter else None
        dimensions = [column.name for column in inside.find_all(exp.Column)] if inside else []
        names = semantics.group_bys(metrics)
        if inside and all(map(names.find, dimensions)):
            # A row for which the filter is NULL is not the area's.
            rest = exp.not_(exp.Coalesce(this=exp.paren(inside), expressions=[exp.false()]))
            yield from conditions_of(rest, names, semantics.metric_names, dialect)
        elif blocked := [each for each in semantics.owners(metrics) if _may_hold(area, dimensions, each, semantics)]:
            raise ForbiddenError(
                f"{' and '.join(blocked)} holds figures of an area that you can't see, and they can't be left out of "
                "this query. If it has several metrics, query them apart."
            )


def _may_hold(area: HiddenArea, dimensions: Sequence[str], metric: str, semantics: Semantics) -> bool:
    """Whether the metric reads a table that one of the area's metrics reads, or that its filter can tell apart."""
    parts = semantics.formula(metric).parts
    try:
        theirs = {part.model for name in area.metrics for part in semantics.formula(name).parts}
    except InputError:
        return True  # The area names a metric that is gone, so nobody can say which tables are its own.
    return any(part.model in theirs or any(map(semantics.group_bys([part.rows]).find, dimensions)) for part in parts)
