import math
import re

import pytest

from tests.analyses.diagnosis.site import IN_WEEK

OPERATIONS = {
    "sum": lambda *values: sum(values),
    "difference": lambda first, second: first - second,
    "quotient": lambda first, second: first / second,
    "relative_change": lambda first, second: (first - second) / abs(second),
}


@pytest.fixture(scope="module", params=["en", "ja"])
def answer(site, request):
    site.fill(f"update raw_visits set paid = 0 where {IN_WEEK} and channel = 'ads' and chance(id, 9) < 0.7")
    return site.diagnose("cvr", language=request.param)


def test_every_percentage_of_the_conclusion_is_a_figure_that_knows_what_it_is(answer):
    figures = {each.id: each for each in answer.figures}
    stated = {each.start: figures[each.figure] for each in answer.sentences[answer.conclusion]}
    assert {each.start() for each in re.finditer(r"[-+]?[\d.]+%", answer.conclusion)} == stated.keys()
    about = {(each.metric, each.role, *each.segment.values()) for each in stated.values()}
    assert about >= {("cvr", "actual"), ("cvr", "expected"), ("cvr", "change"), ("cvr", "actual", "ads")}
    assert answer.figure("actual", segment={"visit__channel": "ads"}).value == answer.drivers[0].actual


def test_each_figure_stands_where_it_says_and_follows_from_its_operands(answer):
    figures = {each.id: each for each in answer.figures}
    for text, mentions in answer.sentences.items():
        assert all(text[each.start : each.end] == figures[each.figure].text for each in mentions)
    derived = [each for each in answer.figures if each.operation]
    assert len(derived) > 5
    for each in derived:
        assert math.isclose(
            each.value, OPERATIONS[each.operation](*(figures[name].value for name in each.operands)), abs_tol=1e-12
        )
    assert all(set() < set(each.queries) <= {query.id for query in answer.queries} for each in answer.figures)
