"""Whether a text's words of direction are true: "rose", "is below", "got worse", with a number beside them or none."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kpi.tools.claims.agreement import BOUNDS, EXPECTED, Judge
from kpi.tools.claims.clauses import MaskedText
from kpi.tools.claims.cues import cue, has
from kpi.tools.claims.derived import derived, difference
from kpi.tools.claims.facts import Fact
from kpi.tools.claims.layout import is_asserted
from kpi.tools.claims.reading import Claim, Reach, claims_in
from kpi.tools.claims.vocabulary import METRIC, PERIOD
from kpi.tools.figures import Numeral

Stated = tuple[Claim, Fact]
"""A number of the text, and the figure that it rightly gives."""

_SIGNS = {"up": 1, "down": -1, "better": 1, "worse": -1}
# What is left of a clause without its names, numbers and grammar.
_CONTENT = re.compile(r"\b(?!x+\b)[a-z]{2,}(?<!ly)\b|[ァ-ー㐀-鿿]+", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class _Word:
    place: Numeral
    sign: int
    is_merit: bool
    """As "better", which is a rise in some metrics and a fall in others."""
    is_comparative: bool
    is_verb: bool


def reversed_pairs(levels: Sequence[Stated], judge: Judge) -> Iterator[tuple[Claim, Fact, str]]:
    """In "rose from A to B" and "B, up from A", B must be the larger and the later. Gives each B that is not."""
    for claim, base in levels:
        others = [each for each in levels if each[0].passage == claim.passage and not each[0].is_versus]
        others = [each for each in others if each[1].metrics == base.metrics]
        if not claim.is_versus:
            # As in "rose between May (3) and June (4)", where no word marks the first as the start.
            is_plain = len(others) == 2 and not has("direction.compares", claim.sentence)
            others = [each for each in others if is_plain and base in judge.earlier_levels(each[1])]
        if not others:
            continue
        end, level = min(others, key=lambda each: abs(each[0].numeral.start - claim.numeral.start))
        # In "fell to 14%, against 13% on Android", the fall says nothing of which is larger.
        is_between_them = claim.is_from or not end.direction or has("direction.compares", claim.sentence)
        direction = claim.direction if is_between_them or base in judge.earlier_levels(level) else 0
        if direction * (level.value - base.value) < 0:
            yield end, level, f"gives it as {'above' if direction > 0 else 'below'} {claim.numeral.text}"
        elif claim.is_from and level.period and base.period and level.period.end < base.period.start:
            yield end, level, f"gives it as coming after {claim.numeral.text}, which is of {base.period}"


def contradicted_words(
    masked: MaskedText, question: str, stated: Sequence[Stated], judge: Judge
) -> Iterator[tuple[Numeral, Fact]]:
    """Each word that every change which it may mean contradicts, with one of those changes."""
    words = dict(_words(masked))
    for claim in claims_in(masked.about(list(words)), question):
        word, (start, end) = words[claim.numeral], claim.passage.span
        if not is_asserted(masked.source, claim.passage) or has("cause.hedged", claim.sentence):
            continue
        if has("cause.denied", masked.moves[start:end].replace(word.place.text, "")):
            continue
        own = [each for each in stated if each[0].passage == claim.passage]
        signs = {(each.sign, each.is_merit) for each in words.values() if start <= each.place.start < end}
        changes = _stated_pair(claim, word, _with_start(claim, own, stated), judge) if len(signs) == 1 else []
        is_plain = _is_plain(masked, claim, word, judge)
        if has("direction.steady", claim.sentence) and word.is_verb:
            steps = _steps(claim, [fact for _, fact in own] or (judge.levels if is_plain else []), judge)
            changes = [each for each in steps if _way(word, each, judge) * each.value < 0]
        elif changes or is_plain:
            metrics = changes[0].metrics if changes else _metrics(claim)
            told = [fact for _, fact in own if fact.is_change and fact.role not in BOUNDS and fact.metrics & metrics]
            changes += [each for each in told if not each.other_values or not any(judge.misfits(claim, each))]
            changes = changes or _recorded(claim, word, judge)
        if changes and all(_way(word, each, judge) * each.value < 0 for each in changes):
            yield word.place, changes[0]


def _words(masked: MaskedText) -> Iterator[tuple[Numeral, _Word]]:
    """Each under a number of no width, so that the text is read for it as for any number."""
    for name, sign in _SIGNS.items():
        for match in cue(f"direction.{name}").finditer(masked.moves):
            start, end = match.span()
            place = Numeral(0, text=masked.source[start:end], start=start, end=end)
            is_comparative = bool(cue("direction.comparative").match(masked.moves, start))
            is_verb = not is_comparative and bool(cue("direction.verb").match(masked.moves, start))
            # "Above" begins the clause of what is compared with, so its subject is that of the clause before.
            at = start - (masked.moves[start - 1 : start] == " ")
            if subject_follows := cue("direction.cleft").match(masked.moves, end):
                at = subject_follows.end()
            yield Numeral(0, start=at, end=at), _Word(place, sign, name in ("better", "worse"), is_comparative, is_verb)


def _way(word: _Word, change: Fact, judge: Judge) -> int:
    good: Mapping[str, int] = judge.vocabulary.project.good_directions
    return word.sign * (good.get(min(change.metrics), 0) if word.is_merit else 1)


def _metrics(claim: Claim) -> frozenset[str]:
    said = claim.said.get(METRIC)
    return frozenset(name for term in said.terms for name in term.names) if said else frozenset()


def _is_plain(masked: MaskedText, claim: Claim, word: _Word, judge: Judge) -> bool:
    """Whether its clause holds only known names, so that "CVR rose" is not "the CVR gap rose among new users"."""
    said, (start, end) = claim.said.get(METRIC), claim.passage.span
    if not (word.is_verb or word.is_comparative) or not said or said.reach == Reach.EARLIER or claim.passage.header:
        return False
    turns = [each.span() for each in cue("clause.turn").finditer(masked.nameless, start, end)]
    start = max((last for _, last in turns if last <= word.place.start), default=start)
    end = min((first for first, _ in turns if first >= word.place.end), default=end)
    rest = (
        masked.nameless[start : word.place.start].rpartition(":")[2],
        re.split("[,、:(]", masked.nameless[word.place.end : end])[0],
    )
    text = cue("direction.steady").sub(" ", " ".join(rest))
    is_other = has("term.rest", claim.sentence) or has("role.per", text) or has("period.part", text)
    for name in (*_SIGNS, "filler"):
        text = cue(f"direction.{name}").sub(" ", text)
    left = _CONTENT.findall(text)
    return not is_other and all(judge.vocabulary.project.glossary.is_filler(each.lower()) for each in left)


def _with_start(claim: Claim, own: Sequence[Stated], stated: Sequence[Stated]) -> list[Stated]:
    """In "It was 3 in May. It has since risen, reaching 4", the start is in the sentence before."""
    if len(own) != 1 or claim.versus or has("role.expected", claim.sentence):
        return list(own)
    (_, end), before = own[0], [each for each in stated if each[0].numeral.end < claim.passage.span[0]]
    starts = (each for each in before[-1:] if each[0].passage.line == claim.passage.line)
    return [*(each for each in starts if each[1].values == end.values), *own]


def _stated_pair(claim: Claim, word: _Word, stated: Sequence[Stated], judge: Judge) -> list[Fact]:
    """The change between the sentence's two levels, if it has just two and they are of one metric."""
    levels = [each for each in stated if each[1].form == "value"]
    named = [each for each in claim.names_in_sentence if each.facet == METRIC and not each.is_weak]
    if len(levels) != 2 or not (word.is_verb or word.is_comparative):
        return []
    (_, first), (_, second) = levels
    ways = [first.role != second.role, first.period != second.period, first.values != second.values]
    if first.metrics != second.metrics or sum(ways) != 1 or not all(each.names & first.metrics for each in named):
        return []
    guesses = []
    if word.is_comparative:
        guesses.append([fact for each, fact in levels if not each.is_versus])
        guesses.append([fact for _, fact in levels if not any(judge.misfits(claim, fact))])
    if first.values == second.values:
        guesses.append([each for each in (first, second) if each.role not in EXPECTED])
        guesses.append([max(first, second, key=lambda each: str(each.period))])
    subject = next((each[0] for each in guesses if len(each) == 1), None)
    if not subject or not {first.role, second.role} <= {"actual", *EXPECTED}:
        return []
    return [difference(subject, second if subject is first else first)]


def _recorded(claim: Claim, word: _Word, judge: Judge) -> list[Fact]:
    """The changes that the results hold, or that follow from them, of what the word is said of."""
    facets = {each.facet for each in claim.versus if not each.is_weak}
    # In "more than iOS in May", both are of May.
    facets = facets - {PERIOD} or facets
    if word.is_comparative and not facets:
        # As in "of iOS and Android, iOS is the higher".
        named = {(each.facet, each.names) for each in claim.names_in_sentence if not each.is_weak}
        facets = {facet for facet, count in Counter(facet for facet, _ in named).items() if count == 2}
        facets -= {METRIC, PERIOD}
    is_against_expected = has("role.expected", cue("period.earlier").sub("", claim.sentence))
    if word.is_comparative and not facets and not is_against_expected:
        return []
    return [
        each
        for each in derived(claim, judge, (), ())
        if each.form == "gap" and not any(judge.subject(claim, each))
        if {name for name, _ in each.other_values} == facets - {PERIOD}
        if (PERIOD not in facets or each.other_periods) and not (is_against_expected and each.other_periods)
    ]


def _steps(claim: Claim, levels: Sequence[Fact], judge: Judge) -> list[Fact]:
    """For "it rose every month since May": each change of that series from the first period that is named."""
    own = [each for each in levels if each.form == "value" and each.period and each.role not in EXPECTED]
    own = [each for each in own if set(judge.misfits(claim, each)) <= {PERIOD} and not judge.unsaid(claim, each)]
    if len({(each.metrics, each.values, each.role) for each in own}) != 1 or not own[0].period:
        return []
    last = own[0]
    named = [days for term in claim.periods_in_sentence if term.days and (days := term.days.near(own[0].period))]
    series = {
        each.period: each
        for each in judge.levels
        if (each.metrics, each.values, each.role) == (last.metrics, last.values, last.role) and each.period and named
        if each.period.start >= min(named).start and (len(named) == 1 or each.period.end <= max(named).end)
        if 0.5 < each.period.days / named[0].days < 2
    }
    return [difference(series[later], series[earlier]) for earlier, later in pairwise(sorted(series))]
