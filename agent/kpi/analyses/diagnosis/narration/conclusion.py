"""The one sentence that states the verdict."""

from kpi.analyses.diagnosis.confidence import can_judge, has_short_history
from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.observations import Observations
from kpi.observation.movement import Movement
from kpi.wording import Joined, Narrator, Words, compared, during, phrase


def conclude(narrator: Narrator, seen: Observations, decision: Decision) -> str:
    movement = seen.movement
    known = "no_value" if movement.actual is None else "alone" if movement.expected is None else "compared"
    figures = compared(*movement.quantities)
    opening = phrase(f"conclusion.opening.{known}", subject=seen.scope.title, when=during(seen.period), **figures)
    words = phrase(
        f"conclusion.{form_of(movement, decision)}",
        opening=opening,
        cause=decision.answer.cause if decision.answer else "",
        asides=Joined([each.aside for each in decision.findings], ""),
    )
    return polished(narrator, seen, words)


def polished(narrator: Narrator, seen: Observations, words: Words) -> str:
    """A sentence that opens with the metric."""
    metric = seen.scope.metric

    def polish(text: str) -> str:
        # In Japanese each aside is in brackets, and neighbours share one pair.
        text = text.replace("）（", "、")
        # A metric with no label of its own opens the sentence by its name, whose spelling matters.
        return text if narrator.wording.label(metric) == metric.name else text[0].upper() + text[1:]

    return narrator.say(words, polish)


def form_of(movement: Movement, decision: Decision) -> str:
    """The kind of sentence: a verdict, or one of the ways in which there is less to say."""
    if answer := decision.answer:
        if decision.verdict == "data_issue" and not movement.moved:
            return "data_lost" if movement.actual is None else "data_caveat"
        return "missed_peak" if answer.kind == "missed_peak" else decision.verdict
    if movement.actual is None:
        return "no_value"
    if movement.expected is None or not movement.interval:
        return "no_history"
    if not can_judge(movement):
        return "no_history" if has_short_history(movement) else "wild"
    return "no_change" if movement.interval[0] <= movement.actual <= movement.interval[1] else "borderline"
