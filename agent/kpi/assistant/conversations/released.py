"""The state of a conversation as the first release stored it, which held a `reading` in place of a request."""

from typing import Any

_UNCHANGED = ("metric", "period", "by", "direction", "language", "notes", "ignored", "filters", "excluded_areas")


def request_of(reading: dict[str, Any]) -> dict[str, Any]:
    """Its `where` holds all of its conditions, those of flags too. A turn takes that apart again as it reads."""
    areas = reading.get("areas") or [*filter(None, [reading.get("area")])]
    return {name: reading[name] for name in (*_UNCHANGED, "baseline", "where") if reading.get(name)} | {
        "analysis": "diagnosis" if reading["intent"] == "why" else "values",
        "other_metrics": reading.get("metrics", [])[1:],
        "area": next(iter(areas), None),
        "other_areas": areas[1:],
    }
