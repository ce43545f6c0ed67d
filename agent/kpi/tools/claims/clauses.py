"""A sentence cut into clauses, each with at most one number and with the names that stand in it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import pairwise

from kpi.tools.claims.cues import cue, ends_with, has, starts_with
from kpi.tools.claims.layout import Span, plain
from kpi.tools.claims.vocabulary import METRIC, PERIOD, Term, Vocabulary
from kpi.tools.figures import Numeral

CITATION = re.compile(r"[\[(]e\d+[^\])\n]*[\])](?:[ ,]*\[e\d+[^\]\n]*\])*", re.ASCII)
JAPANESE = re.compile(r"[ぁ-ヿ㐀-鿿]")


@dataclass
class Clause:
    start: int
    end: int
    part: int
    """It goes up at each word, such as "but", after which the subject may be another."""
    is_versus: bool = False
    numeral: Numeral | None = None
    terms: list[Term] = field(default_factory=list)


class MaskedText:
    """Forms of one text with the same offsets, in which no word is found inside a number, a citation or a name.

    `text` has zeros for each number and spaces for each citation. `nameless` also has x's for each name, and `moves`
    has spaces too for the likes of "add up", which give no direction.
    """

    def __init__(self, text: str, numerals: Sequence[Numeral], vocabulary: Vocabulary) -> None:
        self.source, self.plain, self._numerals, self.vocabulary = text, plain(text), numerals, vocabulary
        numbers = [(each.start, each.end) for each in numerals]
        self.text = _blanked(
            _blanked(self.plain, (each.span() for each in CITATION.finditer(self.plain)), " "), numbers, "0"
        )
        without_numbers, lines = _blanked(self.text, numbers, "|"), re.finditer(r".+", self.text)
        self._terms = [term for line in lines for term in _terms(vocabulary, self.text, without_numbers, line.span())]
        self.nameless = _blanked(self.text, ((each.start, each.end) for each in self._terms), "x")
        self.moves = cue("direction.none").sub(lambda found: " " * len(found[0]), self.nameless)

    def about(self, places: Sequence[Numeral]) -> "MaskedText":
        """The same text, to be read for these places instead of for its numbers."""
        other = copy(self)
        other._numerals = sorted(places, key=lambda each: each.start)
        return other

    def terms_in(self, span: Span) -> list[Term]:
        return [each for each in self._terms if span[0] <= each.start < span[1]]

    def numerals_in(self, span: Span) -> list[Numeral]:
        return [each for each in self._numerals if span[0] <= each.start < span[1]]

    def clauses(self, span: Span, numerals: Sequence[Numeral]) -> list[Clause]:
        text, terms = self.nameless, self.terms_in(span)
        cuts = {
            m.start(): kind for kind in ("pause", "turn", "versus") for m in cue(f"clause.{kind}").finditer(text, *span)
        }
        for match in cue("clause.versus").finditer(text, *span):
            cuts = {at: kind for at, kind in cuts.items() if not match.start() < at < match.end()}
        for each in numerals:
            cuts |= self._cuts_around(each, span, terms, cuts)
        for first, second in pairwise(numerals):
            if not any(first.start < cut <= second.start for cut in cuts):
                cuts[second.start] = "pause"
        clauses: list[Clause] = []
        part, is_versus = 0, False
        for start, end in pairwise(sorted({*span, *cuts})):
            kind = cuts.get(start)
            part += kind == "turn"
            # "Against iOS's rate (14%)" is still the comparison, and so is "against an expected: 14%".
            is_versus = kind == "versus" or (is_versus and text[start] in "(:" and not clauses[-1].numeral)
            numeral = next((each for each in numerals if start <= each.start < end), None)
            own = [each for each in terms if start <= each.start < end]
            is_from = numeral and starts_with("role.from_after", text[numeral.end : span[1]])
            clauses.append(Clause(start, end, part, is_versus or bool(is_from), numeral, own))
        _join_brackets(clauses, text)
        return clauses

    def _cuts_around(self, numeral: Numeral, span: Span, terms: Sequence[Term], cuts: dict[int, str]) -> dict[int, str]:
        """Those that no word marks: before "from 17%", between two numbers, and after a number in Japanese."""
        text, found = self.nameless, {}
        previous = max((each.end for each in self.numerals_in(span) if each.start < numeral.start), default=span[0])
        lead = [each for each in terms if previous <= each.start < numeral.start]
        owner = next((each for each in lead if starts_with("term.owns", text[each.end : numeral.start])), None)
        stop = owner.start if owner else numeral.start
        if since := cue("role.from", after=r"[\s~]*$").search(text, previous, stop):
            found[since.start()] = "versus"
        elif previous > span[0] and not any(previous <= cut <= numeral.start for cut in cuts):
            found[stop] = "pause"
        if JAPANESE.search(text, numeral.end, min(numeral.end + 3, span[1])):
            counted = next((each for each in terms if each.start >= numeral.end and each.facet == METRIC), None)
            is_attached = counted and cue("term.attached").fullmatch(text, numeral.end, counted.start)
            counter = re.compile(r"[件人回円名]?").match(text, numeral.end)
            assert counter
            found[counted.end if counted and is_attached else counter.end()] = "pause"
        return {at: kind for at, kind in found.items() if at < span[1] and (at not in cuts or kind == "versus")}

    def paired(self, span: Span, numerals: Sequence[Numeral]) -> dict[Numeral, list[Term]]:
        """In "iOS and Android had 3 and 4", each number goes with the name in its own place of the list."""
        by_facet: dict[str, list[Term]] = defaultdict(list)
        for term in self.terms_in(span):
            by_facet[term.facet] += [] if term.is_weak else [term]
        found: dict[Numeral, list[Term]] = defaultdict(list)
        for numeral in numerals:
            if link := cue("term.predicate").match(self.nameless, numeral.end):
                found[numeral] += [each for each in self.terms_in(span) if each.start == link.end()]
        for numbers in self.lists([(each.start, each.end) for each in numerals]):
            for terms in by_facet.values():
                for names in self.lists([(each.start, each.end) for each in terms]):
                    for number, name in zip(numbers, names, strict=True) if len(names) == len(numbers) else ():
                        found[numerals[number]].append(replace(terms[name], is_versus=False))
        return found

    def lists(self, spans: Sequence[Span]) -> list[list[int]]:
        joint = cue("clause.list", r"[\s件人回円名]*", r"\s*(?:the |on |in |for )?")
        runs: list[list[int]] = []
        for index, span in enumerate(spans):
            if index and joint.fullmatch(self.text, spans[index - 1][1], span[0]):
                runs[-1].append(index)
            else:
                runs.append([index])
        return [each for each in runs if len(each) > 1]


def _terms(vocabulary: Vocabulary, text: str, without_numbers: str, span: Span) -> Iterator[Term]:
    for term in vocabulary.terms(without_numbers[slice(*span)]):
        start, end = term.start + span[0], term.end + span[0]
        is_since = term.facet == PERIOD and ends_with("term.since", text[span[0] : start])
        is_since |= term.facet != METRIC and ends_with("term.against", text[span[0] : start])
        is_since |= term.facet == PERIOD and has("period.change", term.text)
        is_compared = term.facet != METRIC and starts_with("term.compared", text[end : span[1]])
        is_from = term.facet == PERIOD and text.startswith("から", end) and not (term.days and term.days.is_one_day)
        yield replace(term, start=start, end=end, is_versus=is_since or is_compared or is_from)


def _blanked(text: str, spans: Iterable[Span], filler: str) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = filler * (end - start)
    return "".join(characters)


def _join_brackets(clauses: list[Clause], text: str) -> None:
    """The names in "14% (iOS)" belong to the number before them."""
    for left, right in pairwise(clauses):
        if (
            left.numeral
            and not right.numeral
            and text[right.start] == "("
            and text[right.end : right.end + 1] in (")", ",", "、")
            and not text[left.numeral.end : right.start].strip(" 件人回円名")
        ):
            left.terms += right.terms
            right.terms = []
