"""What an action did to a metric. `study.py` shows the whole flow."""

from typing import Annotated

from pydantic import Field

from kpi.analyses.analysis import Analysis
from kpi.analyses.arguments import AreaName, Arguments, Days, Flag, MetricName, Where


class ImpactArguments(Arguments):
    """What a campaign, release or price change did, against untouched segments or the metric's own history."""

    metric: MetricName = None
    period: Annotated[Days, Flag("The days on which the action was in force.", "A..B")] = None
    where: Annotated[Where, Flag("Who got it, as a filter on dimensions. By default, everyone.", "SQL")] = None
    area: AreaName = None
    event: Annotated[
        str | None,
        Field(description="Words naming it in memory, which gives its day and segment"),
        Flag("Words that name the action in memory, which gives its day and segment.", "WORDS"),
    ] = None


ANALYSIS = Analysis(
    name="impact",
    command="impact",
    tool="measure_impact",
    summary="Measure what a campaign, release or price change did to the segment that got it.",
    arguments=ImpactArguments,
    function="study:measure_impact",
    result="result:Impact",
)
