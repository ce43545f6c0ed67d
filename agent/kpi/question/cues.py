"""What a question's small words say: why or what, up or down, and by which grain of time."""

import re
from typing import Literal

from kpi.question import vocabulary
from kpi.question.sentence import Sentence, Span
from kpi.question.side_remarks import small_talk
from kpi.question.words import stems_of, terms_of

GRAINS = ("day", "week", "month", "quarter", "year")
MOVES = ("down", "up", "worse", "better")
# In the order in which they claim their words.
KINDS = (
    *(f"grain_{grain}" for grain in ("hour", *GRAINS)),
    *("trend", "goal", "outlook", "figure", "why", "idiom", "the_rest", "everything", "follow_up", "what"),
    *MOVES,
    "change",
)
_CONNECTIVES = (
    *("before_exclusion", "after_exclusion", "after_breakdown", "after_missing", "before_baseline", "after_baseline"),
    *("comparison", "before_dismissal", "after_since", "before_since", "time_range", "also", "clause"),
)
_BEFORE_A_FILTER = ("before_filter", "before_exclusion", "before_breakdown", "before_baseline")


def claim_lookalikes(sentence: Sentence) -> None:
    """Words that would pass for times, as in "fell to 2000" and "why were trains late in May"."""
    for match in vocabulary.pattern("<lateness>").finditer(sentence.text):
        sentence.claim(Span(*match.span("word")), "amount")
    if re.search(r"(?:19|20|21)\d\d", sentence.text):
        for match in vocabulary.pattern("<amount>").finditer(sentence.rest()):
            for number in re.finditer(r"\d{4}", match[0]):
                sentence.claim(Span(match.start() + number.start(), match.start() + number.end()), "amount")


def claim_cues(sentence: Sentence) -> None:
    for kind in KINDS:
        sentence.take(kind)
    _claim_listed_grains(sentence)
    for kind in _CONNECTIVES:
        for match in vocabulary.pattern(f"<{kind}>").finditer(sentence.rest()):
            # A lone Japanese character may be a part of a longer word.
            if match[0].isascii() or len(match[0]) > 1:
                sentence.claim(Span(*match.span()), "connective")


def _claim_listed_grains(sentence: Sentence) -> None:
    """A grain that shares its "by" with a dimension: "by channel and day", 「日とチャネル別」."""
    for grain in GRAINS:
        for match in vocabulary.pattern(f"<bare_{grain}>").finditer(sentence.rest()):
            span = Span(*match.span())
            if vocabulary.precedes("before_listed", sentence.before(span)) or vocabulary.follows(
                "after_listed", sentence.after(span)
            ):
                sentence.claim(span, f"grain_{grain}")


def refuse_beyond_figures(sentence: Sentence, metric: str) -> None:
    """Advice, a definition or a what-if is no figure. Nor can a diagnosis that was asked for by name look ahead."""
    text = sentence.without("metric", "goal", "outlook")
    kinds = ("advice", "definition", "what_if", *["asks_forecast"] * (sentence.analysis == "diagnosis"))
    for kind in () if sentence.claimed("why") else kinds:
        if vocabulary.pattern(f"<{kind}>").search(text):
            raise sentence.unclear(kind, None, metric=metric)


def direction(sentence: Sentence, metric: Span | None, good: Literal["up", "down"] | None) -> Literal[1, -1] | None:
    return way(_movement(sentence, metric), good)


def way(move: str | None, good: Literal["up", "down"] | None) -> Literal[1, -1] | None:
    if move in ("better", "worse"):
        move = good if move == "better" else {"up": "down", "down": "up"}.get(good or "")
    return 1 if move == "up" else -1 if move == "down" else None


def _movement(sentence: Sentence, metric: Span | None) -> str | None:
    """Up, down, better or worse: the first such word in the metric's own clause."""
    moves = sentence.claimed(*MOVES)
    if metric:
        breaks = [match.start() for match in vocabulary.pattern("<clause>|<why>|,").finditer(sentence.text)]
        own = [
            span for span in moves if not any(min(span, metric).end <= at < max(span, metric).start for at in breaks)
        ]
        moves = own or moves
    # In "much higher drop" and "slowed down" the last of two neighbours says which way.
    while len(moves) > 1 and not sentence.between(moves[0], moves[1]).strip():
        moves.pop(0)
    return sentence.claims[moves[0]] if moves else None


def grains(sentence: Sentence) -> list[str]:
    named = [grain for grain in ("hour", *GRAINS) if sentence.claimed(f"grain_{grain}")]
    return [f"metric_time__{grain}" for grain in named[:1] or ["day"] * bool(sentence.claimed("trend"))]


def looks_like_a_filter(sentence: Sentence, phrase: Span) -> bool:
    """Whether dropping these words could change which rows the answer is about."""
    before, after, written = sentence.before(phrase), sentence.after(phrase), sentence.quote(phrase)
    if vocabulary.pattern("<happening>").search(sentence[phrase]) or (
        vocabulary.pattern("<vague_time>").search(sentence[phrase]) and sentence.is_marked(phrase, "excuse")
    ):
        return False
    is_talk = any(span.holds(phrase) for span in small_talk(sentence))
    is_an_event = vocabulary.pattern(r"<event>[^,.?、。]*$").search(before) or vocabulary.follows("after_event", after)
    if is_talk:
        return not stems_of("segment").isdisjoint(terms_of(written)) and not vocabulary.follows("after_asker", after)
    if _qualifies_a_figure(sentence, phrase):
        return True
    if _is_a_verb(sentence, phrase):
        return False
    if sentence[phrase][0].isdigit() and any(
        not sentence.between(*sorted((each, phrase))).strip() for each in sentence.claimed("time")
    ):
        return True
    names = sentence.claimed("metric", "dimension", "value", "area")
    gaps = [sentence.between(phrase, name) for name in names if name.start >= phrase.end]
    if any(
        gap in ("", " ", "-") or vocabulary.joins("modifies", gap) or vocabulary.joins("kind_of", gap) for gap in gaps
    ):
        return True
    for name in sentence.claimed("value"):
        # The "handsets" of "Android handsets" only says what kind of thing the value is.
        if sentence.between(name, phrase) == " " and written.isalpha() and written.islower():
            return False
    for name in sentence.claimed("dimension", "value", "area"):
        gap = sentence.between(*sorted((name, phrase)))
        if vocabulary.joins("list", gap) or not gap.strip(" =:"):
            return True
    if is_an_event:
        return False
    is_a_name = written[0].isupper() and phrase.start > 0 and not re.search(r"[.?!] $", before)
    return (
        (is_a_name and not sentence.written.isupper())
        or before.endswith(('"', "「"))
        or not stems_of("segment").isdisjoint(terms_of(written))
        or bool(vocabulary.pattern("<vague_time>").search(sentence[phrase]))
        or _is_beside_the_metric(sentence, phrase)
        or (vocabulary.follows("after_noun", after) and sentence.shares_a_clause(phrase, "metric"))
        or _owns_the_metric(sentence, phrase)
        or (before.endswith("(") and after.startswith(")"))
        or any(vocabulary.precedes(kind, before) for kind in _BEFORE_A_FILTER)
        or any(vocabulary.follows(kind, after) for kind in ("after_filter", "after_exclusion", "after_breakdown"))
    )


def stands_as_a_filter(sentence: Sentence, span: Span) -> bool:
    """Whether a word stands after "for" and the like, or right beside a name."""
    names = [each for each in sentence.claimed("metric", "dimension", "value", "area") if each != span]
    gaps = (sentence.between(*sorted((span, name))) for name in names)
    is_beside = any(not gap.strip() or vocabulary.joins("list", gap) for gap in gaps)
    return is_beside or any(
        vocabulary.precedes(kind, sentence.before(span)) for kind in (*_BEFORE_A_FILTER, "share_verb")
    )


def _is_a_verb(sentence: Sentence, phrase: Span) -> bool:
    """Whether grammar needs a verb here, as in "why did clicks stop" and "recap what happened"."""
    if not re.fullmatch("[a-z]+", sentence[phrase]) or not stems_of("segment").isdisjoint(terms_of(sentence[phrase])):
        return False
    text = sentence.without("metric")
    if vocabulary.pattern("<before_predicate> $").search(text[: phrase.start]):
        return not vocabulary.pattern("<before_filter>").search(sentence.text, 0, phrase.start)
    if vocabulary.precedes("before_order", text[: phrase.start]):
        return vocabulary.follows("after_order", text[phrase.end :])
    has_a_verb = any(move > phrase for move in sentence.claimed(*MOVES))
    return (
        vocabulary.precedes("before_verb", text[: phrase.start]) and not has_a_verb and sentence.quote(phrase).islower()
    )


def _owns_the_metric(sentence: Sentence, phrase: Span) -> bool:
    """Whether the words are what has the metric: "why is the blog getting less traffic", "acme lost revenue"."""
    return vocabulary.follows("after_owner", sentence.without("metric")[phrase.end :])


def _qualifies_a_figure(sentence: Sentence, phrase: Span) -> bool:
    """A figure has nothing else to go on, so every word of its sentence counts: "orders that were refunded"."""
    is_of_a_change = sentence.claimed(*MOVES, "change") and not sentence.claimed("most", "least", "analysis")
    if sentence.claimed("why") or is_of_a_change or sentence.analysis == "diagnosis":
        return False
    gaps = [sentence.between(*sorted((phrase, each))) for each in sentence.claimed("metric", "analysis")]
    is_apart = gaps and all(re.search(r"[.?!] |[。?!]", gap) for gap in gaps)
    return not (is_apart or vocabulary.pattern("<chatter>").fullmatch(sentence[phrase]))


def _is_beside_the_metric(sentence: Sentence, phrase: Span) -> bool:
    """Whether no grammar says what the words are to the metric: "cvr down acme", "CVR of acme", 「沖縄はなぜCVRが」."""
    if vocabulary.pattern("<no_name>").fullmatch(sentence[phrase]):
        return False
    rest = sentence.rest()
    clause = next((each for each in sentence.clauses() if each.holds(phrase)), phrase)
    for metric in filter(clause.holds, sentence.claimed("metric")):
        first, second = sorted((metric, phrase))
        gap = rest[first.end : second.start].replace("\0", "").strip(" ([")
        if first is phrase and gap in ("", "は", "って", "も"):
            return True
        is_whole = not sentence[phrase].isascii() and not re.match("(?![がは])[ぁ-ゖ]", sentence.after(phrase))
        if first is metric and (gap == "of" or (not gap and (is_whole or sentence[phrase].isascii()))):
            return True
    return False
