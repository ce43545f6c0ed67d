"""What the words left after the metric, the area and the time say: a breakdown, filters, or nothing we can use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING

from kpi.errors import InputError, UnclearError
from kpi.period import Period
from kpi.question.cues import looks_like_a_filter
from kpi.question.dimensions import (
    asks_for_breakdown,
    breakdown,
    declared_aliases,
    missing,
    name_dimensions,
    personal_data,
)
from kpi.question.metric import MAX_CHOICES
from kpi.question.names import Names, longest
from kpi.question.reading import Filter
from kpi.question.sentence import Sentence, Span
from kpi.question.values import MAX_VALUES, ValueFinder
from kpi.question.words import terms_of
from kpi.segment import Value
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.metrics import Dimension


@dataclass(frozen=True)
class Slice:
    by: tuple[str, ...] = ()
    filters: tuple[Filter, ...] = ()
    unknown: tuple[Span, ...] = ()
    """Words that match nothing, and don't stand where a filter would."""
    idle: tuple[Span, ...] = ()
    """Words that are known but select nothing: a dimension with no value, or a word of the metric's description."""


def read_slice(
    workspace: Workspace, sentence: Sentence, metrics: Sequence[str], period: Callable[[], Period], *, eagerly: bool
) -> Slice:
    """Values are looked for within `period()`. `eagerly` tries every stray word as a part of a value."""
    if not sentence.unexplained():
        return Slice()

    def fetch(dimension: "Dimension", like: str | None) -> list[tuple[Value, float]]:
        table = workspace.metrics.values(metrics[0], dimension.name, period=period(), like=like, limit=MAX_VALUES)
        return [(value, float(rows or 0)) for value, rows in table.rows]

    dimensions = [each for each in workspace.metrics.dimensions(*metrics) if each.kind == "categorical"]
    named = name_dimensions(sentence, dimensions, declared_aliases(workspace.catalog.semantic_manifest(metrics)))
    finder = ValueFinder(sentence, named, fetch, workspace.knowledge.glossary().synonyms)
    finder.find(dimensions)
    # The "flights" of "flight delays" only says what the rows are.
    entities = Names((None, entity) for each in dimensions for entity in each.name.split("__")[:-1])
    for mention in longest(entities.find(sentence, sentence.unexplained())):
        sentence.claim(mention.span, "connective")
    described = set(terms_of(workspace.catalog.metric(metrics[0]).description))
    if workspace.metrics.formula(metrics[0]).ratio:
        described |= set(terms_of("average"))

    def is_described(phrase: Span) -> bool:
        return len(sentence[phrase]) > 1 and described.issuperset(terms_of(sentence[phrase]))

    stray = [phrase for phrase in sentence.phrases() if not is_described(phrase)]
    finder.guess([phrase for phrase in stray if eagerly or looks_like_a_filter(sentence, phrase)])
    unknown = [phrase for phrase in sentence.phrases() if not is_described(phrase)]
    for phrase in unknown:
        if (
            asks_for_breakdown(sentence, [phrase])
            and not finder.hints(phrase)
            and looks_like_a_filter(sentence, phrase)
        ):
            raise _no_such_dimension(sentence.quote(phrase), metrics[0], dimensions)
        if looks_like_a_filter(sentence, phrase):
            areas = [area.name for area in workspace.knowledge.areas()]
            raise _no_such_value(sentence.quote(phrase), metrics[0], finder, finder.hints(phrase), areas)
    without_value = finder.without_value()
    by = breakdown(sentence, without_value)
    empty = missing(sentence, without_value)
    filters = [*finder.filters(), *(Filter(name, (None,)) for name in empty.values())]
    used = {*by.values(), *(each.dimension for each in filters)}
    idle = [mention.span for mention in without_value if used.isdisjoint(each.name for each in mention.things)]
    return Slice(tuple(by.values()), tuple(filters), tuple(unknown), (*filter(is_described, sentence.phrases()), *idle))


def _no_such_dimension(words: str, metric: str, dimensions: Sequence["Dimension"]) -> UnclearError:
    choices = [each.name for each in dimensions if not each.pii][:MAX_CHOICES]
    known = f"It can be split by {', '.join(choices)}." if choices else "It can be split only by time."
    return UnclearError(f'The metric {metric} has no dimension "{words}". {known}', choices)


def _no_such_value(
    words: str, metric: str, finder: ValueFinder, hinted: Sequence["Dimension"], areas: Sequence[str]
) -> InputError:
    if hinted and all(each.pii for each in hinted):
        return personal_data(hinted[0].name)
    values = [str(found.value) for found in finder.seen if not hinted or found.dimension in hinted]
    by_terms = {" ".join(terms_of(name)): name for name in (*(() if hinted else areas), *values)}
    near = get_close_matches(" ".join(terms_of(words)), by_terms, MAX_CHOICES, 0 if hinted else 0.7)
    choices = [by_terms[each] for each in near]
    reason = f'"{words}" matches no area, date or dimension value of the metric {metric}.'
    offer = f" Did you mean {' or '.join(choices)}?" if choices else ""
    unsearched = " Not every dimension was searched: write its name beside the value." if finder.unsearched else ""
    return UnclearError(f"{reason}{offer}{unsearched} Correct it, or ask without it.", choices)
