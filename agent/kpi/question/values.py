"""The dimension values that a question names, found among the real ones."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kpi.question import vocabulary
from kpi.question.dimensions import asks_for_breakdown, bare_name, labelled, nearest
from kpi.question.metric import MAX_CHOICES
from kpi.question.names import Fit, Mention, Names, longest
from kpi.question.scope import apart, left_out, lists, replaced
from kpi.question.sentence import METRIC, Sentence, Span, cover
from kpi.question.side_remarks import claim_suspects
from kpi.question.words import split, terms_of
from kpi.request import Filter
from kpi.segment import Value

if TYPE_CHECKING:
    from kpi.metrics import Dimension

DIMENSIONS_AT_ONCE = 12
MAX_SEARCHES = 6
MAX_VALUES = 500
# A value is taken from one dimension without asking when it is this many times commoner there than in any other.
_DOMINANCE = 100

Fetch = Callable[["Dimension", str | None], Sequence[tuple[Value, float]]]
"""The commonest values of a dimension, with their sizes: of all, or of those that contain some text."""


@dataclass(frozen=True)
class Found:
    dimension: "Dimension"
    value: Value
    size: float = field(compare=False)

    def __str__(self) -> str:
        return f"{self.dimension.name} {self.value}"


class ValueFinder:
    """Looks in the nearest dimensions first, and goes on through all of them only while a word is unexplained."""

    def __init__(
        self,
        sentence: Sentence,
        named: Sequence[Mention["Dimension"]],
        fetch: Fetch,
        synonyms: Callable[[str], Sequence[str]],
    ) -> None:
        self.seen: list[Found] = []
        self._sentence = sentence
        self._named = named
        self._fetch = fetch
        self._synonyms = synonyms
        self._listed: set[Dimension] = set()
        self._mentions: list[Mention[Found]] = []
        self._chosen: dict[Span, list[Found]] = {}

    def find(self, dimensions: Sequence["Dimension"]) -> None:
        """Claim the values that are written out in full."""
        hinted = [each for phrase in self._sentence.phrases() for each in self.hints(phrase)]
        allowed = sorted((each for each in dimensions if not each.pii), key=lambda each: len(each.joins))
        first = [each for each in allowed if each in hinted]
        others = [each for each in allowed if each not in hinted]
        batches = [others[at : at + DIMENSIONS_AT_ONCE] for at in range(0, len(others), DIMENSIONS_AT_ONCE)]
        crowded: list[Dimension] = []
        for batch in (first, *batches):
            if self._sentence.unexplained():
                crowded += [each for each in batch if self._look(each, None) >= MAX_VALUES]
                self._match()
        searches = [(each, phrase) for phrase in self._sentence.phrases() for each in crowded]
        for dimension, phrase in searches[:MAX_SEARCHES]:
            self._look(dimension, max(re.split("[ _]", self._sentence.quote(phrase)), key=len))
        if searches:
            self._match()
        self._match_beside_names()

    def guess(self, phrases: Sequence[Span]) -> None:
        """Claim phrases that are a part of a value ("Delta" for "Delta Air Lines") or one slip away from it."""
        if not phrases:
            return
        names = self._names()
        for phrase in phrases:
            said = terms_of(self._sentence[phrase])
            hinted = self.hints(phrase)
            holders = [
                found
                for found, terms in names.terms
                if said and _contains(terms, said) and (len("".join(said)) > 1 or found.dimension in hinted)
            ]
            # The "first" of "first-time" is a part of that word, and of no value.
            if holders and not re.match("-[a-z]", self._sentence.after(phrase)):
                self._keep(Mention(phrase, tuple(dict.fromkeys(holders)), Fit.PARTIAL))
        for mention in names.find_misspelt(self._sentence):
            if any(mention.span.overlaps(phrase) for phrase in phrases):
                self._keep(mention)

    def hints(self, span: Span) -> list["Dimension"]:
        """The dimensions named right beside a span, as in "channel = organic" or "the organic channel"."""
        return [
            dimension
            for mention in self._named
            if self._is_beside(mention.span, span) or span.holds(mention.span)
            for dimension in mention.things
        ]

    def without_value(self) -> list[Mention["Dimension"]]:
        """The mentions of dimensions that are not a part of a value's, as "channel" is in "the organic channel"."""
        taken = [*map(self._with_its_name, self._mentions)]
        return [mention for mention in self._named if not any(span.overlaps(mention.span) for span in taken)]

    def claim_actions(self) -> None:
        """A value that names an impact's action is no filter: a campaign, or the "iOS" of "the new iOS layout".

        Memory then knows who got it. Where the question gives the days, memory may not have the action at all.
        """
        sentence = self._sentence
        for mention in [*self._mentions]:
            span, names = mention.span, [bare_name(each.dimension) for each in mention.things]
            is_an_action = all(map(vocabulary.pattern("<action>").search, names))
            is_inflected = mention.fit == Fit.INFLECTED and any(
                not sentence.between(span, each).strip() for each in sentence.phrases()
            )
            is_who_got_it = (
                sentence.claimed("time")
                or sentence.is_marked(span, "recipient", METRIC)
                or not (sentence.phrases() or sentence.claimed("action"))
            )
            if is_an_action or is_inflected or not is_who_got_it:
                self._mentions.remove(mention)
                sentence.claim(span, "action")

    def dimensions_named(self) -> dict[Span, list[str]]:
        return {
            each.span: [found.dimension.name for found in self._chosen.get(each.span, ())] for each in self._mentions
        }

    def filters(self) -> list[Filter]:
        # "except the device iOS" and 「iOS端末以外」 reach past the dimension's name.
        mentions = {self._with_its_name(mention): mention for mention in self._mentions}
        suspects = claim_suspects(self._sentence, mentions)
        dropped = suspects | replaced(
            self._sentence, {span: {each.dimension for each in mention.things} for span, mention in mentions.items()}
        )
        mentions = {span: mention for span, mention in mentions.items() if span not in dropped}
        excluded = left_out(self._sentence, mentions)
        # In "device is not iOS or Android" the word that excludes stands after the name.
        inner = left_out(self._sentence, (mention.span for mention in mentions.values()))
        excluded |= {span for span, mention in mentions.items() if mention.span in inner}
        chosen: dict[tuple[str, bool], dict[Value, Span]] = {}
        for group in lists(self._sentence, mentions):
            for span in group:
                self._chosen[mentions[span].span] = self._choose(mentions[span], [mentions[each] for each in group])
                for found in self._chosen[mentions[span].span]:
                    chosen.setdefault((found.dimension.name, span in excluded), {})[found.value] = span
        for (_, out), values in chosen.items():
            if not out and (rivals := apart(self._sentence, set(values.values()))):
                raise self._sentence.one_of("one_segment", rivals)
        return [Filter(dimension=name, values=tuple(values), excluded=out) for (name, out), values in chosen.items()]

    def _look(self, dimension: "Dimension", like: str | None) -> int:
        rows = self._fetch(dimension, like)
        self._listed.add(dimension)
        self.seen += [Found(dimension, value, size) for value, size in rows if value is not None]
        return len(rows)

    def _names(self) -> Names[Found]:
        return Names(
            ((found, name) for found in self.seen for name in _names_of(found)),
            ((found, name) for found in self.seen for name in self._synonyms(str(found.value))[1:]),
        )

    def _match(self) -> None:
        """Match afresh: a value seen since may hold an earlier one, as "Addison (Red Line)" holds "Red"."""
        self._sentence.release(*(mention.span for mention in self._mentions))
        self._mentions.clear()
        unexplained = self._sentence.unexplained()
        mentions = self._names().find(self._sentence, self._open_words())
        for mention in longest(each for each in mentions if any(map(each.span.overlaps, unexplained))):
            self._keep(mention)

    def _match_beside_names(self) -> None:
        """Beside its dimension's name any word may be a value: "the monthly plan", "priority high"."""
        for name in self.without_value():
            if asks_for_breakdown(self._sentence, [name.span]) or self._sentence.comes_after(name.span, "list"):
                continue
            for dimension in name.things:
                if not dimension.pii and dimension not in self._listed and dimension.kind != "entity":
                    self._look(dimension, None)
            for mention in longest(self._names().find(self._sentence, self._open_words())):
                is_longer = mention.span.holds(name.span) and mention.span != name.span
                is_near = is_longer or self._is_beside(mention.span, name.span)
                if is_near and any(each.dimension in name.things for each in mention.things):
                    self._keep(mention)

    def _open_words(self) -> list[Span]:
        """A value may take in words that looked like something else, as "Black Friday sale" does."""
        fixed = self._sentence.claimed("metric", "area", "value", "how_many")
        return [word for word in self._sentence.words if not any(span.holds(word) for span in fixed)]

    def _keep(self, mention: Mention[Found]) -> None:
        self._mentions.append(mention)
        self._sentence.claim(mention.span, "value")

    def _choose(self, mention: Mention[Found], listed: Sequence[Mention[Found]]) -> list[Found]:
        """One value, or the spellings of one value in one dimension ("iOS" and "ios")."""
        options = list(mention.things)
        hinted = [dimension for each in listed for dimension in self.hints(each.span)]
        shared = set.intersection(*({found.dimension for found in each.things} for each in listed))
        largest = max(found.size for found in options)
        for keeps in (
            lambda found: found.dimension in hinted,
            lambda found: self._plays_its_role(found.dimension, cover([each.span for each in listed])),
            lambda found: found.dimension in shared,
            lambda found: mention.fit == Fit.PARTIAL or found.size * _DOMINANCE >= largest,
        ):
            options = list(filter(keeps, options)) or options
        if len({bare_name(found.dimension) for found in options}) == 1:
            options = [found for found in options if found.dimension in nearest([each.dimension for each in options])]
        if len({(found.dimension, "".join(split(str(found.value)))) for found in options}) > 1:
            labels = labelled(self._sentence, [*dict.fromkeys(found.dimension for found in options)])
            choices = {str(found): f"{labels[found.dimension.name]} {found.value}" for found in options[:MAX_CHOICES]}
            raise self._sentence.unclear("several_values", mention.span, choices)
        return options

    def _plays_its_role(self, dimension: "Dimension", span: Span) -> bool:
        """ "From JFK" is an origin and "to JFK" a destination."""
        before, after = self._sentence.before(span).rstrip(), self._sentence.after(span).lstrip()
        return any(
            before.endswith(f" {word}") or (after.startswith(word) and not word.isascii())
            for roles in vocabulary.sections("roles")
            for role, words in roles.items()
            if set(terms_of(role)) <= set(terms_of(bare_name(dimension)))
            for word in words
        )

    def _is_beside(self, one: Span, other: Span) -> bool:
        gap = self._sentence.between(one, other)
        return not one.overlaps(other) and bool(vocabulary.pattern("[ \"'「」]*(?:<equals>[ \"'「]*)?").fullmatch(gap))

    def _with_its_name(self, value: Mention[Found]) -> Span:
        own = {found.dimension for found in value.things}
        names = [each.span for each in self._named if own.intersection(each.things)]
        return cover([value.span, *(name for name in names if self._is_beside(name, value.span))])


def _names_of(found: Found) -> list[str]:
    """ "New users" names the value true of `is_new`."""
    return [str(found.value), bare_name(found.dimension)] if found.value is True else [str(found.value)]


def _contains(terms: tuple[str, ...], part: tuple[str, ...]) -> bool:
    return any(terms[at : at + len(part)] == part for at in range(len(terms)))
