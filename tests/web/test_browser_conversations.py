"""Conversations of several turns in Chromium, a click on every number, and moving about the page."""

import re

import duckdb
import pytest
from playwright.sync_api import expect

from tests.conversing import WHY
from tests.web.browsing import PHONE, ask, press, send

pytestmark = pytest.mark.browser

FEBRUARY = "visit_date between '2026-02-01' and '2026-02-28'"


def visits(root, condition):
    with duckdb.connect(root / "demo.duckdb", read_only=True) as warehouse:
        sql = f"select count(*) from fct_visits join dim_products using (product_id) where {condition}"
        return f"{warehouse.execute(sql).fetchone()[0]:,}"


def answered(page, number):
    turn = page.locator(".turn").nth(number)
    expect(turn.locator(".ending .actions")).to_be_visible()
    expect(turn.locator("> .waiting")).to_have_count(0)
    return turn


def edit(scope, field):
    scope.locator(f".part[data-field={field}] button").last.click()
    return scope.page.locator("dialog")


def test_the_chosen_area_chips_a_suggestion_and_a_plan_all_change_one_request(web, visit, root):
    page = visit(web)
    page.get_by_label("Area").select_option("project_a")
    area = "product_name = 'project_a'"
    turn = ask(page, "How many visits did we get last week?")
    expect(turn.locator(".request")).to_contain_text("Project A")

    dialog = edit(turn, "period")
    dialog.get_by_label("Or a month").fill("2026-02")
    press(dialog, "Apply")
    turn = answered(page, 1)
    expect(turn.locator(".request")).to_contain_text("Feb 2026")
    expect(turn.locator(".answer")).to_contain_text(visits(root, f"{area} and {FEBRUARY}"))

    press(edit(turn, "filter"), "Device")
    dialog.get_by_label("ios").check()
    press(dialog, "Apply")
    turn = answered(page, 2)
    expect(turn.locator(".answer")).to_contain_text(visits(root, f"{area} and {FEBRUARY} and device = 'ios'"))

    press(turn, "Show it by day")
    turn = answered(page, 3)
    expect(turn.locator("tbody tr")).to_have_count(28)
    expect(turn.locator("tbody tr").first).to_contain_text(
        visits(root, f"{area} and visit_date = '2026-02-01' and device = 'ios'")
    )

    page.get_by_label("Plan first").check()
    press(turn, "Remove Project A")
    turn = page.locator(".turn").nth(4)
    press(edit(turn.locator(".prompt"), "split"), "Channel")
    expect(turn.locator(".prompt .request")).to_contain_text("Channel")
    press(turn.locator(".prompt"), "Remove Day")
    expect(turn.locator(".prompt .request")).not_to_contain_text("Day")
    press(turn, "Run this plan")
    organic = answered(page, 4).locator("tr", has_text="organic")
    expect(organic).to_contain_text(visits(root, f"{FEBRUARY} and device = 'ios' and channel = 'organic'"))


def test_a_choice_completes_the_question_and_a_decks_preview_follows_it(web, visit, root):
    page = visit(web)
    turn = send(page, "How many visits from Atlantis in February 2026?")
    press(turn, "Ask without")
    expect(answered(page, -1).locator(".answer")).to_contain_text(visits(root, FEBRUARY))
    ask(page, "Put it in a deck").locator(".file").first.click()
    preview = page.frame_locator(".panel iframe").locator("h2")
    expect(preview).to_have_count(1)
    ask(page, 'Rename slide 1 "Traffic"')
    expect(preview).to_have_text("Traffic")


def test_every_number_of_a_diagnosis_opens_its_own_figure(web, visit):
    page = visit(web)
    turn = ask(page, WHY)
    assert not re.findall(r"\w+__\w+|skin_care|--[a-z]+", turn.locator(".answer").text_content())
    turn.locator(".folds details").evaluate_all("all => all.forEach(each => each.open = true)")
    expect(turn.locator("td.number:not(:empty):not(:has(.figure))")).to_have_count(0)
    # In one call, since a hundred round trips cost more than the clicks do.
    opened = turn.locator(".answer .figure").evaluate_all(
        """async (numbers) => {
          const seen = [];
          for (const number of numbers) {
            number.click();
            while (document.querySelector(".panel-body").ariaBusy) await new Promise((go) => setTimeout(go, 10));
            const text = (selector) => document.querySelector(`.panel ${selector}`)?.textContent;
            seen.push([number.textContent, ...[".arithmetic mark", ".subject-of", ".formula", "pre"].map(text)]);
          }
          return seen;
        }"""
    )
    assert len(opened) > 60
    for number, marked, subject, _, sql in opened:
        assert subject, number
        assert size(marked) == pytest.approx(size(number), rel=0.02), number
        assert "SELECT" in sql, number
    for number, _, _, formula, _ in opened:
        if quotient := re.fullmatch(r"([\d,]+) ÷ ([\d,]+) = (.+%)", formula or ""):
            assert 100 * size(quotient[1]) / size(quotient[2]) == pytest.approx(size(quotient[3]), rel=0.01), number
    assert sum(bool(formula) for *_, formula, _ in opened) > 20


def test_a_cohorts_cell_opens_its_sum_and_a_chip_splits_the_cohorts(web, visit):
    page = visit(web)
    turn = ask(page, "Show retention by weekly cohort")
    cell = turn.locator("td.shade4 .figure").first
    cell.click()
    back, members, share = map(size, re.split("[÷=]", page.locator(".panel .formula").first.inner_text()))
    assert size(cell.inner_text()) == share == pytest.approx(100 * back / members, abs=0.05)
    press(edit(turn, "split"), "Device")
    expect(answered(page, 1).locator("tbody").first).to_contain_text("android")


def size(text):
    return float(re.sub(r"[^\d.-]", "", text))


def test_back_keeps_the_place_keys_scroll_and_a_turned_phone_stays_usable(web, visit):
    page = visit(web, "catalog", **PHONE)

    def place():
        return page.locator(".page").evaluate("page => page.scrollTop")

    link = page.locator("a.result").nth(15)
    link.wait_for()
    page.keyboard.press("PageDown")
    assert place() > 400
    link.scroll_into_view_if_needed()
    before = place()
    link.click()
    page.locator(".profile").wait_for()
    page.go_back()
    link.wait_for()
    assert place() == before

    press(page, "Menu")
    page.set_viewport_size({"width": 900, "height": 400})
    expect(page.locator("main")).to_have_js_property("inert", False)


def test_what_was_saved_is_a_click_away_and_can_be_retracted_and_restored(web, visit):
    page = visit(web, "memory")
    press(page, "Add a correction or note")
    page.get_by_label("What to remember").fill("-5% is usual in June")
    press(page, "Save")
    page.locator(".toast a").click()
    entry = page.locator(".entry", has_text="-5% is usual in June")
    expect(entry).to_have_class(re.compile("sought"))
    entry.hover()
    press(entry, "Retract")
    press(page.locator("dialog"), "Retract")
    expect(entry.locator("s")).to_be_visible()
    press(entry, "Restore")
    expect(entry.locator("s")).to_have_count(0)
