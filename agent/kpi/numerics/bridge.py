"""Exact splits of a change. Each values a factor's change at the midpoint of the others, so none depends on an order,
and swapping the two sides only flips the signs.
"""

from collections.abc import Callable, Mapping
from itertools import combinations
from math import comb

import numpy as np

from kpi.numerics.robust import Floats, divide


def split_rate_mix(before: tuple[Floats, Floats], after: tuple[Floats, Floats]) -> dict[str, Floats]:
    """Each segment's part in the change of `sum(top) / sum(bottom)`. A side is its tops and its bottoms.

    Rate is the change in a segment's own ratio. Mix is the change in its weight, times how far its ratio lies from
    the whole's. A segment with a bottom on one side only has no change of ratio, and is all mix.

    >>> split = split_rate_mix(np.array([[1.0, 5], [10, 10]]), np.array([[3.0, 5], [30, 10]]))
    >>> split["rate"].tolist(), round(float(split["mix"].sum()), 2)
    ([0.0, 0.0], -0.1)
    """
    (top, bottom), (new_top, new_bottom) = before, after
    weight, new_weight = bottom / bottom.sum(), new_bottom / new_bottom.sum()
    share, new_share = top / bottom.sum(), new_top / new_bottom.sum()
    whole = new_share - share - (share.sum() + new_share.sum()) / 2 * (new_weight - weight)
    rate = (weight + new_weight) / 2 * np.nan_to_num(divide(new_top, new_bottom) - divide(top, bottom))
    rate = np.where((bottom == 0) & (new_bottom == 0), whole, rate)
    return {"rate": rate, "mix": whole - rate}


def split_price_volume(before: tuple[Floats, Floats], after: tuple[Floats, Floats]) -> dict[str, Floats]:
    """Each item's part in the change of the amounts' sum. A side is its amounts and its quantities.

    Among the items sold on both sides, volume is the change in the total quantity, mix the change in each item's
    share of it, valued at how far its price lies from the average, and price the change in each item's price.

    >>> split = split_price_volume(np.array([[100.0, 0], [10, 0]]), np.array([[240.0, 7], [20, 1]]))
    >>> {effect: float(amounts.sum()) for effect, amounts in split.items()}
    {'volume': 110.0, 'price': 30.0, 'mix': 0.0, 'new': 7.0, 'lost': 0.0}
    """
    (amount, quantity), (new_amount, new_quantity) = before, after
    continuing, change = (quantity != 0) & (new_quantity != 0), new_amount - amount
    is_new, is_lost = (amount == 0) & (quantity == 0), (new_amount == 0) & (new_quantity == 0)
    price = (divide(amount, quantity, 0.0) + divide(new_amount, new_quantity, 0.0)) / 2
    sold, new_sold = quantity * continuing, new_quantity * continuing
    share = (divide(sold, sold.sum(), 0.0) + divide(new_sold, new_sold.sum(), 0.0)) / 2
    volume = (new_sold - sold) * (share @ price)
    mix = (new_sold - sold) * price - volume
    return {
        "volume": volume,
        "price": np.where(is_new | is_lost, 0.0, change - volume - mix),
        "mix": mix,
        "new": np.where(is_new, change, 0.0),
        "lost": np.where(is_lost, change, 0.0),
    }


def split_inputs(
    evaluate: Callable[[Mapping[str, float]], Floats], before: Mapping[str, float], after: Mapping[str, float]
) -> dict[str, float]:
    """Each input's effect, averaged over every order of changing them: its Shapley value.

    >>> split_inputs(lambda each: each["a"] * each["b"], {"a": 2, "b": 10}, {"a": 4, "b": 20})
    {'a': 30.0, 'b': 30.0}
    """
    names = list(before)
    values = {
        frozenset(changed): float(evaluate({**before, **{name: after[name] for name in changed}}))
        for size in range(len(names) + 1)
        for changed in combinations(names, size)
    }
    return {
        name: sum(
            (values[others | {name}] - value) / (len(names) * comb(len(names) - 1, len(others)))
            for others, value in values.items()
            if name not in others
        )
        for name in names
    }


def split_segments(
    evaluate: Callable[[Mapping[str, float]], Floats], before: Mapping[str, Floats], after: Mapping[str, Floats]
) -> Floats:
    """Each segment's part in the change of any formula of sums: its change in each sum, at that sum's worth."""
    old, new = ({name: float(values.sum()) for name, values in side.items()} for side in (before, after))
    middle = {name: (old[name] + new[name]) / 2 for name in old}
    amounts = np.zeros(len(next(iter(before.values()))))
    for name, effect in split_inputs(evaluate, old, new).items():
        step = 1e-6 * (abs(middle[name]) or 1.0)
        if abs(new[name] - old[name]) > step:
            worth = effect / (new[name] - old[name])
        else:  # A sum that held level can still hide segments that cancel.
            above, below = (float(evaluate(middle | {name: middle[name] + each})) for each in (step, -step))
            worth = float(f"{(above - below) / (2 * step):.8g}")
        amounts += worth * (after[name] - before[name])
    return amounts


def concentration(amounts: Floats, sizes: Floats, discount: float) -> float:
    """How much of a change a few segments hold beyond their due by size. Each further one counts `discount` less."""
    excess = np.sort(amounts - divide(sizes, sizes.sum(), 0.0) * amounts.sum())
    worth = discount ** np.arange(len(excess))
    return float(max(np.maximum(-excess, 0) @ worth, np.maximum(excess[::-1], 0) @ worth))
