"""The one way from a question to a number: through the project's metrics."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kpi.calendar import Calendar
from kpi.errors import InputError
from kpi.hours import HOUR, Hours
from kpi.language import Language, Phrases
from kpi.metrics import compiler, tables
from kpi.metrics.caveats import caveats
from kpi.metrics.dimensions import GRAINS, METRIC_TIME, Dimension, GroupBys
from kpi.metrics.formula import Formula
from kpi.metrics.inferred_units import infer_unit
from kpi.metrics.query import Condition, MetricQuery
from kpi.metrics.semantics import Semantics
from kpi.period import Period
from kpi.project import Project
from kpi.segment import Value
from kpi.units import Unit
from kpi.warehouse import Table, Warehouse

if TYPE_CHECKING:
    from kpi.catalog import Catalog


class SemanticLayer:
    def __init__(self, project: Project, catalog: "Catalog", warehouse: Warehouse) -> None:
        self.project = project
        self.catalog = catalog
        self.warehouse = warehouse
        self._semantics = Semantics(project, catalog, warehouse)
        self._compiler = compiler.Compiler(project, self._semantics, warehouse)

    def hide_pii(self) -> None:
        """From now on, refuse whatever could show personal data. Call it before any result can reach a model."""
        self._compiler.hides_pii = self.warehouse.hide_values_in_errors = True

    def compile(self, query: MetricQuery) -> str:
        """SQL whose columns are the `by` names and then the metrics. It can be used as a subquery."""
        return self._compile(query)

    def cached(self, kind: str, metrics: Sequence[str], detail: object, compute: Callable[[], Any]) -> Any:
        """The JSON that `compute` gives, kept for as long as the metrics' definitions and `detail` stay the same."""
        return self._semantics.cached(kind, self._resolve_metrics(metrics), detail, compute)

    def query(self, query: MetricQuery) -> Table:
        """The values, cut off at the project's row limit."""
        return self._run(self.compile(query))

    def caveats(self, query: MetricQuery, language: Language = "en") -> list[str]:
        """Notes on incomplete days, weeks or windows, which a reader could mistake for a change."""
        metrics = self._resolve_metrics(query.metrics)
        by = [self.dimension(name, *metrics) for name in query.by]
        facts = {each: self._semantics.facts(each) for each in metrics}
        windows = {name: each.days_after for name, each in facts.items() if each.has_conversion}
        calendar = Calendar(self.project.settings.timezone, self.project.settings.first_weekday)
        hidden = [Phrases("kpi.metrics", language)("caveat.hidden_rows")] if self.project.hidden_areas else []
        return [*caveats(query.period, by, windows, calendar, language), *hidden]

    def compile_sql(self, metric_sql: str, params: Mapping[str, Value] | None = None) -> str:
        """Metric SQL as the warehouse's own SQL, with each `:name` bound to a value."""
        from kpi.metrics.metric_sql import compile_metric_sql

        return compile_metric_sql(metric_sql, params or {}, self._compiler)

    def sql(self, metric_sql: str, params: Mapping[str, Value] | None = None) -> Table:
        return self._run(self.compile_sql(metric_sql, params))

    def dimensions(self, *metrics: str, entities: bool = False) -> tuple[Dimension, ...]:
        """Those that all the metrics have, nearest first, each under one name."""
        found = self.group_bys(metrics).distinct()
        return tuple(
            each.at("day") if each.grain and not each.is_day else each
            for each in found
            if (entities or each.kind != "entity") and not (self._compiler.hides_pii and each.pii)
        )

    def dimension(self, name: str, *metrics: str) -> Dimension:
        """The dimension or entity that a typed name means."""
        return self._compiler.permitted(self.group_bys(metrics).resolve(name))

    def grains(self, *metrics: str) -> tuple[str, ...]:
        """Every grain of `metric_time` that the metrics share, from hours at the finest, and then the custom ones."""
        names = self.group_bys(metrics)
        finest = max(GRAINS.index(names.by_stem[METRIC_TIME].grain or "day"), GRAINS.index("hour"))
        return (*GRAINS[finest:], *(names.custom_grains if finest <= GRAINS.index("day") else ()))

    def during_hours(self, hours: Hours, *metrics: str, every_week: bool = False) -> str:
        """A filter that keeps those hours or, with `every_week`, the same hours of any week, to compare them with."""
        if "hour" not in (grains := self.grains(*metrics)):
            raise InputError(f"{' and '.join(metrics)} has no hours, only {grains[0]}s. Give the period as whole days.")
        time, literal = f"{METRIC_TIME}__hour", self.warehouse.syntax.literal
        if not every_week:
            return f"{time} >= {literal(hours.start)} and {time} < {literal(hours.end)}"
        if hours.period.days > 7:
            raise InputError(f"{hours} spans over a week. Give the period as whole days.")
        tests = []
        for day in hours.period:
            first = hours.start.hour if day == hours.period.start else 0
            last = (hours.end - HOUR).hour if day == hours.period.end else 23
            weekday = f"{METRIC_TIME}__extract_dow = {day.isoweekday()} and " if hours.period.days > 1 else ""
            tests.append(f"({weekday}extract(hour from {time}) between {first} and {last})")
        return " or ".join(tests)

    def values(
        self, metric: str, dimension: str, *, period: Period | None = None, like: str | None = None, limit: int = 50
    ) -> Table:
        """A dimension's values with the number of rows that have each, commonest first. `like` is text within them."""
        found, formula = self.dimension(dimension, metric), self.formula(metric)
        rows = (formula.ratio[1] if formula.ratio else formula.parts[0]).rows
        # One row more than was asked for shows whether any were left out.
        query = MetricQuery((rows,), (found.name,), period, order=(f"-{rows}", found.name), limit=max(limit, 0) + 1)
        conditions = [compiler.containing(found, like, self.warehouse.syntax)] if like else []
        table = self.warehouse.run(self._compile(query, conditions), max_rows=max(limit, 0))
        return replace(table, columns=(dimension, "rows"))

    def filter_values(self, where: str, *metrics: str) -> Mapping[str, tuple[Value, ...]]:
        """The values that a filter tests each dimension for. Given metrics, the keys are MetricFlow's names."""
        from kpi.metrics.filters import compared_values

        found: dict[str, tuple[Value, ...]] = {}
        for typed, value in compared_values(where, self.warehouse.dialect):
            name = self.dimension(typed, *metrics).name if metrics else typed
            found[name] = tuple(dict.fromkeys((*found.get(name, ()), value)))
        return found

    def formula(self, metric: str) -> Formula:
        return self._semantics.formula(metric)

    def numerator_ties(self, metric: str) -> Mapping[str, str]:
        """By dimension: `value` if it is made from what the metric aggregates, `condition` if it picks the rows."""
        return self._semantics.facts(self._semantics.name(metric)).numerator_ties

    def unit(self, metric: str) -> Unit:
        return infer_unit(metric, self.catalog, self.formula)

    def sample(self, model: str, rows: int = 10, *, period: Period | None = None) -> Table:
        """Some rows of a model's table, with personal columns masked."""
        if self.project.person:
            self.project.person.require_all_rows("sample a table")
        return tables.sample(self._semantics, self.warehouse, model, rows, period)

    def sample_sql(self, model: str, period: Period) -> str:
        """What `sample` would run, to estimate its cost. Its result is not masked, so don't run it."""
        node = self.catalog.node(model)
        return tables.sample_sql(self._semantics, self.warehouse.syntax, node, tables.SAMPLE_ROWS[0], period)

    def grain_check_sql(self, metric: str, model: str, period: Period) -> str | None:
        """SQL for `metric_time__day, row_count, key_count` of a model, or None if its grain or its day is unknown."""
        if self.project.hidden_areas:
            return None
        return tables.grain_check_sql(
            self._semantics, self.warehouse.syntax, self._semantics.name(metric), model, period
        )

    @property
    def metric_names(self) -> frozenset[str]:
        return self._semantics.metric_names

    def group_bys(self, metrics: Sequence[str]) -> GroupBys:
        return self._semantics.group_bys(self._resolve_metrics(metrics))

    def _compile(self, query: MetricQuery, conditions: Sequence[Condition] = ()) -> str:
        metrics, syntax = self._resolve_metrics(query.metrics), self.warehouse.syntax
        names = self._semantics.group_bys(metrics)
        by = {name.strip().lower(): names.resolve(name) for name in query.by}
        conditions = [
            *([compiler.during(query.period, names.resolve(METRIC_TIME), syntax)] if query.period else []),
            *(compiler.equal_to(names.resolve(name), value, syntax) for name, value in query.segment.items()),
            *conditions,
        ]
        if query.where and query.where.strip():
            conditions += self._where(query.where, metrics, names)
        sql = self._compiler.select(metrics, list(by.items()), conditions)
        if query.order:
            sql += "\nORDER BY " + ", ".join(self._ordering(each, by, metrics, names) for each in query.order)
        if query.limit is not None:
            if not 0 <= query.limit < 2**63:
                raise InputError(f"The limit {query.limit} is not a number of rows. Give one from 0 up.")
            sql += f"\nLIMIT {query.limit:d}"
        return sql

    def _where(self, where: str, metrics: Sequence[str], names: GroupBys) -> list[Condition]:
        def read() -> list[object]:
            from kpi.metrics.filters import conditions_of
            from kpi.metrics.guard import checked_condition

            dialect = self.warehouse.dialect
            conditions = conditions_of(checked_condition(where, dialect), names, self.metric_names, dialect)
            return [each.as_json() for each in conditions]

        return [Condition.from_json(each, names) for each in self._semantics.cached("where", metrics, where, read)]

    def _ordering(self, typed: str, by: Mapping[str, Dimension], metrics: Sequence[str], names: GroupBys) -> str:
        name, _, direction = typed.strip().lower().partition(" ")
        is_descending = name.startswith("-") or direction.strip() == "desc"
        name = name.removeprefix("-")
        dimension = None if name in metrics else by.get(name) or names.find(name)
        columns = [*by.values(), *metrics]
        if (dimension or name) not in columns or direction.strip() not in ("", "asc", "desc"):
            raise InputError(
                f"Can't order by {typed[:80]!r}. Use {' or '.join([*by, *metrics])}, with - for descending."
            )
        return f"{columns.index(dimension or name) + 1}{' DESC' if is_descending else ''} NULLS LAST"

    def _resolve_metrics(self, metrics: Sequence[str]) -> list[str]:
        if not metrics:
            raise InputError("Name at least one metric. `kpi search` finds them.")
        return list(dict.fromkeys(map(self._semantics.name, metrics)))

    def _run(self, sql: str) -> Table:
        return self.warehouse.run(sql, max_rows=self.project.settings.limits.rows)
