"""What a review has to say, and which of it matters most."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kpi.analyses.review.evidence import Evidence
from kpi.analyses.review.followers import moved_inputs
from kpi.analyses.review.last_time import Aftermath
from kpi.analyses.review.references import References
from kpi.analyses.review.result import LEAST_CHANCE, Grain, Tone
from kpi.analyses.review.stories import Member, Story, rate_segment_of, segment_of
from kpi.period import Period
from kpi.policy import changes, reviews
from kpi.units import relative_change
from kpi.wording import Day, Joined, Listed, Quantity, Words, compared, phrase, shortened, within
from kpi.workspace import Workspace


@dataclass(frozen=True)
class Draft:
    """A `Message`, in no language yet."""

    title: Words
    lines: Sequence[Words] = ()
    tone: Tone | None = None


class Messages:
    def __init__(self, workspace: Workspace, evidence: Evidence, period: Period) -> None:
        self._metric, self._calendar = workspace.catalog.metric, workspace.calendar
        self._evidence, self._period = evidence, period
        self.grain = self._grain_of(period)

    def story(self, story: Story) -> Draft:
        lead, (first, *others) = story.lead, story.members
        segment, (actual, expected) = segment_of(lead), self._figures(first)
        form = "mix" if lead.verdict == "localized" and segment != rate_segment_of(lead) else lead.verdict
        title: Words = phrase(
            f"story.{'broad' if form == 'localized' and not segment else form}",
            label=self._metric(lead.metric),
            **compared(actual, expected),
            segment=segment,
        )
        if first.reading.is_amiss and form != "data_issue":
            title = self._evidence.quote(lead, lead.headline, full_stop=False)
        readings = [each.reading for each in story.members]
        inputs = {each.metric: moved_inputs(each.reading, readings) for each in others}
        parts = [each for each in others if each.metric in moved_inputs(first.reading, readings)]
        rest = [each for each in others if all(each is not part for part in parts)]
        own, computed = ([each for each in rest if bool(inputs[each.metric]) == kind] for kind in (False, True))
        sources = [self._metric(name) for name in sorted({name for each in computed for name in inputs[each.metric]})]
        event = next((each.events[0] for each in story.diagnoses if each.events), None)
        lines: list[Words] = [
            self._cause(story),
            phrase("story.event", day=Day(event.date), text=shortened(event.text, 140)) if event else "",
            phrase("story.parts", label=first.label, changes=self._changes(parts)) if parts else "",
            phrase("story.others", changes=self._changes(own)) if own else "",
            phrase("story.computed", changes=self._changes(computed), inputs=Listed(sources)) if computed else "",
        ]
        is_real = lead.verdict in ("localized", "broad")
        is_alarm = form == "data_issue" or first.reading.is_amiss
        tone = "warning" if is_alarm else self._tone(lead.metric, actual, expected) if is_real else None
        return Draft(title, lines, tone)

    def _cause(self, story: Story) -> Words:
        lead, segment = story.lead, rate_segment_of(story.lead)
        inside = [lead.figure(role, segment=segment) for role in ("actual", "expected")] if segment else []
        if lead.verdict != "localized" or not inside or None in inside:
            told = (lead.headline,) if lead.verdict == "data_issue" else lead.support
            return self._evidence.quote(lead, next(filter(None, told), lead.conclusion))
        now, due = (self._evidence.figure(lead, each) for each in inside if each)
        since = phrase("story.since", day=Day(lead.onset)) if lead.onset else ""
        return phrase("story.cause", now=now, due=due, since=since)

    def standing(self, references: References) -> Words:
        """A metric's figure against the references that it has."""
        actual, period = references.actual, references.reading.period
        others = {self._grain_of(period): references.previous, "year": references.last_year, "plan": references.plan}
        against = [
            phrase(f"standing.{key}", change=actual.change_from(each))
            for key, each in others.items()
            if each and each.value is not None and actual.value is not None
        ]
        label: Words = self._metric(references.reading.metric)
        label = label if period == self._period else phrase("standing.dated", label=label, period=period)
        form = "compared" if against else "alone"
        return phrase(f"standing.{form}", label=label, actual=actual, changes=Joined(against, "list.comma"))

    def outlook(self, references: References, *, has_moved: bool) -> Draft | None:
        """Of a metric with a plan: how its month is heading or, with no forecast, how the period stood."""
        landing, name, this = references.landing, references.reading.metric, phrase(f"this.{self.grain}")
        if references.reading.period != self._period:
            this = phrase("this.other", period=references.reading.period)
        value, plan, kind, lines = references.actual, references.plan, "stood", list[Words]()
        if plan and plan.value is not None:
            lines.append(phrase("plan.period", grain=this, actual=value, plan=plan))
        if landing and landing.target:
            value, plan, kind = landing.forecast, landing.target, "heading"
            lines.insert(0, phrase("plan.forecast", forecast=value, plan=plan, chance=_chance(landing.chance)))
            # A forecast expects part of any sudden change to pass. Whether this one will is for the meeting to say.
            if has_moved and (at_latest := landing.projection.at_latest) is not None:
                paced = landing.topic.value("at_latest", at_latest)
                lines[0] = phrase("plan.paced", paced=paced, forecast=value, plan=plan)
                value, kind = paced, "pace"
        if not plan or (gap := relative_change(value.value, plan.value)) is None:
            return None
        is_near, change = abs(gap) <= reviews.PLAN_WITHIN, value.change_from(plan)
        month = phrase(f"months.{value.topic.period.start.month}") if value.topic.period else ""
        form = f"plan.{kind}.{'near' if is_near else 'above' if gap > 0 else 'below'}"
        title = phrase(form, label=self._metric(name), month=month, change=change, grain=this)
        return Draft(title, lines, None if is_near else self._tone(name, value, plan))

    def aftermath(self, each: Aftermath) -> Draft:
        subject = phrase("last_time.subject", label=self._metric(each.story.lead.metric), within=within(each.segment))
        kind = "fault" if each.story.lead.verdict == "data_issue" else "change"
        line = phrase(
            "last_time.figures", then=each.then, usual=each.usual, now=each.now, last=phrase(f"last.{self.grain}")
        )
        return Draft(phrase(f"last_time.{kind}.{each.status}", subject=subject), [line])

    def quiet(self, steady: Sequence[References], total: int, *, has_moves: bool) -> Iterator[Draft]:
        """That these of `total` metrics held, and their largest changes on last year."""
        this, labels = phrase(f"this.{self.grain}"), Listed([self._metric(each.reading.metric) for each in steady], 8)
        if steady and len(steady) == total:
            yield Draft(phrase("steady.all", grain=this), [self.standing(steady[0])])
        elif steady and has_moves:
            yield Draft(phrase("steady.some", count=len(steady), total=total), [labels])
        elif steady:
            yield Draft(phrase("steady.none", grain=this), [phrase("steady.within", labels=labels)])
        for each in sorted(filter(_yearly_change, steady), key=_yearly_change, reverse=True):
            name, actual, before = each.reading.metric, each.actual, each.last_year
            title = phrase("yearly.title", label=self._metric(name), change=actual.change_from(before))
            yield Draft(title, [phrase("yearly.line", actual=actual, before=before)], self._tone(name, actual, before))

    def _grain_of(self, period: Period) -> Grain:
        return "week" if period.days == 7 else "month" if self._calendar.months_in(period) == 1 else "period"

    def _figures(self, member: Member) -> tuple[Quantity, Quantity]:
        actual, expected = (
            self._evidence.quantity(each, member.reading.queries) for each in member.reading.movement.quantities
        )
        return actual, expected

    def _changes(self, members: Sequence[Member]) -> Words:
        sizes = [Quantity.change_from(*self._figures(each)) for each in members]
        return Listed([Joined([each.label, " ", change], "") for each, change in zip(members, sizes, strict=True)])

    def _tone(self, metric: str, value: Quantity, reference: Quantity) -> Tone | None:
        if not (good := self._metric(metric).good_direction) or not (gap := value.minus(reference).value):
            return None
        return "good" if (gap > 0) == (good == "up") else "bad"


def _yearly_change(references: References) -> float:
    """Its size, or zero if it is small or within the noise of the two periods together."""
    now, before, variation = references.actual.value, references.last_year.value, references.reading.movement.variation
    if now is None or before is None or not variation or abs(variation.z(now, before)) < changes.MOVED_Z * math.sqrt(2):
        return 0.0
    size = abs(relative_change(now, before) or 0)
    return size if size >= reviews.NOTABLE_YEARLY_CHANGE else 0.0


def _chance(chance: Quantity) -> Words:
    """A forecast is never certain, though its chance may round to that."""
    value = chance.value or 0
    return (
        chance if LEAST_CHANCE <= value <= 1 - LEAST_CHANCE else phrase("plan.sure" if value > 0.5 else "plan.remote")
    )
