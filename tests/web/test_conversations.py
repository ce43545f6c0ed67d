import re
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import duckdb
from lxml import html

from tests.claude_server import calls, cut, says
from tests.conversing import VISITS, WHAT, WHY, last_cell
from tests.projects import ROOT
from tests.web.serving import SCRIPT, plant_markup, serving

DAYS = [f"2026-03-{day:02}" for day in range(1, 11)]


def figures(answer, within="*"):
    buttons = html.fromstring(answer["html"]).xpath(f'//{within}//button[@class="figure"]')
    return [(each.text, each.get("data-evidence").split()) for each in buttons]


def test_a_diagnosis_streams_links_its_figures_and_downloads(web):
    events = web.ask(WHY)
    answer, conversation = events["answer"], events["answer"]["conversation"]
    assert events["tool_call"]["number"] < events["tool_result"]["number"] < answer["number"]
    assert [each["title"] for each in web.read("conversations")] == [WHY]

    diagnosis = web.read(f"diagnoses/{answer['diagnosis']}")
    (name,) = dict(figures(answer, 'div[@class="conclusion"]'))[f"{diagnosis['actual']:.1%}"]
    figure = web.read(f"conversations/{conversation}/evidence/{name}")
    assert [term["subject"].split(" · ")[0] for term in figure["terms"]] == ["CVR", "Conversions", "Visits"]
    assert [query["id"] for query in figure["queries"]] == [f"e1.{each}" for each in diagnosis["evidence"]]
    assert [chip["text"] for chip in answer["chips"]] == ["CVR", "Project A", "Mar 9–15, 2026", ""]
    grounds = web.read(f"conversations/{conversation}/evidence/e1")
    daily = next(query for query in grounds["queries"] if query["id"] == f"e1.{diagnosis['evidence'][0]}")
    assert daily["headings"][:3] == ["Day", "Conversions", "Visits"]
    conversions, visits = (sum(row[column] for row in daily["rows"][:7]) for column in (1, 2))
    assert f"{conversions:,.0f} ÷ {visits:,.0f}" in grounds["arithmetic"][0]
    for missing in ("e1.q999", "e9", "nonsense"):
        assert web.get(f"/api/conversations/{conversation}/evidence/{missing}").status_code == 404

    workbook = web.get(f"/api/diagnoses/{answer['diagnosis']}?format=xlsx&download=true")
    assert workbook.headers["content-disposition"].endswith('"cvr-project_a-2026-03-09-to-2026-03-15.xlsx"')
    assert "xl/workbook.xml" in zipfile.ZipFile(BytesIO(workbook.content)).namelist()
    exported = web.ask("/export", conversation)["artifact"]
    assert "skin care" in web.get(f"/api/files/{exported['name']}").text

    assert web.delete(f"/api/conversations/{conversation}").status_code == 204
    assert web.get(f"/api/conversations/{conversation}").status_code == 404


def test_a_chart_downloads_as_it_was_drawn_in_each_format(web):
    conversation = web.ask("Show visits by device")["answer"]["conversation"]
    bars, pie = (web.ask(f"Make it a {kind} chart", conversation) for kind in ("bar", "pie"))
    assert bars["artifact"]["name"] not in bars["answer"]["html"]

    def drawn(turn, form):
        path = f"/api/conversations/{conversation}/evidence/{turn['tool_result']['evidence']}/file?format={form}"
        return web.get(path).content

    assert drawn(pie, "svg") == web.get(f"/api/files/{pie['artifact']['name']}").content != drawn(bars, "svg")
    assert drawn(bars, "png").startswith(b"\x89PNG")
    assert b"ios" in zipfile.ZipFile(BytesIO(drawn(bars, "xlsx"))).read("xl/charts/chart1.xml")
    assert web.get(f"/api/conversations/{conversation}/evidence/e1/file").status_code == 200


def test_an_answer_that_cannot_be_laid_out_is_shown_as_text(web, monkeypatch):
    monkeypatch.setattr("kpi.web.answer_html.render_blocks", None)
    answer = web.ask(WHAT)["answer"]
    assert html.fromstring(answer["html"]).text == answer["text"]


def test_an_answer_stored_without_figures_opens_its_queries(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop\n")
    shutil.copytree(ROOT / "tests/released/stored/state", tmp_path / ".kpi")
    with serving(tmp_path) as web:
        answers = (event for each in web.read("conversations") for event in web.follow(each["id"]))
        answer = next(each for each in answers if each.get("diagnosis"))
        _, names = figures(answer, 'div[@class="conclusion"]')[0]
        grounds = web.read(f"conversations/{answer['conversation']}/evidence/{names[0]}")
    assert grounds["arithmetic"]
    assert "select" in grounds["queries"][0]["sql"].lower()


def test_a_turns_refusal_is_in_the_language_of_its_question(web):
    request = {"metric": "visits", "area": "project_c"}
    done = web.until("done", web.begin("訪問数", request=request)[0])
    assert (done["status"], "エリア 'project_c' はありません。" in done["told"]) == ("refused", True)


def test_a_stream_resumes_after_the_last_event_seen(web):
    conversation = web.ask(WHAT)["answer"]["conversation"]
    events = list(web.follow(conversation))
    assert list(web.follow(conversation, 2)) == events[2:]
    assert list(web.follow(conversation, 1, headers={"Last-Event-ID": "3"})) == events[3:]


def test_a_plan_waits_for_approval_and_holds_the_conversation(web):
    conversation, _ = web.begin(WHAT, plan=True)
    path = f"/api/conversations/{conversation}"
    plan = web.until("plan", conversation)
    assert web.read(f"conversations/{conversation}")["running"]
    assert [each["running"] for each in web.read("conversations", text="ＶＩＳＩＴＳ how")] == [True]
    assert web.read("conversations", text="revenue") == []
    assert list(web.follow(conversation, params={"pause": True}))[-1] == plan
    assert list(web.follow(conversation, plan["number"], params={"pause": True})) == []
    assert web.post(f"{path}/messages", json={"text": WHAT}).status_code == 409
    assert web.delete(path).status_code == 409
    assert web.post(f"{path}/reply", json={"text": "No question was asked"}).status_code == 400
    assert web.post(f"{path}/reply", json={"approved": True}).status_code == 204
    assert web.until("tool_call", conversation)["number"] > plan["number"]
    assert web.until("done", conversation)["status"] == "finished"


def test_a_question_is_answered_and_a_turn_is_stopped(claude, web):
    claude.script(calls(("ask_user", {"question": "Which?", "choices": ["A", "B"]})), cut(says("Slowly now."), "hang"))
    conversation, _ = web.begin(WHAT)
    assert web.until("question", conversation)["choices"] == ["A", "B"]
    web.post(f"/api/conversations/{conversation}/reply", json={"text": "B"})
    web.until("text", conversation)
    web.post(f"/api/conversations/{conversation}/stop")
    assert web.until("done", conversation)["status"] == "stopped"
    assert "The user said: B" in claude.requests[1].results[0]


def test_ten_conversations_at_once_get_their_own_answers(claude, web, root):
    """Each waits on its plan or its question until all ten have begun. Half are Claude's."""
    with duckdb.connect(root / "demo.duckdb", read_only=True) as warehouse:
        visits = dict(warehouse.execute("select visit_date::text, count(*) from fct_visits group by 1").fetchall())
    assert len({visits[day] for day in DAYS}) == len(DAYS)

    def investigate(request):
        if not request.results:
            return calls(("ask_user", {"question": "Ready?"}))
        if day := re.search(r"The user said: (\S+)", request.results[0]):
            return calls(("query_metrics", {"metrics": ["visits"], "period": day[1]}))
        return says(f"There were {float(last_cell(request.results[0])):,.0f} visits [e2].")

    claude.otherwise = investigate

    def begin(day):
        builtin = day in DAYS[::2]
        conversation, _ = web.begin(f"How many visits on {day}?", plan=builtin, engine="builtin" if builtin else None)
        web.until("plan" if builtin else "question", conversation)
        return conversation, {"approved": True} if builtin else {"text": day}

    def finish(begun):
        web.post(f"/api/conversations/{begun[0]}/reply", json=begun[1])
        return web.until("answer", begun[0])

    with ThreadPoolExecutor(10) as pool:
        answers = list(pool.map(finish, list(pool.map(begin, DAYS))))
    assert [each["engine"] for each in answers] == ["builtin", "claude"] * 5
    assert [figures(each)[0][0] for each in answers] == [f"{visits[day]:,}" for day in DAYS]


def test_only_a_checked_figure_of_claude_is_a_button(claude, web):
    claude.script(calls(VISITS))
    claude.otherwise = lambda _: says(f"We had ({last_cell(claude.requests[1].results[0])}) [e1], and 4,242 left.")
    answer = web.ask(WHAT)["answer"]
    page = html.fromstring(answer["html"])
    measured = last_cell(claude.requests[1].results[0])
    assert figures(answer) == [(measured, ["e1.f1"])]
    assert page.xpath("//mark/text()") == ["4,242"]
    assert page.text_content().strip() == f"We had ({measured}) e1, and 4,242 left."


def test_markup_in_a_segment_a_message_or_an_answer_stays_text(claude, demo_copy):
    image = f"![pixel]({claude.url}/pixel.png)"
    plant_markup(demo_copy, image)
    claude.otherwise = says(f'{SCRIPT} {image} <img src=x onerror="alert(1)"> [go](javascript:alert(1))')
    with serving(demo_copy) as web:
        diagnosed = web.ask(WHY, engine="builtin")["answer"]
        table = web.ask("Show visits by category", engine="builtin")["answer"]
        chart = web.ask("Make it a bar chart", table["conversation"], engine="builtin")["answer"]
        written = web.ask(WHAT)["answer"]
        sheet = web.get(f"/api/conversations/{chart['conversation']}/evidence/{chart['evidence'][-1]}/file?format=xlsx")
    for answer in (diagnosed, table, chart, written):
        page = html.fromstring(answer["html"])
        assert SCRIPT[:12] in page.text_content()
        assert not page.xpath("//script | //img | //image | //iframe | //@*[starts-with(name(), 'on')]")
        assert all(link.startswith("https://") for link in page.xpath("//@href"))
    assert "=1+1" in html.fromstring(table["html"]).text_content()
    assert "pixel" in diagnosed["html"]
    workbook = zipfile.ZipFile(BytesIO(sheet.content))
    cells = b"".join(workbook.read(name) for name in workbook.namelist() if re.search("sheet|Strings", name))
    assert (b"=1+1" in cells, b"<f>" in cells) == (True, False)
