import pytest

from kpi.assistant.claude.grounding import names_a_cause

WHY = "Why is CVR down?"


@pytest.mark.parametrize(
    ("question", "answer", "does"),
    [
        (WHY, "The landing page.", True),
        (WHY, "It was the landing page. The size of the effect is unknown.", True),
        (WHY, "The cause is not established, but it fell because the page changed.", True),
        (WHY, "CVR was lower. I couldn't find the cause.", False),
        (WHY, "There is no such metric. Try another name.", False),
        (WHY, "Which product do you mean?", False),
        ("What was CVR?", "It fell because of the release.", True),
        ("What's going on with CVR?", "The release broke the page, so CVR dropped.", True),
        ("What was CVR?", "I used cvr because it is the default. It is lower so far.", False),
        ("Why did the build fail?", "Because a test failed.", False),
        ("CVRが下がった理由は?", "リリースが原因です。", True),
        ("CVRが下がった理由は?", "断定はできませんが、リリースが原因です。", True),
        ("CVRが下がった理由は?", "調べましたが、原因は特定できませんでした。", False),
    ],
)
def test_whether_an_answer_names_a_cause(question, answer, does):
    assert names_a_cause(question, answer) is does
