"""Which values and areas a question lists together, leaves out, or sets against each other."""

import re
from collections.abc import Iterable, Mapping, Set
from itertools import pairwise

from kpi.question import vocabulary
from kpi.question.arithmetic import SOME_DAYS
from kpi.question.cues import MOVES, UNDOING
from kpi.question.sentence import Sentence, Span, cover

_NAMES = ("metric", "value", "area")


def lists(sentence: Sentence, spans: Iterable[Span]) -> list[list[Span]]:
    """Spans grouped as the question lists them: "iOS, Android and desktop" is one group."""
    groups: list[list[Span]] = []
    for span in sorted(spans):
        if groups and sentence.joins(groups[-1][-1], span, "list"):
            groups[-1].append(span)
        else:
            groups.append([span])
    return groups


def left_out(sentence: Sentence, spans: Iterable[Span]) -> set[Span]:
    """Those of `spans` that the question excludes, as in "except iOS and Android" or 「iOS以外」."""
    return {span for group in lists(sentence, spans) if sentence.is_marked(cover(group), "exclusion") for span in group}


def replaced(sentence: Sentence, named: Mapping[Span, Set[object]]) -> set[Span]:
    """Those that give way to another of the same kind: "Android instead of iOS", 「iOSじゃなくてAndroid」."""
    dismissed = {span for span in named if sentence.is_marked(span, "dismissal")}
    pairs = ((span, other) for span in dismissed for other in named.keys() - dismissed)
    found = {
        span for span, other in pairs if named[span] & named[other] and not sentence.joins(span, other, "conjunction")
    }
    for span in found:
        sentence.claim(span, "connective")
    return found


def refuse_if_in_doubt(sentence: Sentence, *, excludes: bool) -> None:
    """Ask about a value or area that may be no filter, and about an "excluding" that has left nothing out."""
    stray = None if excludes else sentence.says("leaving_out", hiding=(*_NAMES, *UNDOING))
    for span in sentence.claimed("value", "area"):
        if stray or (
            span not in left_out(sentence, sentence.claimed("value", "area")) and _may_be_no_filter(sentence, span)
        ):
            raise sentence.keep_or_not(span)
    if stray and not sentence.claimed("why", *SOME_DAYS):
        raise sentence.unclear("leave_out_what", stray)


def _may_be_no_filter(sentence: Sentence, span: Span) -> bool:
    """As in "iOS is fine, but CVR is down", "revenue including Kanto" and "the Kanto team wants overall revenue"."""
    if sentence.comes_before(span, "after_steady", hiding=_NAMES):
        return any(move > span for move in sentence.claimed(*MOVES))
    is_whole = bool(sentence.claimed("metric"))
    is_beside_everything = sentence.claimed("everything") and sentence.comes_before(span, "after_asker")
    return sentence.is_marked(span, "dismissal") or bool(
        is_whole and (sentence.is_marked(span, "inclusion") or is_beside_everything)
    )


def compared(sentence: Sentence) -> list[Span]:
    """Values or areas that are set against each other, as in "iOS vs Android", and not taken together.

    One alone is set against the rest, or against that of the question before.
    """
    named = sentence.claimed("value", "area")
    for first, second in pairwise(named):
        if _are_opposed(sentence, first, second):
            return [first, second]
    is_of_its_nature = sentence.says("unlike_the_rest", hiding=("value", "area")) and not sentence.claimed(
        "time", "goal"
    )
    if sentence.claimed("the_rest") or (is_of_its_nature and not named[1:]):
        return named[-1:]
    return (
        [] if sentence.claimed("metric", "time") else [each for each in named if sentence.is_marked(each, "baseline")]
    )


def _are_opposed(sentence: Sentence, first: Span, second: Span) -> bool:
    gap = sentence.without("time")[first.end : second.start]
    if vocabulary.precedes("before_baseline", gap) or vocabulary.follows("after_baseline", gap):
        return True
    # 「iOSのCVRがAndroidのCVRより低い」
    after = re.sub(r"^の?\0*", "", sentence.without("time", "metric")[second.end :])
    if vocabulary.follows("after_baseline", after):
        return True
    if vocabulary.joins("list", gap) and len(sentence.claimed("time")) < 2:
        return bool(sentence.says("comparison", hiding=("time",)))
    return bool(vocabulary.pattern("<comparison>").search(gap.replace("between", "")))


def apart(sentence: Sentence, spans: Iterable[Span]) -> list[Span]:
    """Two of `spans` that don't make one list, as in "iOS is fine, but Android is down"."""
    others = sentence.claimed("value", "area", "up", "down")
    if compared(sentence):
        return []
    for first, second in pairwise(sorted(spans)):
        is_split = any(first.end <= each.start < second.start for each in others)
        if sentence.holds(Span(first.end, second.start), "clause", "why", "stop") or is_split:
            return [first, second]
    return []
