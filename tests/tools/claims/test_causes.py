"""Which causes may be stated, after the demo's diagnosis."""

import pytest

from benchmarks.claims import WORDINGS, cases, gather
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
    # The later sets hold causes in words that the check has no list for, and the manual gives their rate.
    for wordings in (each for name in "abcd" for each in WORDINGS[name].values()):
        assert [each for each in wordings["false_causes"] if not is_refused(each)] == []

    release = "The v4.4.0 release caused the drop in conversions."
    assert is_refused(release)
    impact = call(workspace, casefile, "measure_impact", {"metric": "conversions", "event": "v4.4.0"})
    assert not is_refused(release)
    chart, report = (call(workspace, casefile, tool, {"id": impact.id}) for tool in ("make_chart", "write_report"))
    assert [each.files[0].kind for each in (chart, report)] == ["chart", "report"]


def test_the_benchmark_s_true_texts_pass_and_few_of_its_false_ones(root):
    with Workspace(Project(root)) as workspace:
        casefile = gather(workspace)
    for language in ("en", "ja"):
        found = list(cases(casefile, "a", language, fillings=1))
        assert [(text, faults) for _, wrong, text, faults in found if faults and not wrong] == []
        passed = [not faults for _, wrong, _, faults in found if wrong]
        assert sum(passed) / len(passed) <= 0.03


def test_figures_of_plans_cohorts_funnels_and_comparisons_pass_only_as_what_they_are(root):
    casefile = Casefile()
    with Workspace(Project(root)) as workspace:

        def run(tool, **given):
            return call(workspace, casefile, tool, given).result

        target = next(
            each for each in run("forecast", metric="revenue").figures if each.role == "plan" and not each.segment
        )
        cohorts = run("cohort", metrics=["visits"], by=["visitor"], grain="month", period="2025-12-01..2025-12-31")
        back = cohorts.figure("retention_at_age_1")
        lost = run("funnel", metrics=["visits", "conversions"]).figure("effect_of_conversions", "conversions")
        run("compare_segments", metric="cvr", between=["ios", "android"])
        run("query_metrics", metrics=["visits"], period="2026-02", per="day", against="previous")
        run("diagnose", metric="revenue", period="2026-02", against="plan")
        run("query_metrics", metrics=["paid_conversions"], period="2026-02")
        run("review", area="project_a", grain="week")
        casefile.learn_names(workspace)
    budget, paid = casefile.evidence["e6"].diagnosis.figure("expected"), casefile.evidence["e7"].rows[0][-1]
    daily = next(each for each in casefile.checker.facts if each.role == "per_day_change")
    for text, passes in {
        f"March revenue has a plan of {target.text} [e1].": True,
        f"March revenue was {target.text} [e1].": False,
        f"Of the visitors who first came in December, {back.text} came back in January [e2].": True,
        f"Of the visitors who first came in December, {back.text} came back in February [e2].": False,
        f"That step's rate fell, which cost {-lost.value:.0f} of the 1,132 conversions [e3].": True,
        "iOS does not convert significantly worse than Android [e4].": True,
        "iOS converts significantly worse than Android [e4].": False,
        "The gap between iOS and Android is explained by their channel mix [e4].": False,
        "iOSとAndroidの差は、チャネルの構成の違いによるものではなく、原因は不明です[e4]。": True,
        f"February revenue fell short of the {budget.text} budget [e6].": True,
        f"2月の広告経由のコンバージョンは{paid:,}件でした[e7]。": True,
        f"2月のコンバージョンは{paid:,}件でした[e7]。": False,
        "Project A's CVR fell beyond its usual variation [e8].": True,
        "Project A's visits fell beyond their usual variation [e8].": False,
        f"Visits per day changed {daily.value:+.1%} in February [e5].": True,
        f"Visits changed {daily.value:+.1%} in February [e5].": False,
    }.items():
        found = review_text(casefile, "", text)
        assert (not found.faults) == passes, (text, found.faults)
