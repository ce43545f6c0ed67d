"""A dbt project's models, metrics, annotations and lineage, read from its artifacts."""

from kpi.catalog.catalog import Catalog
from kpi.catalog.loading import open_catalog, open_manifest
from kpi.catalog.values import (
    AnnotationFault,
    Column,
    ColumnLineage,
    ColumnStep,
    Failure,
    Hit,
    JoinKey,
    JoinPath,
    JoinStep,
    Metric,
    Node,
    PipelineStatus,
    Risk,
)

__all__ = [
    "AnnotationFault",
    "Catalog",
    "Column",
    "ColumnLineage",
    "ColumnStep",
    "Failure",
    "Hit",
    "JoinKey",
    "JoinPath",
    "JoinStep",
    "Metric",
    "Node",
    "PipelineStatus",
    "Risk",
    "open_catalog",
    "open_manifest",
]
