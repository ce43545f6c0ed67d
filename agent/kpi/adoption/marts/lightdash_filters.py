"""A Lightdash metric's filter, such as `status: "!cancelled"`, as SQL that keeps the same rows."""

import re

from kpi.errors import InputError
from kpi.warehouse.dialects import Dialect

_NUMBER = r"-?\d+(?:\.\d+)?"
_COMPARISON = re.compile(rf"\s*(>=|<=|>|<)\s*({_NUMBER})\s*")
_PATTERN = re.compile(r"%[^%]+%?|[^%]+%")


def condition_sql(column: str, kind: str, value: object, syntax: Dialect) -> str:
    """`kind` is the column's type, in our words or in Lightdash's."""
    if value is None or value in ("null", "NULL", "!null", "!NULL"):
        return f"{column} IS {'NOT ' * str(value).startswith('!')}NULL"
    if kind in ("time", "date", "timestamp"):
        raise InputError("it filters on a date, and a metric here is asked for any period")
    if isinstance(value, list) and value:
        return f"{column} IN ({', '.join(_literal(each, kind, syntax) for each in value)})"
    if not isinstance(value, str):
        return f"{column} = {_literal(value, kind, syntax)}"
    if compared := _COMPARISON.fullmatch(value):
        return f"{column} {compared[1]} {compared[2]}"
    term = value.removeprefix("!")
    if (
        not term
        or term.lower() == "empty"
        or re.search(r'[,^\\"]', term)
        or ("%" in term and not _PATTERN.fullmatch(term))
    ):
        raise InputError(f"the filter {value[:60]!r} is not understood")
    test = f"{column} LIKE {syntax.literal(term)}" if "%" in term else f"{column} = {_literal(term, kind, syntax)}"
    # Lightdash's "is not" keeps the rows that have no value.
    return f"(NOT ({test}) OR {column} IS NULL)" if value.startswith("!") else test


def _literal(value: object, kind: str, syntax: Dialect) -> str:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if kind == "boolean" and text.lower() in ("true", "false"):
        return text.upper()
    if kind in ("integer", "number") and re.fullmatch(_NUMBER, text):
        return text
    if kind in ("boolean", "integer", "number") or isinstance(value, dict | list):
        raise InputError(f"the filter {text[:60]!r} is not understood")
    return syntax.literal(text)
