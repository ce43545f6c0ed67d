"""The verdict on each number of a text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from kpi.period import Period
from kpi.tools.arithmetic import is_constant, shown_sum
from kpi.tools.claims.agreement import Judge
from kpi.tools.claims.clauses import MaskedText
from kpi.tools.claims.derived import derived, totals_of
from kpi.tools.claims.directions import Stated, contradicted_words, reversed_pairs
from kpi.tools.claims.facts import Fact, day_of, facts_of
from kpi.tools.claims.reading import Claim, claims_in
from kpi.tools.claims.rereading import Neighbour, reread
from kpi.tools.claims.vocabulary import ProjectNames, Vocabulary
from kpi.tools.evidence import Evidence, citable
from kpi.tools.figures import MARK, Numeral, figures_in, fold

_SUM = re.compile(r"^(.+) = (-?[\d.]+(?:e[-+]\d+)?)$", re.MULTILINE)
_OPERAND = re.compile(r"(?<![\w.])\d*\.?\d+(?:e-?\d+)?")
_EVENT_DAY = re.compile(r"^(?:Event )?(\d{4}-\d\d-\d\d)", re.MULTILINE)
# A user's "15%" is their own, though a result may round to it. Their "14,452,050" is that result.
_MOST_DIGITS_BY_CHANCE = 2


@dataclass(frozen=True)
class Support:
    figure: Numeral
    status: Literal["measured", "calculated", "quoted", "unverified"]
    evidence: str | None = None
    fact: Fact | None = None
    fault: str = ""
    """Of a number that a result holds, but not as the text has it: what it really is."""


class Checker:
    """For one state of the evidence."""

    def __init__(self, evidence: Mapping[str, Evidence], names: ProjectNames) -> None:
        self._evidence = evidence
        self.facts: list[Fact] = []
        self._calculated_from: list[Fact] = []
        self._sources: dict[str, set[str]] = {}
        for each in evidence.values():
            source = evidence.get(each.source or "", each)
            self._sources[each.id] = {source.id}
            self.facts += self._calculations(each) if each.tool == "calculate" else facts_of(each, source)
        self.names = names

    @cached_property
    def judge(self) -> Judge:
        labels = {name: label for each in self._evidence.values() for name, label in each.labels.items()}
        told = (each.text for each in self._evidence.values() if each.diagnosis or each.tool == "search_memory")
        days = frozenset(day for text in told for each in _EVENT_DAY.findall(text) if (day := day_of(each)))
        return Judge(Vocabulary(self.names, self.facts, labels), self.facts, days)

    @cached_property
    def _totals(self) -> list[Fact]:
        return totals_of(self.judge)

    def holding(self, numeral: Numeral) -> list[Fact]:
        """The facts that the number is a fair way to write, the latest first."""
        return [each for each in reversed(self.facts) if _writes(numeral, each)]

    def check(
        self, text: str, quoted: Sequence[str], question: str, printed: Mapping[int, Fact], *, words: bool = False
    ) -> list[Support]:
        """`printed` holds the facts that the program wrote for references, by a position inside each number.

        With `words`, each word of direction that the results contradict is listed too, as a misplaced number is.
        """
        numerals = list(figures_in(text))
        if not numerals and not (words and self.facts):
            return []
        masked = MaskedText(text, numerals, self.judge.vocabulary)
        claims = {each.numeral.start: each for each in claims_in(masked, question)}
        # One that stands where the layout has no words, such as in a list's marker, has no claim.
        found = {each.start: Support(each, "unverified") for each in numerals}
        pinned = {
            each.start: fact for each in numerals for end, fact in printed.items() if each.start < end <= each.end
        }
        candidates = {at: [pinned[at]] if at in pinned else self.holding(each.numeral) for at, each in claims.items()}
        for start, claim in claims.items():
            found[start] = self._best(claim, candidates[start], found.values())
        for start, claim in claims.items():
            if found[start].status == "unverified":
                found[start] = self._reread(claim, candidates[start], claims, found) or found[start]
        for start, claim in claims.items():
            if found[start].status == "unverified" and start not in pinned:
                found[start] = self._by_arithmetic(claim, claims, found)
        levels = [each for each in _stated(claims, found) if each[1].form == "value"]
        for claim, fact, wrong in reversed_pairs(levels, self.judge):
            fault = f"{claim.numeral.text} is {fact}, but the text {wrong}."
            found[claim.numeral.start] = Support(claim.numeral, "unverified", fact=fact, fault=fault)
        self._accept_shown_sums(fold(text), numerals, found)
        said = [each for words in (*quoted, question) for each in citable(words)]
        supports = [replace(self._or_quoted(found[each.start], said), figure=each) for each in numerals]
        faulty = [claims[at].passage.span for at in claims if found[at].fault]
        for word, fact in contradicted_words(masked, question, _stated(claims, found), self.judge) if words else ():
            if not any(start <= word.start < end for start, end in faulty):
                supports.append(Support(word, "unverified", fault=f"The text says {word.text!r}, but there is {fact}."))
        return sorted(supports, key=lambda each: each.figure.start)

    def _best(self, claim: Claim, candidates: Sequence[Fact], earlier: Iterable[Support]) -> Support:
        cited = {source for name in claim.citations for source in self._sources.get(name, ())}
        repeats = [] if claim.is_last_before_citation else [each.fact for each in earlier if not each.fault]
        judged = []
        for fact in candidates:
            differences = self.judge.differences(claim, fact)
            if cited and cited.isdisjoint(fact.evidence) and fact not in repeats:
                # A short number that another result holds of another thing is there by chance.
                if differences and _is_round(claim.numeral):
                    continue
                differences.append(f"cites {', '.join(claim.citations)} for it")
            judged.append((differences, fact))
        if not judged:
            return Support(claim.numeral, "unverified")
        differences, fact = min(
            judged, key=lambda each: (len(each[0]), not each[1].metrics, not each[1].figure, "sum_of" in each[1].role)
        )
        if differences:
            what = str(fact) if fact.metrics else f"in [{fact.evidence[0]}]"
            fault = f"{claim.numeral.text} is {what}, but the text {' and '.join(differences)}."
            return Support(claim.numeral, "unverified", fact=fact, fault=fault)
        return Support(claim.numeral, "calculated" if fact.is_derived else "measured", fact.evidence[0], fact)

    def _reread(
        self, claim: Claim, candidates: Sequence[Fact], claims: Mapping[int, Claim], found: Mapping[int, Support]
    ) -> Support | None:
        neighbours = [
            Neighbour(each, fact, not found[at].fault)
            for at, each in claims.items()
            if each.passage.line == claim.passage.line and each is not claim and (fact := found[at].fact)
        ]
        readings = (
            self._best(reread(claim, each, neighbours, self.judge), [each], found.values()) for each in candidates
        )
        return next((each for each in readings if not each.fault), None)

    def _by_arithmetic(self, claim: Claim, claims: Mapping[int, Claim], found: Mapping[int, Support]) -> Support:
        passage, first = claim.passage, found[claim.numeral.start]
        near = (
            found[start]
            for start, each in claims.items()
            if each.passage.line == passage.line or (each.passage.block == passage.block and not passage.header)
        )
        stated = [each.fact for each in near if each.fact and not each.fault and each.fact.form == "value"]
        made = [*self._totals, *derived(claim, self.judge, [*stated, *self._calculated_from], self._totals)]
        made = [each for each in made if _writes(claim.numeral, each)]
        second = self._best(claim, made, ())
        if second.status != "unverified":
            return second
        return self._reread(claim, made, claims, found) or (first if first.fault and not second.fault else second)

    def _accept_shown_sums(self, text: str, numerals: Sequence[Numeral], found: dict[int, Support]) -> None:
        """The operands of `a - b = c` need only be recorded, since the sentence is about the result."""
        for index, numeral in enumerate(numerals):
            if not (shown := shown_sum(text, numerals, index)):
                continue
            value, operands = shown
            measured = [
                found[each.start] for each in operands if not (each.kind == "plain" and is_constant(each.value))
            ]
            if not measured or not all(each.fact or each.status != "unverified" for each in measured):
                continue
            source = measured[0].fact.evidence[0] if measured[0].fact else measured[0].evidence
            for each in (each for each in operands if found[each.start].status == "unverified"):
                fact = found[each.start].fact
                found[each.start] = (
                    Support(each, "measured", fact.evidence[0], fact) if fact else Support(each, "calculated")
                )
            if _comes_to(numeral, value):
                again = [each for each in numerals if each.rounds(numeral) and not found[each.start].fact]
                found |= {each.start: Support(each, "calculated", source) for each in (numeral, *again)}

    def _or_quoted(self, support: Support, said: Sequence[Numeral]) -> Support:
        numeral = support.figure
        if support.status != "unverified":
            return support
        if (_is_round(numeral) or not support.fault) and any(map(numeral.rounds, said)):
            return Support(numeral, "quoted")
        return support

    def _calculations(self, evidence: Evidence) -> Iterator[Fact]:
        """What `calculate` gave is of whatever its operands were of."""
        for expression, written in _SUM.findall(evidence.text):
            numbers = [
                each
                for each in _OPERAND.findall(re.sub(r"(?<=\d),(?=\d{3}\b)", "", expression))
                if not is_constant(float(each))
            ]
            holders = [self.operands(each) for each in numbers]
            parts = [fact for each in holders for fact in each]
            self._sources[evidence.id] |= {name for each in parts for name in each.evidence}
            result = Fact(Numeral(float(written)), (evidence.id,), is_derived=True)
            if not parts or not all(each.metrics for each in parts):
                yield result
                continue
            levels = [each for each in parts if each.form == "value"]
            self._calculated_from += levels
            if len({each.value for each in levels}) == 2 and _is_plain_comparison(result.value, levels):
                continue
            periods = tuple(dict.fromkeys(each.period for each in parts if each.period))
            shared = frozenset.intersection(*(each.values for each in parts))
            # Two periods are compared, and more are added up.
            whole = Period(min(periods).start, max(each.end for each in periods)) if len(periods) > 2 else None
            yield replace(
                result,
                evidence=tuple(dict.fromkeys([evidence.id, *(name for each in parts for name in each.evidence)])),
                metrics=frozenset().union(*(each.metrics for each in parts)),
                role="calculated",
                period=whole or max(periods, default=None),
                filter=shared,
                other_periods=periods,
                other_values=frozenset().union(*(each.values for each in parts)) - shared,
            )

    def operands(self, written: str) -> list[Fact]:
        """The facts that a bare number may be: as it stands, or a percentage without its sign."""
        readings = list(figures_in(f"{written}; {written}%; {written} pp"))
        return [each for each in self.facts if any(_writes(reading, each) for reading in readings)]


def _stated(claims: Mapping[int, Claim], found: Mapping[int, Support]) -> list[Stated]:
    return [(claims[at], each.fact) for at, each in found.items() if at in claims and each.fact and not each.fault]


def _is_round(numeral: Numeral) -> bool:
    return len(re.sub(r"\D", "", numeral.text).strip("0")) <= _MOST_DIGITS_BY_CHANCE


def _writes(numeral: Numeral, fact: Fact) -> bool:
    is_whole_number = numeral.kind == "plain" and numeral.slack >= 0.5
    return numeral.rounds(fact.numeral) and not (is_whole_number and fact.numeral.kind != "plain")


def _is_plain_comparison(value: float, levels: Sequence[Fact]) -> bool:
    """One metric's difference or relative change is worked out again from the sentence, to check its direction."""
    first, second = {each.value for each in levels}
    if len({each.metrics for each in levels}) > 1 or not first or not second:
        return False
    gap = first - second
    return any(
        abs(abs(value) - abs(each * scale)) <= 1e-3 * abs(value)
        for each in (gap, gap / first, gap / second)
        for scale in (1, 100)
    )


def _comes_to(numeral: Numeral, value: float) -> bool:
    """A percentage may be written as the share or, after `× 100`, as the number of percent."""
    return numeral.rounds(Numeral(value)) or (numeral.kind != "plain" and numeral.rounds(Numeral(value / 100)))


def marked(text: str, supports: Sequence[Support]) -> str:
    """The text with a visible mark after each number that is not supported."""
    for each in reversed(supports):
        if each.status == "unverified" and not text.startswith(MARK, each.figure.end):
            text = text[: each.figure.end] + MARK + text[each.figure.end :]
    return text
