"""Running a saved diagnosis or answer again, with no model, to see what has changed since."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import JsonValue

from kpi.analyses.diagnosis import DiagnosisArguments
from kpi.analyses.diagnosis.investigator import diagnose
from kpi.analyses.diagnosis.result import Diagnosis
from kpi.analyses.diagnosis.saved import load_diagnosis
from kpi.assistant.conversations.events import Answer
from kpi.assistant.conversations.store import Store
from kpi.errors import InputError
from kpi.language import Language
from kpi.request import Request
from kpi.result import FORMAT_VERSION
from kpi.segment import Segment
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Evidence, written
from kpi.tools.figures import figures_in
from kpi.tools.registry import call
from kpi.workspace import Workspace

# Warehouses add floats in no fixed order.
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Difference:
    what: str
    then: JsonValue
    now: JsonValue


@dataclass
class Replay:
    id: str
    language: Language
    results: int = 0
    differences: list[Difference] = field(default_factory=list)
    changed_definitions: list[str] = field(default_factory=list)
    stale_figures: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    revisions: list[Difference] = field(default_factory=list)
    """Estimates of an earlier release that today's method makes otherwise. They show no change in the data."""

    @property
    def reproduces(self) -> bool:
        return not (self.differences or self.changed_definitions or self.failures)


def replay(workspace: Workspace, name: str) -> Replay:
    """`name` is the id of an answer or a diagnosis, that of a conversation for its last answer, or `last`."""
    store, name = Store(workspace.project), name.strip().encode(errors="replace").decode()
    answer = store.answer("id", name.lower()) or store.answer("conversation", name.lower())
    diagnosis = None
    if not answer:
        latest = store.summaries(1) if name.lower() == "last" else []
        try:
            diagnosis = load_diagnosis(workspace.project, name)
        except InputError as error:
            if not latest:
                raise InputError(f"{error} `kpi conversations` lists the saved answers.") from None
        if latest and (not diagnosis or latest[0].updated_at > diagnosis.created_at):
            answer = store.answer("conversation", latest[0].id)
        if not answer and diagnosis and diagnosis.engine == "claude":
            answer = store.answer("diagnosis", diagnosis.id)
    if answer:
        return _replay_answer(workspace, store, answer)
    if not diagnosis:
        raise InputError("Nothing has been answered yet. Run `kpi diagnose` or `kpi ask` first.")
    outcome = Replay(diagnosis.id, diagnosis.language, results=1)
    outcome.changed_definitions += _changed_definitions(workspace, diagnosis.definitions)
    try:
        outcome.differences, outcome.revisions = _compare_diagnoses(diagnosis, diagnose(workspace, _pinned(diagnosis)))
    except InputError as error:
        outcome.failures[diagnosis.id] = str(error)
    return outcome


def _replay_answer(workspace: Workspace, store: Store, answer: Answer) -> Replay:
    outcome = Replay(answer.id, answer.language)
    stored = {each.id: each for each in store.evidence(answer.conversation)}
    behind = {each for name in answer.evidence for each in _behind(name, stored)}
    used = [each for each in stored.values() if each.id in behind]
    if any(each.tool == "calculate" for each in used):
        # A sum may rest on results of earlier turns that the answer doesn't cite.
        used = [each for each in stored.values() if int(each.id[1:]) <= int(used[-1].id[1:])]
    outcome.skipped += dict.fromkeys(each.tool for each in used if each.basis == "recorded" and not each.source)
    for then in (each for each in used if each.basis == "measured"):
        outcome.results += 1
        changed = _changed_definitions(workspace, then.definitions)
        outcome.changed_definitions += [name for name in changed if name not in outcome.changed_definitions]
        try:
            now = _rerun(workspace, then)
        except InputError as error:
            outcome.failures[then.id] = str(error)
            continue
        if then.diagnosis and now.diagnosis:
            differences, revisions = _compare_diagnoses(then.diagnosis, now.diagnosis, f"{then.id} ")
            outcome.revisions += revisions
        else:
            differences = list(_compare(_values(then), _values(now), f"{then.id} "))
        outcome.differences += differences
        if differences:
            outcome.stale_figures += _stale(answer, then, now)
    outcome.stale_figures = list(dict.fromkeys(outcome.stale_figures))
    return outcome


def _behind(name: str, stored: dict[str, Evidence]) -> Iterator[str]:
    """A result's id, and the ids of those that it shows, as a chart, a deck or a further page does."""
    if not (evidence := stored.get(name.strip("[] ").partition(".")[0])):
        return
    yield evidence.id
    slides: Any = evidence.input.get("slides") or ()
    if evidence.files or evidence.source:
        for shown in filter(None, (evidence.input.get("id"), *(slide.get("show") for slide in slides))):
            yield from _behind(str(shown), stored)


def _rerun(workspace: Workspace, then: Evidence) -> Evidence:
    casefile, given = Casefile(), then.input
    if then.diagnosis:
        request = _pinned(then.diagnosis)
        casefile.language = request.language
        given = DiagnosisArguments.typed(request)
    return call(workspace, casefile, then.tool, given)


def _pinned(diagnosis: Diagnosis) -> Request:
    """The question is left out, since "last week" is another week by now."""
    return diagnosis.request.model_copy(
        update={"question": None, "metric": diagnosis.metric, "period": diagnosis.period}
    )


def _stale(answer: Answer, then: Evidence, now: Evidence) -> Iterator[str]:
    """The answer's figures that stood in the old result and don't stand in the new one."""
    before, after = (
        [figure for page in each.pages() for figure in figures_in("\n".join(page))] for each in (then, now)
    )
    for figure in figures_in(answer.text):
        if any(map(figure.rounds, before)) and not any(map(figure.rounds, after)):
            yield figure.text


def _changed_definitions(workspace: Workspace, definitions: dict[str, str]) -> list[str]:
    catalog = workspace.catalog
    known = catalog.metric_names()
    return [name for name, was in definitions.items() if name not in known or catalog.metric(name).fingerprint != was]


def _compare_diagnoses(then: Diagnosis, now: Diagnosis, prefix: str = "") -> tuple[list[Difference], list[Difference]]:
    """What has changed, and what only today's method revises."""
    before, after = _measured(then), _measured(now)
    changed = list(_compare(before | _estimated(then), after | _estimated(now), prefix))
    if then.format_version == FORMAT_VERSION:
        return changed, []
    # An earlier method estimated otherwise, and chose other segments and metrics to look at.
    comparable = {prefix + name for name in before.keys() & after.keys()}
    revised = [each for each in changed if each.what not in comparable]
    return [each for each in changed if each.what in comparable], revised


def _measured(diagnosis: Diagnosis) -> dict[str, JsonValue]:
    related = {f"{each.metric} {_name(each.segment)}".strip(): each.actual for each in diagnosis.related}
    return {"actual": diagnosis.actual, **related}


def _estimated(diagnosis: Diagnosis) -> dict[str, JsonValue]:
    found: dict[str, JsonValue] = {"verdict": diagnosis.verdict, "expected": diagnosis.expected}
    for driver in diagnosis.drivers:
        found |= {f"{_name(driver.segment)}: {name}": getattr(driver, name) for name in ("effect", "contribution")}
    return found


def _name(segment: Segment) -> str:
    """Unlike a label, it stays the same when the wording changes."""
    return ", ".join(f"{dimension} = {value}" for dimension, value in sorted(segment.items()))


def _values(evidence: Evidence) -> dict[str, JsonValue]:
    """Each number under the name of its row and column, so that the order of rows doesn't matter."""
    by = evidence.input.get("by")
    keys = len(by) if isinstance(by, list) else 0
    found: dict[str, JsonValue] = {}
    repeats: Counter[str] = Counter()
    for row in sorted(evidence.rows, key=lambda row: [written(cell) for cell in row]):
        is_label = [index < keys or isinstance(cell, str | bool) for index, cell in enumerate(row)]
        label = ", ".join(str(cell) for cell, chosen in zip(row, is_label, strict=True) if chosen)
        cells = [(name, cell) for name, cell, chosen in zip(evidence.columns, row, is_label, strict=True) if not chosen]
        for column, cell in cells or [("row", True)]:
            name = f"{column} ({label})" if label else column
            repeats[name] += 1
            found[name if repeats[name] == 1 else f"{name} #{repeats[name]}"] = cell
    return found


def _compare(then: dict[str, JsonValue], now: dict[str, JsonValue], prefix: str = "") -> Iterator[Difference]:
    for name in then | now:
        old, new = then.get(name), now.get(name)
        is_close = isinstance(old, float) and isinstance(new, float) and math.isclose(old, new, rel_tol=_TOLERANCE)
        if old != new and not is_close:
            yield Difference(prefix + name, old, new)
