"""The incidents that the team already knows: those that a watch has told of, and the findings in memory."""

from collections.abc import Iterable
from datetime import date, timedelta

from pydantic import ValidationError

from kpi.analyses.review.stories import Member, Story, onset_of, place_of
from kpi.context import Entry, Memory
from kpi.context.findings import segments_of
from kpi.errors import InputError
from kpi.files import read_text, write_atomically
from kpi.period import Period
from kpi.policy import watch
from kpi.project import Project
from kpi.record import Record
from kpi.units import relative_change

FORMAT_VERSION = 1
_MOST_KEPT = 2000


class Sighting(Record):
    """One metric's part in a known incident, from the first period in which it was seen to the last."""

    area: str | None
    metric: str
    seen: Period
    direction: int
    place: frozenset[str]
    size: float | None = None

    @classmethod
    def of(cls, member: Member) -> "Sighting":
        movement = member.reading.movement
        change = relative_change(movement.actual, movement.expected)
        return cls(
            area=member.diagnosis.request.area,
            metric=member.metric,
            seen=movement.period,
            direction=movement.direction,
            place=place_of(member.diagnosis),
            size=change and abs(change),
        )

    def covers(self, member: Member) -> bool:
        """Whether this is the same change going on: no break in between, the same way and place, and not far worse."""
        now, began = self.of(member), _since_onset(member).start
        return (
            (self.area, self.metric) == (now.area, now.metric)
            and self.direction in (0, now.direction)
            and self.seen.start <= now.seen.end
            and began <= self.seen.end + timedelta(1)
            and (self.place <= now.place or now.place <= self.place)
            and not (self.size and now.size and now.size > watch.WORSE * self.size)
        )


class Journal(Record):
    """`stalled` holds the last day of data each time that a watch said that loading had stopped."""

    format_version: int = FORMAT_VERSION
    sightings: tuple[Sighting, ...] = ()
    stalled: frozenset[date] = frozenset()

    def known_since(self, incident: Story, memory: Memory) -> date | None:
        """The start of the period in which it was first reported or diagnosed, if it has been."""
        starts = {}
        for each in incident.members:
            findings = memory.findings(each.metric, _since_onset(each))
            covering = [one for one in (*self.sightings, *filter(None, map(_sighting, findings))) if one.covers(each)]
            if covering:
                starts[each.metric] = min(one.seen.start for one in covering)
        is_known = incident.lead.metric in starts or 2 * len(starts) > len(incident.members)
        return min(starts.values()) if is_known else None

    def after(self, incidents: Iterable[Story], stalled: date | None) -> "Journal":
        journal = self.model_copy(update={"stalled": self.stalled | {stalled}}) if stalled else self
        for incident in incidents:
            for each in incident.members:
                journal = journal._having_seen(each)
        return journal

    def _having_seen(self, member: Member) -> "Journal":
        """A change that goes on keeps the size at which it was reported, so that a slow slide is reported again."""
        now = Sighting.of(member)
        if before := next((each for each in self.sightings if each.covers(member)), None):
            seen = Period(min(before.seen.start, now.seen.start), max(before.seen.end, now.seen.end))
            now = before.model_copy(update={"seen": seen})
        kept = [each for each in self.sightings if each is not before]
        return self.model_copy(update={"sightings": (*kept, now)[-_MOST_KEPT:]})


def read_journal(project: Project) -> Journal:
    path = project.state_path / "watch.json"
    if not path.exists():
        return Journal()
    text = read_text(path)
    try:
        if _Version.model_validate_json(text).format_version > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer kpi. Upgrade kpi.")
        return Journal.model_validate_json(text)
    except ValidationError:
        raise InputError(f"{path} is damaged. Delete it; an incident may then be reported once more.") from None


def write_journal(project: Project, journal: Journal) -> None:
    write_atomically(project.state_dir() / "watch.json", journal.model_dump_json())


class _Version(Record):
    format_version: int


def _since_onset(member: Member) -> Period:
    period = member.reading.period
    return Period(min(onset_of(member.diagnosis), period.start), period.end)


def _sighting(finding: Entry) -> Sighting | None:
    if not finding.date or (seen := Period(finding.date, finding.end or finding.date)).days > watch.LONGEST_FINDING:
        return None
    details = finding.details
    return Sighting(
        area=finding.area,
        metric=str(details["metric"]),
        seen=seen,
        direction=details["direction"] if details.get("direction") in (1, -1) else 0,
        place=segments_of(finding) if details.get("verdict") == "localized" else frozenset(),
    )
