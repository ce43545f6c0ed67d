"""How many come back, or what they are worth, by the period in which they were first seen."""

from typing import Annotated, Literal

from kpi.analyses.analysis import Analysis
from kpi.analyses.arguments import AreaName, Arguments, Days, Flag, Where


class CohortArguments(Arguments):
    """Retention, or value per member for an amount such as revenue, by the period in which an entity (`by`) was first
    seen. A second metric says what makes a member, as in [orders, signups]."""

    metrics: Annotated[
        list[str] | None,
        Flag("What members come back to do, then what makes one a member if that differs.", "[METRIC]...", True),
    ] = None
    by: Annotated[
        list[str] | None, Flag("The entity to follow, such as customer, or a dimension to split by.", "NAME")
    ] = None
    grain: Annotated[
        Literal["day", "week", "month", "quarter", "year"] | None,
        Flag("By default, months, or weeks in a short history."),
    ] = None
    period: Annotated[Days, Flag("The days on which the cohorts begin. By default, the last twelve.", "A..B")] = None
    where: Where = None
    area: AreaName = None


ANALYSIS = Analysis(
    name="cohort",
    command="cohort",
    tool="cohort",
    summary="Show retention or value by the period in which members were first seen.",
    arguments=CohortArguments,
    function="follow:follow_cohorts",
    result="result:Cohorts",
)
