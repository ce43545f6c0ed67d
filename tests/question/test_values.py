import duckdb
import pytest
import sqlglot

from kpi.errors import UnclearError
from kpi.metrics import Dimension
from kpi.question.conditions import value_filter
from kpi.question.cues import claim_cues
from kpi.question.dimensions import name_dimensions
from kpi.question.sentence import Sentence
from kpi.question.values import DIMENSIONS_AT_ONCE, MAX_VALUES, ValueFinder
from kpi.request import Filter

VALUES = {
    "flight__origin": {"JFK": 900, "LGA": 800},
    "flight__dest": {"JFK": 700, "LGA": 1, "São Paulo": 5},
    "flight__tailnum": {f"N{number}X": 1 for number in range(2000)},
    "flight__is_new": {True: 5, False: 7},
    "flight__carrier": {"US": 4, "AA": 5},
    "airline__name": {"Delta Air Lines Inc.": 5, "American Airlines": 4, "American Eagle": 3},
}


def filters(text, values=VALUES, looked_up=None):
    def fetch(dimension, like):
        (looked_up if looked_up is not None else []).append(dimension.name)
        rows = values[dimension.name].items()
        return [row for row in rows if (like or "").lower() in str(row[0]).lower()][:MAX_VALUES]

    dimensions = [Dimension(name, name.rpartition("__")[2]) for name in values]
    sentence = Sentence(text)
    claim_cues(sentence)
    finder = ValueFinder(sentence, name_dimensions(sentence, dimensions, {}), fetch, lambda term: [term])
    finder.find(dimensions)
    finder.guess(sentence.phrases())
    return finder.filters()


@pytest.mark.parametrize(
    ("text", "dimension", "value"),
    [
        ("flights from JFK", "flight__origin", "JFK"),
        ("flights to JFK", "flight__dest", "JFK"),
        ("JFK発", "flight__origin", "JFK"),
        ("where destination = jfk", "flight__dest", "JFK"),
        ("at LGA", "flight__origin", "LGA"),
        ("at sao paulo", "flight__dest", "São Paulo"),
        ("for n1999x", "flight__tailnum", "N1999X"),
        ("for Delta", "airline__name", "Delta Air Lines Inc."),
        ("tell us about US", "flight__carrier", "US"),
        ("for new users", "flight__is_new", True),
    ],
)
def test_value(text, dimension, value):
    assert filters(text) == [Filter(dimension=dimension, values=(value,))]


@pytest.mark.parametrize("text", ["at JFK", "for American"])
def test_a_word_that_fits_two_values_is_asked_about(text):
    with pytest.raises(UnclearError) as raised:
        filters(text)
    assert len(raised.value.choices) == 2


def test_katakana_finds_an_english_value_by_its_sound():
    values = {"item__category": {"drink": 5, "goods": 4}}
    assert filters("ドリンクの", values) == [Filter(dimension="item__category", values=("drink",))]
    assert filters("ドレスの", values) == []


def test_every_dimension_is_searched_but_only_until_the_word_is_found():
    values = {f"order__field{number}": {f"value{number}": 1} for number in range(100)}
    assert filters("for value99", values) == [Filter(dimension="order__field99", values=("value99",))]
    for text, most in (("for value3", DIMENSIONS_AT_ONCE), ("for field99 value99", 1)):
        looked_up = []
        assert filters(text, values, looked_up)
        assert len(looked_up) == most


@pytest.mark.parametrize("value", ["O'Hare", "a\\", "x' OR 1=1 --", "{{ x }}", "日本"])
def test_a_value_stays_a_value(value):
    def matching(excluded):
        where = value_filter(Filter(dimension="place", values=(value,), excluded=excluded), "duckdb")
        return duckdb.execute(f"select place from (values (?), ('other'), (null)) t(place) where {where}", [value])

    assert matching(excluded=False).fetchall() == [(value,)]
    assert set(matching(excluded=True).fetchall()) == {("other",), (None,)}
    on_bigquery = value_filter(Filter(dimension="place", values=(value,)), "bigquery")
    assert sqlglot.parse_one(on_bigquery, "bigquery").expression.this == value
