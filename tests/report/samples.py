"""Diagnoses as the investigators return them, from the ordinary to the awkward."""

import math
import random
from datetime import date, datetime, timedelta

from kpi.analyses.diagnosis.result import (
    Alternative,
    Diagnosis,
    DrillStep,
    Driver,
    EarlierFinding,
    Event,
    Hypothesis,
    LineageNode,
    Point,
    RelatedMetric,
    Step,
)
from kpi.period import Period
from kpi.request import Request
from kpi.result import Query
from kpi.units import Unit

WEEK = Period(date(2026, 3, 9), date(2026, 3, 15))
PERCENT, YEN = Unit("percent"), Unit("currency", "JPY")
SQL = "select metric_time__day, visits\nfrom (\n  select * from fct_visits\n) visits\nwhere visits > 0"


def days(level, drop, period=WEEK, before=49):
    noise = random.Random(1)
    points = []
    for day in Period(period.start - timedelta(before), period.end):
        expected = level * (1 + 0.05 * math.sin(day.weekday()))
        actual = expected * (1 + noise.gauss(0, 0.025) - drop * (day >= period.start))
        points.append(Point(day=day, actual=actual, expected=expected, low=expected * 0.93, high=expected * 1.07))
    return tuple(points)


def localized(language="en", **changes):
    def say(english, japanese):
        return japanese if language == "ja" else english

    organic = {"visit__channel": "organic"}
    ios = organic | {"visit__device": "ios"}
    release = Event(
        date=date(2026, 3, 7),
        text=say("New landing page for iOS", "iOS 向けの新しいランディングページを公開"),
        source="github",
        url="https://github.example/shop/pull/412",
        reason=say("2 days before the change, and it names iOS.", "変化の 2 日前で、iOS に言及しています。"),
    )
    fields = {
        "id": "20260316-cvr-4f2a",
        "created_at": datetime(2026, 3, 16, 9, 30),
        "language": language,
        "question": say("Why is the conversion rate down?", "コンバージョン率が下がったのはなぜ？"),
        "request": Request(metric="cvr", period=WEEK),
        "metric": "cvr",
        "label": say("Conversion rate", "コンバージョン率"),
        "unit": PERCENT,
        "good_direction": "up",
        "period": WEEK,
        "actual": 0.0312,
        "expected": 0.0391,
        "interval": (0.0378, 0.0404),
        "onset": WEEK.start,
        "verdict": "localized",
        "conclusion": say(
            "Conversion rate fell to 3.12% from an expected 3.91%, and organic visits on iOS explain 78% of the drop.",
            "コンバージョン率は期待値の 3.91% から 3.12% に低下し、その 78% は iOS の自然検索によるものです。",
        ),
        "facts": (
            say("Visits held steady, so fewer of them converted.", "訪問数は横ばいで、成約する割合が下がりました。"),
            say("The drop has lasted all seven days.", "低下は 7 日間続いています。"),
        ),
        "series": days(0.0391, 0.2),
        "drivers": (
            Driver(
                segment=ios,
                label="organic × ios",
                effect="rate",
                contribution=-0.0062,
                share=0.785,
                actual=0.0142,
                expected=0.0425,
                rate_part=-0.0061,
                mix_part=-0.0001,
                weight=0.215,
                expected_weight=0.22,
                path=(
                    DrillStep(segment=organic, label="organic", contribution=-0.0065, share=0.823),
                    DrillStep(segment=ios, label="organic × ios", contribution=-0.0062, share=0.785),
                ),
                evidence=("q2",),
            ),
            Driver(
                segment={"visit__channel": "display"},
                label="display",
                effect="mix",
                contribution=-0.0013,
                share=0.165,
                actual=0.0131,
                expected=0.0118,
                rate_part=0.0003,
                mix_part=-0.0016,
                weight=0.14,
                expected_weight=0.08,
                evidence=("q2",),
            ),
        ),
        "unexplained": -0.0004,
        "related": (
            RelatedMetric(
                metric="orders",
                label=say("Orders", "注文数"),
                unit=Unit(),
                role="input",
                actual=2184,
                expected=2710,
                moved=True,
                contribution=-0.0076,
                evidence=("q1",),
            ),
            RelatedMetric(
                metric="ad_cost",
                label=say("Ad cost", "広告費"),
                unit=YEN,
                role="companion",
                actual=1_240_500,
                expected=1_228_000,
                moved=False,
            ),
        ),
        "hypotheses": (
            Hypothesis(
                kind="data",
                statement=say("Rows are missing, late or doubled.", "行の欠損・遅延・重複がある。"),
                status="rejected",
                finding=say("Every day has its usual number of rows.", "どの日も行数は通常どおりです。"),
                evidence=("q1",),
            ),
            Hypothesis(
                kind="segment",
                statement=say("One segment moved.", "特定のセグメントが変化した。"),
                status="supported",
                finding=say("organic × ios fell from 4.25% to 1.42%.", "organic × ios が 4.25% から 1.42% に低下。"),
                evidence=("q2",),
            ),
            Hypothesis(
                kind="calendar",
                statement=say("The calendar did it.", "暦の影響である。"),
                status="untested",
                finding=say("No country is set.", "国が設定されていません。"),
            ),
        ),
        "events": (release,),
        "timeline": (Event(date=date(2026, 3, 5), text=say("Office move", "オフィス移転"), source="slack"), release),
        "earlier_findings": (
            EarlierFinding(id="m1", date=date(2025, 9, 2), text=say("A form broke on iOS.", "iOS でフォームが故障。")),
        ),
        "lineage": (
            LineageNode(
                name="raw.orders",
                resource_type="source",
                risks=(say("The loader can drop whole days.", "ローダーが 1 日分を取りこぼすことがあります。"),),
            ),
            LineageNode(name="fct_conversions", resource_type="model", parents=("raw.orders", "stg_visits")),
            LineageNode(name="cvr", resource_type="metric", parents=("fct_conversions",)),
        ),
        "assumptions": (say("Weeks start on Monday, and days are in UTC.", "週は月曜始まり、日付は UTC です。"),),
        "alternatives": (
            Alternative(
                assumption=say("Compared with the week before", "前週と比べた場合"),
                flags="--baseline 2026-03-02..2026-03-08",
                actual=0.0312,
                expected=0.0388,
            ),
        ),
        "arithmetic": ("2,184 / 70,000 = 3.12%",),
        "next_steps": (say("Try the new landing page on an iPhone.", "新しいページを iPhone で確認する。"),),
        "steps": (Step(name="sanity", status="done", notes=(say("No gaps.", "欠損なし。"),), evidence=("q1",)),),
        "evidence": ("q1",),
        "queries": (
            Query(
                id="q1",
                sql=SQL,
                purpose=say("The metric by day", "日別の指標"),
                columns=("metric_time__day", "cvr"),
                rows=tuple((str(point.day), point.actual) for point in days(0.0391, 0.2)[:20]),
                row_count=56,
                seconds=0.031,
            ),
            Query(
                id="q2",
                sql=SQL,
                purpose=say("The metric by segment", "セグメント別の指標"),
                columns=("visit__channel", "visits"),
                rows=(("organic", 31000), (None, 12)),
                row_count=2,
                bytes_billed=52_000_000,
            ),
        ),
    }
    return Diagnosis(**fields | changes)


def bare(language="en", **changes):
    """Nothing but what a diagnosis must have, and no values."""
    required = {
        name: getattr(localized(language), name)
        for name, field in Diagnosis.model_fields.items()
        if field.is_required()
    }
    return Diagnosis(
        **required | {"language": language, "actual": None, "expected": None, "verdict": "data_issue"} | changes
    )


def narrated(language="en"):
    narrative = (
        "## What happened\n\nThe rate fell to **3.12%** [q1], which costs about ¥480,000 a week.\n\n"
        "1. iOS fell most [q1, q2]\n   - on the `landing` page\n2. Display grew\n\n"
        "| Device | Rate |\n|---|---|\n| ios | 1.42% |\n| web | 4.1% |\n\n```sql\nselect 1\n```"
    )
    warnings = ("The last day may be partial.",)
    return localized(language, engine="claude", narrative=narrative, unverified=("¥480,000",), warnings=warnings)


def crowded(language="en"):
    """Many drivers with long names, in a currency where less is better."""
    name = (
        "関東地方の大型ショッピングモール内の直営店舗"
        if language == "ja"
        else "Flagship store in the northern shopping mall"
    )
    sizes = [(-1) ** (number % 3 == 1) * 9e6 / (number + 1) for number in range(14)]
    drivers = tuple(
        Driver(
            segment={"store": number},
            label=f"{name} × returning_customers_with_coupon × {number}",
            effect="volume",
            contribution=size,
            share=size / sum(sizes),
            actual=None if number == 3 else 2e7 + size,
            expected=2e7,
            presence="vanished" if number == 3 else None,
        )
        for number, size in enumerate(sizes)
    )
    events = tuple(Event(date=WEEK.start, text=f"{name} " * 6, source="slack") for _ in range(7))
    return localized(
        language,
        unit=YEN,
        good_direction="down",
        verdict="broad",
        actual=3.1e8 + sum(sizes),
        expected=3.1e8,
        interval=(3.05e8, 3.15e8),
        series=days(4.4e7, -0.1, before=180),
        drivers=drivers,
        unexplained=0.0,
        events=events,
        alternatives=(),
    )


def monthly(language="en"):
    series = tuple(
        Point(day=date(2025 + month // 12, month % 12 + 1, 1), actual=None if month == 4 else 80.0 + month % 5)
        for month in range(14)
    )
    period = Period(date(2026, 2, 1), date(2026, 2, 28))
    changes = {"actual": 83.5, "expected": 82.0, "verdict": "seasonal", "unit": Unit("number", "min")}
    return bare(language, grain="month", period=period, series=series, onset=date(2026, 2, 1), **changes)


def one_day(language="en"):
    period = Period(WEEK.end, WEEK.end)
    series = (Point(day=WEEK.end, actual=0.0, expected=0.0, low=0.0, high=0.0),)
    return bare(language, period=period, series=series, actual=0.0, expected=0.0, verdict="no_change")


def saying(text):
    """A diagnosis with `text` wherever a user, a collector or a model can put it."""
    plain = localized()
    step = DrillStep(segment={"a": text}, label=text, contribution=-0.007, share=0.9)
    event = Event(date=date(2026, 3, 7), text=text, source=text, url=text, area=text, reason=text)
    related = {"label": text, "segment_label": text, "unit": Unit("number", text)}
    return localized(
        **dict.fromkeys(("label", "question", "reading", "conclusion", "narrative"), text),
        **dict.fromkeys(("facts", "warnings", "assumptions", "arithmetic", "next_steps"), (text,)),
        unit=Unit("number", text),
        drivers=(plain.drivers[0].model_copy(update={"label": text, "effect": "volume", "path": (step, step)}),),
        related=(plain.related[0].model_copy(update=related),),
        events=(event,),
        timeline=(event.model_copy(update={"date": date(2026, 3, 1)}),),
        hypotheses=(Hypothesis(kind="x", statement=text, status="supported", finding=text),),
        lineage=(LineageNode(name=text, resource_type=text, parents=(text,), risks=(text,)),),
        alternatives=(Alternative(assumption=text, flags=text, actual=1, expected=2),),
        queries=(Query(id="q1", sql=text, purpose=text, columns=(text,), rows=((text,),), row_count=1),),
    )


SAMPLES = (localized, bare, narrated, crowded, monthly, one_day)
