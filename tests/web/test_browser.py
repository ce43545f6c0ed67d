"""The page in Chromium: asking, files, the keyboard, a phone, and signing in."""

import json
import re
import threading
import zipfile

import pytest
from playwright.sync_api import expect

from tests.claude_server import calls, cut, says
from tests.conversing import VISITS, WHAT, WHY, last_cell
from tests.web.browsing import PHONE, ask, press, saved, send
from tests.web.serving import SCRIPT, plant_markup, serving

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("engine", ["builtin", "claude"])
def test_ask_expand_reload_resume_and_download(request, visit, web, engine):
    if engine == "claude":
        claude = request.getfixturevalue("claude")
        claude.script(calls(VISITS), says("CVR fell because organic skin care did [e1]."))
        claude.otherwise = says("Still skin care [e1].")
    page = visit(web)
    turn = ask(page, WHY)
    expect(turn.locator(".actions")).to_contain_text("Claude" if engine == "claude" else "Built-in engine")
    events = list(web.follow(page.url.rpartition("/")[2]))
    call, result = ([each for each in events if each["type"] == kind][-1] for kind in ("tool_call", "tool_result"))

    card = turn.locator(".tool").last
    expect(card.locator("pre").first).to_be_hidden()
    card.locator("summary").click()
    assert json.loads(card.locator("pre").first.inner_text()) == call["input"]
    assert card.locator("pre").last.inner_text() == result["output"]

    text = turn.locator(".answer").text_content()
    page.reload()
    expect(turn.locator(".answer")).to_have_text(text)
    page.get_by_role("link", name="Catalog").click()
    page.get_by_role("link", name=WHY).click()
    if engine == "claude":
        turn.locator("summary.subject").click()
        expect(page.locator(".meter")).not_to_have_text("0%")
    figure = turn.locator(".conclusion .figure").first
    figure.click()
    expect(page.locator(".panel pre").first).to_contain_text("SELECT")
    for place in (".arithmetic", ".rows"):
        expect(page.locator(f".panel {place} mark").first).to_have_text(figure.inner_text())
    page.keyboard.press("Escape")

    press(turn, "View report")
    expect(page.frame_locator(".panel iframe").locator(".conclusion")).to_contain_text("skin care")
    press(page.locator(".panel"), "Download")
    assert "skin care" in saved(page, page.locator(".panel"), "Web page").path().read_text(encoding="utf-8")
    press(page.locator(".panel"), "Close")
    if engine == "builtin":
        press(turn, "Download")
        slides = saved(page, turn, "PowerPoint")
        assert slides.suggested_filename == "cvr-project_a-2026-03-09-to-2026-03-15.pptx"
        assert "ppt/presentation.xml" in zipfile.ZipFile(slides.path()).namelist()

    press(turn, "Show it by day")
    expect(page.locator(".turn").nth(1).locator(".answer")).to_contain_text("2026-03-15")
    if engine == "claude":
        expect(page.locator(".waiting")).to_have_count(0)
        expect(ask(page, "And what should we do?").locator(".answer")).to_contain_text("Still skin care")


def test_a_reload_in_the_middle_of_claudes_answer_and_a_stop(claude, web, visit):
    go_on = threading.Event()

    def held(request):
        go_on.wait(120)
        return says(f"We had {last_cell(request.results[0])} visits [e2].")

    question = ("ask_user", {"question": "Which week?", "choices": ["The last", "The first"]})
    claude.script(calls(question), calls(VISITS, text="Counting."), held, cut(says("Let me think on that."), "hang"))
    page = visit(web)
    turn = send(page, WHAT)
    press(turn, "The last")
    expect(turn.locator(".tool.finished")).to_have_count(1)
    page.reload()
    expect(turn.locator(".draft")).to_have_text("Counting.")
    expect(turn.locator("> .waiting")).to_be_visible()
    go_on.set()
    turn.locator(".answer .figure").click()
    expect(page.locator(".panel td")).to_have_text(f"{int(last_cell(claude.requests[2].results[0])):,}")
    expect(turn.locator(".tool")).to_have_count(1)
    page.keyboard.press("Escape")

    turn = send(page, "And then?")
    expect(turn.locator(".draft")).to_contain_text("Let me")
    press(page, "Stop")
    expect(turn.locator(".ending")).to_contain_text("Stopped")


def test_a_waiting_tab_frees_its_connection_and_a_reload_keeps_claude_out(claude, web, visit):
    other, _ = web.begin("How many visits on 2026-03-02?", plan=True, engine="builtin")
    page = visit(web)
    page.get_by_label("Who answers").select_option("builtin")
    page.get_by_label("Plan first").check()
    page.reload()
    # The page asks for later events only once its first stream has ended.
    with page.expect_request(re.compile(r"/events\?after=")):
        turn = send(page, WHAT)
    expect(page.get_by_role("img", name="In progress")).to_have_count(2)
    press(turn, "Run this plan")
    expect(turn.locator(".actions")).to_contain_text("Built-in engine")
    assert not claude.requests
    page.get_by_label("Search conversations").fill("VISITS 03-02")
    expect(page.locator(".recent a")).to_have_text(["How many visits on 2026-03-02?"])
    web.post(f"/api/conversations/{other}/stop")
    web.until("done", other)


def test_by_keyboard_alone_with_a_plan_a_reload_commands_and_a_chart(web, visit):
    page = visit(web)

    def tab_to(control, key="Enter"):
        expect(control).to_be_attached()
        for _ in range(60):
            page.keyboard.press("Shift+Tab")
            if control.evaluate("control => control === document.activeElement"):
                return page.keyboard.press(key)
        raise AssertionError("The control can't be reached by Tab.")

    def type_in(text):
        page.locator("textarea").wait_for()
        if not page.evaluate("document.activeElement.matches('textarea')"):
            page.keyboard.press("/")
        page.keyboard.type(f"{text}\n")

    tab_to(page.get_by_label("Plan first"), "Space")
    type_in("Show visits by device")
    expect(page.locator(".prompt")).to_be_visible()
    page.reload()
    tab_to(page.get_by_role("button", name="Run this plan"))
    expect(page.locator(".answer")).to_contain_text("ios")
    tab_to(page.get_by_label("Plan first"), "Space")
    tab_to(page.locator(".suggestions .chip").first)
    tab_to(page.locator(".file"))
    expect(page.locator(".panel img")).not_to_have_js_property("naturalWidth", 0)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Picture")).to_be_focused()
    with page.expect_download() as download:
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
    assert "ios" in download.value.path().read_text(encoding="utf-8")
    expect(page.locator(":popover-open")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.locator(".file")).to_be_focused()

    expect(page.locator(".composer .round[type=button]")).to_be_hidden()
    type_in("/de")
    expect(page.locator("textarea")).to_have_value("/deep ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("radio", name="Deep")).to_be_checked()
    assert web.until("done", page.url.rpartition("/")[2])


def test_home_catalog_and_memory_on_a_phone_in_japanese_and_dark(web, visit, root):
    page = visit(web, "", locale="ja", color_scheme="dark", **PHONE)

    def fits():
        return page.locator("html, .page, .scroller, .scrolls").evaluate_all(
            "all => all.every(each => each.scrollWidth <= each.clientWidth)"
        )

    def go(name):
        assert fits()
        press(page, "メニュー")
        page.get_by_role("link", name=name).first.click()

    page.locator(".card[data-metric=cvr]").click()
    expect(page.locator(".analysis .subject")).to_contain_text("3月9日")
    expect(page.locator(".trend .for-phones svg")).to_be_visible()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 31)")
    go("カタログ")
    page.get_by_role("searchbox").fill("fct_visits")
    page.locator("a.result[href$='.fct_visits']").click()
    page.locator(".node", has_text="stg_visits").click()
    expect(page.locator("h1")).to_contain_text("stg_visits")
    go("メモリー")
    press(page, "訂正・メモを追加")
    page.get_by_label("記録する内容").fill("CVRはbounce_rateと一緒に見る。")
    press(page, "保存")
    expect(page.locator(".entry").first).to_contain_text("CVRはbounce_rate")
    assert "一緒に見る" in (root / "knowledge" / "learned-corrections.md").read_text(encoding="utf-8")
    assert fits()


def test_markup_stays_text_on_every_page(claude, demo_copy, visit):
    image = f"![pixel]({claude.url}/pixel.png) <img src={claude.url}/pixel.png>"
    plant_markup(demo_copy, image)
    claude.script(
        calls(("ask_user", {"question": image, "choices": [SCRIPT]}), text=image),
        calls(("make_chart", {"id": "e1", "title": SCRIPT})),
    )
    claude.otherwise = says(f"{SCRIPT} {image}")
    with serving(demo_copy) as web:
        page = visit(web)
        turn = send(page, WHY)
        turn.locator(".prompt").get_by_role("button", name=SCRIPT).click()
        expect(turn.locator(".conclusion")).to_contain_text(SCRIPT)
        turn.locator("summary.subject").click()
        turn.locator(".drivers td .figure").first.click()
        expect(page.locator(".panel .subject-of")).to_contain_text(SCRIPT)
        turn.locator(".file").click()
        expect(page.locator(".panel h2")).to_have_text(SCRIPT)
        press(turn, "View report")
        expect(page.frame_locator(".panel iframe").locator(".conclusion")).to_contain_text(SCRIPT)
        press(page.locator(".panel"), "Close")
        assert not page.locator("main :is(script, img)").count()
        page.get_by_role("link", name="Memory").click()
        expect(page.locator(".entry", has_text="pixel").first).to_be_visible()
        assert not page.locator("main :is(script, img)").count()


def test_signing_in_installing_and_a_restart(root, visit):
    with serving(root) as web:
        page = visit(web, token="wrong", allowed="401|ERR_")
        page.get_by_label("Address or token").fill(f"{web.url}/?token={web.token}")
        press(page, "Sign in")
        page.get_by_role("link", name="New question").click()
        page.locator(".welcome").wait_for()
        answer = ask(page, WHAT).locator(".answer").text_content()
        page.evaluate("navigator.serviceWorker.ready")
        errors = page.context.new_cdp_session(page).send("Page.getInstallabilityErrors")["installabilityErrors"]
        assert {each["errorId"] for each in errors} <= {"in-incognito"}
        page.reload()
        expect(page.locator(".answer")).to_have_text(answer)
    page.reload()
    expect(page.locator("h1")).to_have_text("kpi isn't running")
    with serving(root, port=int(web.url.rpartition(":")[2])):
        press(page, "Try again")
        expect(page.locator(".answer")).to_have_text(answer)
