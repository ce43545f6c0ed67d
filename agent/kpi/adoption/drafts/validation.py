"""Whether a draft that dbt has parsed can be queried, and shows no personal data."""

from kpi.adoption.drafts.filters import reference, references, with_plain_names
from kpi.adoption.drafts.guard import table_of
from kpi.adoption.drafts.reading import Definitions, Json, texts_under
from kpi.adoption.trial import require_metrics, try_metrics, try_query
from kpi.catalog import Catalog
from kpi.errors import InputError
from kpi.metrics import MetricQuery
from kpi.workspace import Workspace


def validate(trial: Workspace, original: Catalog, definitions: Definitions, *, connect: bool = True) -> tuple[str, ...]:
    """The metrics that the draft adds. Without `connect`, the warehouse is not asked to check their SQL."""
    catalog = trial.catalog
    added = tuple(name for name in catalog.metric_names() if name not in original.metric_names())
    require_metrics(trial, [metric["name"] for metric in definitions.get("metrics", ())])
    for metric in definitions.get("metrics", ()):
        _check_filters(trial, metric)
    tables = {table_of(catalog, entry).unique_id for entry in definitions.get("semantic_models", ())}
    # A new dimension is tried with a metric that was there before.
    earlier_metrics = [
        name
        for table in tables
        for name in (catalog.downstream_names(table, "metric") or catalog.metrics_joining(table))[:1]
    ]
    try_metrics(trial, list(dict.fromkeys([*added, *earlier_metrics])), tables, connect=connect)
    for saved in definitions.get("saved_queries", ()):
        try_query(trial, saved_query(saved), connect=connect)
    return added


def saved_query(entry: Json) -> MetricQuery:
    params = entry["query_params"]
    by = tuple(reference(each).name if "(" in each else each for each in texts_under(params, "group_by"))
    where = " AND ".join(f"({with_plain_names(each)})" for each in texts_under(params, "where"))
    return MetricQuery(tuple(params["metrics"]), by, where=where or None)


def _check_filters(trial: Workspace, metric: Json) -> None:
    """A filter on a personal dimension would give its values away, one guess at a time."""
    layer, name = trial.metrics, metric["name"]
    filtered = [name, *trial.catalog.metric(name).inputs]
    for used in (each for condition in texts_under(metric, "filter") for each in references(condition)):
        if used.is_metric:
            layer.compile(MetricQuery((used.name,)))
            continue
        having = [each for each in filtered if layer.group_bys([each]).find(used.name)]
        for each in having or [name]:
            try:
                layer.dimension(used.name, each)
            except InputError as error:
                raise InputError(f"In the filter of {name}: {error}") from None
