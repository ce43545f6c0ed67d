"""What became of the stories of the period before. They are found again, so that no earlier run is needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from kpi.analyses.review.evidence import Evidence
from kpi.analyses.review.screening import Screening, screen_earlier, stand_out
from kpi.analyses.review.stories import Story, find_stories, rate_segment_of
from kpi.observation.movement import Movement
from kpi.policy import reviews
from kpi.segment import Segment
from kpi.units import relative_change
from kpi.wording import Quantity
from kpi.workspace import Workspace

Status = Literal["over", "continues", "unclear"]


@dataclass(frozen=True)
class Aftermath:
    """The story's first metric within `segment`: in the earlier period, as was usual then, and now."""

    story: Story
    segment: Segment
    status: Status
    then: Quantity
    usual: Quantity
    now: Quantity


def follow_up(
    workspace: Workspace, screening: Screening, evidence: Evidence, first: Sequence[str]
) -> Iterator[Aftermath]:
    earlier = screen_earlier(workspace, screening)
    periods = {each.metric: each.period for each in screening.readings}
    for story in find_stories(workspace, earlier, stand_out(earlier.readings), first)[0]:
        lead = story.lead
        if lead.verdict == "seasonal":
            continue
        segment = rate_segment_of(lead)
        with earlier.attempt(workspace, lead.metric) as observer:
            subject = replace(story.members[0].reading.movement.history.subject, segment=segment)
            history = observer.history(subject, periods[lead.metric])
            then, now = (observer.movement(history, each) for each in (lead.period, periods[lead.metric]))
            figures = (evidence.quantity(each, observer.log.queries) for each in (*then.quantities, now.quantities[0]))
            yield Aftermath(story, segment, _status(then, now), *figures)


def _status(then: Movement, now: Movement) -> Status:
    """A change that lasts becomes the usual level in time, so the period is also set against the level before it."""
    subject, size = now.history.subject, relative_change(then.actual, then.expected)
    is_flow = subject.over_time == "sum" and not subject.formula.ratio
    before = then.expected and then.expected * (now.period.days / then.period.days if is_flow else 1)
    gaps = [relative_change(now.actual, each) for each in (now.expected, before)]
    if not size or None in gaps:
        return "unclear"
    left = [(each or 0) / size >= reviews.BACK_SHARE for each in gaps]
    is_still_out = now.moved and now.direction == then.direction
    return "continues" if all(left) or is_still_out else "unclear" if any(left) else "over"
