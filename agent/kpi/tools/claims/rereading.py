"""A second reading of a number that seems misplaced, since the nearest name is not always the one that is meant.

It must keep the order of the names, or use one that no other number does, or give up one that can only be another
number's. So two figures that have changed places stay wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kpi.tools.claims.agreement import EXPECTED, Judge
from kpi.tools.claims.cues import has
from kpi.tools.claims.facts import Fact
from kpi.tools.claims.reading import Claim, Reach, Said
from kpi.tools.claims.vocabulary import METRIC, PERIOD, Term
from kpi.units import Unit


@dataclass(frozen=True)
class Neighbour:
    """Another number of the same line, the figure that has its value, and whether the text gives that rightly."""

    claim: Claim
    fact: Fact
    is_right: bool

    def takes(self, name: Term) -> bool:
        said = self.claim.said.get(name.facet)
        return bool(said and any(each.start == name.start for each in said.terms))


def reread(claim: Claim, fact: Fact, neighbours: Sequence[Neighbour], judge: Judge) -> Claim:
    """The claim, with other names of the text for those that don't fit the fact, as far as that is fair."""
    said = dict(claim.said)
    for facet in list(judge.misfits(claim, fact)):
        offered = _name_in_order(claim, facet, fact, neighbours), _spare_names(claim, facet, fact, neighbours, judge)
        readings = (Said(names, Reach.OWN) for names in offered if names)
        others = tuple(each for each in claim.names_in_reach if each.facet == facet and each not in said[facet].terms)
        if better := next((each for each in readings if judge.fits(claim, fact, each)), None):
            said[facet] = better
        elif twin := _twin(claim, facet, fact, neighbours, judge):
            others = tuple(filter(_is_definite, others))
            is_undated = facet == PERIOD and len({each.days for each in said[facet].terms}) == 1
            if (is_undated and fact in judge.earlier_levels(twin)) or (facet != PERIOD and not others):
                del said[facet]
            elif others:
                said[facet] = Said(others, Reach.EARLIER)
        elif facet == METRIC and said[facet].reach == Reach.EARLIER and _has_moved_on(claim, fact, neighbours, judge):
            del said[facet]
        elif said[facet].reach == Reach.EARLIER:
            said[facet] = Said((*said[facet].terms, *others), Reach.EARLIER)
    return replace(claim, said=said, is_versus=claim.is_versus or _is_beside_its_actual(claim, fact, neighbours))


def _is_definite(name: Term) -> bool:
    return not (name.is_weak or name.is_negated) and (name.facet != PERIOD or bool(name.days))


def _name_in_order(claim: Claim, facet: str, fact: Fact, neighbours: Sequence[Neighbour]) -> tuple[Term, ...]:
    """Where a sentence has as many names as like numbers, the first may go with the first, and so on.

    With twice as many numbers, each name has two.
    """
    like = [
        each.claim.numeral.start
        for each in neighbours
        if each.claim.passage == claim.passage and each.fact.form == fact.form
        if facet == METRIC or each.fact.metrics == fact.metrics
    ]
    names = [each for each in claim.names_in_sentence if each.facet == facet and _is_definite(each)]
    place, count = sum(each < claim.numeral.start for each in like), len(like) + 1
    is_matched = len(names) > 1 and count in (len(names), len(names) * (1 + (facet != PERIOD)))
    return (names[place * len(names) // count],) if is_matched else ()


def _spare_names(
    claim: Claim, facet: str, fact: Fact, neighbours: Sequence[Neighbour], judge: Judge
) -> tuple[Term, ...]:
    """Those of its sentence that no like number takes, as "conversions" in "conversions fell, at a cost of 239".

    They don't count against a name right beside the number under which some figure is recorded.
    """
    said, compared = claim.said[facet].terms, {each.start for each in claim.versus}
    # After "but" or a semicolon, a sentence may go back to the metric that it began with.
    is_afresh = facet == METRIC and claim.said[facet].reach < Reach.OWN
    like = [each for each in neighbours if each.fact.is_change == fact.is_change and not is_afresh]
    spare = tuple(
        name
        for name in claim.names_in_sentence
        if name.facet == facet and _is_definite(name) and name not in said and name.start not in compared
        if not any(each.takes(name) for each in like)
    )
    if not spare or not judge.fits(claim, fact, Said(spare, Reach.OWN)):
        return ()
    if any(value in each.names for each in said for _, value in fact.other_values):
        # A gap is measured from the name after it, as in "3 clear of iOS". From one before it, it would turn round.
        return spare if said[0].start > claim.numeral.start else ()
    is_beside = any(each.text in f"{claim.before} {claim.clause}" for each in said)
    return () if is_beside and any(not any(judge.misfits(claim, each)) for each in judge.levels) else spare


def _twin(claim: Claim, facet: str, fact: Fact, neighbours: Sequence[Neighbour], judge: Judge) -> Fact | None:
    """A neighbour that is the very figure which this number seems to be, as in "4 (it was 3 in May)".

    One figure has one value, so the name is the neighbour's alone. Where a movement began can differ only in time.
    """
    twins = (
        each.fact
        for each in neighbours
        if each.is_right and (each.fact.role, each.fact.form) == (fact.role, fact.form) and each.fact != fact
        if any(map(each.takes, claim.said[facet].terms)) and not any(judge.misfits(claim, each.fact))
    )
    return next(twins, None) if facet == PERIOD or not claim.is_from else None


def _has_moved_on(claim: Claim, fact: Fact, neighbours: Sequence[Neighbour], judge: Judge) -> bool:
    """A rate is not of a count that an earlier sentence named for a number of its own."""
    names = claim.said[METRIC].terms
    units = (judge.vocabulary.units.get(metric) for each in names for metric in each.names)
    is_spent = any(each.is_right and each.takes(name) for each in neighbours for name in names)
    return is_spent and fact.unit == Unit("percent") and fact.unit not in units


def _is_beside_its_actual(claim: Claim, fact: Fact, neighbours: Sequence[Neighbour]) -> bool:
    """In "14% (exp. 17%)", the figure beside the one that happened is what that is set against."""
    return fact.role in EXPECTED and any(
        (each.fact.role, each.fact.metrics, each.fact.values) == ("actual", fact.metrics, fact.values)
        and not (each.claim.is_versus or has("role.expected", each.claim.clause))
        for each in neighbours
        if each.is_right
    )
