"""What a watch found, as JSON and as lines that a terminal and Slack can both show."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.context import Area
from kpi.context.markdown import one_line, safe_url, shorten
from kpi.language import Language, Phrases
from kpi.period import Period
from kpi.watch.incidents import Incident
from kpi.watch.screening import Screened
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
    new: tuple[Incident, ...]
    known: tuple[tuple[Incident, date], ...]
    """Each with the day from which it has been known."""
    seasonal: tuple[Incident, ...]
    undiagnosed: tuple[str, ...]
    stalled: date | None
    is_stall_known: bool
    skipped: Mapping[str, str]
    failures: Mapping[str, str]

    @property
    def reported(self) -> tuple[Incident, ...]:
        return (*self.new, *(each for each, _ in self.known))

    @property
    def is_news(self) -> bool:
        return bool(self.new or self.failures or (self.stalled and not self.is_stall_known))

    def as_json(self) -> dict[str, object]:
        return {
            "period": vars(self.period),
            "area": self.area.name if self.area else None,
            "incidents": [
                *(_as_json(each, "new") for each in self.new),
                *(_as_json(each, "known") | {"known_since": day} for each, day in self.known),
                *(_as_json(each, "seasonal") for each in self.seasonal),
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


def _as_json(incident: Incident, status: str) -> dict[str, object]:
    fields = {"id", "metric", "period", "actual", "expected", "verdict", "onset", "conclusion", "events"}
    return {
        "status": status,
        "conclusion": incident.lead.conclusion,
        "metrics": [each.metric for each in incident.diagnoses],
        "diagnoses": [each.model_dump(mode="json", include=fields) for each in incident.diagnoses],
    }


class _Writer:
    def __init__(self, digest: Digest, saved: bool) -> None:
        self._digest, self._saved = digest, saved
        self._say, self._words = Phrases("kpi.watch", digest.language), Wording(digest.language)

    def opening(self) -> Iterator[Line]:
        digest, say = self._digest, self._say
        found = "many" if len(digest.new) > 1 else "one" if digest.new else "known" if digest.known else "none"
        title = say(
            "title.area" if digest.area else "title.all",
            area=digest.area and digest.area.label,
            period=self._words.period(digest.period),
            found=say(f"found.{found}", count=len(digest.new)),
            checked=say("checked.one" if len(digest.readings) == 1 else "checked.many", count=len(digest.readings)),
        )
        yield Line("title", title)
        if digest.stalled:
            yield Line("text", say("stalled", day=self._words.day(digest.stalled)))

    def incident(self, incident: Incident) -> Iterator[Line]:
        say, lead = self._say, incident.lead
        segment = lead.drivers[0].label if lead.drivers else ""
        yield Line("heading", say(f"heading.{lead.verdict}", change=self._change(lead), segment=segment))
        yield Line("text", lead.conclusion)
        if incident.others:
            yield Line("item", say("others", changes=self._changes(incident.others)))
        if event := next((each.events[0] for each in incident.diagnoses if each.events), None):
            day = self._words.day(event.date, "short")
            yield Line("item", say("event", day=day, text=shorten(event.text, 200)), safe_url(event.url))
        if lead.next_steps:
            yield Line("item", say("next", step=lead.next_steps[0]))
        if self._saved:
            yield Line("note", say("report", id=lead.id))

    def familiar(self) -> Iterator[Line]:
        for incident, day in self._digest.known:
            yield Line("item", self._say("known", day=self._words.day(day), changes=self._changes(incident.diagnoses)))
        for incident in self._digest.seasonal:
            yield Line("item", self._say("seasonal", changes=self._changes(incident.diagnoses)))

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

    def _change(self, diagnosis: Diagnosis) -> str:
        return f"{diagnosis.label} {self._words.change(diagnosis.actual, diagnosis.expected, diagnosis.unit)}"

    def _changes(self, diagnoses: tuple[Diagnosis, ...]) -> str:
        return self._words.listed(map(self._change, diagnoses), most=8)
