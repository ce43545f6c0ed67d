"""The triangle, counted in the warehouse around MetricFlow's rows for each member. No member's id leaves it."""

from collections.abc import Iterator, Sequence
from datetime import date

from kpi.analyses.cohort.result import Average, Cohort, CohortCell, Measure
from kpi.calendar import Timeline
from kpi.observation.history import Subject
from kpi.period import Period
from kpi.warehouse import Table
from kpi.workspace import Workspace

MOST_AGES = 36


def triangle_sql(
    workspace: Workspace, joining: Subject, doing: Subject, entity: str, grain: str, days: Period, cohorts: Period
) -> str:
    """Rows of `cohort, seen, members, amount`. One with no `seen` gives the cohort's size.

    A member's first period is looked for in all of `days`, or those who come back would pass for new.
    """
    syntax, time = workspace.warehouse.syntax, f"metric_time__{grain}"

    def activity(subject: Subject, period: Period) -> str:
        rows = workspace.metrics.compile(subject.query((subject.metric,), period, (entity, time)))
        member, seen, amount = map(syntax.name, (entity, time, subject.metric))
        columns = f"{member} as member_key, {seen} as seen, {amount} as amount"
        return f"select {columns} from (\n{rows}\n) as by_member\nwhere {member} is not null and {amount} <> 0"

    first, last = map(syntax.literal, (cohorts.start, cohorts.end))
    return (
        f"with joined as (\n{activity(joining, days)}\n),\n"
        f"done as (\n{activity(doing, Period(cohorts.start, days.end))}\n),\n"
        "firsts as (\nselect member_key, min(seen) as cohort from joined group by member_key\n"
        f"having min(seen) between {first} and {last}\n)\n"
        "select firsts.cohort, done.seen, count(*) as members, sum(done.amount) as amount\n"
        "from firsts join done on done.member_key = firsts.member_key\n"
        "where done.seen >= firsts.cohort group by firsts.cohort, done.seen\n"
        "union all\nselect cohort, null as seen, count(*) as members, null as amount from firsts group by cohort"
    )


def read_cohorts(table: Table, timeline: Timeline, complete: date, measure: Measure) -> list[Cohort]:
    """A period in which nobody came back has a cell of zero."""
    sizes = {timeline.step(cohort): int(members) for cohort, seen, members, _ in table.rows if seen is None}
    counted = {
        (timeline.step(cohort), timeline.step(seen)): (int(members), float(amount))
        for cohort, seen, members, amount in table.rows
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
    total = sum(weight for _, weight in weighted)
    return Average(
        age=age,
        cohorts=len(done),
        retention=sum(cell.active for _, cell in done) / sum(each.size for each, _ in done),
        value=sum(value * weight for value, weight in weighted) / total if total else None,
    )
