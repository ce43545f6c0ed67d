"""An amount's change split into volume, price and mix, where the semantic layer has the quantity behind it."""

import re
from dataclasses import replace
from typing import cast

import numpy as np

from kpi.analyses.diagnosis.bridge.ends import Ends, midway
from kpi.analyses.diagnosis.bridge.lines import Line, Split
from kpi.analyses.diagnosis.bridge.result import BridgeEffect
from kpi.analyses.diagnosis.bridge.segments import listed
from kpi.analyses.diagnosis.bridge.sides import read_sides
from kpi.analyses.diagnosis.observations import Observations
from kpi.catalog import Metric
from kpi.errors import InputError
from kpi.metrics import Part
from kpi.numerics.bridge import split_price_volume
from kpi.numerics.robust import divide
from kpi.policy import bridges
from kpi.wording import phrase

_MONEY = re.compile(
    r"revenue|sales|cost|spend|amount|turnover|gmv|profit|margin|income|bookings|billings|売上|金額|利益|費|収益"
)
_UNITS = re.compile(r"\b(units?|quantity|quantities|qty|items|pieces|seats|nights|volume)\b|数量|個数|点数|台数")
_ITEMS = re.compile(r"(?:^|_)(?:product|item|sku|article)s?(?:_name|_id|_code)?$")
_ROWS = re.compile(r"rows of |count(_distinct)?\(")
_MOST_CANDIDATES = 30


def find_quantity(seen: Observations) -> Metric | None:
    """A metric over the same rows: units sold, or else what the project divides the amount by, or else their count."""
    subject, catalog = seen.subject, seen.catalog
    amount = _only_part(seen, subject.metric)
    is_money = subject.unit.kind == "currency" or _MONEY.search(_words(seen.scope.metric))
    if not amount or amount.counts or not is_money or _UNITS.search(_words(seen.scope.metric)):
        return None
    metrics = [catalog.metric(name) for name in catalog.downstream_names(amount.model, "metric")[:_MOST_CANDIDATES]]
    divisors = {each.inputs[-1] for each in metrics if each.type == "ratio" and each.inputs[:1] == (subject.metric,)}
    ranked = []
    for each in metrics:
        part = _only_part(seen, each.name) if each.type == "simple" and each.name != subject.metric else None
        if not part or part.model != amount.model or _filter_of(part) != _filter_of(amount):
            continue
        is_money = seen.workspace.metrics.unit(each.name).kind == "currency" or _MONEY.search(_words(each))
        signs = bool(_UNITS.search(_words(each))), each.name in divisors and not is_money, bool(_ROWS.match(part.label))
        if any(signs):
            ranked.append((signs, -len(each.name), each.name))
    return catalog.metric(max(ranked)[2]) if ranked else None


def are_items(seen: Observations, by: tuple[str, ...]) -> bool:
    """Whether a split leaves the items apart. Within a region, a shift between items would pass for a new price."""
    return not by or any(_ITEMS.search(name.rpartition("__")[2]) for name in by) or set(_items(seen)) <= set(by)


def by_price_and_volume(seen: Observations, ends: Ends, quantity: Metric, by: tuple[str, ...]) -> Split:
    """With nothing in `by`, a line for each effect over all items. Otherwise the segments are the items."""
    amount, items = seen.subject.formula.parts[0].name, by or _items(seen)
    sides = read_sides(seen, ends, items, [amount, quantity.name], exact=True)
    factors = dict.fromkeys(sides.after, ends.factors.get(amount, 1.0))
    before, after = midway(sides.before, factors, 1), midway(sides.after, factors, -1)
    effects = split_price_volume((before[amount], before[quantity.name]), (after[amount], after[quantity.name]))
    dimension = seen.workspace.metrics.dimension(items[0], seen.subject.metric) if items else ""
    note = phrase("method.price_volume" if items else "method.price_volume_alone", quantity=quantity, item=dimension)
    split = Split("price_volume", note=note, by=items, evidence=sides.evidence)
    if by:
        return listed(seen, split, sides, sides.before[amount], sides.after[amount], effects, asked=True)
    lines = []
    for effect, amounts in effects.items():
        moved = np.flatnonzero(amounts)
        segment = sides.segment(int(moved[0])) if effect in ("new", "lost") and len(moved) == 1 else {}
        label = phrase(f"line.{effect}{'_one' * bool(segment)}", quantity=quantity, item=dimension, segment=segment)
        lines.append(Line(label, {cast(BridgeEffect, effect): float(amounts.sum())}, segment))
    return replace(split, lines=lines)


def _items(seen: Observations) -> tuple[str, ...]:
    """The dimension that sets the price: the one whose values differ most in their amount for each row."""
    if not (cube := seen.cube):
        return ()
    amounts, rows = next(iter(cube.amounts.values())), next(iter(cube.rows.values()))
    blocks = slice(0, 2 if seen.movement.reference.period else None)
    amounts, rows = amounts[:, blocks], rows[:, blocks]
    scores = {}
    for at, name in enumerate(cube.dimensions):
        codes = cube.codes[:, at]
        amount, count = np.bincount(codes, amounts.sum(1)), np.bincount(codes, rows.sum(1))
        lasting = (np.bincount(codes, rows[:, 0]) > 0) & (np.bincount(codes, rows[:, 1:].sum(1)) > 0)
        if len(count) > 1 and count[lasting].sum() >= bridges.CONTINUING_SHARE * count.sum():
            between = count @ (divide(amount, count, 0.0) - divide(amount.sum(), count.sum(), 0.0)) ** 2
            scores[name] = float(f"{between:.6g}"), -len(count)
    return (max(scores, key=lambda name: scores[name]),) if scores else ()


def _only_part(seen: Observations, metric: str) -> Part | None:
    try:
        formula = seen.workspace.metrics.formula(metric)
    except InputError:
        return None
    return formula.parts[0] if formula.term == formula.parts[0].name and formula.parts[0].additive else None


def _filter_of(part: Part) -> str:
    return part.label.partition(" where ")[2]


def _words(metric: Metric) -> str:
    return f"{metric.name} {metric.label}".lower().replace("_", " ")
