import subprocess
import sys

import pytest
from rich.cells import cell_len

from tests.projects import ROOT
from tests.report.reading import printed
from tests.report.samples import SAMPLES, crowded, localized


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("width", [40, 80])
def test_it_fits_the_window_without_cutting_a_figure(sample, language, width):
    diagnosis = sample(language)
    shown = printed(diagnosis, width)
    assert max(map(cell_len, shown.splitlines())) <= width
    assert "…" not in shown
    assert all(diagnosis.unit.value(driver.actual) in shown for driver in diagnosis.drivers)


def test_it_shows_the_conclusion_a_trend_and_the_drivers_but_no_sql():
    lines = [" ".join(line.split()) for line in printed(localized()).splitlines()]
    assert lines[2].startswith("Conversion rate fell to 3.12%")
    assert "organic × ios [q2] rate 4.25% 1.42% -0.62 pp 78%" in lines
    assert "1 ▲" in lines
    assert not any("select" in line for line in lines)


def test_the_trend_ends_below_its_band_after_a_drop():
    lines = printed(localized()).splitlines()
    chart = lines[lines.index("Trend") + 1 :][:6]
    assert chart[0].endswith("░")
    assert "\u2800" < chart[-1][-1] <= "\u28ff"


@pytest.mark.parametrize("width", range(40, 60))
def test_no_japanese_line_starts_with_punctuation(width):
    assert not [line for line in printed(localized("ja"), width).splitlines() if line.strip().startswith(("、", "。"))]


def test_colour_follows_the_good_direction():
    red = "\x1b[31m+¥9,000,000"
    assert red in printed(crowded(), force_terminal=True, color_system="standard", no_color=False)


def test_printing_loads_nothing_heavy():
    script = (
        "import sys; from tests.report.samples import localized; from kpi.report import print_diagnosis;"
        "print_diagnosis(localized());"
        "sys.exit(sys.modules.keys() & {'jinja2', 'markdown_it', 'numpy', 'typst', 'pptx', 'xlsxwriter'} or 0)"
    )
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", script], capture_output=True, cwd=ROOT)
    assert (done.returncode, done.stderr) == (0, b"")
