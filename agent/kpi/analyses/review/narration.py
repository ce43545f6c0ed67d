"""The last step: what was found, put in order and into words as a Review."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from kpi.analyses.diagnosis.confidence import can_judge
from kpi.analyses.diagnosis.narration.facts import chart_points
from kpi.analyses.diagnosis.result import Verdict
from kpi.analyses.review.evidence import Evidence
from kpi.analyses.review.followers import movement_in
from kpi.analyses.review.last_time import Aftermath
from kpi.analyses.review.messages import Draft, Messages
from kpi.analyses.review.references import References
from kpi.analyses.review.result import FollowUp, Happening, Message, Outlook, Review, Standing, ToldStory
from kpi.analyses.review.screening import Screened, Screening
from kpi.analyses.review.stories import Story, rate_segment_of, segment_of
from kpi.context.markdown import one_line, safe_url
from kpi.observation.movement import Movement
from kpi.observation.observer import Observer
from kpi.observation.scope import Scope
from kpi.policy import reviews
from kpi.request import Request
from kpi.wording import Listed, Narrator, Wording, Words, phrase, shortened, within
from kpi.workspace import Workspace

_MOST_EVENTS = 8


@dataclass(frozen=True)
class Findings:
    scope: Scope
    screening: Screening
    complete: Mapping[str, date]
    references: Sequence[References]
    moved: Sequence[Screened]
    stories: Sequence[Story]
    aftermaths: Sequence[Aftermath]
    choice: Words
    """How the metrics were chosen."""

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """Of each metric that is part of a story."""
        return {member.metric: member.diagnosis.verdict for each in self.stories for member in each.members}

    def is_sound(self, reading: Screened) -> bool:
        """Neither a forecast nor a shortfall on plan means anything while rows are missing or doubled."""
        is_complete = not reading.is_behind and self.complete[reading.metric] >= reading.period.end
        return is_complete and self.verdicts.get(reading.metric) != "data_issue"


def narrate(observer: Observer, request: Request, names: Sequence[str], found: Findings, evidence: Evidence) -> Review:
    workspace, scope, period = observer.workspace, found.scope, found.screening.period
    dimensions = [each for one in found.references for each in workspace.metrics.dimensions(one.reading.metric)]
    narrator = Narrator(Wording(observer.say.language, "kpi.analyses.review", "kpi.observation", dimensions=dimensions))
    messages = Messages(workspace, evidence, period)
    say, grain = narrator.say, messages.grain
    drafts: dict[str, Words] = {}

    def write(draft: Draft) -> Message:
        drafts[title := say(draft.title)] = draft.title
        return Message(title=title, lines=narrator.say_each(draft.lines), tone=draft.tone)

    stories = [(each, write(messages.story(each))) for each in found.stories]
    verdicts, sound = found.verdicts, [each for each in found.references if found.is_sound(each.reading)]
    real = {metric for metric, verdict in verdicts.items() if verdict in ("localized", "broad")}
    ahead = (messages.outlook(each, has_moved=each.reading.metric in real) for each in sound)
    outlooks = list(map(write, filter(None, ahead)))
    told = [(each, write(messages.aftermath(each))) for each in found.aftermaths]
    moved = {each.metric for each in found.moved}
    steady = [each for each in sound if each.reading.metric not in moved and _is_steady(each.reading.movement)]
    stopped = [write(each) for each in _stopped(workspace, found)]
    quiet = list(map(write, messages.quiet(steady, len(names), has_moves=bool(moved))))
    # The order is that of docs/review.md: faults and real changes, the plan, open findings, then the calendar.
    alarms = [
        *(message for each, message in stories if each.lead.verdict != "seasonal"),
        *(each for each in outlooks if each.tone == "bad"),
        *stopped[:1],
        *(message for each, message in told if each.status != "over" and each.story.lead.metric not in verdicts),
        *(message for each, message in stories if each.lead.verdict == "seasonal"),
    ]
    news = [*(each for each in outlooks if each.tone != "bad"), *(one for each, one in told if each.status == "over")]
    # With nothing amiss, that is the first thing to say.
    points = [*alarms, *news, *quiet] if alarms else [*quiet[:1], *news, *quiet[1:]]
    points = points[: reviews.MOST_POINTS] or [write(Draft(messages.standing(found.references[0])))]

    events = [
        each for each in workspace.memory.events(period) if not scope.area or each.area in (None, scope.area.name)
    ]
    title: Words = phrase(f"title.{grain}")
    title = phrase("title.scoped", title=title, scope=scope.rows or scope.where) if scope.where else title
    return narrator.result(
        Review,
        standings=tuple(_standing(workspace, narrator, messages, found, each) for each in found.references),
        data_problems=narrator.say_each(_data_problems(workspace, found, evidence)),
        conclusion=say(phrase("sentence", clause=drafts[points[0].title])),
        queries=evidence.queries.values(),
        question=request.question,
        reading=say(phrase("reading", subject=title, period=period)),
        request=scope.pinned(request, observer.say.language).changed(metrics=names, grain=None),
        subject=say(title),
        assumptions=narrator.say_each(_assumptions(workspace, request, found)),
        period=period,
        grain=grain,
        points=tuple(points),
        stories=tuple(_told(workspace, narrator, found.screening, *each) for each in stories),
        outlook=next(iter(outlooks), None),
        events=tuple(
            Happening(
                date=each.date or period.start,
                text=shortened(one_line(each.text), 200),
                source=each.source,
                url=safe_url(each.url),
            )
            for each in events[-_MOST_EVENTS:]
        ),
        event_count=len(events),
        follow_ups=tuple(
            FollowUp(
                metric=each.story.lead.metric, segment=dict(each.segment), status=each.status, **message.model_dump()
            )
            for each, message in told
        ),
        definitions=workspace.fingerprints(names),
        bytes_billed=workspace.warehouse.bytes_billed,
    )


def _is_steady(movement: Movement) -> bool:
    return not movement.moved and can_judge(movement)


def _stopped(workspace: Workspace, found: Findings) -> Iterator[Draft]:
    """Metrics whose data ends early, unless a story already says so."""
    for each in found.screening.readings:
        if each.is_behind and each.metric not in found.verdicts:
            label, day = workspace.catalog.metric(each.metric), found.complete[each.metric]
            yield Draft(phrase("problem.stopped", label=label, day=day), [phrase("problem.why_stopped")], "warning")


def _told(workspace: Workspace, narrator: Narrator, screening: Screening, story: Story, message: Message) -> ToldStory:
    lead, name, series = story.lead, story.lead.label, story.lead.series
    if (segment := rate_segment_of(lead)) and lead.verdict == "localized":
        with screening.attempt(workspace, lead.metric) as observer:
            series = chart_points(movement_in(observer, story.members[0].reading.movement, segment))
            name = narrator.say(phrase("last_time.subject", label=name, within=within(segment)))
    return ToldStory(
        **message.model_dump(),
        metrics=tuple(each.metric for each in story.members),
        verdict=lead.verdict,
        segment=dict(segment_of(lead)),
        onset=lead.onset,
        series=series,
        series_name=name,
    )


def _standing(
    workspace: Workspace, narrator: Narrator, messages: Messages, found: Findings, references: References
) -> Standing:
    is_sound = found.is_sound(references.reading)
    metric, actual = workspace.catalog.metric(references.reading.metric), references.actual
    for each in filter(None, (references.expected, references.previous, references.last_year, references.plan)):
        narrator.record(each)
        narrator.record(actual.change_from(each))
    outlook = None
    if is_sound and (landing := references.landing) and landing.topic.period:
        (low, high), target = landing.interval, landing.target
        for each in filter(None, (landing.so_far, landing.forecast, low, high, target, landing.chance)):
            narrator.record(each)
        outlook = Outlook(
            period=landing.topic.period,
            through=references.through,
            so_far=landing.so_far.value,
            forecast=landing.projection.forecast,
            interval=(low.value or 0.0, high.value or 0.0),
            plan=target.value if target else None,
            chance=landing.chance.value,
        )
    doubted = phrase("standing.doubted", label=metric, actual=actual)
    return Standing(
        metric=metric.name,
        label=narrator.say(metric),
        unit=actual.topic.unit,
        good_direction=metric.good_direction,
        period=references.reading.period,
        actual=actual.value,
        expected=references.expected.value,
        previous=references.previous.value,
        last_year=references.last_year.value,
        plan=references.plan.value if references.plan else None,
        moved=any(each.metric == metric.name for each in found.moved),
        is_sound=is_sound,
        can_judge=can_judge(references.reading.movement),
        verdict=found.verdicts.get(metric.name),
        title=narrator.say(messages.standing(references) if is_sound else doubted),
        outlook=outlook,
        weeks=references.trends["week"],
        months=references.trends["month"],
    )


def _data_problems(workspace: Workspace, found: Findings, evidence: Evidence) -> Iterator[Words]:
    screening, metric = found.screening, workspace.catalog.metric
    for lead in (each.lead for each in found.stories if each.lead.verdict == "data_issue"):
        yield evidence.quote(lead, lead.headline or lead.conclusion)
    for reading in screening.readings:
        if (complete := found.complete[reading.metric]) < reading.period.end:
            yield phrase("problem.behind", label=metric(reading.metric), day=complete)
    if stalled := screening.stalled(workspace.calendar.today()):
        yield phrase("problem.stalled", day=stalled)
    by_reason: dict[str, list[Words]] = {}
    for name, reason in (screening.skipped | screening.failures).items():
        by_reason.setdefault(shortened(one_line(reason), 240), []).append(metric(name))
    for reason, metrics in by_reason.items():
        yield phrase("problem.unchecked", labels=Listed(metrics), reason=reason)


def _assumptions(workspace: Workspace, request: Request, found: Findings) -> Iterator[Words]:
    period, references = found.screening.period, found.references
    yield found.choice
    yield "" if request.period else phrase("assume.period", period=period)
    for reading in (each.reading for each in references if each.reading.period != period):
        yield phrase("assume.own_period", label=workspace.catalog.metric(reading.metric), period=reading.period)
    usual = next((each for each in references if each.reading.period == period), references[0])
    if (before := usual.previous.topic.period) and (year_ago := usual.last_year.topic.period):
        yield phrase("assume.references", previous=before, last_year=year_ago)
    yield phrase("assume.usual")
    yield phrase("assume.plan") if any(each.plan for each in references) and period.days < 28 else ""
    yield phrase("assume.events") if found.stories else ""
