"""A second reading of a number that seems misplaced, since the nearest name is not always the one that is meant.

It is allowed only where the first reading makes no sense, or leaves a name that no number uses. So two figures that
have changed places stay wrong.
"""

from collections.abc import Sequence
from dataclasses import replace

from kpi.tools.claims.agreement import EXPECTED, Judge
from kpi.tools.claims.cues import has
from kpi.tools.claims.facts import Fact
from kpi.tools.claims.reading import Claim, Reach, Said
from kpi.tools.claims.vocabulary import PERIOD

Neighbour = tuple[Claim, Fact | None]
"""Another number of the same line, and what it was found to be."""


def reread(claim: Claim, fact: Fact, neighbours: Sequence[Neighbour], judge: Judge) -> Claim:
    """The claim, with other names of the text for those that don't fit the fact, as far as that is fair."""
    said = dict(claim.said)
    for facet in list(judge.misfits(claim, fact)):
        others = tuple(each for each in claim.names_in_reach if each.facet == facet and each not in said[facet].terms)
        if (spare := _spare_names(claim, facet, fact, neighbours, judge)) and judge.fits(claim, fact, spare):
            said[facet] = spare
        elif twin := _twin(claim, facet, fact, neighbours, judge):
            others = tuple(each for each in others if not each.is_weak and (facet != PERIOD or each.days))
            is_undated = facet == PERIOD and len({each.days for each in said[facet].terms}) == 1
            if (is_undated and fact in judge.earlier_levels(twin)) or (facet != PERIOD and not others):
                del said[facet]
            elif others:
                said[facet] = Said(others, Reach.EARLIER)
        elif said[facet].reach == Reach.EARLIER:
            said[facet] = Said((*said[facet].terms, *others), Reach.EARLIER)
    return replace(claim, said=said, is_versus=claim.is_versus or _is_the_other(claim, fact, neighbours))


def _twin(claim: Claim, facet: str, fact: Fact, neighbours: Sequence[Neighbour], judge: Judge) -> Fact | None:
    """A neighbour that is the very figure which this number seems to be, as in "4 (it was 3 in May)".

    One figure has one value, so the name is the neighbour's alone. Where a movement began can differ only in time.
    """
    names = {each.start for each in claim.said[facet].terms}
    twins = (
        found
        for other, found in neighbours
        if found and (found.role, found.form) == (fact.role, fact.form) and found.value != fact.value
        if facet in other.said and {each.start for each in other.said[facet].terms} & names
        if not any(judge.misfits(claim, found))
    )
    return next(twins, None) if facet == PERIOD or not claim.is_from else None


def _is_the_other(claim: Claim, fact: Fact, neighbours: Sequence[Neighbour]) -> bool:
    """In "the gap between actual and expected is 1 (3 and 4)", what is not the actual is the expected."""
    return has("role.expected", claim.sentence) and any(
        (found.role, found.metrics, found.values) == ("actual", fact.metrics, fact.values)
        and other.passage == claim.passage
        and not (other.is_versus or has("role.expected", other.clause))
        for other, found in neighbours
        if found and fact.role in EXPECTED
    )


def _spare_names(claim: Claim, facet: str, fact: Fact, neighbours: Sequence[Neighbour], judge: Judge) -> Said | None:
    """Those of its sentence that no like number takes, as "conversions" in "conversions fell, at a cost of 239".

    They don't count against a name right beside the number under which some figure is recorded.
    """
    like = (other for other, found in neighbours if not found or found.is_change == fact.is_change)
    taken = {term.start for each in like if facet in each.said for term in each.said[facet].terms}
    terms = [each for each in claim.names_in_sentence if each.facet == facet and each.start not in taken]
    terms = [each for each in terms if not (each.is_weak or each.is_negated or each in claim.said[facet].terms)]
    terms = [each for each in terms if each.start not in {compared.start for compared in claim.versus}]
    terms = [each for each in terms if facet != PERIOD or each.days]
    is_beside = any(each.text in f"{claim.before} {claim.clause}" for each in claim.said[facet].terms)
    # To give a gap to the segment that it is measured from would turn its direction round.
    if any(value in each.names for each in claim.said[facet].terms for _, value in fact.other_values):
        return None
    if not terms or (is_beside and any(not any(judge.misfits(claim, each)) for each in judge.levels)):
        return None
    return Said(tuple(terms), Reach.OWN)
