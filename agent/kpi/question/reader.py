"""Reading a question, one kind of word after another, until all of them are explained."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from typing import TYPE_CHECKING, Literal

from kpi.errors import InputError, UnclearError
from kpi.language import Language, Phrases, language_of
from kpi.period import Period
from kpi.question import cues, scope, side_remarks, vocabulary
from kpi.question.dating import Dater
from kpi.question.dimensions import asks_for_breakdown
from kpi.question.follow_up import follow_up
from kpi.question.metric import MetricNames
from kpi.question.names import Fit, Mention, Names, longest
from kpi.question.reading import Filter, Reading
from kpi.question.sentence import Sentence, Span
from kpi.question.slicing import MisspeltError, Slice, read_slice
from kpi.question.time_phrases import TimePhrase, find_time_phrases
from kpi.question.timing import Timing, read_timing
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.context import Area

MAX_CHARACTERS = 1000
_DAYS_OF_VALUES = 366
_MOST_SLIPS = 3
_EVENTS_OFFERED = 3


def read_question(
    workspace: Workspace,
    text: str,
    *,
    latest_day: Callable[[str], date],
    metric: str | None = None,
    previous: Reading | None = None,
    dated: bool = False,
    reply_in: Language | None = None,
) -> Reading:
    """What a question asks. `metric` overrides the one it names, and `previous` is what a follow-up builds on.

    Raises UnclearError, with the choices, rather than guess. `dated` says that the caller has a period of its own.
    `reply_in` is the language of notes and refusals, where that is not the question's.
    """
    if len(text) > MAX_CHARACTERS or len(Sentence(text).text) > MAX_CHARACTERS:
        raise InputError(Sentence(text[:MAX_CHARACTERS]).say("refuse.too_long", limit=MAX_CHARACTERS))
    if metric is not None:
        metric = workspace.catalog.metric(metric).name
    latest_day = cache(latest_day)
    for _ in range(_MOST_SLIPS):
        try:
            return _Reader(workspace, Sentence(text), latest_day, previous, reply_in).read(metric, dated)
        except MisspeltError as slip:
            text = slip.corrected
    return _Reader(workspace, Sentence(text), latest_day, previous, reply_in).read(metric, dated)


class _Reader:
    def __init__(
        self,
        workspace: Workspace,
        sentence: Sentence,
        latest_day: Callable[[str], date],
        previous: Reading | None,
        reply_in: Language | None,
    ) -> None:
        self.workspace = workspace
        self.sentence = sentence
        self.latest_day = latest_day
        self.previous = previous
        # A bare name, such as "iOS?", says nothing of the language.
        is_bare = previous and sentence.written.isascii() and len(sentence.words) < 2
        self.language = previous.language if previous and is_bare else language_of(sentence.written)
        self.say = sentence.say = Phrases("kpi.question", reply_in or self.language)
        self.names = MetricNames(workspace.catalog.metric_names())
        self.areas = {area.name: area for area in workspace.knowledge.areas()}
        self.notes: list[str] = []
        self.metrics: list[str] = []
        self.subject: Span | None = None
        self.is_metric_certain = True

    def read(self, given: str | None, dated: bool) -> Reading:
        sentence = self.sentence
        kept, excluded, mentions = self._claim_names()
        self._choose_metrics(mentions, given, [name for area in kept for name in area.metrics])
        if kind := cues.beyond_figures(sentence):
            raise sentence.unclear(kind, None, metric=self.metrics[0])
        rows = self._slice()
        if doubt := scope.in_doubt(sentence, excludes=bool(excluded) or any(each.excluded for each in rows.filters)):
            raise sentence.unclear("keep_or_not", doubt)
        by = [*cues.grains(sentence), *rows.by]
        unused = [
            *rows.unknown,
            *rows.idle,
            *(each.span for each in side_remarks.times_of_asking(sentence, self._stamps())),
        ]
        ignored = [sentence.quote(span) for span in sorted(unused)]
        intent = cues.intent(sentence, bool(by))
        # A whole question that names its metric starts afresh.
        is_new = intent and sentence.claimed("metric") and not sentence.claimed("follow_up")
        previous = None if is_new else self.previous
        intent = intent or (previous.intent if previous else "what")
        if intent == "why" and self.metrics[1:]:
            self._note("other_metrics", metric=self.metrics[0], others=self._listed(self.metrics[1:]))
        if intent == "what" and (
            limit := vocabulary.pattern("<threshold>").search(sentence.without("time", "value", "metric"))
        ):
            raise InputError(self.say("refuse.threshold", words=sentence.quote(Span(*limit.span()))))
        by += self._comparison(intent, kept, rows.filters)
        timing = self._timing(intent, previous)
        has_days = dated or timing.period or (previous and previous.period)
        if not has_days and (event := side_remarks.undated_event(sentence, [*unused, *sentence.claimed("suspect")])):
            raise self._when(event)
        self._note_rows(rows.filters, ignored)
        reading = Reading(
            intent,
            self.metrics[0],
            tuple(self.metrics),
            timing.period,
            timing.baseline,
            by=tuple(dict.fromkeys(by)),
            direction=self._direction(),
            language=self.language,
            notes=(*self.notes, *timing.notes),
            filters=rows.filters,
            ignored=tuple(ignored),
            areas=tuple(area.name for area in kept),
            excluded_areas=tuple(area.name for area in excluded),
        )
        return self._filtered(follow_up(sentence, reading, previous, self.areas) if previous else reading)

    def _claim_names(self) -> tuple[list["Area"], list["Area"], list[Mention[str]]]:
        """Claim metrics and areas first, since their names may hold any word; then times and small words."""
        sentence = self.sentence
        area_names = Names(
            (area.name, name) for area in self.areas.values() for name in (area.name, area.label, *area.aliases)
        )
        metrics = self.names.spelt_out(sentence, (stamp.span for stamp in self._stamps()))
        areas = [each for each in area_names.find(sentence, sentence.words) if not sentence.is_filler(each.span)]
        winners = longest([*metrics, *areas])
        metrics = [each for each in metrics if each in winners]
        areas = [each for each in winners if each not in metrics]
        for kind, mentions in (("metric", metrics), ("area", areas)):
            for mention in mentions:
                sentence.claim(mention.span, kind)
        cues.claim_lookalikes(sentence)
        for stamp in self._stamps():
            sentence.claim(stamp.span, "time")
        cues.claim_cues(sentence)
        for mention in area_names.find_misspelt(sentence):
            sentence.claim(mention.span, "area")
            areas.append(mention)
        suspects = side_remarks.claim_suspects(sentence, (mention.span for mention in areas))
        areas = [mention for mention in areas if mention.span not in suspects]
        out = scope.left_out(sentence, (mention.span for mention in areas))
        if rivals := scope.apart(sentence, {each.things: each.span for each in areas if each.span not in out}.values()):
            raise sentence.unclear("one_segment", None, [*map(sentence.quote, rivals)])
        chosen = {self._one_area(mention, mention.span in out): mention.span in out for mention in areas}
        kept = [self.areas[name] for name, is_out in chosen.items() if not is_out]
        return kept, [self.areas[name] for name, is_out in chosen.items() if is_out], metrics

    def _one_area(self, mention: Mention[str], is_excluded: bool) -> str:
        words = self.sentence.quote(mention.span)
        if len(mention.things) > 1:
            raise self.sentence.unclear("several_areas", mention.span, mention.things)
        self._note("area_excluded" if is_excluded else "area", words=words, area=mention.things[0])
        return mention.things[0]

    def _choose_metrics(self, mentions: list[Mention[str]], given: str | None, favoured: Sequence[str]) -> None:
        sentence = self.sentence
        fallback = [given] if given else list(self.previous.metrics or [self.previous.metric]) if self.previous else []
        named = self.names.settle(sentence, mentions, loosely=not fallback or self._is_a_whole_question())
        self.subject = named[0].span if named else None
        if given or not named:
            known = self.workspace.catalog.metric_names()
            self.metrics = fallback or (list(known) if len(known) == 1 else [])
            self.is_metric_certain = bool(given)
            if not self.metrics:
                raise self._no_metric(favoured)
            if not fallback:
                self._note("only_metric", metric=self.metrics[0])
        for mention in () if given else named:
            choices = [each for each in mention.things if each in favoured] or mention.things
            if len(choices) > 1:
                raise self.names.unclear(sentence, "several_metrics", sentence.quote(mention.span), choices)
            if mention.fit > Fit.EXACT or len(mention.things) > 1:
                self._note("metric", words=sentence.quote(mention.span), metric=choices[0])
            self.is_metric_certain &= mention.fit != Fit.PARTIAL
            self.metrics += [] if choices[0] in self.metrics else [choices[0]]
        for span in self.names.own_words(sentence, self.metrics[0]):
            if not asks_for_breakdown(sentence, [span]):
                sentence.claim(span, "connective")

    def _is_a_whole_question(self) -> bool:
        return bool(self.sentence.claimed("why", "what")) and not self.sentence.claimed("follow_up")

    def _no_metric(self, favoured: Sequence[str] = ()) -> UnclearError:
        words = " ".join(self.sentence.quote(phrase) for phrase in self.sentence.phrases())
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

    def _comparison(self, intent: str, areas: Sequence["Area"], filters: Sequence[Filter]) -> list[str]:
        """The dimensions that set side by side the segments which the question compares."""
        choices = [self.sentence.quote(span) for span in scope.compared(self.sentence)]
        if not choices:
            return []
        by = [each.dimension for each in filters if each.values[1:] and not each.excluded]
        by += scope.shared_dimensions(areas) if areas[1:] else []
        if intent == "why" or not by:
            raise self.sentence.unclear("one_segment", None, choices)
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
            timing = self._timing("why", self.previous)
            periods += [timing.period, timing.baseline]
        return Period(min(each.start for each in periods if each) - timedelta(_DAYS_OF_VALUES), latest)

    def _stamps(self) -> list[TimePhrase]:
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

    def _timing(self, intent: str, previous: Reading | None) -> Timing:
        stamps = self._stamps()
        passing = side_remarks.times_of_asking(self.sentence, stamps)
        stamps = [stamp for stamp in stamps if stamp not in passing]
        if not stamps:
            return Timing()
        dater = Dater(self.latest_day(self.metrics[0]), self.workspace.calendar)
        earlier = previous.period if previous else None
        return read_timing(self.sentence, stamps, dater, self.language, about_a_change=intent == "why", earlier=earlier)

    def _direction(self) -> Literal[1, -1] | None:
        movement = cues.movement(self.sentence, self.subject)
        if movement in ("better", "worse"):
            good = self.workspace.catalog.metric(self.metrics[0]).good_direction
            movement = good if movement == "better" else {"up": "down", "down": "up"}.get(good or "")
        return 1 if movement == "up" else -1 if movement == "down" else None

    def _filtered(self, reading: Reading) -> Reading:
        kept, excluded = (
            [self.areas[name] for name in names if name in self.areas]
            for names in (reading.areas, reading.excluded_areas)
        )
        conditions = scope.area_filter(kept, excluded)
        conditions += [scope.value_filter(each, self.workspace.warehouse.dialect) for each in reading.filters]
        return replace(
            reading,
            area=kept[0].name if len(kept) == 1 else None,
            segment={
                each.dimension: each.values[0] for each in reading.filters if not (each.excluded or each.values[1:])
            },
            where=scope.all_of(conditions),
        )

    def _note_rows(self, filters: Sequence[Filter], ignored: Sequence[str]) -> None:
        for each in filters:
            values = self.say("notes.or").join("NULL" if value is None else str(value) for value in each.values)
            self._note("excluded" if each.excluded else "kept", dimension=each.dimension, values=values)
        for kind in ("suspect", "goal"):
            if spans := self.sentence.claimed(kind):
                self._note(kind, words=self._listed([*map(self.sentence.quote, spans)]))
        if ignored:
            self._note("ignored", words=self._listed(ignored))

    def _note(self, key: str, **values: object) -> None:
        self.notes.append(self.say(f"notes.{key}", **values))

    def _listed(self, words: Sequence[str]) -> str:
        return self.say("notes.comma").join(words)
