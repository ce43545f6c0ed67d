"""The built-in diagnosis: its findings in brief, and its parts on request."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

from pydantic import Field

from kpi.analyses.diagnosis import DiagnosisArguments
from kpi.analyses.diagnosis.result import Diagnosis
from kpi.analyses.values.labels import scope_label
from kpi.errors import InputError
from kpi.segment import Segment
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Evidence, Output, estimate_tokens, plain_rows, untagged, within, written
from kpi.tools.privacy import without_quoted_values
from kpi.tools.result_text import in_tool_terms, tagged, with_ids
from kpi.tools.tool import Input, tool
from kpi.units import percent, relative_change
from kpi.wording import Wording
from kpi.workspace import Workspace

FINDINGS_TOKENS = 1_200
_LINE_TOKENS = 240
_BRIDGE_ROWS = 8

Part = Literal[
    "series", "drivers", "bridge", "related", "hypotheses", "timeline", "lineage", "steps", "assumptions", "sql"
]


class Diagnose(DiagnosisArguments, Input):
    __doc__ = DiagnosisArguments.__doc__


class DiagnosisPart(Input):
    """More of a diagnosis, as a table."""

    id: str = Field(description="As in e1")
    part: Part


@tool("warehouse", "run")
def diagnose(workspace: Workspace, casefile: Casefile, given: Diagnose) -> Output:
    from kpi.analyses.diagnosis import investigator

    def ask(question: str, choices: Sequence[str]) -> int:
        reply = casefile.ask(question, choices) if casefile.ask else None
        if reply not in choices:
            raise InputError(f"{question} The user chose none of those, and answered: {reply}")
        return choices.index(reply)

    request = given.request("diagnosis", workspace)
    request = request.changed(deep=given.deep or casefile.deep, language=casefile.language)
    diagnosis = investigator.diagnose(workspace, request, ask=ask if casefile.ask else None)
    text = without_quoted_values(_findings(diagnosis), workspace.catalog)
    return Output(
        text=untagged(text),
        tagged_text=text,
        title=_title(workspace, diagnosis),
        basis="measured",
        diagnosis=diagnosis,
        definitions=diagnosis.definitions,
    )


@tool("casefile", "run")
def diagnosis_part(workspace: Workspace, casefile: Casefile, given: DiagnosisPart) -> Output:
    evidence, diagnosis = find_diagnosis(casefile, given.id)
    if given.part == "sql":
        text = "\n".join(f"-- {query.id}: {query.purpose}\n{query.sql}" for query in diagnosis.queries)
        return Output(text=text, basis="echo")
    columns, table = _PARTS[given.part]
    rows = plain_rows(table(diagnosis))
    if given.part == "series":
        units = dict.fromkeys(columns.split()[1:], diagnosis.unit)
        return Output(columns=tuple(columns.split()), rows=rows, units=units, basis="recorded", source=evidence.id)
    # Sentences are given as lines, since a cell would cut them short.
    lines = [" | ".join(cell if isinstance(cell, str) else written(cell) for cell in row) for row in rows]
    text = without_quoted_values("\n".join([" | ".join(columns.split()), *lines]), workspace.catalog)
    text = in_tool_terms(with_ids(text, diagnosis))
    return Output(text=untagged(text), tagged_text=text, basis="recorded", source=evidence.id)


def find_diagnosis(casefile: Casefile, evidence_id: str) -> tuple[Evidence, Diagnosis]:
    evidence = casefile.find(evidence_id)
    if not evidence.diagnosis:
        raise InputError(f"{evidence.id} is a result of {evidence.tool}. Give the id of a diagnose result.")
    return evidence, evidence.diagnosis


_PARTS: dict[str, tuple[str, Callable[[Diagnosis], Iterable[Sequence[object]]]]] = {
    "series": ("day actual expected", lambda d: ((p.day, p.actual, p.expected) for p in d.series)),
    "drivers": (
        "segment effect actual expected contribution share rate_part mix_part weight expected_weight",
        lambda d: (
            (
                *(r.label, r.effect, r.actual, r.expected, r.contribution, r.share),
                r.rate_part,
                r.mix_part,
                r.weight,
                r.expected_weight,
            )
            for r in d.drivers
        ),
    ),
    "bridge": (
        "part effect amount beyond_noise",
        lambda d: ((r.label, r.effect, r.amount, r.beyond_noise) for r in d.bridge),
    ),
    "related": (
        "metric role within actual expected moved",
        lambda d: ((r.metric, r.role, r.segment_label, r.actual, r.expected, r.moved) for r in d.related),
    ),
    "hypotheses": (
        "status statement finding queries",
        lambda d: ((h.status, h.statement, h.finding, ", ".join(h.evidence)) for h in d.hypotheses),
    ),
    "timeline": (
        "date source area text url",
        lambda d: ((e.date, e.source, e.area, e.text, e.url) for e in d.timeline),
    ),
    "lineage": (
        "name type parents risks broken",
        lambda d: ((n.name, n.resource_type, ", ".join(n.parents), "; ".join(n.risks), n.broken) for n in d.lineage),
    ),
    "steps": ("step status notes", lambda d: ((s.name, s.status, " ".join(s.notes)) for s in d.steps)),
    "assumptions": (
        "assumption actual expected",
        lambda d: (
            *((each,) for each in (*d.assumptions, *d.arithmetic)),
            *((f"Otherwise: {a.assumption} ({a.flags})", a.actual, a.expected) for a in d.alternatives),
        ),
    ),
}


def _title(workspace: Workspace, diagnosis: Diagnosis) -> str:
    say, request = Wording(diagnosis.language, "kpi.analyses.values"), diagnosis.request
    title = diagnosis.label
    if request.where:
        scope = scope_label(workspace, diagnosis.language, request.where, [diagnosis.metric])
        title = say("title.scoped", subject=title, scope=scope)
    title = say("title.dated", subject=title, period=say.period(diagnosis.period))
    return say("title.compared", subject=title, baseline=say.period(request.baseline)) if request.baseline else title


def _findings(diagnosis: Diagnosis) -> str:
    """As many lines as fit, the most important first. Each ends with the queries behind it."""
    kept, room = [], FINDINGS_TOKENS
    for line, queries in _lines(diagnosis):
        line = within(in_tool_terms(" ".join(with_ids(line, diagnosis).split())), _LINE_TOKENS) + (
            f" ({', '.join(queries[:3])})" if queries else ""
        )
        if (size := estimate_tokens(line) + 1) <= room:
            kept.append(line)
            room -= size
    return "\n".join([*kept, "diagnosis_part has the rest."])


def _qualifications(diagnosis: Diagnosis) -> Iterator[str]:
    if not diagnosis.judged:
        yield "The metric is too new or too erratic to judge, so no_change does not mean that it held."
    if diagnosis.confidence:
        yield f"Confidence: {diagnosis.confidence}. {diagnosis.confidence_reason}"
    if diagnosis.window:
        yield f"Confined to the hours {diagnosis.window_label}"


def _amount(diagnosis: Diagnosis, amount: float) -> str:
    same = (each for each in diagnosis.figures if (each.form, each.value) == ("gap", amount))
    return next(map(tagged, same), diagnosis.unit.gap(amount))


def _lines(d: Diagnosis) -> Iterator[tuple[str, Sequence[str]]]:
    unit, request = d.unit, d.request

    def stated(role: str, otherwise: str, segment: Segment | None = None, metric: str = d.metric) -> str:
        figure = d.figure(role, metric, segment)
        return tagged(figure) if figure else otherwise

    scope = {"where": request.where, "area": request.area, "baseline": request.baseline, "onset": d.onset}
    yield f"{d.metric} in {d.period}" + "".join(f", {key} {value}" for key, value in scope.items() if value), ()
    yield f"Verdict: {d.verdict}. {d.conclusion}", ()
    yield from ((line, ()) for line in _qualifications(d))
    gap = stated("gap", unit.gap(None if d.actual is None or d.expected is None else d.actual - d.expected))
    change = percent(relative_change(d.actual, d.expected), signed=True)
    if (figure := d.figure("change")) and figure.text == change:
        change = tagged(figure)
    levels = f"Actual {stated('actual', unit.value(d.actual))}, expected {stated('expected', unit.value(d.expected))}"
    yield f"{levels}, gap {gap} or {change}", d.evidence
    if d.interval:
        low, high = stated("low", unit.value(d.interval[0])), stated("high", unit.value(d.interval[1]))
        yield f"Ordinary periods fall between {low} and {high}", d.evidence
    yield from ((f"Warning: {warning}", ()) for warning in d.warnings[:3])
    for r in d.drivers[:3]:
        segment = ", ".join(f"{name}={written(value)}" for name, value in r.segment.items())
        actual, expected = (
            stated("actual", unit.value(r.actual), r.segment),
            stated("expected", unit.value(r.expected), r.segment),
        )
        adds, share = (
            stated("contribution", unit.gap(r.contribution), r.segment),
            stated("share", percent(r.share), r.segment),
        )
        yield f"Driver {segment}: {r.effect}, {actual} against {expected}, adds {adds}, share {share}", r.evidence
    if d.drivers and d.unexplained is not None:
        yield f"Unexplained: {stated('unexplained', unit.gap(d.unexplained))}", ()
    # Against the usual level, and with no split asked for, the bridge only repeats the drivers.
    if d.bridge and d.comparison and d.comparison.method != "drivers":
        parts = [f"{row.label} ({row.effect}) {_amount(d, row.amount)}" for row in d.bridge[:_BRIDGE_ROWS]]
        more = f"; and {len(d.bridge) - _BRIDGE_ROWS} more" * (len(d.bridge) > _BRIDGE_ROWS)
        yield f"Bridge from {d.comparison.label}, adding up to the gap: {'; '.join(parts)}{more}", d.comparison.evidence
    if (
        d.comparison
        and request.by
        and (tested := [each for each in d.comparison.lines if each.beyond_noise is not None])
    ):
        beyond = "; ".join(each.label for each in tested if each.beyond_noise) or "none"
        yield f"Of these {len(tested)} values, those that moved beyond noise: {beyond}", ()
    yield from ((f"Event {e.date} ({e.source}): {within(e.text, 70)}. {e.reason}", ()) for e in d.events[:2])
    for status in ("rejected", "untested"):
        if statements := [h.statement for h in d.hypotheses if h.status == status]:
            yield f"Hypotheses {status}: {'; '.join(statements)}", ()
    yield from ((f"Supported: {h.statement}. {h.finding}", h.evidence) for h in d.hypotheses if h.status == "supported")
    yield from ((f"Assumed: {each}", ()) for each in d.assumptions)
    for m in (each for each in d.related if each.moved):
        actual = stated("actual", m.unit.value(m.actual), m.segment, m.metric)
        expected = stated("expected", m.unit.value(m.expected), m.segment, m.metric)
        yield f"Also moved: {f'{m.metric} {m.segment_label}'.strip()}: {actual} against {expected}", m.evidence
    yield from ((f"Earlier finding of {each.date}, not evidence: {each.text}", ()) for each in d.earlier_findings[:1])
