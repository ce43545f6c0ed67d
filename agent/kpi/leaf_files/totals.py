"""The rows of a file that only add up others, as a pivot table or SQL's ROLLUP writes them."""

import re
from collections.abc import Sequence

import numpy as np

from kpi.errors import InputError
from kpi.leaf_files.columns import Rows, group_rows
from kpi.numerics.lattice import Integers, Mask
from kpi.segment import Value
from kpi.text.words import fold

# What a dimension's value may stand for, from least to most surely a total.
_PLAIN, _BLANK_OR_ALL, _TOTAL, _SURELY_TOTAL = range(4)
_LABELS = {
    **dict.fromkeys(("all", "sum", "overall", "全体", "すべて", "全て"), _BLANK_OR_ALL),
    **dict.fromkeys(("total", "totals", "計"), _TOTAL),
    **dict.fromkeys(("subtotal", "subtotals", "sub-total", "sub total", "grand total", "grand totals"), _SURELY_TOTAL),
    **dict.fromkeys(("小計", "合計", "総計", "総合計"), _SURELY_TOTAL),
}
_TOTAL_OF_A_VALUE = re.compile(r"(?:sub)?total(?: for| of|:)? (.+)|(.+?)(?: (?:sub)?total| ?の?[小合集]?計)")
# Every level of totals holds the file's whole sum again, so one that holds less than this share is not looked into.
_LEAST_SHARE = 0.01


def total_rows(rows: Rows) -> Mask:
    """A blank or `All` can be a real value too, so those rows count only where they equal the sums of others."""
    kinds = np.stack([_kinds(values)[codes] for values, codes in rows.dimensions.values()])
    totals: Mask = (kinds == _SURELY_TOTAL).any(axis=0)
    # A level is the rows that leave the same dimensions open, as one bit each. Subtotals go before their own totals.
    levels = (1 << np.arange(len(kinds))) @ (kinds != _PLAIN)
    distinct, level_of = np.unique(levels, return_inverse=True)
    sizes = np.bincount(level_of, np.abs(rows.measures).sum(axis=0))
    large = distinct[(distinct > 0) & (sizes > _LEAST_SHARE * sizes.sum())]
    for level in sorted(large.tolist(), key=int.bit_count):
        fixed = [codes for bit, (_, codes) in enumerate(rows.dimensions.values()) if not level >> bit & 1]
        members = (levels == level) & ~totals
        sums = _sums_among(rows, members, ~totals, fixed)
        if members.any() and not (fixed or len(sums)) and (totals & (kinds < _TOTAL).all(axis=0)).any():
            raise InputError("Blanks stand both for totals and for missing values. Export it without total rows.")
        totals[sums] = True
    for name, unexplained in zip(rows.dimensions, (kinds == _TOTAL) & ~totals, strict=True):
        if unexplained.any():
            values, codes = rows.dimensions[name]
            raise InputError(
                f"A row has {values[codes[unexplained.argmax()]]!r} in column {name!r}, but is not the sum of the "
                "others. Remove it if it is a total, or rename it if it is a real value."
            )
    return totals


def _kinds(values: Sequence[Value]) -> Integers:
    labels = ["all" if value is None else fold(str(value)).strip("()[]【】:*< >") for value in values]
    known = set(labels)

    def kind(label: str) -> int:
        of_a_value = label not in _LABELS and _TOTAL_OF_A_VALUE.fullmatch(label)
        return _SURELY_TOTAL if of_a_value and (of_a_value[1] or of_a_value[2]) in known else _LABELS.get(label, _PLAIN)

    return np.array([*map(kind, labels)], np.int8)


def _sums_among(rows: Rows, members: Mask, counted: Mask, fixed: Sequence[Integers]) -> Integers:
    """For each set of `fixed` values, the member that equals the other counted rows. None, unless every set has one."""
    group, _ = group_rows(fixed or [np.zeros(len(members), np.int32)])
    halves = np.stack([np.bincount(group, each * counted)[group] / 2 for each in rows.measures])
    matching = np.flatnonzero(members & np.isclose(rows.measures, halves, rtol=1e-3).all(axis=0))
    groups, first = np.unique(group[matching], return_index=True)
    # Two equal rows are no evidence, so some total must add up several.
    is_complete = len(groups) == len(np.unique(group[members])) and (np.bincount(group, counted)[groups] > 2).any()
    return matching[first] if is_complete else matching[:0]
