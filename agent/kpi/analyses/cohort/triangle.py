"""The triangle, counted in the warehouse around MetricFlow's rows for each member. No member's id leaves it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from kpi.analyses.cohort.result import Average, Cohort, CohortCell, Measure
from kpi.calendar import Timeline
from kpi.observation.history import Subject
from kpi.period import Period
from kpi.workspace import Workspace

MOST_AGES = 36
MOST_SEGMENTS = 8


@dataclass(frozen=True)
class Membership:
    """Who is followed. A first period is looked for in all of `days`, or those who come back would pass for new."""

    workspace: Workspace
    joining: Subject
    doing: Subject
    entity: str
    grain: str
    days: Period
    cohorts: Period

    def triangle_sql(self) -> str:
        """Rows of `cohort, seen, members, amount`. One with no `seen` gives the cohort's size."""
        return f"{self._members()}\n{self._counts('firsts', 'cohort')}"

    def split_sql(self, dimension: str) -> str:
        """The same rows for each of the largest segments, which comes first.

        A member is in the segment of its first row, since a later one would favour those who come back. One that began
        in several at once is in none.
        """
        columns = {"seen": self.joining.time, "segment": dimension}
        return (
            f"{self._members()},\n"
            f"placed as (\n{self._activity(self.joining, self.days, columns)}\n),\n"
            "ranked as (\nselect member_key, segment, rank() over (partition by member_key order by seen) as place,\n"
            "count(*) over (partition by member_key, seen) as at_once from placed\n),\n"
            "sized as (\nselect firsts.member_key, cohort, segment, count(*) over (partition by segment) as members\n"
            "from firsts join ranked on ranked.member_key = firsts.member_key where place = 1 and at_once = 1\n),\n"
            "ordered as (\nselect member_key, cohort, segment,\n"
            "dense_rank() over (order by members desc, segment) as place from sized\n),\n"
            f"largest as (\nselect member_key, cohort, segment from ordered where place <= {MOST_SEGMENTS}\n)\n"
            f"{self._counts('largest', 'segment, cohort')}"
        )

    def _members(self) -> str:
        columns, later = {"seen": f"metric_time__{self.grain}"}, Period(self.cohorts.start, self.days.end)
        first, last = map(self.workspace.warehouse.syntax.literal, (self.cohorts.start, self.cohorts.end))
        return (
            f"with joined as (\n{self._activity(self.joining, self.days, columns)}\n),\n"
            f"done as (\n{self._activity(self.doing, later, columns)}\n),\n"
            "firsts as (\nselect member_key, min(seen) as cohort from joined group by member_key\n"
            f"having min(seen) between {first} and {last}\n)"
        )

    def _activity(self, subject: Subject, period: Period, columns: dict[str, str]) -> str:
        """`columns` are the dimensions to group by, under their aliases."""
        name = self.workspace.warehouse.syntax.name
        query = subject.query((subject.metric,), period, (self.entity, *columns.values()))
        aliases = {"member_key": self.entity, **columns, "amount": subject.metric}
        selected = ", ".join(f"{name(column)} as {alias}" for alias, column in aliases.items())
        return (
            f"select {selected} from (\n{self.workspace.metrics.compile(query)}\n) as by_member\n"
            f"where {name(self.entity)} is not null and {name(subject.metric)} <> 0"
        )

    @staticmethod
    def _counts(members: str, keys: str) -> str:
        return (
            f"select {keys}, done.seen, count(*) as members, sum(done.amount) as amount\n"
            f"from {members} join done on done.member_key = {members}.member_key\n"
            f"where done.seen >= cohort group by {keys}, done.seen\n"
            "union all\n"
            f"select {keys}, null as seen, count(*) as members, null as amount from {members} group by {keys}\n"
            f"order by {keys}, seen"
        )


def read_cohorts(rows: Sequence[Sequence[Any]], timeline: Timeline, complete: date, measure: Measure) -> list[Cohort]:
    """A period in which nobody came back has a cell of zero."""
    sizes = {timeline.step(cohort): int(members) for cohort, seen, members, _ in rows if seen is None}
    counted = {
        (timeline.step(cohort), timeline.step(seen)): (int(members), float(amount))
        for cohort, seen, members, amount in rows
        if seen is not None
    }

    def cells(first: int, size: int) -> Iterator[CohortCell]:
        total, opening = 0.0, counted.get((first, first), (0, 0.0))[1]
        for age in range(min(timeline.step(complete) - first, MOST_AGES) + 1):
            active, amount = counted.get((first, first + age), (0, 0.0))
            total += amount
            values = {
                "retention": active / size,
                "value": total / size,
                "balance": amount / opening if opening else None,
            }
            yield CohortCell(
                age=age,
                active=active,
                retention=active / size,
                amount=amount,
                value=values[measure],
                is_finished=timeline.period(first + age).end <= complete,
            )

    return [
        Cohort(period=timeline.period(at), size=size, cells=tuple(cells(at, size)))
        for at, size in sorted(sizes.items())
    ]


def last_active_age(cohorts: Sequence[Cohort]) -> int:
    return max((cell.age for each in cohorts for cell in each.cells if cell.active), default=0)


def averages_of(cohorts: Sequence[Cohort], measure: Measure) -> tuple[Average, ...]:
    """For each age that some cohort has finished."""
    return tuple(each for age in range(MOST_AGES + 1) if (each := average(cohorts, age, measure)))


def average(cohorts: Sequence[Cohort], age: int, measure: Measure) -> Average | None:
    """None when no cohort has finished that age. An unfinished cell would pull the average down."""
    done = [(each, each.cells[age]) for each in cohorts if age < len(each.cells) and each.cells[age].is_finished]
    if not done:
        return None
    weighted = [
        (cell.value, each.cells[0].amount if measure == "balance" else each.size)
        for each, cell in done
        if cell.value is not None
    ]
    total, members = sum(weight for _, weight in weighted), sum(each.size for each, _ in done)
    return Average(
        age=age,
        cohorts=len(done),
        members=members,
        retention=sum(cell.active for _, cell in done) / members,
        value=sum(value * weight for value, weight in weighted) / total if total else None,
    )
