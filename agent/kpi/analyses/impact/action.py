"""Which action is meant: an event in the team's memory, the segment that got it, and the metric to measure."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.analyses.saved import load_result
from kpi.context import Change, Entry
from kpi.context.event_reader import EventReader
from kpi.context.memory_search import best_matches, search_terms
from kpi.errors import InputError, UnclearError
from kpi.metrics import MetricQuery
from kpi.observation.observer import Observer
from kpi.observation.scope import Ask
from kpi.period import Period
from kpi.request import Request
from kpi.segment import Value
from kpi.text.words import words
from kpi.wording import Wording, Words, phrase, shortened
from kpi.workspace import Workspace

_CHOICES = 5
_CANDIDATES = 200
_MOST_DIMENSIONS = 12
_MOST_VALUES = 300
_LONGEST_QUOTE = 90


@dataclass(frozen=True)
class Action:
    """`notes` say what was taken from where."""

    request: Request
    event: Entry | None = None
    notes: Sequence[Words] = ()


def find_action(observer: Observer, request: Request, ask: Ask | None) -> Action:
    """The request with its metric and its segment filled in from the event. What the user gave always wins."""
    workspace = observer.workspace
    if not request.event and request.period:
        return Action(request)
    if not (event := _find_event(observer, request, ask)):
        return Action(request, None, [phrase("assume.unknown_event", words=shortened(request.event or "", 60))])
    assert event.date
    notes: list[Words] = [phrase("assume.event", text=quoted(event), day=event.date, source=event.source)]
    diagnosis, is_narrowed = _diagnosis_of(workspace, event), bool(request.where or request.filters)
    if not request.metric:
        request = request.changed(metric=diagnosis.metric if diagnosis else _usual_metric(workspace, request, event))
        notes.append(phrase("assume.metric", metric=workspace.catalog.metric(request.metric or "")))
    if is_narrowed:
        return Action(request, event, notes)
    request = request.changed(area=request.area or event.area)
    if named := _values_named(observer, request.metric or "", event, event.date):
        notes.append(phrase("assume.named"))
    elif diagnosis and diagnosis.drivers and diagnosis.metric == request.metric:
        named = {name: [value] for name, value in diagnosis.drivers[0].segment.items()}
        notes.append(phrase("assume.diagnosed", id=diagnosis.id))
    else:
        notes.append(phrase("assume.unnamed"))
    conditions = (_among(workspace, name, values) for name, values in named.items())
    return Action(request.changed(where=" and ".join(conditions) or None), event, notes)


def quoted(event: Entry) -> str:
    return shortened(" ".join(event.text.split()), _LONGEST_QUOTE)


def _find_event(observer: Observer, request: Request, ask: Ask | None) -> Entry | None:
    """None if memory has no such event and the days are given, since they are all that is needed."""
    workspace, text, period = observer.workspace, (request.event or "").strip(), request.period
    found, terms = _candidates(workspace, request), search_terms(text, workspace.knowledge.glossary())
    hits = Counter(each.id for term in terms for each in best_matches(found, [term]))
    if request.area and found:
        area = workspace.knowledge.area(request.area).name
        # Another area's action can reach this one too, but is meant only if it alone fits every word.
        own = [each for each in found if each.area in (area, None)]
        fitting = [each for each in found if terms and hits[each.id] == len(terms)]
        found = fitting if fitting and not any(each.area in (area, None) for each in fitting) else own
    most = max((hits[each.id] for each in found), default=0)
    best = [each for each in found if hits[each.id] == most]
    if period and (not best or (not most and (period.days > 1 or len(best) > 1))):
        return None
    say, given = Wording(observer.say.language, "kpi.analyses.impact"), shortened(text, 60)
    way = "in_words" if request.question else "by_flag"
    if not best or (terms and not most and not period):
        missing = say("refuse.no_event", words=given) if text else say("refuse.no_action")
        raise InputError(f"{missing} {say(f'refuse.give_days.{way}')}")
    if len(best) == 1 and (period or 2 * most > len(terms)):
        return best[0]
    choices = [f"{each.date} {quoted(each)}" for each in best[:_CHOICES]]
    question = say("ask.which") if most == len(terms) else say("ask.nearest", words=given)
    if ask:
        return best[ask(question, choices)]
    raise UnclearError(f"{question} {'; '.join(choices)}. {say(f'ask.give_more.{way}')}", choices)


def _candidates(workspace: Workspace, request: Request) -> list[Entry]:
    """The events of the days that were given. Otherwise those with any of the words, and the latest, newest first."""
    memory, period = workspace.memory, request.period
    if period:
        return [each for each in memory.events(period) if each.date and each.date in period]
    searches = (memory.search(text, ["event"], limit=_CANDIDATES) for text in (request.event or "", ""))
    dated = {each.id: each for entries in searches for each in entries if each.date}
    return sorted(dated.values(), key=lambda each: each.date or date.min, reverse=True)


def _diagnosis_of(workspace: Workspace, event: Entry) -> Diagnosis | None:
    """The latest saved one that gave the event as the likeliest to bear on its change."""
    for finding in workspace.memory.search(kinds=["finding"], area=event.area):
        with suppress(InputError):
            diagnosis = load_result(workspace.project, str(finding.details.get("diagnosis", "")), Diagnosis)
            if any(each.text == event.text for each in diagnosis.events[:1]):
                return diagnosis
    return None


def _usual_metric(workspace: Workspace, request: Request, event: Entry) -> str:
    """The first of the area's, or the project's only one."""
    area = request.area or event.area
    names = (workspace.knowledge.area(area).metrics if area else ())[:1] or list(workspace.catalog.metric_names())
    if len(names) != 1:
        raise InputError(f"Name the metric on which to measure “{quoted(event)}”, with --metric.")
    return names[0]


def _values_named(observer: Observer, metric: str, event: Entry, day: date) -> dict[str, list[Value]]:
    """The dimensions' values that the event's text holds. One that the event created has no past, and is left out."""
    workspace, lately = observer.workspace, Period.ending(day - timedelta(1), 28)
    rows = next(iter(observer.subject(metric).row_counts.values()))
    names = list(observer.dimensions(metric))[:_MOST_DIMENSIONS]
    queries = (MetricQuery((rows,), (name,), lately, order=(f"-{rows}", name), limit=_MOST_VALUES) for name in names)
    wanted = [
        (workspace.metrics.compile(each), observer.say("purpose.values", dimension=each.by[0])) for each in queries
    ]
    tables = observer.log.run_many(wanted)
    values = {name: [row[0] for row in table.rows] for name, (table, _) in zip(names, tables, strict=True)}
    said = words(event.text)
    change = Change(day, lately, 1, other_values=values)
    reader = EventReader(change, workspace.knowledge.glossary(), workspace.knowledge.areas(), set(said))
    mentioned = {(each.dimension, each.name) for each in reader.find(event.text, said) if each.sort == "other"}
    named: dict[str, list[Value]] = {}
    for name, known in values.items():
        taken = {value for earlier in named.values() for value in earlier}
        if found := [each for each in known if (name.rpartition("__")[2], each) in mentioned and each not in taken]:
            named[name] = found
    return named


def _among(workspace: Workspace, name: str, values: Sequence[Value]) -> str:
    literals = [workspace.warehouse.syntax.literal(each) for each in values]
    if len(values) > 1:
        return f"{name} in ({', '.join(literals)})"
    return f"{name} is null" if values[0] is None else f"{name} = {literals[0]}"
