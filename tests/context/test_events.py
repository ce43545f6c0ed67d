from datetime import date, datetime, time, timedelta

import pytest

from kpi.context import Change, rank_events
from kpi.period import Period

ONSET = date(2026, 3, 9)
VALUES = {"channel": ["organic", "social"], "device": ["ios", "android"], "region": ["kansai"], "city": ["osaka"]}


@pytest.fixture
def rank(write, memory):
    """Events are (days before the onset, text), and a pair of days is a start and an end."""

    def run(*events, language="en", **change):
        days = [before if isinstance(before, tuple) else (before,) for before, _ in events]
        spans = ["..".join(str(ONSET - timedelta(each)) for each in pair) for pair in days]
        write("memory.md", "\n".join(f"- {span} {text}" for span, (_, text) in zip(spans, events, strict=True)))
        usual = {"metric_terms": ["cvr"], "segments": [{"visit__device": "ios"}], "other_values": VALUES}
        return rank_events(memory, Change(ONSET, Period(ONSET, ONSET + timedelta(6)), -1, **usual | change), language)

    return run


@pytest.mark.parametrize(
    "decoy",
    [
        (0, "New checkout on Android"),
        (-2, "New checkout on iOS"),
        (20, "New checkout on iOS"),
        (0, "Proposal: a new checkout on iOS"),
        (0, "iOSの決済について相談させてください"),
        (0, "Is the iOS checkout slow?"),
        (0, "chore: rename the iOS checkout module"),
        (0, "WEB-1 New checkout on iOS → In Progress"),
        (0, "WEB-2 Update the runbook for iOS → Released"),
        (0, "Released dark mode"),
    ],
)
@pytest.mark.parametrize("cause", ["WEB-3 One-page checkout on iOS → Done", "iPhoneの購入画面を刷新"])
def test_the_cause_ranks_above_a_decoy(rank, cause, decoy):
    best = rank(decoy, (3, cause)).ranked[0]
    assert (best.text, best.lag_days, best.linked) == (cause, 3, True)


def test_a_match_is_called_a_coincidence_and_the_timeline_is_in_order(rank):
    match = rank((-3, "Hotfix"), (2, "New checkout on iOS"), (9, "Team lunch"), (60, "Long ago"))
    assert "not proof of cause" in match.summary
    assert [each.text for each in match.timeline] == ["Team lunch", "New checkout on iOS", "Hotfix"]
    assert "2日前" in rank((2, "New checkout on iOS"), language="ja").ranked[0].reason.replace(" ", "")


def test_it_says_when_no_event_fits(rank):
    match = rank((1, "New checkout on Android"), (-4, "Hotfix for iOS"), (24, "New icon on iOS"))
    assert match.ranked == ()
    assert "No event fits" in match.summary
    assert "kpi remember" in rank().summary


def test_a_chat_message_must_say_that_something_changed(rank):
    match = rank((1, "iOS trivia (source: slack)"))
    assert match.ranked == ()
    assert rank((1, "iOS trivia")).ranked[0].linked


@pytest.mark.parametrize(
    "report", ["We took gift wrapping away from iOS", "iOS users say nothing happens", "iOSだけ熨斗を外してあります"]
)
@pytest.mark.parametrize("talk", ["Storyboard for the iOS home screen", "iOSの導線を磨きたい"])
def test_a_report_in_unknown_words_beats_a_title_or_a_wish(rank, report, talk):
    best = rank((0, f"{talk} (source: slack)"), (1, f"{report} (source: slack)")).ranked[0]
    assert (best.text, best.linked) == (report, True)


def test_past_the_limit_the_events_nearest_to_the_onset_are_kept(rank, monkeypatch):
    monkeypatch.setattr("kpi.context.memory.MAX_EVENTS", 2)
    match = rank((20, "Early"), ((40, 1), "Sale"), (3, "New checkout on iOS"), (-2, "Late"), (-5, "Later"))
    assert [each.text for each in match.timeline] == ["New checkout on iOS", "Ended: Sale"]


@pytest.mark.parametrize("text", ["A hurricane makes landfall", "Checkout outage", "全商品を値上げ"])
def test_a_change_everywhere_matches_what_reaches_everyone(rank, text):
    best = rank((0, "New checkout on iOS"), (0, "Released dark mode"), (1, text), segments=[]).ranked[0]
    assert (best.text, best.linked) == (text, True)


def test_a_code_counts_against_an_event_only_in_capitals(rank):
    match = rank((0, "Storm all day"), (0, "Storm at DAY"), segments=[], other_values={"airport": ["DAY"]})
    assert ["is about DAY" in each.reason for each in match.timeline] == [False, True]


def test_closeness_alone_is_not_a_link(rank):
    match = rank((0, "Released dark mode"))
    assert [each.linked for each in match.ranked] == [False]
    assert "little else ties it" in match.summary


@pytest.mark.parametrize(("volume", "text"), [(-1, "Ended: Winter sale on social"), (1, "Spring sale on social")])
def test_a_fall_in_traffic_matches_a_campaign_s_end_and_a_rise_its_start(rank, volume, text):
    campaigns = ((40, 1), "Winter sale on social"), ((0, -20), "Spring sale on social")
    assert rank(*campaigns, segments=[{"channel": "social"}], volume=volume).ranked[0].text == text


def test_a_neighbour_s_campaign_counts_but_its_release_less(write, rank):
    write("areas/a/memory.md", "- 2026-03-07 New checkout on iOS in ours")
    write("areas/b/memory.md", "- 2026-03-08 New checkout on iOS in theirs\n- 2026-03-09 Giveaway on Instagram")
    assert rank(area="a").ranked[0].area == "a"
    assert rank(area="a", segments=[{"channel": "social"}], volume=1).ranked[0].text == "Giveaway on Instagram"


def test_broken_data_points_to_the_pipeline(rank):
    events = (0, "New checkout on iOS"), (1, "計測タグを差し替えました")
    assert rank(*events, data_issue=True).ranked[0].text == events[1][1]
    assert rank(*events).ranked[0].text == events[0][1]


def test_the_team_s_glossary_links_its_own_words(write, rank):
    write("glossary.md", "- cold_and_flu: influenza, インフルエンザ")
    match = rank((3, "インフルエンザが流行"), (0, "Released dark mode"), segments=[{"category": "cold_and_flu"}])
    assert "names cold_and_flu" in match.ranked[0].reason


def test_a_city_s_own_region_does_not_count_against_it(rank):
    assert "kansai" not in rank((1, "大阪で送料を値上げ"), segments=[{"city": "osaka"}]).ranked[0].reason


def test_hours_decide_between_events_of_one_day(rank):
    events = [(0, f"{clock} New checkout on iOS, build {clock[:2]}") for clock in ("03:00", "13:40", "18:00")]
    match = rank(*events, start_time=datetime(2026, 3, 9, 14))
    assert [each.time_of_day for each in match.ranked] == [time(13, 40), time(3)]
    assert "13:40" in match.ranked[0].reason
    assert "already begun" in match.timeline[-1].reason
    assert len(rank(*events).ranked) == 3
