"""Explain why a metric in a dbt project moved.

These names are the public API, and `docs/python.md` describes them. Each is loaded when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kpi.analyses.diagnosis.result import Diagnosis
    from kpi.api import diagnose, query, sql, write_report
    from kpi.errors import InputError, KpiError

__all__ = ["Diagnosis", "InputError", "KpiError", "diagnose", "query", "sql", "write_report"]

_HOMES = {"Diagnosis": "kpi.analyses.diagnosis.result", "InputError": "kpi.errors", "KpiError": "kpi.errors"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'kpi' has no attribute {name!r}")
        return getattr(import_module(_HOMES.get(name, "kpi.api")), name)

    def __dir__() -> list[str]:
        return __all__
