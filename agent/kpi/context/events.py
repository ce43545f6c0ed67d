"""Which remembered events could have set off a change. The weight of each clue is in `kpi.policy.events`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from kpi.context.change import Change
from kpi.context.entry import EVERY_NODE, Entry
from kpi.context.event_reader import DEEDS, EventReader, Mention, MovedValue
from kpi.context.memory import Memory
from kpi.language import Language, Phrases
from kpi.period import Period
from kpi.policy import events as policy
from kpi.text.words import words

__all__ = ["Change", "EventMatch", "RankedEvent", "rank_events"]

MAX_RANKED = 5
MAX_TIMELINE = 20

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
    time_of_day: time | None = None


@dataclass(frozen=True)
class EventMatch:
    ranked: tuple[RankedEvent, ...]
    timeline: tuple[RankedEvent, ...]
    summary: str


class _Clue(NamedTuple):
    name: str
    weight: float
    about: str = ""


# An event needs one of these clues to be tied to the change.
_LINKS = (
    "segment",
    "metric",
    "related",
    "lever",
    "definition",
    "model",
    "data",
    "everywhere",
    "force",
    "traffic",
    "same_hours",
)
# With one of these, it is not even offered as close in time.
_OBJECTIONS = frozenset(("other_segment", "unrelated_model", "talk", "upkeep", "no_deed", "wrong_way"))
# These count, but are too common to give as reasons.
_UNSAID = frozenset(("happening", "report", "surface"))


@dataclass(frozen=True)
class _Candidate:
    entry: Entry
    day: date
    lag: int
    is_end: bool
    clues: Sequence[_Clue]
    score: float

    def has(self, *names: str) -> bool:
        return any(clue.name in names for clue in self.clues)

    @property
    def is_linked(self) -> bool:
        return self.has(*_LINKS) and self.score >= policy.LINKED_FROM


def rank_events(memory: Memory, change: Change, language: Language = "en") -> EventMatch:
    say = Phrases("kpi.context", language)
    window = Period(
        change.onset - timedelta(policy.DAYS_BEFORE),
        change.onset + timedelta(max(policy.DAYS_AFTER, change.slack_days)),
    )
    entries = memory.events(window, change.onset)
    if not entries:
        return EventMatch((), (), say("summary.empty", onset=change.onset))
    areas = change.areas or memory.knowledge.areas()
    texts = [words(entry.text) for entry in entries]
    reader = EventReader(change, memory.knowledge.glossary(), areas, set().union(*texts))
    change = replace(change, upstream=frozenset(change.upstream))
    weighed = (
        _weigh(entry, reader.find(entry.text, text), reader.segments, change, window)
        for entry, text in zip(entries, texts, strict=True)
    )
    candidates = sorted(filter(None, weighed), key=lambda each: (-each.score, abs(each.lag), each.entry.id))
    fitting = _fitting(candidates, change)
    ranked = tuple(_describe(each, say) for each in fitting)
    # The timeline keeps what a reader would ask about: the nearest and the most alike.
    others = sorted(candidates, key=lambda each: abs(each.lag) / 2 - each.score)
    shown = list({each.entry.id: each for each in (*fitting, *others[:MAX_TIMELINE])}.values())[:MAX_TIMELINE]
    timeline = tuple(
        _describe(each, say) for each in sorted(shown, key=lambda each: (each.day, each.entry.time or time()))
    )
    if not ranked:
        return EventMatch((), timeline, say("summary.none", onset=change.onset, count=len(entries)))
    key = "summary.linked" if ranked[0].linked else "summary.timing"
    return EventMatch(ranked, timeline, say(key, date=ranked[0].date, text=ranked[0].text.rstrip(".。")))


def _fitting(candidates: Sequence[_Candidate], change: Change) -> list[_Candidate]:
    """Those tied to the change or, with none, the few that are merely close in time."""
    in_time = [each for each in candidates if each.lag >= -change.slack_days and not each.has("later_hours")]
    if linked := [each for each in in_time if each.is_linked]:
        return [each for each in linked if each.score >= linked[0].score - policy.BEHIND_THE_BEST][:MAX_RANKED]
    close = [each for each in in_time if min(1 - change.slack_days, 0) <= each.lag <= policy.CLOSE_DAYS]
    unopposed = [each for each in close if not each.has(*_OBJECTIONS)]
    deeds = [each for each in unopposed if each.has("happening")] or unopposed
    return deeds if len(deeds) <= policy.MOST_BY_TIMING_ALONE else []


def _weigh(
    entry: Entry, said: set[Mention], segments: Sequence[Sequence[MovedValue]], change: Change, window: Period
) -> _Candidate | None:
    """The event at its start or at its end, whichever fits better. One that only runs through the window is neither."""
    cues = {each.name for each in said if each.sort == "cue"}
    is_campaign = "campaign" in cues or entry.source == "calendar"
    named_areas = {each.name for each in said if each.sort == "area"} | ({entry.area} if entry.area else set())
    clues = [
        *_segment_clues(said, named_areas, segments, policy.BROKEN_SEGMENT_FACTOR if change.data_issue else 1),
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
            timing = _timing(lag - (is_end and lag > 0), change.slack_days)
            timing += policy.END_OF_NO_CAMPAIGN if is_end and not is_campaign else 0
            stops = is_end or ("stop" in cues and not entry.end)
            turn = _traffic_clues(change, stops=stops) if is_campaign or (stops and not is_end) else []
            every = [*([] if is_end else _hour_clues(entry, change)), *clues, *turn]
            options.append(_Candidate(entry, day, lag, is_end, every, timing + sum(clue.weight for clue in every)))
    return max(options, key=lambda each: each.score, default=None)


def _timing(lag: int, slack: int) -> float:
    """`lag` is the days from the event to the onset, and `slack` how much later the onset may really have been."""
    if lag >= 0:
        faded = policy.FADING * math.log1p(max(lag - policy.CLOSE_DAYS, 0) / (policy.CLOSE_DAYS + slack))
        stale = policy.STALE_PER_DAY * max(lag - policy.STALE_AFTER_DAYS - slack, 0)
        return policy.ON_TIME - faded - policy.FADING_PER_DAY * lag - stale
    if -lag <= slack:
        return policy.ON_TIME - policy.AFTER_THE_ONSET * lag / max(slack, 1)
    return policy.AFTER_THE_ONSET + lag / 4


def _hour_clues(entry: Entry, change: Change) -> Iterator[_Clue]:
    if not (change.start_time and entry.date and entry.time):
        return
    hours_before = (change.start_time - datetime.combine(entry.date, entry.time)) / timedelta(hours=1)
    if hours_before <= -policy.HOURS_AFTER:
        yield _Clue("later_hours", 0, f"{entry.time:%H:%M}")
    elif hours_before <= policy.HOURS_BEFORE:
        yield _Clue("same_hours", policy.SAME_HOURS, f"{entry.time:%H:%M}")


def _segment_clues(
    said: set[Mention], areas: set[str], segments: Sequence[Sequence[MovedValue]], worth: float
) -> Iterator[_Clue]:
    best, matched, names = 0.0, set(), list[str]()
    for place, segment in enumerate(segments):
        strengths = {each: strength for each in segment if (strength := _strength(each, said, areas))}
        matched |= {each.dimension for each in strengths}
        # Nearly everything in an area's memory belongs to that area, so that alone picks out no narrower segment.
        if strengths and (len(segment) == 1 or not all(each.area for each in strengths)):
            whole = sum(strengths.values()) / len(segment)
            weight = policy.NAMES_A_MOVED_VALUE * max(strengths.values()) + policy.NAMES_THE_WHOLE_SEGMENT * whole
            weight *= policy.LESSER_SEGMENT if place else 1
            if weight > best:
                best, names = weight, [each.name for each in strengths]
    if names:
        yield _Clue("segment", worth * best, ", ".join(names))
    others = sorted(each for each in said if each.sort == "other" and each.dimension not in matched)
    moved = {each.dimension for segment in segments for each in segment}
    if rivals := [each.name for each in others if each.dimension in moved]:
        yield _Clue("other_segment", policy.NAMES_A_RIVAL_VALUE, rivals[0])
    elif others and names:
        yield _Clue("narrower", policy.NARROWER_THAN_THE_SEGMENT, others[0].name)
    elif others:
        yield _Clue("other_segment", policy.NAMES_ANOTHER_SLICE, others[0].name)


def _strength(value: MovedValue, said: set[Mention], areas: set[str]) -> float:
    if Mention("moved", value.name, value.dimension) in said:
        return 1
    if value.area in areas:
        return 1 if Mention("area", value.area or "") in said else policy.ONLY_FILED_UNDER_AN_AREA
    parts = sum(Mention("part", f"{value.name} {part}", value.dimension) in said for part in value.parts)
    return policy.PART_OF_A_VALUE * parts / len(value.parts) if parts else 0


def _topic_clues(said: set[Mention], cues: set[str], change: Change) -> Iterator[_Clue]:
    topics = {each.sort: each.name for each in sorted(said, reverse=True)}
    if "metric" in topics:
        yield _Clue("metric", policy.NAMES_THE_METRIC, topics["metric"])
    elif "related" in topics:
        yield _Clue("related", policy.NAMES_A_RELATED_METRIC, topics["related"])
    if "lever" in topics:
        yield _Clue(
            "lever", policy.BROKEN_LEVER_OR_CUSTOMERS if change.data_issue else policy.NAMES_A_LEVER, topics["lever"]
        )
    if "data" in cues and change.data_issue:
        yield _Clue("data", policy.BROKEN_ABOUT_THE_PIPELINE)
    if cues & ({"outage"} if change.data_issue else {"everywhere", "outage"}) and not change.segments:
        yield _Clue("everywhere", policy.REACHES_EVERYONE)
    elif "force" in cues and not change.segments and not change.data_issue:
        yield _Clue("force", policy.OUTSIDE_FORCE)


def _deed_clues(entry: Entry, cues: set[str], change: Change) -> Iterator[_Clue]:
    """Only something that reached customers can move a metric, however well it names the segment."""
    if "nodes" in entry.details:
        return
    # A campaign with a last day runs, whatever its description goes on to say.
    if (idle := cues & {"talk", "upkeep"}) and not (entry.end and "campaign" in cues):
        yield _Clue(min(idle), policy.TALK_OF_SOMETHING_DONE if "done" in cues else policy.TALK_OR_UPKEEP)
        return
    reaches_customers = bool(cues & {"surface", "campaign", "outage", "force"}) or entry.source in ("calendar", "feed")
    is_about_the_data = change.data_issue and "data" in cues
    reaches_customers = reaches_customers or is_about_the_data
    is_deed = bool(cues & DEEDS or entry.source not in _SOURCES_OF_TALK or entry.end)
    is_report = "report" in cues or is_about_the_data
    if reaches_customers and (is_deed or is_report):
        yield _Clue("surface", policy.BROKEN_LEVER_OR_CUSTOMERS if change.data_issue else policy.CUSTOMERS_MEET_IT)
    if "ahead" in cues and "done" not in cues:
        yield _Clue("ahead", policy.ANNOUNCED_FOR_LATER)
    elif is_deed and entry.source == "note":
        yield _Clue("happening", policy.DEED_IN_A_NOTE)
    elif is_deed:
        yield _Clue("happening", policy.DEED_THAT_CUSTOMERS_MEET if reaches_customers else policy.OTHER_DEED)
    elif is_report:
        yield _Clue("report", policy.OTHER_DEED)
    else:
        yield _Clue("no_deed", policy.BARE_TITLE_THAT_CUSTOMERS_MEET if reaches_customers else policy.BARE_TITLE)


def _lineage_clues(entry: Entry, said: set[Mention], change: Change) -> Iterator[_Clue]:
    nodes = entry.details.get("nodes")
    if isinstance(nodes, list) and nodes:
        changed = [name for name in map(str, nodes) if name in change.upstream or name == EVERY_NODE]
        weight = policy.BROKEN_CHANGED_AN_UPSTREAM_MODEL if change.data_issue else policy.CHANGED_AN_UPSTREAM_MODEL
        yield (
            _Clue("definition", weight, changed[0])
            if changed
            else _Clue("unrelated_model", policy.CHANGED_OTHER_MODELS)
        )
    elif models := sorted(each.name for each in said if each.sort == "model"):
        weight = policy.BROKEN_NAMES_AN_UPSTREAM_MODEL if change.data_issue else policy.NAMES_AN_UPSTREAM_MODEL
        yield _Clue("model", weight, models[0])


def _area_clues(
    areas: set[str], segments: Sequence[Sequence[MovedValue]], change: Change, is_campaign: bool
) -> Iterator[_Clue]:
    own = {each.area for segment in segments for each in segment if each.area} | ({change.area} - {None})
    if own and areas and not areas & own:
        yield _Clue("neighbour", 0, min(areas)) if is_campaign else _Clue("other_area", policy.OTHER_AREA, min(areas))


def _traffic_clues(change: Change, *, stops: bool) -> list[_Clue]:
    if not change.volume or change.data_issue:
        return []
    if stops == (change.volume < 0):
        return [_Clue("traffic", policy.TRAFFIC_THE_SAME_WAY)]
    return [_Clue("wrong_way", policy.TRAFFIC_THE_OTHER_WAY)]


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
    origin, clock = (entry.source, entry.url, entry.area), None if candidate.is_end else entry.time
    return RankedEvent(entry.id, candidate.day, text, *origin, lag, reason, score, linked, clock)
