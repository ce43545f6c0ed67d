"""Working with results that are already in hand."""

import re

from pydantic import Field

from kpi.analyses.diagnosis.result import Hypothesis, Status, StepName
from kpi.errors import InputError
from kpi.result import Query
from kpi.tools.arithmetic import evaluate, is_constant
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Evidence, Output, citable, untagged, written
from kpi.tools.figures import MARK, figures_in
from kpi.tools.tool import Input, tool
from kpi.workspace import Workspace


class ReadResult(Input):
    """A page of an earlier result (e2), or one of its queries with its first rows (e1.q6). Nothing is run again."""

    id: str
    page: int = Field(1, ge=1)


class Calculate(Input):
    """Arithmetic on numbers from results and common constants: + - * / ^, abs, min, max, sqrt, ln."""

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
    if named := re.fullmatch(r"(?:(e\d+)\.)?(q\d+)", given.id.strip("[]() ")):
        return _read_query(casefile, named[1], named[2], given.page)
    evidence = casefile.find(given.id)
    if given.page > (count := len(evidence.pages())):
        raise InputError(f"The last page of {evidence.id} is {count}.")
    text, source = evidence.page(given.page), evidence.source or evidence.id
    basis = "recorded" if evidence.basis == "measured" else evidence.basis
    return Output(text=untagged(text), tagged_text=text, basis=basis, supplied=evidence.supplied, source=source)


def _read_query(casefile: Casefile, evidence_id: str | None, query_id: str, page: int) -> Output:
    """With no result named, the query is that of the latest analysis which has one of that id."""
    for evidence in [casefile.find(evidence_id)] if evidence_id else reversed(casefile.evidence.values()):
        result = evidence.diagnosis or evidence.result or evidence
        if query := next((each for each in result.queries if each.id == query_id), None):
            # Its rows are the parts of metrics, at any grain, so none of them is a figure to cite.
            shown = Evidence(id=f"{evidence.id}.{query_id}", tool="", input={}, text=_described(query))
            if page > (count := len(shown.pages())):
                raise InputError(f"The last page of {shown.id} is {count}.")
            return Output(text=shown.page(page), basis="echo", source=evidence.id)
    raise InputError(f"{evidence_id or 'No result'} has {'no' if evidence_id else 'a'} query {query_id}.")


def _described(query: Query) -> str:
    rows = [" | ".join(map(written, row)) for row in (query.columns, *query.rows)]
    size = f"The first {len(query.rows)} of {query.row_count} rows. To cite a value, get it with query_metrics."
    return "\n".join([query.purpose, size, *rows, " ".join(query.sql.split())])


@tool("casefile", "arithmetic")
def calculate(workspace: Workspace, casefile: Casefile, given: Calculate) -> Output:
    """Each expression stands or fails alone. If all fail, so does the call."""
    lines, failures = [], 0
    for expression in given.expressions:
        try:
            lines.append(_calculated(casefile, " ".join(expression.split())))
        except InputError as error:
            lines.append(str(error))
            failures += 1
    if failures == len(lines):
        raise InputError(" ".join(lines))
    return Output(text="\n".join(lines))


def _calculated(casefile: Casefile, expression: str) -> str:
    """A sum on numbers from nowhere is worked out too, but not as an equation, so that it can't be cited."""
    value, numbers = evaluate(re.sub(r"(?<=\d),(?=\d{3}\b)", "", expression))
    # Where every number could be a constant, they are counts.
    measured = [number for number in numbers if not is_constant(number)] or numbers
    unknown = [written(number) for number in measured if not _is_supported(casefile, number)]
    if unknown or len(numbers) < 2:
        cause = f"no result holds {', '.join(unknown)}" if unknown else "it is a single number"
        raise InputError(f"{expression} comes to {written(value)}{MARK}, which is not evidence, since {cause}.")
    return f"{expression} = {written(value)}"


@tool("casefile", "cross_check")
def record_hypothesis(workspace: Workspace, casefile: Casefile, given: RecordHypothesis) -> Output:
    cited = [casefile.find(each) for each in given.evidence]
    if given.status != "untested" and not any(each.basis in ("measured", "recorded") for each in cited):
        raise InputError("A tested hypothesis needs the id of a query, diagnosis, event search or pipeline status.")
    about = " ".join(casefile.find(each.source or each.id).title for each in cited)
    # A statement such as "CVR rose" may be the very thing that was rejected.
    casefile.refuse_unsupported(workspace, f"{given.statement}\n{given.finding}", about, words=False)
    hypothesis = Hypothesis(
        kind="claude",
        statement=casefile.printed(given.statement).text,
        status=given.status,
        finding=casefile.printed(given.finding).text,
        evidence=tuple(dict.fromkeys(each.source or each.id for each in cited)),
    )
    return Output(text=f"Recorded as {given.status}.", basis="echo", hypothesis=hypothesis)


@tool("casefile", "assumptions")
def take_note(workspace: Workspace, casefile: Casefile, given: TakeNote) -> Output:
    return Output(text="Noted.", basis="echo")


def _is_supported(casefile: Casefile, number: float) -> bool:
    """It may be rounded, or be a percentage without its sign."""
    digits = f"{number:.12f}".rstrip("0").removesuffix(".")
    readings = list(figures_in(f"{digits}; {digits}%; {digits} pp"))
    said = (each for text in casefile.quoted for each in citable(text))
    return bool(casefile.checker.operands(digits)) or any(each.rounds(other) for other in said for each in readings)
