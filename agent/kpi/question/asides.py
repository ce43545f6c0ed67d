"""Parts of a question that don't say which rows or days it is about: small talk, and causes that it suggests."""

import re
from collections.abc import Iterable, Sequence

from kpi.question import vocabulary
from kpi.question.scope import lists
from kpi.question.sentence import Sentence, Span
from kpi.question.stamps import Stamp


def small_talk(sentence: Sentence) -> list[Span]:
    """The openings of clauses that tell who asks and what for: "Sam from marketing wants to know", 「明日の定例用に」."""
    found = []
    stops = sentence.claimed("metric", "why", "up", "down", "better", "worse")
    for clause in sentence.clauses():
        end = min((stop.start for stop in stops if clause.holds(stop)), default=clause.end)
        marks = list(vocabulary.pattern("(?P<occasion><occasion>)|<asking>").finditer(sentence.text, clause.start, end))
        if marks:
            is_whole = end == clause.end and any(mark["occasion"] for mark in marks)
            found.append(Span(clause.start, end if is_whole else marks[-1].end()))
    return found


def times_of_asking(sentence: Sentence, stamps: Sequence[Stamp]) -> list[Stamp]:
    """The times that tell when something was noticed or is due, as in "I need this by Friday"."""
    talk = small_talk(sentence) if stamps else []
    inside = [stamp for stamp in stamps if any(span.overlaps(stamp.span) for span in talk)]
    return [
        stamp
        for stamp in inside
        if len(inside) < len(stamps)
        or stamp.refused
        or vocabulary.joins("present", sentence[stamp.span])
        or vocabulary.precedes("before_deadline", sentence.before(stamp.span))
        or vocabulary.follows("after_deadline", sentence.after(stamp.span))
    ]


def claim_suspects(sentence: Sentence, spans: Iterable[Span]) -> set[Span]:
    """Those of `spans` that are offered as the cause. To filter on one would hide every rival to it."""
    text, suspects = sentence.without("metric"), set()
    for group in lists(sentence, spans):
        before, after = text[: group[0].start], text[group[-1].end :]
        if (
            vocabulary.precedes("before_cause", before)
            or vocabulary.follows("after_cause", after)
            or (vocabulary.precedes("before_agent", before) and vocabulary.follows("after_agent", after))
        ):
            suspects.update(group)
    for span in suspects:
        sentence.claim(span, "suspect")
    return suspects


def undated_event(sentence: Sentence, unused: Sequence[Span]) -> Span | None:
    """Words that set the time by something that happened: "after the redesign", 「値上げしてから」."""
    for match in re.finditer(vocabulary.expand("<anchor>"), sentence.without("metric", "time", "why")):
        if any(map(Span(*match.span()).overlaps, unused)):
            return Span(match.start(), match.start() + len(match[0].rstrip()))
    return None
