"""What the words left after the metric, the area and the time say: a breakdown, filters, or nothing we can use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kpi.errors import InputError, UnclearError, nearest
from kpi.period import Period
from kpi.question import vocabulary
from kpi.question.cues import looks_like_a_filter, stands_as_a_filter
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
    """Dimensions that are no longer to be filtered: "all devices"."""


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
    if not sentence.unexplained() and not any(asks_for_breakdown(sentence, [word]) for word in small):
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
    # The "flights" of "flight delays" only says what the rows are.
    entities = Names((None, entity) for each in dimensions for entity in each.name.split("__")[:-1])
    for mention in longest(entities.find(sentence, sentence.unexplained())):
        sentence.claim(mention.span, "connective")
    described = set(terms_of(workspace.catalog.metric(metrics[0]).description))
    if workspace.metrics.formula(metrics[0]).ratio:
        described |= set(terms_of("average"))

    def is_described(phrase: Span) -> bool:
        """A word of the metric's description may be what it leaves out, so only one beside its name is a part of it."""
        gaps = (sentence.between(*sorted((phrase, each))) for each in sentence.claimed("metric"))
        is_beside = sentence.claimed("why") or any(gap.strip() in ("", "の", "of") for gap in gaps)
        return bool(is_beside) and len(sentence[phrase]) > 1 and described.issuperset(terms_of(sentence[phrase]))

    for word in sentence.unexplained():
        if spelling := meant(sentence[word]):
            raise MisspeltError(sentence, word, spelling)
    stray = [phrase for phrase in sentence.phrases() if not is_described(phrase)]
    finder.guess(
        [
            phrase
            for phrase in stray
            if sentence.analysis != "impact" and (eagerly or looks_like_a_filter(sentence, phrase))
        ]
    )
    unknown = [phrase for phrase in sentence.phrases() if not is_described(phrase)]
    # Whatever an impact's question leaves unexplained names the action.
    for phrase in (each for each in unknown if sentence.analysis != "impact" and looks_like_a_filter(sentence, each)):
        if asks_for_breakdown(sentence, [phrase]) and not finder.hints(phrase):
            raise _no_such_dimension(sentence, phrase, metrics[0], dimensions)
        raise _no_such_value(sentence, phrase, metrics[0], finder, [area.name for area in workspace.knowledge.areas()])
    if sentence.analysis == "impact":
        finder.claim_actions()
    without_value = finder.without_value()
    by = breakdown(sentence, without_value)
    empty = missing(sentence, without_value)
    filters = [*finder.filters(), *(Filter(dimension=name, values=(None,)) for name in empty.values())]
    used = {*by.values(), *(each.dimension for each in filters)}
    spare = [mention for mention in without_value if used.isdisjoint(each.name for each in mention.things)]
    opened = [each for each in spare if vocabulary.precedes("before_all", sentence.before(each.span))]
    idle = [each.span for each in spare if each not in opened]
    if doubt := next(
        (each for each in sentence.claimed("value") if not finder.hints(each) and _is_only_a_word(sentence, each)), None
    ):
        raise sentence.keep_or_not(doubt)
    idle += filter(is_described, sentence.phrases())
    return Slice(
        tuple(by.values()),
        tuple(filters),
        tuple(unknown),
        tuple(idle),
        finder.dimensions_named(),
        tuple(each.name for mention in opened for each in mention.things),
    )


def _is_only_a_word(sentence: Sentence, span: Span) -> bool:
    """Whether a value is an everyday word that nothing marks as a filter, as in "is there any other reason?"."""
    is_everyday = sentence[span] in vocabulary.words("everyday") and not sentence.quote(span).isupper()
    return is_everyday and bool(sentence.claimed("metric")) and not stands_as_a_filter(sentence, span)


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
