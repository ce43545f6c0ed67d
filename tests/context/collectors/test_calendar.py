from datetime import date, timedelta

import pytest

from kpi.period import Period
from tests.context.collectors.services import Service, ago

SALE = ("Spring sale (social)", date(2026, 3, 1), date(2026, 3, 15))


@pytest.fixture
def load(gather, project):
    def run(text, **settings):
        (project.root / "calendar").write_bytes(text.encode())
        return gather({"type": "calendar", "path": "calendar", **settings})

    return run


def said(entries):
    return [(entry.text, entry.date, entry.end) for entry in entries]


@pytest.mark.parametrize(
    "text",
    [
        "name,start,end,channel\nSpring sale,2026-03-01,2026-03-15,social\n",
        "\ufeffsep=;\r\nCampaigns, 2026\r\n\r\nChannel;END DATE;Start Date;Campaign\r\n"
        "social;15.03.2026;01.03.2026;Spring sale\r\n;;;\r\n",
        "name\tstart\tend\tchannel\towner\nSpring sale\t3/1/2026\t3/15/2026\tsocial\tSomeone\n\nUpdated weekly\n",
        'name, start, end, channel\n Spring sale , "March 1, 2026", 15 Mar 2026, social\nname, start, end, channel',
        "施策名,期間,媒体,予算\nSpring sale,2026年3月1日(日)〜15日,social,100万円\n",
        "Subject,Start Date,Start Time,End Date,channel\nSpring sale,46082,9:00 AM,2026/3/15 0:00,social\n",
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(load, text):
    outcome = load(text)
    assert (outcome.error, said(outcome.added)) == (None, [SALE])


def test_an_ambiguous_date_is_refused_until_its_order_is_given(load):
    text = "name,start\nGood,2026-01-05\nSale,03/04/2026\n"
    outcome = load(text)
    assert "Line 3" in outcome.error
    assert "date_order" in outcome.error
    assert outcome.texts == ["Good"]
    assert load(text, date_order="day_first").added[0].date == date(2026, 4, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "no header"),
        ("name,start,end\nSale,2026-03-09,2026-03-01\n", "before it starts"),
        ("name,start\nSale,2026-02-30\n", "not a day of the calendar"),
        ("name,start\nSale, big,2026-02-03\n", "more cells"),
        ('name,start\n"Sale,2026-02-03\nOther,2026-02-04\n', "quotation mark"),
        ("BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Cut sho", "not valid iCalendar"),
    ],
)
def test_a_fault_is_named(load, text, cause):
    assert cause in load(text).error


def test_moved_renamed_and_removed_rows_are_followed_but_cleared_history_stays(load, memory):
    rows = ["Old,2025-01-01", "Kept,2026-01-01", "Moved,2026-02-01", "Renamed,2026-03-01", "Removed,2026-04-01"]
    load("\n".join(["name,start", *rows]))
    outcome = load("name,start\nKept,2026-01-01\nMoved,2026-02-08\nNew name,2026-03-01\nLater,TBD\n")
    assert (outcome.added, [entry.text for entry in outcome.withdrawn]) == ([], ["Removed"])
    assert "line 5" in outcome.notes[0]
    held = [(entry.text, str(entry.date)) for entry in memory.events(Period.parse("2025..2026"))]
    assert held == [("Old", "2025-01-01"), ("Kept", "2026-01-01"), ("Moved", "2026-02-08"), ("New name", "2026-03-01")]
    assert "Removed" in [entry.text for entry in load("\n".join(["name,start", *rows])).updated]


def test_a_sheet_that_fails_to_read_withdraws_nothing(load):
    load("name,start\nFirst,2026-01-01\nSecond,2026-02-01\n")
    assert load("name,start\nFirst,2026-01-01\nSecond,2026-02-\n").withdrawn == []


def icalendar(*events):
    body = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{body}END:VCALENDAR\n".replace("\n", "\r\n")


def test_icalendar_ends_are_exclusive_and_times_are_the_business_s(load):
    sale = "UID:1\nSUMMARY:Spring sale\n  (social)\nDTSTART;VALUE=DATE:20260301\nDTEND;VALUE=DATE:20260316"
    night = "UID:2\nSUMMARY:TV\\, late\nDTSTART:20260320T160000Z\nDURATION:PT1H"
    assert said(load(icalendar(sale, night)).added) == [SALE, ("TV, late", date(2026, 3, 21), None)]
    assert said(load(icalendar(f"{sale}\nSTATUS:CANCELLED", night)).withdrawn) == [SALE]


def test_icalendar_repeats_with_their_exceptions(load):
    days = [ago(days=30).date() + timedelta(weeks=week) for week in range(3)]
    event = f"UID:1\nSUMMARY:Points day\nDTSTART;VALUE=DATE:{days[0]:%Y%m%d}\nRRULE:FREQ=WEEKLY;COUNT=3"
    assert [entry.date for entry in load(icalendar(event)).added] == days
    outcome = load(icalendar(f"{event}\nEXDATE;VALUE=DATE:{days[1]:%Y%m%d}"))
    assert ([entry.date for entry in outcome.withdrawn], outcome.added) == ([days[1]], [])


def test_a_published_calendar_is_fetched_through_a_429_and_a_cut(gather, waits):
    text = "name,start,end,channel\nSpring sale,2026-03-01,2026-03-15,social\n"
    with Service() as site:
        cut = (200, text[:30], {"Content-Length": len(text)})
        site.trouble = {1: cut, 2: cut, 3: site.limited, 4: (200, text), 5: (200, "")}
        source = {"type": "calendar", "url": f"{site.url}/sheet"}
        assert "Can't get an answer" in gather(source).error
        assert said(gather(source).added) == [SALE]
        assert waits[-1] == 7
        assert gather(source).withdrawn == []


def test_icalendar_may_have_spaces_at_the_ends_of_lines(load):
    text = "BEGIN:VCALENDAR \nBEGIN:VEVENT \nSUMMARY:Spring \n sale \nDTSTART:20260301 \nEND:VEVENT \nEND:VCALENDAR \n"
    assert said(load(text).added) == [("Spring sale", date(2026, 3, 1), None)]


@pytest.mark.parametrize(
    ("description", "text"),
    [("<b>iOS</b> &amp\\; web<br>only", "Sale: iOS & web only"), ("For <18 and >65", "Sale: For <18 and >65")],
)
def test_icalendar_descriptions_lose_their_html(load, description, text):
    event = f"UID:1\nSUMMARY:Sale\nDESCRIPTION:{description}\nDTSTART;VALUE=DATE:20260301"
    assert [entry.text for entry in load(icalendar(event)).added] == [text]


def test_a_broken_rule_of_repeats_is_named(load):
    event = "UID:1\nSUMMARY:Sale\nDTSTART;VALUE=DATE:20260301\nRRULE:COUNT=2"
    assert "not valid iCalendar" in load(icalendar(event)).error


def test_a_calendar_in_another_encoding_needs_it_named(gather, project):
    (project.root / "sales.csv").write_bytes("name,start\n春のセール①,2026/3/1\n".encode("cp932"))
    source = {"type": "calendar", "path": "sales.csv"}
    assert "line 2" in gather(source).error
    assert "`encoding: shift_jis`" in gather(source).error
    assert gather(source | {"encoding": "shift_jis"}).texts == ["春のセール①"]


def test_a_campaign_that_moves_by_hours_is_followed(load):
    assert load("name,start\nFlash sale,2026-03-01 12:00\nFair,2026-03-02 00:00").added[1].time is None
    assert [each.days for each in load("name,start\nFlash sale,2026-03-01 20:00\nFair,2026-03-02").updated] == [
        "2026-03-01 20:00"
    ]
