import shutil
from urllib.parse import unquote

import pytest

from kpi.analyses.reports import render_markdown, write_report
from tests.report.reading import page_of, written
from tests.report.samples import crowded, localized, saying


def test_html_is_one_file_whose_citations_lead_to_folded_sql(tmp_path):
    page = page_of(written(localized(), tmp_path, ".html"))
    assert len(list(tmp_path.iterdir())) == 1
    assert not page.xpath("//@src | //link | //script | //details[@open]")
    cited = {address[1:] for address in page.xpath("//a[@class='evidence']/@href")}
    assert cited == set(page.xpath("//details/div[pre]/@id")) == {"q1", "q2"}
    assert page.xpath("//a[text()='github']/@href") == [localized().events[0].url]


def test_markdown_has_its_charts_beside_it(tmp_path):
    write_report(localized(), path := tmp_path / "週報 (3月).md")
    pictures = [tmp_path / unquote(source) for source in page_of(path).xpath("//img/@src")]
    assert [picture.read_text("utf-8")[:4] for picture in pictures] == ["<svg", "<svg"]


def test_markdown_for_a_chat_has_neither_pictures_nor_sql():
    text = render_markdown(localized())
    assert "| organic × ios" in text
    assert "![" not in text
    assert "select" not in text


def test_a_bare_address_is_not_left_for_github_to_link():
    text = render_markdown(saying("see https://a.example or www.a.example").model_copy(update={"alternatives": ()}))
    assert "https://" not in text
    assert "www.a" not in text


@pytest.mark.browser
def test_in_a_browser(tmp_path):
    from playwright.sync_api import expect, sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        happened = []
        for event in ("request", "console", "dialog"):
            page.on(event, lambda what: happened.append(getattr(what, "url", what)))
        address = written(localized(facts=("<script>alert(1)</script>",)), tmp_path, ".html").as_uri()
        page.goto(address)
        assert happened == [address]

        tooltip = page.get_by_text("Mon, Jan 19, 2026").first
        expect(tooltip).to_be_hidden()
        page.locator(".target").first.hover()
        expect(tooltip).to_be_visible()

        expect(page.locator("#q2")).to_be_hidden()
        page.get_by_role("link", name="q2").first.click()
        expect(page.locator("#q2")).to_be_visible()

        page.emulate_media(color_scheme="dark")
        expect(page.locator("body")).not_to_have_css("background-color", "rgb(255, 255, 255)")
        page.emulate_media(color_scheme="dark", media="print")
        expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")

        page.emulate_media(media="screen")
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.locator("figure:visible").count() == 2
        assert page.evaluate("[...document.querySelectorAll('section > *')].every(it => it.scrollWidth <= 360 - 32)")
        page.goto(written(crowded("ja"), tmp_path, ".html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
