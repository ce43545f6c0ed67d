"""Where a period will land. `outlook.py` shows the whole flow."""

from typing import Annotated

from pydantic import Field

from kpi.analyses.analysis import Analysis
from kpi.analyses.arguments import AreaName, Arguments, Days, Flag, MetricName, Where


class PeriodArguments(Arguments):
    """All but the target, which the command reads in its own way."""

    metric: MetricName = None
    period: Annotated[Days, Flag("The whole period. By default, the month in which the data ends.", "A..B")] = None
    where: Where = None
    area: AreaName = None
    by: Annotated[list[str] | None, Flag("The dimension in which to look for segments that are behind.", "DIM")] = None


class ForecastArguments(PeriodArguments):
    """Where a period will land, and the chance of reaching the plan or a target. By default, this month."""

    target: Annotated[float | None, Field(allow_inf_nan=False)] = None


ANALYSIS = Analysis(
    name="forecast",
    command="forecast",
    tool="forecast",
    summary="Forecast where a week, month or quarter will land, and the chance of making the plan.",
    arguments=ForecastArguments,
    function="outlook:forecast",
    result="result:Forecast",
)
