"""Parts of a question that don't say which rows or days it is about: small talk, and causes that it suggests."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from kpi.question import vocabulary
from kpi.question.scope import lists
from kpi.question.sentence import Sentence, Span
from kpi.question.time_phrases import TimePhrase


def small_talk(sentence: Sentence) -> list[Span]:
    """The openings of clauses that tell who asks and what for: "Sam wants to know", 「明日の定例用に」."""
    found = []
    stops = sentence.claimed("metric", "why", "up", "down", "better", "worse")
    whys = {why.start for why in sentence.claimed("why") if sentence[why].isascii()}
    for clause in sentence.clauses():
        end = min((stop.start for stop in stops if clause.holds(stop)), default=clause.end)
        marks = list(vocabulary.pattern("(?P<occasion><occasion>)|<asking>").finditer(sentence.text, clause.start, end))
        if marks:
            is_whole = (end == clause.end or end in whys) and any(mark["occasion"] for mark in marks)
            found.append(Span(clause.start, end if is_whole else marks[-1].end()))
    return found


def times_of_asking(sentence: Sentence, phrases: Sequence[TimePhrase]) -> list[TimePhrase]:
    """The times that tell when something was noticed, is due or was released, as in "I need this by Friday"."""
    talk = small_talk(sentence) if phrases else []
    inside = [phrase for phrase in phrases if any(span.overlaps(phrase.span) for span in talk)]
    ends = [
        phrase
        for pair in pairwise(phrases)
        if vocabulary.joins("time_range", sentence.between(pair[0].span, pair[1].span))
        for phrase in pair
    ]
    events = [
        each for each in phrases if each.day and each not in (*inside, *ends) and _is_day_of_a_deed(sentence, each.span)
    ]
    # The day of a release is the period only when the question gives no other.
    has_own_days = any(_is_a_period(sentence, phrase) for phrase in phrases if phrase not in (*inside, *events))
    others = [each for each in phrases if each not in inside and _is_another_time(sentence, each)]
    return (
        (events if has_own_days else [])
        + others
        + [
            phrase
            for phrase in inside
            if len(inside) < len(phrases)
            or phrase.refused
            or vocabulary.joins("present", sentence[phrase.span])
            or sentence.is_marked(phrase.span, "deadline")
        ]
    )


def _is_another_time(sentence: Sentence, phrase: TimePhrase) -> bool:
    """When the answer is due, when the like happened before, or a holiday that is offered as the cause."""
    if phrase.refused == "future" and sentence.claimed("why"):
        return not sentence.shares_a_clause(phrase.span, "metric")
    roles = ("due", "precedent", "dismissal", *["excuse"] * bool(phrase.holiday or phrase.weekend))
    return any(sentence.is_marked(phrase.span, role) for role in roles)


def _is_day_of_a_deed(sentence: Sentence, time: Span) -> bool:
    """An event, or anything that the team did: "we changed the checkout on Feb 2"."""
    text = sentence.without("metric")
    return (
        sentence.is_marked(time, "event_day")
        or vocabulary.precedes("before_deed_day", text[: time.start])
        or vocabulary.follows("after_deed_day", text[time.end :])
    )


def _is_a_period(sentence: Sentence, phrase: TimePhrase) -> bool:
    return not (phrase.relative or phrase.same or sentence.is_marked(phrase.span, "baseline"))


def claim_suspects(sentence: Sentence, spans: Iterable[Span]) -> set[Span]:
    """Those of `spans` that are offered as the cause. To filter on one would hide every rival to it."""
    suspects = set() if sentence.analysis == "impact" else offered_as_causes(sentence, spans)
    for span in suspects:
        sentence.claim(span, "suspect")
    return suspects


def offered_as_causes(sentence: Sentence, spans: Iterable[Span]) -> set[Span]:
    text, suspects = sentence.without("metric"), set()
    for group in lists(sentence, spans):
        before, after = text[: group[0].start], text[group[-1].end :]
        if (
            vocabulary.precedes("before_cause", before)
            or vocabulary.follows("after_cause", after)
            or (vocabulary.precedes("before_agent", before) and vocabulary.follows("after_agent", after))
        ):
            suspects.update(group)
    return suspects


def undated_event(sentence: Sentence, unused: Sequence[Span]) -> Span | None:
    """Words that set the time by something that happened: "after the redesign", 「値上げしてから」."""
    for match in re.finditer(vocabulary.expand("<anchor>"), sentence.without("metric", "time", "why")):
        if any(map(Span(*match.span()).overlaps, unused)):
            return Span(match.start(), match.start() + len(match[0].rstrip()))
    return None
