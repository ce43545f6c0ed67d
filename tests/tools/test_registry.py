"""The tools, on the demo."""

import re

import pytest

from kpi.errors import InputError
from kpi.tools.evidence import PAGE_TOKENS, estimate_tokens
from tests.conversing import WEEK


def test_a_long_result_is_paged_with_no_row_lost(use):
    result = use("query_metrics", metrics=["visits"], by=["metric_time__day"])
    pages = [use("read_result", id=result.id, page=number + 1).shown for number in range(len(result.pages()))]
    assert len(pages) > 1
    assert max(map(estimate_tokens, pages)) <= PAGE_TOKENS
    assert sum(line.startswith("20") for page in pages for line in page.splitlines()) == len(result.rows)
    with pytest.raises(InputError, match=f"last page of e1 is {len(pages)}"):
        use("read_result", id="e1", page=99)


def test_a_saved_template_runs_and_its_parameter_stays_a_value(use):
    sql = "select visits from metrics where visit__device = :device"
    use("save_template", name="by_device", sql=sql, description="Visits on one device.", parameters={"device": "ios"})
    assert use("run_template", name="by_device").rows == use("metric_sql", sql=sql.replace(":device", "'ios'")).rows
    assert not use("run_template", name="by_device", parameters={"device": "x' or '1'='1"}).rows[0][0]
    with pytest.raises(InputError, match="the only table is"):
        use("save_template", name="raw", sql="select 1 from fct_visits", description="Raw.")


def test_the_calculator_takes_only_arithmetic_on_recorded_numbers(use):
    ((visits,),) = use("query_metrics", metrics=["visits"], period=WEEK).rows
    assert use("calculate", expressions=[f"{visits} / 7"]).text.endswith(f"= {visits / 7:.6g}")
    for expression, said in (
        ("123456 / 7", "no result holds 123456"),
        ("open('x')", "Can't read"),
        ("9^9^9", "finite"),
    ):
        with pytest.raises(InputError, match=said):
            use("calculate", expressions=[expression])


def test_what_is_remembered_is_found(use):
    use("remember", text="Moved the cart button", kind="event", date="2026-03-10", area="PJ-A")
    assert "project_a | Moved the cart button" in use("search_memory", period=WEEK).text


def test_a_deck_stays_in_the_reports_folder_and_holds_no_invented_figure(use, root):
    use("query_metrics", metrics=["visits"], by=["visit__device"], period=WEEK)
    slide = {"title": "Devices", "show": use("make_chart", id="e1", kind="bar").id}
    deck = use("write_deck", name="../../escape", title="Visits", slides=[slide])
    assert [(root / ".kpi" / "reports" / file.name).is_file() for file in deck.files] == [True, True]
    with pytest.raises(InputError, match="No result supports 73%"):
        use("write_deck", title="Visits", slides=[slide | {"bullets": ["Up 73%"]}])


def test_a_slide_keeps_the_caveats_of_its_result(use, root):
    use("query_metrics", metrics=["visits"], by=["metric_time__week"], period="2026-02")
    deck = use("write_deck", title="Visits", slides=[{"title": "Weeks", "show": use("make_chart", id="e1").id}])
    assert "only part of its first and last week" in (root / ".kpi" / "reports" / deck.files[0].name).read_text()


@pytest.mark.parametrize(
    ("where", "scope"),
    [
        ("(product__product_name = 'project_a') AND (visit__device = 'ios')", "the ios device in Project A"),
        ("visit__device = 'ios' or visit__device = 'android'", "visit__device = 'ios' or visit__device = 'android'"),
    ],
)
def test_a_result_s_title_gives_its_filter(use, where, scope):
    assert use("query_metrics", metrics=["cvr"], where=where, period=WEEK).title == f"CVR for {scope}, Mar 9–15, 2026"


def test_one_bad_expression_does_not_lose_the_others_and_gives_nothing_to_cite(use):
    ((visits,),) = use("query_metrics", metrics=["visits"], period=WEEK).rows
    lines = use("calculate", expressions=["1 +", f"1.96 * sqrt({visits:,})", "123456 / 7"]).text.splitlines()
    assert "Can't read" in lines[0]
    assert lines[1].endswith(f"= {1.96 * visits**0.5:.6g}")
    with pytest.raises(InputError, match="No result supports 17,637"):
        use("write_deck", title="17,637 a day", slides=[{"title": "Visits"}])


def test_every_id_that_a_diagnosis_shows_can_be_read(use):
    diagnosis = use("diagnose", metric="cvr", period=WEEK, area="project_a")
    for name in set(re.findall(r"\bq\d+", diagnosis.shown)):
        assert use("read_result", id=name).shown.startswith(f"[e1.{name}]")
    with pytest.raises(InputError, match="e1 has no query q999"):
        use("read_result", id="e1.q999")


def test_a_second_chart_has_its_own_file_and_a_revision_has_the_same(use):
    use("query_metrics", metrics=["visits"], by=["visit__device"], period=WEEK)
    first, second = use("make_chart", id="e1", kind="bar"), use("make_chart", id="e1", kind="pie")
    revised = use("make_chart", id=first.id, kind="horizontal_bar")
    assert first.files[0].name == revised.files[0].name != second.files[0].name
    assert (
        use("write_report", id="e1", format="md").files[0].name == "visits-2026-03-09-to-2026-03-15-test-report-e1.md"
    )


def test_a_pie_of_a_rate_is_drawn_as_bars_with_the_reason(use):
    use("query_metrics", metrics=["cvr"], by=["visit__device"], period=WEEK)
    chart = use("make_chart", id="e1", kind="pie")
    assert (chart.files[0].content["kind"], "is a ratio" in chart.caveats[0]) == ("bar", True)


@pytest.mark.parametrize(
    "text", ["March 7 release", "3月7日のリリース", "github 2026-03-07", "the release of 7 Mar 2026"]
)
def test_memory_is_searched_by_day_and_by_source(use, text):
    assert "v4.4.0" in use("search_memory", text=text).text.splitlines()[0]


def test_a_split_says_which_values_moved_beyond_noise(use):
    found = use("diagnose", metric="cvr", period=WEEK, area="project_a", by=["category__category_name"])
    (line,) = [each for each in found.text.splitlines() if "beyond noise:" in each]
    assert line.endswith("skin care")
    assert ";" not in line


def test_a_diagnosis_of_the_affected_segment_keeps_its_event(use):
    where = "visit__channel = 'organic' and category__category_name = 'skin_care'"
    events = use("diagnose", metric="cvr", period=WEEK, area="project_a", where=where).diagnosis.events
    assert events[0].text.startswith("v4.4.0")


def test_a_deck_takes_the_program_s_own_sentences_about_different_things(use):
    ios = use("query_metrics", metrics=["visits"], period="2025-12", where="visit__device = 'ios'")
    daily = use("query_metrics", metrics=["visits"], period="2025-09-16..2026-03-15", by=["metric_time__day"])
    slides = [
        {"title": each.result.headline or each.result.conclusion, "bullets": list(each.result.support)}
        for each in (ios, daily)
    ]
    slides[1]["bullets"].append(f"In all there were {sum(row[1] for row in daily.rows):,} visits.")
    assert use("write_deck", title=ios.title, slides=slides).files
