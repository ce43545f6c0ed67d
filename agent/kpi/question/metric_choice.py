"""The metrics that an answer will be about: those that the question names, or else those that it builds on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kpi.errors import UnclearError
from kpi.question.dimensions import asks_for_breakdown
from kpi.question.metric import MetricNames, plainest
from kpi.question.names import Fit, Mention
from kpi.question.sentence import Sentence, Span
from kpi.question.subject import is_ranked_by


@dataclass
class Metrics:
    known: MetricNames
    sentence: Sentence
    offered: Sequence[str]
    """Those to offer first when asking back."""
    names: list[str] = field(default_factory=list)
    subject: Span | None = None
    """The words for the first one."""
    rival: str | None = None
    """One that the first is set against: "lower than sign-ups"."""
    divisor: str | None = None
    ranked_by: str | None = None
    is_certain: bool = True

    @property
    def sample(self) -> str:
        """The first or, for an analysis that chooses its own, any: its data dates the question and holds its values."""
        every = self.known.nearest("")
        return (self.names or [name for name in self.offered if name in every] or every)[0]

    def add(self, mention: Mention[str], favoured: Sequence[str]) -> None:
        sentence = self.sentence
        choices: Sequence[str] = [each for each in mention.things if each in favoured] or mention.things
        name, *others = choices = plainest(sentence, choices) if mention.fit == Fit.SYNONYM else choices
        if others:
            raise self.known.unclear(sentence, "several_metrics", mention.span, choices)
        if mention.fit > Fit.EXACT or len(mention.things) > 1:
            sentence.note("metric", words=sentence.quote(mention.span), metric=self.known.label(name))
        self.is_certain &= mention.fit != Fit.PARTIAL
        if is_ranked_by(sentence, mention.span):
            self.ranked_by = name
        if name not in self.names:
            self.rival = name if self.names and sentence.is_marked(mention.span, "baseline") else None
            self.names.append(name)

    def none_is_named(self) -> UnclearError:
        words = next((each for each in self.sentence.phrases() if not asks_for_breakdown(self.sentence, [each])), None)
        choices = self.known.nearest(self.sentence.text, self.offered)
        return self.known.unclear(self.sentence, "no_such_metric" if words else "no_metric", words, choices)

    def refuse_if_another_is_meant(self, unknown: Sequence[Span]) -> None:
        """With a metric named in part, only a word beside it can be the rest of another name."""
        sentence = self.sentence
        for phrase in (each for each in unknown if not sentence.holds(each, "happening")):
            if not self.is_certain and (not sentence.claimed("metric") or sentence.touches(phrase, "metric")):
                raise self.none_is_named()
            # What an action is said to have affected is no part of its name.
            if sentence.analysis == "impact" and not self.subject and sentence.is_marked(phrase, "affected"):
                raise self.known.unclear(
                    sentence, "no_such_metric", phrase, self.known.nearest(sentence[phrase], self.offered)
                )


def choose_metrics(
    known: MetricNames,
    sentence: Sentence,
    mentions: Sequence[Mention[str]],
    fallback: Sequence[str] | None,
    favoured: Sequence[str],
    offered: Sequence[str],
    *,
    loosely: bool,
) -> Metrics:
    """`fallback` serves if the words name none, `favoured` settle a name that fits several, and `loosely` a part of a
    name will do."""
    metrics, is_given = Metrics(known, sentence, offered), bool(sentence.given.metric)
    mentions = _without_the_rows(sentence, mentions, has_another=bool(fallback))
    mentions, metrics.divisor = known.divided(sentence, mentions)
    if metrics.divisor:
        sentence.take("average")
    named = known.settle(sentence, mentions, loosely=loosely)
    if sentence.analysis == "funnel":
        named.sort(key=lambda each: each.span)
    metrics.subject = named[0].span if named else None
    if is_given or not named:
        every = known.nearest("")
        if not every or (fallback is None and len(every) != 1):
            raise metrics.none_is_named()
        metrics.names = list(every if fallback is None else fallback)
        metrics.is_certain = is_given or not metrics.names or bool(sentence.claimed("analysis"))
        if fallback is None:
            sentence.note("only_metric", metric=known.label(every[0]))
    for mention in () if is_given else named:
        metrics.add(mention, favoured)
    for span in known.own_words(sentence, metrics.names[0]) if metrics.names else ():
        if not asks_for_breakdown(sentence, [span]):
            sentence.claim(span, "connective")
    return metrics


def _without_the_rows(
    sentence: Sentence, mentions: Sequence[Mention[str]], *, has_another: bool
) -> Sequence[Mention[str]]:
    """Customers are the rows of "top 5 customers by revenue" and of a cohort, though a metric counts them too."""
    if mentions[1:]:
        has_another = not sentence.joins(mentions[0].span, mentions[1].span, "list")
    elif mentions:
        has_another &= sentence.holds(mentions[0].span, "people")
    if not (mentions and has_another):
        return mentions
    first = mentions[0].span
    is_people = sentence.holds(first, "people")
    is_a_member = is_people or sentence.comes_after(first, "before_joining")
    is_split_by = sentence.comes_after(first, "before_ranked") or (
        is_people and sentence.comes_before(first, "after_each")
    )
    if is_split_by or (sentence.analysis == "cohort" and is_a_member):
        sentence.release(first)
        return mentions[1:]
    return mentions
