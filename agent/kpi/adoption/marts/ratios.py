"""The ratios that every analyst would ask for, such as cost per click, where their parts are there."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kpi.adoption.marts import words
from kpi.adoption.marts.keys import entity_word
from kpi.adoption.marts.mart import Mart
from kpi.adoption.marts.metric import DraftedMetric
from kpi.language import Language, Phrases

Quantities = dict[str, DraftedMetric]
"""The metric that stands for each well-known quantity of one mart: `revenue`, `clicks`."""

# For each quantity, what its metric's name comes to without words such as `total`. An earlier pattern wins.
_QUANTITIES = {
    "gmv": (r"gmv|gross_merchandise_value|gross_booking(?:_value)?",),
    "revenue": (r"revenue|sales|turnover", r"net_(?:revenue|sales)", r"gross_(?:revenue|sales)"),
    "attributed": (r"(?:conversions?|purchase|attributed)_(?:value|revenue)",),
    "fee": (r"(?:platform|marketplace|service)_fee|commission(?:_fee)?",),
    "spend": (r"(?:ad_|media_|marketing_)?spend|(?:ad|media)_cost",),
    "cost": (r"cogs|cost|cost_of_goods?(?:_sold)?|(?:product|supply|order|item)_cost",),
    "gross_profit": (r"(?:gross_)?(?:profit|margin)",),
    "impressions": (r"impression|imp",),
    "clicks": (r"click", r"link_click"),
    "conversions": (r"conversion|cv",),
    "sessions": (r"session|visit",),
    "items": (r"(?:\w+_)?quantity|units?(?:_sold)?|item|order_item",),
    "mrr": (r"mrr|monthly_recurring_revenue", r"(?:ending|closing|current)_mrr"),
    "customers": (r"active_(?:customer|account|subscriber)", r"active_\w+"),
}
_SALE_AMOUNT = (r"(?:net|paid)", r"(?:gross|grand|line|item|price|value|with_tax)?", r"subtotal")


class _Ratio(NamedTuple):
    name: str
    top: str
    bottom: str
    unit: str = ""
    across_tables: bool = False
    """Whether its parts may come from two tables that are joined, or that share a key such as the campaign."""


_RATIOS = (
    _Ratio("ctr", "clicks", "impressions", "percent"),
    _Ratio("cpc", "spend", "clicks"),
    _Ratio("cpm", "spend", "impressions"),
    _Ratio("conversion_rate", "conversions", "clicks", "percent", across_tables=True),
    _Ratio("conversion_rate", "conversions", "sessions", "percent", across_tables=True),
    _Ratio("conversion_rate", "orders", "sessions", "percent", across_tables=True),
    _Ratio("cpa", "spend", "conversions", across_tables=True),
    _Ratio("roas", "attributed", "spend", across_tables=True),
    _Ratio("average_order_value", "gmv", "orders"),
    _Ratio("average_order_value", "revenue", "orders"),
    _Ratio("items_per_order", "items", "orders"),
    _Ratio("gross_margin", "gross_profit", "revenue", "percent"),
    _Ratio("take_rate", "fee", "gmv", "percent"),
    _Ratio("arpa", "mrr", "customers"),
)


def quantities_of(mart: Mart, metrics: Sequence[DraftedMetric]) -> Quantities:
    own = [each for each in metrics if each.mart is mart and each.agg in ("sum", "count", "count_distinct")]
    own = [each for each in own if not each.time and mart.shape in ("events", "periodic")]
    found = {name: metric for name, patterns in _QUANTITIES.items() if (metric := _first(own, patterns))}
    counts = [each for each in own if words.SALE.fullmatch(words.stem(each.word)) and not _is_money(each)]
    rows = [each for each in own if each.computation[1] == ("sum", "1") and words.SALE.search(mart.noun)]
    if orders := [*rows, *counts]:
        found["orders"] = orders[0]
    is_sales = words.SALE.search(mart.noun) or words.SALE_LINE.search(mart.noun)
    sale_amounts = [rf"(?:{re.escape(mart.noun)}|order)?_?{each}_?(?:order)?" for each in _SALE_AMOUNT]
    amount = _first([each for each in own if _is_money(each)], sale_amounts)
    if amount and is_sales and not found.keys() & {"gmv", "revenue"}:
        # Where the platform keeps a fee, what buyers pay is not its revenue.
        found["gmv" if "fee" in found else "revenue"] = amount
    if "cost" in found and found.keys() & {"clicks", "impressions"}:
        found.setdefault("spend", found.pop("cost"))
    if found.keys() & {"spend", "conversions"} and (value := found.get("revenue")):
        found.setdefault("attributed", value)
    if "mrr" in found and not found["mrr"].at:
        del found["mrr"]
    return found


def draft_ratios(quantities: dict[Mart, Quantities]) -> Iterator[DraftedMetric]:
    """Also gives each quantity the names that people use for it."""
    for mart, found in quantities.items():
        for name in ("gmv", "revenue", "mrr", "spend"):
            if name in found:
                found[name].aliases += _names(name, "en") + _names(name, "ja")
        if "gross_profit" not in found and {"revenue", "cost"} <= found.keys():
            found["gross_profit"] = _made_from(mart, "gross_profit", found["revenue"], found["cost"], "difference")
            yield found["gross_profit"]
    for mart, found in quantities.items():
        done = set()
        for ratio in _RATIOS:
            others = [each for other, each in quantities.items() if ratio.across_tables and _are_related(mart, other)]
            bottoms = [each[ratio.bottom] for each in (found, *others) if ratio.bottom in each]
            if ratio.name not in done and ratio.top in found and bottoms:
                done.add(ratio.name)
                yield _ratio(mart, ratio, found[ratio.top], bottoms[0])


def _first(metrics: Sequence[DraftedMetric], patterns: Sequence[str]) -> DraftedMetric | None:
    """The team's own metric comes before a guess, and is known by its name or else by the column that it sums."""
    for is_imported in (True, False):
        for pattern in patterns:
            for metric in (each for each in metrics if each.is_imported == is_imported):
                is_whole_column = metric.column and metric.agg == "sum" and metric.expr == metric.column.sql
                spellings = [metric.word, *([metric.column.word] if metric.column and is_whole_column else [])]
                is_rows = metric.expr == "1" and metric.word.endswith("_count")
                if not is_rows and any(re.fullmatch(pattern, words.stem(each)) for each in spellings):
                    return metric
    return None


def _is_money(metric: DraftedMetric) -> bool:
    column = metric.column
    is_summed = column is not None and metric.agg == "sum" and column.role in ("sum", "average")
    return bool(column and is_summed and words.MONEY.search(column.word.removeprefix("total_") or "total"))


def _are_related(one: Mart, other: Mart) -> bool:
    def campaigns(mart: Mart) -> set[str]:
        # Conversions that have no campaign did not come from the ads, and would flatter them.
        always = [each for each in mart.playing("key", "category") if each.filled == mart.rows]
        return set(map(entity_word, always)) & {"campaign", "ad", "ad_group"}

    is_joined = any(link.to == other.node for link in one.links)
    return one is not other and (is_joined or bool(campaigns(one) & campaigns(other)))


def _ratio(mart: Mart, ratio: _Ratio, top: DraftedMetric, bottom: DraftedMetric) -> DraftedMetric:
    metric = _made_from(mart, ratio.name, top, bottom, "per_thousand" if ratio.name == "cpm" else "ratio")
    metric.unit = ratio.unit or (top.unit if not bottom.unit else "")
    noun = words.stem(bottom.word).rpartition("_")[2]
    if ratio.name == "average_order_value" and noun not in ("order", "sales") and words.SALE.fullmatch(noun):
        # It is the average booking value in a table of bookings.
        metric.wishes, metric.label = (f"average_{noun}_value",), "" if mart.language == "en" else metric.label
    return metric


def _made_from(mart: Mart, name: str, top: DraftedMetric, bottom: DraftedMetric, kind: str) -> DraftedMetric:
    about = Phrases("kpi.adoption", mart.language)(
        f"about.{kind}", top=top.label or words.label(top.word), bottom=bottom.label or words.label(bottom.word)
    )
    formula = {"ratio": "", "difference": "{0} - {1}", "per_thousand": "1000.0 * {0} / NULLIF({1}, 0)"}[kind]
    return DraftedMetric(
        mart,
        (name, f"{mart.noun}_{name}"),
        about,
        label=_names(name, mart.language)[0],
        aliases=_names(name, "en") + _names(name, "ja"),
        unit=top.unit,
        inputs=(top, bottom),
        formula=formula,
    )


def _names(quantity: str, language: Language) -> tuple[str, ...]:
    return tuple(Phrases("kpi.adoption", language).entry(f"names.{quantity}"))
