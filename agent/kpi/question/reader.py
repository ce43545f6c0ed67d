"""Reading a question, one kind of word after another, until all of them are explained."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from typing import TYPE_CHECKING, Literal

from kpi.errors import InputError, UnclearError
from kpi.language import language_of
from kpi.period import Period
from kpi.question import cues, scope, side_remarks, vocabulary
from kpi.question.conditions import filters_on, shared_dimensions
from kpi.question.dating import Dater
from kpi.question.dimensions import asks_for_breakdown, labelled
from kpi.question.follow_up import follow_up
from kpi.question.metric import MetricNames
from kpi.question.names import Fit, Mention, Names, longest
from kpi.question.sentence import Sentence, Span
from kpi.question.slicing import MisspeltError, Slice, read_slice
from kpi.question.time_phrases import TimePhrase, find_time_phrases
from kpi.question.timing import Timing, read_timing
from kpi.reference import USUAL, Reference
from kpi.request import UNDECIDED, Filter, Request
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
    read = _read(workspace, Sentence(text, given), cache(latest_day), previous, area, _MOST_SLIPS)
    blank = Request(analysis=UNDECIDED)
    own = {name: value for name, value in given if value != getattr(blank, name) and name != "metric"}
    return read.changed(**own | {"filters": (*read.filters, *given.filters), "is_read": True})


def _read(
    workspace: Workspace,
    sentence: Sentence,
    latest_day: Callable[[str], date],
    previous: Request | None,
    area: str | None,
    slips: int,
) -> Request:
    try:
        return _Reader(workspace, sentence, latest_day, previous).read(area)
    except MisspeltError as slip:
        if not slips:
            raise
        return _read(workspace, Sentence(slip.corrected, sentence.given), latest_day, previous, area, slips - 1)


class _Reader:
    def __init__(
        self, workspace: Workspace, sentence: Sentence, latest_day: Callable[[str], date], previous: Request | None
    ) -> None:
        self.workspace = workspace
        self.sentence = sentence
        self.given = sentence.given
        self.latest_day = latest_day
        self.previous = previous
        self.say = sentence.say
        label = Wording(self.say.language).label
        self.names = MetricNames(workspace.catalog.metric_names(), lambda name: label(workspace.catalog.metric(name)))
        self.areas = {area.name: area for area in workspace.knowledge.areas()}
        self.notes: list[str] = []
        self.metrics: list[str] = []
        self.subject: Span | None = None
        self.rival: str | None = None
        self.is_metric_certain = True

    def read(self, chosen_area: str | None) -> Request:
        sentence = self.sentence
        kept, excluded, mentions = self._claim_names()
        chosen = [self.workspace.knowledge.area(chosen_area)] if chosen_area else []
        self._choose_metrics(mentions, [name for area in kept or chosen for name in area.metrics])
        if kind := cues.beyond_figures(sentence):
            raise sentence.unclear(kind, None, metric=self.metrics[0])
        rows = self._slice()
        if doubt := scope.in_doubt(sentence, excludes=bool(excluded) or any(each.excluded for each in rows.filters)):
            raise sentence.unclear("keep_or_not", doubt)
        by = [*cues.grains(sentence), *rows.by]
        passing = side_remarks.times_of_asking(sentence, self._time_phrases())
        unused = [*rows.unknown, *rows.idle, *(each.span for each in passing)]
        ignored = [sentence.quote(span) for span in sorted(unused)]
        intent = cues.intent(sentence, by)
        # A whole question that names its metric starts afresh.
        is_new = intent and sentence.claimed("metric") and not sentence.claimed("follow_up")
        previous = None if is_new else self.previous
        analysis = self.given.analysis or intent or (previous.analysis if previous else "values")
        if analysis == "values" and (
            limit := vocabulary.pattern("<threshold>").search(sentence.without("time", "value", "metric"))
        ):
            raise InputError(self.say("refuse.threshold", words=sentence.quote(Span(*limit.span()))))
        by += self._comparison(analysis, kept, rows.filters)
        timing = self._timing(analysis, previous)
        reference = self._reference(analysis, timing)
        if analysis == "diagnosis":
            by = [name for name in by if not name.startswith("metric_time")]
            if others := [*map(self.names.label, self.metrics[1:])]:
                self._note("other_metrics", metric=self.names.label(self.metrics[0]), others=sentence.listed(others))
        has_days = self.given.period or timing.period or (previous and previous.period)
        if not has_days and (event := side_remarks.undated_event(sentence, [*unused, *sentence.claimed("suspect")])):
            raise self._when(event)
        self._note_rows(rows.filters, ignored)
        request = Request(
            analysis=analysis,
            period=timing.period,
            reference=reference,
            by=tuple(dict.fromkeys(by)),
            filters=rows.filters,
            excluded_areas=tuple(area.name for area in excluded),
            direction=self._direction(),
            notes=(*self.notes, *timing.notes),
            ignored=tuple(ignored),
            language=self.say.language,
        ).changed(metrics=self.metrics, areas=[area.name for area in kept])
        if previous:
            return follow_up(sentence, request, previous, self.areas)
        named = [*request.by, *(each.dimension for each in request.filters)]
        if kept or excluded or sentence.claimed("everything") or any(filters_on(a, n) for a in chosen for n in named):
            return request
        return request.changed(areas=[area.name for area in chosen])

    def _claim_names(self) -> tuple[list["Area"], list["Area"], list[Mention[str]]]:
        """Claim metrics and areas first, since their names may hold any word; then times and small words."""
        sentence = self.sentence
        area_names = Names(
            (area.name, name) for area in self.areas.values() for name in (area.name, area.label, *area.aliases)
        )
        metrics = self.names.spelt_out(sentence, (phrase.span for phrase in self._time_phrases()))
        areas = [each for each in area_names.find(sentence, sentence.words) if not sentence.is_filler(each.span)]
        winners = longest([*metrics, *areas])
        metrics = [each for each in metrics if each in winners]
        areas = [each for each in winners if each not in metrics]
        for kind, mentions in (("metric", metrics), ("area", areas)):
            for mention in mentions:
                sentence.claim(mention.span, kind)
        cues.claim_lookalikes(sentence)
        for phrase in self._time_phrases():
            sentence.claim(phrase.span, "time")
        cues.claim_cues(sentence)
        for mention in area_names.find_misspelt(sentence):
            sentence.claim(mention.span, "area")
            areas.append(mention)
        suspects = side_remarks.claim_suspects(sentence, (mention.span for mention in areas))
        areas = [mention for mention in areas if mention.span not in suspects]
        out = scope.left_out(sentence, (mention.span for mention in areas))
        if rivals := scope.apart(sentence, {each.things: each.span for each in areas if each.span not in out}.values()):
            raise sentence.one_of("one_segment", rivals)
        chosen = {self._one_area(mention, mention.span in out): mention.span in out for mention in areas}
        kept = [self.areas[name] for name, is_out in chosen.items() if not is_out]
        return kept, [self.areas[name] for name, is_out in chosen.items() if is_out], metrics

    def _one_area(self, mention: Mention[str], is_excluded: bool) -> str:
        words = self.sentence.quote(mention.span)
        if len(mention.things) > 1:
            raise self.sentence.unclear("several_areas", mention.span, {n: self.areas[n].label for n in mention.things})
        self._note("area_excluded" if is_excluded else "area", words=words, area=self.areas[mention.things[0]].label)
        return mention.things[0]

    def _choose_metrics(self, mentions: list[Mention[str]], favoured: Sequence[str]) -> None:
        sentence = self.sentence
        given = self.given.metric and self.workspace.catalog.metric(self.given.metric).name
        fallback = [given] if given else list(self.previous.metrics) if self.previous else []
        named = self.names.settle(sentence, mentions, loosely=not fallback or self._is_a_whole_question())
        self.subject = named[0].span if named else None
        if given or not named:
            known = self.workspace.catalog.metric_names()
            self.metrics = fallback or (list(known) if len(known) == 1 else [])
            self.is_metric_certain = bool(given)
            if not self.metrics:
                raise self._no_metric(favoured)
            if not fallback:
                self._note("only_metric", metric=self.names.label(self.metrics[0]))
        for mention in () if given else named:
            choices = [each for each in mention.things if each in favoured] or mention.things
            if len(choices) > 1:
                raise self.names.unclear(sentence, "several_metrics", mention.span, choices)
            if mention.fit > Fit.EXACT or len(mention.things) > 1:
                self._note("metric", words=sentence.quote(mention.span), metric=self.names.label(choices[0]))
            self.is_metric_certain &= mention.fit != Fit.PARTIAL
            if mention is not named[0] and sentence.is_marked(mention.span, "baseline"):
                self.rival = choices[0]
            self.metrics += [] if choices[0] in self.metrics else [choices[0]]
        for span in self.names.own_words(sentence, self.metrics[0]):
            if not asks_for_breakdown(sentence, [span]):
                sentence.claim(span, "connective")

    def _is_a_whole_question(self) -> bool:
        return bool(self.sentence.claimed("why", "what")) and not self.sentence.claimed("follow_up")

    def _no_metric(self, favoured: Sequence[str] = ()) -> UnclearError:
        words = next(iter(self.sentence.phrases()), None)
        reason = "no_such_metric" if words else "no_metric"
        favoured = favoured or [name for area in self.areas.values() for name in area.metrics]
        return self.names.unclear(self.sentence, reason, words, self.names.nearest(self.sentence.text, favoured))

    def _slice(self) -> Slice:
        found = read_slice(
            self.workspace,
            self.sentence,
            self.metrics,
            cache(self._period_of_values),
            eagerly=not self.is_metric_certain,
        )
        if not self.is_metric_certain and any(map(self._may_be_a_metric, found.unknown)):
            raise self._no_metric()
        return found

    def _reference(self, analysis: str, timing: Timing) -> Reference:
        """Other days, the plan or another metric. An answer has one reference, so two are asked about."""
        goals = self.sentence.claimed("goal")
        if goals and timing.reference != USUAL:
            raise self.sentence.unclear("two_references", goals[0]).offer({"": self.say("ask.without_plan")})
        if goals:
            return Reference(kind="plan")
        if self.rival and self.metrics[1:] and analysis == "diagnosis" and timing.reference == USUAL:
            self.metrics.remove(self.rival)
            return Reference(kind="metric", metric=self.rival)
        return timing.reference

    def _comparison(self, analysis: str, areas: Sequence["Area"], filters: Sequence[Filter]) -> list[str]:
        """The dimensions that set side by side the segments which the question compares."""
        if not (rivals := scope.compared(self.sentence)):
            return []
        by = [each.dimension for each in filters if each.values[1:] and not each.excluded]
        by += shared_dimensions(areas) if areas[1:] else []
        if analysis == "diagnosis" or not by:
            raise self.sentence.one_of("one_segment", rivals)
        return by

    def _may_be_a_metric(self, phrase: Span) -> bool:
        """With a metric named in part, only a word beside it can be the rest of another name."""
        named = self.sentence.claimed("metric")
        return not named or any(not self.sentence.between(*sorted((each, phrase))).strip() for each in named)

    def _period_of_values(self) -> Period:
        """From a year before anything that is asked about, so that a value which has vanished is still found."""
        latest = self.latest_day(self.metrics[0])
        periods = [Period(latest, latest), self.previous.period if self.previous else None]
        # Times are read properly once the values have taken their words; here they only bound the query.
        with suppress(InputError):
            timing = self._timing("diagnosis", self.previous)
            periods += [timing.period, timing.reference.period]
        return Period(min(each.start for each in periods if each) - timedelta(_DAYS_OF_VALUES), latest)

    def _time_phrases(self) -> list[TimePhrase]:
        return find_time_phrases(
            self.sentence.without("metric", "area", "value", "suspect", "amount"),
            self.workspace.project.settings.country,
        )

    def _when(self, event: Span) -> UnclearError:
        """Ask for the days of an event, and offer those that the team's memory has for it."""
        words = " ".join(self.sentence.quote(each) for each in self.sentence.phrases() if each.overlaps(event))
        found = self.workspace.memory.search(words) if words else []
        # What dbt reported may quote rows, and this message can reach a model.
        days = {each.date: each for each in found if each.date and each.kind == "event" and each.source != "dbt"}
        known = {str(Period(day, day + timedelta(6))): days[day].text[:60] for day in list(days)[:_EVENTS_OFFERED]}
        offer = "".join(self.say("ask.event", period=period, text=text) for period, text in known.items())
        return self.sentence.unclear("undated", event, list(known), offer=offer)

    def _timing(self, analysis: str, previous: Request | None) -> Timing:
        phrases = self._time_phrases()
        passing = side_remarks.times_of_asking(self.sentence, phrases)
        phrases = [phrase for phrase in phrases if phrase not in passing]
        if not phrases:
            return Timing()
        dater = Dater(self.latest_day(self.metrics[0]), self.workspace.calendar)
        earlier = self.given.period or (previous.period if previous else None)
        language, is_change = language_of(self.sentence.written), analysis == "diagnosis"
        return read_timing(self.sentence, phrases, dater, language, about_a_change=is_change, earlier=earlier)

    def _direction(self) -> Literal[1, -1] | None:
        movement = cues.movement(self.sentence, self.subject)
        if movement in ("better", "worse"):
            good = self.workspace.catalog.metric(self.metrics[0]).good_direction
            movement = good if movement == "better" else {"up": "down", "down": "up"}.get(good or "")
        return 1 if movement == "up" else -1 if movement == "down" else None

    def _note_rows(self, filters: Sequence[Filter], ignored: Sequence[str]) -> None:
        dimensions = [self.workspace.metrics.dimension(each.dimension, *self.metrics) for each in filters]
        labels = labelled(self.sentence, [*dict.fromkeys(dimensions)])
        for each in filters:
            values = self.say("notes.or").join("NULL" if value is None else str(value) for value in each.values)
            self._note("excluded" if each.excluded else "kept", dimension=labels[each.dimension], values=values)
        for kind in ("suspect", "outlook"):
            if spans := self.sentence.claimed(kind):
                self._note(kind, words=self.sentence.listed([*map(self.sentence.quote, spans)]))
        if ignored:
            self._note("ignored", words=self.sentence.listed(ignored))

    def _note(self, key: str, **values: object) -> None:
        self.notes.append(self.say(f"notes.{key}", **values))
