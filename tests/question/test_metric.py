import pytest

from kpi.errors import UnclearError
from kpi.question.cues import claim_cues
from kpi.question.metric import MetricNames
from kpi.question.sentence import Sentence

UNANNOTATED = {
    "scheduled_flights": ("Scheduled flights",),
    "cancelled_flights": ("Cancelled flights",),
    "cancellation_rate": ("Cancellation rate",),
    "average_delay": ("Average departure delay",),
    "active_aircraft": ("Active aircraft",),
    "conversions": (),
    "order_count": (),
    "gross_revenue": (),
    "net_revenue": (),
    "tickets": (),
    "resolved_tickets": (),
    "resolution_time": (),
    "churned_accounts": (),
    "accounts": (),
    "item_quantity": (),
}


def candidates(text, known=UNANNOTATED):
    names, sentence = MetricNames(known), Sentence(text)
    mentions = names.spelt_out(sentence, ())
    for mention in mentions:
        sentence.claim(mention.span, "metric")
    claim_cues(sentence)
    return [set(mention.things) for mention in names.settle(sentence, mentions, loosely=True)]


@pytest.mark.parametrize(
    ("text", "metric"),
    [
        ("why were cancellations up", "cancelled_flights"),
        ("why were so many flights canceled", "cancelled_flights"),
        ("flight cancellations", "cancelled_flights"),
        ("解決したチケット", "resolved_tickets"),
        ("解決時間", "resolution_time"),
        ("accounts that churned", "churned_accounts"),
        ("販売数量", "item_quantity"),
        ("解約数", "churned_accounts"),
        ("ｃａｎｃｅｌｌｅｄ＿ｆｌｉｇｈｔｓ", "cancelled_flights"),
        ("cancelation rates", "cancellation_rate"),
        ("cancellaiton rate", "cancellation_rate"),
        ("the rate of cancellations", "cancellation_rate"),
        ("the percentage of cancelled flights", "cancellation_rate"),
        ("why were delays so bad", "average_delay"),
        ("why were flights delayed", "average_delay"),
        ("the number of orders", "order_count"),
        ("net sales", "net_revenue"),
    ],
)
def test_a_metric_is_found_without_aliases(text, metric):
    assert candidates(text) == [{metric}]


def test_a_word_that_fits_two_metrics_gives_both():
    assert candidates("why is revenue down") == [{"gross_revenue", "net_revenue"}]


def test_a_rate_is_not_its_numerator():
    with pytest.raises(UnclearError, match="conversion rate") as raised:
        candidates("why is the conversion rate down")
    assert raised.value.choices[0] == "conversions"


def test_a_number_is_never_a_typo():
    known = {f"retention_day_{day}": () for day in range(3000)}
    assert candidates("retention day 2718", known) == [{"retention_day_2718"}]
    assert len(candidates("retention day 3718", known)[0]) == len(known)


@pytest.mark.parametrize(("text", "metric"), [("why is CVR down", "conversions"), ("why is CTR down", "ad_clicks")])
def test_an_abbreviation_is_not_read_as_one_of_its_words(text, metric):
    assert candidates(text, {metric: (), "revenue": ()}) == []


@pytest.mark.parametrize("word", ["station", "stations"])
def test_a_noun_is_not_taken_for_a_form_of_a_small_word(word):
    sentence = Sentence(f"the state of the {word}")
    assert [sentence[each] for each in sentence.unexplained()] == [word]


def test_a_word_of_the_name_is_not_a_movement():
    names, sentence = MetricNames({"average_tank_temp": ()}), Sentence("tank temp fell")
    claim_cues(sentence)
    names.settle(sentence, [], loosely=True)
    assert [sentence[span] for span in names.own_words(sentence, "average_tank_temp")] == ["tank"]
