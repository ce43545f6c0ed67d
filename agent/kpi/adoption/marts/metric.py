"""A drafted metric, before it has a name or is written in either of dbt's YAML specs."""

from dataclasses import dataclass
from typing import Literal

from kpi.adoption.marts.mart import Field, Mart


@dataclass(eq=False)
class DraftedMetric:
    """Either an aggregate (`agg` of `expr`), or made from `inputs`: their ratio, or else `formula`."""

    mart: Mart
    wishes: tuple[str, ...]
    """Names for it, best first. The first also says in English what it is."""
    description: str
    label: str = ""
    """Empty for one that is made from the name."""
    aliases: tuple[str, ...] = ()
    unit: str = ""

    agg: str = ""
    expr: str = ""
    percentile: float | None = None
    column: Field | None = None
    """The column that it measures, if there is just one."""
    time: Field | None = None
    """The column that dates it, if that is not the mart's."""
    at: Literal["min", "max"] | None = None
    """Of a balance: whether a period's value is that of its first date or of its last."""
    filters: tuple[str, ...] = ()

    inputs: tuple["DraftedMetric", ...] = ()
    formula: str = ""
    """SQL in which `{0}` is the first input."""

    is_imported: bool = False
    plan: "DraftedMetric | None" = None
    name: str = ""

    @property
    def word(self) -> str:
        return self.wishes[0]

    @property
    def computation(self) -> tuple[object, ...]:
        """Equal for two metrics that give the same values."""
        counts_keys = self.agg in ("count", "count_distinct") and self.mart.key and self.expr == self.mart.key.sql
        aggregate = ("sum", "1") if counts_keys else (self.agg, self.expr.lower())
        inputs = tuple(each.computation for each in self.inputs)
        return self.mart, aggregate, self.percentile, self.time, self.at, self.filters, inputs, self.formula
