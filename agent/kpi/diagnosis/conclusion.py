"""The verdict, and the one sentence that states it."""

from kpi.diagnosis.case import Case
from kpi.diagnosis.result import Verdict


def verdict_of(case: Case) -> Verdict:
    return (case.settled.verdict if case.settled else None) or "no_change"


def subject_text(case: Case) -> str:
    """The metric with whatever narrows it, as briefly as is exact."""
    say, scope = case.say, case.scope
    if not scope.where:
        return case.label
    names = [scope.area.label] if scope.area else []
    names += [say.segment(scope.segment)] if scope.segment else []
    return say(
        "conclusion.subject", label=case.label, scope=say("segment.comma").join(names) or " ".join(scope.where.split())
    )


def conclude(case: Case) -> str:
    say, movement, settled = case.say, case.movement, case.settled
    words = {"subject": subject_text(case), "when": say.during(case.period)}
    words |= say.figures(movement.actual, movement.expected, case.unit)
    opening = "no_value" if movement.actual is None else "alone" if movement.expected is None else "compared"
    words["opening"] = say(f"conclusion.opening.{opening}", **words)
    asides = "".join(each.aside for each in case.findings)
    form: str
    if settled:
        words["cause"] = settled.cause
        form = verdict_of(case) if movement.moved or settled.verdict != "data_issue" else "data_caveat"
    elif movement.actual is None:
        form = "no_value"
    elif movement.expected is None or not movement.interval:
        form = "no_history"
    else:
        form = "no_change" if movement.interval[0] <= movement.actual <= movement.interval[1] else "borderline"
    # In Japanese each aside is in brackets, and neighbours share one pair.
    sentence = say(f"conclusion.{form}", asides=asides, **words).replace("）（", "、")
    # A metric with no label of its own opens the sentence by its name, whose spelling matters.
    return sentence if case.label == case.subject.metric else sentence[0].upper() + sentence[1:]
