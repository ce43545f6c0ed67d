"""The demo's stories, whose memory holds decoys before, on and after each onset."""

import pytest

from kpi.analyses.diagnosis.investigator import diagnose
from kpi.period import Period
from kpi.project import Project
from kpi.request import Request
from kpi.workspace import Workspace


@pytest.mark.parametrize(
    ("metric", "area", "period", "event", "owner"),
    [
        ("cvr", "project_a", "2026-03-09..2026-03-15", "New landing page for skin care", "project_a"),
        ("cvr", "project_a", "2025-10-20..2025-10-26", "Step challenge campaign", "project_b"),
        ("visits", None, "2026-01-26..2026-02-01", "インフルエンザの患者数が急増", None),
    ],
)
def test_the_story_s_event_ranks_first_among_decoys(demo, metric, area, period, event, owner):
    with Workspace(Project(demo)) as workspace:
        diagnosis = diagnose(workspace, Request(metric=metric, area=area, period=Period.parse(period)))
    assert event in diagnosis.events[0].text
    assert diagnosis.events[0].area == owner
    assert len(diagnosis.timeline) >= 10
    assert "coincides" in diagnosis.conclusion
