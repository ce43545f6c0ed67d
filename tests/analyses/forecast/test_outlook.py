import json

import pytest
from typer.testing import CliRunner

from kpi.analyses.forecast import ANALYSIS
from kpi.cli import build_app
from kpi.cli.forecast import read_targets
from kpi.errors import InputError

JUNE = "day >= '2024-06-01'"
CUT = "delete from raw_visits where day > '2024-06-12'"
BUDGET = f"""insert into raw_budget select date '2024-06-01', region, sum(amount * paid) * if(region = 'west', 1.5, 1)
    from ordinary where {JUNE} group by region"""


@pytest.mark.parametrize(
    ("metric", "value", "rows"),
    [
        ("visits", "count(*)", JUNE),
        ("cvr", "avg(paid)", JUNE),
        ("users", "count(distinct user_id)", JUNE),
        ("payments_ever", "sum(paid)", "true"),
    ],
)
def test_the_interval_holds_what_the_month_came_to(shop, metric, value, rows):
    forecast = shop.fill(CUT).ask(ANALYSIS, metric=metric)
    truth = shop.number(f"select {value} from ordinary where {rows}")
    assert str(forecast.period) == "2024-06-01..2024-06-30"
    assert forecast.so_far == pytest.approx(shop.number(f"select {value} from raw_visits where {rows}"))
    assert 0.9 * truth < forecast.interval[0] <= truth <= forecast.interval[1] < 1.1 * truth
    assert (forecast.target, forecast.chance) == (None, None)


def test_the_plan_gives_the_chance_the_pace_and_the_segment_that_is_behind(shop):
    forecast = shop.fill(CUT, BUDGET).ask(ANALYSIS, metric="revenue")
    plan = shop.number("select sum(amount) from raw_budget")
    assert (forecast.target, forecast.verdict) == (pytest.approx(plan), "unlikely")
    assert forecast.pace_needed == pytest.approx((plan - forecast.so_far) / 18)
    assert forecast.segments[0].segment == {"visit__region": "west"}
    alone = shop.ask(ANALYSIS, metric="revenue", where="region = 'west'")
    assert forecast.segments[0].forecast == pytest.approx(alone.forecast)
    assert sum(each.forecast for each in forecast.segments) == pytest.approx(forecast.forecast, rel=0.01)
    may = shop.number("select sum(amount * paid) from raw_visits where month(day) = 5")
    assert forecast.trials[0].actual == pytest.approx(may)
    assert "<svg" in shop.page(forecast)


def test_a_target_at_the_intervals_end_has_one_chance_in_forty_and_a_cost_must_stay_under(shop):
    high = shop.fill(CUT).ask(ANALYSIS, metric="visits").interval[1]
    assert shop.ask(ANALYSIS, metric="visits", target=high).chance == pytest.approx(0.025, abs=0.001)
    cost = shop.ask(ANALYSIS, "ja", metric="cost", target=high)
    assert cost.chance == pytest.approx(0.975, abs=0.001)
    assert "範囲内に収まる" in shop.page(cost)


def test_a_ratios_pace_is_the_rate_that_the_rest_must_run_at(shop):
    forecast = shop.fill(CUT).ask(ANALYSIS, metric="cvr", target=0.35)
    seen, paid = shop.run(f"select count(*), sum(paid) from raw_visits where {JUNE}")[0]
    whole = shop.number(f"select count(*) from ordinary where {JUNE}")
    assert forecast.pace_needed == pytest.approx((0.35 * whole - paid) / (whole - seen), rel=0.01)


def test_the_interval_holds_the_outcome_of_an_incident_that_began_last_week_and_lasts(shop):
    lost = "day >= '2024-06-06' and chance(id, 9) < 0.25"
    forecast = shop.fill(CUT, f"delete from raw_visits where {lost}").ask(ANALYSIS, metric="visits")
    truth = shop.number(f"select count(*) from ordinary where {JUNE} and not ({lost})")
    assert forecast.figure("at_latest").value == pytest.approx(truth, rel=0.02)
    assert forecast.interval[0] < forecast.figure("at_latest").value
    assert any("latest week was unusual" in each for each in forecast.warnings)


def test_a_half_loaded_last_day_is_forecast_and_not_counted(shop):
    forecast = shop.fill(CUT, "delete from raw_visits where day = '2024-06-12' and id % 5 > 0").ask(
        ANALYSIS, metric="visits"
    )
    assert forecast.so_far == shop.number(f"select count(*) from raw_visits where {JUNE} and day < '2024-06-12'")


def test_a_period_that_is_over_is_reported_and_one_to_come_starts_from_nothing(shop):
    may = shop.fill(CUT).number("select count(*) from raw_visits where month(day) = 5")
    over = shop.ask(ANALYSIS, metric="visits", period="2024-05", target=may + 1)
    assert (over.forecast, over.interval, over.chance, over.verdict) == (may, (may, may), 0, "missed")
    coming = shop.ask(ANALYSIS, metric="visits", period="2024-06-24..2024-06-30")
    assert coming.so_far == 0
    assert coming.forecast == pytest.approx(
        shop.number("select count(*) from ordinary where day >= '2024-06-24'"), 0.03
    )


def test_too_little_history_and_too_far_ahead_are_refused(shop):
    with pytest.raises(InputError, match="the limit"):
        shop.fill().ask(ANALYSIS, metric="visits", period="2026")
    with pytest.raises(InputError, match="needs 30 days"):
        shop.fill("delete from raw_visits where day > '2024-01-20'").ask(ANALYSIS, metric="visits")


def test_the_command_takes_a_figure_and_a_profiles_target_under_one_flag(shop):
    flags = ["--metric", "visits", "--target", "12,000", "--target", "dev", "--json", "--no-save"]
    ran = CliRunner().invoke(build_app(), ["forecast", *flags, "--project-dir", str(shop.fill(CUT).folder)])
    assert json.loads(ran.stdout)["target"] == 12_000
    assert [read_targets([each])[0] for each in ("¥1.5億", "１２０万円", "-3k", "1e6")] == [1.5e8, 1.2e6, -3000, 1e6]
    with pytest.raises(InputError, match="Can't read the target"):
        read_targets(["1,2"])
