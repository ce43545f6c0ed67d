"""SQL that gathers MetricFlow's daily rows into a column for each block of days, inside the warehouse."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from kpi.observation.history import Subject
from kpi.period import Period
from kpi.segment import Value
from kpi.workspace import Workspace

Kept: TypeAlias = dict[int, list[Value]]
"""For each dimension's position, the values to keep apart."""
Buckets: TypeAlias = dict[int, list[tuple[float, float]]]
"""For a numeric dimension's position, the least and the greatest number of each of its buckets, in order."""


def is_weighted(subject: Subject) -> bool:
    """Whether leaves can only be averaged. A percentile's are, by their rows, and serve only to pick candidates."""
    return any(part.kind in ("percentile", "extreme", "opaque") for part in subject.formula.parts)


class CubeSql:
    def __init__(
        self,
        workspace: Workspace,
        subject: Subject,
        dimensions: Sequence[str],
        blocks: Sequence[Period],
        days: Sequence[Period],
    ) -> None:
        self._syntax = syntax = workspace.warehouse.syntax
        self._blocks, self._days = blocks, days
        self._dimensions = [syntax.name(name) for name in dimensions]
        self._time = syntax.name(subject.time)
        self.models = tuple(subject.row_counts)
        self._rows = [syntax.name(name) for name in subject.row_counts.values()]
        self.amounts = (subject.metric,) if is_weighted(subject) else tuple(p.name for p in subject.formula.parts)
        weight = f" * {self._rows[0]}" if is_weighted(subject) else ""
        self._amounts = [syntax.name(name) + weight for name in self.amounts]
        metrics, by = (*self.amounts, *subject.row_counts.values()), (subject.time, *dimensions)
        self._daily = "\nunion all\n".join(
            f"select * from (\n{workspace.metrics.compile(subject.query(metrics, span, by))}\n) as span_{at}"
            for at, span in enumerate(_spans(blocks))
        )

    def leaves(self, kept: Kept | None = None, buckets: Buckets | None = None, limit: int | None = None) -> str:
        keys = []
        for at, name in enumerate(self._dimensions):
            if kept is None:
                keys.append(f"{name} as d{at}")
            else:
                among = self._among(name, kept[at])
                keys += [f"case when {among} then {name} end as d{at}"]
                keys += [f"case when {among} then 0 else 1 end as pooled{at}"]
        for at, spans in (buckets or {}).items():
            # Halfway between buckets, a number falls on the same side however it was rounded on its way here.
            edges = [(before[1] + after[0]) / 2 for before, after in pairwise(spans)]
            number = self._syntax.number(self._dimensions[at])
            keys.append(f"case when {number} is null then -1 else {_bisection(number, edges)} end as bucket{at}")
        sums = [
            f"{self._sum(amount, period)} as {prefix}{at}_{column}"
            for prefix, amounts, periods in (
                ("a", self._amounts, self._blocks),
                ("r", self._rows, self._blocks),
                ("n", self._rows, self._days),
            )
            for at, amount in enumerate(amounts)
            for column, period in enumerate(periods)
        ]
        columns, groups = ",\n  ".join([*keys, *sums]), ", ".join(str(at + 1) for at in range(len(keys)))
        return f"select\n  {columns}\n{self._source()}\ngroup by {groups}" + (f"\nlimit {limit}" if limit else "")

    def margins(self, most: int) -> str:
        """Each dimension's largest values, and those furthest from their earlier share of each amount."""
        flags = [f"g{at}" for at in range(len(self._dimensions))]
        keys = [f"{name} as d{at}, grouping({name}) as g{at}" for at, name in enumerate(self._dimensions)]
        sums = [f"sum({self._rows[-1]}) as size"]
        surprises, ranked = [], ["size"]
        within = f"over (partition by {', '.join(flags)}"
        for at, amount in enumerate(self._amounts):
            sums += [f"{self._sum(amount, self._blocks[0])} as now{at}", f"sum({amount}) as ever{at}"]
            due = f"ever{at} * (1.0 * sum(abs(now{at})) {within}) / nullif(sum(abs(ever{at})) {within}), 0))"
            surprises.append(f"coalesce(abs(now{at} - {due}) / sqrt(abs(now{at}) + abs({due}) + 1), 0) as surprise{at}")
            ranked.append(f"surprise{at}")
        ranks = [f"row_number() {within} order by {name} desc) as rank_{name}" for name in ranked]
        sets = ", ".join(f"({name})" for name in self._dimensions)
        return (
            f"with margins as (\nselect {', '.join([*keys, *sums])}\n{self._source()}\n"
            f"group by grouping sets ({sets})\n),\n"
            f"scored as (select margins.*, {', '.join(surprises)} from margins),\n"
            f"ranked as (select scored.*, {', '.join(ranks)} from scored)\n"
            f"select * from ranked where {' or '.join(f'rank_{name} <= {most}' for name in ranked)}"
        )

    def buckets(self, at: int, count: int) -> str:
        """The least and the greatest number in each of up to `count` runs of a dimension with equally many rows."""
        number = self._syntax.number(self._dimensions[at])
        before = "sum(size) over (order by n rows between unbounded preceding and current row) - size"
        return (
            f"with numbers as (\nselect {number} as n, sum({self._rows[-1]}) as size\n"
            f"{self._source()}\ngroup by 1\n),\n"
            f"placed as (select n, floor({count}.0 * ({before}) / nullif(sum(size) over (), 0)) as bucket "
            "from numbers where n is not null)\n"
            "select min(n) as low, max(n) as high from placed group by bucket order by 1"
        )

    def _source(self) -> str:
        return f"from (\n{self._daily}\n) as daily\nwhere {' or '.join(map(self._during, self._blocks))}"

    def _sum(self, amount: str, period: Period) -> str:
        return f"sum(case when {self._during(period)} then {amount} else 0 end)"

    def _during(self, period: Period) -> str:
        return f"{self._time} between {self._syntax.literal(period.start)} and {self._syntax.literal(period.end)}"

    def _among(self, name: str, values: Sequence[Value]) -> str:
        named = ", ".join(self._syntax.literal(value) for value in values if value is not None)
        return " or ".join([f"{name} is null", *([f"{name} in ({named})"] if named else [])])


def _bisection(number: str, edges: Sequence[float], first: int = 0) -> str:
    """SQL for how many of the edges lie below the number, in a few comparisons for each row."""
    if not edges:
        return str(first)
    half = len(edges) // 2
    below, above = _bisection(number, edges[:half], first), _bisection(number, edges[half + 1 :], first + half + 1)
    return f"case when {number} < {edges[half]!r} then {below} else {above} end"


def _spans(blocks: Sequence[Period]) -> list[Period]:
    """Ranges that cover the blocks. A baseline from last year is scanned apart, not with all the months between."""
    spans: list[Period] = []
    for block in sorted(blocks):
        if spans and (block.start - spans[-1].end).days <= 120:
            spans[-1] = Period(spans[-1].start, max(spans[-1].end, block.end))
        else:
            spans.append(block)
    return spans
