"""Parts of a question that don't say which rows or days it is about: small talk, and causes that it suggests."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from kpi.question import vocabulary
from kpi.question.cues import MOVES
from kpi.question.scope import lists
from kpi.question.sentence import METRIC, Sentence, Span, cover
from kpi.question.time_phrases import TimePhrase


def small_talk(sentence: Sentence) -> list[Span]:
    """The openings of clauses that tell who asks and what for: "Sam wants to know", 「明日の定例用に」."""
    found, text = [], sentence.without("analysis")
    stops = sentence.claimed("metric", "why", *MOVES)
    whys = {why.start for why in sentence.claimed("why") if sentence[why].isascii()}
    for clause in sentence.clauses():
        end = min((stop.start for stop in stops if clause.holds(stop)), default=clause.end)
        marks = list(vocabulary.pattern("(?P<occasion><occasion>)|<asking>").finditer(text, clause.start, end))
        if marks:
            is_whole = (end == clause.end or end in whys) and any(mark["occasion"] for mark in marks)
            found.append(Span(clause.start, end if is_whole else marks[-1].end()))
    return found


def times_of_asking(sentence: Sentence, phrases: Sequence[TimePhrase]) -> list[TimePhrase]:
    """The times that tell when something was noticed, is due or was released, as in "I need this by Friday"."""
    talk = small_talk(sentence) if phrases else []
    in_talk = [each for each in phrases if any(span.overlaps(each.span) for span in talk)]
    outside = [each for each in phrases if each not in in_talk]
    ends = [
        each
        for one, other in pairwise(phrases)
        if sentence.joins(one.span, other.span, "time_range")
        for each in (one, other)
    ]
    deeds = [each for each in outside if each.day and each not in ends and _is_day_of_a_deed(sentence, each.span)]
    # The day of a release, or one in small talk, is the period when the question gives no other.
    if not any(_is_a_period(sentence, each) for each in outside if each not in deeds):
        deeds = []
    if not outside:
        in_talk = [each for each in in_talk if each.refused or _is_when_it_is_asked(sentence, each.span)]
    scene = [each for each in outside if sentence.sets_the_scene(each.span)]
    if not any(_is_a_period(sentence, each) for each in outside if each not in scene):
        scene = []
    others = (each for each in outside if each in (*deeds, *scene) or _is_another_time(sentence, each))
    return [*others, *in_talk]


def _is_when_it_is_asked(sentence: Sentence, time: Span) -> bool:
    return vocabulary.joins("present", sentence[time]) or sentence.is_marked(time, "deadline")


def _is_another_time(sentence: Sentence, phrase: TimePhrase) -> bool:
    """When the answer is due, when the like happened before, or a holiday that is offered as the cause."""
    if phrase.refused == "future" and sentence.claimed("why"):
        return not sentence.shares_a_clause(phrase.span, "metric")
    roles = ("due", "precedent", "dismissal", *["excuse"] * bool(phrase.holiday or phrase.weekend))
    return any(sentence.is_marked(phrase.span, role) for role in roles)


def _is_day_of_a_deed(sentence: Sentence, time: Span) -> bool:
    """An event, or anything that the team did: "we changed the checkout on Feb 2"."""
    return sentence.is_marked(time, "event_day") or sentence.is_marked(time, "deed_day", METRIC)


def _is_a_period(sentence: Sentence, phrase: TimePhrase) -> bool:
    return not (phrase.relative or phrase.same or sentence.is_marked(phrase.span, "baseline"))


def claim_suspects(sentence: Sentence, spans: Iterable[Span]) -> set[Span]:
    """Those of `spans` that are offered as the cause. To filter on one would hide every rival to it."""
    is_explained = (
        sentence.analysis == "diagnosis" or sentence.claimed("why", *MOVES, "change") or not sentence.claimed("metric")
    )
    suspects = offered_as_causes(sentence, spans) if is_explained and sentence.analysis != "impact" else set()
    for span in suspects:
        sentence.claim(span, "suspect")
    return suspects


def offered_as_causes(sentence: Sentence, spans: Iterable[Span]) -> set[Span]:
    suspects = set()
    for group in lists(sentence, spans):
        words = cover(group)
        is_an_agent = sentence.comes_after(words, "before_agent") and sentence.comes_before(
            words, "after_agent", hiding=METRIC
        )
        if is_an_agent or sentence.is_marked(words, "cause", METRIC):
            suspects.update(group)
    return suspects


def undated_event(sentence: Sentence, unused: Sequence[Span]) -> Span | None:
    """Words that set the time by something that happened: "after the redesign", 「値上げしてから」."""
    for match in re.finditer(vocabulary.expand("<anchor>"), sentence.without("metric", "time", "why")):
        if any(map(Span(*match.span()).overlaps, unused)):
            return Span(match.start(), match.start() + len(match[0].rstrip()))
    return None
