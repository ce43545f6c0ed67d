"""How the conclusion was reached, what it rests on, and what to do about it."""

from collections.abc import Iterator, Sequence

from kpi.analyses.diagnosis.outline.drivers import headings
from kpi.analyses.diagnosis.result import Diagnosis, LineageNode, Step
from kpi.language import Phrases
from kpi.report.document import Block, Bullets, Cell, Number, Paragraph, Span, Table, cited
from kpi.report.editions import without_commands
from kpi.report.palette import Tone
from kpi.report.typography import day_text

STATUSES: dict[str, Tone] = {"supported": "accent", "untested": "warning", "rejected": "muted"}
_LISTED_MODELS = 25


def hypotheses(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    rows = tuple(
        (
            Cell.of(say(f"statuses.{status}"), "strong", tone),
            Cell(
                (Span(each.statement, "strong" if status == "supported" else "plain"),),
                note=cited(without_commands(each.finding), each.evidence) if each.finding or each.evidence else (),
            ),
        )
        for status, tone in STATUSES.items()
        for each in diagnosis.hypotheses
        if each.status == status
    )
    columns, rejected = headings(say, "result", "hypothesis"), short_names(diagnosis, "rejected")
    digest: list[Table | Paragraph] = [Table(columns, rows[: -len(rejected)])] if rows[len(rejected) :] else []
    label = Span(say("lead_in", words=say("statuses.rejected")), "strong")
    if rows:
        yield Table(
            columns,
            rows,
            (*digest, Paragraph((label, Span(" · ".join(rejected))), "note" if digest else "body")) if rejected else (),
        )


def short_names(diagnosis: Diagnosis, status: str) -> list[str]:
    """For those that don't hold, since "Rows are missing" at the start of a line reads as a fact."""
    wording = Phrases("kpi.analyses.diagnosis", diagnosis.language)
    names = {wording(f"{kind}.statement"): name for kind, name in wording.entry("short_names").items()}
    statements = [each.statement.rstrip(".。") for each in diagnosis.hypotheses if each.status == status]
    return statements if status == "supported" else [names.get(each, each) for each in statements]


def earlier_findings(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    if diagnosis.earlier_findings:
        yield Bullets(
            tuple(
                Cell((Span(day_text(finding.date, say.language), "strong"), Span(f" · {finding.text}")))
                for finding in diagnosis.earlier_findings
            )
        )
        yield Paragraph((Span(say("earlier.caution")),), "note")


def lineage(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    """Sources first. Of a long lineage, what is broken or at risk is kept, then what is nearest to the metric."""
    nodes = diagnosis.lineage
    plain = [at for at, node in enumerate(nodes) if not (node.broken or node.risks)]
    left_out = set(plain[: max(0, len(nodes) - _LISTED_MODELS)])
    kinds = say.entry("resources")

    def described(node: LineageNode) -> Cell:
        name = node.name.removesuffix(_kind_suffix(node.resource_type))
        kind = Span(f" · {kinds.get(node.resource_type, node.resource_type)}", tone="muted")
        fault = [Span(f"{say('lineage.broken')} ", "strong", "bad")] if node.broken else []
        risks = [Span(" ".join(node.risks), tone="warning")] if node.risks else []
        return Cell((Span(name, "strong" if node.broken else "plain"), kind), note=(*fault, *risks))

    def parents(node: LineageNode) -> Cell:
        names = say("comma").join(node.parents)
        for kind, word in kinds.items():
            names = names.replace(_kind_suffix(kind), f" · {word}")
        return Cell.of(names, tone="muted")

    rows = tuple((described(node), parents(node)) for at, node in enumerate(nodes) if at not in left_out)
    if rows:
        yield Table(headings(say, "node", "parents"), rows)
    if left_out:
        yield Paragraph((Span(say("lineage.more", count=len(left_out), metric=diagnosis.metric)),), "note")


def _kind_suffix(resource_type: str) -> str:
    """What follows the name of a node when one of another kind has the same name."""
    return f" ({resource_type.replace('_', ' ')})"


def assumptions(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    yield from _listed(diagnosis.assumptions)
    rows = tuple(
        (
            Cell.of(other.assumption),
            Cell.counting(Number(other.expected, diagnosis.unit), say.language),
            Cell.counting(Number(other.actual, diagnosis.unit), say.language),
        )
        for other in diagnosis.alternatives
    )
    if rows:
        yield Table(headings(say, "alternative", "expected", "actual"), rows)


def arithmetic(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    return _listed(diagnosis.arithmetic)


def next_steps(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    return _listed(diagnosis.next_steps, start=1)


def checks(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    stated = {diagnosis.conclusion, *diagnosis.arithmetic}

    def notes(step: Step) -> str:
        fresh = [without_commands(note) for note in step.notes if note not in stated]
        return say("space").join(fresh) if fresh or not step.notes else say("steps.stated")

    rows = tuple(
        (
            Cell.of(say(f"steps.{step.name}")),
            Cell.of(say(f"statuses.{step.status}"), tone="warning" if step.status == "flagged" else "muted"),
            Cell(cited(notes(step), step.evidence)),
        )
        for step in diagnosis.steps
    )
    if rows:
        yield Table(headings(say, "step", "result", "notes"), rows)


def _listed(sentences: Sequence[str], start: int | None = None) -> Iterator[Block]:
    if sentences:
        yield Bullets(tuple(map(Cell.of, sentences)), start)
