"""What is known about each metric before any query: worked out once, then read from the cache."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kpi.errors import InputError
from kpi.metrics.cache import Cache
from kpi.metrics.definitions import Definitions, Json, expr_of, words_in
from kpi.metrics.dimensions import GRAINS, METRIC_TIME, Dimension, GroupBys
from kpi.metrics.formula import Formula, Part
from kpi.metrics.parts import HIDDEN_NAME, take_apart
from kpi.project import Project
from kpi.warehouse import Warehouse

if TYPE_CHECKING:
    from kpi.catalog import Catalog
    from kpi.metrics.metricflow import MetricFlow


@dataclass(frozen=True)
class Facts:
    items: tuple[Dimension, ...]
    custom_grains: tuple[str, ...]
    grain: str
    before: int | None
    after: int | None
    """How many days on each side of a period can bear on its value. None is any number."""
    converts: bool
    """Whether it is, or is built on, a conversion metric."""
    running_times: tuple[str, ...]
    """The time dimensions along which any totals over all time in it run."""
    is_running_total: bool
    exposed: tuple[tuple[str, tuple[str, ...]], ...]
    """The models and columns whose values, and not only their count, can show in its own."""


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
            items = (Dimension(**item | {"joins": tuple(item["joins"])}) for item, _ in found["items"])
            self._facts[metric] = Facts(
                **found
                | {
                    "items": tuple(
                        replace(item, pii=True) if self.holds_pii(item.model, words) else item
                        for item, (_, words) in zip(items, found["items"], strict=True)
                    ),
                    "custom_grains": tuple(found["custom_grains"]),
                    "running_times": tuple(found["running_times"]),
                    "exposed": tuple((model, tuple(words)) for model, words in found["exposed"]),
                }
            )
        return self._facts[metric]

    def group_bys(self, metrics: Sequence[str]) -> GroupBys:
        """What the metrics have in common. A time dimension stands at the finest grain that they all have."""
        first, *others = (self.facts(metric) for metric in metrics)
        common = {item.stem: item for item in first.items}
        for facts in others:
            common = {item.stem: _shared(common[item.stem], item) for item in facts.items if item.stem in common}
        each_alone = [self.group_bys([metric]) for metric in metrics] if others else []
        return GroupBys(self._owners(metrics), common.values(), first.custom_grains, each_alone)

    def holds_pii(self, model: str | None, words: Iterable[str]) -> bool:
        """Asked afresh each time, since an annotation on a column changes no metric's fingerprint."""
        if model is None:
            return False
        if model not in self._pii:
            self._pii[model] = {
                part for name in self.catalog.pii_columns(model) for part in (name, name.split(".")[-1])
            }
        return not self._pii[model].isdisjoint(words)

    def definitions(self, metrics: Iterable[str]) -> Definitions:
        owners = self._owners(metrics)
        if owners not in self._definitions:
            self._definitions[owners] = Definitions(self.catalog.semantic_manifest(owners))
        return self._definitions[owners]

    def engine(self, metrics: Sequence[str], first_weekday: int = 0) -> "MetricFlow":
        from kpi.metrics.metricflow import MetricFlow

        opened = self._owners(metric for metric in metrics if self._owner(metric) != metric)
        key = (self._owners(metrics), opened, first_weekday)
        if key not in self._engines:
            hidden = [each for owner in opened for each in self._taken_apart(owner)["hidden"]]
            self._engines[key] = MetricFlow(self.definitions(metrics), hidden, self._warehouse.syntax, first_weekday)
        return self._engines[key]

    def cached(self, kind: str, metrics: Sequence[str], detail: object, compute: Callable[[], Any]) -> Any:
        """What `compute` gives, kept for as long as the metrics' definitions stay the same."""
        for owner in set(self._owners(metrics)) - self._fingerprints.keys():
            self._fingerprints[owner] = self.catalog.semantic_fingerprint([owner])
        fingerprints = [self._fingerprints[owner] for owner in self._owners(metrics)]
        return self._cache.get([kind, self._warehouse.profile.adapter, fingerprints, metrics, detail], compute)

    def model_of(self, semantic_model: str) -> str:
        return self.catalog.node(semantic_model, "semantic_model").parents[0]

    def _owner(self, metric: str) -> str:
        hidden = HIDDEN_NAME.fullmatch(metric)
        return hidden[1] if hidden and metric not in self.metric_names else metric

    def _owners(self, metrics: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(set(map(self._owner, metrics))))

    def _taken_apart(self, metric: str) -> Json:
        def compute() -> Json:
            return take_apart(metric, self.definitions([metric]), self._warehouse.dialect, self.model_of)

        return dict(self.cached("formula", [metric], None, compute))

    def _work_out(self, metric: str) -> Json:
        owner, definitions = self._owner(metric), self.definitions([metric])
        if owner != metric:
            known = [*definitions.metrics.values(), *self._taken_apart(owner)["hidden"]]
            definitions = Definitions({**definitions.manifest, "metrics": known})
        items: dict[str, tuple[Dimension, list[str]]] = {}
        specs = self.engine([metric]).group_bys(metric)
        for item, words in sorted((self._item(spec, definitions) for spec in specs), key=lambda pair: _rank(pair[0])):
            items.setdefault(item.stem, (item, words))
        spines = definitions.manifest["project_configuration"].get("time_spines") or ()
        before, after = definitions.reach(metric)
        return {
            "items": [(asdict(item), words) for item, words in items.values()],
            "custom_grains": [grain["name"] for spine in spines for grain in spine.get("custom_granularities") or ()],
            "grain": definitions.grain(metric),
            "before": before,
            "after": after,
            "converts": any(each["type"] == "conversion" for each in definitions.family(metric)),
            "running_times": definitions.running_times(metric),
            "is_running_total": definitions.is_running_total(metric),
            "exposed": [
                (self.model_of(each.semantic_model), sorted(words_in(each.expr)))
                for each in definitions.aggregations(metric)
                if each.agg not in ("count", "count_distinct")
            ],
        }

    def _item(self, spec: Any, definitions: Definitions) -> tuple[Dimension, list[str]]:
        """One of MetricFlow's group-by items, and the words in the SQL that gives its value."""
        links, short_name = spec.entity_link_names, spec.element_name
        grain = spec.time_grain.name if spec.time_grain else None
        name = "__".join([*links, short_name, *([grain] if grain else [])])
        if short_name == METRIC_TIME:
            return Dimension(
                name, short_name, "Date", "The day on which a metric's event happened.", "time", grain=grain
            ), []
        is_entity = spec.element_type.name == "ENTITY"
        origins = spec.origin_semantic_model_names
        elements = [
            definitions.element(each, short_name, "entities" if is_entity else "dimensions") for each in origins
        ]
        is_joined = any(each.name in ("JOINED", "MULTI_HOP") for each in spec.element_properties)
        item = Dimension(
            name,
            short_name,
            label=elements[0].get("label") or short_name.replace("_", " "),
            description=elements[0].get("description") or "",
            kind="entity" if is_entity else "time" if grain else "categorical",
            pii=any(_declares_pii(element) for element in elements)
            or any(
                self._repeats_pii(definitions.models[each], element)
                for each, element in zip(origins, elements, strict=True)
            ),
            model=self.model_of(origins[0]),
            joins=tuple(links) if is_joined else (),
            grain=grain,
        )
        return item, sorted(words_in(expr_of(elements[0])))

    @staticmethod
    def _repeats_pii(model: Json, element: Json) -> bool:
        """Whether an element is made from the column of another that is declared personal."""
        others = (*(model.get("dimensions") or ()), *(model.get("entities") or ()))
        return any(_declares_pii(other) and expr_of(other).lower() in words_in(expr_of(element)) for other in others)


def _declares_pii(element: Json) -> bool:
    meta = (element.get("config") or {}).get("meta") or element.get("meta") or {}
    return str(meta.get("pii") or "no").strip().lower() not in ("no", "false", "none", "0")


def _rank(item: Dimension) -> int:
    return GRAINS.index(item.grain) if item.grain in GRAINS else len(GRAINS)


def _shared(first: Dimension, second: Dimension) -> Dimension:
    coarser = max(first, second, key=_rank)
    return replace(coarser, pii=first.pii or second.pii, joins=first.joins or second.joins)
