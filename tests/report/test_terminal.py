import re
import subprocess
import sys

import pytest
from rich.cells import cell_len

from kpi.analyses.diagnosis.result import Hypothesis
from kpi.language import Phrases
from tests.projects import ROOT
from tests.report.reading import printed
from tests.report.samples import SAMPLES, crowded, localized


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("width", [40, 80])
@pytest.mark.parametrize("full", [False, True])
def test_it_fits_the_window_without_cutting_a_figure(sample, language, width, full):
    diagnosis = sample(language)
    shown = printed(diagnosis, width, full)
    assert max(map(cell_len, shown.splitlines())) <= width
    assert not re.search(r"\d…|…\d", shown)
    assert all(diagnosis.unit.value(driver.actual) in shown for driver in diagnosis.drivers)


def test_it_shows_the_conclusion_a_trend_and_the_drivers_but_no_sql():
    lines = [" ".join(line.split()) for line in printed(localized()).splitlines()]
    assert lines[0] == "Conversion rate · Mar 9–15, 2026 · Localized change"
    assert [at for at, line in enumerate(lines) if line.startswith("Conversion rate fell to 3.12%")] == [2]
    assert "organic × ios rate 4.25% 1.42% -0.62 pp 78%" in lines
    assert "1 ▲" in lines
    assert not any("select" in line for line in lines)


def test_findings_and_checks_wait_for_the_full_answer():
    brief, full = (printed(localized(), 100, full) for full in (False, True))
    assert "✗ Ruled out: Rows are missing, late or doubled" in brief
    for detail in ("Every day has its usual number of rows.", "Sanity check", "raw.orders", "The metric by day"):
        assert (detail in brief, detail in full) == (False, True)


@pytest.mark.parametrize(
    ("assumption", "shown"),
    [
        ("Days are in UTC. Change it with timezone in kpi.yml.", "Days are in UTC."),
        ("It would be 1.5%. Choose that with --baseline 2013-02-01..2013-02-02.", "It would be 1.5%."),
        ("祝日は JP です。kpi.yml の country で変更できます。", "祝日は JP です。"),
        ("The days of --period were used.", "The days of --period were used."),
        ("The days of --period were used. One is partial.", "The days of --period were used. One is partial."),
    ],
)
def test_an_assumption_in_brief_loses_only_the_way_to_change_it(assumption, shown):
    assert f"Assumptions\n  {shown}\n" in printed(localized(assumptions=(assumption,)))


def test_the_trend_ends_below_its_band_after_a_drop():
    lines = printed(localized()).splitlines()
    chart = [line for line in lines if "┤" in line]
    assert chart[0].endswith("░")
    assert "\u2800" < chart[-1][-1] <= "\u28ff"


def test_an_old_freak_day_does_not_flatten_the_trend():
    first, *later = localized().series
    freak = localized(series=(first.model_copy(update={"actual": 0.0}), *later))
    assert re.findall(r"(\S+) ┤", printed(freak))[1] == "≤" + re.findall(r"(\S+) ┤", printed(localized()))[1]


def test_what_was_ruled_out_is_named_and_not_stated():
    statement = Phrases("kpi.analyses.diagnosis", "en")("missing_rows.statement")
    for status, line in {"rejected": "Ruled out: missing rows", "supported": f"Supported: {statement}"}.items():
        hypothesis = Hypothesis(kind="missing_rows", statement=statement, status=status, finding="")
        assert line in printed(localized(hypotheses=(hypothesis,)))


@pytest.mark.parametrize("width", range(40, 60))
def test_a_line_never_ends_in_an_opening_quote_or_inside_a_date(width):
    shown = printed(
        localized(conclusion="Visits rose, and the timing fits “患者数が急増” (Jan 23), as on 1月26日."), width
    )
    assert all(whole in shown for whole in ("“患", "増”", "(Jan 23),", "1月26日"))


@pytest.mark.parametrize("width", range(40, 60))
def test_no_japanese_line_starts_with_punctuation(width):
    assert not [line for line in printed(localized("ja"), width).splitlines() if line.strip().startswith(("、", "。"))]


def test_colour_follows_the_good_direction():
    red = "\x1b[31m+¥9,000,000"
    assert red in printed(crowded(), force_terminal=True, color_system="standard", no_color=False)


def test_printing_loads_nothing_heavy():
    script = (
        "import sys; from tests.report.samples import localized; from kpi.analyses.reports import print_report;"
        "print_report(localized());"
        "sys.exit(sys.modules.keys() & {'jinja2', 'markdown_it', 'numpy', 'typst', 'pptx', 'xlsxwriter'} or 0)"
    )
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", script], capture_output=True, cwd=ROOT)
    assert (done.returncode, done.stderr) == (0, b"")
