"""The metrics that an answer will be about: those that the question names, or else those that it builds on."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from kpi.errors import UnclearError
from kpi.question.analysis import NEED_NO_METRIC
from kpi.question.areas import Areas
from kpi.question.dimensions import asks_for_breakdown
from kpi.question.metric import MetricNames, plainest
from kpi.question.names import Fit, Mention
from kpi.question.sentence import Sentence, Span
from kpi.question.setting import Setting
from kpi.question.subject import is_ranked_by
from kpi.question.words import terms_of
from kpi.wording import Wording


class Metrics:
    def __init__(self, setting: Setting, sentence: Sentence) -> None:
        self._setting, self._sentence = setting, sentence
        self._catalog = catalog = setting.workspace.catalog
        label = Wording(sentence.say.language).label
        self.known = MetricNames(catalog.metric_names(), lambda name: label(catalog.metric(name)))
        self.names: list[str] = []
        self.subject: Span | None = None
        """The words for the first one."""
        self.rival: str | None = None
        """One that the first is set against: "lower than sign-ups"."""
        self.divisor: str | None = None
        self.ranked_by: str | None = None
        self.is_against_plan = False
        self.is_certain = True
        self.could_be_otherwise = False
        """No name is whole and none is needed, so a word may be a part of a name or else a value."""
        self._offered: Sequence[str] = ()

    @property
    def sample(self) -> str:
        """The first or, for an analysis that chooses its own, any: its data dates the question and holds its values."""
        every = self.known.nearest("")
        return (self.names or [name for name in self._offered if name in every] or every)[0]

    def without_plans(self, mentions: Sequence[Mention[str]]) -> list[Mention[str]]:
        """A plan is a metric too, but it is the reference in "behind budget", and an action in "we cut the budget"."""
        sentence, previous, kept = self._sentence, self._setting.previous, []
        for mention in mentions:
            if not sentence.holds(mention.span, "a_goal"):
                kept.append(mention)
                continue
            is_aimed_at = sentence.is_marked(mention.span, "aim") or sentence.says("aiming")
            owners = [name for name, plan in self._plans().items() if is_aimed_at and plan in mention.things]
            if sentence.says("deed") and sentence.says("yes_or_no", "asks_impact"):
                sentence.claim(mention.span, "action")
            elif owners and (mentions[1:] or (previous and previous.metric)):
                sentence.claim(mention.span, "goal")
            else:
                kept.append(replace(mention, things=tuple(owners or mention.things)))
                self.is_against_plan |= bool(owners)
        return kept

    def choose(self, mentions: Sequence[Mention[str]], areas: Areas, *, otherwise: bool) -> None:
        """`otherwise` takes parts of names where at first only whole ones would do, and the other way round."""
        sentence, fallback = self._sentence, self._fallback()
        # These settle a name that fits several, and are offered first when asking back.
        favoured = [name for area in areas.kept or filter(None, [self._setting.area]) for name in area.metrics]
        if sentence.analysis == "funnel":
            favoured = self._steps(mentions)
            fallback = favoured if sentence.claimed("funnel_name") else fallback
        self._offered = favoured or [name for area in areas.known.values() for name in area.metrics]
        self.could_be_otherwise = not mentions and fallback is not None and not sentence.given.metric
        is_whole = sentence.claimed("why", "what") and not sentence.claimed("follow_up")
        loosely = fallback is None or bool(is_whole and fallback) or sentence.analysis == "funnel"

        mentions = self._without_the_rows(self._without_own_verbs(mentions), has_another=bool(fallback))
        mentions, self.divisor = self.known.divided(sentence, mentions)
        named = self.known.settle(sentence, mentions, loosely=loosely != otherwise)
        self.subject = named[0].span if named else None
        if sentence.given.metric or not named:
            self._fall_back(fallback)
        for mention in () if sentence.given.metric else named:
            self._add(mention, favoured)
        for span in self.known.own_words(sentence, self.names[0]) if self.names else ():
            if not asks_for_breakdown(sentence, [span]):
                sentence.claim(span, "connective")
        if self.names and (plan := self._catalog.metric(self.names[0]).plan) in self.names:
            self.names.remove(plan or "")
            self.rival, self.is_against_plan = None, True

    def refuse_if_another_is_meant(self, unknown: Sequence[Span]) -> None:
        """With a metric named in part, only a word beside it can be the rest of another name."""
        sentence = self._sentence
        for phrase in (each for each in unknown if not sentence.holds(each, "happening")):
            if not self.is_certain and (not sentence.claimed("metric") or sentence.touches(phrase, "metric")):
                raise self.none_is_called(phrase)
            # What an action is said to have affected is no part of its name.
            if sentence.analysis == "impact" and not self.subject and sentence.is_marked(phrase, "affected"):
                raise self.none_is_called(phrase)

    def _add(self, mention: Mention[str], favoured: Sequence[str]) -> None:
        sentence = self._sentence
        choices: Sequence[str] = [each for each in mention.things if each in favoured] or mention.things
        name, *others = choices = plainest(sentence, choices) if mention.fit == Fit.SYNONYM else choices
        if others:
            raise self.known.unclear(sentence, "several_metrics", mention.span, choices)
        # "How much milk" and "milk volume" are not the number of milk pickups.
        is_its_volume = sentence[mention.span] in name.split("_")[:-1] and sentence.comes_before(
            mention.span, "after_mass"
        )
        is_a_mass = mention.fit == Fit.PARTIAL and (is_its_volume or sentence.comes_after(mention.span, "before_mass"))
        if is_a_mass and self._setting.workspace.metrics.formula(name).parts[0].counts:
            raise self.none_is_called(mention.span)
        if mention.fit > Fit.EXACT or len(mention.things) > 1:
            sentence.note("metric", words=sentence.quote(mention.span), metric=self.known.label(name))
        self.is_certain &= mention.fit != Fit.PARTIAL
        if is_ranked_by(sentence, mention.span):
            self.ranked_by = name
        if name not in self.names:
            self.rival = name if self.names and sentence.is_marked(mention.span, "baseline") else None
            self.names.append(name)

    def _fallback(self) -> Sequence[str] | None:
        """The metrics of a question that names none. None where it can't do without."""
        given, previous, asked = self._sentence.given, self._setting.previous, self._sentence.analysis
        if given.metric:
            return [self._catalog.metric(given.metric).name]
        if asked in ("review", "funnel", "cohort"):
            return previous.metrics if previous and asked == previous.analysis != "review" else []
        if previous and previous.metric:
            return previous.metrics
        if (asked or (previous and previous.analysis)) in NEED_NO_METRIC:
            return []
        # "Are we behind plan?" is about the one metric that has a plan.
        return [*self._plans()] if self._sentence.says("goal") and len(self._plans()) == 1 else None

    def _fall_back(self, fallback: Sequence[str] | None) -> None:
        sentence, every = self._sentence, self.known.nearest("")
        if not every or (fallback is None and every[1:]):
            unknown = (each for each in sentence.phrases() if not asks_for_breakdown(sentence, [each]))
            raise self.none_is_called(next(unknown, None))
        self.names = list(every if fallback is None else fallback)
        self.is_certain = bool(sentence.given.metric or not self.names or sentence.claimed("analysis"))
        if fallback is None:
            sentence.note("only_metric", metric=self.known.label(every[0]))

    def none_is_called(self, words: Span | None) -> UnclearError:
        choices = self.known.nearest(self._sentence.text, self._offered)
        return self.known.unclear(self._sentence, "no_such_metric" if words else "no_metric", words, choices)

    def _plans(self) -> dict[str, str]:
        return {each.name: each.plan for each in self._catalog.metrics() if each.plan}

    def _steps(self, mentions: Sequence[Mention[str]]) -> list[str]:
        """Those of the declared funnel that the question names by a step, or by a word of one: "the search funnel"."""
        sentence, named = self._sentence, {name for mention in mentions for name in mention.things}
        owners = [each for each in self._catalog.metrics() if each.funnel]
        for owner in owners:
            terms = {term for step in owner.funnel for term in terms_of(step)}
            for phrase in sentence.phrases():
                if sentence.touches(phrase, "analysis") and terms.issuperset(terms_of(sentence[phrase])):
                    sentence.claim(phrase, "funnel_name")
            if sentence.claimed("funnel_name") or named & {*owner.funnel}:
                return [*owner.funnel]
        return [each.name for each in owners]

    def _without_own_verbs(self, mentions: Sequence[Mention[str]]) -> list[Mention[str]]:
        """ "Customers who ordered" are the customers, where that metric is described as those with orders."""
        sentence, verbs = self._sentence, []
        for noun, verb in pairwise(mentions):
            gap, word = sentence.between(noun.span, verb.span).strip(), sentence[verb.span]
            described = terms_of(self._catalog.metric(noun.things[0]).description)
            if word.endswith("ed") and gap in ("", "who", "that") and set(terms_of(word)) <= set(described):
                sentence.release(verb.span)
                verbs.append(verb)
        return [each for each in mentions if each not in verbs]

    def _without_the_rows(self, mentions: Sequence[Mention[str]], *, has_another: bool) -> Sequence[Mention[str]]:
        """Customers are the rows of "top 5 customers by revenue" and of a cohort, though a metric counts them too."""
        if not mentions:
            return mentions
        sentence, first = self._sentence, mentions[0].span
        is_people = sentence.holds(first, "people")
        is_alone = not (has_another and is_people)
        if sentence.joins(first, mentions[1].span, "list") if mentions[1:] else is_alone:
            return mentions
        is_split_by = sentence.comes_after(first, "before_ranked") or (
            is_people and sentence.is_marked(first, "each") and not is_ranked_by(sentence, first)
        )
        is_a_member = sentence.analysis == "cohort" and (is_people or sentence.comes_after(first, "before_joining"))
        if is_split_by or is_a_member:
            sentence.release(first)
            return mentions[1:]
        return mentions
