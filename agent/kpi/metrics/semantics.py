"""What is known about each metric before any query: worked out once, then read from the cache."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from kpi.errors import InputError
from kpi.metrics.cache import Cache
from kpi.metrics.dimensions import Dimension, GroupBys, coarseness
from kpi.metrics.formula import HIDDEN_NAME, Formula, Part
from kpi.project import Project
from kpi.warehouse import Warehouse

if TYPE_CHECKING:
    from kpi.catalog import Catalog
    from kpi.metrics.definitions import Definitions
    from kpi.metrics.metricflow import MetricFlow


@dataclass(frozen=True)
class Facts:
    dimensions: tuple[Dimension, ...]
    custom_grains: tuple[str, ...]
    grain: str
    days_before: int | None
    days_after: int | None
    """How many days on each side of a period can affect the metric's value in it. None means no limit."""
    has_conversion: bool
    """Whether it is, or is built on, a conversion metric."""
    running_total_times: tuple[str, ...]
    """The time dimensions of the running totals in it, which are cumulative metrics with no window."""
    is_running_total: bool
    numerator_ties: Mapping[str, Literal["value", "condition"]]
    """The dimensions that are made from the column that its numerator aggregates, or that decide which rows count."""
    revealed_columns: tuple[tuple[str, tuple[str, ...]], ...]
    """Each model with the columns whose values can show in the metric's, as in a sum or a maximum but not a count."""


class Semantics:
    def __init__(self, project: Project, catalog: "Catalog", warehouse: Warehouse) -> None:
        self.catalog = catalog
        self._project = project
        self._warehouse = warehouse
        self._cache = Cache(project)
        self._fingerprints: dict[str, str] = {}
        self._definitions: dict[tuple[str, ...], Definitions] = {}
        self._engines: dict[object, MetricFlow] = {}
        self._facts: dict[str, Facts] = {}
        self._pii: dict[str, set[str]] = {}

    @cached_property
    def metric_names(self) -> frozenset[str]:
        return frozenset(self.catalog.metric_names())

    def name(self, typed: str) -> str:
        """The metric that a name, a label or an alias means. A hidden metric keeps its name."""
        if typed in self._facts:
            return typed
        owner = self._owner(typed)
        if owner == typed:
            return self.catalog.metric(typed).name
        if all(hidden["name"] != typed for hidden in self._taken_apart(owner)["hidden"]):
            raise InputError(f"{owner} has no part named {typed}.")
        return typed

    def formula(self, metric: str) -> Formula:
        found = self._taken_apart(self.catalog.metric(metric).name)
        fields = {key: value for key, value in found.items() if key != "hidden"}
        return Formula(
            **fields | {"parts": tuple(Part(**each) for each in found["parts"]), "inputs": tuple(found["inputs"])}
        )

    def facts(self, metric: str) -> Facts:
        if metric not in self._facts:
            found = self.cached("facts", [metric], None, lambda: self._work_out(metric))
            dimensions = []
            for fields, columns in found["dimensions"]:
                is_personal = fields["pii"] or self.holds_pii(fields["model"], columns)
                lists = {name: tuple(fields[name]) for name in ("joins", "aliases")}
                dimensions.append(Dimension(**fields | lists | {"pii": is_personal}))
            self._facts[metric] = Facts(
                **found
                | {
                    "dimensions": tuple(dimensions),
                    "custom_grains": tuple(found["custom_grains"]),
                    "running_total_times": tuple(found["running_total_times"]),
                    "revealed_columns": tuple((model, tuple(columns)) for model, columns in found["revealed_columns"]),
                }
            )
        return self._facts[metric]

    def group_bys(self, metrics: Sequence[str]) -> GroupBys:
        """The dimensions that the metrics share. A time dimension has the finest grain that they all have."""
        first, *others = (self.facts(metric) for metric in metrics)
        common = {item.stem: item for item in first.dimensions}
        for facts in others:
            common = {item.stem: _shared(common[item.stem], item) for item in facts.dimensions if item.stem in common}
        per_metric = [self.group_bys([metric]) for metric in metrics] if others else []
        return GroupBys(self.owners(metrics), common.values(), first.custom_grains, per_metric)

    def holds_pii(self, model: str | None, columns: Iterable[str]) -> bool:
        """Whether any of the columns is personal. Never cached on disk: a `pii` annotation changes no fingerprint."""
        if model is None:
            return False
        if model not in self._pii:
            self._pii[model] = {
                part for name in self.catalog.pii_columns(model) for part in (name, name.split(".")[-1])
            }
        return not self._pii[model].isdisjoint(columns)

    def definitions(self, metrics: Iterable[str]) -> "Definitions":
        from kpi.dbt.semantic_manifest import read_semantic_manifest
        from kpi.metrics.definitions import Definitions

        owners = self.owners(metrics)
        if owners not in self._definitions:
            self._definitions[owners] = Definitions(read_semantic_manifest(self.catalog.semantic_manifest(owners)))
        return self._definitions[owners]

    def engine(self, metrics: Sequence[str], first_weekday: int = 0) -> "MetricFlow":
        from kpi.metrics.metricflow import MetricFlow

        taken_apart = self.owners(metric for metric in metrics if self._owner(metric) != metric)
        key = (self.owners(metrics), taken_apart, first_weekday)
        if key not in self._engines:
            hidden = [each for owner in taken_apart for each in self._taken_apart(owner)["hidden"]]
            self._engines[key] = MetricFlow(self.definitions(metrics), hidden, self._warehouse.syntax, first_weekday)
        return self._engines[key]

    def cached(self, kind: str, metrics: Sequence[str], detail: object, compute: Callable[[], Any]) -> Any:
        """What `compute` gives, kept for as long as the metrics' definitions stay the same."""
        for owner in set(self.owners(metrics)) - self._fingerprints.keys():
            self._fingerprints[owner] = self.catalog.semantic_fingerprint([owner])
        fingerprints = [self._fingerprints[owner] for owner in self.owners(metrics)]
        return self._cache.get([kind, self._warehouse.profile.adapter, fingerprints, metrics, detail], compute)

    def model_of(self, semantic_model: str) -> str:
        return self.catalog.node(semantic_model, "semantic_model").parents[0]

    def _owner(self, metric: str) -> str:
        """The project's metric that a hidden metric is a part of. Any other name is returned unchanged."""
        hidden = HIDDEN_NAME.fullmatch(metric)
        return hidden[1] if hidden and metric not in self.metric_names else metric

    def owners(self, metrics: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(set(map(self._owner, metrics))))

    def _taken_apart(self, metric: str) -> dict[str, Any]:
        def compute() -> dict[str, Any]:
            from kpi.metrics.parts import take_apart

            return take_apart(metric, self.definitions([metric]), self._warehouse.dialect, self.model_of)

        return dict(self.cached("formula", [metric], None, compute))

    def _work_out(self, metric: str) -> dict[str, Any]:
        from kpi.metrics.facts import work_out_facts

        owner, definitions = self._owner(metric), self.definitions([metric])
        if owner != metric:
            definitions = definitions.including(self._taken_apart(owner)["hidden"])
        return work_out_facts(metric, definitions, self.engine([metric]).group_bys(metric), self.model_of)


def _shared(first: Dimension, second: Dimension) -> Dimension:
    coarser = max(first, second, key=coarseness)
    return replace(coarser, pii=first.pii or second.pii, joins=first.joins or second.joins)
