"""Reading a question, one kind of word after another, until all of them are explained.

Names come first, since they may hold any word; then times and small words; then dimensions and their values, which
are looked up. What the words add up to is decided last.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING

from kpi.errors import InputError
from kpi.language import language_of
from kpi.period import Period
from kpi.question import analysis, arithmetic, cues, scope, side_remarks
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
from kpi.question.words import terms_of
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
_NO_TIMES = ("action", "metric", "area", "value", "suspect", "amount", "analysis", "courtesy", *arithmetic.KINDS)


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
    """A slip is put right. Words that can't be read one way are tried the other, and else the first doubt stands."""
    reader = _Reader(setting, sentence)
    try:
        return reader.read()
    except MisspeltError as slip:
        if not slips:
            raise
        return _read(setting, Sentence(slip.corrected, sentence.given), slips - 1)
    except GapError:
        for other in reader.other_ways():
            with suppress(InputError):
                return other.read()
        raise


@dataclass
class _Reader:
    setting: _Setting
    sentence: Sentence
    ruled_out: str = ""
    """A share or an impact, once the words could not be read as one."""
    loosely: bool | None = None
    """Whether a part of a metric's name will do. None until the words have said."""
    may_be_other_way: bool = False
    target: float | None = None
    is_against_plan: bool = False

    def __post_init__(self) -> None:
        self.workspace = self.setting.workspace
        catalog, label = self.workspace.catalog, Wording(self.sentence.say.language).label
        self.names = MetricNames(catalog.metric_names(), lambda name: label(catalog.metric(name)))
        self.areas = {area.name: area for area in self.workspace.knowledge.areas()}

    def other_ways(self) -> Iterator["_Reader"]:
        """ "Percent of visits that bounce" is a rate, and a word in a follow-up may be a value or part of a metric."""
        fresh = partial(Sentence, self.sentence.written, self.sentence.given)
        if arithmetic.may_be_a_rate(self.sentence):
            yield _Reader(self.setting, fresh(), ruled_out="share")
        if self.sentence.analysis == "impact" and not analysis.names_an_action(self.sentence):
            yield _Reader(self.setting, fresh(), ruled_out="impact")
        if self.may_be_other_way:
            yield _Reader(self.setting, fresh(), loosely=not self.loosely)

    def read(self) -> Request:
        sentence, chosen = self.sentence, self.setting.area
        areas, mentions = self._claim_names()
        kept, excluded = self._kept_and_excluded(areas)
        metrics = self._metrics(mentions, kept or [*filter(None, [chosen])])
        cues.refuse_beyond_figures(sentence, metrics.sample)
        rows = self._slice(metrics)
        scope.refuse_if_in_doubt(
            sentence, excludes=bool(excluded) or any(each.excluded or None in each.values for each in rows.filters)
        )

        grains = cues.grains(sentence, lambda: self.workspace.metrics.formula(metrics.sample).grain)
        by = (*grains, *rows.by, *arithmetic.kinds_of_day(sentence))
        asked, previous = analysis.choose(sentence, metrics.sample, by, self.setting.previous)
        timing = self._timing(metrics, asked, previous, is_split=bool(by))
        passing = [each.span for each in side_remarks.times_of_asking(sentence, self._time_phrases())]
        unused = [*rows.unknown, *rows.idle, *passing]
        if not (sentence.given.period or timing.period or (previous and previous.period) or asked == "impact"):
            self._refuse_if_undated(unused)
        good = cues.good_direction(self.workspace.catalog.metric(metrics.sample))
        request = Request(
            analysis=asked,
            period=self._in_force(timing.period, metrics) if asked == "impact" else timing.period,
            hours=timing.hours,
            reference=self._reference(timing),
            by=tuple(dict.fromkeys(by)),
            filters=rows.filters,
            excluded_areas=tuple(area.name for area in excluded),
            target=self.target,
            direction=cues.direction(sentence, metrics.subject, good),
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

    def _metrics(self, mentions: Sequence[Mention[str]], areas: Sequence["Area"]) -> Metrics:
        sentence, catalog, fallback = self.sentence, self.workspace.catalog, self._fallback()
        favoured = [name for area in areas for name in area.metrics]
        if sentence.analysis == "funnel":
            favoured = self._steps(mentions)
            fallback = favoured if sentence.claimed("funnel_name") else fallback
        offered = favoured or [name for area in self.areas.values() for name in area.metrics]
        if self.loosely is None:
            is_whole = sentence.claimed("why", "what") and not sentence.claimed("follow_up")
            self.loosely = fallback is None or bool(is_whole and fallback) or sentence.analysis == "funnel"
            self.may_be_other_way = not mentions and fallback is not None and not sentence.given.metric
        mentions = self._without_own_verbs(mentions)
        metrics = choose_metrics(self.names, sentence, mentions, fallback, favoured, offered, loosely=self.loosely)
        if metrics.names and (plan := catalog.metric(metrics.sample).plan) in metrics.names:
            metrics.names.remove(plan or "")
            metrics.rival, self.is_against_plan = None, True
        return metrics

    def _steps(self, mentions: Sequence[Mention[str]]) -> list[str]:
        """Those of the declared funnel that the question names by a step, or by a word of one: "the search funnel"."""
        sentence, named = self.sentence, {name for mention in mentions for name in mention.things}
        owners = [each for each in self.workspace.catalog.metrics() if each.funnel]
        for owner in owners:
            terms = {term for step in owner.funnel for term in terms_of(step)}
            for phrase in sentence.phrases():
                if sentence.touches(phrase, "analysis") and terms.issuperset(terms_of(sentence[phrase])):
                    sentence.claim(phrase, "funnel_name")
            if sentence.claimed("funnel_name") or named & {*owner.funnel}:
                return [*owner.funnel]
        return [each.name for each in owners]

    def _claim_names(self) -> tuple[list[Mention[str]], list[Mention[str]]]:
        """The areas and the metrics. Times and small words are claimed after them."""
        sentence = self.sentence
        area_names = Names(
            (area.name, name) for area in self.areas.values() for name in (area.name, area.label, *area.aliases)
        )
        sentence.take("courtesy")
        sentence.take("no_metric")
        if self.ruled_out != "impact":
            sentence.take("a_loss")
        metrics = self.names.spelt_out(sentence, (phrase.span for phrase in self._time_phrases()))
        areas = [each for each in area_names.find(sentence, sentence.words) if not sentence.is_filler(each.span)]
        winners = longest([*metrics, *areas])
        areas = [each for each in winners if each not in metrics]
        metrics = self._without_plans([each for each in metrics if each in winners])
        for kind, mentions in (("metric", metrics), ("area", areas)):
            for mention in mentions:
                sentence.claim(mention.span, kind)
        analysis.claim_named(sentence, self.setting.previous, self.ruled_out)
        if (sentence.analysis or (self.setting.previous and self.setting.previous.analysis)) == "forecast":
            self.target = analysis.claim_target(sentence)
        cues.claim_lookalikes(sentence)
        arithmetic.claim_parts(sentence, shares=self.ruled_out != "share")
        for phrase in self._time_phrases():
            # "The December update" is the name of an action, whose days memory knows.
            is_a_name = (
                sentence.analysis == "impact"
                and phrase.said.keys() == {"month"}
                and sentence.comes_before(phrase.span, "after_naming", hiding=("metric", "analysis"))
            )
            sentence.claim(phrase.span, "action" if is_a_name else "time")
        cues.claim_cues(sentence)
        for mention in area_names.find_misspelt(sentence):
            sentence.claim(mention.span, "area")
            areas.append(mention)
        suspects = side_remarks.claim_suspects(sentence, (mention.span for mention in areas))
        dropped = suspects | scope.replaced(sentence, {mention.span: {"area"} for mention in areas})
        return [mention for mention in areas if mention.span not in dropped], metrics

    def _without_plans(self, mentions: list[Mention[str]]) -> list[Mention[str]]:
        """A plan is a metric too, but in "behind budget" and "hit the revenue budget" it is the reference."""
        sentence, kept = self.sentence, []
        has_a_metric = mentions[1:] or (self.setting.previous and self.setting.previous.metric)
        for mention in mentions:
            is_aimed_at = sentence.is_marked(mention.span, "aim") or sentence.says(
                "asks_forecast", "attainment", "plain_why"
            )
            is_a_goal = is_aimed_at and sentence.holds(mention.span, "a_goal")
            owners = [name for name, plan in self._plans().items() if plan in mention.things] if is_a_goal else []
            if (
                sentence.holds(mention.span, "a_goal")
                and sentence.says("deed")
                and sentence.says("yes_or_no", "asks_impact")
            ):
                sentence.claim(mention.span, "action")  # "we doubled the budget"
            elif owners and has_a_metric:
                sentence.claim(mention.span, "goal")
            else:
                kept.append(replace(mention, things=tuple(owners or mention.things)))
                self.is_against_plan |= bool(owners)
        return kept

    def _without_own_verbs(self, mentions: Sequence[Mention[str]]) -> list[Mention[str]]:
        """ "Customers who ordered" are the customers, where that metric is described as those with orders."""
        sentence, verbs = self.sentence, []
        for noun, verb in pairwise(mentions):
            is_its_verb = sentence[verb.span].endswith("ed") and sentence.between(noun.span, verb.span).strip() in (
                "",
                "who",
                "that",
            )
            described = terms_of(self.workspace.catalog.metric(noun.things[0]).description)
            if is_its_verb and set(terms_of(sentence[verb.span])) <= set(described):
                sentence.release(verb.span)
                verbs.append(verb)
        return [each for each in mentions if each not in verbs]

    def _plans(self) -> dict[str, str]:
        return {each.name: each.plan for each in self.workspace.catalog.metrics() if each.plan}

    def _kept_and_excluded(self, areas: Sequence[Mention[str]]) -> tuple[list["Area"], list["Area"]]:
        sentence = self.sentence
        out = scope.left_out(sentence, (mention.span for mention in areas))
        if rivals := scope.apart(sentence, {each.things: each.span for each in areas if each.span not in out}.values()):
            raise sentence.one_of("one_segment", rivals)
        chosen: dict[str, bool] = {}
        for mention in areas:
            labels = {name: Wording(sentence.say.language).label(self.areas[name]) for name in mention.things}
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
        if (
            previous
            and (previous.metric or not asked)
            and (asked not in ("review", "funnel", "cohort") or asked == previous.analysis != "review")
        ):
            return previous.metrics if previous.metric or previous.analysis in analysis.NEED_NO_METRIC else None
        if asked in analysis.NEED_NO_METRIC:
            return []
        # "Are we behind plan?" is about the one metric that has a plan.
        is_of_a_goal = self.sentence.says("goal", "attainment")
        return [*self._plans()] if is_of_a_goal and len(self._plans()) == 1 else None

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
        text = self.sentence.without(*_NO_TIMES)
        return find_time_phrases(text, calendar.country, lambda: calendar.fiscal is not None)

    def _timing(self, metrics: Metrics, asked: str, previous: Request | None, *, is_split: bool = False) -> Timing:
        sentence, phrases = self.sentence, self._time_phrases()
        passing = side_remarks.times_of_asking(sentence, phrases)
        phrases = [phrase for phrase in phrases if phrase not in passing]
        if not phrases:
            return Timing()
        # A forecast "by the end of March" is of March, and so is a monthly figure at that time.
        ends = [each for each in phrases if (each.third == 3 or each.closing) and each.said.keys() - {"third", "past"}]
        if ends and (asked == "forecast" or self.workspace.metrics.formula(metrics.sample).grain == "month"):
            phrases = [replace(each, third=None, closing=None) if each in ends else each for each in phrases]
        dater = Dater(self.setting.latest_day(metrics.sample), self.workspace.calendar, looks_ahead=asked == "forecast")
        earlier = sentence.given.period or (previous.period if previous else None)
        is_change = asked == "diagnosis" or bool(sentence.claimed(*cues.MOVES, "change"))
        apart = asked == "values" and not (
            is_split or sentence.claimed("goal", *arithmetic.KINDS) or sentence.says("summed")
        )
        language = language_of(sentence.written)
        return read_timing(
            sentence, phrases, dater, language, about_a_change=is_change, side_by_side=apart, earlier=earlier
        )

    def _in_force(self, period: Period | None, metrics: Metrics) -> Period | None:
        """What began on a day has lasted since, unless memory knows it and its end."""
        if not period or period.days > 1 or self.sentence.says("one_off"):
            return period
        if any(each.date in period for each in self.workspace.memory.events(period) if each.date):
            return period
        return Period(period.start, max(period.start, self.setting.latest_day(metrics.sample)))

    def _reference(self, timing: Timing) -> Reference:
        """An answer has one reference, so the plan and other days together are asked about."""
        if not (goals := self.sentence.claimed("goal", *["metric"] * self.is_against_plan)):
            return timing.reference
        if timing.reference != USUAL:
            raise self.sentence.unclear("two_references", goals[0]).offer({"": self.sentence.say("ask.without_plan")})
        return Reference(kind="plan")

    def _refuse_if_undated(self, unused: Sequence[Span]) -> None:
        """Ask for the days of an event that sets the time, and offer those that the team's memory has for it."""
        if not (event := side_remarks.undated_event(self.sentence, [*unused, *self.sentence.claimed("suspect")])):
            return
        words = " ".join(self.sentence.quote(each) for each in self.sentence.phrases() if each.overlaps(event))
        found = self.workspace.memory.search(words) if words else []
        # What dbt reported may quote rows, and this message can reach a model.
        days = {each.date: each for each in found if each.date and each.kind == "event" and each.source != "dbt"}
        known = {str(Period(day, day + timedelta(6))): days[day].text[:60] for day in list(days)[:_EVENTS_OFFERED]}
        offer = "".join(self.sentence.say("ask.event", period=period, text=text) for period, text in known.items())
        raise self.sentence.unclear("undated", event, list(known), offer=offer)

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
