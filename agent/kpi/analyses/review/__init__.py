"""The weekly or monthly business review. `reviewer.py` shows the whole flow."""

from typing import Annotated, Literal

from kpi.analyses.analysis import Analysis
from kpi.analyses.arguments import AreaName, Arguments, Days, Flag, Where


class ReviewArguments(Arguments):
    """The weekly or monthly business review: what matters most, each metric against last period, last year and plan,
    causes, data problems and events. For "how are we doing?"."""

    metrics: Annotated[
        list[str] | None, Flag("By default, the area's, or those that areas list.", "[METRIC]...", positional=True)
    ] = None
    area: AreaName = None
    grain: Annotated[Literal["week", "month"] | None, Flag("The latest complete week, or month.")] = None
    period: Annotated[Days, Flag("Other days to review.", "A..B")] = None
    where: Where = None


ANALYSIS = Analysis(
    name="review",
    command="review",
    tool="review",
    summary="Write the weekly or monthly business review of an area.",
    arguments=ReviewArguments,
    function="reviewer:review",
    result="result:Review",
)
