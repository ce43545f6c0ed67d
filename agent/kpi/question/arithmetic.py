"""What a question wants worked out from its figures: a ranking, a share, an average, or some days of the week.

Each part is claimed and read on its own, so they combine: "top 3 channels by share of weekend visits".
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Literal

from kpi.question import cues, vocabulary
from kpi.question.sentence import Sentence, Span
from kpi.request import CHANGE, DAY_OF_WEEK, SIZE_OF_CHANGE, TIME, WEEKDAYS, WEEKEND

ENDS = ("most", "least", "best", "worst")
RANKS = (*ENDS, "sorted")
SOME_DAYS = ("on_weekends", "on_weekdays", "on_a_weekday")
KINDS_OF_DAY = ("by_day_of_week", "by_weekend", *SOME_DAYS)
_AVERAGES = ("average_day", "average_week", "average_month")
KINDS = (*RANKS, "how_many", *KINDS_OF_DAY, *_AVERAGES, "share")
_STEPS_RANKED = 5


def claim_parts(sentence: Sentence, *, shares: bool) -> None:
    """Before times are looked for, since "top 3 days" and "on weekends" would pass for those."""
    for kind in (*KINDS_OF_DAY, *RANKS, *_AVERAGES, *["share"] * shares):
        sentence.take(kind)
    _settle_ends(sentence)
    if sentence.claimed(*RANKS) or sentence.says("only_a_count"):
        for match in vocabulary.pattern("<how_many>|<only_a_count>").finditer(sentence.text):
            group = next(name for name, said in match.groupdict().items() if said)
            sentence.claim(Span(*match.span(group)), "how_many")
        for grain in cues.GRAINS:
            sentence.take(f"ranked_{grain}", f"grain_{grain}")
        is_by_step = sentence.claimed(*cues.STEPS) or sentence.says("grain_week", "grain_month")
        sentence.take("when", "connective" if is_by_step else "grain_day")
    if sentence.claimed(*_AVERAGES, *KINDS_OF_DAY) or vocabulary.pattern("<step_of_average>").search(sentence.rest()):
        sentence.take("average")


def is_ranked(sentence: Sentence) -> bool:
    """ "Which channels fell?" is a ranking too."""
    return bool(sentence.claimed(*RANKS) or (sentence.claimed(*cues.MOVES, "change") and sentence.says("which")))


def may_be_a_rate(sentence: Sentence) -> bool:
    return any(sentence[span] not in ("share", "shares", "シェア", "構成比") for span in sentence.claimed("share"))


def _settle_ends(sentence: Sentence) -> None:
    """In "top 3 lowest" and 「一番売上が少ない地域」 one word ranks, and another says from which end.

    "Which channels have a low CVR?" ranks too, by the figure and not by its change.
    """
    is_the_only_move = not sentence.find(*cues.MOVES, "change")[1:]
    is_picked = (
        sentence.says("which_of") and is_the_only_move and not sentence.says("comparing", "goal", "why", "relative")
    )
    for kind in ENDS if sentence.claimed(*RANKS) or is_picked else ():
        sentence.take(f"{kind}_adjective", kind)
    words = sentence.claimed(*ENDS)
    general = [span for span in words if vocabulary.joins("superlative", sentence[span])]
    is_of_both_ends = any(sentence.joins(*pair, "conjunction") for pair in pairwise(words))
    for span in general if len(general) < len(words) and not is_of_both_ends else ():
        sentence.claim(span, "connective")


def kinds_of_day(sentence: Sentence) -> list[str]:
    """The split that the words ask for. Weekdays and weekends that are both named are set side by side."""
    if sentence.claimed("by_day_of_week") or len(sentence.claimed("on_a_weekday")) > 1:
        return [DAY_OF_WEEK]
    has_both = sentence.claimed("on_weekends") and sentence.claimed("on_weekdays")
    return [WEEKEND] if has_both or sentence.claimed("by_weekend") else []


def weekdays(sentence: Sentence) -> tuple[str, ...]:
    """The days of the week that are kept."""
    kept: set[str] = set()
    for span in sentence.claimed(*SOME_DAYS):
        named = {WEEKDAYS[at] for word, at in vocabulary.numbers("weekday").items() if word in sentence[span]}
        days = {"on_weekends": {*WEEKDAYS[5:]}, "on_weekdays": {*WEEKDAYS[:5]}}.get(sentence.claims[span], named)
        kept |= set(WEEKDAYS) - days if sentence.is_marked(span, "exclusion") else days
    return tuple(day for day in WEEKDAYS if day in kept) if len(kept) < len(WEEKDAYS) else ()


def averaged_over(sentence: Sentence, by: Sequence[str]) -> str | None:
    """ "Average daily visits" and "visits per day" are one figure, where "show visits per day" is a trend."""
    for kind in _AVERAGES:
        if sentence.claimed(kind):
            return kind.removeprefix("average_")
    is_one_figure = sentence.claimed("average") or sentence.says("one_figure")
    grain = next((name.removeprefix(TIME) for name in by if name.startswith(TIME)), None)
    if sentence.claimed("average") and not (grain or sentence.claimed("divisor")):
        return "day"
    return grain if is_one_figure and not sentence.claimed(*RANKS) else None


def ranking(
    sentence: Sentence, metric: str, good: Literal["up", "down"] | None, by: Sequence[str]
) -> tuple[tuple[str, ...], int | None]:
    """The order and the limit. With a word of movement, rows are ranked by their change and not by their size."""
    count = next((vocabulary.number(sentence[span]) for span in sentence.claimed("how_many")), None)
    if not by or not is_ranked(sentence):
        return (), count
    is_first_high = {"most": True, "least": False, "best": good != "down", "worst": good == "down"}
    ends = {kind for kind in is_first_high if sentence.claimed(kind)} or {"most"}
    if len({is_first_high[kind] for kind in ends}) > 1:
        return (f"-{metric}",), None
    end = min(ends)
    is_high, name = is_first_high[end], metric
    if moves := sentence.claimed(*cues.MOVES, "change"):
        way = cues.way(sentence.claims[moves[0]], good)
        name, is_high = CHANGE if way else SIZE_OF_CHANGE, (way != -1) != (end == "least")
    is_over_time = all(each.startswith(TIME) for each in by) and not sentence.claimed("sorted")
    return (f"{'-' * is_high}{name}",), count or (_STEPS_RANKED if is_over_time else None)


def shared_across(
    sentence: Sentence, named: Mapping[Span, Sequence[str]], by: Sequence[str], metric: Span | None
) -> tuple[str, ...]:
    """The dimensions of the part. `named` has those of each value or area, and whatever else is named is the whole.

    In "what share of iOS visits came from Kanto" and 「iOSの訪問のうち関東の割合」, Kanto is the part.
    """
    if not (words := sentence.claimed("share")):
        return ()
    word, metric = words[0], metric or words[0]
    # In "percent of visits that converted" the visits are not what is measured.
    if word < metric and vocabulary.pattern("<counted>").search(sentence.text, word.end, metric.start):
        return ()
    split = tuple(name for name in by if not name.startswith(TIME))
    before = [span for span in sorted(named) if span < word]
    after = [span for span in sorted(named) if span > max(word, metric)]
    verb = vocabulary.pattern("<share_verb>").search(sentence.text, max(word, metric).end)
    predicate = [span for span in after if verb and span.start >= verb.end()]
    is_owner = before and not any(before[-1] < each < word for each in sentence.claimed("metric", "dimension"))
    is_owner = is_owner or (before and "占め" in sentence[word])
    # "The share of iOS in visits".
    inside = [span for span in named if word < span < metric and not sentence.touches(span, "metric")]
    owner = before[-1:] if is_owner else []
    if parts := predicate or owner or inside or ([] if split else after or before[-1:] or sorted(named)[-1:]):
        return tuple(named[parts[0]])
    # "Device mix by channel" is each channel's mix.
    dimensions = sentence.claimed("dimension")
    mixed = [
        name
        for span, name in zip(dimensions, split, strict=False)
        if span < word and not sentence.between(span, word).strip()
    ]
    return tuple(mixed if len(dimensions) == len(split) else ()) or split or tuple(by)
