"""Where in a series of steps the most is lost."""

from typing import Annotated

from kpi.analyses.analysis import Analysis
from kpi.analyses.arguments import Against, AreaName, Arguments, Days, Flag, Where


class FunnelArguments(Arguments):
    """The rate from each step of a funnel to the next, and the step and segment that lost most against usual.
    Give the steps in order, or one metric that declares a funnel."""

    metrics: Annotated[
        list[str] | None, Flag("The steps in order, or a metric with `meta.funnel`.", "[METRIC]...", positional=True)
    ] = None
    period: Annotated[Days, Flag("By default, the latest complete week.", "A..B")] = None
    against: Annotated[Against, Flag("What to compare with: usual, previous, last-year or A..B.", "REFERENCE")] = None
    by: Annotated[list[str] | None, Flag("A dimension to show each step's rate for.", "DIM")] = None
    where: Where = None
    area: AreaName = None


ANALYSIS = Analysis(
    name="funnel",
    command="funnel",
    tool="funnel",
    summary="Show a funnel, with the step and the segment that lost most.",
    arguments=FunnelArguments,
    function="trace:trace_funnel",
    result="result:Funnel",
)
