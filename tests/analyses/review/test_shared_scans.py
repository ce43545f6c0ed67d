"""Metrics that share a scan get the days that their own queries give."""

import numpy as np
import pytest

from kpi.analyses.review.screening import screen
from kpi.observation.observer import Observer
from kpi.observation.shared import SharedObserver, SharedScans
from kpi.period import Period
from kpi.project import Project
from kpi.request import Request
from kpi.warehouse.connection import Warehouse
from kpi.warehouse.engine import WarehouseError
from kpi.workspace import Workspace

METRICS = ("visits", "cvr", "users", "median_amount", "mean_amount", "balance", "profit_to_date", "net_profit")


@pytest.fixture
def statements(monkeypatch):
    """Each that the warehouse is sent. One that holds any of `refused` fails."""
    sent, run_many = [], Warehouse.run_many

    def run(self, many, **options):
        sent.extend(many)
        if any(word in each for word in refused for each in many):
            raise WarehouseError("DuckDB", "no such column")
        return run_many(self, many, **options)

    refused = []
    monkeypatch.setattr(Warehouse, "run_many", run)
    return sent, refused


def assert_shared_equals_own(folder, metrics, reach, where=None):
    with Workspace(Project(folder)) as workspace:
        own, shared = Observer(workspace), SharedObserver(workspace, "en", SharedScans())
        subjects = [own.subject(each, where) for each in metrics]
        for alone, together in zip(own.histories(subjects, reach), shared.histories(subjects, reach), strict=True):
            assert np.isfinite(alone.series.daily).any()
            np.testing.assert_allclose(together.series.daily, alone.series.daily, err_msg=alone.subject.metric)
            np.testing.assert_array_equal(list(together.rows.values()), list(alone.rows.values()))
        assert len(shared.log.queries) == 1


def test_one_scan_gives_each_metric_its_own_days(site):
    site.fill("delete from raw_visits where day in ('2024-04-01', '2024-05-15')", daily=20)
    assert_shared_equals_own(site.folder, METRICS, Period.parse("2024-03-10..2024-07-05"), "channel = 'ads'")


def test_a_rolling_sum_and_a_ratio_of_two_models_are_those_of_metricflow(demo):
    assert_shared_equals_own(demo, ("revenue_7d", "cpa"), Period.parse("2025-07-03..2025-07-25"))


def test_more_metrics_on_the_same_model_cost_no_more_queries(site, statements):
    site.fill(daily=20)
    with Workspace(Project(site.folder)) as workspace:
        screen(workspace, ["visits"], "week", Request())
        for_one = len(statements[0])
        readings = screen(workspace, ["visits", "cvr", "profit", "profit_to_date"], "week", Request()).readings
    assert (len(readings), len(statements[0])) == (4, 2 * for_one)


def test_a_metric_that_fails_takes_no_other_with_it(site, statements):
    site.fill(daily=20)
    statements[1].append("median_amount")
    with Workspace(Project(site.folder)) as workspace:
        screening = screen(workspace, ["visits", "median_amount", "profit"], "week", Request())
    assert ([each.metric for each in screening.readings], list(screening.failures)) == (
        ["visits", "profit"],
        ["median_amount"],
    )
