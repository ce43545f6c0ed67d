"""Which analysis a question asks for, and the fields that only one analysis has."""

import re
from collections.abc import Sequence

from kpi.question import vocabulary
from kpi.question.arithmetic import KINDS, RANKS
from kpi.question.cues import GRAINS, MOVES
from kpi.question.sentence import Sentence, Span
from kpi.request import TIME, Request

# In order of precedence.
NAMED = ("impact", "cohort", "funnel", "forecast", "review")
NEED_NO_METRIC = ("impact", "cohort", "funnel", "review")
_SCALES = {
    "k": 1e3,
    "thousand": 1e3,
    "千": 1e3,
    "万": 1e4,
    "m": 1e6,
    "mm": 1e6,
    "million": 1e6,
    "百万": 1e6,
    "千万": 1e7,
}
_SCALES |= {"億": 1e8, "b": 1e9, "bn": 1e9, "billion": 1e9, "%": 0.01, "percent": 0.01}


def claim_named(sentence: Sentence) -> None:
    """The analysis that the words name outright. "Why" outranks a forecast or a review that is only mentioned."""
    text = sentence.without("metric")
    is_why = vocabulary.pattern("<plain_why>").search(text)
    is_outright = vocabulary.pattern("<named_outright>").search(text)
    for name in NAMED if not sentence.analysis else ():
        is_about_a_metric = (
            name == "review" and sentence.claimed("metric") and not vocabulary.pattern("<a_review>").search(text)
        )
        is_outranked = is_about_a_metric or (is_why and not (name in ("cohort", "funnel") and is_outright))
        is_asked = vocabulary.pattern(f"<asks_{name}>").search(text) or (name == "impact" and _doubts_an_action(text))
        if not sentence.analysis and not is_outranked and is_asked:
            sentence.analysis = name
    for match in (
        vocabulary.pattern(f"<{sentence.analysis}_words>").finditer(text) if sentence.analysis in NAMED else ()
    ):
        sentence.claim(Span(*match.span()), "analysis")
    if sentence.analysis == "impact":
        sentence.take("action")


def _doubts_an_action(text: str) -> bool:
    """A question of yes or no about something that was done and a movement: "Promo ran in May. Any lift in orders?"."""
    parts = ("<deed>", "<up>|<down>|<better>|<worse>|<change>|<benefit>", "<yes_or_no>")
    return all(vocabulary.pattern(each).search(text) for each in parts) and not vocabulary.pattern("<why>").search(text)


def choose(sentence: Sentence, by: Sequence[str], previous: Request | None) -> tuple[str, Request | None]:
    """The analysis, and the request that the words build on. A whole question that names its metric starts afresh."""
    implied = _implied(sentence, by or (previous.by if previous and sentence.claimed(*RANKS) else ()))
    is_whole = bool((implied or sentence.claimed("analysis")) and sentence.claimed("metric"))
    is_whole |= sentence.analysis == "review" and bool(sentence.claimed("analysis"))
    if not previous or (
        is_whole and not sentence.claimed("follow_up") and not vocabulary.pattern("<refers_back>").search(sentence.text)
    ):
        return sentence.analysis or implied or "values", None
    # "And by region?" changes only the split.
    is_only_a_split = (
        implied == "values" and not sentence.claimed("what", *KINDS) and not any(name.startswith(TIME) for name in by)
    )
    if is_only_a_split and previous.analysis in ("diagnosis", "forecast", "funnel"):
        implied = None
    return sentence.analysis or implied or previous.analysis, previous


def _implied(sentence: Sentence, by: Sequence[str]) -> str | None:
    """Whether the words ask for an explanation or for figures, if they say."""
    if sentence.claimed("why"):
        return "diagnosis"
    moves = sentence.claimed(*MOVES, "change")
    if sentence.claimed("share") or (by and sentence.claimed(*RANKS)):
        return "values"
    if any(name.startswith(TIME) for name in by):
        is_a_complaint = sentence.claimed(*MOVES) and sentence.claimed("metric") and not sentence.claimed("what")
        return "diagnosis" if is_a_complaint else "values"
    # "How much did it fall?" and "break down the change" want the size and the parts of a change.
    if moves:
        return "diagnosis"
    return "values" if by or sentence.claimed("what", "divisor", *KINDS) else None


def grain_named(sentence: Sentence) -> str | None:
    """The unit in an analysis's own words, as in "monthly review" and "the end of the quarter"."""
    text = " ".join(sentence[span] for span in sentence.claimed("analysis"))
    return next((grain for grain in GRAINS if vocabulary.pattern(f"<own_{grain}>").search(text)), None)


def claim_target(sentence: Sentence) -> float | None:
    """The figure that a forecast is to reach: 5M, ¥5,000,000, 500万円 or 4%."""
    match = vocabulary.pattern("<a_target>").search(sentence.rest())
    if not match:
        return None
    sentence.claim(Span(*match.span()), "amount")
    parts = re.findall(rf"(\d[\d,]*(?:\.\d+)?) ?({'|'.join(sorted(_SCALES, key=len, reverse=True))})?", match[0])
    return sum(float(digits.replace(",", "")) * _SCALES.get(scale, 1) for digits, scale in parts)


def action(sentence: Sentence, unknown: Sequence[Span]) -> str | None:
    """The words that name what an impact is of, by which the team's memory is searched."""
    spans = sorted([*unknown, *sentence.claimed("action")])
    return " ".join(map(sentence.quote, sorted([*spans, *sentence.claimed("value")]))) if spans else None
