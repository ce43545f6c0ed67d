"""What the words left after the metric, the area and the time say: a breakdown, filters, or nothing we can use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kpi.errors import InputError, UnclearError, nearest
from kpi.period import Period
from kpi.question import vocabulary
from kpi.question.arithmetic import is_ranked
from kpi.question.dimensions import (
    asks_for_breakdown,
    breakdown,
    declared_aliases,
    labelled,
    missing,
    name_dimensions,
    offered,
    personal_data,
)
from kpi.question.metric import MAX_CHOICES
from kpi.question.names import Names, longest
from kpi.question.sentence import Sentence, Span
from kpi.question.strays import is_only_a_word, looks_like_a_filter
from kpi.question.values import MAX_VALUES, ValueFinder
from kpi.question.words import meant, terms_of
from kpi.request import Filter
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
    named: Mapping[Span, Sequence[str]] = field(default_factory=dict)
    """The dimensions of each value that is named."""
    opened: tuple[str, ...] = ()
    """Dimensions that are no longer to be filtered or split by: "all devices", "not by device"."""


class MisspeltError(UnclearError):
    """A word that is no value, and is one slip away from a word of time or direction."""

    def __init__(self, sentence: Sentence, word: Span, meant: str) -> None:
        super().__init__(str(sentence.unclear("misspelt", word, [meant])), [meant])
        self.corrected = sentence.written[: word.start] + meant + sentence.written[word.end :]


def read_slice(
    workspace: Workspace, sentence: Sentence, metrics: Sequence[str], period: Callable[[], Period], *, eagerly: bool
) -> Slice:
    """Values are looked for within `period()`. `eagerly` tries every stray word as a part of a value."""
    # A dimension's name may be a small word, as in "by result".
    small = (word for word in sentence.free_words() if len(sentence[word]) > 3 or not sentence[word].isascii())
    may_be_split = (
        is_ranked(sentence) or sentence.claimed("share") or any(asks_for_breakdown(sentence, [word]) for word in small)
    )
    if not sentence.unexplained() and not may_be_split:
        return Slice()

    def fetch(dimension: "Dimension", like: str | None) -> list[tuple[Value, float]]:
        table = workspace.metrics.values(metrics[0], dimension.name, period=period(), like=like, limit=MAX_VALUES)
        return [(value, float(rows or 0)) for value, rows in table.rows]

    dimensions = [each for each in workspace.metrics.dimensions(*metrics) if each.kind == "categorical"]
    things = [each for each in workspace.metrics.dimensions(*metrics, entities=True) if each.kind == "entity"]
    named = name_dimensions(
        sentence, dimensions, declared_aliases(workspace.catalog.semantic_manifest(metrics)), things
    )
    finder = ValueFinder(sentence, named, fetch, workspace.knowledge.glossary().synonyms)
    finder.find(dimensions)
    for mention in longest(_words_for_rows(workspace, metrics).find(sentence, sentence.unexplained())):
        sentence.claim(mention.span, "connective")
    described = _described(workspace, sentence, metrics[0])
    for word in sentence.unexplained():
        if spelling := meant(sentence[word]):
            raise MisspeltError(sentence, word, spelling)
    stray = [each for each in sentence.phrases() if each not in described]
    is_of_an_action = sentence.analysis == "impact"
    finder.guess([each for each in stray if (eagerly and not is_of_an_action) or looks_like_a_filter(sentence, each)])
    unknown = [each for each in sentence.phrases() if each not in described]
    for phrase in (each for each in unknown if looks_like_a_filter(sentence, each)):
        if asks_for_breakdown(sentence, [phrase]) and not finder.hints(phrase):
            raise _no_such_dimension(sentence, phrase, metrics[0], dimensions)
        raise _no_such_value(sentence, phrase, metrics[0], finder, [area.name for area in workspace.knowledge.areas()])
    if is_of_an_action:
        finder.claim_actions()
    return _slice(sentence, finder, unknown, described)


def _words_for_rows(workspace: Workspace, metrics: Sequence[str]) -> Names[None]:
    """Words that only say what the rows are: "flight" for flight delays, "shipped" if `shipped_on` dates them."""
    dimensions = workspace.metrics.dimensions(*metrics)
    names = {entity for each in dimensions if each.kind != "time" for entity in each.name.split("__")[:-1]}
    own = (each.name.split("__") for each in dimensions if each.kind == "time" and not each.joins)
    dates = {parts[1] for parts in own if parts[0] != "metric_time" and parts[1:]}
    return Names((None, name) for name in (*names, *(each.split("_")[0] for each in dates if len(dates) == 1)))


def _described(workspace: Workspace, sentence: Sentence, metric: str) -> list[Span]:
    """Words of the metric's description. One may be what it leaves out, so it must stand beside the metric's name."""
    terms = set(terms_of(workspace.catalog.metric(metric).description))
    terms |= set(terms_of("average")) if workspace.metrics.formula(metric).ratio else set()

    def is_beside(phrase: Span) -> bool:
        return sentence.touches(phrase, "metric") or any(
            sentence.joins(phrase, each, "describes") for each in sentence.claimed("metric")
        )

    found = (each for each in sentence.phrases() if len(sentence[each]) > 1 and terms >= set(terms_of(sentence[each])))
    return [each for each in found if sentence.claimed("why") or is_beside(each)]


def _slice(sentence: Sentence, finder: ValueFinder, unknown: Sequence[Span], described: Sequence[Span]) -> Slice:
    without_value = finder.without_value()
    dismissed = [each for each in without_value if sentence.is_marked(each.span, "dismissal")]
    without_value = [each for each in without_value if each not in dismissed]
    by = breakdown(sentence, without_value)
    empty = missing(sentence, without_value)
    filters = [*finder.filters(), *(Filter(dimension=name, values=(None,)) for name in empty.values())]
    for value in sentence.claimed("value"):
        if is_only_a_word(sentence, value) and not finder.hints(value):
            raise sentence.keep_or_not(value)
    used = {*by.values(), *(each.dimension for each in filters)}
    spare = [mention for mention in without_value if used.isdisjoint(each.name for each in mention.things)]
    opened = [each for each in spare if sentence.comes_after(each.span, "before_all")]
    return Slice(
        by=tuple(by.values()),
        filters=tuple(filters),
        unknown=tuple(unknown),
        idle=(*(each.span for each in spare if each not in opened), *described),
        named=finder.dimensions_named(),
        opened=tuple(each.name for mention in (*opened, *dismissed) for each in mention.things),
    )


def _no_such_dimension(sentence: Sentence, words: Span, metric: str, dimensions: Sequence["Dimension"]) -> UnclearError:
    choices = labelled(sentence, offered(dimensions))
    return sentence.unclear("no_such_dimension" if choices else "no_dimensions", words, choices, metric=metric)


def _no_such_value(
    sentence: Sentence, words: Span, metric: str, finder: ValueFinder, areas: Sequence[str]
) -> InputError:
    hinted, said = finder.hints(words), terms_of(sentence[words])
    if hinted and all(each.pii for each in hinted):
        return personal_data(sentence, hinted[0].name)
    if not hinted and vocabulary.pattern("<vague_time>").search(sentence[words]):
        return sentence.unclear("vague", words)
    values = [str(found.value) for found in finder.seen if not hinted or found.dimension in hinted]
    by_terms = {" ".join(terms_of(name)): name for name in (*(() if hinted else areas), *values)}
    near = nearest(" ".join(said), by_terms, 0 if hinted else 0.7, MAX_CHOICES)
    near = near or [each for each in by_terms if said and set(said) <= set(each.split())][:MAX_CHOICES]
    choices = [by_terms[each] for each in near]
    searched = [*labelled(sentence, offered([found.dimension for found in finder.seen])).values()]
    say = sentence.say
    offer = say("ask.did_you_mean", choices=say("notes.or").join(choices)) if choices else ""
    offer = offer or (say("ask.searched", dimensions=say("notes.comma").join(searched)) if searched else "")
    error = sentence.unclear("no_such_value", words, choices, metric=metric, offer=offer)
    return error.offer(sentence.leaving_out(words))
