"""Working with results that are already in hand."""

from pydantic import Field

from kpi.analyses.diagnosis.result import Hypothesis, Status, StepName
from kpi.errors import InputError
from kpi.tools.arithmetic import evaluate, is_constant
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Output, written
from kpi.tools.figures import figures_in
from kpi.tools.tool import Input, tool
from kpi.workspace import Workspace


class ReadResult(Input):
    """A page of an earlier result. Nothing is run again."""

    id: str
    page: int = Field(1, ge=1)


class Calculate(Input):
    """Arithmetic on numbers from results: + - * / ^, abs, min, max, sqrt, ln."""

    expressions: list[str] = Field(min_length=1, max_length=30)


class RecordHypothesis(Input):
    """Record a hypothesis that you tested, or why you couldn't."""

    statement: str = Field(min_length=5)
    status: Status
    finding: str = Field(min_length=1)
    evidence: list[str] = Field([], description="Result ids")


class TakeNote(Input):
    """Keep a note. It outlasts compaction."""

    text: str = Field(min_length=1)
    step: StepName | None = None


@tool("casefile", "run")
def read_result(workspace: Workspace, casefile: Casefile, given: ReadResult) -> Output:
    evidence = casefile.find(given.id)
    if given.page > (count := len(evidence.pages())):
        raise InputError(f"The last page of {evidence.id} is {count}.")
    text, source = evidence.page(given.page), evidence.source or evidence.id
    basis = "recorded" if evidence.basis == "measured" else evidence.basis
    return Output(text=text, basis=basis, supplied=evidence.supplied, source=source)


@tool("casefile", "arithmetic")
def calculate(workspace: Workspace, casefile: Casefile, given: Calculate) -> Output:
    """A sum on numbers from nowhere is given as an error, which can't be cited."""
    lines = []
    for expression in given.expressions:
        value, numbers = evaluate(expression)
        # Where every number could be a constant, they are counts.
        measured = [number for number in numbers if not is_constant(number)] or numbers
        unknown = [written(number) for number in measured if not _is_supported(casefile, number)]
        if unknown or len(numbers) < 2:
            cause = f"no result holds {', '.join(unknown)}" if unknown else "it is a single number"
            raise InputError(f"{expression} comes to {written(value)}, which is not evidence, since {cause}.")
        lines.append(f"{expression} = {written(value)}")
    return Output(text="\n".join(lines))


@tool("casefile", "cross_check")
def record_hypothesis(workspace: Workspace, casefile: Casefile, given: RecordHypothesis) -> Output:
    cited = [casefile.find(each) for each in given.evidence]
    if given.status != "untested" and not any(each.basis in ("measured", "recorded") for each in cited):
        raise InputError("A tested hypothesis needs the id of a query, diagnosis, event search or pipeline status.")
    casefile.refuse_unsupported(given.statement, given.finding)
    hypothesis = Hypothesis(
        kind="claude",
        statement=given.statement,
        status=given.status,
        finding=given.finding,
        evidence=tuple(dict.fromkeys(each.source or each.id for each in cited)),
    )
    return Output(text=f"Recorded as {given.status}.", basis="echo", hypothesis=hypothesis)


@tool("casefile", "assumptions")
def take_note(workspace: Workspace, casefile: Casefile, given: TakeNote) -> Output:
    return Output(text="Noted.", basis="echo")


def _is_supported(casefile: Casefile, number: float) -> bool:
    """It may be rounded, or be a percentage without its sign."""
    digits = f"{number:.12f}".rstrip("0").removesuffix(".")
    readings = figures_in(f"{digits}; {digits}%; {digits} pp")
    return any(casefile.support(figure).status != "unverified" for figure in readings)
