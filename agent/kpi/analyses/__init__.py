"""The kinds of question that kpi answers, a folder for each. Listing one here gives it a command, a tool, a route and
reports."""

from importlib import import_module
from typing import Any

from kpi.analyses.analysis import Analysis
from kpi.errors import InputError, suggest
from kpi.result import Result

_FOLDERS = (
    "diagnosis",
    "values",
    "impact",
    "forecast",
    "comparison",
    "cohort",
    "funnel",
    "review",
)

ANALYSES: dict[str, Analysis] = {name: import_module(f"{__name__}.{name}").ANALYSIS for name in _FOLDERS}


def find_analysis(name: str) -> Analysis:
    if name not in ANALYSES:
        raise InputError(f"There is no analysis {name[:80]!r}.{suggest(name, ANALYSES)}")
    return ANALYSES[name]


def read_result(stored: Any) -> Result:
    """A result from its JSON, as the type of its own analysis. Format 1 names none, and is a diagnosis."""
    if isinstance(stored, Result):
        return stored
    return find_analysis(stored.get("analysis", "diagnosis")).result_type.model_validate(stored)
