"""Who came, went, grew and shrank. The warehouse sorts the entities, and returns only totals and the largest few."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from kpi.analyses.diagnosis.bridge.ends import span_sql
from kpi.analyses.diagnosis.bridge.lines import Line, Split
from kpi.analyses.diagnosis.bridge.result import BridgeEffect, Mover
from kpi.analyses.diagnosis.observations import Observations
from kpi.metrics import Dimension
from kpi.period import Period
from kpi.policy import bridges
from kpi.segment import as_value
from kpi.wording import Joined, phrase

_EFFECTS: dict[str, BridgeEffect] = {
    "new": "new",
    "returned": "new",
    "lost": "lost",
    "grew": "grew",
    "shrank": "shrank",
}
_BALANCE = re.compile(r"\b(mrr|arr|recurring|balance|seats|subscri\w+)\b|残高|契約")
_EARLIEST = date(1970, 1, 1)


def has_movements(seen: Observations) -> bool:
    """Whether the metric is an amount that each entity has its own share of."""
    formula = seen.subject.formula
    is_amount = all(part.kind in ("sum", "semi_additive", "cumulative") for part in formula.parts)
    return is_amount and not formula.ratio and (len(formula.parts) == 1 or "/" not in formula.text)


def is_balance(seen: Observations) -> bool:
    """A level that is read on one day, or one month of a table that holds a level for each month."""
    is_one_step = seen.history.timeline.grain != "day" and seen.movement.expectation.length == 1
    return has_movements(seen) and (is_one_step or seen.subject.formula.parts[0].kind == "semi_additive")


def holder_of(seen: Observations) -> Dimension | None:
    """The entity that holds a balance: the one that its measure is grouped by, or else the model's only foreign one."""
    models = [
        each for each in seen.catalog.upstream(seen.scope.metric.unique_id) if each.resource_type == "semantic_model"
    ]
    words = f"{seen.scope.metric.name} {seen.scope.metric.label}".lower().replace("_", " ")
    # A monthly table may as well hold sales, which their dimensions explain better than who came and went.
    is_held = seen.subject.snapshot or _BALANCE.search(words) or not seen.dimensions
    if not is_balance(seen) or not is_held or len(models) != 1:
        return None
    model = seen.catalog.semantic_model(models[0].name)
    windows = [each.non_additive_dimension or {} for each in model.measures]
    grouped = {name for each in windows for name in each.get("window_groupings") or ()}
    names = grouped or {each.name for each in model.entities if each.type == "foreign"}
    usable = seen.workspace.metrics.dimensions(seen.subject.metric, entities=True)
    return next((each for each in usable if each.kind == "entity" and {each.name} == names), None)


def by_entity(seen: Observations, entity: Dimension, earlier: Period) -> Split:
    say = seen.observer.wording(seen.subject.metric, "kpi.analyses.diagnosis.bridge")
    name, is_personal = _name_of(seen, entity)
    tells_returns = is_balance(seen) and earlier < seen.period
    sql = _sql(seen, entity, name, earlier, named=not is_personal, tells_returns=tells_returns)
    table, evidence = seen.observer.log.run(sql, say("purpose.movements", entity=say.dimension(entity.name)))
    lines = []
    for movement in dict.fromkeys(table.column("movement")):
        rows = [row for row in table.rows if row[0] == movement]
        count, before, after = int(rows[0][1]), float(rows[0][2]), float(rows[0][3])
        if movement == "unknown":
            segment = {entity.name: None}
            lines.append(
                Line(segment, {"grew" if after > before else "shrank": after - before}, segment, before, after)
            )
        elif movement in _EFFECTS:
            largest = () if is_personal else tuple(_mover(entity, row[4:]) for row in rows)
            effects = {_EFFECTS[movement]: after - before}
            lines.append(Line(phrase(f"movement.{movement}"), effects, {}, before, after, count=count, largest=largest))
    notes = [phrase("method.balance" if tells_returns else "method.movements", entity=entity)]
    notes += [phrase("method.personal", entity=entity)] if is_personal else []
    return Split("movements", lines, Joined(notes), (entity.name,), (evidence,))


def _mover(entity: Dimension, row: Sequence[Any]) -> Mover:
    key, name, before, after = row
    return Mover(
        name=str(key if name is None else name), segment={entity.name: as_value(key)}, before=before, after=after
    )


def _name_of(seen: Observations, entity: Dimension) -> tuple[Dimension | None, bool]:
    """The dimension that holds an entity's name, and whether the entity is personal data."""
    wanted = {f"{entity.name}__name", f"{entity.name}__{entity.short_name}_name"}
    found = seen.workspace.metrics.group_bys([seen.subject.metric]).by_stem
    name = next((found[each] for each in sorted(wanted) if each in found), None)
    is_personal = entity.pii or bool(name and name.pii)
    return None if is_personal else name, is_personal


def _sql(
    seen: Observations, entity: Dimension, name: Dimension | None, earlier: Period, *, named: bool, tells_returns: bool
) -> str:
    subject, syntax = seen.subject, seen.workspace.warehouse.syntax
    by, key = [each.name for each in (entity, name) if each], syntax.name(entity.name)
    value = f"coalesce({syntax.name(subject.metric)}, 0)"
    keys = f"{key} as entity_key, {syntax.name(name.name) if name else syntax.text('null')} as entity_name"
    sources = [
        (f"{value} as was, 0 as is_now, 0 as ever", span_sql(seen, [subject.metric], earlier, by)),
        (f"0 as was, {value} as is_now, 0 as ever", span_sql(seen, [subject.metric], seen.period, by)),
    ]
    if tells_returns:
        time = "metric_time__month" if subject.formula.grain == "day" else subject.time
        history = subject.query((subject.metric,), Period(_EARLIEST, earlier.end - timedelta(1)), (*by, time))
        sources.append((f"0 as was, 0 as is_now, abs({value}) as ever", seen.workspace.metrics.compile(history)))
    sides = "\nunion all\n".join(
        f"select {keys}, {figures} from (\n{sql}\n) as side_{at}" for at, (figures, sql) in enumerate(sources)
    )
    within = "over (partition by movement"
    return f"""with sides as (
{sides}
),
entities as (
  select entity_key, max(entity_name) as entity_name, sum(was) as was, sum(is_now) as is_now, max(ever) as ever
  from sides group by entity_key
),
movements as (
  select entities.*, case
    when entity_key is null then 'unknown'
    when was = 0 and ever > 0 then 'returned'
    when was = 0 then 'new'
    when is_now = 0 then 'lost'
    when is_now > was then 'grew'
    else 'shrank' end as movement
  from entities where abs(is_now - was) > 0.000000001 * abs(was)
),
ranked as (
  select movements.*, count(*) {within}) as entity_count,
    sum(was) {within}) as all_before, sum(is_now) {within}) as all_after,
    row_number() {within} order by abs(is_now - was) desc, entity_key) as place
  from movements
)
select movement, entity_count, all_before, all_after{", entity_key, entity_name, was, is_now" * named}
from ranked where place <= {bridges.LARGEST_NAMES if named else 1}
order by movement, place"""
