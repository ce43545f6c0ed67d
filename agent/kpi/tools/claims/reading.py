"""What a text claims of each of its numbers: the metric, segment, period, role, direction and source.

A sentence is cut into clauses with at most one number each. A number takes each of these from its own clause if it
can, then from the rest of its sentence, then from what the sentence stands under, and last from earlier sentences.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import pairwise

from kpi.language import language_of
from kpi.tools.claims.cues import cue, ends_with, has, starts_with
from kpi.tools.claims.layout import Passage, Span, passages, plain
from kpi.tools.claims.vocabulary import METRIC, PERIOD, Term, Vocabulary
from kpi.tools.figures import Numeral, in_unit_of

_CITATION = re.compile(r"[\[(]e\d+[^\])]*[\])](?:[ ,]*\[e\d+[^\]]*\])*", re.ASCII)
_SOURCE_LINE = re.compile(r"\n\n.{1,30}$", re.MULTILINE)
_JAPANESE = re.compile(r"[ぁ-ヿ㐀-鿿]")
_HEDGE = re.compile(r"(?:\b(?:about|around|roughly|nearly|almost|approximately|just|only) |約|およそ|~)\s*$")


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
    """Every value that the question, the text so far and the sentence name."""
    before: str
    after: str
    """With `before`: the words between it and its neighbours."""
    clause: str
    sentence: str
    """These two include the headers of a table's cell."""
    is_versus: bool
    """Whether it is the number compared with, as in "from 17.1%"."""
    periods_in_sentence: tuple[Term, ...]
    direction: int
    is_amount_moved: bool
    """Whether a word of direction stands directly beside it, as in "fell 4%"."""
    citations: tuple[str, ...]
    is_last_before_citation: bool
    has_unknown_subject: bool
    """Whether its clause has a noun that is no known name, as in "48 people"."""

    @property
    def is_from(self) -> bool:
        """Whether it is where a movement began."""
        return ends_with("role.from", self.before) or starts_with("role.start_after", self.after)

    @property
    def is_japanese(self) -> bool:
        return language_of(self.sentence) == "ja"


@dataclass
class _Clause:
    start: int
    end: int
    part: int
    """It goes up at each word, such as "but", after which the subject may be another."""
    is_versus: bool = False
    numeral: Numeral | None = None
    terms: list[Term] = field(default_factory=list)


def claims_in(text: str, numerals: Sequence[Numeral], vocabulary: Vocabulary, question: str = "") -> Iterator[Claim]:
    read = plain(text)
    masked = _blanked(read, ((each.start, each.end) for each in numerals), "0")
    masked = _blanked(masked, (each.span() for each in _CITATION.finditer(read)), " ")
    without_numbers = _blanked(masked, ((each.start, each.end) for each in numerals), "|")
    lines = (each.span() for each in re.finditer(r".+", masked))
    every = [term for line in lines for term in _terms(vocabulary, masked, without_numbers, line)]
    reader = _Reader(read, masked, numerals, every)
    earlier, previous = [vocabulary.terms(plain(question))], None
    for passage in passages(text):
        if previous and (previous.line != passage.line or passage.header):
            earlier = [[term for terms in earlier for term in terms]]
        yield from reader.claims(passage, earlier)
        earlier, previous = [reader.terms_in(passage.span), *earlier], passage


def _terms(vocabulary: Vocabulary, text: str, without_numbers: str, span: Span) -> Iterator[Term]:
    for term in vocabulary.terms(without_numbers[slice(*span)]):
        start, end = term.start + span[0], term.end + span[0]
        is_since = term.facet == PERIOD and ends_with("term.since", text[span[0] : start])
        is_compared = term.facet != METRIC and starts_with("term.compared", text[end : span[1]])
        is_from = term.facet == PERIOD and text.startswith("から", end) and not (term.days and term.days.is_one_day)
        yield replace(term, start=start, end=end, is_versus=is_since or is_compared or is_from)


def _blanked(text: str, spans: Iterable[Span], filler: str) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = filler * (end - start)
    return "".join(characters)


class _Reader:
    """`text` has zeros for each number and spaces for each citation, so that no word is found inside one."""

    def __init__(self, read: str, text: str, numerals: Sequence[Numeral], terms: Sequence[Term]) -> None:
        self._read, self._text, self._numerals, self._terms = read, text, numerals, terms
        self._wordless = _blanked(text, ((each.start, each.end) for each in terms), "x")
        self._moves = cue("direction.none").sub(lambda found: " " * len(found[0]), self._wordless)

    def terms_in(self, span: Span) -> list[Term]:
        return [each for each in self._terms if span[0] <= each.start < span[1]]

    def claims(self, passage: Passage, earlier: Sequence[Sequence[Term]]) -> Iterator[Claim]:
        numerals = self._numerals_in(passage.span)
        if not numerals:
            return
        clauses = self._clauses(passage.span, numerals)
        paired = self._paired(passage.span, numerals)
        labels = [each for each in (passage.header, *passage.row) if each and not self._numerals_in(each)]
        label = " ".join(self._text[slice(*each)] for each in labels)
        in_labels = [term for each in labels for term in self._label_terms(each)]
        seen = [*self.terms_in(passage.line if passage.header else passage.span), *(t for ts in earlier for t in ts)]
        named = frozenset(name for term in seen if not term.is_negated for name in term.names)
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
                in_unit_of(numeral, self._read[slice(*passage.header)]) if passage.header else numeral,
                passage,
                _nearest(sources, is_versus=clause.is_versus),
                tuple(self._versus(clauses, at, in_labels)),
                named,
                before,
                after,
                f"{self._text[clause.start : max(clause.end, self._clause_end(clauses, at))]} {label}",
                f"{self._text[slice(*passage.span)]} {label}",
                clause.is_versus,
                tuple(each for each in self.terms_in(passage.span) if each.days),
                direction or _direction_of(label),
                is_amount,
                citations,
                is_last,
                self._has_unknown_subject(numeral, clauses[max(at - 1, 0)].start),
            )

    def _has_unknown_subject(self, numeral: Numeral, start: int) -> bool:
        before, after = self._moves[start : numeral.start], self._moves[numeral.end : numeral.end + 30]
        return bool(cue("term.noun_after", before="^").search(after)) or has("term.noun_before", before)

    def _numerals_in(self, span: Span) -> list[Numeral]:
        return [each for each in self._numerals if span[0] <= each.start < span[1]]

    def _label_terms(self, span: Span) -> list[Term]:
        versus = cue("clause.versus").search(self._text, *span)
        cut = versus.start() if versus else span[1]
        return [replace(each, is_versus=True) if each.start > cut else each for each in self.terms_in(span)]

    def _clauses(self, span: Span, numerals: Sequence[Numeral]) -> list[_Clause]:
        text, terms = self._wordless, self.terms_in(span)
        cuts = {
            m.start(): kind for kind in ("pause", "turn", "versus") for m in cue(f"clause.{kind}").finditer(text, *span)
        }
        for match in cue("clause.versus").finditer(text, *span):
            cuts = {at: kind for at, kind in cuts.items() if not match.start() < at < match.end()}
        for numeral in numerals:
            cuts |= self._cuts_around(numeral, span, terms, cuts)
        clauses, part, is_versus = [], 0, False
        for start, end in pairwise(sorted({*span, *cuts})):
            kind = cuts.get(start)
            part += kind == "turn"
            # "Against iOS's rate (14%)" is still the comparison, and so is "against an expected: 14%".
            is_versus = kind == "versus" or (is_versus and text[start] in "(:" and not clauses[-1].numeral)
            numeral = next((each for each in numerals if start <= each.start < end), None)
            own = [each for each in terms if start <= each.start < end]
            is_from = numeral and starts_with("role.from_after", text[numeral.end : span[1]])
            clauses.append(_Clause(start, end, part, is_versus or bool(is_from), numeral, own))
        _join_brackets(clauses, text)
        return clauses

    def _cuts_around(self, numeral: Numeral, span: Span, terms: Sequence[Term], cuts: dict[int, str]) -> dict[int, str]:
        """Those that no word marks: before "from 17%", between two numbers, and after a number in Japanese."""
        text, found = self._wordless, {}
        previous = max((each.end for each in self._numerals_in(span) if each.end <= numeral.start), default=span[0])
        lead = [each for each in terms if previous <= each.start < numeral.start]
        owner = next((each for each in lead if starts_with("term.owns", text[each.end : numeral.start])), None)
        stop = owner.start if owner else numeral.start
        if since := cue("role.from", after=r"[\s~]*$").search(text, previous, stop):
            found[since.start()] = "versus"
        elif previous > span[0] and not any(previous <= cut <= numeral.start for cut in cuts):
            found[stop] = "pause"
        if _JAPANESE.search(text, numeral.end, min(numeral.end + 3, span[1])):
            counted = next((each for each in terms if each.start >= numeral.end and each.facet == METRIC), None)
            is_attached = counted and cue("term.attached").fullmatch(text, numeral.end, counted.start)
            counter = re.compile(r"[件人回円名]?").match(text, numeral.end)
            assert counter
            found[counted.end if counted and is_attached else counter.end()] = "pause"
        return {at: kind for at, kind in found.items() if at < span[1] and (at not in cuts or kind == "versus")}

    def _paired(self, span: Span, numerals: Sequence[Numeral]) -> dict[Numeral, list[Term]]:
        """In "iOS and Android had 3 and 4", each number goes with the name in its own place of the list."""
        by_facet: dict[str, list[Term]] = defaultdict(list)
        for term in self.terms_in(span):
            by_facet[term.facet] += [] if term.is_weak else [term]
        found: dict[Numeral, list[Term]] = defaultdict(list)
        for numbers in self._lists([(each.start, each.end) for each in numerals]):
            for terms in by_facet.values():
                for names in self._lists([(each.start, each.end) for each in terms]):
                    for number, name in zip(numbers, names, strict=True) if len(names) == len(numbers) else ():
                        found[numerals[number]].append(replace(terms[name], is_versus=False))
        return found

    def _lists(self, spans: Sequence[Span]) -> list[list[int]]:
        joint = cue("clause.list", r"[\s件人回円名]*", r"\s*(?:the |on |in |for )?")
        runs: list[list[int]] = []
        for index, span in enumerate(spans):
            if index and joint.fullmatch(self._text, spans[index - 1][1], span[0]):
                runs[-1].append(index)
            else:
                runs.append([index])
        return [each for each in runs if len(each) > 1]

    def _in_sentence(self, clauses: Sequence[_Clause], at: int) -> Iterator[tuple[Sequence[Term], Reach]]:
        own = clauses[at]
        yield own.terms, Reach.OWN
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

    def _compared_before(self, clauses: Sequence[_Clause], at: int) -> list[Term]:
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

    def _listed_before(self, clauses: Sequence[_Clause], index: int) -> list[Term]:
        """The names that "and" or a comma joins to the first of this clause."""
        return self._list_ending_in(clauses[index].terms[0], clauses) if clauses[index].terms else []

    def _list_ending_in(self, last: Term, clauses: Sequence[_Clause]) -> list[Term]:
        terms = [
            t
            for each in clauses
            if not each.numeral
            for t in each.terms
            if t.facet == last.facet and t.start < last.start
        ]
        runs = self._lists([(each.start, each.end) for each in (*terms, last)])
        return [terms[at] for run in runs if run[-1] == len(terms) for at in run[:-1]]

    def _is_result_of_move(self, clause: _Clause) -> bool:
        assert clause.numeral
        before, after = self._text[: clause.numeral.start], self._text[clause.numeral.end :]
        return ends_with("role.to", before) or starts_with("role.to_after", after)

    def _outside(self, passage: Passage, earlier: Sequence[Sequence[Term]]) -> Iterator[tuple[Sequence[Term], Reach]]:
        in_line = earlier[:-1] if not passage.header else []
        goes_on = starts_with("term.pronoun", self._text[slice(*passage.span)])
        for index, terms in enumerate(in_line):
            yield _unranked(terms), Reach.NEARBY if goes_on and not index else Reach.EARLIER
        for span in passage.under:
            yield _unranked(self.terms_in(span)), Reach.EARLIER if self._numerals_in(span) else Reach.NEARBY
        yield _unranked(earlier[-1]), Reach.EARLIER

    def _versus(self, clauses: Sequence[_Clause], at: int, in_labels: Sequence[Term]) -> Iterator[Term]:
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

    def _clause_end(self, clauses: Sequence[_Clause], at: int) -> int:
        """Japanese puts its verb after the number, where the clause has already been cut."""
        following = clauses[at + 1] if at + 1 < len(clauses) else None
        is_predicate = following and not following.numeral and _JAPANESE.match(self._text, following.start)
        return following.end if following and is_predicate and self._text[following.start] != "、" else 0

    def _direction(self, clauses: Sequence[_Clause], at: int, start: int, end: int) -> tuple[int, bool]:
        clause, text = clauses[at], self._moves
        numeral = clause.numeral
        assert numeral
        before, after = _HEDGE.sub("", text[start : numeral.start]), text[numeral.end : end]
        before = cue("direction.by", after=r"\s*$").sub("", before)
        after = cue("direction.link", before="^").sub("", after) if _JAPANESE.match(after) else after
        for name, sign in (("direction.up", 1), ("direction.down", -1)):
            is_after = starts_with(name, after) and not (clause.is_versus or self._is_result_of_move(clause))
            if is_after or (ends_with(name, before) and not _JAPANESE.search(before[-2:])):
                is_level = not is_after and ends_with("direction.level", before)
                return sign, not is_level and not (
                    is_after and starts_with("direction.level", after) and "at" in before.split()[-1:]
                )
        same = [each for each in clauses if each.part == clause.part]
        if _JAPANESE.search(text, same[0].start, same[-1].end):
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
        found = _CITATION.search(self._read, numeral.end, (passage.line if passage.header else passage.span)[1])
        if not found and passage.header:
            found = _CITATION.search(self._read, *passage.line) or _CITATION.search(self._read, *passage.header)
        if not found and (source := _SOURCE_LINE.match(self._read, self._block_end(passage))):
            found = None if self._numerals_in(source.span()) else _CITATION.search(self._read, *source.span())
        if not found and passage.under and not self._numerals_in(passage.under[0]):
            found = _CITATION.search(self._read, *passage.under[0])
        is_last = bool(found and numeral.end <= found.start() <= next_numeral)
        return tuple(re.findall(r"\be\d+", found[0])) if found else (), is_last


def _join_brackets(clauses: list[_Clause], text: str) -> None:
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


def _unranked(terms: Iterable[Term]) -> list[Term]:
    """Outside its own sentence, either side of a comparison may be what a number is of."""
    return [replace(each, is_versus=False) for each in terms]


def _nearest(sources: Iterable[tuple[Sequence[Term], Reach]], *, is_versus: bool) -> dict[str, Said]:
    found: dict[str, Said] = {}
    weak: dict[str, list[Term]] = defaultdict(list)
    for index, (terms, reach) in enumerate(sources):
        # The first two are its own: its place in a list, and its clause.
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
