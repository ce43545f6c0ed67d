"""Reading a question, one kind of word after another, until all of them are explained.

Names come first, since they may hold any word; then times and small words; then dimensions and their values, which
are looked up. What the words add up to is decided last.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from typing import TYPE_CHECKING

from kpi.errors import InputError
from kpi.language import language_of
from kpi.period import Period
from kpi.question import analysis, arithmetic, cues, scope, side_remarks, vocabulary
from kpi.question.asking import GapError
from kpi.question.conditions import filters_on
from kpi.question.dating import Dater
from kpi.question.dimensions import labelled
from kpi.question.fields import Said, with_own_fields
from kpi.question.follow_up import follow_up
from kpi.question.metric import MetricNames
from kpi.question.metric_choice import Metrics, choose_metrics
from kpi.question.names import Mention, Names, longest
from kpi.question.sentence import Sentence, Span
from kpi.question.slicing import MisspeltError, Slice, read_slice
from kpi.question.time_phrases import TimePhrase, find_time_phrases
from kpi.question.timing import Timing, read_timing
from kpi.reference import USUAL, Reference
from kpi.request import UNDECIDED, Request
from kpi.wording import Wording
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.context import Area

MAX_CHARACTERS = 1000
_DAYS_OF_VALUES = 366
_MOST_SLIPS = 3
_EVENTS_OFFERED = 3


def read_request(
    workspace: Workspace,
    given: Request,
    latest_day: Callable[[str], date],
    *,
    previous: Request | None = None,
    area: str | None = None,
) -> Request:
    """The request with its question read. Its own fields win over the words, except that filters from both apply.

    A follow-up builds on `previous`, and `area` applies unless the question names another. Times count back from a
    metric's `latest_day`. Raises UnclearError, with the choices, rather than guess.
    """
    if not given.is_unread:
        return given
    text = given.question or ""
    if len(text) > MAX_CHARACTERS or len(Sentence(text).text) > MAX_CHARACTERS:
        raise InputError(Sentence(text[:MAX_CHARACTERS], given).say("refuse.too_long", limit=MAX_CHARACTERS))
    setting = _Setting(workspace, cache(latest_day), previous, workspace.knowledge.area(area) if area else None)
    read, blank = _read(setting, Sentence(text, given)), Request(analysis=UNDECIDED)
    own = {name: value for name, value in given if value != getattr(blank, name) and name != "metric"}
    return read.changed(**own | {"filters": (*read.filters, *given.filters), "is_read": True})


@dataclass(frozen=True)
class _Setting:
    workspace: Workspace
    latest_day: Callable[[str], date]
    previous: Request | None
    area: "Area | None"


def _read(setting: _Setting, sentence: Sentence, slips: int = _MOST_SLIPS) -> Request:
    """A slip is put right, and "percent of" that makes no share is tried as a rate: "percent of visits that bounce"."""
    try:
        return _Reader(setting, sentence).read()
    except MisspeltError as slip:
        if not slips:
            raise
        return _read(setting, Sentence(slip.corrected, sentence.given), slips - 1)
    except GapError:
        if arithmetic.may_be_a_rate(sentence):
            with suppress(InputError):
                return _Reader(setting, Sentence(sentence.written, sentence.given), reads_shares=False).read()
        raise


class _Reader:
    def __init__(self, setting: _Setting, sentence: Sentence, *, reads_shares: bool = True) -> None:
        self.setting = setting
        self.workspace = workspace = setting.workspace
        self.sentence = sentence
        self.reads_shares = reads_shares
        label = Wording(sentence.say.language).label
        self.names = MetricNames(workspace.catalog.metric_names(), lambda name: label(workspace.catalog.metric(name)))
        self.areas = {area.name: area for area in workspace.knowledge.areas()}
        self.target: float | None = None
        self.is_against_plan = False

    def read(self) -> Request:
        sentence, given, chosen = self.sentence, self.sentence.given, self.setting.area
        areas, mentions = self._claim_names()
        kept, excluded = self._kept_and_excluded(areas)
        favoured = [name for area in kept or filter(None, [chosen]) for name in area.metrics]
        if sentence.analysis == "funnel":
            favoured = [name for name in self.names.nearest("") if self.workspace.catalog.metric(name).funnel]
        favoured_or_any = favoured or [name for area in self.areas.values() for name in area.metrics]
        metrics = choose_metrics(self.names, sentence, mentions, self._fallback(), favoured, favoured_or_any)
        if metrics.names and (plan := self.workspace.catalog.metric(metrics.sample).plan) in metrics.names:
            metrics.names.remove(plan or "")
            metrics.rival, self.is_against_plan = None, True
        cues.refuse_beyond_figures(sentence, metrics.sample)
        rows = self._slice(metrics)
        if doubt := scope.in_doubt(sentence, excludes=bool(excluded) or any(each.excluded for each in rows.filters)):
            raise (
                sentence.keep_or_not(doubt)
                if doubt in sentence.claimed("value", "area")
                else sentence.unclear("leave_out_what", doubt)
            )

        by = (*cues.grains(sentence), *rows.by, *arithmetic.kinds_of_day(sentence))
        asked, previous = analysis.choose(sentence, by, self.setting.previous)
        timing = self._timing(metrics, asked, previous)
        passing = side_remarks.times_of_asking(sentence, self._time_phrases())
        unused = [*rows.unknown, *rows.idle, *(each.span for each in passing)]
        has_days = given.period or timing.period or (previous and previous.period) or asked == "impact"
        if not has_days and (event := side_remarks.undated_event(sentence, [*unused, *sentence.claimed("suspect")])):
            raise self._when(event)
        request = Request(
            analysis=asked,
            period=timing.period,
            hours=timing.hours,
            reference=self._reference(timing),
            by=tuple(dict.fromkeys(by)),
            filters=rows.filters,
            excluded_areas=tuple(area.name for area in excluded),
            target=self.target,
            direction=cues.direction(
                sentence, metrics.subject, self.workspace.catalog.metric(metrics.sample).good_direction
            ),
            language=sentence.say.language,
        ).changed(metrics=metrics.names, areas=[area.name for area in kept])

        if previous:
            request = follow_up(sentence, request, previous, self.areas, rows.opened)
        elif chosen and not (areas or sentence.claimed("everything")):
            named = (*request.by, *(each.dimension for each in request.filters))
            request = request.changed(area=None if any(filters_on(chosen, name) for name in named) else chosen.name)
        said = Said(sentence, metrics, rows, {each.span: self.areas[each.things[0]] for each in areas})
        request = with_own_fields(self.workspace, said, request)
        ignored = [sentence.quote(span) for span in sorted(unused) if not (request.event and span in rows.unknown)]
        self._note_rows(metrics, rows, request, ignored)
        return request.changed(notes=(*sentence.notes, *timing.notes), ignored=tuple(ignored))

    def _claim_names(self) -> tuple[list[Mention[str]], list[Mention[str]]]:
        """The areas and the metrics. Times and small words are claimed after them."""
        sentence = self.sentence
        area_names = Names(
            (area.name, name) for area in self.areas.values() for name in (area.name, area.label, *area.aliases)
        )
        sentence.take("no_metric")
        metrics = self.names.spelt_out(sentence, (phrase.span for phrase in self._time_phrases()))
        areas = [each for each in area_names.find(sentence, sentence.words) if not sentence.is_filler(each.span)]
        winners = longest([*metrics, *areas])
        areas = [each for each in winners if each not in metrics]
        metrics = self._without_plans([each for each in metrics if each in winners])
        for kind, mentions in (("metric", metrics), ("area", areas)):
            for mention in mentions:
                sentence.claim(mention.span, kind)
        analysis.claim_named(sentence)
        if (sentence.analysis or (self.setting.previous and self.setting.previous.analysis)) == "forecast":
            self.target = analysis.claim_target(sentence)
        cues.claim_lookalikes(sentence)
        arithmetic.claim_parts(sentence, shares=self.reads_shares)
        for phrase in self._time_phrases():
            sentence.claim(phrase.span, "time")
        cues.claim_cues(sentence)
        for mention in area_names.find_misspelt(sentence):
            sentence.claim(mention.span, "area")
            areas.append(mention)
        suspects = side_remarks.claim_suspects(sentence, (mention.span for mention in areas))
        return [mention for mention in areas if mention.span not in suspects], metrics

    def _without_plans(self, mentions: list[Mention[str]]) -> list[Mention[str]]:
        """A plan is a metric too, but in "behind budget" and "hit the revenue budget" it is the reference."""
        sentence, catalog, kept = self.sentence, self.workspace.catalog, []
        for mention in mentions:
            is_a_goal = vocabulary.pattern("<a_goal>").search(sentence[mention.span])
            is_aimed_at = (
                vocabulary.pattern("<before_goal>(?:the |our )?$").search(sentence.before(mention.span))
                or vocabulary.pattern("<asks_forecast>").search(sentence.text)
                or vocabulary.follows("after_goal", sentence.after(mention.span))
            )
            if not (is_a_goal and is_aimed_at):
                kept.append(mention)
                continue
            owners = [name for name in catalog.metric_names() if catalog.metric(name).plan in mention.things]
            if not owners:
                kept.append(mention)
            elif mentions[1:] or (self.setting.previous and self.setting.previous.metric):
                sentence.claim(mention.span, "goal")
            else:
                kept.append(replace(mention, things=tuple(owners)))
                self.is_against_plan = True
        return kept

    def _kept_and_excluded(self, areas: Sequence[Mention[str]]) -> tuple[list["Area"], list["Area"]]:
        sentence = self.sentence
        out = scope.left_out(sentence, (mention.span for mention in areas))
        if rivals := scope.apart(sentence, {each.things: each.span for each in areas if each.span not in out}.values()):
            raise sentence.one_of("one_segment", rivals)
        chosen: dict[str, bool] = {}
        for mention in areas:
            labels = {name: self.areas[name].label for name in mention.things}
            if len(labels) > 1:
                raise sentence.unclear("several_areas", mention.span, labels)
            ((name, label),) = labels.items()
            chosen[name] = mention.span in out
            sentence.note("area_excluded" if chosen[name] else "area", words=sentence.quote(mention.span), area=label)
        kept = [self.areas[name] for name, is_out in chosen.items() if not is_out]
        return kept, [self.areas[name] for name, is_out in chosen.items() if is_out]

    def _fallback(self) -> Sequence[str] | None:
        """The metrics of a question that names none. None where it can't do without."""
        given, previous = self.sentence.given, self.setting.previous
        if given.metric:
            return [self.workspace.catalog.metric(given.metric).name]
        asked = self.sentence.analysis
        if previous and (previous.metric or not asked) and asked not in ("review", "funnel"):
            return previous.metrics if previous.metric or previous.analysis in analysis.NEED_NO_METRIC else None
        return [] if asked in analysis.NEED_NO_METRIC else None

    def _slice(self, metrics: Metrics) -> Slice:
        @cache
        def days() -> Period:
            """From a year before anything that is asked about, so that a value which has vanished is still found."""
            latest, previous = self.setting.latest_day(metrics.sample), self.setting.previous
            periods = [Period(latest, latest), self.sentence.given.period, previous and previous.period]
            # Times are read properly once the values have taken their words; here they only bound the query.
            with suppress(InputError):
                timing = self._timing(metrics, "diagnosis", previous)
                periods += [timing.period, timing.reference.period]
            return Period(min(each.start for each in periods if each) - timedelta(_DAYS_OF_VALUES), latest)

        names = metrics.names or [metrics.sample]
        found = read_slice(self.workspace, self.sentence, names, days, eagerly=not metrics.is_certain)
        metrics.refuse_if_another_is_meant(found.unknown)
        return found

    def _time_phrases(self) -> list[TimePhrase]:
        calendar = self.workspace.calendar
        text = self.sentence.without("metric", "area", "value", "suspect", "amount", "analysis", *arithmetic.KINDS)
        return find_time_phrases(text, calendar.country, lambda: calendar.fiscal is not None)

    def _timing(self, metrics: Metrics, asked: str, previous: Request | None) -> Timing:
        sentence, phrases = self.sentence, self._time_phrases()
        passing = side_remarks.times_of_asking(sentence, phrases)
        phrases = [phrase for phrase in phrases if phrase not in passing]
        if not phrases:
            return Timing()
        dater = Dater(self.setting.latest_day(metrics.sample), self.workspace.calendar, looks_ahead=asked == "forecast")
        earlier = sentence.given.period or (previous.period if previous else None)
        is_change = asked == "diagnosis" or bool(sentence.claimed(*cues.MOVES, "change"))
        language = language_of(sentence.written)
        return read_timing(sentence, phrases, dater, language, about_a_change=is_change, earlier=earlier)

    def _reference(self, timing: Timing) -> Reference:
        """An answer has one reference, so the plan and other days together are asked about."""
        if not (goals := self.sentence.claimed("goal", *["metric"] * self.is_against_plan)):
            return timing.reference
        if timing.reference != USUAL:
            raise self.sentence.unclear("two_references", goals[0]).offer({"": self.sentence.say("ask.without_plan")})
        return Reference(kind="plan")

    def _when(self, event: Span) -> GapError:
        """Ask for the days of an event, and offer those that the team's memory has for it."""
        words = " ".join(self.sentence.quote(each) for each in self.sentence.phrases() if each.overlaps(event))
        found = self.workspace.memory.search(words) if words else []
        # What dbt reported may quote rows, and this message can reach a model.
        days = {each.date: each for each in found if each.date and each.kind == "event" and each.source != "dbt"}
        known = {str(Period(day, day + timedelta(6))): days[day].text[:60] for day in list(days)[:_EVENTS_OFFERED]}
        offer = "".join(self.sentence.say("ask.event", period=period, text=text) for period, text in known.items())
        return self.sentence.unclear("undated", event, list(known), offer=offer)

    def _note_rows(self, metrics: Metrics, rows: Slice, request: Request, ignored: Sequence[str]) -> None:
        sentence = self.sentence
        filters = [each for each in rows.filters if each in request.filters and each.dimension not in request.share]
        dimensions = [self.workspace.metrics.dimension(each.dimension, metrics.sample) for each in filters]
        labels = labelled(sentence, [*dict.fromkeys(dimensions)])
        for each in filters:
            values = sentence.say("notes.or").join(map(Wording(sentence.say.language).value, each.values))
            sentence.note("excluded" if each.excluded else "kept", dimension=labels[each.dimension], values=values)
        for kind in ("suspect", "outlook"):
            if spans := sentence.claimed(kind):
                sentence.note(kind, words=sentence.listed(map(sentence.quote, spans)))
        if ignored:
            sentence.note("ignored", words=sentence.listed(ignored))
