"""A metric taken apart into the aggregates that it is computed from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from kpi.metrics.arithmetic import Term, as_ratio, evaluate

if TYPE_CHECKING:
    from numpy.typing import NDArray

HIDDEN_NAME = re.compile(r"(?:part|rows|nulls)\d+_of_(\w+)")
"""The name of a hidden metric, which kpi defines to compute one part of the project's metric named in the group."""

PartKind = Literal[
    "sum", "distinct", "percentile", "extreme", "semi_additive", "cumulative", "conversion", "offset", "opaque"
]


@dataclass(frozen=True)
class Part:
    name: str
    """A hidden metric that a query can ask for, with every filter of the metric applied."""
    kind: PartKind
    """`opaque` is a derived metric whose arithmetic only the warehouse can do."""
    model: str
    """The unique_id of the dbt model whose rows it aggregates."""
    metric: str | None
    """The project's metric that has the same value, if there is one."""
    rows: str
    """A hidden metric that counts those rows."""
    additive: bool
    """Whether its values for days and segments add up to its value for the whole."""
    label: str = ""
    """Its definition in short: `sum(revenue)`."""
    counts: bool = False
    """Whether it counts things, as opposed to adding up amounts."""
    column: str = ""
    """The column or expression that it aggregates."""
    nulls: str | None = None
    """A hidden metric that counts the rows in which `column` is NULL, unless the part only counts rows."""
    snapshot: Literal["min", "max"] | None = None
    """For a balance that is read on one day of a period: whether that is the first or the last."""


@dataclass(frozen=True)
class Formula:
    metric: str
    type: str
    text: str
    parts: tuple[Part, ...]
    inputs: tuple[str, ...]
    """The project's metrics that it is directly made from."""
    grain: str
    window_days: int | None
    """The longest conversion or cumulative window in it."""
    needs_time: bool
    """Whether MetricFlow defines it only when it is grouped by `metric_time`."""
    term: Term = field(hash=False)
    resets: str | None = None
    """For a total to date, the grain, such as `month`, at whose start it returns to zero."""
    increments: str | None = None
    """For a rolling sum or a sum to date, a hidden metric of what each day adds, which is far cheaper to query."""
    identities: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """For each hidden metric, a digest of its definition. Two metrics' parts with the same digest are the same."""

    @property
    def additive(self) -> bool:
        """Whether evaluating summed parts gives the metric exactly."""
        return all(part.additive for part in self.parts)

    @property
    def ratio(self) -> tuple[Part, Part, float] | None:
        """The numerator, the denominator and the scale, when the metric is `scale * N / D` in any spelling."""
        found = as_ratio(self.term)
        parts = {part.name: part for part in self.parts}
        return (parts[found[0]], parts[found[1]], found[2]) if found else None

    def evaluate(self, values: Mapping[str, "NDArray[Any] | float"]) -> "NDArray[Any]":
        """The metric from the values of its parts. It is NaN where a denominator is zero."""
        return evaluate(self.term, values)
