"""What a text claims of each of its numbers: the metric, segment, period, role, direction and source.

A number takes each of these from its own clause if it can, then from the rest of its sentence, then from what the
sentence stands under, and last from earlier sentences.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from kpi.language import language_of
from kpi.tools.claims.clauses import CITATION, JAPANESE, Clause, MaskedText
from kpi.tools.claims.cues import cue, ends_with, has, starts_with
from kpi.tools.claims.layout import Passage, Span, passages, plain
from kpi.tools.claims.vocabulary import METRIC, PERIOD, Term
from kpi.tools.figures import Numeral, in_unit_of

_SOURCE_LINE = re.compile(r"\n\n.{1,30}$", re.MULTILINE)
_HEDGE = re.compile(r"(?:\b(?:about|around|roughly|nearly|almost|approximately|just|only) |約|およそ|~)\s*$")
_QUALIFIER_LENGTH = 12


class Reach(IntEnum):
    """How surely some words are about a number."""

    EARLIER = 0
    NEARBY = 1
    OWN = 2


@dataclass(frozen=True)
class Said:
    terms: tuple[Term, ...]
    reach: Reach


@dataclass(frozen=True)
class Claim:
    numeral: Numeral
    passage: Passage
    said: dict[str, Said]
    """By facet."""
    versus: tuple[Term, ...]
    """What the sentence compares with."""
    named: frozenset[str]
    """Every value that the question and the text name."""
    before: str
    after: str
    """With `before`: the words between it and its neighbours."""
    clause: str
    sentence: str
    """These two include the headers of a table's cell."""
    paragraph: str
    """With what it stands under."""
    is_versus: bool
    """Whether it is the number compared with, as in "from 17.1%"."""
    names_in_sentence: tuple[Term, ...]
    names_in_reach: tuple[Term, ...]
    """Those of its sentence, of what that stands under, of the text before it and of the question."""
    direction: int
    is_amount_moved: bool
    """Whether a word of direction stands directly beside it, as in "fell 4%"."""
    citations: tuple[str, ...]
    is_last_before_citation: bool
    has_unknown_subject: bool
    """Whether its clause has a noun that is no known name, as in "48 people"."""

    @property
    def lead(self) -> str:
        """The words before it, without those that still belong to the number before."""
        is_first = self.sentence.startswith(self.before)
        return self.before if is_first else re.split("[,;、]", self.before, maxsplit=1)[-1]

    def words_around(self, name: Term) -> str:
        """A name in its sentence, with the few words before it that may narrow it."""
        at = name.start - self.passage.span[0]
        before = re.split("[,;、0]", self.sentence[max(at - _QUALIFIER_LENGTH, 0) : at])[-1]
        return before + name.text if name in self.names_in_sentence else ""

    def words_after(self, name: Term) -> str:
        return self.sentence[name.end - self.passage.span[0] :]

    @property
    def periods_in_sentence(self) -> list[Term]:
        return [each for each in self.names_in_sentence if each.days]

    @property
    def is_from(self) -> bool:
        """Whether it is where a movement began."""
        return ends_with("role.from", self.before) or starts_with("role.start_after", self.after)

    @property
    def is_japanese(self) -> bool:
        return language_of(self.sentence) == "ja"


def claims_in(masked: MaskedText, question: str) -> Iterator[Claim]:
    reader = _Reader(masked)
    earlier, previous = [masked.vocabulary.terms(plain(question))], None
    for passage in passages(masked.source):
        if previous and (previous.line != passage.line or passage.header):
            earlier = [[term for terms in earlier for term in terms]]
        yield from reader.claims(passage, earlier)
        earlier, previous = [masked.terms_in(passage.span), *earlier], passage


class _Reader:
    def __init__(self, masked: MaskedText) -> None:
        self._masked, self._read, self._text = masked, masked.plain, masked.text
        self._moves = masked.moves

    def claims(self, passage: Passage, earlier: Sequence[Sequence[Term]]) -> Iterator[Claim]:
        numerals = self._masked.numerals_in(passage.span)
        if not numerals:
            return
        clauses = self._masked.clauses(passage.span, numerals)
        paired = self._masked.paired(passage.span, numerals)
        labels = [each for each in (passage.header, *passage.row) if each and not self._masked.numerals_in(each)]
        label = " ".join(self._text[slice(*each)] for each in labels)
        in_labels = [term for each in labels for term in self._label_terms(each)]
        seen = [
            *self._masked.terms_in(passage.line if passage.header else passage.span),
            *(t for ts in earlier for t in ts),
        ]
        to_come = self._masked.terms_in((passage.span[1], len(self._text)))
        named = frozenset(name for term in (*seen, *to_come) if not term.is_negated for name in term.names)
        for index, numeral in enumerate(numerals):
            at = next(at for at, each in enumerate(clauses) if each.numeral is numeral)
            clause = clauses[at]
            start = numerals[index - 1].end if index else passage.span[0]
            end = numerals[index + 1].start if index + 1 < len(numerals) else passage.span[1]
            before, after = _HEDGE.sub("", self._text[start : numeral.start]), self._text[numeral.end : end]
            sources = [
                (paired.get(numeral, []), Reach.OWN),
                *self._in_sentence(clauses, at),
                (in_labels, Reach.OWN),
                *self._outside(passage, earlier),
            ]
            direction, is_amount = self._direction(clauses, at, start, end)
            citations, is_last = self._citations(passage, numeral, end)
            yield Claim(
                numeral=in_unit_of(numeral, self._read[slice(*passage.header)]) if passage.header else numeral,
                passage=passage,
                said=_nearest(sources, is_versus=clause.is_versus),
                versus=tuple(self._versus(clauses, at, in_labels)),
                named=named,
                before=before,
                after=after,
                clause=f"{self._text[clause.start : max(clause.end, self._clause_end(clauses, at))]} {label}",
                sentence=f"{self._text[slice(*passage.span)]} {label}",
                paragraph=" ".join(self._text[slice(*each)] for each in (*passage.under, *labels, passage.line)),
                is_versus=clause.is_versus,
                names_in_sentence=tuple(self._masked.terms_in(passage.span)),
                names_in_reach=tuple(seen),
                direction=direction or _direction_of(label),
                is_amount_moved=is_amount,
                citations=citations,
                is_last_before_citation=is_last,
                has_unknown_subject=self._has_unknown_subject(numeral, clauses[max(at - 1, 0)].start),
            )

    def _has_unknown_subject(self, numeral: Numeral, start: int) -> bool:
        if numeral.start == numeral.end:
            return False
        before, after = self._moves[start : numeral.start], self._moves[numeral.end : numeral.end + 30]
        return bool(cue("term.noun_after", before="^").search(after)) or has("term.noun_before", before)

    def _label_terms(self, span: Span) -> list[Term]:
        versus = cue("clause.versus").search(self._text, *span)
        cut = versus.start() if versus else span[1]
        return [replace(each, is_versus=True) if each.start > cut else each for each in self._masked.terms_in(span)]

    def _in_sentence(self, clauses: Sequence[Clause], at: int) -> Iterator[tuple[Sequence[Term], Reach]]:
        own = clauses[at]
        yield [*own.terms, *self._metric_of_whole(clauses, at)], Reach.OWN
        yield self._compared_before(clauses, at), Reach.OWN
        later = [each for each in clauses[at + 1 :] if each.part == own.part]
        if own.is_versus and later:
            # In "from 17% to 14% on iOS" the segment is that of both numbers, and the period only of the second.
            second = next((each for each in later if each.numeral), None)
            if second and ends_with("role.to", self._text[: second.numeral.start if second.numeral else 0]):
                yield [each for each in second.terms if each.facet != PERIOD], Reach.OWN
        has_subject = any(not each.is_weak and each.facet != PERIOD for each in own.terms)
        reach = Reach.OWN
        for index in reversed(range(at)):
            clause = clauses[index]
            if clause.numeral and has_subject:
                reach = Reach.NEARBY
            terms = [each for each in clause.terms if each.facet == METRIC or not clause.is_versus]
            if not clause.numeral:
                terms += self._listed_before(clauses, index)
            if own.is_versus or (clause.numeral and self._is_result_of_move(own)):
                terms = [each for each in terms if each.facet != PERIOD]
            if clause.part == own.part:
                yield terms, reach
            else:
                carried = (METRIC,) if clause.numeral else (METRIC, PERIOD)
                yield [each for each in terms if each.facet in carried], Reach.NEARBY
                yield terms, Reach.EARLIER
        for clause in later:
            if clause.is_versus:
                yield [each for each in clause.terms if each.facet == METRIC], Reach.NEARBY
            else:
                shared = (METRIC,) if own.is_versus else (METRIC, PERIOD)
                is_tail = not clause.numeral and self._text[clause.start] == ")"
                is_level = clause.numeral and ends_with("role.to", self._text[: clause.numeral.start])
                yield [each for each in clause.terms if each.facet in shared or is_tail or is_level], Reach.NEARBY

    def _metric_of_whole(self, clauses: Sequence[Clause], at: int) -> list[Term]:
        """In "159 of the 233 conversions", both numbers count conversions."""
        part, whole = clauses[at].numeral, next((each for each in clauses[at + 1 :] if each.numeral), None)
        if not (part and whole and whole.numeral):
            return []
        is_of = cue("role.whole").fullmatch(self._text[part.end : whole.numeral.start].strip())
        return [each for each in whole.terms if is_of and each.facet == METRIC]

    def _compared_before(self, clauses: Sequence[Clause], at: int) -> list[Term]:
        """What the last number is of in "A trails B: 3 vs 4" and in "lower than in May, when it was 4"."""
        own = clauses[at]
        bare = next((each for each in reversed(clauses[:at]) if each.is_versus and each.terms), None)
        if not bare or bare.numeral:
            return []
        is_next = not any(each.numeral or each.terms for each in clauses[:at] if each.start > bare.start)
        is_about_it = (
            is_next
            and own.numeral
            and starts_with("clause.relative", self._text[bare.end : own.end])
            and bare.start > clauses[0].start
        )
        is_second = (
            own.is_versus
            and not is_next
            and not ends_with("role.from", self._text[: own.numeral.start if own.numeral else 0])
        )
        return (
            [replace(each, is_versus=False) for each in bare.terms if each.facet != METRIC]
            if is_about_it or is_second
            else []
        )

    def _listed_before(self, clauses: Sequence[Clause], index: int) -> list[Term]:
        """The names that "and" or a comma joins to the first of this clause."""
        return self._list_ending_in(clauses[index].terms[0], clauses) if clauses[index].terms else []

    def _list_ending_in(self, last: Term, clauses: Sequence[Clause]) -> list[Term]:
        terms = [
            t
            for each in clauses
            if not each.numeral
            for t in each.terms
            if t.facet == last.facet and t.start < last.start
        ]
        runs = self._masked.lists([(each.start, each.end) for each in (*terms, last)])
        return [terms[at] for run in runs if run[-1] == len(terms) for at in run[:-1]]

    def _is_result_of_move(self, clause: Clause) -> bool:
        assert clause.numeral
        before, after = self._text[: clause.numeral.start], self._text[clause.numeral.end :]
        return ends_with("role.to", before) or starts_with("role.to_after", after)

    def _outside(self, passage: Passage, earlier: Sequence[Sequence[Term]]) -> Iterator[tuple[Sequence[Term], Reach]]:
        in_line = earlier[:-1] if not passage.header else []
        goes_on = starts_with("term.pronoun", self._text[slice(*passage.span)])
        for index, terms in enumerate(in_line):
            yield _unranked(terms), Reach.NEARBY if goes_on and not index else Reach.EARLIER
        for span in passage.under:
            yield (
                _unranked(self._masked.terms_in(span)),
                Reach.EARLIER if self._masked.numerals_in(span) else Reach.NEARBY,
            )
        yield _unranked(earlier[-1]), Reach.EARLIER
        # As in "It is 14%. That is iOS's CVR for May", where what follows has no number of its own.
        rest = passage.span[1], passage.line[1]
        if not any(each.facet == METRIC for each in self._masked.terms_in(passage.span)) and not passage.header:
            terms = [] if self._masked.numerals_in(rest) else self._masked.terms_in(rest)
            yield _unranked(terms), Reach.EARLIER

    def _versus(self, clauses: Sequence[Clause], at: int, in_labels: Sequence[Term]) -> Iterator[Term]:
        """Those of its own comparison, which ends where another subject or another amount begins."""
        yield from (each for each in in_labels if each.is_versus)
        yield from (each for each in clauses[at].terms if each.facet == PERIOD and each.names)
        for step in (1, -1):
            for clause in clauses[at::step]:
                if clause.part != clauses[at].part or (
                    clause.numeral and clause is not clauses[at] and not clause.is_versus
                ):
                    break
                yield from (t for t in clause.terms if t.facet != METRIC and (t.is_versus or clause.is_versus))

    def _clause_end(self, clauses: Sequence[Clause], at: int) -> int:
        """Japanese puts its verb after the number, where the clause has already been cut."""
        following = clauses[at + 1] if at + 1 < len(clauses) else None
        is_predicate = following and not following.numeral and JAPANESE.match(self._text, following.start)
        return following.end if following and is_predicate and self._text[following.start] != "、" else 0

    def _direction(self, clauses: Sequence[Clause], at: int, start: int, end: int) -> tuple[int, bool]:
        clause, text = clauses[at], self._moves
        numeral = clause.numeral
        assert numeral
        before, after = _HEDGE.sub("", text[start : numeral.start]), text[numeral.end : end]
        before = cue("direction.by", after=r"\s*$").sub("", before)
        after = cue("direction.link", before="^").sub("", after) if JAPANESE.match(after) else after
        for name, sign in (("direction.up", 1), ("direction.down", -1)):
            is_after = starts_with(name, after) and not (clause.is_versus or self._is_result_of_move(clause))
            if is_after or (ends_with(name, before) and not JAPANESE.search(before[-2:])):
                is_level = not is_after and ends_with("direction.level", before)
                return sign, not is_level and not (
                    is_after and starts_with("direction.level", after) and "at" in before.split()[-1:]
                )
        same = [each for each in clauses if each.part == clause.part]
        if JAPANESE.search(text, same[0].start, same[-1].end):
            rest = text[numeral.end : same[-1].end].partition("、")[0]
            return _direction_of(rest, first=True) or (
                0 if rest.strip(" )。") and not clause.is_versus else _direction_of(text[same[0].start : numeral.start])
            ), False
        own = _direction_of(text[clause.start : clause.end])
        for each in reversed(same[: same.index(clause) + 1]):
            own = own or _direction_of(text[each.start : each.end])
            if own or any(term.facet == METRIC and not term.is_weak for term in each.terms):
                break
        return own, False

    def _block_end(self, passage: Passage) -> int:
        end = self._read.find("\n\n", passage.line[1])
        return end if end >= 0 else len(self._read)

    def _citations(self, passage: Passage, numeral: Numeral, next_numeral: int) -> tuple[tuple[str, ...], bool]:
        """The first after it, in its sentence or its table's row, or else that of its source line or lead-in."""
        found = CITATION.search(self._read, numeral.end, (passage.line if passage.header else passage.span)[1])
        if not found and passage.header:
            found = CITATION.search(self._read, *passage.line) or CITATION.search(self._read, *passage.header)
        if not found and (source := _SOURCE_LINE.match(self._read, self._block_end(passage))):
            found = None if self._masked.numerals_in(source.span()) else CITATION.search(self._read, *source.span())
        for above in passage.under:
            found = found or (None if self._masked.numerals_in(above) else CITATION.search(self._read, *above))
        is_last = bool(found and numeral.end <= found.start() <= next_numeral)
        return tuple(re.findall(r"\be\d+", found[0])) if found else (), is_last


def _unranked(terms: Iterable[Term]) -> list[Term]:
    """Outside its own sentence, either side of a comparison may be what a number is of."""
    return [replace(each, is_versus=False) for each in terms]


def _nearest(sources: Iterable[tuple[Sequence[Term], Reach]], *, is_versus: bool) -> dict[str, Said]:
    found: dict[str, Said] = {}
    weak: dict[str, list[Term]] = defaultdict(list)
    for index, (terms, reach) in enumerate(sources):
        # The first two are its own: its place in a list, and its clause. The third is what it is compared as.
        usable = [each for each in terms if not each.is_versus or (is_versus and index < 2)]
        for facet in {each.facet for each in usable} - found.keys():
            own = [each for each in usable if each.facet == facet]
            if facet == PERIOD and is_versus and index > 2 and reach < Reach.OWN and not _spans_a_change(own, reach):
                continue
            if all(each.is_weak for each in own):
                weak[facet] += own if reach == Reach.OWN else []
            else:
                found[facet] = Said((*own, *weak[facet]), reach)
    if weak[METRIC]:
        found.setdefault(METRIC, Said(tuple(weak[METRIC]), Reach.NEARBY))
    return found


def _spans_a_change(periods: Sequence[Term], reach: Reach) -> bool:
    """A heading that names two periods names that of the number compared with too."""
    return reach == Reach.NEARBY and len({each.days for each in periods if each.days}) > 1


def _direction_of(text: str, *, first: bool = False) -> int:
    """That of the last word of direction, or the first."""
    found = sorted(
        (m.start(), sign) for name, sign in (("up", 1), ("down", -1)) for m in cue(f"direction.{name}").finditer(text)
    )
    return found[0 if first else -1][1] if found else 0


def is_said_of_the_whole(claim: Claim) -> bool:
    """As in "overall", "in total" and "48 of the 965"."""
    is_whole = ends_with("role.whole", claim.before) or starts_with("role.whole_after", claim.after)
    return is_whole or has("term.overall", claim.clause) or has("term.total", claim.clause)
