import random
from datetime import date

import pytest

from kpi.errors import InputError
from kpi.evaluation.cases import MAX_CHARACTERS, load_cases
from kpi.period import Period
from tests.projects import ROOT

CLEAN = "cases:\n  - metric: cvr\n    period: 2026-03-09..2026-03-15\n    verdict: data_issue\n    event: [tag]\n"


@pytest.fixture
def load(tmp_path):
    def read(text):
        (tmp_path / "cases.yml").write_bytes(text.encode())
        return [case for _, case in load_cases([tmp_path])]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.removeprefix("cases:\n"),
        "metric: cvr\nperiod: {from: 2026-03-09, to: 2026-03-15}\nverdict: data_issue\nevent: tag\nsegment:\n",
        "- {Metric: cvr, Period: 2026/3/9 to 2026/3/15, Verdict: Data issue, Event: tag}",
    ],
)
def test_a_case_may_be_typed_in_several_ways(load, text):
    (case,) = load(text)
    assert [case] == load(CLEAN)
    assert (case.period, case.verdict, case.event) == (Period.parse("2026-03-09..2026-03-15"), "data_issue", ("tag",))


def test_values_stay_as_they_were_typed(load):
    (case,) = load("- {metric: cvr, segment: {country: NO, store: 007}, event: none}")
    assert (case.segment, case.event) == (({"country": "NO", "store": "007"},), ())


def test_a_files_settings_hold_unless_the_case_has_its_own(load):
    first, second = load(f"as_of: 2026-03-15\n{CLEAN}  - {{question: why, asks: yes, as_of: 2025-01-31}}")
    assert (first.as_of, second.as_of) == (date(2026, 3, 15), date(2025, 1, 31))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no cases"),
        (CLEAN.replace("verdict", "verdcit"), "case 1 .* Did you mean verdict"),
        (CLEAN.replace("data_issue", "broken"), "verdict: .*localized"),
        (CLEAN.replace("2026-03-09..2026-03-15", "3/9/2026"), "year first"),
        (CLEAN.replace("    period", "\tperiod"), "line 3.* not tabs"),
        (CLEAN + "    verdict: seasonal", "duplicate key"),
        ("- question: cvr: why is it down", "Quote text"),
        ("- question: why is CVR down?", "nothing would be scored"),
        ("- {question: why, asks: true, metric: cvr}", "leave out the metric"),
        ("- {metric: revenue, figures: [12,300]}", "halves of one number"),
        ("%YAML 1.3\n---\ncases: []", "not valid YAML"),
        ('- question: "\\U99999999"', "not valid YAML"),
        ("? [{a: b}]", "not valid YAML"),
        ("version: 2\nsuites: []", "newer kpi"),
        pytest.param("[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * (MAX_CHARACTERS + 1), "the limit", id="long"),
    ],
)
def test_a_fault_is_named(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_only_input_errors_escape(load):
    chance, outcomes = random.Random(3), set()
    pieces = [*'[]{}"|~\t\n\0٣', "&a ", "*a", "!x ", "? ", "- ", ": ", "---\n", "<<: ", "nan", "by: ", "filter: "]
    for _ in range(300):
        text = CLEAN
        for piece in chance.choices(pieces, k=2):
            at = chance.randrange(len(text))
            text = text[:at] + piece + text[at + chance.randrange(3) :]
        try:
            outcomes.add(bool(load(text)))
        except InputError:
            outcomes.add(False)
    assert outcomes == {True, False}


def test_the_demo_has_forty_different_questions_in_each_language():
    questions = {case.question for _, case in load_cases([ROOT / "evals"]) if case.question}
    english = {each for each in questions if each.isascii()}
    assert min(len(english), len(questions - english)) >= 40
