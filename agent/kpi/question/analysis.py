"""Which analysis a question asks for, and the words that only one analysis has."""

import re
from collections.abc import Sequence

from kpi.question import arithmetic, vocabulary
from kpi.question.asking import GapError
from kpi.question.cues import GRAINS, MOVES
from kpi.question.scope import compared
from kpi.question.sentence import METRIC, Sentence, Span
from kpi.request import TIME, Choice, Request

NAMED = ("impact", "cohort", "funnel", "forecast", "review")
NEED_NO_METRIC = ("impact", "cohort", "funnel", "review")


def claim_named(sentence: Sentence, previous: Request | None, ruled_out: str = "") -> None:
    """The analysis that the words name outright. Of two, the user chooses, and the other's words are then used up."""
    for words in filter(None, (sentence.says(f"asks_{name}", hiding=("metric", "courtesy")) for name in NAMED)):
        if sentence.is_marked(words, "dismissal"):
            sentence.claim(words, "courtesy")
    named = [name for name in NAMED if name != ruled_out and _is_named(sentence, name)]
    # "How are we doing?" is a review only where nothing more exact is asked.
    named = [name for name in named if name != "review"] or named
    if not named and previous and previous.analysis == "forecast" and sentence.says("another_horizon"):
        named = ["forecast"]
    if not sentence.analysis and named[1:]:
        raise which_analysis(sentence, named)
    sentence.analysis = sentence.analysis or next(iter(named), "")
    for name in dict.fromkeys((sentence.analysis, *named)) if sentence.analysis in NAMED else ():
        sentence.take(f"{name}_words", "analysis")
    if sentence.analysis == "impact":
        sentence.take("action")


def which_analysis(sentence: Sentence, names: Sequence[str]) -> GapError:
    labels = {name: sentence.say(f"ask.analyses.{name}") for name in names}
    error = sentence.unclear("several_analyses", None, names=sentence.listed(labels.values()))
    return error.add(Choice(label=labels[name], request=sentence.given.changed(analysis=name)) for name in names)


def _is_named(sentence: Sentence, name: str) -> bool:
    """ "Why" outranks an analysis that is only mentioned, and a metric outranks "how did we do"."""

    def says(*kinds: str) -> bool:
        return bool(sentence.says(*kinds, hiding=("metric", "courtesy")))

    if says("plain_why") and not (name in ("cohort", "funnel") and says("named_outright")):
        return False
    if name == "review" and sentence.claimed("metric"):
        return says("a_review")
    if name == "impact" and says("of_segments") and not says("deed"):
        return False
    # "Promo ran in May. Any lift in orders?"
    if name == "impact" and says("deed") and says("yes_or_no") and says(*MOVES, "change", "benefit"):
        return True
    # 「どうなりますか」 looks ahead only beside a time that is not over.
    return says(f"asks_{name}") or (name == "forecast" and says("may_look_ahead") and says("unfinished"))


def choose(sentence: Sentence, metric: str, by: Sequence[str], previous: Request | None) -> tuple[str, Request | None]:
    """The analysis, and the request that the words build on."""
    is_ranked = arithmetic.is_ranked(sentence)
    implied = _implied(sentence, by or (previous.by if previous and is_ranked else ()), previous)
    if not previous or _starts_afresh(sentence, implied, metric, previous):
        return sentence.analysis or implied or "values", None
    # "And by region?" changes only the split.
    is_a_trend = is_over_time(by) and previous.analysis not in ("cohort", "review")
    asks_for_figures = is_a_trend or sentence.claimed("what", *MOVES, "change", *arithmetic.KINDS)
    if implied == "values" and not asks_for_figures and previous.analysis not in ("values", "comparison", "impact"):
        implied = None
    return sentence.analysis or implied or previous.analysis, previous


def _starts_afresh(sentence: Sentence, implied: str | None, metric: str, previous: Request) -> bool:
    """Whether the words are a whole question. A look-up with no time of its own goes on from the last look-up."""
    if sentence.claimed("follow_up") or sentence.says("refers_back", hiding=METRIC):
        return False
    if sentence.analysis in ("review", "cohort", "funnel"):
        return bool(sentence.claimed("analysis")) and (
            sentence.analysis == "review" or sentence.analysis != previous.analysis
        )
    if not sentence.claimed("metric") or (sentence.analysis == "impact" and not names_an_action(sentence)):
        return False
    if sentence.claimed("time") and not sentence.says("only_a_reference"):
        return True
    if implied == "diagnosis" or sentence.claimed("analysis"):
        return metric != previous.metric
    return bool(implied) and previous.analysis in NAMED


def names_an_action(sentence: Sentence) -> bool:
    return bool(sentence.claimed("action") or sentence.phrases() or sentence.says("deed"))


def _implied(sentence: Sentence, by: Sequence[str], previous: Request | None) -> str | None:
    """Whether the words ask for an explanation or for figures, if they say."""
    if sentence.claimed("why"):
        return "diagnosis"
    if sentence.claimed("share", "by_weekend") or (by and arithmetic.is_ranked(sentence)):
        return "values"
    if is_over_time(by):
        is_a_complaint = sentence.claimed(*MOVES) and sentence.claimed("metric") and not sentence.claimed("what")
        return "diagnosis" if is_a_complaint and not sentence.says("size_of_change") else "values"
    if sentence.claimed(*MOVES, "change"):
        return "values" if _asks_how_much(sentence, previous) else "diagnosis"
    is_of_rivals = sentence.claimed("metric") and compared(sentence)
    return "values" if by or is_of_rivals or sentence.claimed("what", "divisor", *arithmetic.KINDS) else None


def _asks_how_much(sentence: Sentence, previous: Request | None) -> bool:
    """ "How much did it grow in May?" wants two figures. With no days, only a diagnosis can find the change."""
    if sentence.says("parts_of_change") or (sentence.says("ever_since") and sentence.says("yes_or_no")):
        return False
    if previous and not sentence.claimed("metric") and previous.analysis != "values":
        return False
    is_dated = sentence.claimed("time") or sentence.says("goal") or (previous and previous.analysis == "values")
    is_compared = sentence.says("goal", "comparing")
    return bool(
        is_dated and (sentence.says("size_of_change") or (is_compared and sentence.says("yes_or_no", "is_it_so")))
    )


def is_over_time(by: Sequence[str]) -> bool:
    return any(name.startswith(TIME) for name in by)


def grain_named(sentence: Sentence) -> str | None:
    """The unit in an analysis's own words, as in "monthly review" and "the end of the quarter"."""
    text = " ".join(sentence[span] for span in sentence.claimed("analysis"))
    return next((grain for grain in GRAINS if vocabulary.pattern(f"<own_{grain}>").search(text)), None)


def claim_target(sentence: Sentence) -> float | None:
    """The figure that a forecast is to reach: 5M, ¥5,000,000, 500万円 or 4%."""
    match, scales = vocabulary.pattern("<a_target>").search(sentence.rest()), vocabulary.numbers("scale")
    if not match:
        return None
    sentence.claim(Span(*match.span()), "amount")
    parts = re.findall(rf"(\d[\d,]*(?:\.\d+)?) ?({'|'.join(sorted(scales, key=len, reverse=True))})?", match[0])
    return sum(float(digits.replace(",", "")) * scales.get(scale, 1) for digits, scale in parts)


def action(sentence: Sentence, unknown: Sequence[Span]) -> str | None:
    """The words that name what an impact is of, by which the team's memory is searched."""
    spans = sorted([*unknown, *sentence.claimed("action")])
    return " ".join(map(sentence.quote, sorted([*spans, *sentence.claimed("value")]))) if spans else None
