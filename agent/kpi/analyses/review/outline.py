"""The review as a page and as a deck. Each section is a slide, titled by its message."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kpi.analyses.analysis import Length
from kpi.analyses.review.charts import story_chart, trend_chart
from kpi.analyses.review.result import LEAST_CHANCE, Message, Review, Standing, ToldStory
from kpi.language import Phrases
from kpi.report.document import (
    Block,
    Bullets,
    Cell,
    ChartBlock,
    Document,
    Headline,
    Number,
    Paragraph,
    Section,
    Span,
    Table,
)
from kpi.report.frame import frame
from kpi.report.palette import Tone, tone_of
from kpi.report.typography import day_text, period_text
from kpi.units import NO_VALUE
from kpi.wording import Topic, Wording

_HEADLINES = 4
_LINES_OF_A_POINT = 2
_PROBLEMS_ON_SCORECARD = 2


def outline(review: Review, length: Length = "full") -> Document:
    say, is_full = Wording(review.language, "kpi.analyses.review"), length == "full"
    points = _messages(review.points, None if length == "brief" else _LINES_OF_A_POINT)
    sections = [Section(Span(say(f"sections.points.{review.grain}")), (points,)), _scorecard(review, say, is_full)]
    if is_full:
        sections += (_story(review, each, say) for each in review.stories)
        sections += _outlook(review, say)
    sections += _housekeeping(review, say, length)
    if is_full:
        charts = ((each, trend_chart(review, each, say)) for each in review.standings)
        sections += (Section(Span(each.title), (ChartBlock(chart),)) for each, chart in charts if chart)
    moved = sum(each.moved for each in review.standings)
    verdict = Span(
        say("verdict.moved" if moved else "verdict.steady", count=moved, total=len(review.standings)),
        "strong",
        "accent",
    )
    headlines = [_headline(review, each, say) for each in review.standings[:_HEADLINES]] if is_full else []
    document = frame(review, length, verdict=verdict, headlines=headlines, sections=sections)
    shown = [each for each in document.sections if length != "glance" or not each.appendix]
    return replace(document, sections=tuple(shown))


def _messages(messages: Sequence[Message], lines: int | None = 1) -> Bullets:
    items = []
    for each in messages:
        items.append(Cell.of(each.title, "strong", each.tone))
        items += (Cell((Span(line),), depth=1) for line in each.lines[:lines])
    return Bullets(tuple(items), start=1 if messages[1:] else None)


def _lines(lines: Sequence[str]) -> Bullets:
    return Bullets(tuple(map(Cell.of, lines)))


def _story(review: Review, story: ToldStory, say: Wording) -> Section:
    labels = {each.metric: each.label for each in review.standings}
    title = say("sections.story", label=labels.get(story.metrics[0], story.metrics[0]))
    chart = story_chart(review, story, say)
    return Section(Span(title), (*([ChartBlock(chart)] if chart else []), _lines(story.lines)), message=story.title)


def _headline(review: Review, standing: Standing, say: Wording) -> Headline:
    change = _change(standing, standing.previous, say)
    note = (
        (Span(say(f"standing.{review.grain}", change=change.text[0].text)),)
        if change.number and standing.is_sound
        else ()
    )
    return Headline(standing.label, replace(_value(standing, standing.actual, say), note=note))


def _value(standing: Standing, value: float | None, say: Phrases) -> Cell:
    return Cell.counting(Number(value, standing.unit), say.language)


def _change(standing: Standing, reference: float | None, say: Wording, tone: Tone | None = None) -> Cell:
    topic = Topic(standing.metric, standing.unit)
    change = topic.value("actual", standing.actual).change_from(topic.value("reference", reference))
    if change.value is None:
        return Cell.of(NO_VALUE, tone="muted")
    number = (
        Number(change.value, standing.unit, "gap")
        if change.form == "gap"
        else Number(change.value - (change.form == "times"), form="change")
    )
    return Cell((Span(say.quantity(change), "strong" if tone else "plain", tone),), number=number)


def _name(review: Review, standing: Standing, say: Wording) -> Cell:
    """With a star if it moved, and a note if its figures need one."""
    if not standing.is_sound:
        note = say("marks.doubted")
    elif standing.period != review.period:
        note = period_text(standing.period, say.language)
    else:
        note = "" if standing.can_judge else say("marks.wild")
    return Cell((Span(standing.label + " *" * standing.moved),), (Span(note),) if note else ())


def _tone(standing: Standing) -> Tone | None:
    """Noise and the calendar are neither good news nor bad."""
    if not standing.is_sound:
        return "warning"
    gap = (standing.actual or 0) - (standing.expected or 0)
    tone = tone_of(gap, standing.good_direction) if standing.verdict in ("localized", "broad") else None
    return tone or ("accent" if standing.moved else None)


def _scorecard(review: Review, say: Wording, is_full: bool) -> Section:
    """A full report has the forecasts in a section of their own."""
    standings, grain = review.standings, review.grain
    columns = {
        say("columns.metric"): [_name(review, each, say) for each in standings],
        say(f"columns.now.{grain}"): [_value(each, each.actual, say) for each in standings],
        say("columns.usual"): [_change(each, each.expected, say, _tone(each)) for each in standings],
    }
    for field, key in (("previous", f"previous.{grain}"), ("last_year", "last_year"), ("plan", "plan")):
        if any(getattr(each, field) is not None for each in standings):
            columns[say(f"columns.{key}")] = [_change(each, getattr(each, field), say) for each in standings]
    if not is_full and (month := next((each.outlook.period for each in standings if each.outlook), None)):
        columns[say("columns.month_forecast", month=say(f"months.{month.start.month}"))] = [
            _value(each, each.outlook.forecast if each.outlook and each.outlook.period == month else None, say)
            for each in standings
        ]
    rows = zip(*columns.values(), strict=True)
    blocks: list[Block] = [Table(tuple(map(Cell.of, columns)), tuple(rows))]
    moved = [each.label for each in standings if each.moved]
    blocks += [Paragraph((Span(say("marks.moved")),), "note")] if moved else []
    if len(review.data_problems) <= _PROBLEMS_ON_SCORECARD:
        blocks += (Paragraph((Span(each),), "warning") for each in review.data_problems)
    title = say("sections.moved", labels=say.listed(moved, most=4)) if moved else say("sections.steady")
    return Section(Span(say("sections.scorecard")), tuple(blocks), message=title)


def _outlook(review: Review, say: Wording) -> Iterator[Section]:
    if not (first := next((each.outlook for each in review.standings if each.outlook), None)):
        return
    ahead = [(each, each.outlook) for each in review.standings if each.outlook and each.outlook.period == first.period]
    has_plan, is_begun = any(outlook.plan is not None for _, outlook in ahead), first.through >= first.period.start
    rows = []
    for each, outlook in ahead:
        interval = (_value(each, end, say) for end in outlook.interval)
        planned = (_value(each, outlook.plan, say), _chance(outlook.chance, say)) * has_plan
        so_far = [_value(each, outlook.so_far, say)] * is_begun
        rows.append((Cell.of(each.label), *so_far, _value(each, outlook.forecast, say), *interval, *planned))
    keys = ("metric", *["so_far"] * is_begun, "forecast", "low", "high", *("target", "chance") * has_plan)
    table = Table(tuple(Cell.of(say(f"columns.{key}")) for key in keys), tuple(rows))
    month, (standing, outlook) = say(f"months.{first.period.start.month}"), ahead[0]
    plain = say("sections.outlook", label=standing.label, value=standing.unit.value(outlook.forecast), month=month)
    message = review.outlook or Message(title=plain)
    note = Paragraph((Span(say("marks.outlook", month=month, day=day_text(first.through, say.language))),), "note")
    blocks: tuple[Block, ...] = (*(Paragraph((Span(each),)) for each in message.lines[:1]), table, note)
    yield Section(Span(say("sections.ahead", month=month)), blocks, message=message.title)


def _chance(chance: float | None, say: Phrases) -> Cell:
    cell = Cell.counting(Number(chance, form="share"), say.language)
    if chance is None or LEAST_CHANCE <= chance <= 1 - LEAST_CHANCE:
        return cell
    return replace(cell, text=(Span(say("plan.sure" if chance > 0.5 else "plan.remote")),))


def _housekeeping(review: Review, say: Wording, length: Length) -> Iterator[Section]:
    """Data problems, events and last time's findings. Where there are none, that needs no slide."""
    if len(problems := review.data_problems) > _PROBLEMS_ON_SCORECARD:
        yield Section(Span(say("sections.problems", count=len(problems))), (_lines(problems),))
    if review.events and length != "glance":
        rows = tuple(
            (
                Cell.of(day_text(each.date, say.language, "day")),
                Cell((Span(each.source, url=each.url),)),
                Cell.of(each.text),
            )
            for each in review.events
        )
        form = "event" if review.event_count == 1 else "events" if review.event_count == len(rows) else "latest_events"
        columns = tuple(Cell.of(say(f"columns.{key}")) for key in ("date", "source", "event"))
        yield Section(Span(say(f"sections.{form}", count=review.event_count, shown=len(rows))), (Table(columns, rows),))
    if follow_ups := review.follow_ups:
        over = sum(each.status == "over" for each in follow_ups)
        form = "all_over" if over == len(follow_ups) else "some_over" if over else "none_over"
        title = say(f"sections.{form}", over=over, count=len(follow_ups), last=say(f"last.{review.grain}"))
        yield Section(Span(title), (_messages(follow_ups),))
