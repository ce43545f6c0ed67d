import sys

import pytest

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.analyses.reports import write_report
from kpi.errors import InputError, KpiError
from kpi.report import FORMATS, Chart, Deck, Series, Slide, SlideTable, check_report_path, write_chart, write_deck
from tests.report.reading import text_of, written
from tests.report.samples import PERCENT, SAMPLES, localized, narrated

PAGES = [extension for extension in FORMATS if extension != ".json"]


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("extension", PAGES)
@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_format_tells_the_whole_story_conclusion_first(tmp_path, extension, language):
    diagnosis = localized(language)
    write_report(diagnosis, path := tmp_path / f"report{extension}", sql=True)
    text = squeezed(text_of(path))
    story = [
        diagnosis.conclusion,
        diagnosis.events[0].text,
        "display",
        diagnosis.hypotheses[0].finding,
        diagnosis.lineage[0].risks[0],
        diagnosis.assumptions[0],
        diagnosis.arithmetic[0],
        diagnosis.next_steps[0],
        "from fct_visits",
    ]
    places = [text.find(squeezed(part)) for part in story]
    assert -1 not in places
    assert places[0] == min(places)


@pytest.mark.parametrize("extension", PAGES)
@pytest.mark.parametrize("sample", SAMPLES[1:])
def test_awkward_diagnoses_keep_their_conclusion_and_every_driver(tmp_path, extension, sample):
    diagnosis = sample("ja")
    text = squeezed(text_of(written(diagnosis, tmp_path, extension)))
    assert all(squeezed(part) in text for part in (diagnosis.conclusion, *(each.label for each in diagnosis.drivers)))
    assert "None" not in text


@pytest.mark.parametrize("extension", PAGES)
def test_unverified_figures_are_called_out(tmp_path, extension):
    text = squeezed(text_of(written(narrated(), tmp_path, extension)))
    assert squeezed("check them before you quote them: ¥480,000") in text


def test_json_reads_back_as_the_same_diagnosis(tmp_path):
    assert Diagnosis.model_validate_json(text_of(written(localized("ja"), tmp_path, ".json"))) == localized("ja")


@pytest.mark.parametrize("extension", FORMATS)
def test_a_deck_can_be_written_in_any_format(tmp_path, extension):
    chart = Chart(kind="bar", x=("ios", "web"), series=(Series(name="cvr", values=(0.01, None), unit=PERCENT),))
    table = SlideTable(columns=("device", "cvr"), rows=(("tablet", 0.0312), ("short row",)), units={"cvr": PERCENT})
    slides = (Slide(title="By device", chart=chart, bullets=("iOS lags",)), Slide(title="Figures", table=table))
    write_deck(Deck(title="Weekly review", slides=slides), path := tmp_path / f"deck{extension}")
    assert all(words in text_of(path) for words in ("Weekly review", "By device", "iOS lags", "tablet"))


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<svg"), ("a.png", b"\x89PNG"), ("a.pptx", b"PK")])
def test_a_chart_is_written_by_its_extension(tmp_path, name, start):
    write_chart(Chart(x=("a", "b"), series=(Series(name="visits", values=(1, 2)),)), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize("extension", [".HTML", ".htm"])
def test_other_spellings_of_an_extension_and_new_folders_are_fine(tmp_path, extension):
    assert written(localized(), tmp_path / "new" / "週報", extension).read_text("utf-8").startswith("<!doctype html>")


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.doc", r"\.docx"), ("report", r"\.html"), ("folder.html", "is a folder"), ("file/a.html", "not a folder")],
)
def test_a_hopeless_path_is_refused_with_its_fix(tmp_path, name, message):
    (tmp_path / "folder.html").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=message):
        check_report_path(tmp_path / name)


def test_without_the_office_extra_the_message_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    check_report_path(tmp_path / "a.html")
    with pytest.raises(InputError, match=r"pip install 'kpi-agent\[office\]'"):
        check_report_path(tmp_path / "a.pdf")


@pytest.mark.parametrize("extension", FORMATS)
def test_a_full_disk_leaves_the_earlier_report_as_it_was(tmp_path, monkeypatch, extension):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (earlier := tmp_path / f"report{extension}").write_text("earlier")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(KpiError, match="No space left"):
        written(localized(), tmp_path, extension)
    assert (list(tmp_path.iterdir()), earlier.read_text()) == ([earlier], "earlier")


@pytest.mark.parametrize("extension", FORMATS)
def test_a_write_that_runs_out_of_room_midway_leaves_nothing(tmp_path, extension):
    resource = pytest.importorskip("resource")
    size = written(localized(), tmp_path, extension).stat().st_size
    (folder := tmp_path / "small").mkdir()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size // 2, limits[1]))
    try:
        with pytest.raises(KpiError, match=r"Can't write .*File too large"):
            written(localized(), folder, extension)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(folder.iterdir())
