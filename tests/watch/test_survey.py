"""`kpi watch` on a simulated shop."""

import json
from datetime import timedelta

import numpy as np
import pytest
from typer.testing import CliRunner

from benchmarks.worlds.project import load, make_project
from benchmarks.worlds.world import ordinary_world
from kpi.cli import build_app
from kpi.errors import InputError, KpiError
from kpi.period import Period


@pytest.fixture
def shop(tmp_path):
    """Load a shop in which each (dimension, days) makes that dimension's first value lose most of its orders."""
    folder = make_project(tmp_path / "shop")

    def build(*faults):
        random = np.random.default_rng(2)
        world = ordinary_world(random)
        for dimension, days in faults:
            world.rate[-days:, world.inside({dimension: world.leaves[dimension][0]})] *= 0.3
        world.draw(random)
        load(folder, world)
        return world

    build.folder = folder
    return build


@pytest.fixture
def watch(shop):
    def run(*words):
        arguments = ["watch", *map(str, words), "--project-dir", str(shop.folder)]
        output = CliRunner().invoke(build_app(["watch"]), arguments, catch_exceptions=False).stdout
        return json.loads(output) if "--json" in words else " ".join(output.split())

    return run


def statuses(digest):
    return [each["status"] for each in digest["incidents"]]


def test_an_ordinary_week_has_no_incident_and_stale_data_is_posted_once(shop, watch, webhook):
    world = shop()
    digest = watch("--slack", "--json")
    assert (digest["incidents"], len(digest["checked"]), digest["data_ends"]) == ([], 6, str(world.period.end))
    assert "no incident" in watch("cvr", "--slack")
    assert len(webhook.requests) == 1


def test_metrics_with_one_cause_are_one_incident_that_is_posted_once(shop, watch, webhook):
    world = shop(("device", 7))
    (incident,) = watch("cvr", "orders", "visits", "--slack", "--json")["incidents"]
    assert (incident["status"], sorted(incident["metrics"])) == ("new", ["cvr", "orders"])
    assert world.leaves["device"][0] in json.dumps(webhook.requests[0].query)
    assert "Known since" in watch("cvr", "--slack")
    assert len(webhook.requests) == 1
    assert (shop.folder / "knowledge" / "memory.md").read_text().count("[finding]") == 1


def test_an_incident_that_failed_to_arrive_is_sent_again(shop, watch, webhook):
    shop(("device", 7))
    webhook.trouble = {1: (500, "rollup_error")}
    with pytest.raises(KpiError, match="try again"):
        watch("cvr", "--slack")
    assert statuses(watch("cvr", "--slack", "--json")) == ["new"]
    assert len(webhook.requests) == 2


def test_an_incident_that_goes_on_is_known_but_one_elsewhere_is_new(shop, watch):
    week = shop(("device", 7)).period
    first, second = Period(week.start, week.start + timedelta(2)), Period(week.start + timedelta(3), week.end)
    assert statuses(watch("cvr", "--period", first, "--json")) == ["new"]
    assert statuses(watch("cvr", "--period", second, "--json")) == ["known"]
    shop(("plan", 4))
    assert statuses(watch("cvr", "--period", second, "--json")) == ["new"]


def test_an_area_is_watched_under_its_filter_and_no_save_keeps_nothing(shop, watch):
    world = shop(("device", 7))
    area = shop.folder / "knowledge" / "areas" / "rest" / "area.md"
    area.parent.mkdir(parents=True)
    area.write_text(f"Metrics: cvr\nFilter: segment__device != '{world.leaves['device'][0]}'")
    digest = watch("--area", "rest", "--json", "--no-save")
    assert (digest["incidents"], [each["metric"] for each in digest["checked"]]) == ([], ["cvr"])
    assert statuses(watch("cvr", "--json", "--no-save")) == ["new"]
    assert [*shop.folder.rglob("memory.md"), *shop.folder.glob(".kpi/watch.json")] == []


def test_a_period_that_cannot_be_read_is_refused(watch):
    with pytest.raises(InputError, match="week"):
        watch("--period", "wek")


def test_a_journal_of_the_first_release_keeps_an_incident_known(shop, watch):
    world = shop(("device", 7))
    seen = {"start": str(world.period.start), "end": str(world.period.end)}
    place = [f"device={world.leaves['device'][0]}"]
    sighting = {"area": None, "metric": "cvr", "seen": seen, "direction": -1, "place": place, "size": 0.9}
    (shop.folder / ".kpi").mkdir(exist_ok=True)
    (shop.folder / ".kpi" / "watch.json").write_text(
        json.dumps({"format_version": 1, "sightings": [sighting], "stalled": []})
    )
    assert statuses(watch("cvr", "--json")) == ["known"]


def test_a_review_is_posted_with_what_matters_first(shop, webhook):
    world = shop(("device", 7))
    arguments = ["review", "cvr", "orders", "--slack", "--json", "--project-dir", str(shop.folder)]
    review = json.loads(CliRunner().invoke(build_app(["review"]), arguments, catch_exceptions=False).stdout)
    (request,) = webhook.requests
    assert world.leaves["device"][0] in review["points"][0]["title"]
    assert request.query["blocks"][1]["elements"][0]["elements"][0]["text"] == review["points"][0]["title"]
