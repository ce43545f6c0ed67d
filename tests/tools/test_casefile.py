"""Which figures a recorded result supports."""

import pytest

from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Output

ROWS = ((0.148097, 0.171166), (5_505_850, 6_950_450), (8_771, 9_288), (123_456_789, -0.0231))


def unverified(text):
    casefile = Casefile()
    casefile.file("query_metrics", {}, Output(columns=("now", "before"), rows=ROWS, basis="measured"))
    casefile.file("calculate", {}, Output(text="0.92 - 0.5 = 0.42"))
    return [each.figure.text for each in casefile.check(text) if each.status == "unverified"]


@pytest.mark.parametrize(
    "text",
    [
        "CVR was 14.8% against 17.1% (−2.3 pp), or 15%, or 0.148, or fifteen percent.",
        "It ran at 14.8–17.1%, from 14.8 to 17.1%, a gap of 0.42 pp.",
        "¥5.5M against ¥6.95 million, on 8.8k visits or about 9,000.",
        "売上は約550万円、前週は695万円、累計1.2億円（1億2346万円）、CVRは１４．８％。",
        "(8,771 - 9,288) / 9,288 = -5.6%, a fall of 5.6%",
        "(8,771 / 9,288 - 1) × 100 = −5.6%",
        "In 2026-03-09..2026-03-15, Mar 9–15, 2026, 2–8 March, 03-15, 3/9, week 11 and Q1 2026, at 9am.",
        "２０２６年３月９日〜１５日、3月第2週",
        "v4.4.0 (#1802) over 12 weeks and 90 days [e1.q3]\n1. First\n2. Second",
    ],
)
def test_supported(text):
    assert unverified(text) == []


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("14% or 14.9% or 0.148%", ["14%", "14.9%", "0.148%"]),
        ("It rose +2.3 pp", ["+2.3 pp"]),
        ("9,000 visits and ¥5,000,000", ["9,000", "¥5,000,000"]),
        ("9,288 - 8,771 = 600", ["600"]),
        ("9,999 - 8,771 = 1,228", ["9,999", "1,228"]),
        ("| a | 14.8% | 99.9% |\n`31.5%`", ["99.9%", "31.5%"]),
        ("Four thousand visits, or twenty-five percent", ["Four thousand", "twenty-five percent"]),
        ("三割減の五千件、55万円、12億円", ["三割", "五千", "55万円", "12億円"]),
    ],
)
def test_unsupported(text, figures):
    assert unverified(text) == figures
