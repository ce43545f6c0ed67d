"""The second round, which starts from the decision and can't change it: what else moved, and what happened then.

They run in order, since each widens the search of the next.
"""

from collections.abc import Callable

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.follow_ups import companions, event, inputs, same_segment
from kpi.analyses.diagnosis.observations import Observations

FOLLOW_UPS: dict[str, Callable[[Observations, Decision], Finding | None]] = {
    "inputs": inputs.follow_up,
    "companions": companions.follow_up,
    "elsewhere": same_segment.follow_up,
    "event": event.follow_up,
}
