"""A peak that came at this time in every earlier year did not come."""

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.hypotheses.calendar import list_years
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.peaks import find_missed_peak
from kpi.wording import Words, phrase


def examine(seen: Observations) -> Finding | None:
    if not (peak := find_missed_peak(seen)):
        return None
    movement, (due, years) = seen.movement, peak
    seasonal = movement.topic.value("seasonal", due)
    words: dict[str, Words] = {
        "seasonal": seasonal,
        "short": movement.quantities[0].minus(seasonal, "seasonal_gap"),
        "years": list_years(seen, years),
    }
    return Finding(
        "missed_peak",
        "supported",
        detail := phrase("missed_peak.found", **words),
        movement.evidence,
        explains=True,
        cause=phrase("missed_peak.cause", **words),
        brief=phrase("missed_peak.brief", **words),
        support=(detail,),
        onset=seen.period.start,
        todo=phrase("missed_peak.todo"),
    )
