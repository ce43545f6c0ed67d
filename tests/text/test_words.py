import pytest

from kpi.text.synonyms import same_terms
from kpi.text.words import is_typo, stem, words


@pytest.mark.parametrize("typed", ["revnue", "revenuee", "revanue", "reveune", "revenu"])
def test_one_slip_is_a_typo(typed):
    assert is_typo(typed, "revenue")


@pytest.mark.parametrize(
    ("typed", "name"),
    [("revenue", "revenue"), ("devenue", "revenue"), ("rvnue", "revenue"), ("cpc", "cpa"), ("week1", "week12")],
)
def test_another_word_or_number_is_no_typo(typed, name):
    assert not is_typo(typed, name)


def test_naming_is_stricter_than_finding():
    assert stem("conversations") == stem("conversion")
    assert words("Conversations") != words("conversion") == words("ＣＯＮＶＥＲＳＩＯＮＳ")


def test_no_synonym_is_empty_or_in_capitals():
    names = [name for term, others in same_terms().items() for name in (term, *others)]
    assert [name for name in names if not name or name != name.lower()] == []
