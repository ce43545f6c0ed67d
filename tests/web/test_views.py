"""The routes behind the home view, the catalog and memory."""

import duckdb
import pytest

from kpi.project import Project
from kpi.web.overview import Overviews
from tests.web.serving import serving


def test_the_overview_puts_what_moved_first_and_is_kept(web, root):
    with duckdb.connect(root / "demo.duckdb", read_only=True) as warehouse:
        (visits,) = warehouse.execute(
            """select count(*) from fct_visits join dim_products using (product_id)
            where product_name = 'project_a' and visit_date between '2026-03-09' and '2026-03-15'"""
        ).fetchone()
    overview = web.read("metrics", area="project_a")
    metrics = {each["metric"]: each for each in overview["metrics"]}
    moved = [each["moved"] for each in metrics.values()]
    assert moved == sorted(moved, reverse=True)
    assert (metrics["cvr"]["moved"], metrics["cvr"]["tone"]) == (True, "bad")
    assert metrics["visits"]["written"]["actual"] == f"{visits:,}"
    assert sum(point["actual"] for point in metrics["visits"]["series"][-7:]) == visits
    assert (len(metrics), overview["left_out"]) == (8, 0)

    japanese = web.read("metrics", area="project_a", language="ja")
    assert japanese["checked_at"] == overview["checked_at"]
    assert "3月" in japanese["metrics"][0]["written"]["period"]
    assert web.read("metrics/last", area="project_a") == overview
    assert web.read("metrics/last", area="project_b") is None
    assert "project_a" in web.get("/api/metrics?area=project_c").json()["detail"]


def test_a_warehouse_that_is_away_is_told_and_tried_again(root):
    overviews, away = Overviews(), (root / "demo.duckdb").rename(root / "away")
    try:
        assert "demo.duckdb" in overviews.get(Project(root), "project_a", "en").unchecked["cvr"]
    finally:
        away.rename(root / "demo.duckdb")
    assert "cvr" in [each.metric for each in overviews.get(Project(root), "project_a", "en").metrics]


def test_the_catalog_is_searched_and_a_node_has_its_lineage(web):
    assert "cvr" in [each["name"] for each in web.read("catalog", text="conversion rate")["items"]]
    assert {each["resource_type"] for each in web.read("catalog", resource_type="model")["items"]} == {"model"}
    assert web.read("catalog/visits", language="ja")["facts"]["name"] == "visits"
    cvr = web.read("catalog/cvr")
    nodes = {each["id"]: each for each in cvr["lineage"]["nodes"]}
    assert {nodes[each]["name"] for each in nodes[cvr["facts"]["unique_id"]]["parents"]} == {"visits", "conversions"}
    assert "stg_conversions" in [each["origin"] for each in cvr["risks"]]
    missing = web.get("/api/catalog/fct_visit")
    assert (missing.status_code, "fct_visits" in missing.json()["detail"]) == (404, True)


def test_a_correction_is_added_and_retracted(web, root):
    text = "Read bounce_rate together with search_ctr."
    added = web.post("/api/memory", json={"text": text, "kind": "correction"}).json()
    assert set(added["metrics"]) == {"bounce_rate", "search_ctr"}
    assert text in (root / added["entry"]["path"]).read_text(encoding="utf-8")
    assert web.read("memory")["entries"][0]["text"] == text
    assert web.delete(f"/api/memory/{added['entry']['id']}?reason=Wrong").ok
    assert text not in [each["text"] for each in web.read("memory")["entries"]]


@pytest.mark.parametrize("note", [{"text": " "}, {"area": "../elsewhere"}, {"date": "March"}, {"kind": "finding"}])
def test_a_bad_note_writes_nothing(web, note):
    before = web.read("memory", limit=2000)
    assert web.post("/api/memory", json={"text": "A sale"} | note).status_code in (400, 422)
    assert web.read("memory", limit=2000) == before


def test_an_entry_is_kept_as_typed_found_by_the_start_of_a_word_and_restored(web):
    text = "-5% on mobile is usual in the rainy season"
    entry = web.post("/api/memory", json={"text": text, "kind": "correction"}).json()["entry"]
    web.delete(f"/api/memory/{entry['id']}")

    def marks(**query):
        found = web.read("memory", text="rai seas", **query)["entries"]
        return [each["retracted"] for each in found if each["text"] == text]

    assert (marks(), marks(retracted=True)) == ([], [True])
    assert web.post(f"/api/memory/{entry['id']}/restore").ok
    assert marks() == [False]
    assert web.read("catalog", text="reven")["items"][0]["name"] == "revenue"


def test_a_refusal_is_in_the_language_of_the_page(web):
    note, japanese = {"text": "A sale", "date": "0026-03-07"}, {"Accept-Language": "ja"}
    assert "is in the year 26" in web.post("/api/memory", json=note).json()["detail"]
    assert "西暦 26 年" in web.post("/api/memory", json=note, headers=japanese).json()["detail"]


def test_a_metrics_page_has_its_plan_its_grains_and_todays_figure(demo_copy):
    with serving(demo_copy) as web:
        revenue = web.read("catalog/revenue")
        assert revenue["facts"]["plan"] in revenue["labels"]
        assert {"day", "month"} <= set(revenue["grains"])
        before = web.read("metrics/glance", metric="visits")["actual"]
        with duckdb.connect(demo_copy / "demo.duckdb") as warehouse:
            (gone,) = warehouse.execute(
                "delete from fct_visits where visit_date = '2026-03-10' and device = 'ios'"
            ).fetchone()
        assert web.read("metrics/glance", metric="visits")["actual"] == before - gone < before
