"""Text from data, collectors and models is shown as it is written, and does nothing."""

import zipfile
from io import BytesIO

import pytest
from lxml import etree, html
from pypdf import PdfReader

from kpi.report import Deck, Slide, SlideTable, chart_from_rows, chart_svg, write_chart, write_deck
from tests.report.reading import answer_html, cells_of, page_of, parts_of, printed, text_of, written
from tests.report.samples import saying

TEXTS = [
    "<script>alert(1)</script>",
    "=1+1",
    "![x](https://pictures.example/a.png) [y](javascript:alert(1))",
    '"><img src=x onerror=alert(1)> **b** `c` | d </details> &amp;',
    "<r><t>a</t><b></r>",
    '#read("notes.txt") $x$ {{ 7*7 }} [bold]a[/bold] {=SUM(A1)}',
]
each_text = pytest.mark.parametrize("text", TEXTS)


def squeezed(text):
    return "".join(text.split())


def assert_nothing_acts(page):
    assert not page.xpath("//script | //iframe | //object | //link | //@*[starts-with(name(), 'on')]")
    assert all(address.startswith(("#", "report-chart-")) for address in page.xpath("//@href | //@src"))


@each_text
@pytest.mark.parametrize("extension", [".html", ".md"])
def test_pages(tmp_path, text, extension):
    page = page_of(written(saying(text), tmp_path, extension))
    assert_nothing_acts(page)
    for picture in page.xpath("//img/@src"):
        assert_nothing_acts(etree.parse(tmp_path / picture))
    assert text in [cell.text_content().split(" — ")[0] for cell in page.xpath("//td")]


@pytest.mark.parametrize(
    "text", ["# Title", "- item", "1. one", "---", "> quote", "a\n\n# b", "```\n<b>", "__a__ ~~b~~", "_a__b_"]
)
def test_text_cannot_change_the_structure_of_markdown(tmp_path, text):
    def structure(words):
        diagnosis = saying(words).model_copy(update={"narrative": ""})
        return [element.tag for element in page_of(written(diagnosis, tmp_path, ".md")).iter() if element.tag != "code"]

    assert structure(text) == structure("plain")


@each_text
def test_workbooks_hold_no_formula(tmp_path, text):
    cells = cells_of(written(saying(text), tmp_path, ".xlsx"))
    assert not [cell for cell in cells if cell.data_type == "f" or (cell.hyperlink and cell.hyperlink.target)]
    assert text in [str(cell.value).strip() for cell in cells]


@each_text
@pytest.mark.parametrize("kind", ["bar", "waterfall"])
def test_nor_do_the_workbooks_behind_a_slides_charts(tmp_path, text, kind):
    write_chart(chart_from_rows([text, f"{text} "], [(text, 1)], kind=kind, title=text), tmp_path / "chart.pptx")
    (workbook,) = parts_of(tmp_path / "chart.pptx", "ppt/embeddings/")
    assert {cell.data_type for cell in cells_of(BytesIO(workbook))} == {"s", "n"}


@each_text
@pytest.mark.parametrize("extension", [".docx", ".pptx", ".xlsx"])
def test_office_files_are_well_formed_and_reach_for_nothing_outside(tmp_path, text, extension):
    path = written(saying(text), tmp_path, extension)
    with zipfile.ZipFile(path) as archive:
        parts = [etree.fromstring(archive.read(name)) for name in archive.namelist() if name.endswith(("xml", "rels"))]
    assert not [part for part in parts if part.xpath("//*[@TargetMode='External']")]
    assert text in text_of(path)


@each_text
def test_decks(tmp_path, text):
    chart = chart_from_rows(["x", text], [(text, 1)], title=text)
    slide = Slide(title=text, bullets=(text,), chart=chart, table=SlideTable(columns=(text,), rows=((text,),)))
    for name in ("deck.html", "deck.pptx"):
        write_deck(Deck(title=text, slides=(slide,)), tmp_path / name)
        assert text_of(tmp_path / name).count(text) >= 5
    assert_nothing_acts(page_of(tmp_path / "deck.html"))


@each_text
def test_pdf(tmp_path, text):
    path = written(saying(text), tmp_path, ".pdf")
    assert squeezed(text) in squeezed(text_of(path))
    links = [each.get_object() for page in PdfReader(path).pages for each in page.get("/Annots", [])]
    assert not [link for link in links if "/URI" in link.get("/A", {})]


@each_text
@pytest.mark.parametrize("full", [False, True])
def test_terminal(text, full):
    assert f"• {text}" in printed(saying(text), full=full)


def test_escape_codes_never_reach_a_terminal():
    shown = printed(saying("a\x1b]0;title\x07\x1b[2J\x9b2J\u202eb"), force_terminal=True, color_system=None)
    assert not set(shown) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize("extension", [".docx", ".pptx", ".xlsx", ".pdf", ".html"])
def test_control_characters_do_not_break_a_file(tmp_path, extension):
    assert "abc" in text_of(written(saying("a\x00b\x0bc"), tmp_path, extension))


@each_text
def test_answers_and_charts_for_the_web_page(text):
    assert_nothing_acts(html.fromstring(f"<div>{answer_html(text)}</div>"))
    picture = etree.fromstring(chart_svg(chart_from_rows(["x", text], [(text, 1)], title=text)))
    assert_nothing_acts(picture)
    assert picture.get("aria-label") == text
