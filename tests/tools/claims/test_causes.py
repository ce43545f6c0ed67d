"""Which causes may be stated, after the demo's diagnosis."""

import pytest

from benchmarks.claims import WORDINGS
from kpi.assistant.claude.grounding import review_text
from kpi.project import Project
from kpi.tools import Casefile, call
from kpi.workspace import Workspace
from tests.conversing import WEEK


@pytest.fixture
def study(root):
    with Workspace(Project(root)) as workspace:
        casefile = Casefile()
        call(workspace, casefile, "diagnose", {"metric": "cvr", "period": WEEK, "area": "project_a"})
        casefile.learn_names(workspace)
        yield workspace, casefile


def test_only_supported_causes_pass_and_an_event_needs_its_impact_measured(study):
    workspace, casefile = study

    def is_refused(text):
        return bool(review_text(casefile, "", text).causes)

    for wordings in (each for languages in WORDINGS.values() for each in languages.values()):
        assert [each for each in wordings["true_causes"] if is_refused(each)] == []
        assert [each for each in wordings["false_causes"] if not is_refused(each)] == []

    release = "The v4.4.0 release caused the drop in conversions."
    assert is_refused(release)
    impact = call(workspace, casefile, "measure_impact", {"metric": "conversions", "event": "v4.4.0"})
    assert not is_refused(release)
    chart, report = (call(workspace, casefile, tool, {"id": impact.id}) for tool in ("make_chart", "write_report"))
    assert [each.files[0].kind for each in (chart, report)] == ["chart", "report"]
