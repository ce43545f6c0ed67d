"""Which of the metrics that a question names it is about."""

import re
from collections.abc import Sequence
from itertools import pairwise

from kpi.question import vocabulary
from kpi.question.arithmetic import is_ranked
from kpi.question.names import Fit, Mention
from kpi.question.sentence import METRIC, STOP, Sentence, Span
from kpi.question.side_remarks import offered_as_causes


def asked_about(sentence: Sentence, mentions: Sequence[Mention[str]]) -> list[Mention[str]]:
    """The mention that the question is about, then those that are listed with it or stand in another clause."""
    heads = [
        mention
        for mention, following in pairwise([*mentions, None])
        if mention and not (following and _modifies(sentence, mention.span, following.span))
    ]
    heads = [each for each in heads if not is_dismissed(sentence, each.span)]
    # "Delivered orders only: AOV" is about the second.
    heads = [each for each in heads[:-1] if not sentence.comes_before(each.span, "after_rows")] + heads[-1:]
    # So is "How many people visited? I need unique users".
    if (
        heads[1:]
        and re.fullmatch("[a-z]+ed", sentence[heads[0].span])
        and sentence.are_apart(heads[0].span, heads[1].span)
    ):
        heads = heads[1:]
    if not heads:
        return []
    candidates = [*heads]
    if heads[1:]:
        causes = offered_as_causes(sentence, (each.span for each in heads))
        candidates = [each for each in heads if not _is_context(sentence, each.span, causes)] or candidates
        # What was done comes first: "We eased cancellation. Did bookings rise?".
        if sentence.analysis == "impact":
            heads = candidates = [each for each in heads if not sentence.are_apart(each.span, heads[-1].span)]
        # "Clicks are up but conversions are down" is about the one that fell.
        if sentence.says("but"):
            candidates.sort(key=lambda each: not sentence.comes_before(each.span, "after_fallen"))
    # "Visits are up, so why is CVR down?" and 「訪問は増えたのに、CVRが下がったのはなぜ」 are both about CVR.
    turns = [each.end for each in sentence.find("why", "turn")]
    later = [[each for each in candidates if each.span.start >= turn] for turn in turns]
    # A metric's own name tells more than a loose word in another sentence: "Did it convert worse? CVR seems low".
    apart = [each for each in candidates if sentence.are_apart(candidates[0].span, each.span)]
    plainest = min([candidates[0], *apart], key=lambda each: each.fit >= Fit.SYNONYM)
    # Japanese ends with its "why", so the metric asked about stands before it in the same sentence.
    earlier = [[each for each in candidates if not STOP.search(sentence.text, each.span.end, turn)] for turn in turns]
    first = next((found[0] for found in reversed([*earlier, *later]) if found), plainest)
    others = [
        each for each in heads if each not in candidates or each in apart or not _is_an_aside(sentence, each.span)
    ]
    return [first, *(each for each in others if each is not first)]


def is_dismissed(sentence: Sentence, span: Span) -> bool:
    """Whether a name is brought up only to be put aside: "not revenue, I mean visits", 「売上じゃなくて」."""
    return sentence.is_marked(span, "dismissal")


def is_ranked_by(sentence: Sentence, span: Span) -> bool:
    """As in "sorted by CVR", "with the most visits" and 「CVの多い順」."""
    return is_ranked(sentence) and sentence.is_marked(span, "order_key")


def _is_context(sentence: Sentence, span: Span, causes: set[Span]) -> bool:
    """Whether a metric is offered as the cause, or said to be fine, or conceded as in "even though visits rose"."""
    return span in causes or sentence.is_marked(span, "context", METRIC)


def _modifies(sentence: Sentence, first: Span, second: Span) -> bool:
    """Whether one name only describes the next, also from inside a longer name: "the visit coupon's CVR"."""
    gap = sentence.between(first, second)
    if not gap.strip() or vocabulary.joins("modifies", gap):
        return True
    if sentence[second].endswith("ing") and vocabulary.joins("doing", gap):
        return True
    runs_on = any(sentence.between(first, word) in ("", " ") for word in sentence.unexplained() if word > first)
    return runs_on and not sentence.holds(Span(first.end, second.start), "clause", "why", "list", "up", "down", "stop")


def _is_an_aside(sentence: Sentence, span: Span) -> bool:
    """The "users" of "for iOS users" and the "order" of "by order status" are not metrics."""
    if sentence.is_marked(span, "baseline") or is_ranked_by(sentence, span):
        return False
    if sentence.comes_after(span, "list") or sentence.comes_before(span, "list"):
        return sentence.comes_after(span, "before_breakdown")
    return not sentence.says("clause", "turn")
