"""What a metric can be grouped and filtered by, and the names that people type for it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from kpi.errors import InputError, UnclearError, suggest

METRIC_TIME = "metric_time"
GRAIN_DAYS = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
GRAINS = ("nanosecond", "microsecond", "millisecond", "second", "minute", "hour", *GRAIN_DAYS)
_TIME_WORDS = {"date": "day", **{grain: grain for grain in ("hour", *GRAIN_DAYS)}}
DATE_PARTS = ("year", "quarter", "month", "day", "dow", "doy")


@dataclass(frozen=True)
class Dimension:
    name: str
    """MetricFlow's name: `visit__channel`, `metric_time__day`."""
    short_name: str
    label: str = ""
    description: str = ""
    kind: Literal["categorical", "time", "entity"] = "categorical"
    pii: bool = False
    model: str | None = None
    """The unique_id of the dbt model that holds it."""
    joins: tuple[str, ...] = ()
    """The entities through which other models are joined to reach it."""
    grain: str | None = None
    """Of a time dimension: `day`, `week`, a custom grain, or a part such as `extract_dow`."""
    aliases: tuple[str, ...] = ()

    @property
    def stem(self) -> str:
        """The name without its grain."""
        return self.name.removesuffix(f"__{self.grain}")

    @property
    def is_day(self) -> bool:
        """Whether its values are whole days."""
        return self.grain in GRAIN_DAYS

    def at(self, grain: str) -> "Dimension":
        return replace(self, name=f"{self.stem}__{grain}", grain=grain)


class GroupBys:
    """Every name that some metrics can all be grouped by. Time dimensions are listed at their finest grain."""

    def __init__(
        self,
        metrics: Iterable[str],
        items: Iterable[Dimension],
        custom_grains: Iterable[str] = (),
        per_metric: Iterable["GroupBys"] = (),
    ) -> None:
        self._metrics = " and ".join(metrics)
        self._per_metric = tuple(per_metric)
        self.custom_grains = tuple(custom_grains)
        self.by_stem = {item.stem: item for item in sorted(items, key=lambda item: (len(item.joins), len(item.name)))}

    def distinct(self) -> tuple[Dimension, ...]:
        """Each one under its shortest name, where MetricFlow has several."""
        found: dict[object, Dimension] = {}
        for item in self.by_stem.values():
            found.setdefault((item.model, item.short_name, item.joins, item.kind), item)
        return tuple(sorted(found.values(), key=lambda item: (len(item.joins), item.name)))

    def find(self, typed: str) -> Dimension | None:
        """The dimension with that name. `channel` will do for `visit__channel` if no other ends the same way."""
        name = typed.strip().lower()
        stem, _, grain = name.rpartition("__")
        if found := self._by_stem(name):
            return found.at("day") if found.grain in GRAINS and not found.is_day else found
        is_grain = grain in (*GRAINS, *self.custom_grains, *(f"extract_{part}" for part in DATE_PARTS))
        found = self._by_stem(stem) if is_grain else None
        if not found or found.kind != "time":
            return None
        if grain in GRAINS and found.grain in GRAINS and GRAINS.index(grain) < GRAINS.index(found.grain):
            raise InputError(f"{self._metrics} has no {grain}s, only {found.grain}s. Use {found.name}.")
        return found.at(grain)

    def resolve(self, typed: str, metrics: Iterable[str] = ()) -> Dimension:
        """Like `find`, but `week` also means `metric_time__week`, and an unknown name is refused."""
        grain = _TIME_WORDS.get(typed.strip().lower())
        if found := self.find(typed) or (grain and self.find(f"{METRIC_TIME}__{grain}")):
            return found
        having = [each._metrics for each in self._per_metric if each.find(typed)]
        lacking = [each._metrics for each in self._per_metric if each._metrics not in having]
        if having and lacking:
            raise InputError(
                f"{typed} is a dimension of {' and '.join(having)}, but not of {' or '.join(lacking)}. "
                "Query them apart."
            )
        names = [item.name for item in self.distinct()]
        grains = [item.at(grain).name for item in self.distinct() if item.grain for grain in GRAIN_DAYS]
        short = {item.short_name: item.name for item in self.distinct()}
        hint = suggest(typed, [*names, *grains, *metrics]) or suggest(typed, short)
        raise InputError(
            f"{typed[:80]!r} is not a dimension of {self._metrics}.{hint or f' Choose from: {_listed(names)}.'}"
        )

    def _by_stem(self, stem: str) -> Dimension | None:
        if stem in self.by_stem:
            return self.by_stem[stem]
        alike = [item for item in self.distinct() if item.short_name == stem]
        nearest = [item for item in alike if not item.joins] or alike
        if len(nearest) > 1:
            names = [item.name for item in nearest]
            raise UnclearError(f"{stem!r} could be {' or '.join(names)}. Use the whole name.", names)
        return nearest[0] if nearest else None


def coarseness(dimension: Dimension) -> int:
    """A sort key that puts finer grains first, and last what has no standard grain."""
    return GRAINS.index(dimension.grain) if dimension.grain in GRAINS else len(GRAINS)


def longest(spans: list[int | None]) -> int | None:
    """The most of several numbers of days, where None means no limit."""
    return None if None in spans else max(each or 0 for each in spans)


def _listed(names: list[str], most: int = 30) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
