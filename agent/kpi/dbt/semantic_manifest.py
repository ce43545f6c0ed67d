"""`semantic_manifest.json` as typed values.

dbt writes it in two forms. In the older, a semantic model has measures and a metric names one. In the newer, a simple
metric holds its own aggregation. Both are read into the same types. Unknown fields are ignored, because each dbt
release adds some, and `entry` keeps the JSON whole for MetricFlow.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Window:
    count: int
    grain: str
    to_date: bool = False
    """Whether it goes back to the start of the current week, month or year, instead of by a fixed length."""


@dataclass(frozen=True)
class Input:
    """A metric's reference to another metric or to a measure."""

    name: str
    is_measure: bool = False
    filters: tuple[str, ...] = ()
    alias: str | None = None
    offset: Window | None = None
    fill_nulls_with: int | None = None
    entry: Json = field(default_factory=dict, compare=False, repr=False)


@dataclass(frozen=True)
class Measure:
    name: str
    semantic_model: str
    agg: str
    expr: str
    time_dimension: str | None
    """None leaves the choice to the semantic model."""
    agg_params: Json | None
    non_additive_dimension: Json | None
    meta: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Element:
    """A dimension or an entity."""

    name: str
    type: str
    """`categorical` or `time` for a dimension. `primary`, `unique`, `natural` or `foreign` for an entity."""
    expr: str
    label: str
    description: str
    meta: Json
    grain: str | None
    is_partition: bool


@dataclass(frozen=True)
class SemanticModel:
    name: str
    time_dimension: str | None
    """The one by which its measures are dated, unless they name another."""
    primary_entity: str | None
    entities: tuple[Element, ...]
    dimensions: tuple[Element, ...]
    measures: tuple[Measure, ...]

    def dimension(self, name: str) -> Element:
        return next(each for each in self.dimensions if each.name.lower() == name.lower())

    def entity(self, name: str) -> Element:
        return next(each for each in self.entities if each.name.lower() == name.lower())


@dataclass(frozen=True)
class MetricDefinition:
    name: str
    type: str
    filters: tuple[str, ...]
    expr: str
    inputs: tuple[Input, ...]
    """The operands of a derived metric, or the numerator and the denominator of a ratio."""
    sources: tuple[Input, ...]
    """What a simple or cumulative metric aggregates, or the two steps of a conversion."""
    own_measure: Measure | None
    """The aggregation of a simple metric in the newer form, which has no `sources`."""
    fill_nulls_with: int | None
    window: Window | None
    conversion_entity: str | None
    counts_conversions: bool
    """Whether a conversion metric gives the number of conversions, instead of their rate."""
    entry: Json = field(compare=False, repr=False)


@dataclass(frozen=True)
class SemanticManifest:
    metrics: Mapping[str, MetricDefinition]
    models: Mapping[str, SemanticModel]
    custom_grains: tuple[str, ...]
    entry: Json = field(compare=False, repr=False)


def read_semantic_manifest(entry: Json) -> SemanticManifest:
    spines = (entry.get("project_configuration") or {}).get("time_spines") or ()
    return SemanticManifest(
        {each["name"]: read_metric(each) for each in entry.get("metrics") or ()},
        {each["name"]: read_semantic_model(each) for each in entry.get("semantic_models") or ()},
        tuple(grain["name"] for spine in spines for grain in spine.get("custom_granularities") or ()),
        entry,
    )


def read_semantic_model(entry: Json) -> SemanticModel:
    return SemanticModel(
        name=entry["name"],
        time_dimension=(entry.get("defaults") or {}).get("agg_time_dimension"),
        primary_entity=entry.get("primary_entity"),
        entities=tuple(map(_element, entry.get("entities") or ())),
        dimensions=tuple(map(_element, entry.get("dimensions") or ())),
        measures=tuple(_measure(each, entry["name"]) for each in entry.get("measures") or ()),
    )


def read_metric(entry: Json) -> MetricDefinition:
    kind, params = str(entry.get("type")).lower(), entry.get("type_params") or {}
    conversion, cumulative = (params.get(f"{each}_type_params") or {} for each in ("conversion", "cumulative"))
    own = params.get("metric_aggregation_params") if kind == "simple" else None
    operands = {"ratio": [params.get("numerator"), params.get("denominator")], "derived": params.get("metrics")}
    # dbt may name both a metric and a measure for one source. MetricFlow then uses the metric.
    sources = {
        "simple": [] if own else [(None, params.get("measure"))],
        "cumulative": [(cumulative.get("metric"), params.get("measure"))],
        "conversion": [
            (conversion.get(f"{step}_metric"), conversion.get(f"{step}_measure")) for step in ("base", "conversion")
        ],
    }
    return MetricDefinition(
        name=entry["name"],
        type=kind,
        filters=_filters(entry),
        expr=str(params.get("expr") or ""),
        inputs=tuple(_input(each) for each in operands.get(kind) or () if each),
        sources=tuple(
            _input(source, is_measure=not metric)
            for metric, measure in sources.get(kind, ())
            if (source := metric or measure)
        ),
        own_measure=_measure(own | {"name": entry["name"], "expr": params.get("expr")}, own["semantic_model"])
        if own
        else None,
        fill_nulls_with=params.get("fill_nulls_with"),
        window=next(filter(None, map(_window, (conversion, cumulative, params))), None),
        conversion_entity=conversion.get("entity"),
        counts_conversions=str(conversion.get("calculation")).lower() == "conversions",
        entry=entry,
    )


def _input(written: Json | str, *, is_measure: bool = False) -> Input:
    entry = written if isinstance(written, dict) else {"name": written}
    to_grain = entry.get("offset_to_grain")
    offset = _window({"grain_to_date": to_grain} if to_grain else {"window": entry.get("offset_window")})
    return Input(
        entry["name"], is_measure, _filters(entry), entry.get("alias"), offset, entry.get("fill_nulls_with"), entry
    )


def _measure(entry: Json, semantic_model: str) -> Measure:
    return Measure(
        name=entry["name"],
        semantic_model=semantic_model,
        agg=str(entry.get("agg")).lower(),
        expr=_expr(entry),
        time_dimension=entry.get("agg_time_dimension"),
        agg_params=entry.get("agg_params"),
        non_additive_dimension=entry.get("non_additive_dimension"),
        meta=_meta(entry),
    )


def _element(entry: Json) -> Element:
    grain = (entry.get("type_params") or {}).get("time_granularity")
    return Element(
        name=entry["name"],
        type=str(entry.get("type")).lower(),
        expr=_expr(entry),
        label=entry.get("label") or "",
        description=entry.get("description") or "",
        meta=_meta(entry),
        grain=grain and grain.lower(),
        is_partition=bool(entry.get("is_partition")),
    )


def _meta(entry: Json) -> Json:
    meta: Json = (entry.get("config") or {}).get("meta") or entry.get("meta") or {}
    return meta


def _expr(entry: Json) -> str:
    return str(entry["name"] if entry.get("expr") is None else entry["expr"]).strip()


def _filters(entry: Json) -> tuple[str, ...]:
    """dbt 1.6 wrote a single filter where later versions write a list."""
    written = entry.get("filter") or {}
    clauses = written.get("where_filters") or [written]
    return tuple(each["where_sql_template"] for each in clauses if "where_sql_template" in each)


def _window(entry: Json) -> Window | None:
    if window := entry.get("window"):
        return Window(int(window["count"]), window["granularity"].lower().removesuffix("s"))
    return Window(1, entry["grain_to_date"].lower(), to_date=True) if entry.get("grain_to_date") else None
