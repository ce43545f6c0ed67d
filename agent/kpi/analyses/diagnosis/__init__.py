"""Why a metric moved. `investigator.py` shows the whole flow."""

from typing import Annotated

from pydantic import Field

from kpi.analyses.analysis import Analysis
from kpi.analyses.arguments import Against, AreaName, Arguments, Days, Flag, MetricName, Question, Where


class DiagnosisArguments(Arguments):
    """Why a metric moved. Compares it with what was expected, finds the segments and events behind the gap, and
    tests rival hypotheses. Give a metric or a question. With no period it finds the recent change."""

    takes_hours = True

    question: Question = None
    metric: MetricName = None
    period: Annotated[Days, Flag("Days, hours or a fiscal period. By default, the recent change.", "A..B")] = None
    against: Against = None
    baseline: Annotated[Days, Flag("Days to compare with, scaled to the period's length.", "A..B")] = None
    by: Annotated[
        list[str] | None,
        Field(description="Dimensions or an entity to split the change by"),
        Flag("A dimension or an entity to split the change by.", "DIM"),
    ] = None
    where: Where = None
    area: AreaName = None
    deep: Annotated[bool, Flag("Run every check, and show the other readings of the question.")] = False


ANALYSIS = Analysis(
    name="diagnosis",
    command="diagnose",
    tool="diagnose",
    summary="Explain why a metric moved: the cause, the evidence and what was ruled out.",
    arguments=DiagnosisArguments,
    function="investigator:diagnose",
    result="result:Diagnosis",
)
