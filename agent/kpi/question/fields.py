"""The fields that belong to one analysis. Words that the chosen analysis has no field for stop the answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kpi.errors import InputError
from kpi.question import analysis, arithmetic, scope, vocabulary
from kpi.question.conditions import shared_dimensions
from kpi.question.cues import MOVES
from kpi.question.dimensions import labelled, offered
from kpi.question.metric_choice import Metrics
from kpi.question.sentence import Sentence, Span
from kpi.question.slicing import Slice
from kpi.reference import USUAL, Reference
from kpi.request import CHANGE, DAY_OF_WEEK, SIZE_OF_CHANGE, TIME, WEEKEND, Request
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.context import Area

# What each analysis can be set against, besides its own choice.
_REFERENCES = {
    "forecast": ("plan",),
    "review": ("previous", "last_year", "plan"),
    "funnel": ("previous", "last_year", "range"),
}


@dataclass(frozen=True)
class Said:
    sentence: Sentence
    metrics: Metrics
    rows: Slice
    areas: Mapping[Span, "Area"]


def with_own_fields(workspace: Workspace, said: Said, request: Request) -> Request:
    request = _side_by_side(workspace, said, request)
    _refuse_idle_dimension(said, request)
    if request.analysis == "values":
        return _values(workspace, said, request)
    sentence, name = said.sentence, request.analysis
    if words := [*sentence.claimed("share", *arithmetic.KINDS_OF_DAY), *sentence.claimed("divisor")]:
        raise sentence.unclear("only_figures", words[0]).offer(sentence.leaving_out(words[0]))
    if request.hours and name != "diagnosis":
        raise sentence.unclear("whole_days", None)
    if name != "diagnosis" and request.reference.kind not in ("usual", *_REFERENCES.get(name, ())):
        raise sentence.unclear("no_reference", None)
    grain = next((each.removeprefix(TIME) for each in request.by if each.startswith(TIME)), None)
    request = request.changed(by=tuple(each for each in request.by if not each.startswith(TIME)))
    if name in ("cohort", "review", "forecast"):
        request = request.changed(grain=analysis.grain_named(sentence) or grain or request.grain, reference=USUAL)
    if grain and name in ("diagnosis", "impact", "comparison", "funnel"):
        sentence.note("no_steps")
    if name == "funnel" and request.reference != USUAL:
        request = request.changed(reference=Reference.baseline(request.reference.period))
    if name == "impact":
        request = request.changed(event=analysis.action(sentence, said.rows.unknown) or request.event)
    if name == "diagnosis" and said.metrics.rival and request.reference == USUAL:
        others = [each for each in request.metrics if each != said.metrics.rival]
        request = request.changed(metrics=others, reference=Reference(kind="metric", metric=said.metrics.rival))
    if request.other_metrics and name in ("diagnosis", "forecast", "impact", "comparison"):
        label, *labels = map(said.metrics.known.label, request.metrics)
        sentence.note("other_metrics", metric=label, others=sentence.listed(labels))
    return request


def _refuse_idle_dimension(said: Said, request: Request) -> None:
    """Only a "why" can pass over a dimension that has no value, since it searches every dimension anyway."""
    sentence = said.sentence
    for span in said.rows.idle if not sentence.claimed("why") and request.analysis in ("values", "diagnosis") else ():
        if sentence.claims.get(span) == "dimension":
            choices = {f"by {sentence.quote(span)}": sentence.say("ask.split")} | sentence.leaving_out(span)
            raise sentence.unclear("which_value", span).offer(choices)


def _side_by_side(workspace: Workspace, said: Said, request: Request) -> Request:
    """Two segments and nothing more are a comparison. With more to show, the segments are the rows of a table."""
    sentence = said.sentence
    rivals = scope.compared(sentence)
    # Two values of one dimension are set against each other when a difference, and no movement, is to be explained.
    is_of_a_gap = vocabulary.pattern("<difference>").search(sentence.text) and request.reference == USUAL
    if not rivals and (is_of_a_gap or (sentence.claimed("why") and not sentence.claimed(*MOVES, "change", "time"))):
        pairs = (each.dimension for each in said.rows.filters if len(each.values) == 2 and not each.excluded)
        rivals = [span for name in pairs for span, names in said.rows.named.items() if name in names][:2]
    if not rivals:
        return request
    areas = [workspace.knowledge.area(name) for name in request.areas]
    sides = [(each.dimension, each.values) for each in request.filters if not each.excluded]
    sides = [each for each in sides if each[0] in said.rows.named.get(rivals[0], ()) and len(each[1]) >= len(rivals)]
    for name in shared_dimensions(areas) if rivals[0] in said.areas and len(areas) >= len(rivals) else ():
        of_areas = (workspace.metrics.filter_values(area.filter or "").get(name, ()) for area in areas)
        sides.append((name, tuple(value for each in of_areas for value in each)))
    if not sides:
        raise sentence.one_of("one_segment", rivals)
    (dimension, values), is_of_areas = sides[0], rivals[0] in said.areas
    is_plain = not (set(request.by) - {dimension} or request.other_metrics or request.reference != USUAL)
    is_plain &= len(values) == len(rivals) and not sentence.claimed(*arithmetic.KINDS, "divisor")
    is_of_changes = request.reference != USUAL or vocabulary.pattern("<moved_more>").search(sentence.text)
    if sentence.given.analysis not in ("", "comparison") and not is_of_changes:
        raise sentence.one_of("one_segment", rivals)
    if is_plain and request.analysis in ("values", "diagnosis", "comparison") and not is_of_changes:
        return request.changed(
            analysis="comparison",
            by=(dimension,),
            between=tuple(map(str, values)),
            filters=tuple(each for each in request.filters if each.dimension != dimension),
            areas=() if is_of_areas else request.areas,
        )
    if not rivals[1:] or (request.analysis == "diagnosis" and not is_of_changes):
        raise sentence.one_of("one_segment", rivals)
    analysis_now = "values" if request.analysis == "comparison" else request.analysis
    return request.changed(analysis=analysis_now, by=tuple(dict.fromkeys((*request.by, dimension))), between=())


def _values(workspace: Workspace, said: Said, request: Request) -> Request:
    sentence, metric = said.sentence, workspace.catalog.metric(request.metric or "")
    if limit := vocabulary.pattern("<threshold>").search(sentence.without("time", "value", "metric")):
        raise InputError(sentence.say("refuse.threshold", words=sentence.quote(Span(*limit.span()))))
    named = {**said.rows.named, **{span: shared_dimensions([area]) for span, area in said.areas.items()}}
    named |= {
        span: [DAY_OF_WEEK]
        for span in sentence.claimed(*arithmetic.KINDS_OF_DAY[2:])
        if not arithmetic.kinds_of_day(sentence)
    }
    share = arithmetic.shared_across(sentence, named, request.by, said.metrics.subject)
    if sentence.claimed("share") and not share and request.filters and not sentence.claimed("metric"):
        share = (request.filters[-1].dimension,)
    order, count = arithmetic.ranking(sentence, metric.name, metric.good_direction, request.by)
    for words, found in ((sentence.claimed(*arithmetic.RANKS), order), (sentence.claimed("share"), share)):
        if words and not found:
            raise _by_what(workspace, sentence, words[0], metric.name)
    is_by_change = any(name.removeprefix("-") in (CHANGE, SIZE_OF_CHANGE) for name in order)
    if is_by_change and any(name.startswith(TIME) for name in request.by) and request.reference == USUAL:
        raise sentence.unclear("step_changes", None)
    per = said.metrics.divisor or arithmetic.averaged_over(sentence, request.by)
    # Five weekdays would outweigh two days of a weekend.
    is_by_kind_of_day = {DAY_OF_WEEK, WEEKEND}.intersection(request.by) and not workspace.metrics.formula(
        metric.name
    ).ratio
    return request.changed(
        by=tuple(name for name in request.by if name != f"{TIME}{per}"),
        order=order or request.order,
        limit=count if order else request.limit,
        share=share or (() if per else request.share),
        per=per or (None if share or request.share else request.per or ("day" if is_by_kind_of_day else None)),
        weekdays=arithmetic.weekdays(sentence) or request.weekdays,
        reference=Reference(kind="previous") if is_by_change and request.reference == USUAL else request.reference,
    )


def _by_what(workspace: Workspace, sentence: Sentence, words: Span, metric: str) -> InputError:
    """A ranking or a share with nothing to split by. A choice is added to the question, and takes no word's place."""
    dimensions = offered([each for each in workspace.metrics.dimensions(metric) if each.kind == "categorical"])
    labels = labelled(sentence, dimensions)
    choices = {f"by {name}": label for name, label in labels.items()} | {"by day": sentence.say("ask.day")}
    end = Span(len(sentence.written), len(sentence.written))
    return sentence.unclear("by_what", end, choices, words=sentence.quote(words))
