"""`kpi eval` on the demo. Each kind of score is shown both passing and failing."""

import json

import duckdb
import pytest
import yaml
from typer.testing import CliRunner

from kpi.cli import build_app
from kpi.errors import InputError, KpiError
from tests.claude_server import calls, fails, says
from tests.conversing import WEEK
from tests.projects import files_under

RELEASE = {
    "question": "why was project A's CVR down last week?",
    "metric": "cvr",
    "area": "project_a",
    "period": WEEK,
    "verdict": "localized",
    "segment": {"channel": "organic", "category_name": "skin_care"},
    "event": "v4.4.0",
}
QUIET = {"question": "why did visits fall on June 11, 2025?", "metric": "visits", "period": "2025-06-11"}
GROUNDED = dict.fromkeys(("grounding", "attachment", "causes"), True)
VISITS = {"question": "How many visits did we get last week?", "metric": "visits", "period": WEEK}


@pytest.fixture
def run(root, tmp_path):
    def invoke(cases, *options):
        path = tmp_path / "cases.yml"
        path.write_text(yaml.safe_dump({"cases": cases}))
        arguments = ["eval", str(path), "--project-dir", str(root), *options]
        return CliRunner().invoke(build_app(["eval"]), arguments, catch_exceptions=False)

    return invoke


@pytest.fixture
def marks(run):
    """Whether each score of each case passed."""

    def invoke(cases, *options):
        outcomes = json.loads(run(cases, "--json", *options).stdout)["cases"]
        return [{score["kind"]: score["passed"] for score in outcome["scores"]} for outcome in outcomes]

    return invoke


def visits(root, first="2026-03-09", last="2026-03-15"):
    with duckdb.connect(root / "demo.duckdb", read_only=True) as warehouse:
        query = "select count(*) from fct_visits where visit_date between ? and ?"
        return warehouse.execute(query, [first, last]).fetchone()[0]


def test_an_incident_is_scored_and_leaves_no_trace(marks, root):
    knowledge = files_under(root, ["knowledge"])
    wrong = RELEASE | QUIET | {"max_seconds": 0.001}
    right, mistaken = marks([RELEASE | {"max_seconds": 300}, wrong])
    assert right == dict.fromkeys(("reading", "verdict", "segment", "event", "time"), True)
    assert mistaken == dict.fromkeys(right, False)
    assert files_under(root, ["knowledge"]) == knowledge
    assert not [*root.glob(".kpi/diagnoses/*"), *root.glob(".kpi/eval-*")]


def test_figures_are_those_of_the_day_that_the_case_is_set_on(marks, root):
    then = {"as_of": "2026-02-01", "period": "2026-01-26..2026-02-01"}
    now, earlier = visits(root), visits(root, "2026-01-26", "2026-02-01")
    cases = [VISITS | {"figures": now}, VISITS | then | {"figures": earlier}, VISITS | then | {"figures": now}]
    assert [each["figures"] for each in marks(cases)] == [True, True, False]


def test_an_undated_question_is_about_the_week_that_the_case_is_set_in(marks):
    case = {"question": "why are visits up?", "as_of": "2026-02-01", "segment": {"category_name": "cold_and_flu"}}
    assert marks([case]) == [{"segment": True}]


def test_every_part_of_a_reading_counts(marks):
    case = {"question": "iOS visits by region last week", "metric": "visits", "period": WEEK}
    case |= {"filter": {"device": "iOS"}, "by": "region"}
    changes = [
        {"metric": "cvr"},
        {"period": None},
        {"baseline": "2026-02"},
        {"filter": {"device": ["ios", "android"]}},
        {"filter": None, "excluding": {"device": "ios"}},
        {"by": "channel"},
    ]
    assert [each["reading"] for each in marks([case, *(case | each for each in changes)])] == [True] + [False] * 6


def test_it_exits_1_below_the_threshold_and_tells_asking_from_guessing(run):
    cases = [
        VISITS,
        {"question": "why are clicks down?", "asks": True},
        {"question": "why are clicks up?", "metric": "ad_clicks"},
        {"question": "why is CVR down?", "asks": True},
    ]
    result = run(cases)
    assert result.exit_code == 1
    assert all(part in result.stdout for part in ("2 of 4 cases", "1 asked back and 1 guessed", "90%: reading"))
    assert run(cases, "--threshold", "50%").exit_code == 0
    assert run(cases, "--only", "VISITS").exit_code == 0


@pytest.mark.parametrize(
    ("case", "options", "message"),
    [
        ({"metric": "vists"}, (), "Fix the case .* Did you mean visits"),
        ({"area": "project_z"}, (), "Fix the case"),
        ({}, ("--threshold", "90"), "0.9 or 90%"),
        ({}, ("--only", "revenue"), "No case"),
        ({}, ("--engine", "claude"), "needs a key"),
    ],
)
def test_bad_input_stops_it_before_any_case_is_run(run, case, options, message):
    with pytest.raises(InputError, match=message):
        run([VISITS | case], *options)


def test_claude_is_scored_on_what_it_says(marks, claude):
    claude.script(says("Organic visits to skin care converted less after v4.4.0 [e1]."))
    wrong = "They fell by 73.19% on Android [e1]. In May 2020 it was {e1.f3} [e1]. CVR fell because of the moon."
    claude.otherwise = says(wrong)
    cases = [RELEASE | {"max_tokens": 50_000}, RELEASE | QUIET | {"max_tokens": 100}]
    right, mistaken = marks(cases, "--engine", "claude")
    assert right == dict.fromkeys(("reading", "verdict", "segment", "event", "tokens"), True) | GROUNDED
    assert mistaken == dict.fromkeys(right, False)


def test_claudes_reading_is_that_of_its_calls_and_its_memory_is_thrown_away(marks, claude, root):
    knowledge, count = files_under(root, ["knowledge"]), visits(root)
    claude.script(
        calls(("query_metrics", {"metrics": ["visits"], "period": WEEK}), ("remember", {"text": "Hm", "kind": "trap"})),
        says(f"There were {count:,} visits [e1]."),
        calls(("query_metrics", {"metrics": ["visits"], "period": WEEK})),
        says("There were many [e1]."),
        calls(("ask_user", {"question": "Which clicks?"})),
        says("Do you mean ad clicks or search clicks?"),
    )
    earlier = VISITS | {"as_of": "2026-02-01", "period": "2026-01-26..2026-02-01", "figures": count}
    cases = [VISITS | {"figures": count}, earlier, {"question": "why are clicks down?", "asks": True}]
    assert marks(cases, "--engine", "claude") == [
        {"reading": True, "figures": True} | GROUNDED,
        {"reading": False, "figures": False} | GROUNDED,
        {"reading": True} | GROUNDED,
    ]
    assert not claude.requests[1].errors
    assert "2026-02-01" in claude.requests[2].told
    assert files_under(root, ["knowledge"]) == knowledge


def test_a_failure_of_the_service_is_never_a_pass(run, claude):
    claude.otherwise = fails(400, "Your credit balance is too low")
    result = run([{"question": "how many clicks?", "asks": True}], "--engine", "claude", "--threshold", "0")
    assert result.exit_code == 1
    assert "1 could not be run" in result.stdout
    assert "Every score" not in result.stdout
    with pytest.raises(KpiError, match="credit balance"):
        run([VISITS] * 10, "--engine", "claude")
    assert len(claude.requests) == 4
