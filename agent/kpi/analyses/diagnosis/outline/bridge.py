"""The bridge from the reference to the actual figure: a waterfall, and a table where its lines have more to show."""

from collections.abc import Iterable, Iterator

from kpi.analyses.diagnosis.bridge.result import BridgeEffect, BridgeLine, Comparison
from kpi.analyses.diagnosis.result import Diagnosis
from kpi.language import Phrases
from kpi.report.charts.chart import Chart, Series
from kpi.report.document import Block, Bullets, Cell, ChartBlock, Number, Paragraph, Span, Table, cited
from kpi.report.palette import tone_of

_PARTS: tuple[BridgeEffect, ...] = ("volume", "price", "rate", "mix")


def words_for(diagnosis: Diagnosis) -> Phrases:
    return Phrases("kpi.analyses.diagnosis.bridge", diagnosis.language)


def asked_for(diagnosis: Diagnosis) -> Comparison | None:
    """The comparison, if its reference is a figure as reported."""
    comparison = diagnosis.comparison
    return comparison if comparison and comparison.kind not in ("usual", "baseline") else None


def title(diagnosis: Diagnosis) -> str:
    words, comparison = words_for(diagnosis), diagnosis.comparison
    if comparison and comparison.method == "none":
        return words("outline.title_unbridged")
    if comparison and comparison.kind == "plan":
        return words("outline.title_plan")
    return (
        words("outline.title", label=comparison.label)
        if comparison and asked_for(diagnosis)
        else words("outline.title_usual")
    )


def has_waterfall(diagnosis: Diagnosis) -> bool:
    comparison = _worth_showing(diagnosis)
    return bool(comparison and comparison.method != "none" and (comparison.method != "whole" or comparison.lines[1:]))


def bridge(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    if comparison := _worth_showing(diagnosis):
        yield from _blocks(diagnosis, comparison, say, table=True)
        yield Paragraph(cited(_note(diagnosis, comparison), comparison.evidence), "note")


def at_a_glance(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    """The table only where the user asked for the segments, or there is no waterfall."""
    comparison, has_chart = _worth_showing(diagnosis), has_waterfall(diagnosis)
    if comparison and (has_chart or diagnosis.request.by or asked_for(diagnosis)):
        yield from _blocks(diagnosis, comparison, say, table=bool(diagnosis.request.by) or not has_chart)
        yield Paragraph((Span(_note(diagnosis, comparison)),), "note")


def beside_it(diagnosis: Diagnosis, drivers: Iterable[Block]) -> Iterator[Block]:
    """The section on drivers, without a second waterfall, and with a word on where a plan has no figure for them."""
    yield from (each for each in drivers if not (isinstance(each, ChartBlock) and has_waterfall(diagnosis)))
    comparison = diagnosis.comparison
    planned = [line.segment for line in comparison.lines] if comparison else []
    if comparison and comparison.metric and any(each.segment not in planned for each in diagnosis.drivers):
        yield Paragraph((Span(words_for(diagnosis)("outline.usual_drivers")),), "note")


def _worth_showing(diagnosis: Diagnosis) -> Comparison | None:
    """A bridge of the drivers is in their own section, and one of a single step says only what the headline does."""
    comparison = diagnosis.comparison
    if not comparison or comparison.method == "drivers":
        return None
    is_bare = comparison.method in ("whole", "none") and len(comparison.lines) < 2
    return None if is_bare and not (asked_for(diagnosis) or diagnosis.request.by) else comparison


def _blocks(diagnosis: Diagnosis, comparison: Comparison, say: Phrases, *, table: bool) -> Iterator[Block]:
    if has_waterfall(diagnosis):
        yield ChartBlock(_waterfall(diagnosis, comparison, say))
    if table and any(line.before is not None or line.after is not None for line in comparison.lines):
        yield _table(diagnosis, comparison, say)
    if names := tuple(_largest(diagnosis, line, say) for line in comparison.lines if line.largest):
        yield Bullets(names)


def _waterfall(diagnosis: Diagnosis, comparison: Comparison, say: Phrases) -> Chart:
    lines = comparison.lines
    amounts = tuple(line.amount for line in lines)
    return Chart(
        kind="waterfall",
        x=tuple(_label(diagnosis, line, counted=True) for line in lines),
        x_title=words_for(diagnosis)("outline.part"),
        series=(Series(name=say("columns.contribution"), values=amounts, unit=diagnosis.unit),),
        remainder="rest" in lines[-1].effects,
        ends=((comparison.label, diagnosis.expected or 0.0), (say("columns.actual"), diagnosis.actual or 0.0)),
        good_direction=None if diagnosis.verdict == "data_issue" else diagnosis.good_direction,
        language=diagnosis.language,
    )


def _table(diagnosis: Diagnosis, comparison: Comparison, say: Phrases) -> Table:
    words, lines, language = words_for(diagnosis), comparison.lines, diagnosis.language
    largest = max(abs(line.amount) for line in lines)
    parts = [each for each in _PARTS if any(each in line.effects and len(line.effects) > 1 for line in lines)]
    is_bridged, is_counted = comparison.method != "none", any(line.count is not None for line in lines)
    is_net = any("days" in line.effects for line in lines) and not is_counted

    def figure(value: float | None, line: BridgeLine) -> Cell:
        return Cell() if value is None else Cell.counting(Number(value, line.unit or diagnosis.unit), language)

    def gap(value: float | None, size: float | None = largest) -> Cell:
        tone = None if diagnosis.verdict == "data_issue" else tone_of(value, diagnosis.good_direction)
        number = Number(value, diagnosis.unit, "gap", size)
        return Cell() if value is None else Cell.counting(number, language, tone=tone)

    def change(line: BridgeLine) -> float | None:
        return None if line.before is None or line.after is None or line.unit else line.after - line.before

    columns: list[tuple[str, list[Cell]]] = [
        (words("outline.part"), [Cell.of(_label(diagnosis, each)) for each in lines])
    ]
    if is_counted:
        counts = [Cell() if each.count is None else Cell.counting(Number(each.count), language) for each in lines]
        columns.append((words("outline.count"), counts))
    columns.append((comparison.before_label, [figure(each.before, each) for each in lines]))
    columns.append((say("columns.actual"), [figure(each.after, each) for each in lines]))
    if not is_bridged or (is_net and comparison.method == "segments"):
        columns.append((words("outline.change"), [gap(change(each), largest or None) for each in lines]))
    for part in parts:
        columns.append((_capitalized(words(f"effect.{part}")), [gap(each.effects.get(part)) for each in lines]))
    if is_bridged:
        heading = words("outline.net") if is_net and comparison.method == "segments" else say("columns.contribution")
        columns.append((heading, [gap(each.amount) for each in lines]))
    headings, cells = zip(*columns, strict=True)
    return Table(tuple(map(Cell.of, headings)), tuple(zip(*cells, strict=True)))


def _largest(diagnosis: Diagnosis, line: BridgeLine, say: Phrases) -> Cell:
    names = [
        f"{each.name} ({diagnosis.unit.gap(each.after - each.before, diagnosis.language)})" for each in line.largest
    ]
    text = words_for(diagnosis)("outline.largest", movement=_capitalized(line.label), names=say("comma").join(names))
    return Cell.of(text)


def _label(diagnosis: Diagnosis, line: BridgeLine, *, counted: bool = False) -> str:
    """A segment keeps its spelling. A star marks what is beyond noise."""
    label = line.label if line.segment or line.unit else _capitalized(line.label)
    if counted and line.count is not None:
        label = words_for(diagnosis)("parts.part", label=label, amount=f"{line.count:,}")
    return label + " *" * bool(line.beyond_noise)


def _note(diagnosis: Diagnosis, comparison: Comparison) -> str:
    words = words_for(diagnosis)
    has_days = any("days" in line.effects for line in comparison.lines) and asked_for(diagnosis)
    notes = [comparison.note, words("outline.days") if has_days and comparison.method != "whole" else ""]
    notes += [words("outline.beyond_noise")] if any(line.beyond_noise for line in comparison.lines) else []
    return Phrases("kpi.report", diagnosis.language)("space").join(filter(None, notes))


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
