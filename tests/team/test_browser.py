"""Signing in, asking, giving feedback, sharing and signing out, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.browser

PATIENCE = 60_000


def sign_in(browser, address, name):
    context = browser.new_context(locale="en", reduced_motion="reduce")
    context.set_default_timeout(PATIENCE)
    # The provider's form would load its styles from the internet.
    context.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
    page = context.new_page()
    page.goto(address)
    page.locator(f"button[value={name}]").click()
    return page


def test_one_person_asks_and_shares_and_another_reads_it_and_signs_out(served):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or "chromium", args=["--disable-gpu"]
        )
        page = sign_in(browser, served.url, "editor")
        expect(page.locator("#account")).to_have_text("Editor", timeout=PATIENCE)
        page.goto(f"{served.url}/#/chat")
        page.locator(".composer textarea").fill("why is project A's CVR down?")
        page.keyboard.press("Enter")
        page.locator(".feedback").get_by_role("button", name="Right").click()
        expect(page.locator(".feedback button")).to_have_count(0, timeout=PATIENCE)
        assert len(list((served.root / "evals" / "feedback").iterdir())) == 1
        page.locator(".share").click()
        link = page.locator("dialog input").input_value()

        expect(sign_in(browser, link, "outsider").locator("h1")).to_contain_text("can't be opened", timeout=PATIENCE)
        reader = sign_in(browser, link, "viewer")
        expect(reader.locator(".turn")).to_contain_text("14.8%", timeout=PATIENCE)
        reader.locator("#account").click()
        reader.get_by_role("button", name="Sign out").click()
        expect(reader.locator("h1")).to_have_text("You are signed out", timeout=PATIENCE)
        assert reader.request.get(f"{served.url}/api/team/me").status == 401
