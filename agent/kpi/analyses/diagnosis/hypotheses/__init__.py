"""The rival explanations, a file for each. All are tested, not only the first that fits.

Each `examine` takes the observations and returns one finding, or None if it doesn't apply. It sees no other finding:
`decision.PRECEDENCE` says which of them wins.
"""

from collections.abc import Callable

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.hours import hypothesis as hours
from kpi.analyses.diagnosis.hypotheses import (
    broken_values,
    calendar,
    collapse,
    duplicates,
    episode,
    everywhere,
    failed_build,
    late_rows,
    missed_peak,
    missing_rows,
    mix,
    null_surge,
    outlier,
    relabelled,
    segment,
)
from kpi.analyses.diagnosis.observations import Observations

HYPOTHESES: dict[str, Callable[[Observations], Finding | None]] = {
    "broken_values": episode.also_in_parts(broken_values.examine),
    "late_rows": late_rows.examine,
    "missing_rows": episode.also_in_parts(missing_rows.examine),
    "duplicates": episode.also_in_parts(duplicates.examine),
    "null_surge": null_surge.examine,
    "collapse": episode.also_in_parts(collapse.examine),
    "failed_build": failed_build.examine,
    "outlier": outlier.examine,
    "calendar": calendar.examine,
    "hours": hours.in_a_segment,
    "hours_everywhere": hours.everywhere,
    "segment": segment.examine,
    "mix": mix.examine,
    "missed_peak": missed_peak.examine,
    "everywhere": everywhere.examine,
    "episode": episode.examine,
    "relabelled": relabelled.examine,
}
