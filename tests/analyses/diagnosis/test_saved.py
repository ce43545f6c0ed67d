import json

import pytest

from kpi.analyses.diagnosis.investigator import diagnose
from kpi.analyses.diagnosis.saved import load_diagnosis, save_diagnosis
from kpi.errors import InputError, UnclearError
from kpi.period import Period
from kpi.project import Project
from kpi.request import Request
from kpi.workspace import Workspace


@pytest.fixture(scope="module")
def broken_day(demo):
    with Workspace(Project(demo)) as workspace:
        return diagnose(workspace, Request(metric="conversions", period=Period.parse("2025-07-16")))


@pytest.fixture
def workspace(demo_copy):
    with Workspace(Project(demo_copy)) as opened:
        yield opened


def written(workspace):
    return sorted(each.kind for each in workspace.memory.search(limit=1000) if each.source == "diagnosis")


def test_broken_data_leaves_a_conclusion_to_dos_and_a_trap(workspace, broken_day):
    save_diagnosis(workspace, broken_day)
    assert set(written(workspace)) == {"finding", "todo", "trap"}


def test_a_filter_on_personal_data_keeps_the_conclusion_out_of_memory(workspace, broken_day):
    request = broken_day.request.model_copy(update={"where": "VISIT__POSTAL_CODE like '000%'"})
    save_diagnosis(workspace, broken_day.model_copy(update={"request": request}))
    assert written(workspace) == []


def test_a_saved_diagnosis_is_found_by_part_of_its_id(workspace, broken_day):
    first, second = (
        broken_day.model_copy(update={"id": name}) for name in ("20260101-000000-aa", "20260102-000000-bb")
    )
    for each in (second, first):
        path = save_diagnosis(workspace, each, remember=False)
    project = workspace.project
    assert [second, first] == [load_diagnosis(project, name) for name in ("last", "aa")]
    with pytest.raises(UnclearError):
        load_diagnosis(project, "2026")
    for content, cause in (("{", "damaged"), (json.dumps({"format_version": 99}), "newer kpi")):
        path.write_text(content)
        with pytest.raises(InputError, match=cause):
            load_diagnosis(project, "aa")
