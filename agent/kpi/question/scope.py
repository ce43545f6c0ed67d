"""Which values and areas a question lists together, leaves out, or sets against each other."""

import re
from collections.abc import Iterable
from itertools import pairwise

from kpi.question import vocabulary
from kpi.question.sentence import Sentence, Span, cover


def lists(sentence: Sentence, spans: Iterable[Span]) -> list[list[Span]]:
    """Spans grouped as the question lists them: "iOS, Android and desktop" is one group."""
    groups: list[list[Span]] = []
    for span in sorted(spans):
        if groups and vocabulary.joins("list", sentence.between(groups[-1][-1], span)):
            groups[-1].append(span)
        else:
            groups.append([span])
    return groups


def left_out(sentence: Sentence, spans: Iterable[Span]) -> set[Span]:
    """Those of `spans` that the question excludes, as in "except iOS and Android" or 「iOS以外」."""
    return {span for group in lists(sentence, spans) if sentence.is_marked(cover(group), "exclusion") for span in group}


def in_doubt(sentence: Sentence, *, excludes: bool) -> Span | None:
    """A value or area that may be no filter: one near a stray "excluding", or one that is said to be fine."""
    text = sentence.without("metric", "value", "area")
    is_stray = not excludes and vocabulary.pattern("<leaving_out>").search(text)
    moves = sentence.claimed("up", "down", "better", "worse")
    for span in sentence.claimed("value", "area"):
        is_fine = vocabulary.follows("after_steady", text[span.end :]) and any(move > span for move in moves)
        if is_stray or is_fine:
            return span
    return (
        Span(*is_stray.span())
        if is_stray and not sentence.claimed("why", "on_weekends", "on_weekdays", "on_a_weekday")
        else None
    )


def compared(sentence: Sentence) -> list[Span]:
    """Values or areas that are set against each other, as in "iOS vs Android", and not taken together."""
    rest = sentence.without("time")
    for first, second in pairwise(sentence.claimed("value", "area")):
        gap = rest[first.end : second.start]
        if vocabulary.precedes("before_baseline", gap) or vocabulary.follows("after_baseline", gap):
            return [first, second]
        if vocabulary.follows(
            "after_baseline", re.sub(r"^の?\0*", "", sentence.without("time", "metric")[second.end :])
        ):
            return [first, second]
        is_listed = vocabulary.joins("list", gap) and len(sentence.claimed("time")) < 2
        if vocabulary.pattern("<comparison>").search(rest if is_listed else gap.replace("between", "")):
            return [first, second]
    named = sentence.claimed("value", "area")
    return named[-1:] if sentence.claimed("the_rest") else []


def apart(sentence: Sentence, spans: Iterable[Span]) -> list[Span]:
    """Two of `spans` that don't make one list, as in "iOS is fine, but Android is down"."""
    others = sentence.claimed("value", "area", "up", "down")
    if compared(sentence):
        return []
    for first, second in pairwise(sorted(spans)):
        gap = sentence.between(first, second)
        is_split = any(first.end <= each.start < second.start for each in others)
        if vocabulary.pattern("<clause>|<why>|[.?!。]").search(gap) or is_split:
            return [first, second]
    return []
