from datetime import datetime
from io import BytesIO
from typing import get_args
from zipfile import ZipFile

import docx
import openpyxl
import pytest
from pptx import Presentation
from pypdf import PdfReader

from kpi.report import ChartKind, chart_from_rows, write_chart, write_document
from kpi.report.charts.editable import editable
from kpi.report.document import Bullets, Cell, Document, Section, Span
from tests.report.reading import cells_of, parts_of, written
from tests.report.samples import crowded, localized, narrated


def charts_of(path):
    return [shape.chart for slide in Presentation(path).slides for shape in slide.shapes if shape.has_chart]


def test_a_count_goes_on_past_sub_items_on_a_slide(tmp_path):
    items = tuple(Cell((Span(text),), depth=depth) for text, depth in (("a", 0), ("under", 1), ("b", 0)))
    section = Section(Span("Points"), (Bullets(items, start=1),))
    write_document(Document("en", localized(), Span("Deck"), sections=(section,)), path := tmp_path / "deck.pptx")
    slide = Presentation(path).slides[-1]
    starts = [shape._element.xpath(".//a:buAutoNum/@startAt") for shape in slide.shapes]
    assert list(filter(None, starts)) == [["1"], ["2"]]


def test_each_excel_chart_has_a_title(tmp_path):
    with ZipFile(written(localized(), tmp_path, ".xlsx")) as book:
        charts = [book.read(name) for name in book.namelist() if name.startswith("xl/charts/chart")]
    assert [b"<c:title>" in each for each in charts] == [True, True]


def test_slides_have_native_charts_with_their_data_inside(tmp_path):
    diagnosis = localized()
    trend, waterfall = charts_of(written(diagnosis, tmp_path, ".pptx"))
    band, lines = trend.plots
    actual = [point.actual for point in diagnosis.series]
    assert lines.series[0].values == pytest.approx(actual)
    highs = [sum(pair) for pair in zip(*(series.values for series in band.series), strict=True)]
    assert highs == pytest.approx([point.high for point in diagnosis.series])
    sheet = openpyxl.load_workbook(BytesIO(trend.part.chart_workbook.xlsx_part.blob)).active
    assert [cell.value for cell in sheet["D"]] == ["Actual", *map(pytest.approx, actual)]
    assert list(waterfall.plots[0].categories)[-1].split() == ["Total", "change", "-0.79", "pp"]


@pytest.mark.parametrize("kind", get_args(ChartKind))
def test_every_kind_of_chart_is_editable_in_powerpoint_and_excel(tmp_path, kind):
    chart = chart_from_rows(["hour", "visits"], [(9, 5), (10, 7)], kind=kind)
    write_chart(chart, tmp_path / "chart.pptx")
    write_chart(chart, tmp_path / "chart.xlsx")
    (drawn,) = charts_of(tmp_path / "chart.pptx")
    assert (5, 7) in [tuple(series.values)[:2] for series in drawn.plots[0].series]
    assert len(parts_of(tmp_path / "chart.xlsx", "xl/charts/")) == 1


def test_a_waterfall_step_across_zero_is_drawn_on_both_sides():
    plan = editable(chart_from_rows(["step", "size"], [("a", 2), ("b", -5), ("c", 1)], kind="waterfall"))
    assert [layer.values for layer in plan.layers] == [(0, 0, -2, 0), (2, 2, 0, 0), (0, -3, -1, -2)]


def test_the_cells_behind_a_rates_waterfall_are_in_points(tmp_path):
    total = openpyxl.load_workbook(written(localized(), tmp_path, ".xlsx"))["Drivers"]["D"][-1]
    assert (total.value, total.number_format) == (pytest.approx(-0.79), '#,##0.00" pp"')


@pytest.mark.parametrize("diagnosis", [crowded("ja"), narrated()])
def test_nothing_runs_off_a_slide(tmp_path, diagnosis):
    deck = Presentation(written(diagnosis, tmp_path, ".pptx"))
    shapes = [shape for slide in deck.slides for shape in slide.shapes]
    assert max(shape.top + shape.height for shape in shapes) <= deck.slide_height
    assert all(slide.shapes.title.text for slide in deck.slides)


def test_a_numbered_list_counts_on_across_slides(tmp_path):
    slides = Presentation(written(crowded("ja"), tmp_path, ".pptx")).slides
    starts = [
        slide._element.xpath(".//a:buAutoNum/@startAt") for slide in slides if "出来事" in slide.shapes.title.text
    ]
    first, second, *_ = starts
    assert (set(first), set(second)) == ({"1"}, {str(len(first) + 1)})


def test_a_workbook_holds_real_numbers_in_their_units(tmp_path):
    cells = cells_of(written(localized(), tmp_path, ".xlsx"))
    numbers = {
        (round(cell.value, 6), cell.number_format.split(";")[0]) for cell in cells if type(cell.value) in (int, float)
    }
    assert {(0.0312, "#,##0.00%"), (-0.79, '+#,##0.00" pp"'), (1_240_500, '"¥"#,##0'), (0.785, "#,##0%")} <= numbers


def test_each_query_has_a_sheet_with_its_rows_and_sql(tmp_path):
    diagnosis = localized()
    book = openpyxl.load_workbook(written(diagnosis, tmp_path, ".xlsx"))
    assert book.sheetnames == ["Summary", "Trend", "Drivers", "q1", "q2"]
    assert [row[:2] for row in book["q2"].values][:3] == [("visit__channel", "visits"), ("organic", 31000), (None, 12)]
    assert [cell.value for cell in book["q1"][21][:2]] == [
        datetime(2026, 2, 7),
        pytest.approx(diagnosis.queries[0].rows[19][1]),
    ]
    beside = [cell.value for cell in book["q1"]["D"]]
    assert {"The first 20 of 56 rows.", "where visits > 0"} <= set(beside)


def test_a_query_whose_rows_were_not_kept_says_so_and_has_its_sql_in_sight(tmp_path):
    query = localized().queries[0].model_copy(update={"rows": ()})
    sheet = openpyxl.load_workbook(written(localized(queries=(query,)), tmp_path, ".xlsx"))["q1"]
    assert {"Its rows were not kept. Run the SQL to see them.", "where visits > 0"} <= {
        cell.value for cell in sheet["A"]
    }


def test_word_names_a_japanese_font_and_has_real_headings_and_both_charts(tmp_path):
    document = docx.Document(written(localized("ja"), tmp_path, ".docx"))
    for style in {paragraph.style.name for paragraph in document.paragraphs}:
        assert document.styles[style].element.xpath("w:rPr/w:rFonts/@w:eastAsia") == ["Yu Gothic"]
    assert "推移" in [paragraph.text for paragraph in document.paragraphs if paragraph.style.name == "Heading 1"]
    assert len(document.inline_shapes) == 2


def test_a_pdf_carries_its_japanese_font(tmp_path):
    fonts = PdfReader(written(localized("ja"), tmp_path, ".pdf")).pages[0]["/Resources"]["/Font"].values()
    descriptors = [font["/DescendantFonts"][0]["/FontDescriptor"] for font in fonts]
    assert descriptors
    assert all("NotoSansCJKjp" in each["/FontName"] and "/FontFile3" in each for each in descriptors)
