"""Which remembered events could have set off a change.

Each clue adds to an event's score or takes from it. The weights are judgements on one scale: naming what moved counts
most, then coming just before the onset. Naming what did not move counts against, and so does being mere talk.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

from kpi.context.change import Change
from kpi.context.entry import EVERY_NODE, Entry
from kpi.context.memory import Memory
from kpi.context.mentions import DEEDS, Mention, Mentions, Moved
from kpi.language import Language, Phrases
from kpi.period import Period
from kpi.text.words import words

__all__ = ["Change", "EventMatch", "RankedEvent", "rank_events"]

DAYS_BEFORE = 28
DAYS_AFTER = 7
MAX_RANKED = 5
MAX_TIMELINE = 20

_FITS = 5
# Broken data comes from how it is gathered, so what an event does counts for more than where it does it.
_BROKEN_DATA_SEGMENT = 0.6
# An event this far behind the best is not worth a reader's time.
_MARGIN = 2.5
# Timing alone says something only when it is this close, and few events are.
_CLOSE_DAYS = 2
_FEW = 3
# These hold whatever people write. Any other source lists only things that took place.
_SOURCES_OF_TALK = ("slack", "notion")


@dataclass(frozen=True)
class RankedEvent:
    """`date` is the day that bears on the change: a campaign's last day, when it is its end that does."""

    id: str
    date: date
    text: str
    source: str
    url: str | None
    area: str | None
    lag_days: int
    reason: str
    score: float
    linked: bool
    """Whether enough besides its date ties it to the change."""


@dataclass(frozen=True)
class EventMatch:
    ranked: tuple[RankedEvent, ...]
    timeline: tuple[RankedEvent, ...]
    summary: str


class _Clue(NamedTuple):
    name: str
    weight: float
    about: str = ""


_LINKS = frozenset(
    ("segment", "metric", "related", "lever", "definition", "model", "data", "everywhere", "force", "traffic")
)
_OBJECTIONS = frozenset(("other_segment", "unrelated_model", "talk", "upkeep", "no_deed", "wrong_way"))
_UNSAID = frozenset(("happening", "report", "surface"))


@dataclass(frozen=True)
class _Candidate:
    entry: Entry
    day: date
    lag: int
    is_end: bool
    clues: Sequence[_Clue]
    score: float

    def has(self, names: frozenset[str]) -> bool:
        return any(clue.name in names for clue in self.clues)

    @property
    def is_linked(self) -> bool:
        return self.has(_LINKS) and self.score >= _FITS


def rank_events(memory: Memory, change: Change, language: Language = "en") -> EventMatch:
    say = Phrases("kpi.context", language)
    window = Period(change.onset - timedelta(DAYS_BEFORE), change.onset + timedelta(max(DAYS_AFTER, change.slack_days)))
    entries = memory.events(window, change.onset)
    if not entries:
        return EventMatch((), (), say("summary.empty", onset=change.onset))
    areas = change.areas or memory.knowledge.areas()
    texts = [words(entry.text) for entry in entries]
    mentions = Mentions(change, memory.knowledge.glossary(), areas, set().union(*texts))
    change = replace(change, upstream=frozenset(change.upstream))
    weighed = (
        _weigh(entry, mentions.find(entry.text, text), mentions.segments, change, window)
        for entry, text in zip(entries, texts, strict=True)
    )
    candidates = sorted(filter(None, weighed), key=lambda each: (-each.score, abs(each.lag), each.entry.id))
    fitting = _fitting(candidates, change)
    ranked = tuple(_describe(each, say) for each in fitting)
    # The timeline keeps what a reader would ask about: the nearest and the most alike.
    others = sorted(candidates, key=lambda each: abs(each.lag) / 2 - each.score)
    shown = list({each.entry.id: each for each in (*fitting, *others[:MAX_TIMELINE])}.values())[:MAX_TIMELINE]
    timeline = tuple(_describe(each, say) for each in sorted(shown, key=lambda each: each.day))
    if not ranked:
        return EventMatch((), timeline, say("summary.none", onset=change.onset, count=len(entries)))
    key = "summary.linked" if ranked[0].linked else "summary.timing"
    return EventMatch(ranked, timeline, say(key, date=ranked[0].date, text=ranked[0].text.rstrip(".。")))


def _fitting(candidates: Sequence[_Candidate], change: Change) -> list[_Candidate]:
    in_time = [each for each in candidates if each.lag >= -change.slack_days]
    if linked := [each for each in in_time if each.is_linked]:
        return [each for each in linked if each.score >= linked[0].score - _MARGIN][:MAX_RANKED]
    close = [each for each in in_time if min(1 - change.slack_days, 0) <= each.lag <= _CLOSE_DAYS]
    unopposed = [each for each in close if not each.has(_OBJECTIONS)]
    deeds = [each for each in unopposed if each.has(frozenset(("happening",)))] or unopposed
    return deeds if len(deeds) <= _FEW else []


def _weigh(
    entry: Entry, said: set[Mention], segments: Sequence[Sequence[Moved]], change: Change, window: Period
) -> _Candidate | None:
    """The event at its start or at its end, whichever fits better. One that only runs through the window is neither."""
    cues = {each.name for each in said if each.sort == "cue"}
    is_campaign = "campaign" in cues or entry.source == "calendar"
    named_areas = {each.name for each in said if each.sort == "area"} | ({entry.area} if entry.area else set())
    clues = [
        *_segment_clues(said, named_areas, segments, _BROKEN_DATA_SEGMENT if change.data_issue else 1),
        *_topic_clues(said, cues, change),
        *_deed_clues(entry, cues, change),
        *_lineage_clues(entry, said, change),
        *_area_clues(named_areas, segments, change, is_campaign),
    ]
    options = []
    for day, is_end in ((entry.date, False), (entry.end, True)):
        if day and day in window:
            # What ends on Sunday is first missed on Monday.
            lag = (change.onset - day).days
            timing = _timing(lag - (is_end and lag > 0), change.slack_days) - (is_end and not is_campaign)
            stops = is_end or ("stop" in cues and not entry.end)
            turn = _turn_clues(change, stops=stops) if is_campaign or (stops and not is_end) else []
            score = timing + sum(clue.weight for clue in (*clues, *turn))
            options.append(_Candidate(entry, day, lag, is_end, [*clues, *turn], score))
    return max(options, key=lambda each: each.score, default=None)


def _timing(lag: int, slack: int) -> float:
    """A cause comes first, often by days: the score is level for two, then fades, and faster after a week.

    Coming after costs at once.
    """
    if lag >= 0:
        return 2 - 2 * math.log1p(max(lag - 2, 0) / (2 + slack)) - 0.02 * lag - 0.2 * max(lag - 6 - slack, 0)
    return 2 + 3 * lag / max(slack, 1) if -lag <= slack else -3 + lag / 4


def _segment_clues(
    said: set[Mention], areas: set[str], segments: Sequence[Sequence[Moved]], worth: float
) -> Iterator[_Clue]:
    best, matched, names = 0.0, set(), list[str]()
    for place, segment in enumerate(segments):
        strengths = {each: strength for each in segment if (strength := _strength(each, said, areas))}
        matched |= {each.dimension for each in strengths}
        # Nearly everything in an area's memory belongs to that area, so that alone picks out no narrower segment.
        if strengths and (len(segment) == 1 or not all(each.area for each in strengths)):
            whole = sum(strengths.values()) / len(segment)
            weight = (2.5 * max(strengths.values()) + 1.5 * whole) * (1 if place == 0 else 0.85)
            if weight > best:
                best, names = weight, [each.name for each in strengths]
    if names:
        yield _Clue("segment", worth * best, ", ".join(names))
    others = sorted(each for each in said if each.sort == "other" and each.dimension not in matched)
    moved = {each.dimension for segment in segments for each in segment}
    if rivals := [each.name for each in others if each.dimension in moved]:
        yield _Clue("other_segment", -4, rivals[0])
    elif others:
        # It is about a slice of a dimension in which the change is even, so it could explain a part at most.
        yield _Clue("narrower" if names else "other_segment", -1 if names else -2.5, others[0].name)


def _strength(value: Moved, said: set[Mention], areas: set[str]) -> float:
    if Mention("moved", value.name, value.dimension) in said:
        return 1
    if value.area in areas:
        return 1 if Mention("area", value.area or "") in said else 0.5
    parts = sum(Mention("part", f"{value.name} {part}", value.dimension) in said for part in value.parts)
    return 0.8 * parts / len(value.parts) if parts else 0


def _topic_clues(said: set[Mention], cues: set[str], change: Change) -> Iterator[_Clue]:
    topics = {each.sort: each.name for each in sorted(said, reverse=True)}
    if "metric" in topics:
        yield _Clue("metric", 1.25, topics["metric"])
    elif "related" in topics:
        yield _Clue("related", 0.75, topics["related"])
    if "lever" in topics:
        yield _Clue("lever", 0.5 if change.data_issue else 1, topics["lever"])
    if "data" in cues and change.data_issue:
        yield _Clue("data", 3.5)
    if cues & ({"outage"} if change.data_issue else {"everywhere", "outage"}) and not change.segments:
        yield _Clue("everywhere", 2)
    elif "force" in cues and not change.segments and not change.data_issue:
        yield _Clue("force", 1.5)


def _deed_clues(entry: Entry, cues: set[str], change: Change) -> Iterator[_Clue]:
    """Only something that reached customers can move a metric, however well it names the segment."""
    if "nodes" in entry.details:
        return
    # A campaign with a last day runs, whatever its description goes on to say.
    if (idle := cues & {"talk", "upkeep"}) and not (entry.end and "campaign" in cues):
        yield _Clue(min(idle), -1.5 if "done" in cues else -4.5)
        return
    is_met = bool(cues & {"surface", "campaign", "outage", "force"}) or entry.source in ("calendar", "feed")
    is_about_the_data = change.data_issue and "data" in cues
    is_met = is_met or is_about_the_data
    is_deed = bool(cues & DEEDS or entry.source not in _SOURCES_OF_TALK or entry.end)
    is_report = "report" in cues or is_about_the_data
    if is_met and (is_deed or is_report):
        yield _Clue("surface", 0.5 if change.data_issue else 1.75)
    if "ahead" in cues and "done" not in cues:
        yield _Clue("ahead", -2)
    elif is_deed:
        # Most merged work and closed tickets touch nothing that customers meet. A person chose to write a note.
        yield _Clue("happening", 2 if entry.source == "note" else 1.5 if is_met else 0.5)
    elif is_report:
        yield _Clue("report", 0.5)
    else:
        # A title with no verb, such as "Checkout on iOS", more often heads a document than tells of a change.
        yield _Clue("no_deed", -0.5 if is_met else -1.5)


def _lineage_clues(entry: Entry, said: set[Mention], change: Change) -> Iterator[_Clue]:
    nodes = entry.details.get("nodes")
    if isinstance(nodes, list) and nodes:
        changed = [name for name in map(str, nodes) if name in change.upstream or name == EVERY_NODE]
        yield (
            _Clue("definition", 6.5 if change.data_issue else 5.5, changed[0])
            if changed
            else _Clue("unrelated_model", -4)
        )
    elif models := sorted(each.name for each in said if each.sort == "model"):
        yield _Clue("model", 3 if change.data_issue else 1.5, models[0])


def _area_clues(
    areas: set[str], segments: Sequence[Sequence[Moved]], change: Change, is_campaign: bool
) -> Iterator[_Clue]:
    """An area's release stays in that area, but its campaign sends people to the neighbours."""
    own = {each.area for segment in segments for each in segment if each.area} | ({change.area} - {None})
    if own and areas and not areas & own:
        yield _Clue("neighbour", 0, min(areas)) if is_campaign else _Clue("other_area", -1.5, min(areas))


def _turn_clues(change: Change, *, stops: bool) -> list[_Clue]:
    """A campaign brings traffic when it starts and takes it away when it stops."""
    if not change.volume or change.data_issue:
        return []
    return [_Clue("traffic", 1) if stops == (change.volume < 0) else _Clue("wrong_way", -1.5)]


def _describe(candidate: _Candidate, say: Phrases) -> RankedEvent:
    entry, lag = candidate.entry, candidate.lag
    when = "same_day" if lag == 0 else ("before" if lag > 0 else "after") + ("_one" if abs(lag) == 1 else "")
    reasons = [say(f"{'ended' if candidate.is_end else 'timing'}.{when}", days=abs(lag))]
    reasons += [say(f"clue.{clue.name}", about=clue.about) for clue in candidate.clues if clue.name not in _UNSAID]
    linked = candidate.is_linked
    if len(reasons) == 1:
        reasons.append(say("clue.nothing"))
    text = say("ended.text", text=entry.text) if candidate.is_end else entry.text
    reason = say("reason", clues=say("separator").join(reasons))
    score = round(candidate.score, 2)
    return RankedEvent(entry.id, candidate.day, text, entry.source, entry.url, entry.area, lag, reason, score, linked)
