"""Metric values, computed only through the project's semantic layer."""

from kpi.metrics.dimensions import Dimension
from kpi.metrics.formula import Formula, Part
from kpi.metrics.layer import SemanticLayer
from kpi.metrics.query import MetricQuery

__all__ = ["Dimension", "Formula", "MetricQuery", "Part", "SemanticLayer"]
