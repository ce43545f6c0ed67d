"""What metrics were, as a table."""

from typing import Annotated

from pydantic import Field

from kpi.analyses.analysis import Analysis
from kpi.analyses.arguments import Against, AreaName, Arguments, Days, Flag, Where


class ValuesArguments(Arguments):
    """Metric values. Group by dimensions such as visit__device, or metric_time__day, __week, __month,
    day_of_week, weekend. It also works out changes, shares and averages."""

    metrics: Annotated[
        list[str], Field(min_length=1), Flag("Names, labels or aliases of metrics.", "METRIC...", positional=True)
    ]
    by: Annotated[list[str] | None, Flag("A dimension to group by. Repeat it.", "DIM")] = None
    period: Annotated[Days, Flag("Days, with both ends included.", "A..B")] = None
    where: Where = None
    area: AreaName = None
    order: Annotated[
        list[str] | None,
        Field(description="A leading - is descending. With against, also change"),
        Flag("A column to sort by; `-NAME` puts the largest first.", "NAME"),
    ] = None
    limit: Annotated[int | None, Field(ge=0), Flag("The most rows to return.")] = None
    against: Against = None
    share: Annotated[
        list[str] | None,
        Field(description="Add each row's share across these dimensions of by or where"),
        Flag("Add each row's share of the whole across this dimension, which --by or --where names.", "DIM"),
    ] = None
    per: Annotated[
        str | None,
        Field(description="day, week, month or a metric to divide by"),
        Flag("Add the average per day, week or month, or the quotient by another metric.", "UNIT"),
    ] = None
    weekdays: Annotated[
        list[str] | None,
        Field(description="Only these: mon..sun"),
        Flag("Keep only this day of the week: mon to sun. Repeat it.", "DAY"),
    ] = None


ANALYSIS = Analysis(
    name="values",
    command="query",
    tool="query_metrics",
    summary="Show the values of metrics, as the semantic layer defines them.",
    arguments=ValuesArguments,
    function="look_up:look_up",
    result="result:Values",
)
