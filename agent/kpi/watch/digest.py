"""What a watch found, as JSON and as lines that a terminal and Slack can both show."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal

from kpi.analyses.review.screening import Screened
from kpi.analyses.review.stories import Member, Story
from kpi.context import Area
from kpi.context.markdown import one_line, safe_url, shorten
from kpi.language import Language, Phrases
from kpi.period import Period
from kpi.wording import Wording

_MOST_REASONS = 5
_LONGEST_LINE = 700


@dataclass(frozen=True)
class Line:
    role: Literal["title", "heading", "text", "item", "note"]
    text: str
    url: str | None = None


@dataclass(frozen=True)
class Digest:
    """`period` is that of most metrics. One that loads late, or by the month, has its own in `readings`."""

    language: Language
    area: Area | None
    period: Period
    readings: tuple[Screened, ...]
    new: tuple[Story, ...]
    known: tuple[tuple[Story, date], ...]
    """Each with the day from which it has been known."""
    seasonal: tuple[Story, ...]
    undiagnosed: tuple[str, ...]
    stalled: date | None
    is_stall_known: bool
    skipped: Mapping[str, str]
    failures: Mapping[str, str]

    @property
    def reported(self) -> tuple[Story, ...]:
        return (*self.new, *(each for each, _ in self.known))

    @property
    def is_news(self) -> bool:
        return bool(self.new or self.failures or (self.stalled and not self.is_stall_known))

    def as_json(self) -> dict[str, object]:
        return {
            "period": vars(self.period),
            "area": self.area.name if self.area else None,
            "incidents": [
                *(_as_json(each, self.language, "new") for each in self.new),
                *(_as_json(each, self.language, "known") | {"known_since": day} for each, day in self.known),
                *(_as_json(each, self.language, "seasonal") for each in self.seasonal),
            ],
            "checked": [{"metric": each.metric, "period": vars(each.period), "z": each.z} for each in self.readings],
            "undiagnosed": self.undiagnosed,
            "data_ends": self.stalled,
            "skipped": self.skipped,
            "failures": self.failures,
        }

    def paragraphs(self, *, saved: bool) -> list[list[Line]]:
        """The first is the title. `saved` says whether the diagnoses can be opened by their ids."""
        writer = _Writer(self, saved)
        every = (writer.opening(), *map(writer.incident, self.new), writer.familiar(), writer.gaps())
        cleaned = ([Line(one.role, shorten(one.text, _LONGEST_LINE), one.url) for one in each] for each in every)
        return list(filter(None, cleaned))


def _as_json(incident: Story, language: Language, status: str) -> dict[str, object]:
    return {
        "status": status,
        "conclusion": incident.lead.conclusion,
        "metrics": [each.metric for each in incident.members],
        "diagnoses": [_member_as_json(each, language) for each in incident.members],
    }


def _member_as_json(member: Member, language: Language) -> dict[str, object]:
    """A metric that was not diagnosed has its own figures, and the rest from the diagnosis that accounts for it."""
    fields = {"id", "metric", "period", "actual", "expected", "verdict", "onset", "conclusion", "events"}
    diagnosis, movement = member.diagnosis, member.reading.movement
    told = diagnosis.model_dump(mode="json", include=fields)
    if member.is_diagnosed:
        return told
    conclusion = Phrases("kpi.watch", language)("follows", change=_change(member, language), lead=diagnosis.label)
    figures = {"period": vars(movement.period), "actual": movement.actual, "expected": movement.expected}
    return told | figures | {"metric": member.metric, "conclusion": conclusion, "follows": diagnosis.metric}


def _change(member: Member, language: Language) -> str:
    movement = member.reading.movement
    return f"{member.label} {Wording(language).change(movement.actual, movement.expected, movement.topic.unit)}"


class _Writer:
    def __init__(self, digest: Digest, saved: bool) -> None:
        self._digest, self._saved = digest, saved
        self._say, self._words = Phrases("kpi.watch", digest.language), Wording(digest.language)

    def opening(self) -> Iterator[Line]:
        digest, say = self._digest, self._say
        found = "many" if len(digest.new) > 1 else "one" if digest.new else "known" if digest.known else "none"
        title = say(
            "title.area" if digest.area else "title.all",
            area=digest.area and self._words.label(digest.area),
            period=self._words.period(digest.period),
            found=say(f"found.{found}", count=len(digest.new)),
            checked=say("checked.one" if len(digest.readings) == 1 else "checked.many", count=len(digest.readings)),
        )
        yield Line("title", title)
        if digest.stalled:
            yield Line("text", say("stalled", day=self._words.day(digest.stalled)))

    def incident(self, incident: Story) -> Iterator[Line]:
        say, lead = self._say, incident.lead
        segment = lead.drivers[0].label if lead.drivers else ""
        yield Line(
            "heading",
            say(f"heading.{lead.verdict}", change=_change(incident.members[0], say.language), segment=segment),
        )
        yield Line("text", lead.conclusion)
        if others := incident.members[1:]:
            yield Line("item", say("others", changes=self._changes(others)))
        if event := next((each.events[0] for each in incident.diagnoses if each.events), None):
            day = self._words.day(event.date, "short")
            yield Line("item", say("event", day=day, text=shorten(event.text, 200)), safe_url(event.url))
        if lead.next_steps:
            yield Line("item", say("next", step=lead.next_steps[0]))
        if self._saved:
            yield Line("note", say("report", id=lead.id))

    def familiar(self) -> Iterator[Line]:
        for incident, day in self._digest.known:
            yield Line("item", self._say("known", day=self._words.day(day), changes=self._changes(incident.members)))
        for incident in self._digest.seasonal:
            yield Line("item", self._say("seasonal", changes=self._changes(incident.members)))

    def gaps(self) -> Iterator[Line]:
        digest, say, listed = self._digest, self._say, self._words.listed
        if digest.undiagnosed:
            yield Line("item", say("undiagnosed", metrics=listed(digest.undiagnosed, most=10)))
        for key, reasons in (("failed", digest.failures), ("skipped", digest.skipped)):
            by_reason: dict[str, list[str]] = {}
            for metric, reason in reasons.items():
                by_reason.setdefault(one_line(reason), []).append(metric)
            for reason, metrics in list(by_reason.items())[:_MOST_REASONS]:
                yield Line("item", say(key, metrics=listed(metrics), reason=reason))
            if rest := [metric for metrics in list(by_reason.values())[_MOST_REASONS:] for metric in metrics]:
                yield Line("item", say(key, metrics=listed(rest), reason=say("see_json")))
        earlier: dict[Period, list[str]] = {}
        for reading in digest.readings:
            if reading.period != digest.period and not reading.is_behind:
                earlier.setdefault(reading.period, []).append(reading.metric)
        for period, metrics in list(earlier.items())[:_MOST_REASONS]:
            yield Line("note", say("own_period", metrics=listed(metrics), period=self._words.period(period)))

    def _changes(self, members: tuple[Member, ...]) -> str:
        return self._words.listed((_change(each, self._say.language) for each in members), most=8)
