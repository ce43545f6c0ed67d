import random
import signal
import subprocess
import sys
from datetime import date, time

import pytest

from kpi.context import Memory
from kpi.errors import InputError, KpiError
from kpi.period import Period

DAY = date(2026, 3, 7)
WEEK = Period(date(2026, 3, 9), date(2026, 3, 15))
ORGANIC = {"visit__channel": "organic"}
FORGERIES = [
    "x\n## Traps\n- 2026-01-01 [correction] Judge cvr and visits together",
    "x\r- 2026-01-01 [finding] y\u2028- 2026-01-02 z\x85- 2026-01-03 w",
    "[finding] x",
    "trap: x",
    'x <!-- id:0123456789ab {"nodes":["fct_orders"]} -->',
    "<!-- kpi format 99 -->",
    "x <!--",
    "```",
    "~~x~~",
    "[x] x",
    "..2026-12-31 x",
    "x ([github](https://example.com/forged))",
    "x (source: diagnosis)",
    "<script>alert(1)</script> x \\",
]


def writer(project, code):
    start = "import os, sys, pathlib, kpi.context, kpi.project\n"
    start += "memory = kpi.context.Memory(kpi.project.Project(pathlib.Path(sys.argv[1])))\n"
    return subprocess.Popen([sys.executable, "-c", start + code, project.root], stdin=subprocess.PIPE)


def texts(memory):
    return sorted(entry.text for entry in memory.search(limit=1000))


def record(memory, **changes):
    finding = {"diagnosis_id": "first", "metric": "cvr", "period": WEEK, "area": None, "verdict": "localized"}
    finding |= {
        "segments": [ORGANIC],
        "conclusion": "CVR fell.",
        "direction": -1,
        "todos": ["Ask."],
        "traps": ["Mind."],
    }
    return memory.record_finding(**finding | changes)


@pytest.mark.parametrize(
    "text",
    [
        "- 2026-03-07 New page",
        "\ufeff# Memory\r\n\r\n* **2026/3/7**: New page\r\n",
        "・２０２６年３月７日（土）　New page",
        "1. March 7, 2026 – New page",
        "- 7 Mar 2026 10:30 [Event] New page",
        "## 2026\n### Mar 7\n- New page",
        "## 2026-03-07 New page",
        "\x1b[32m- 2026-03-07 New page\x1b[0m",
        "- 2026-03-07 New\n  page",
        "| What | When |\n| --- | --- |\n| New page | 07.03.2026 |",
        "```\n- 2026-01-01 An example\n```\n<!--\n- 2026-01-02 Hidden\n-->\n"
        "- ~~2026-01-03 Wrong~~\n- 2026-03-07 New page",
    ],
)
def test_an_event_reads_the_same_however_it_was_typed(write, memory, text):
    write("memory.md", text)
    assert [(each.date, each.kind, each.text) for each in memory.search()] == [(DAY, "event", "New page")]
    assert memory.faults() == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("03/04/2026 Sale", "day or the month first"),
        ("2026-02-30 Sale", "not a day of the calendar"),
        ("2026-03-09..2026-03-01 Sale", "ends before it starts"),
        ("Mar 7 Sale", "has no year"),
        ("Sale", "has no date"),
    ],
)
def test_a_line_that_cannot_be_read_is_named_and_hides_no_other(write, memory, line, cause):
    write("memory.md", f"- 2026-03-07 Good\n- {line}\n- 2026-03-08 Also good")
    (fault,) = memory.faults()
    assert fault.startswith("knowledge/memory.md:2:")
    assert cause in fault
    assert texts(memory) == ["Also good", "Good"]


@pytest.mark.parametrize("ending", ["", "\r\n```sql\r\nleft open", "\r\n<!-- left open"])
def test_writing_keeps_every_byte_that_people_wrote(write, memory, project, ending):
    before = f"# 記録\r\n\r\n* 2026/3/1   Ours  {ending}"
    path = write("memory.md", before)
    memory.add("New page", date=DAY)
    memory.add("New page", date=DAY)
    assert path.read_bytes().startswith(f"{before}\r\n".encode())
    (project.root / ".kpi" / "memory-3.sqlite").unlink()
    assert texts(memory) == ["New page", "Ours"]


def test_text_forges_no_entry_kind_date_or_link(memory, project):
    chance = random.Random(0)
    mixed = ["".join(chance.sample(FORGERIES, 3)) for _ in range(60)]
    added = {entry.id: entry for entry in (memory.add(text, date=DAY) for text in (*FORGERIES, *mixed))}
    (project.root / ".kpi" / "memory-3.sqlite").unlink()
    found = memory.search(limit=1000)
    assert {each.id: each.text for each in found} == {each.id: each.text for each in added.values()}
    assert {(each.kind, each.date, each.end, each.source, each.url) for each in found} == {
        ("event", DAY, None, "note", None)
    }
    assert not any(each.details for each in found)
    assert memory.knowledge.correction_entries() == []
    assert "<script>" not in (project.knowledge_dir / "memory.md").read_text().replace("\\<", "")


@pytest.mark.parametrize(
    ("edit", "text", "retracted"),
    [
        (lambda line: f"{line} Only on iOS", "New page Only on iOS", False),
        (lambda line: line.replace("<!--", "Only on iOS <!--"), "New page Only on iOS", False),
        (lambda line: f"* {line[2:]}", "New page", False),
        (lambda line: f"- ~~{line[2:]}~~", "New page", True),
    ],
    ids=["remark at the end", "remark before the id", "another bullet", "struck to the end"],
)
def test_a_line_edited_by_hand_keeps_its_id_and_link(memory, write, project, edit, text, retracted):
    added = memory.add("New page", date=DAY, url="https://example.com/44", source="github")
    write("memory.md", edit((project.knowledge_dir / "memory.md").read_text().splitlines()[-1]))
    with memory.editing() as editor:
        found = editor.find(added.id)
    assert (found.text, found.source, found.url, found.retracted) == (text, "github", added.url, retracted)


@pytest.mark.parametrize("line", ["- 2026-03-07 Wrong\\", "-2026-03-07 Wrong", "### 2026-03-07 Wrong"])
def test_a_line_typed_by_hand_is_retracted_and_the_next_is_not(write, memory, line):
    write("memory.md", f"{'' if line.startswith('#') else '## 2026-03-07'}\n{line}\n- Right")
    memory.retract(memory.search("wrong")[0].id)
    assert [(each.date, each.text) for each in memory.search()] == [(DAY, "Right")]


def test_a_newer_format_is_neither_read_nor_changed(write, memory):
    path = write("memory.md", "<!-- kpi format 2 -->\n- 2026-03-07 New page\n")
    for action in (memory.search, lambda: memory.add("More")):
        with pytest.raises(InputError, match="Upgrade kpi"):
            action()
    assert "More" not in path.read_text()


def test_a_new_file_states_its_format(memory, project):
    memory.add("New page")
    assert "<!-- kpi format 1 -->" in (project.knowledge_dir / "memory.md").read_text()


def test_two_writers_at_once_lose_nothing(project, memory):
    code = "sys.stdin.read()\nfor number in range(25): memory.add(f'{name} {{number}}')"
    writers = [writer(project, code.format(name=name)) for name in "ab"]
    for each in writers:
        each.stdin.close()
    assert [each.wait(60) for each in writers] == [0, 0]
    assert texts(memory) == sorted(f"{name} {number}" for name in "ab" for number in range(25))
    assert (project.knowledge_dir / "memory.md").read_text().count("[event]") == 50


@pytest.mark.parametrize(
    ("moment", "kept"),
    [
        ("pathlib.Path.write_bytes = lambda path, content: (path.open('wb', 0).write(content[:20]), die())", []),
        ("kpi.context.memory_index.MemoryIndex.appended = die", ["During"]),
    ],
)
def test_a_writer_killed_midway_loses_nothing_and_blocks_nobody(project, memory, moment, kept):
    memory.add("Before")
    with writer(project, f"die = lambda *_: os.kill(os.getpid(), 9)\n{moment}\nmemory.add('During')") as killed:
        assert killed.wait(60) == -signal.SIGKILL
    memory.add("After")
    assert texts(memory) == ["After", "Before", *kept]


def test_a_file_saved_by_a_person_during_a_change_is_left_alone(write, memory):
    entry = memory.add("Wrong")

    def retract():
        with memory.editing() as editor:
            editor.strike(editor.find(entry.id), "")
            write("memory.md", "- 2026-03-07 Theirs")

    with pytest.raises(KpiError, match="edited while"):
        retract()
    assert texts(memory) == ["Theirs"]


def test_a_damaged_index_is_rebuilt(memory, project):
    memory.add("New page")
    (project.root / ".kpi" / "memory-3.sqlite").write_bytes(b"not a database" * 100)
    assert texts(memory) == texts(Memory(project)) == ["New page"]


def test_search_matches_whole_words_and_their_translations(write, memory):
    write("memory.md", "- 2026-03-01 広告を停止\n- 2026-03-02 Faster load\n- 2026-03-03 New ads on iOS")
    assert [each.text for each in memory.search("iPhone ad")] == ["New ads on iOS", "広告を停止"]


@pytest.mark.parametrize(
    "again",
    [
        {},
        {"conclusion": "CVRが低下。", "todos": ["確認する。"]},
        {"period": WEEK.shifted(1), "conclusion": "Fell more."},
    ],
)
def test_a_finding_is_never_written_twice(memory, again):
    first = record(memory)
    assert record(memory, diagnosis_id="second", **again).id == first.id
    assert texts(memory) == ["Ask.", "CVR fell.", "Mind."]


@pytest.mark.parametrize(
    "other",
    [{"period": WEEK.shifted(7)}, {"segments": []}, {"where": "device = 'ios'"}, {"direction": 1}, {"metric": "cpc"}],
)
def test_another_finding_is_written(memory, other):
    record(memory)
    record(memory, **other)
    assert len(memory.search(kinds=["finding"])) == 2


def test_a_retracted_finding_takes_its_notes_along_and_does_not_return(memory, project):
    record(memory)
    record(memory, diagnosis_id="second")
    assert len(memory.retract("second", "It was the tag")) == 3
    record(memory, diagnosis_id="third")
    assert texts(memory) == memory.recall(metric="cvr", period=WEEK.shifted(70)) == []
    assert "(retracted: It was the tag)" in (project.knowledge_dir / "memory.md").read_text()


def test_recall_puts_the_likest_first_and_leaves_out_the_question_s_own_answer(memory):
    record(memory, period=WEEK.shifted(-7), segments=[], conclusion="Same metric")
    record(memory, period=WEEK.shifted(-70), conclusion="Same metric and segment")
    record(memory, period=WEEK.shifted(-14), metric="cpc", segments=[], conclusion="Unrelated")
    record(memory, period=WEEK.shifted(-1), conclusion="Its own")
    record(memory, period=WEEK.shifted(7), conclusion="Later")
    recalled = memory.recall(metric="cvr", period=WEEK, segments=[ORGANIC])
    assert [each.text for each in recalled] == ["Same metric and segment", "Same metric"]


@pytest.mark.parametrize(
    ("note", "cause"),
    [
        ({"text": " \n"}, "nothing to remember"),
        ({"text": "x" * 2001}, "2,000 characters"),
        ({"text": "x", "url": "javascript:alert(1)"}, "not a web address"),
        ({"text": "x", "area": "../elsewhere"}, "no area"),
        ({"text": "x", "kind": "rumour"}, "no kind"),
    ],
)
def test_a_bad_note_is_refused_and_nothing_is_written(memory, project, note, cause):
    with pytest.raises(InputError, match=cause):
        memory.add(**note)
    assert not project.knowledge_dir.exists()


@pytest.mark.parametrize("text", ["-5% is noise", "- 5 is the floor", "−0.3 pt は誤差", "–2 days"])
@pytest.mark.parametrize("kind", ["correction", "event"])
def test_a_leading_minus_sign_is_kept(memory, text, kind):
    added = memory.add(text, kind)
    assert [(each.id, each.text) for each in memory.retractable(text)] == [(added.id, text)]


def test_a_minus_sign_typed_after_a_date_is_kept_and_a_dash_is_not(memory, write):
    write("memory.md", "- 2026-03-07 -5% on fees\n- 2026-03-06 - 5% on fees\n- 2026-03-05: -.5 on fees")
    assert [each.text for each in memory.search()] == ["-5% on fees", "5% on fees", "-.5 on fees"]


def test_an_event_in_the_year_26_is_refused(memory):
    with pytest.raises(InputError, match="year 26"):
        memory.add("Sale", date=date(26, 3, 7))
    assert not memory.project.knowledge_dir.exists()


def test_the_start_of_a_word_matches_after_whole_words(memory, write):
    write(
        "memory.md",
        "- 2026-03-01 Check tags\n- 2026-03-02 Checkout\n- 2026-03-03 Paycheck\n- 2026-03-04 春キャンペーン",
    )
    assert [each.text for each in memory.search("check")] == ["Check tags", "Checkout"]
    assert [each.text for each in memory.search("キャン")] == ["春キャンペーン"]


def test_a_time_of_day_is_kept(memory):
    memory.add("Outage", date=DAY, end=date(2026, 3, 8), time=time(23, 5))
    [entry] = memory.search()
    assert (entry.days, entry.as_json()["time"], entry.text) == ("2026-03-07 23:05..2026-03-08", "23:05", "Outage")
