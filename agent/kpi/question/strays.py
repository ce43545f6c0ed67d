"""Whether words that nothing explains could change which rows an answer is about, and so must stop it."""

import re
from collections.abc import Callable

from kpi.question import vocabulary
from kpi.question.cues import MOVES
from kpi.question.sentence import METRIC, Sentence, Span
from kpi.question.side_remarks import small_talk
from kpi.question.words import stems_of, terms_of

_NAMES = ("metric", "dimension", "value", "area")
_BEFORE_A_FILTER = ("before_filter", "before_exclusion", "before_breakdown", "before_baseline")


def looks_like_a_filter(sentence: Sentence, phrase: Span) -> bool:
    """The first of `_RULES` that applies decides. Words that none speaks for are reported as unused."""
    if sentence.analysis == "impact":
        return _narrows_an_effect(sentence, phrase)
    return next((verdict for applies, verdict in _RULES if applies(sentence, phrase)), False)


def is_only_a_word(sentence: Sentence, value: Span) -> bool:
    """Whether a value is an everyday word that nothing marks as a filter, as in "is there any other reason?"."""
    if sentence[value] not in vocabulary.words("everyday") or sentence.quote(value).isupper():
        return False
    is_listed = any(sentence.joins(value, name, "list") for name in sentence.claimed(*_NAMES))
    is_marked = sentence.comes_after(value, *_BEFORE_A_FILTER, "share_verb")
    return bool(sentence.claimed("metric")) and not (is_listed or is_marked or sentence.touches(value, *_NAMES))


def _narrows_an_effect(sentence: Sentence, phrase: Span) -> bool:
    """Whatever else an impact's question leaves unexplained names the action."""
    is_affected = sentence.is_marked(phrase, "affected") and sentence.touches(phrase, "metric")
    return is_affected or (_names_a_segment(sentence, phrase) and sentence.is_marked(phrase, "filter"))


def _is_a_happening(sentence: Sentence, phrase: Span) -> bool:
    """As in "the redesign" and "is it just the holidays?"."""
    is_an_excuse = sentence.holds(phrase, "vague_time") and sentence.is_marked(phrase, "excuse")
    return is_an_excuse or sentence.holds(phrase, "happening")


def _is_glossed(sentence: Sentence, phrase: Span) -> bool:
    """As in "mobile (iOS and Android)"."""
    return any(name > phrase and sentence.joins(phrase, name, "gloss") for name in sentence.claimed(*_NAMES))


def _is_small_talk(sentence: Sentence, phrase: Span) -> bool:
    """As in "Sam wants to know" and "the iOS team asked"."""
    is_harmless = not _names_a_segment(sentence, phrase) or sentence.comes_before(phrase, "after_asker")
    return is_harmless and any(span.holds(phrase) for span in small_talk(sentence))


def _names_a_segment(sentence: Sentence, phrase: Span) -> bool:
    return not stems_of("segment").isdisjoint(terms_of(sentence.quote(phrase)))


def _qualifies_a_figure(sentence: Sentence, phrase: Span) -> bool:
    """A figure has nothing else to go on, so every word of its sentence counts: "orders that were refunded"."""
    is_of_a_change = sentence.claimed(*MOVES, "change") and not sentence.claimed("most", "least", "analysis")
    if sentence.claimed("why") or is_of_a_change or sentence.analysis == "diagnosis":
        return False
    subjects = sentence.claimed("metric", "analysis")
    is_apart = subjects and all(sentence.are_apart(phrase, each) for each in subjects)
    return not (is_apart or vocabulary.pattern("<chatter>").fullmatch(sentence[phrase]))


def _is_a_verb(sentence: Sentence, phrase: Span) -> bool:
    """Grammar needs one in "why did clicks stop" and "recap what happened"."""
    if not re.fullmatch("[a-z]+", sentence[phrase]) or _names_a_segment(sentence, phrase):
        return False
    if vocabulary.pattern("<before_predicate> $").search(sentence.without("metric")[: phrase.start]):
        return not sentence.holds(Span(0, phrase.start), "before_filter")
    if sentence.comes_after(phrase, "before_order", hiding=METRIC):
        return sentence.comes_before(phrase, "after_order", hiding=METRIC)
    if any(move > phrase for move in sentence.claimed(*MOVES)):
        return False
    return sentence.quote(phrase).islower() and sentence.comes_after(phrase, "before_verb", hiding=METRIC)


def _is_part_of_a_time(sentence: Sentence, phrase: Span) -> bool:
    return sentence[phrase][0].isdigit() and sentence.touches(phrase, "time")


def _narrows_a_name(sentence: Sentence, phrase: Span) -> bool:
    """As in "tablet CVR" and "checkout page CVR"."""
    return any(
        sentence.between(phrase, name) in ("", " ", "-") or sentence.joins(phrase, name, "modifies", "kind_of")
        for name in sentence.claimed(*_NAMES)
        if name > phrase
    )


def _says_what_a_value_is(sentence: Sentence, phrase: Span) -> bool:
    """As in "Android handsets"."""
    return bool(re.fullmatch("[a-z]+", sentence.quote(phrase))) and sentence.touches(phrase, "value")


def _is_listed_with_a_name(sentence: Sentence, phrase: Span) -> bool:
    """As in "iOS and Windows" and "device: Blackberry"."""
    names = sentence.claimed("dimension", "value", "area")
    return any(
        sentence.joins(name, phrase, "list") or not sentence.between(name, phrase).strip(" =:") for name in names
    )


def _tells_of_an_event(sentence: Sentence, phrase: Span) -> bool:
    """As in "after the price hike"."""
    is_introduced = vocabulary.pattern(r"<event>[^,.?、。]*$").search(sentence.before(phrase))
    return bool(is_introduced) or sentence.comes_before(phrase, "after_event")


def _is_written_as_a_name(sentence: Sentence, phrase: Span) -> bool:
    """In quotes, in brackets, or with a capital inside a sentence."""
    before = sentence.before(phrase)
    if before.endswith(('"', "「")) or (before.endswith("(") and sentence.after(phrase).startswith(")")):
        return True
    opens_a_sentence = re.search(r"(?:^|[.?!] )$", before)
    return sentence.quote(phrase)[0].isupper() and not opens_a_sentence and not sentence.written.isupper()


def _stands_as_a_filter(sentence: Sentence, phrase: Span) -> bool:
    """As in "for Acme", "in the evenings" and "why is the blog getting less traffic"."""
    return (
        sentence.comes_after(phrase, *_BEFORE_A_FILTER)
        or sentence.comes_before(phrase, "after_filter", "after_exclusion", "after_breakdown")
        or sentence.comes_before(phrase, "after_owner", hiding=METRIC)
        or (sentence.comes_before(phrase, "after_noun") and sentence.shares_a_clause(phrase, "metric"))
        or sentence.holds(phrase, "vague_time")
    )


def _is_beside_the_metric(sentence: Sentence, phrase: Span) -> bool:
    """No grammar says what the words are to the metric: "cvr down acme", "CVR of acme", 「沖縄はなぜCVRが」."""
    if vocabulary.pattern("<no_name>").fullmatch(sentence[phrase]):
        return False
    clause = next((each for each in sentence.clauses() if each.holds(phrase)), phrase)
    is_whole = sentence[phrase].isascii() or not re.match("(?![がは])[ぁ-ゖ]", sentence.after(phrase))
    for metric in filter(clause.holds, sentence.claimed("metric")):
        first, second = sorted((metric, phrase))
        gap = sentence.rest()[first.end : second.start].replace("\0", "").strip(" ([")
        if gap in (("", "は", "って", "も") if first is phrase else ("of", "") if is_whole else ("of",)):
            return True
    return False


_RULES: tuple[tuple[Callable[[Sentence, Span], bool], bool], ...] = (
    (_is_a_happening, False),
    (_is_glossed, False),
    (_is_small_talk, False),
    (_qualifies_a_figure, True),
    (_is_a_verb, False),
    (_is_part_of_a_time, True),
    (_narrows_a_name, True),
    (_says_what_a_value_is, False),
    (_is_listed_with_a_name, True),
    (_tells_of_an_event, False),
    (_is_written_as_a_name, True),
    (_names_a_segment, True),
    (_stands_as_a_filter, True),
    (_is_beside_the_metric, True),
)
