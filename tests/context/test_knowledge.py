import pytest

from kpi.context import Knowledge
from kpi.errors import InputError

FILTER = "product__name = 'a'"
NAMES = {
    "cvr": ["Conversion rate", "コンバージョン率"],
    "cpc": ["Cost per click"],
    "ad_cost": ["Ad cost"],
    "ad_clicks": [],
    "revenue": ["売上"],
    "visits": [],
}
SQL = "select cvr from metrics where visit__channel = :channel and metric_time__day >= :since and x = ':not'"


@pytest.fixture
def knowledge(project):
    return Knowledge(project)


@pytest.mark.parametrize(
    "text",
    [
        f"# Shop\n\n- Aliases: PJ-A, 店\n- Metrics: cvr, visits\n- Filter: `{FILTER}`\n\n## Playbook\nData first.",
        f"\ufeff# Shop\r\n**ALIASES:** PJ-A; 店\r\n**metrics**: cvr; visits\r\nWhere: {FILTER};\r\n\r\nData first.\r\n",
        "# Shop\n## Aliases\n* PJ-A\n* 店\n## KPIs\n1. cvr: the main one\n2. visits\n"
        f"## Filter\n```sql\n{FILTER}\n```\n## Playbook\nData first.",
        "# Shop\n・別名：PJ-A、店\n・指標：cvr、visits\n・条件：product__name = ‘a’\n\nData first.",
        f"# Shop\n| Key | Value |\n| --- | --- |\n| Aliases | PJ-A, 店 |\n| Metrics | cvr, visits |\n"
        f"| Filter | {FILTER} |\n\nData first.",
    ],
)
def test_an_area_reads_the_same_however_it_was_typed(write, knowledge, text):
    write("areas/a/area.md", text)
    area = knowledge.area("pj a")
    assert (area.aliases, area.metrics, area.filter) == (("PJ-A", "店", "Shop"), ("cvr", "visits"), FILTER)
    assert area.playbook.endswith("Data first.")


def test_an_unknown_or_shared_name_of_an_area_is_refused(write, knowledge):
    write("areas/shop/area.md", "Aliases: web")
    write("areas/blog/area.md", "Aliases: web")
    with pytest.raises(InputError, match=r"'shopp'.*shop"):
        knowledge.area("shopp")
    with pytest.raises(InputError, match="blog or shop"):
        knowledge.area("web")
    assert "also names" in knowledge.faults()[0]


@pytest.mark.parametrize(
    "text",
    [
        "- 2025-09-10: Judge ads on cost, CPC and CVR together.",
        "# Corrections\n\nJudge ads on ad spend,\ncost per click and conversion rate together.",
        "## Ads\n**Mistake:** we looked at ad cost alone.\n\n**Rule:** add CPC and CVR.",
        "・広告は広告費、クリック単価、コンバージョン率を合わせて判断する。",
    ],
)
def test_a_correction_names_its_metrics(write, knowledge, text):
    write("learned-corrections.md", text)
    (correction,) = knowledge.corrections("cpc", None, NAMES)
    assert (correction.metrics, correction.path) == (("ad_cost", "cpc", "cvr"), "knowledge/learned-corrections.md")
    assert knowledge.corrections("revenue", None, NAMES) == ()


def test_a_correction_about_ads_bears_on_every_ad_metric(write, knowledge):
    write("learned-corrections.md", "- Judge ads on cost, CPC and CVR together.")
    assert len(knowledge.corrections("ad_clicks", None, NAMES)) == 1


def test_an_area_s_correction_stays_in_that_area(write, knowledge):
    write("areas/a/learned-corrections.md", "- Read visits with revenue.")
    write("areas/b/area.md", "# B")
    assert [len(knowledge.corrections("visits", area, NAMES)) for area in ("a", "b", None)] == [1, 0, 0]


def test_a_correction_is_added_once_after_what_people_wrote_and_can_be_retracted(write, memory):
    before = "# Ours\r\n\r\n* keep   this as typed"
    path = write("learned-corrections.md", before)
    added = [memory.add("Read visits with revenue.", "correction") for _ in range(2)]
    assert path.read_bytes().startswith(f"{before}\r\n- ".encode())
    assert len(memory.knowledge.corrections("visits", None, NAMES)) == 1
    memory.retract(added[0].id)
    assert memory.knowledge.corrections("visits", None, NAMES) == ()
    assert "~~" in path.read_text()


@pytest.mark.parametrize(
    "parameters",
    [
        "- `channel`: where from (default: `organic`)",
        "### Parameters\n* channel = organic",
        "| name | note |\n| --- | --- |\n| Channel | defaults to 'organic' |",
        "・channel：流入元（既定値: organic）",
    ],
)
def test_a_template_takes_defaults_and_needs_the_rest(write, knowledge, parameters):
    write("queries.md", f"# Queries\n## Channel CVR\nBy channel.\n\n{parameters}\n\n```SQL\n{SQL}\n```")
    template = knowledge.template("channel_cvr")
    assert (template.sql, template.bind({"SINCE": "x"})) == (SQL, {"channel": "organic", "since": "x"})
    with pytest.raises(InputError, match="--param since=VALUE"):
        template.bind({})
    with pytest.raises(InputError, match="no parameter 'sinse'"):
        template.bind({"sinse": "x"})


def test_a_saved_template_reads_back_and_replaces_only_itself(write, knowledge):
    path = write("queries.md", "My   notes\n")
    knowledge.save_template("first", SQL, "# Not a heading", {"channel": "a b"})
    knowledge.save_template("second", "select visits from metrics")
    assert knowledge.template("first").description == "# Not a heading"
    assert knowledge.template("first").bind({"since": 1}) == {"channel": "a b", "since": 1}
    with pytest.raises(InputError, match="already has"):
        knowledge.save_template("first", "select cpc from metrics")
    knowledge.save_template("first", "select cpc from metrics", replace=True)
    assert [each.sql for each in knowledge.templates()] == ["select cpc from metrics", "select visits from metrics"]
    assert path.read_text().startswith("My   notes\n")


def test_templates_of_one_name_are_told_apart_by_area(write, knowledge):
    for area in "ab":
        write(f"areas/{area}/queries.md", f"## daily\n```\nselect {area} from metrics\n```")
    with pytest.raises(InputError, match="a/daily or b/daily"):
        knowledge.template("daily")
    assert knowledge.template("b/daily").sql == "select b from metrics"


def test_a_briefing_fits_its_room_and_keeps_short_parts_whole(write, knowledge):
    write("institutional-context.md", "A long history. " * 5000)
    write("learned-corrections.md", "- Read visits with revenue.")
    briefing = knowledge.briefing(max_characters=1000)
    assert len(briefing) <= 1000
    assert "Read visits with revenue." in briefing
    assert "the file has more" in briefing


@pytest.mark.parametrize("label", ["{}\n-----", "**{}**"])
def test_an_area_s_labels_may_be_underlined_or_bold(write, memory, label):
    write("areas/shop/area.md", f"{label.format('Metrics')}\n\n- cvr\n\n{label.format('Filter')}\n\n`site = 'shop'`\n")
    area = memory.knowledge.area("shop")
    assert (area.metrics, area.filter) == (("cvr",), "site = 'shop'")
