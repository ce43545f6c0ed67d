"""The fields that belong to one analysis: the sides of a comparison, the arithmetic of figures, a grain, an action."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from kpi.question import analysis, arithmetic, scope
from kpi.question.accounting import refuse_unused
from kpi.question.conditions import shared_dimensions
from kpi.question.cues import MOVES, good_direction
from kpi.question.metric_choice import Metrics
from kpi.question.sentence import Sentence, Span
from kpi.question.slicing import Slice
from kpi.reference import USUAL, Reference
from kpi.request import DAY_OF_WEEK, TIME, WEEKEND, Request
from kpi.segment import Value
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.context import Area


@dataclass(frozen=True)
class Said:
    sentence: Sentence
    metrics: Metrics
    rows: Slice
    areas: Mapping[Span, "Area"]


def with_own_fields(workspace: Workspace, said: Said, request: Request) -> Request:
    if rivals := _rivals(said, request):
        request = _side_by_side(workspace, said, request, rivals)
    _refuse_idle_dimension(said, request)
    if request.analysis == "values":
        request = _values(workspace, said, request, has_rivals=bool(rivals or said.metrics.rival))
    refuse_unused(workspace, said.sentence, request)
    return request if request.analysis == "values" else _other_analysis(said, request)


def _refuse_idle_dimension(said: Said, request: Request) -> None:
    """Only a "why" can pass over a dimension that has no value, since it searches every dimension anyway."""
    sentence = said.sentence
    for span in said.rows.idle if not sentence.claimed("why") and request.analysis in ("values", "diagnosis") else ():
        if sentence.claims.get(span) == "dimension":
            choices = {f"by {sentence.quote(span)}": sentence.say("ask.split")} | sentence.leaving_out(span)
            raise sentence.unclear("which_value", span).offer(choices)


def _rivals(said: Said, request: Request) -> list[Span]:
    """Two values of one dimension are rivals too when a difference, and no movement, is to be explained."""
    sentence = said.sentence
    if rivals := scope.compared(sentence):
        return rivals
    is_of_a_gap = sentence.says("difference") and request.reference == USUAL
    if not is_of_a_gap and (not sentence.claimed("why") or sentence.claimed(*MOVES, "change", "time")):
        return []
    pairs = (each.dimension for each in said.rows.filters if len(each.values) == 2 and not each.excluded)
    return [span for name in pairs for span, names in said.rows.named.items() if name in names][:2]


def _side_by_side(workspace: Workspace, said: Said, request: Request, rivals: Sequence[Span]) -> Request:
    """Two segments and nothing more are a comparison. With more to show, the segments are the rows of a table."""
    sentence = said.sentence
    dimension, values = _sides(workspace, said, request, rivals)
    is_of_changes = request.reference != USUAL or sentence.says("moved_more")
    is_worked_out = sentence.claimed(*arithmetic.KINDS, "divisor")
    has_more = is_worked_out or set(request.by) - {dimension} or request.other_metrics or values[2:]
    if sentence.given.analysis not in ("", "comparison") and not is_of_changes:
        raise sentence.one_of("one_segment", rivals)
    if request.analysis in ("values", "diagnosis", "comparison") and not (has_more or is_of_changes):
        return request.changed(
            analysis="comparison",
            by=(dimension,),
            between=tuple(map(str, values)),
            filters=tuple(each for each in request.filters if each.dimension != dimension),
            areas=() if rivals[0] in said.areas else request.areas,
        )
    is_explained = request.analysis == "diagnosis" and not is_of_changes
    if not values[1:] or (is_explained and sentence.claimed("why")):
        raise sentence.one_of("one_segment", rivals)
    name = "values" if request.analysis == "comparison" or is_explained else request.analysis
    return request.changed(analysis=name, by=tuple(dict.fromkeys((*request.by, dimension))), between=())


def _sides(workspace: Workspace, said: Said, request: Request, rivals: Sequence[Span]) -> tuple[str, tuple[Value, ...]]:
    """The one dimension that the rivals are values of, and those values."""
    if rivals[0] in said.areas:
        areas = [workspace.knowledge.area(name) for name in request.areas]
        kept = [workspace.metrics.filter_values(area.filter or "") for area in areas]
        sides = {
            name: tuple(value for each in kept for value in each.get(name, ())) for name in shared_dimensions(areas)
        }
    else:
        named = said.rows.named.get(rivals[0], ())
        sides = {each.dimension: each.values for each in request.filters if not each.excluded}
        sides = {name: values for name, values in sides.items() if name in named}
    for dimension, values in sides.items():
        if len(values) >= len(rivals):
            return dimension, values
    raise said.sentence.one_of("one_segment", rivals)


def _values(workspace: Workspace, said: Said, request: Request, *, has_rivals: bool) -> Request:
    sentence, metric = said.sentence, workspace.catalog.metric(said.metrics.ranked_by or request.metric or "")
    request = request.changed(by=(*dict.fromkeys((*request.by, *_listed(said, request))),))
    share, is_a_rate = _share(said, request), workspace.metrics.formula(metric.name).ratio
    per = said.metrics.divisor or arithmetic.averaged_over(sentence, request.by)
    if not (per or share or request.share):
        # Five weekdays would outweigh two days of a weekend.
        is_uneven = {DAY_OF_WEEK, WEEKEND} & {*request.by} and not is_a_rate
        per = request.per or ("day" if is_uneven else None)
    order, count = arithmetic.ranking(sentence, metric.name, good_direction(metric), request.by)
    # "Higher" is of a change only where no days or segments are there to be set against each other.
    has_rivals = has_rivals or any(name.startswith(TIME) or name == WEEKEND for name in request.by)
    if sentence.claimed(*MOVES, "change") and request.reference == USUAL and not has_rivals:
        request = request.changed(reference=Reference(kind="previous"))
    return request.changed(
        by=tuple(name for name in request.by if name != f"{TIME}{per}"),
        order=order or request.order,
        limit=count or request.limit,
        share=share or (() if per or is_a_rate else request.share),
        per=per,
        weekdays=arithmetic.weekdays(sentence) or request.weekdays,
    )


def _listed(said: Said, request: Request) -> list[str]:
    """The dimensions of values that are listed and not added up: "visits on iOS and Android" has a row for each."""
    sentence, named = said.sentence, _dimensions_named(said)
    if (
        sentence.says("summed", hiding=("metric", "time"))
        or sentence.claimed("share")
        or request.limit
        or arithmetic.is_ranked(sentence)
    ):
        return []
    out = scope.left_out(sentence, named)
    pairs = (pair for pair in pairwise(sorted(named.keys() - out)) if sentence.joins(*pair, "both_listed"))
    return [name for one, other in pairs for name in named[one][:1] if name in named[other]]


def _dimensions_named(said: Said) -> dict[Span, Sequence[str]]:
    return {**said.rows.named, **{span: shared_dimensions([area]) for span, area in said.areas.items()}}


def _share(said: Said, request: Request) -> tuple[str, ...]:
    """A follow-up such as "as a share" names no part, and takes the last filter of the question before."""
    sentence, named = said.sentence, _dimensions_named(said)
    if not arithmetic.kinds_of_day(sentence):
        named |= {span: [DAY_OF_WEEK] for span in sentence.claimed(*arithmetic.SOME_DAYS)}
    share = arithmetic.shared_across(sentence, named, request.by, said.metrics.subject)
    if sentence.claimed("share") and not share and request.filters and request.filters[-1] not in said.rows.filters:
        return (request.filters[-1].dimension,)
    return share


def _other_analysis(said: Said, request: Request) -> Request:
    sentence, name = said.sentence, request.analysis
    grain = next((each.removeprefix(TIME) for each in request.by if each.startswith(TIME)), None)
    request = request.changed(by=tuple(each for each in request.by if not each.startswith(TIME)))
    if name in ("cohort", "review", "forecast"):
        grain = analysis.grain_named(sentence) or grain
        # "Monthly instead" is not of the week that the last answer was of.
        is_anew = grain and name != "cohort" and not (sentence.claimed("time") or sentence.given.period)
        request = request.changed(
            grain=grain or request.grain, reference=USUAL, period=None if is_anew else request.period
        )
    elif grain:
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
