import pytest

from kpi.context import Area
from kpi.metrics import Dimension
from kpi.period import Period
from kpi.wording import Wording


@pytest.mark.parametrize(
    ("period", "english", "japanese"),
    [
        ("2026-02", "Feb 2026", "2026年2月"),
        ("2026-02-01..2026-02-27", "Feb 1–27, 2026", "2026年2月1日〜27日"),
        ("2026-01-01..2026-02-28", "Jan 1 – Feb 28, 2026", "2026年1月1日〜2月28日"),
    ],
)
def test_only_a_whole_month_goes_by_its_name(period, english, japanese):
    assert [Wording(language).period(Period.parse(period)) for language in ("en", "ja")] == [english, japanese]


def test_a_segment_is_written_in_labels_of_the_readers_language():
    dimensions = [Dimension("visit__channel", "channel", "Channel"), Dimension("shop__tier", "tier", "Tier")]
    segment = {"visit__channel": "paid_search", "shop__tier": "t_1"}
    assert Wording("en", dimensions=dimensions).segment(segment) == "Channel: paid search, Tier: t_1"
    assert Wording("ja", dimensions=dimensions).segment(segment) == "チャネル：paid search、Tier：t_1"


@pytest.mark.parametrize(
    ("segment", "prose"),
    [
        ({"shop__region": "north_east"}, "the north east region"),
        ({"visit__channel": "organic", "visit__category": "skin_care"}, "organic × skin care"),
        ({"trip__origin": "JFK", "trip__stops": 2}, "origin JFK × stops 2"),
        ({"user__member": True, "user__tier": "other"}, "member: true × tier: other"),
        ({"shop__region": None}, "rows with no region"),
        ({"user__plan": "Basic plan"}, "Basic plan"),
        ({"user__arm": "variant_b"}, "Variant B"),
    ],
)
def test_in_a_sentence_a_value_that_says_nothing_alone_keeps_its_dimension(segment, prose):
    assert Wording("en").place(segment) == prose


def test_an_area_goes_by_its_alias_in_the_readers_language():
    area = Area("shop", "Shop", ("store", "通販"))
    assert [Wording(language).label(area) for language in ("en", "ja")] == ["Shop", "通販"]
