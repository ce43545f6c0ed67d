"""The period's last days are not all in yet."""

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.lateness import find_lateness
from kpi.analyses.diagnosis.observations.suspects import first_suspect
from kpi.wording import Joined, phrase, sentence


def examine(seen: Observations) -> Finding:
    evidence = (seen.history.evidence,)
    if not (late := find_lateness(seen)):
        return Finding("late_rows", "rejected", phrase("late_rows.rejected"), evidence)
    what = phrase(f"late_rows.{late.reason}", days=late.days, model=seen.model_name(late.model))
    suspect, why = first_suspect(seen, late.model, ["late_arriving"])
    return Finding(
        "late_rows",
        "supported",
        Joined([sentence(what), why]),
        evidence,
        explains=late.is_whole_story,
        cause=what,
        onset=late.days.start,
        model=suspect if late.reason != "immature" else None,
        todo=phrase(f"late_rows.todo.{late.reason}", model=seen.model_name(suspect)),
        warning=phrase("late_rows.warning", clause=what),
    )
