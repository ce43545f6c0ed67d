"""How two segments differ. `contrast.py` shows the whole flow."""

from typing import Annotated

from pydantic import Field

from kpi.analyses.analysis import Analysis
from kpi.analyses.arguments import AreaName, Arguments, Days, Flag, MetricName, Where


class ComparisonArguments(Arguments):
    """The gap between two segments or experiment arms, its interval, and how much of it is mix."""

    metric: MetricName = None
    by: Annotated[
        list[str] | None,
        Field(description="The dimension, then optionally the entity that was randomised"),
        Flag("The dimension. Give it again for the entity that an experiment randomised.", "DIM"),
    ] = None
    between: Annotated[
        list[str] | None,
        Field(description="Two values; one is set against the rest"),
        Flag("Two of its values, as in ios,android. One alone is set against the rest.", "A,B"),
    ] = None
    period: Annotated[Days, Flag("By default, the last four weeks.", "A..B")] = None
    where: Where = None
    area: AreaName = None


ANALYSIS = Analysis(
    name="comparison",
    command="compare",
    tool="compare_segments",
    summary="Compare two segments or an experiment's arms: the gap, its interval and how much of it is mix.",
    arguments=ComparisonArguments,
    function="contrast:compare",
    result="result:Comparison",
)
