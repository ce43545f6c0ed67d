import pytest

from kpi.errors import InputError
from kpi.settings import Settings, load_settings

CLEAN = "country: JP\ntimezone: Asia/Tokyo\nweek_start: sunday\nlimits:\n  bytes_per_query: 5 GB\n"


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "kpi.yml").write_text(text, encoding="utf-8", newline="")
        return load_settings(tmp_path / "kpi.yml")

    return load


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "Country: jp\nTimezone: asia/tokyo\nWeek start: Sunday\nlanguage:\nLimits: {bytes-per-query: 5gb}",
    ],
)
def test_a_file_as_it_is_typed_reads_as_a_clean_one(load, typed):
    assert load(typed) == load(CLEAN) != Settings()


def test_norway_is_not_false(load):
    assert load("country: NO").country == "NO"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("contry: JP", "Did you mean country"),
        ("timezone: Tokyo", "Asia/Tokyo"),
        ("limits: {bytes_per_query: 20}", "give the unit"),
        ("version: 2", "newer kpi"),
        ("country: [JP", "not valid YAML"),
        ("country: 2024-13-45", "not valid YAML"),
        ("[" * 5000, "not valid YAML"),
        ("#" * 200_001, "limit"),
    ],
    ids=lambda each: each[:20],
)
def test_a_refusal_names_the_cause(load, text, words):
    with pytest.raises(InputError, match=words):
        load(text)
