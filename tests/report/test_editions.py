"""What a report leads with, and what it leaves to the terminal and to the long edition."""

import re

import pytest
from pptx import Presentation
from pypdf import PdfReader

from kpi.analyses.reports import file_stem, write_report
from kpi.period import Period
from kpi.report.formats.markdown import with_charts_inside
from tests.report.reading import printed, text_of, written
from tests.report.samples import localized

HEADLINE, SUPPORT = "Organic iOS pulled the rate down.", ("It began on a Monday.", "No data is missing.")
ASSUMPTION = "Only rows where visit__channel = 'paid_search'. Change it with --where."


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("extension", [".html", ".md", ".pdf", ".docx", ".pptx", ".xlsx"])
def test_a_file_leads_with_the_headline_and_names_no_flag(tmp_path, extension):
    diagnosis = localized(headline=HEADLINE, support=SUPPORT, assumptions=(ASSUMPTION,))
    text = squeezed(text_of(written(diagnosis, tmp_path, extension)))
    places = [text.index(squeezed(part)) for part in (HEADLINE, *SUPPORT, diagnosis.next_steps[0])]
    assert places == sorted(places)
    assert squeezed("Only rows where channel = 'paid search'.") in text
    assert "--where" not in text


def test_the_terminal_and_json_keep_the_flag_and_the_whole_conclusion(tmp_path):
    diagnosis = localized(headline=HEADLINE, support=SUPPORT, assumptions=(ASSUMPTION,))
    shown = squeezed(printed(diagnosis, full=True))
    assert (
        shown.index(squeezed(HEADLINE))
        < shown.index(squeezed(ASSUMPTION))
        < shown.index(squeezed(diagnosis.conclusion))
    )
    assert ASSUMPTION in written(diagnosis, tmp_path, ".json").read_text(encoding="utf-8")


def test_a_pdf_is_short_unless_its_sql_is_asked_for(tmp_path):
    short = written(localized(), tmp_path, ".pdf")
    write_report(localized(), long := tmp_path / "long.pdf", sql=True)
    assert len(PdfReader(short).pages) <= 3
    assert ["from fct_visits" in text_of(each) for each in (short, long)] == [False, True]
    assert not re.search(r"\bq\d", text_of(short))


def test_a_word_file_has_sql_only_when_it_is_asked_for(tmp_path):
    write_report(localized(), long := tmp_path / "long.docx", sql=True)
    assert ["from fct_visits" in text_of(each) for each in (written(localized(), tmp_path, ".docx"), long)] == [
        False,
        True,
    ]


def test_a_slide_has_its_message_for_a_title(tmp_path):
    diagnosis = localized()
    titles = [slide.shapes.title.text for slide in Presentation(written(diagnosis, tmp_path, ".pptx")).slides]
    assert any(diagnosis.drivers[0].label in each and "of the change" in each for each in titles)
    assert not {"Trend", "Drivers", "Hypotheses"} & set(titles)


def test_long_lines_of_support_stay_on_the_cover(tmp_path):
    support = (*SUPPORT, "Close in time: " + "a long name for a release, " * 5)
    cover = Presentation(written(localized(headline=HEADLINE, support=support), tmp_path, ".pptx")).slides[0]
    assert all(any(line in shape.text for shape in cover.shapes) for line in support)


def test_markdown_can_carry_its_charts_and_a_flag_has_a_key(tmp_path):
    diagnosis = localized()
    text = with_charts_inside(written(diagnosis, tmp_path, ".md"))
    assert text.count("](data:image/svg+xml;base64,") == text.count("![") == len([*tmp_path.glob("*.svg")]) > 0
    assert diagnosis.events[0].text[:20] in (tmp_path / "report-chart-1.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("period", "days"),
    [("2026-02", "2026-02"), ("2026-03-09", "2026-03-09"), ("2026-01..2026-02", "2026-01-01-to-2026-02-28")],
)
def test_a_file_is_named_for_its_metric_and_period(period, days):
    request = localized().request.changed(metric="cvr", area=None, period=Period.parse(period))
    assert file_stem(localized(request=request)) == f"cvr-{days}"
