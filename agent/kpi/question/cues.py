"""What a question's small words say: why or what, up or down, and by which grain of time."""

import re
from collections.abc import Callable
from typing import Literal

from kpi.catalog import Metric
from kpi.question import vocabulary
from kpi.question.sentence import METRIC, Sentence, Span
from kpi.question.words import split, stems_of
from kpi.request import TIME
from kpi.text.words import stem

GRAINS = ("day", "week", "month", "quarter", "year")
STEPS = tuple(f"grain_{grain}" for grain in GRAINS)
MOVES = ("down", "up", "worse", "better")
UNDOING = ("unsplit", "unfiltered", "unranked", "unshared", "uncompared", "reversed", "inverted")
# In the order in which they claim their words.
KINDS = (
    *("grain_hour", *STEPS),
    *("trend", "goal", "outlook", *UNDOING, "figure", "why", "idiom"),
    *("the_rest", "everything", "follow_up", "what"),
    *MOVES,
    "change",
)
_CONNECTIVES = (
    *("before_exclusion", "after_exclusion", "after_breakdown", "after_missing", "before_baseline", "after_baseline"),
    *("comparison", "before_dismissal", "after_since", "before_since", "before_start", "time_range", "also", "clause"),
)


def claim_lookalikes(sentence: Sentence) -> None:
    """Words that would pass for times, as in "fell to 2000" and "why were trains late in May"."""
    for match in (
        vocabulary.pattern("<lateness>").finditer(sentence.text) if re.search("late|early", sentence.text) else ()
    ):
        sentence.claim(Span(*match.span("word")), "amount")
    if re.search(r"(?:19|20|21)\d\d", sentence.text):
        for match in vocabulary.pattern("<amount>").finditer(sentence.rest()):
            for number in re.finditer(r"\d{4}", match[0]):
                sentence.claim(Span(match.start() + number.start(), match.start() + number.end()), "amount")


def claim_cues(sentence: Sentence) -> None:
    for kind in KINDS:
        sentence.take(kind)
    _claim_listed_grains(sentence)
    # "Weekly, not daily" and "I'm not asking why".
    for span in sentence.claimed(*STEPS, "trend", "goal", "why"):
        if sentence.is_marked(span, "dismissal"):
            sentence.claim(span, "courtesy")
    # Where nothing has moved, "which channel drove the most visits?" asks for figures.
    is_of_a_size = sentence.claimed("most", "least") or sentence.says("how_large", hiding=METRIC)
    for span in sentence.claimed("why") if is_of_a_size and not sentence.claimed(*MOVES, "change") else ():
        if sentence.holds(span, "bringing_in") and sentence.claimed("metric"):
            sentence.claim(span, "connective")
    # "Last week was rough. What was revenue?"
    for span in sentence.claimed(*MOVES):
        if sentence.sets_the_scene(span):
            sentence.claim(span, "connective")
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
            if sentence.comes_after(span, "before_listed") or sentence.comes_before(span, "after_listed"):
                sentence.claim(span, f"grain_{grain}")


def refuse_beyond_figures(sentence: Sentence, metric: str) -> None:
    """Advice, a definition or a what-if is no figure. Nor can a diagnosis that was asked for by name look ahead."""
    kinds = ("advice", "definition", "what_if", *["asks_forecast"] * (sentence.analysis == "diagnosis"))
    for kind in () if sentence.claimed("why") else kinds:
        if sentence.says(kind, hiding=("metric", "goal", "outlook", "courtesy")):
            raise sentence.unclear(kind, None, metric=metric)


def good_direction(metric: Metric) -> Literal["up", "down"] | None:
    """As declared, or else down for a cost, a wait or a failure."""
    is_unwanted = not stems_of("unwanted").isdisjoint(map(stem, split(metric.name)))
    return metric.good_direction or ("down" if is_unwanted else None)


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
        breaks = [each.start for each in sentence.find("clause", "why", "comma")]
        own = [
            span for span in moves if not any(min(span, metric).end <= at < max(span, metric).start for at in breaks)
        ]
        moves = own or moves
    # In "much higher drop" and "slowed down" the last of two neighbours says which way.
    while len(moves) > 1 and not sentence.between(moves[0], moves[1]).strip():
        moves.pop(0)
    return sentence.claims[moves[0]] if moves else None


def grains(sentence: Sentence, finest: Callable[[], str]) -> list[str]:
    """A trend goes by day, unless the metric's `finest` grain is coarser."""
    named = [grain for grain in ("hour", *GRAINS) if sentence.claimed(f"grain_{grain}")]
    if not named and sentence.claimed("trend"):
        named = [finest() if finest() in GRAINS else "day"]
    return [TIME + grain for grain in named[:1]]
