"""The rival explanations, each in a file with a function `examine`. All are tested, not only the first that fits.

They run in order, so a later one can follow up what an earlier one found, and the first to claim a verdict settles
it. One that doesn't apply to the case returns None.
"""

from collections.abc import Callable

from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.hypotheses import (
    calendar,
    collapse,
    companions,
    duplicates,
    elsewhere,
    event,
    everywhere,
    failed_build,
    inputs,
    late_rows,
    missing_rows,
    mix,
    null_surge,
    segment,
)

HYPOTHESES: tuple[Callable[[Case], Finding | None], ...] = (
    late_rows.examine,
    missing_rows.examine,
    duplicates.examine,
    null_surge.examine,
    collapse.examine,
    failed_build.examine,
    calendar.examine,
    segment.examine,
    mix.examine,
    everywhere.examine,
    inputs.examine,
    companions.examine,
    elsewhere.examine,
    event.examine,
)
