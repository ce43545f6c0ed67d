"""Other metrics over the same period, grouped by the segment that they were measured in."""

from collections.abc import Iterator

from kpi.analyses.diagnosis.outline.drivers import headings
from kpi.analyses.diagnosis.outline.summary import gap_of
from kpi.analyses.diagnosis.result import Diagnosis, RelatedMetric
from kpi.language import Phrases
from kpi.report.document import Block, Cell, Number, Span, Table, cited
from kpi.units import relative_change


def related(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    groups = by_segment(diagnosis)
    headed = any(groups)
    rows: list[tuple[Cell, ...]] = []
    for segment, others in groups.items():
        if headed:
            rows.append((Cell.of(segment or say("related.overall"), "strong"), Cell(), Cell(), Cell(), Cell()))
        rows += (_row(diagnosis, other, say, depth=int(headed)) for other in others)
    if rows:
        yield Table(headings(say, "metric", "expected", "actual", "gap", "state"), tuple(rows))


def by_segment(diagnosis: Diagnosis) -> dict[str, list[RelatedMetric]]:
    """The widest first. A metric that two hypotheses both measured stands once, under the briefer label."""
    groups: dict[str, list[RelatedMetric]] = {}
    seen: set[tuple[tuple[str, ...], frozenset[object]]] = set()
    for other in sorted(diagnosis.related, key=lambda each: (len(each.segment), each.contribution is None)):
        reading = (other.metric, other.unit.value(other.actual), other.unit.value(other.expected))
        if not any(earlier == reading and segment <= frozenset(other.segment.items()) for earlier, segment in seen):
            seen.add((reading, frozenset(other.segment.items())))
            groups.setdefault(other.segment_label, []).append(other)
    return groups


def change_of(other: RelatedMetric) -> Number:
    """In points for a percentage, and in percent for anything else."""
    if other.unit.kind == "percent":
        return Number(gap_of(other.actual, other.expected), other.unit, "gap")
    return Number(relative_change(other.actual, other.expected), form="change")


def _row(diagnosis: Diagnosis, other: RelatedMetric, say: Phrases, depth: int) -> tuple[Cell, ...]:
    role = [] if other.role == "same_segment" else [Span(f" · {say(f'roles.{other.role}')}", tone="muted")]
    name, *evidence = cited(other.label, other.evidence)
    note = []
    if other.contribution is not None:
        gap = diagnosis.unit.gap(other.contribution, say.language)
        note.append(Span(say("related.of_segment" if other.segment_label else "related.of_whole", gap=gap)))
    return (
        Cell((name, *role, *evidence), tuple(note), depth=depth),
        Cell.counting(Number(other.expected, other.unit), say.language),
        Cell.counting(Number(other.actual, other.unit), say.language),
        Cell.counting(change_of(other), say.language, "strong" if other.moved else "plain"),
        Cell.of(say("related.moved"), "strong", "accent")
        if other.moved
        else Cell.of(say(f"related.{other.state}"), tone="muted"),
    )
