"""A metric's unit: the one that `meta.unit` gives, or else what its formula and its name imply."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from kpi.metrics.formula import Formula
from kpi.units import Unit

if TYPE_CHECKING:
    from kpi.catalog import Catalog

_SHARE = re.compile(
    r"\b(rate|share|pct|percent|percentage|proportion|fraction|margin|ctr|cvr|retention|churn)\b|率|割合|%"
)
_PER = re.compile(r"\b(per|average|avg|mean|exchange|hourly|daily|run)\b|あたり|当たり|平均")


def infer_unit(name: str, catalog: "Catalog", formula_of: Callable[[str], Formula]) -> Unit:
    metric = catalog.metric(name)
    if metric.unit:
        return Unit.named(metric.unit)
    formula = formula_of(metric.name)
    words = f"{metric.name} {metric.label}".lower().replace("_", " ")
    sounds_like_a_share = bool(_SHARE.search(words)) and not _PER.search(words)
    if formula.inputs and not re.search(r"[*/]", formula.text):
        shared = {infer_unit(each, catalog, formula_of) for each in formula.inputs}
        return shared.pop() if len(shared) == 1 else Unit()
    if not formula.ratio:
        is_fraction = "/" in formula.text and not re.search(r"\b100\b", formula.text)
        return Unit("percent") if formula.inputs and is_fraction and sounds_like_a_share else Unit()
    top, bottom, scale = formula.ratio
    units = [Unit.named(catalog.metric(part.metric).unit or "") if part.metric else Unit() for part in (top, bottom)]
    if scale != 1:
        # A percentage that is already out of 100 must not be multiplied again.
        return Unit("number", "%") if scale == 100 and sounds_like_a_share else Unit()
    if units[0] != Unit() and units[0] != units[1] and not top.counts:
        return units[0]
    is_flag = top.counts and top.model == bottom.model and bottom.label.startswith("rows of") and top.kind == "sum"
    is_subset = top.label.startswith(f"{bottom.label} where ")
    is_share = sounds_like_a_share or top.kind == "conversion" or ((is_flag or is_subset) and not _PER.search(words))
    return Unit("percent") if is_share else Unit()
