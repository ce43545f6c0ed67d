"""The page in Chromium. Any console error, dialog or request to another origin fails the test."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 60_000
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def chromium():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium", args=["--disable-gpu"])


@pytest.fixture
def visit(chromium):
    """Open a server's page. `allowed` is a pattern for the console errors that the test provokes."""
    faults, contexts = [], []

    def open_page(server, view="chat", allowed="^$", token=None, **options):
        # With no graphics card, a spinner takes as much of the processor as the answer that it waits for.
        context = chromium.new_context(**{"locale": "en", "reduced_motion": "reduce"} | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE)
        own = (f"{server.url}/", f"blob:{server.url}/")
        context.on("request", lambda each: each.url.startswith(own) or faults.append(each.url))
        context.on("console", lambda each: re.search(allowed, each.text) or faults.append(each.text))
        context.on("weberror", lambda each: faults.append(each.error))
        context.on("dialog", lambda each: (faults.append(each.message), each.dismiss()))
        page = context.new_page()
        page.goto(f"{server.url}/?token={token or server.token}#/{view}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def send(page, text):
    turns = page.locator(".turn").count()
    page.locator(".composer textarea").fill(text)
    page.keyboard.press("Enter")
    return page.locator(".turn").nth(turns)


def ask(page, text):
    turn = send(page, text)
    expect(turn.locator(".question")).to_have_text(text)
    expect(turn.locator("> .waiting")).to_have_count(0)
    return turn


def press(scope, name):
    scope.get_by_role("button", name=name).click()


def saved(page, scope, name):
    with page.expect_download() as download:
        press(scope, name)
    return download.value
