"""The last check of a reading: every word that asks for something must have reached a field that is used.

An unknown word stops an answer earlier. This is for the known ones, which would otherwise pass as grammar.
"""

from collections.abc import Iterator
from itertools import chain, pairwise

from kpi.errors import InputError
from kpi.question import arithmetic
from kpi.question.analysis import is_over_time, names_an_action, which_analysis
from kpi.question.cues import STEPS, UNDOING
from kpi.question.dimensions import labelled, offered
from kpi.question.sentence import METRIC, Sentence, Span
from kpi.reference import USUAL
from kpi.request import CHANGE, SIZE_OF_CHANGE, TIME, Request
from kpi.workspace import Workspace

# What each analysis can be set against, besides its own choice.
_REFERENCES = {
    "forecast": ("plan",),
    "review": ("previous", "last_year", "plan"),
    "funnel": ("previous", "last_year", "range"),
}
_NEVER_SPLIT = ("impact", "review")
_SPOKEN_FOR = ("metric", "area", "value", "dimension", "time", "analysis", "courtesy", *UNDOING, *arithmetic.KINDS)


def refuse_unused(workspace: Workspace, sentence: Sentence, request: Request) -> None:
    if not sentence.claimed("why") and request.analysis in ("values", "diagnosis"):
        if (words := _loose(sentence, "threshold")) and not sentence.comes_after(words, "before_size", hiding=METRIC):
            raise InputError(sentence.say("refuse.threshold", words=sentence.quote(words)))
        if words := _loose(sentence, "counting_days"):
            raise sentence.drop_or_not("not_worked_out", words)
    if request.analysis == "values":
        errors = chain(_beyond_figures(sentence, request), _incomplete(workspace, sentence, request))
    else:
        errors = chain(_unused_by_analysis(sentence, request))
    if error := next(errors, None):
        raise error


def _loose(sentence: Sentence, kind: str) -> Span | None:
    return sentence.says(kind, hiding=_SPOKEN_FOR)


def _beyond_figures(sentence: Sentence, request: Request) -> Iterator[InputError]:
    """What no field can hold."""
    is_a_trend = is_over_time(request.by)
    is_by_change = {CHANGE, SIZE_OF_CHANGE} & {name.removeprefix("-") for name in request.order}
    running = _loose(sentence, "cumulative") if is_a_trend else None
    for words in filter(None, (sentence.says("negation", hiding=METRIC), running, *sentence.claimed("figure"))):
        yield sentence.drop_or_not("not_worked_out", words)
    for words in sentence.claimed("dimension"):
        if sentence.is_marked(words, "counting"):
            yield sentence.unclear("not_counted", words)
    # "Top regions and devices" ranks pairs, but "the top region for each device" would rank within groups.
    ranks, split = sentence.claimed(*arithmetic.ENDS), sentence.claimed("dimension", *STEPS)
    is_listed = split[1:] and all(sentence.joins(*pair, "list") for pair in pairwise(split))
    if ranks and request.by[1:] and split and not is_listed:
        yield sentence.drop_or_not("ranked_once", ranks[0])
    grains = sorted(span for kind in STEPS for span in sentence.claimed(kind)[:1])
    if grains[1:]:
        yield sentence.one_of("one_grain", grains)
    if is_by_change and is_a_trend and request.reference == USUAL:
        yield sentence.unclear("step_changes", None)


def _incomplete(workspace: Workspace, sentence: Sentence, request: Request) -> Iterator[InputError]:
    """What needs a field that is still empty."""
    wanting_a_split = (
        None if request.by or sentence.says("before_dismissal") else _loose(sentence, "splitting"),
        *(() if request.order else sentence.claimed(*arithmetic.RANKS, "how_many")),
        *(() if request.share else sentence.claimed("share")),
    )
    for words in filter(None, wanting_a_split):
        dimensions = [each for each in workspace.metrics.dimensions(*request.metrics) if each.kind == "categorical"]
        choices = {f"by {name}": label for name, label in labelled(sentence, offered(dimensions)).items()}
        yield sentence.add_one_of("by_what", words, choices | {"by day": sentence.say("ask.day")})
    if not request.period and (words := _loose(sentence, "all_time")):
        yield sentence.unclear("vague", words)
    is_a_rate = any(workspace.metrics.formula(name).ratio for name in request.metrics)
    for words in sentence.claimed("share") if is_a_rate else ():
        yield sentence.drop_or_not("no_shares", words)
    if request.reference != USUAL or request.share:
        return
    if not (is_a_rate or request.per) and (words := _loose(sentence, "percent")):
        yield sentence.drop_or_not("percent_of_what", words)
    has_sides = request.by or request.other_metrics or sentence.says("before_dismissal", "after_dismissal")
    if not has_sides and (words := _loose(sentence, "comparing")):
        yield sentence.add_one_of("against_what", words, sentence.say.entry("ask.references"))


def _unused_by_analysis(sentence: Sentence, request: Request) -> Iterator[InputError]:
    name = request.analysis
    for span in sentence.claimed("share", "divisor", *arithmetic.KINDS_OF_DAY):
        yield sentence.drop_or_not("only_figures", span)
    if words := sentence.says("a_row"):
        yield sentence.unclear("which_row", words)
    if request.hours and name != "diagnosis":
        yield sentence.unclear("whole_days", None)
    if name != "diagnosis" and request.reference.kind not in ("usual", *_REFERENCES.get(name, ())):
        yield sentence.unclear("no_reference", None)
    has_sides = request.reference != USUAL or request.by or request.other_metrics or sentence.claimed("outlook")
    if name == "diagnosis" and not has_sides and (words := sentence.says("than", hiding=(*_SPOKEN_FOR, "why"))):
        yield sentence.add_one_of("against_what", words, sentence.say.entry("ask.references"))
    # "How much did Kanto bring in?" has the form of an impact, and nothing that was done.
    is_known = request.event or sentence.given.analysis or sentence.says("an_effect")
    if name == "impact" and sentence.claimed("analysis", "a_loss") and not (is_known or names_an_action(sentence)):
        yield sentence.unclear("no_action", None)
    # With no "why", words that nothing explains may be what the question is about: "did the new layout hurt CVR?".
    is_implied = name == "diagnosis" and not (
        sentence.analysis or sentence.claimed("why") or sentence.says("before_excuse")
    )
    if is_implied and sentence.phrases() and sentence.says("yes_or_no", "is_it_so", "deed"):
        yield which_analysis(sentence, ("diagnosis", "impact"))
    if name in _NEVER_SPLIT and any(not each.startswith(TIME) for each in request.by):
        yield sentence.unclear("no_split", None)
