"""Whole diagnoses of a simulated site whose data is messy in one ordinary way."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from benchmarks.suites import Case, cached_warehouse
from tests.analyses.diagnosis.site import IN_WEEK, WEEK, Site, hypothesis, segments

TOPICS = ("changes", "cycles", "data_checks", "labels", "outliers", "seasons")

ADS_FALL = f"delete from raw_visits where {IN_WEEK} and channel = 'ads' and chance(id, 9) < 0.7"
VERSIONS = "update raw_visits set page_id = (dayofyear(day) + floor(9 * chance(id, 7))::int) // 20"
BILLING = """insert into raw_visits select -id * 9 - range, day, 'renewal', page_id, user_id, 1, amount
    from raw_visits, range(6) where day(day) = 5"""
PEAK = "insert into raw_visits select raw_visits.* replace (-id * 9 - range as id) from raw_visits, range({}) where {}"
LAST_YEAR = "day between '2023-06-05' and '2023-06-11'"
QUARTER = "2024-03-18..2024-06-09"
YEAR = {"first": "2023-02-06", "daily": 120}


@dataclass(frozen=True)
class Mess:
    changes: tuple[str, ...]
    is_right: Callable
    metric: str = "visits"
    period: str | None = WEEK
    fill: dict = field(default_factory=dict)


def only(value, dimension="visit__channel"):
    return lambda answer: answer.verdict == "localized" and segments(answer) == [{dimension: value}]


def verdict(name):
    return lambda answer: answer.verdict == name and answer.judged and not answer.drivers


def onset(day, within):
    return lambda answer: only("ads")(answer) and abs(answer.onset.timetuple().tm_yday - day) <= within


def thinned(where, share):
    return f"delete from raw_visits where {where} and chance(id, 8) < {share}"


MESSES = {
    "renamed": Mess(
        (ADS_FALL, f"update raw_visits set channel = 'post' where {IN_WEEK} and channel = 'mail'"), only("ads")
    ),
    "partly respelt": Mess(
        (f"update raw_visits set channel = 'Mail' where channel = 'mail' and chance(id, 7) < if({IN_WEEK}, 0.9, 0.1)",),
        verdict("no_change"),
    ),
    "versions": Mess((ADS_FALL, VERSIONS), only("ads")),
    "a failing version": Mess(
        (VERSIONS, "update raw_visits set paid = 0 where page_id = 8"), only("/p8", "page__path"), "cvr"
    ),
    "a refund": Mess(
        ("insert into raw_visits values (-7, '2024-06-05', 'ads', 1, 1, 0, -90000)",),
        lambda answer: hypothesis(answer, "outlier").status == "supported",
        "profit",
    ),
    "an old step": Mess(
        (thinned("day >= '2024-04-01' and channel = 'ads'", 0.7),), onset(92, 2), period=None, fill=YEAR
    ),
    "a fade": Mess(
        (thinned("channel = 'ads'", "(day - date '2024-03-11') / 100"),), onset(71, 14), period=None, fill=YEAR
    ),
    "a billing day": Mess((BILLING,), verdict("no_change"), fill=YEAR),
    "a failed billing run": Mess((BILLING + f" and not {IN_WEEK}",), only("renewal"), fill=YEAR),
    "a missed peak": Mess(
        (PEAK.format(6, "strftime(day, '%m-%d') = '06-06' and year(day) < 2024"),),
        verdict("broad"),
        fill={"first": "2022-01-03", "daily": 50},
    ),
    "last year, elsewhere": Mess((thinned(f"{LAST_YEAR} and channel = 'mail'", 0.7), ADS_FALL), only("ads"), fill=YEAR),
    "last year, far larger": Mess(
        (PEAK.format(3, LAST_YEAR), thinned(f"not {IN_WEEK}", 0.25)), verdict("broad"), fill=YEAR
    ),
    "null amounts": Mess(
        ("update raw_visits set amount = null where day = '2024-06-05' and id % 2 = 0",),
        verdict("data_issue"),
        "profit",
    ),
    "lost days early in a long period": Mess(
        ("delete from raw_visits where channel = 'ads' and day between '2024-03-26' and '2024-03-28'",),
        lambda answer: answer.verdict == "data_issue",
        period=QUARTER,
        fill={"first": "2023-12-04"},
    ),
    "a fade in a long period": Mess(
        (thinned("channel = 'ads'", "(day - date '2024-05-06') / 70"),),
        lambda answer: segments(answer) == [{"visit__channel": "ads"}],
        period=QUARTER,
        fill={"first": "2023-12-04", "daily": 120},
    ),
    "two days with no label": Mess(
        ("update raw_visits set channel = null where day in ('2024-05-14', '2024-05-15')",),
        lambda answer: hypothesis(answer, "null_surge").status == "supported",
        period="2024-05-01..2024-05-31",
    ),
    "a test row": Mess(
        ("insert into raw_visits values (-1, '2024-01-10', 'ads', 1, 1, 0, 1)",),
        verdict("no_change"),
        fill={"first": "2024-05-13"},
    ),
}


def is_right(site, mess):
    return bool(mess.is_right(site.diagnose(mess.metric, mess.period)))


def cases(draw):
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(Path(scratch) / "site")
        for seed in range(draw.seed, draw.seed + draw.size):
            for mess in MESSES.values():
                site.fill(*mess.changes, seed=seed, **mess.fill)
                with cached_warehouse():
                    yield Case("messy sites", partial(is_right, site, mess))
