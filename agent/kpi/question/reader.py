"""Reading a question, one kind of word after another, until all of them are explained.

Names come first, since they may hold any word; then times and small words; then dimensions and their values, which
are looked up. What the words add up to is decided last, and `accounting` checks that it leaves none of them out.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, partial

from kpi.errors import InputError
from kpi.question import analysis, arithmetic, cues, scope
from kpi.question.areas import Areas
from kpi.question.asking import GapError
from kpi.question.conditions import filters_on
from kpi.question.dimensions import labelled
from kpi.question.fields import Said, with_own_fields
from kpi.question.follow_up import follow_up
from kpi.question.metric_choice import Metrics
from kpi.question.names import Mention, longest
from kpi.question.period_choice import Times
from kpi.question.sentence import Sentence
from kpi.question.setting import Setting
from kpi.question.slicing import MisspeltError, Slice, read_slice
from kpi.reference import USUAL, Reference
from kpi.request import UNDECIDED, Request
from kpi.wording import Wording
from kpi.workspace import Workspace

MAX_CHARACTERS = 1000
_MOST_SLIPS = 3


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
    setting = Setting(workspace, cache(latest_day), previous, workspace.knowledge.area(area) if area else None)
    read, blank = _read(setting, Sentence(text, given)), Request(analysis=UNDECIDED)
    own = {name: value for name, value in given if value != getattr(blank, name) and name != "metric"}
    return read.changed(**own | {"filters": (*read.filters, *given.filters), "is_read": True})


def _read(setting: Setting, sentence: Sentence, slips: int = _MOST_SLIPS) -> Request:
    """A slip is put right. Words that can't be read one way are tried another, and else the first doubt stands."""
    reader = _Reader(setting, sentence)
    try:
        return reader.read()
    except MisspeltError as slip:
        if not slips:
            raise
        return _read(setting, Sentence(slip.corrected, sentence.given), slips - 1)
    except GapError:
        for ruled_out in reader.guesses():
            with suppress(InputError):
                return _Reader(setting, Sentence(sentence.written, sentence.given), ruled_out).read()
        raise


class _Reader:
    def __init__(self, setting: Setting, sentence: Sentence, ruled_out: str = "") -> None:
        self.setting, self.sentence, self.ruled_out = setting, sentence, ruled_out
        self.workspace = setting.workspace
        self.metrics = Metrics(setting, sentence)
        self.areas = Areas(sentence, self.workspace.knowledge.areas())
        self.times = Times(setting, sentence)
        self.target: float | None = None

    def guesses(self) -> Iterator[str]:
        """What a reading that failed took for granted. "Percent of visits that bounce" is a rate, and not a share."""
        if arithmetic.may_be_a_rate(self.sentence):
            yield "share"
        if self.sentence.analysis == "impact" and not analysis.names_an_action(self.sentence):
            yield "impact"
        if self.metrics.could_be_otherwise:
            yield "metric"

    def read(self) -> Request:
        sentence, metrics = self.sentence, self.metrics
        metrics.choose(self._claim_words(), self.areas, otherwise=self.ruled_out == "metric")
        cues.refuse_beyond_figures(sentence, metrics.sample)
        rows = self._slice()
        grains = cues.grains(sentence, lambda: self.workspace.metrics.formula(metrics.sample).grain)
        by = tuple(dict.fromkeys((*grains, *rows.by, *arithmetic.kinds_of_day(sentence))))
        asked, previous = analysis.choose(sentence, metrics.sample, by, self.setting.previous)
        if not metrics.names and asked not in analysis.NEED_NO_METRIC:
            raise metrics.none_is_called(None)
        timing = self.times.read(metrics.sample, asked, previous, is_split=bool(by))
        # After a forecast, days that are over have their figures.
        is_over = timing.period and timing.period.end <= self.setting.latest_day(metrics.sample)
        asked = "values" if asked == "forecast" and is_over and not sentence.analysis else asked
        unused = [*rows.unknown, *rows.idle, *self.times.passing()]
        if not (sentence.given.period or timing.period or (previous and previous.period) or asked == "impact"):
            self.times.refuse_if_undated(unused)

        good = cues.good_direction(self.workspace.catalog.metric(metrics.sample))
        request = Request(
            analysis=asked,
            period=timing.period,
            hours=timing.hours,
            reference=self._or_the_plan(timing.reference),
            by=by,
            filters=rows.filters,
            excluded_areas=tuple(area.name for area in self.areas.excluded),
            target=self.target,
            direction=cues.direction(sentence, metrics.subject, good),
            language=sentence.say.language,
        ).changed(metrics=metrics.names, areas=[area.name for area in self.areas.kept])
        if previous:
            request = follow_up(sentence, request, previous, self.areas.known, rows.opened)
        else:
            request = self._in_the_chosen_area(request)
        request = with_own_fields(self.workspace, Said(sentence, metrics, rows, self.areas.named), request)
        ignored = [sentence.quote(span) for span in sorted(unused) if not (request.event and span in rows.unknown)]
        self._note_rows(rows, request, ignored)
        return request.changed(notes=(*sentence.notes, *timing.notes), ignored=tuple(ignored))

    def _claim_words(self) -> list[Mention[str]]:
        """All that need no look-up of values. Returns the metrics that are spelt out."""
        sentence, previous = self.sentence, self.setting.previous
        for kind in ("courtesy", "no_metric", *["a_loss"] * (self.ruled_out != "impact")):
            sentence.take(kind)
        metrics = self.metrics.known.spelt_out(sentence, (phrase.span for phrase in self.times.phrases()))
        winners = longest([*metrics, *self.areas.spelt_out()])
        areas = [each for each in winners if each not in metrics]
        metrics = self.metrics.without_plans([each for each in metrics if each in winners])
        for kind, mentions in (("metric", metrics), ("area", areas)):
            for mention in mentions:
                sentence.claim(mention.span, kind)
        analysis.claim_named(sentence, previous, self.ruled_out)
        if (sentence.analysis or (previous and previous.analysis)) == "forecast":
            self.target = analysis.claim_target(sentence)
        cues.claim_lookalikes(sentence)
        arithmetic.claim_parts(sentence, shares=self.ruled_out != "share")
        self.times.claim()
        cues.claim_cues(sentence)
        self.areas.settle(areas)
        return metrics

    def _slice(self) -> Slice:
        metrics = self.metrics
        names, days = metrics.names or [metrics.sample], cache(partial(self.times.days_of_values, metrics.sample))
        rows = read_slice(self.workspace, self.sentence, names, days, eagerly=not metrics.is_certain)
        metrics.refuse_if_another_is_meant(rows.unknown)
        left_out = [each for each in rows.filters if each.excluded or None in each.values]
        scope.refuse_if_in_doubt(self.sentence, excludes=bool(left_out or self.areas.excluded))
        return rows

    def _or_the_plan(self, days: Reference) -> Reference:
        """An answer has one reference, so the plan and other days together are asked about."""
        if not (goals := self.sentence.claimed("goal", *["metric"] * self.metrics.is_against_plan)):
            return days
        if days != USUAL:
            raise self.sentence.unclear("two_references", goals[0]).offer({"": self.sentence.say("ask.without_plan")})
        return Reference(kind="plan")

    def _in_the_chosen_area(self, request: Request) -> Request:
        chosen, named = self.setting.area, (*request.by, *(each.dimension for each in request.filters))
        if not chosen or self.areas.named or self.sentence.claimed("everything"):
            return request
        return request if any(filters_on(chosen, name) for name in named) else request.changed(area=chosen.name)

    def _note_rows(self, rows: Slice, request: Request, ignored: Sequence[str]) -> None:
        sentence = self.sentence
        filters = [each for each in rows.filters if each in request.filters and each.dimension not in request.share]
        dimensions = [self.workspace.metrics.dimension(each.dimension, self.metrics.sample) for each in filters]
        labels = labelled(sentence, [*dict.fromkeys(dimensions)])
        for each in filters:
            values = sentence.say("notes.or").join(map(Wording(sentence.say.language).value, each.values))
            sentence.note("excluded" if each.excluded else "kept", dimension=labels[each.dimension], values=values)
        for kind in ("suspect", "outlook"):
            if spans := sentence.claimed(kind):
                sentence.note(kind, words=sentence.listed(map(sentence.quote, spans)))
        if ignored:
            sentence.note("ignored", words=sentence.listed(ignored))
