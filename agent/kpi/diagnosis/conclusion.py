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
    if settled:
        form = settled.verdict if movement.moved or settled.verdict != "data_issue" else "data_caveat"
        return _capitalised(say(f"conclusion.{form}", cause=settled.cause, asides=asides, **words))
    if movement.actual is None:
        form = "no_value"
    elif movement.expected is None or not movement.interval:
        form = "no_history"
    else:
        form = "no_change" if movement.interval[0] <= movement.actual <= movement.interval[1] else "borderline"
    return _capitalised(say(f"conclusion.{form}", asides=asides, **words))


def _capitalised(sentence: str) -> str:
    """Unless it opens with an identifier, whose spelling matters."""
    return sentence if "_" in sentence.split(" ")[0] else sentence[0].upper() + sentence[1:]
