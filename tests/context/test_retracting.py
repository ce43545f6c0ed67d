from datetime import date

import pytest

from kpi.errors import InputError
from kpi.period import Period

DAY = date(2026, 3, 7)
WEEK, LATER = Period(date(2026, 3, 9), date(2026, 3, 15)), Period(date(2026, 4, 6), date(2026, 4, 12))
LONG = "New checkout (iOS); with “one tap”: " + "and more " * 12 + "besides"


def conclude(memory, conclusion, todos=()):
    known = {"diagnosis_id": "d1", "metric": "cvr", "period": WEEK, "area": None, "verdict": "broad", "segments": []}
    return memory.record_finding(**known, conclusion=conclusion, todos=todos)


@pytest.mark.parametrize(("event", "quote"), [("Sale", "Sale"), ("Sale", "Ended: Sale"), (LONG, LONG[:89] + "…")])
@pytest.mark.parametrize(
    ("conclusion", "left"),
    [
        ("CVR fell 1.5%; the timing coincides with “{}” (Mar 7).", "CVR fell 1.5%."),
        ("CVRは低下しました（時期は3月7日の「{}」と重なります）。", "CVRは低下しました。"),
    ],
)
def test_a_retracted_event_is_cut_from_what_quoted_it(memory, event, quote, conclusion, left):
    entry = memory.add(event, date=DAY)
    conclude(memory, conclusion.format(quote), [f"Ask whether “{quote}” could have done this."])
    memory.retract(entry.id)
    assert [each.text for each in memory.recall(metric="cvr", period=LATER)] == [left]
    assert [each.text for each in (*memory.search(), *memory.findings("cvr", WEEK))] == [left, left]
    assert memory.search(event.split()[0]) == []
    memory.restore(entry.id)
    assert memory.recall(metric="cvr", period=LATER)[0].text == conclusion.format(quote)


def test_another_event_that_starts_alike_stays_quoted(memory):
    finding = conclude(memory, "CVR fell; the timing coincides with “Sale on iOS” (Mar 7).")
    memory.retract(memory.add("Sale", date=DAY).id)
    assert memory.recall(metric="cvr", period=LATER)[0].text == finding.text


@pytest.mark.parametrize("reason", ["", "wrong (see ~~this~~)"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("memory.md", "* 2026-03-07 Raised the fee\r\n  for members\r\n"),
        ("memory.md", "- 2026-03-07 [event] Raised the \\~\\~fee (source: note) <!-- id:0123456789ab -->\n"),
        ("memory.md", "| 2026-03-07 | Raised the fee |\n"),
        ("learned-corrections.md", "- Read the fee with cost.\n- Another.\n"),
    ],
)
def test_a_retracted_entry_is_listed_and_restored_as_it_was(memory, write, name, text, reason):
    path = write(name, text)
    [entry] = memory.retractable("fee")
    memory.retract(entry.id, reason)
    assert memory.retractable("fee") == []
    assert [(each.id, each.text, each.retracted) for each in memory.retracted()] == [(entry.id, entry.text, True)]
    memory.restore(entry.id)
    assert (path.read_bytes().decode(), memory.retracted()) == (text, [])


def test_a_finding_comes_back_with_its_to_dos(memory):
    conclude(memory, "CVR fell.", ["Ask the team."])
    memory.retract("d1")
    assert len(memory.restore("d1")) == len(memory.search()) == 2
    with pytest.raises(InputError, match="no retracted entry"):
        memory.restore("nothing")
