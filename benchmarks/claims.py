"""How often the check of a model's text passes a false claim, and how often it refuses a true one.

    python -m benchmarks.claims DEMO [SET] [--show]

DEMO is a built demo, as `kpi demo` leaves it. Each wording of `claim_wordings.toml` is filled with real results to
make true texts. A false text differs from a true one in one thing, such as whose figures it gives.
"""

import random
import re
import sys
import tomllib
from collections import Counter
from pathlib import Path

from kpi.assistant.claude.grounding import review_text
from kpi.project import Project
from kpi.tools import Casefile, call
from kpi.workspace import Workspace

WORDINGS = tomllib.loads(Path(__file__).with_name("claim_wordings.toml").read_text(encoding="utf-8"))
QUESTION = "How is project A doing?"
FILLINGS = 4

_METRICS = {
    "revenue": (["revenue", "sales"], ["売上", "売上高"]),
    "visits": (["visits", "sessions", "traffic"], ["訪問数", "セッション数"]),
    "conversions": (["conversions", "orders"], ["コンバージョン数", "CV数"]),
    "cvr": (["CVR", "the conversion rate"], ["CVR", "コンバージョン率"]),
    "bounce_rate": (["bounce rate"], ["直帰率"]),
}
_SEGMENTS = {
    "e3": {"ios": ("iOS", "iOS"), "android": ("Android", "Android"), "desktop": ("desktop", "デスクトップ")},
    "e4": {"kanto": ("Kanto", "関東"), "kansai": ("Kansai", "関西"), "kyushu": ("Kyushu", "九州")},
}
_MONTHS = {
    "2025-12-01": (["December", "December 2025"], ["12月", "2025年12月"]),
    "2026-01-01": (["January", "Jan 2026"], ["1月", "2026年1月"]),
    "2026-02-01": (["February", "February 2026"], ["2月", "2026年2月"]),
}
_DRIVER = {"visit__channel": "organic", "category__category_name": "skin_care"}
_RATES = ("cvr", "bounce_rate")


def gather(workspace):
    """The results that the texts are about."""
    casefile, period, metrics = Casefile(), "2025-12-01..2026-02-28", list(_METRICS)
    call(workspace, casefile, "diagnose", {"metric": "cvr", "period": "2026-03-09..2026-03-15", "area": "project_a"})
    for by in ([], ["visit__device"]):
        call(
            workspace,
            casefile,
            "query_metrics",
            {"metrics": metrics, "by": ["metric_time__month", *by], "period": period},
        )
    days = "metric_time__day between '2025-12-01' and '2026-02-28'"
    sql = f"select metric_time__month, visit__region, {', '.join(metrics)} from metrics where {days}"
    call(workspace, casefile, "metric_sql", {"sql": sql})
    call(workspace, casefile, "query_metrics", {"metrics": ["ad_cost"], "period": period})
    casefile.learn_names(workspace)
    return casefile


def _cell(casefile, source, metric, *keys):
    table = casefile.evidence[source]
    row = next(row for row in table.rows if all(key in [str(each)[:10] for each in row] for key in keys))
    return row[table.columns.index(metric)]


def _level(value, metric, japanese, is_short):
    if metric in _RATES:
        return f"{value:.1%}" if is_short else f"{value:.2%}"
    if japanese:
        size = f"{value / 1e4:,.0f}万" if is_short and value > 1e6 else f"{value:,.0f}"
        return size + ("円" if metric == "revenue" else "件")
    size = f"{value / 1e6:.2f}M" if is_short and value > 1e6 else f"{value:,.0f}"
    return ("¥" if metric == "revenue" else "") + size


def _numbers(levels, metric, other, japanese, is_short):
    """The slots of a wording that hold numbers. The head of the wordings' file says what each is."""

    def gap(value):
        points = f"{abs(value) * 100:.2f}" + ("ポイント" if japanese else " pp")
        return points if metric in _RATES else _level(abs(value), metric, japanese, is_short)

    a, b, t, w = (levels[name] for name in "abtw")
    slots = {
        name: _level(value, other if name == "n" else metric, japanese, is_short) for name, value in levels.items()
    }
    slots |= {"gap": gap(a - b), "change": f"{abs(a / b - 1):.1%}", "signed": f"{a / b - 1:+.1%}"}
    return slots | {"lead": gap(a - t), "share": f"{a / w:.1%}"}


def _table_levels(casefile, source, metric, other, segment, rival, now, before):
    return {
        "a": _cell(casefile, source, metric, segment, now),
        "b": _cell(casefile, source, metric, segment, before),
        "t": _cell(casefile, source, metric, rival, now),
        "u": _cell(casefile, source, metric, rival, before),
        "n": _cell(casefile, source, other, segment, now),
        "w": _cell(casefile, "e2", metric, now),
        "v": _cell(casefile, "e2", metric, before),
    }


def _diagnosis_levels(casefile, metric, other, segment):
    def value(role, name, within):
        return casefile.evidence["e1"].diagnosis.figure(role, name, within).value

    whole = metric if metric in ("cvr", "visits", "conversions") else "cvr"
    levels = {"a": value("actual", metric, segment), "b": value("expected", metric, segment)}
    levels |= {"w": value("actual", whole, {}), "v": value("expected", whole, {}), "n": value("actual", other, _DRIVER)}
    return levels | {"t": levels["w"]}


def texts(casefile, wording, language, draw):
    """A true text, and false ones by what was changed."""
    japanese, is_short, is_diagnosis = language == "ja", draw.random() < 0.5, "{D}" in wording
    choices = [each for each in _METRICS if "{share}" not in wording or each not in _RATES]
    if is_diagnosis and re.search(r"\{[wv]\}|\{share\}", wording):
        choices = [each for each in choices if each in ("cvr", "visits", "conversions")]
    metric = draw.choice(choices)
    other = draw.choice([each for each in _METRICS if each != metric])
    wrong = draw.choice([each for each in choices if each != metric])
    source = "e1" if is_diagnosis else draw.choice(list(_SEGMENTS))
    names = {"M": draw.choice(_METRICS[metric][japanese]), "N": draw.choice(_METRICS[other][japanese])}
    names |= {"c": f"[{source}]", "cw": "[e1]" if is_diagnosis else "[e2]", "cc": f"[e2][{source}]"}
    if is_diagnosis:
        names |= {
            "D": "自然検索のスキンケア" if japanese else "organic skin care",
            "P": "3月9日〜15日" if japanese else "Mar 9–15",
        }
        levels = _diagnosis_levels(casefile, metric, other, _DRIVER)
        others = {"metric": (wrong, _diagnosis_levels(casefile, wrong, other, _DRIVER))}
        if metric in ("cvr", "visits", "conversions"):
            others["segment"] = metric, _diagnosis_levels(casefile, metric, other, {})
        others["role"] = metric, levels | {"a": levels["b"], "b": levels["a"]}
    else:
        segment, rival, third = draw.sample(list(_SEGMENTS[source]), 3)
        months, at = list(_MONTHS), draw.randrange(2)
        before, now = months[at : at + 2]
        names |= {slot: _SEGMENTS[source][each][japanese] for slot, each in (("S", segment), ("T", rival))}
        names |= {slot: draw.choice(_MONTHS[each][japanese]) for slot, each in (("P", now), ("Q", before))}
        levels = _table_levels(casefile, source, metric, other, segment, rival, now, before)
        others = {
            "metric": (wrong, _table_levels(casefile, source, wrong, other, segment, rival, now, before)),
            "segment": (
                metric,
                _table_levels(
                    casefile, source, metric, other, *draw.choice([(third, rival), (rival, segment)]), now, before
                ),
            ),
            "period": (
                metric,
                _table_levels(casefile, source, metric, other, segment, rival, months[2 - at], months[1 - at]),
            ),
        }

    def filled(of=metric, values=levels, flip=1, **changes):
        def way(match):
            first, second = {"": "ab", "t:": "at", "w:": "wv"}[match[1]]
            return match[2] if (values[first] - values[second]) * flip > 0 else match[3]

        text = re.sub(r"<((?:[tw]:)?)([^<>|]*)\|([^<>|]*)>", way, wording)
        text = text.format(**names | _numbers(values, of, other, japanese, is_short) | changes)
        return re.sub(r"(?m)(?:^|(?<=\. ))(?!iOS)[a-z]", lambda first: first[0].upper(), text)

    false = {name: filled(*each) for name, each in others.items()}
    false["direction"] = filled(flip=-1)
    false["citation"] = filled(c="[e5]", cw="[e5]", cc="[e5]")
    false["digits"] = filled(values=levels | {name: levels[name] * 1.137 for name in "aw"})
    true = filled()
    # Unsigned differences of swapped figures are the same numbers, so that text is not false.
    return true, {
        name: text
        for name, text in false.items()
        if _digits(text) != _digits(true) or (name == "direction" and text != true)
    }


def _digits(text):
    return re.findall(r"\d[\d,.]*", text)


def cases(casefile, name, language, seed=0, fillings=FILLINGS):
    """Each text, with what is wrong in it ("" if nothing) and the faults that the check finds."""
    draw, wordings = random.Random(seed), WORDINGS[name][language]
    for wording in wordings["figures"]:
        for _ in range(fillings):
            true, false = texts(casefile, wording, language, draw)
            for wrong, text in {"": true, **false}.items():
                found = review_text(casefile, QUESTION, text)
                yield "figures", wrong, text, found.faults
    for wrong, key in (("", "true_causes"), ("cause", "false_causes")):
        for text in wordings[key]:
            yield "causes", wrong, text, review_text(casefile, QUESTION, text).faults


def main(root, *arguments):
    with Workspace(Project.find(Path(root), None, None)) as workspace:
        casefile = gather(workspace)
    for name in [each for each in arguments if each in WORDINGS] or WORDINGS:
        for language in WORDINGS[name]:
            counts, errors = Counter(), Counter()
            for sort, wrong, text, faults in cases(casefile, name, language):
                counts[sort, bool(wrong)] += 1
                if bool(wrong) != bool(faults):
                    errors[sort, bool(wrong)] += 1
                    if "--show" in arguments:
                        print(f"  {wrong or 'true'}: {text!r}", *faults[:1])
            for key in sorted(counts):
                what = "false passed" if key[1] else "true refused"
                print(
                    f"{name} {language} {key[0]}: {what} {errors[key]}/{counts[key]} ({errors[key] / counts[key]:.1%})"
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
