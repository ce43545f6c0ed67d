"""`kpi remember`, `retract` and `collect`, and what they change in a later diagnosis."""

import json
from datetime import timedelta

import pytest
from typer.testing import CliRunner

from benchmarks.worlds.causes import onset_day, tell
from benchmarks.worlds.project import load, make_project
from kpi.cli import build_app
from kpi.errors import InputError


@pytest.fixture
def story():
    return tell("one value", 1)


@pytest.fixture
def folder(tmp_path, story):
    load(make_project(tmp_path / "shop"), story.world)
    return tmp_path / "shop"


@pytest.fixture
def kpi(folder):
    def run(*words, status=0):
        arguments = [*map(str, words), "--project-dir", str(folder)]
        result = CliRunner().invoke(build_app(words[:1]), arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in words else result.stdout

    return run


@pytest.fixture
def diagnose(kpi, story):
    return lambda *more: kpi("diagnose", "--metric", story.metric, "--period", story.world.period, "--json", *more)


def test_a_note_a_correction_and_an_earlier_finding_reach_the_diagnosis(kpi, diagnose, story, folder):
    (value,) = story.segments[0].values()
    kpi("remember", "New checkout for", value, "--date", onset_day(story))
    assert "check them all" in kpi("remember", f"Read {story.metric} with signups", "--kind", "Correction")
    memory = folder / "knowledge" / "memory.md"
    memory.write_text(f"{memory.read_text()}- 2020-01-06 [finding] {story.metric} fell in {value}.\n")
    before = memory.read_text()

    diagnosis = diagnose("--no-save")
    assert diagnosis["events"][0]["text"] == f"New checkout for {value}"
    assert ("signups", "correction") in [(each["metric"], each["role"]) for each in diagnosis["related"]]
    assert any("learned-corrections.md" in each["finding"] for each in diagnosis["hypotheses"])
    assert [each["date"] for each in diagnosis["earlier_findings"]] == ["2020-01-06"]
    assert memory.read_text() == before


def test_a_diagnosis_is_written_back_once_and_retracted_by_its_id(kpi, diagnose, folder):
    first, memory = diagnose(), folder / "knowledge" / "memory.md"
    written = memory.read_text()
    assert (written.count("[finding]"), "[todo]" in written) == (1, True)
    second = diagnose("--lang", "ja")
    assert (memory.read_text(), second["earlier_findings"]) == (written, [])
    assert [each["text"] for each in kpi("retract", "--json")] == [first["conclusion"]]
    assert "Struck through" in kpi("retract", second["id"], "--reason", "Wrong")
    assert kpi("retract", "--json") == []
    with pytest.raises(InputError, match="--find"):
        kpi("retract", "nothing")


def test_collect_shows_a_dry_run_and_exits_1_when_one_source_fails(kpi, folder):
    sources = [{"type": "calendar", "path": "gone.csv"}, {"type": "calendar", "path": "sales.csv", "name": "sales"}]
    (folder / "kpi.yml").write_text(json.dumps({"collect": sources}))
    (folder / "sales.csv").write_text("name,start,end\nSpring sale,2026-03-01,2026-03-15\n")
    assert "+ 2026-03-01..2026-03-15  Spring sale" in kpi("collect", "sales", "--dry-run")
    assert not (folder / "knowledge").exists()
    gone, sales = kpi("collect", "--json", status=1)
    assert ("gone.csv" in gone["error"], len(sales["added"])) == (True, 1)
    assert kpi("collect", "sales") == "sales: nothing new\n"


def test_a_template_runs_by_name_and_its_parameter_stays_a_value(kpi, folder, story):
    (folder / "knowledge").mkdir()
    sql = "select segment__device, visits from metrics where segment__device = :device"
    (folder / "knowledge" / "queries.md").write_text(f"## by_device\n```sql\n{sql}\n```\n")
    device = story.world.leaves["device"][0]
    (row,) = kpi("sql", "--template", "by_device", "--param", f"device={device}", "--json")
    assert row["visits"] == story.world.amounts["visits"][:, story.world.inside({"device": device})].sum()
    assert kpi("sql", "--template", "by_device", "--param", "device=' or 1=1 --", "--json") == []


def test_a_retracted_event_is_not_quoted_through_an_earlier_finding(kpi, diagnose, story, folder):
    (value,) = story.segments[0].values()
    event = kpi("remember", "New checkout for", value, "--date", f"{onset_day(story)} 9:30", "--json")
    assert (event["time"], "New checkout" in diagnose()["conclusion"]) == ("09:30", True)
    kpi("retract", event["id"])
    last_days = f"{story.world.period.end - timedelta(1)}..{story.world.period.end}"
    again = kpi("diagnose", "--metric", story.metric, "--period", last_days, "--json")
    assert again["earlier_findings"]
    assert "New checkout" not in json.dumps(again)
    assert "(retracted)" in kpi("retract", "--undo")
    assert "Restored" in kpi("retract", "--undo", event["id"])
    assert diagnose()["events"][0]["text"] == event["text"]


def test_a_note_can_start_with_a_minus_sign_but_a_misspelt_flag_is_no_note(kpi):
    assert kpi("remember", "-5% is noise", "--kind", "correction", "--json")["text"] == "-5% is noise"
    with pytest.raises(InputError, match="no option --dat"):
        kpi("remember", "Sale", "--dat", "2026-03-01")
