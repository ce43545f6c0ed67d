"""Whether what a text claims of a number fits a recorded fact, and if not, how it differs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from kpi.period import Period
from kpi.result import Form
from kpi.tools.claims.cues import cue, ends_with, has, starts_with
from kpi.tools.claims.facts import Fact, Pair
from kpi.tools.claims.reading import Claim, Reach, Said, is_said_of_the_whole
from kpi.tools.claims.vocabulary import METRIC, PERIOD, Term, Vocabulary

# Roles of figures that say what might have been. Any other role of a level says what was.
EXPECTED = ("expected", "counterfactual", "target", "plan", "seasonal", "previous", "last_year")
_AGE = re.compile(r"at_age_(\d+)")
BOUNDS = ("low", "high")
_WEEK, _LEAST_MONTH, _NEARLY_A_YEAR = 7, 28, 350


class Judge:
    def __init__(self, vocabulary: Vocabulary, facts: Sequence[Fact], event_days: frozenset[date]) -> None:
        self.vocabulary = vocabulary
        self.levels = [each for each in facts if each.form == "value"]
        self.facts = facts
        self._event_days = event_days
        # A table may have thousands of rows, and each is tried against its rivals.
        self._series: dict[tuple[frozenset[str], frozenset[Pair]], list[Fact]] = defaultdict(list)
        self._kinds: dict[tuple[str, Form | None], set[tuple[frozenset[str], frozenset[Pair]]]] = defaultdict(set)
        for each in facts:
            self._series[each.metrics, each.values].append(each)
            self._kinds[each.role, each.form].add((each.metrics, each.values))

    def differences(self, claim: Claim, fact: Fact) -> list[str]:
        """Each in words that finish "The text ...". A fact from prose has nothing to differ in."""
        if not fact.metrics:
            return []
        return [*self.subject(claim, fact), *self._role(claim, fact), *self._direction(claim, fact)]

    def subject(self, claim: Claim, fact: Fact) -> Iterator[str]:
        """Differences in metric, segment and period."""
        for facet in self.misfits(claim, fact):
            names = dict.fromkeys(repr(each.text) for each in claim.said[facet].terms[:3])
            yield f"gives it as of {' and '.join(names)}"
        if fact.form != "value" and (wrong := [each for each in claim.versus if not self._is_compared(each, fact)]):
            yield f"compares it with {wrong[0].text!r}"
        if fact.is_change and fact.other_periods and fact.role == "change" and has("term.usual", claim.clause):
            yield "compares it with what was expected"
        if unsaid := self.unsaid(claim, fact):
            yield f"doesn't say that it is only of {' and '.join(unsaid)}"

    def misfits(self, claim: Claim, fact: Fact) -> Iterator[str]:
        """The facets in which the text names something that the fact is not of."""
        return (facet for facet, said in claim.said.items() if not self.fits(claim, fact, said))

    def fits(self, claim: Claim, fact: Fact, said: Said) -> bool:
        facet = said.terms[0].facet
        return (self._metric if facet == METRIC else self._period if facet == PERIOD else self._value)(
            claim, fact, said
        )

    def _metric(self, claim: Claim, fact: Fact, said: Said) -> bool:
        vocabulary, names = self.vocabulary, {name for term in said.terms for name in term.names}
        own = [term for term in said.terms if not term.is_weak]
        if names & fact.metrics:
            return True
        # "Budget" may be a metric's name, and still mean what another metric is set against.
        if fact.role != "actual" and all(cue("role.expected").fullmatch(term.text) for term in said.terms):
            return True
        around = " ".join([claim.clause, *(claim.words_around(term) for term in own)])
        if any(vocabulary.is_spelt_in(m, around if said.reach == Reach.OWN else claim.sentence) for m in fact.metrics):
            return True
        # The parts of a bridge or a funnel go by the names of the inputs that made them.
        if "effect" in fact.role and fact.role != "effect":
            return True
        if fact.role.endswith(("weight", "rate")) and fact.numeral.kind == "percent":
            return True
        is_its_own = any(term.text in claim.clause for term in own)
        is_base = starts_with("role.whole", claim.after)
        verbs = " ".join([*(term.text for term in own), *[claim.before, claim.clause] * (is_base or not is_its_own)])
        if any(vocabulary.is_hinted_in(each, verbs) for each in fact.metrics):
            return True
        kinds = {unit.kind if (unit := vocabulary.units.get(name)) else None for name in names}
        if fact.form == "value" and fact.unit and fact.unit.kind not in kinds:
            # The unit shows that the subject has changed, as in "CVR fell, and only 48 people bought".
            is_short = kinds == {None} and any(vocabulary.is_part_of_name(t, m) for t in own for m in fact.metrics)
            if is_short or (is_base and fact.unit.kind == "percent") or (not is_its_own and claim.has_unknown_subject):
                return True
        return said.reach == Reach.EARLIER and not any(each & names for each, _ in self._kinds[fact.role, fact.form])

    def _value(self, claim: Claim, fact: Fact, said: Said) -> bool:
        has_values, others = {value for _, value in fact.values}, {value for _, value in fact.other_values}
        terms = [each for each in said.terms if not each.is_weak]
        positive = [each for each in terms if not each.is_negated]
        if not positive:
            return said.reach < Reach.OWN or not any(each.names & has_values for each in terms)
        facet = positive[0].facet
        is_of_facet = any(name == facet for name, _ in fact.values)
        if any(each.names & has_values for each in positive):
            return True
        if fact.role in BOUNDS and any(each.names & others for each in positive):
            return True
        if not is_of_facet and (fact.is_open or any(each.names & others for each in positive)):
            return True
        is_its_own = said.reach == Reach.OWN and any(each.text in claim.clause for each in positive)
        if has("term.rest", claim.clause) and not is_its_own:
            return True
        if not is_of_facet and is_said_of_the_whole(claim) and not (is_its_own and self._is_beside(claim, positive)):
            return True
        if said.reach == Reach.OWN:
            # As in "led by iOS, the overall rate went from 17% to 14%".
            since = claim.words_after(positive[-1])[: max(claim.numeral.start - positive[-1].end, 0)]
            return not is_of_facet and positive[-1] in claim.names_in_sentence and has("term.overall", since)
        if is_of_facet:
            return (
                said.reach == Reach.EARLIER and fact.form != "value" and any(each.names & others for each in positive)
            )
        if said.reach == Reach.EARLIER or fact.form == "gap":
            return True
        wanted = {name for each in positive for name in each.names}
        rivals = (values for metrics, values in self._kinds[fact.role, fact.form] if metrics == fact.metrics)
        return not any(each > fact.values and wanted & {value for _, value in each} for each in rivals)

    def _is_beside(self, claim: Claim, terms: Sequence[Term]) -> bool:
        """Whether a segment is named with no other number between, so that "total" is that segment's total."""
        return any(each.text in f"{claim.before} {claim.after}" for each in terms) or bool(claim.passage.header)

    def unsaid(self, claim: Claim, fact: Fact) -> list[str]:
        is_overall = has("term.overall", claim.clause) and fact.form not in ("share", "gap")
        in_sentence = {
            n for said in claim.said.values() if said.reach == Reach.OWN for t in said.terms for n in t.names
        }
        if is_overall:
            in_sentence = {
                n for said in claim.said.values() for t in said.terms if t.text in claim.clause for n in t.names
            }
        # "It fell to 14% [e1]" speaks of the cited result's own subject, filter and all.
        is_of_result = claim.citations and starts_with("term.pronoun", claim.sentence)
        named = in_sentence if is_overall else claim.named
        # "Overall" may leave the question's filter in force, but "project A overall" has no other.
        is_only_named = any(
            each.facet not in (METRIC, PERIOD) and starts_with("term.overall", claim.words_after(each))
            for each in claim.names_in_sentence
        )
        denied = fact.values.difference(*self.vocabulary.project.areas.values()) if is_only_named else fact.segment
        named = {name for each in claim.names_in_sentence for name in each.names} if is_only_named else named
        return sorted(
            value
            for name, value in (fact.segment if is_of_result else fact.values)
            if self.vocabulary.is_nameable(value, in_japanese=claim.is_japanese)
            and value not in (named if (name, value) in denied else claim.named)
        )

    def _period(self, claim: Claim, fact: Fact, said: Said) -> bool:
        period = fact.period
        if not period:
            return fact.is_open or said.reach < Reach.OWN or not any(each.days for each in said.terms)
        terms = [each for each in said.terms if not self._is_event_day(each, period)]
        dated = [each for each in terms if each.days and not each.days.is_one_day]
        if (
            fact.is_change
            and fact.other_periods
            and len({each.days for each in dated}) == 2
            and said.reach == Reach.OWN
        ):
            return all(
                any(self._covers(claim, t, p, said.reach) for t in dated) for p in (period, fact.other_periods[0])
            )
        if not terms or any(self._covers(claim, each, period, said.reach) for each in terms):
            return True
        if period in (_span((*terms, *claim.versus), period), _span(claim.periods_in_sentence, period)):
            return True
        # What the season accounts for is worked out from other years, which the sentence may name.
        if _is_limit_over(claim, period) or fact.role == "seasonal_share":
            return True
        is_its_own = any(each.text in claim.clause for each in terms)
        if (not is_its_own or fact.role.endswith("_expected")) and any(
            self._covers(claim, t, p, said.reach) for t in terms for p in fact.other_periods
        ):
            return not claim.versus
        if fact.is_change and self._names_both_periods(claim, fact, period):
            return True
        if (age := _AGE.search(fact.role)) and self._names_return(claim, terms, period, int(age[1])):
            return True
        if fact.is_open and fact.form is None and not is_its_own:
            return True
        is_unreal = fact.form == "value" and fact.role != "actual" and not any(each.days for each in terms)
        if said.reach == Reach.OWN and (is_its_own or not is_unreal):
            return False
        rivals = (
            each for each in self._series[fact.metrics, fact.values] if (each.role, each.form) == (fact.role, fact.form)
        )
        is_rivalled = any(
            each.period and self._covers(claim, t, each.period, Reach.OWN) for each in rivals for t in terms
        )
        return not is_rivalled and (said.reach == Reach.EARLIER or is_unreal or fact.role in EXPECTED)

    def _names_return(self, claim: Claim, terms: Sequence[Term], cohort: Period, age: int) -> bool:
        """As in "of December's visitors, 33% came back in January"."""
        is_named = any(each.days and each.days.near(cohort) == cohort for each in claim.periods_in_sentence)
        returns = (days for each in terms if each.days and (days := each.days.near(cohort)))
        return is_named and any(round((each.start - cohort.start).days / cohort.days) == age for each in returns)

    def _names_both_periods(self, claim: Claim, fact: Fact, period: Period) -> bool:
        """As in "it had 9 in May, a 10% fall on April", whichever words join them."""
        named = [each.days.near(period) for each in claim.periods_in_sentence if each.days and not each.is_versus]
        both = [period, *fact.other_periods[:1]]
        is_undated = not any(each.text in claim.clause for each in claim.periods_in_sentence)
        return bool(fact.other_periods) and (named[:2] == both or (is_undated and named[:2] == both[::-1]))

    def _covers(self, claim: Claim, term: Term, period: Period, reach: Reach) -> bool:
        if not term.days:
            is_week, is_month = has("period.week", term.text), has("period.month", term.text)
            is_part = has("period.part", claim.sentence.replace(term.text, "")) or reach < Reach.OWN
            return not (is_week and period.days > _WEEK) and not (is_month and period.days == _WEEK and not is_part)
        days = term.days.near(period)
        if not days or days == period:
            return bool(days)
        if term.days.is_one_day:
            # A week or a month goes by its first day in a table.
            is_label = days.start == period.start and bool(
                claim.passage.header or reach < Reach.OWN or has("period.part", claim.sentence)
            )
            return is_label or (
                term.is_edge and period.start.toordinal() - _WEEK < days.start.toordinal() <= period.end.toordinal() + 1
            )
        is_inside = period.start in days and period.end in days
        if term.days.first[2]:
            return is_inside and reach < Reach.OWN
        is_year, is_to_date = not term.days.first[1], period.start == days.start and period.days > _WEEK
        is_to_date = is_to_date and period.days < _LEAST_MONTH
        return is_inside and (is_year or is_to_date or reach < Reach.OWN or has("period.part", claim.sentence))

    def _is_event_day(self, term: Term, period: Period) -> bool:
        """The day of a release dates the release, and not the figure beside it."""
        days = term.days.near(period) if term.days and term.days.is_one_day else None
        return bool(days and days.start in self._event_days and period.days > 1)

    def _is_compared(self, term: Term, fact: Fact) -> bool:
        if term.facet != PERIOD:
            others = {value for _, value in fact.other_values - fact.values}
            return term.is_weak or not others or bool(term.names & others) or term.facet not in dict(fact.other_values)
        if not term.days and fact.is_change and (fact.period and fact.other_periods):
            is_year_before = (fact.period.start - fact.other_periods[0].start).days > _NEARLY_A_YEAR
            return has("period.year", term.text) == is_year_before or fact.period.days > _NEARLY_A_YEAR
        if not term.days:
            return not fact.is_against_usual
        if not fact.other_periods or term.days.is_one_day:
            return True
        return any((days := term.days.near(each)) and each.start in days for each in fact.other_periods)

    def _role(self, claim: Claim, fact: Fact) -> Iterator[str]:
        numeral = claim.numeral
        if fact.unit and numeral.is_money and (fact.unit.kind != "currency" or fact.form not in ("value", "gap")):
            yield "gives it as money"
        if fact.form in ("value", "share") and claim.is_amount_moved and fact.role in ("actual", "share", *EXPECTED):
            yield "gives it as a change"
        elif fact.form == "change" and not may_be_change(claim, fact):
            yield "doesn't give it as a change"
        elif fact.form == "share" and fact.role.endswith("share") and not self._may_be_share(claim):
            yield "doesn't give it as a share"
        if (age := _AGE.search(fact.role)) and (said_age := cue("period.age").search(claim.clause)):
            yield from [f"gives it as of {said_age[0]!r}"] * (re.findall(r"\d+", said_age[0]) != [age[1]])
        if fact.is_change and fact.role.startswith("per_") and not has("role.per", claim.sentence):
            yield from ["gives it as the change in the total"] * (not has("role.daily", claim.sentence))
        if fact.form in ("value", "share"):
            yield from self._level_role(claim, fact)

    def _level_role(self, claim: Claim, fact: Fact) -> Iterator[str]:
        """Whether it is given as what happened, what was expected, a forecast or a bound."""
        if fact.role in EXPECTED or fact.role.startswith("expected_"):
            is_dated = (said := claim.said.get(PERIOD)) and any(
                t.text in claim.clause and (t.days or t.names) for t in said.terms
            )
            # A reference that is an earlier period's own figure did happen, and its date says so.
            is_reported = fact.role in ("expected", "previous", "last_year") and not any(
                (each.period, each.role, each.evidence) == (fact.period, "actual", fact.evidence)
                and each.value != fact.value
                and each.values == fact.values
                and each.metrics & fact.metrics
                for each in self.levels
            )
            words = f"{claim.lead} {claim.clause}" if not claim.passage.header else claim.clause
            words = cue("clause.versus", after=r" (?:the |its )?\w+").sub("", words) if not claim.is_versus else words
            is_allowed = claim.is_versus or has("role.expected", words) or _is_called_unreal(claim)
            if not (is_dated and is_reported) and (not is_allowed or ends_with("role.real", claim.before)):
                yield "gives it as what happened"
        elif fact.role == "forecast" and not has("role.forecast", claim.paragraph):
            yield "gives it as what happened"
        elif (
            fact.role.startswith("per_")
            and not has("role.per", claim.sentence)
            and not has("role.daily", claim.sentence)
        ):
            yield "gives it as a total"
        elif fact.role in BOUNDS and not has("role.bound", claim.sentence):
            yield "doesn't give it as the end of a range"
        elif fact.role.startswith(("actual", "so_far", "sum_of")) and _is_called_unreal(claim):
            # With nothing expected on record, "the January baseline" is January's own figure.
            is_recorded = any(each.role in EXPECTED and each.evidence == fact.evidence for each in self.levels)
            yield from ["gives it as what was expected"] * (is_recorded or not has("role.baseline", claim.sentence))

    def _may_be_share(self, claim: Claim) -> bool:
        said = claim.said.get(METRIC)
        is_of_rate = said and any(
            (unit := self.vocabulary.units.get(n)) and unit.kind == "percent" for t in said.terms for n in t.names
        )
        return (
            not is_of_rate
            or has("role.share", claim.sentence)
            or has("role.change", claim.sentence)
            or bool(claim.direction)
        )

    def _direction(self, claim: Claim, fact: Fact) -> Iterator[str]:
        way = "a rise" if claim.direction > 0 else "a fall"
        if fact.is_change or (fact.form is None and fact.value < 0):
            is_meant = claim.is_amount_moved or (not claim.numeral.signed and fact.role not in ("unexplained", *BOUNDS))
            if is_meant and claim.direction * fact.value < 0:
                yield f"gives it as {way}"
        elif fact.form == "value" and claim.direction and not claim.is_versus and fact.role == "actual":
            is_result = ends_with("role.to", claim.before) or starts_with("role.to_after", claim.after)
            is_result = is_result and not has("direction.compares", claim.sentence)
            starts = [fact.value - each.value for each in self.earlier_levels(fact)] if is_result else []
            if starts and all(each * claim.direction < 0 for each in starts):
                yield f"gives it as the end of {way}"

    def earlier_levels(self, fact: Fact) -> list[Fact]:
        """What a level is compared with when nothing else is said: what was expected, and the period before."""
        same = [each for each in self._series[fact.metrics, fact.values] if each.form == "value"]
        expected = [each for each in same if each.role in EXPECTED and each.evidence == fact.evidence]
        expected = [
            each
            for each in expected
            if each.period == fact.period
            or not any(o.period == each.period and o.role == "actual" for o in same if o.evidence == each.evidence)
        ]
        period = fact.period
        before = [
            each
            for each in same
            if period and each.period and each.period.end < period.start and each.role == fact.role
        ]
        before = [each for each in before if period and each.period and 0.5 < each.period.days / period.days < 2]
        return [
            *(each for each in expected if each.role != "seasonal"),
            *sorted(before, key=lambda each: str(each.period))[-1:],
        ]


def may_be_change(claim: Claim, fact: Fact) -> bool:
    """A percentage of what is no rate is a change unless it is called a share. Any other number needs a word for it."""
    is_of_amount = METRIC in claim.said and fact.unit and fact.unit.kind != "percent"
    if claim.numeral.kind == "percent" and is_of_amount and not has("role.share", claim.clause):
        return True
    cues = ("role.change", "direction.up", "direction.down", "direction.better", "direction.worse", "clause.versus")
    is_plain = claim.numeral.signed or claim.numeral.kind == "points" or bool(claim.direction or claim.versus)
    return is_plain or any(has(each, claim.sentence) for each in cues)


def _span(terms: Sequence[Term], near: Period) -> Period | None:
    """From the first of their days to the last, as in "over January and February"."""
    named = [days for each in terms if each.days and (days := each.days.near(near))]
    return Period(min(named).start, max(each.end for each in named)) if named else None


def _is_limit_over(claim: Claim, period: Period) -> bool:
    """In "within 2% from May to July" and "between 3 and 4 since May", a number is of any period of the span."""
    named = [days for each in claim.periods_in_sentence if each.days and (days := each.days.near(period))]
    is_open = any(each.is_edge for each in claim.periods_in_sentence) and len(named) == 1
    is_inside = named and min(named).start <= period.start and (is_open or period.start <= max(named).end)
    return bool(is_inside) and ends_with("role.limit", claim.sentence[: claim.numeral.start - claim.passage.span[0]])


def _is_called_unreal(claim: Claim) -> bool:
    """As in "an expected 17%" and "17% expected", but not "lower than expected at 14%"."""
    if claim.passage.header:
        return has("role.unreal", claim.clause) and not has("role.change", claim.clause)
    before = cue(
        "role.unreal",
        before=f"(?:{cue('clause.versus').pattern}|as|missed|of)(?: the)? ",
        after=r",? (?:at|was|is)\s*$",
    ).sub("", claim.before)
    link = f"\\s*(?:{cue('role.unreal_link').pattern})?\\s*$"
    return bool(cue("role.unreal", after=link).search(before)) or starts_with("role.unreal_after", claim.after)
