"""The only Jinja that a draft may hold: MetricFlow's references to dimensions, entities and metrics."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from kpi.adoption.expressions import columns_in, refuse_jinja
from kpi.errors import InputError
from kpi.metrics.guard import checked_condition
from kpi.metrics.guard.parsing import write

_NAME = r"""\s*['"](\w+)['"]\s*"""
_FIELD = re.compile(rf"(?:Dimension|TimeDimension|Entity)\({_NAME}(?:,{_NAME})?\)(?:\.grain\({_NAME}\))?", re.ASCII)
_METRIC = re.compile(rf"""Metric\({_NAME},\s*(?:group_by\s*=\s*)?\[{_NAME}\]\s*\)""", re.ASCII)
_SLOT = re.compile(r"\{\{\s*([^{}]*?)\s*\}\}")


@dataclass(frozen=True)
class Reference:
    name: str
    is_metric: bool = False


def reference(call: str) -> Reference:
    """`TimeDimension('metric_time', 'week')` refers to `metric_time__week`."""
    if found := _METRIC.fullmatch(call.strip()):
        return Reference(found[1], is_metric=True)
    if found := _FIELD.fullmatch(call.strip()):
        return Reference("__".join(filter(None, found.groups())))
    raise InputError(
        f"{call[:80]!r} can't stand in a draft. Use Dimension('entity__name'), TimeDimension('metric_time', 'day'), "
        "Entity('name') or Metric('name', group_by=['entity'])."
    )


def references(condition: str) -> Iterator[Reference]:
    return (reference(slot[1]) for slot in _SLOT.finditer(condition))


def with_plain_names(condition: str) -> str:
    """The filter as `kpi query --where` takes it."""
    if any(each.is_metric for each in references(condition)):
        raise InputError("A drafted saved query can't filter on Metric(). Put that filter on a drafted metric.")
    return _SLOT.sub(lambda slot: reference(slot[1]).name, condition)


def guarded_filter(condition: str, dialect: str) -> str:
    """The filter written afresh from its checked tree. It reads no column but through a reference."""
    calls, mark = _SLOT.findall(condition), f"kpi{os.urandom(8).hex()}x"
    list(references(condition))
    sql = _SLOT.sub(lambda slot: f"{mark}{calls.index(slot[1])}x", condition)
    tree = checked_condition(refuse_jinja(sql), dialect)
    if tree.find(exp.Window):
        raise InputError("A filter can't hold a window function (OVER). Add that column to the dbt model.")
    marks = {f"{mark}{number}x" for number in range(len(calls))}
    columns = list(columns_in(tree))
    if strays := [each.sql() for each in columns if each.sql() not in marks]:
        hint = "{{ Dimension('entity__name') }}"
        raise InputError(f"A filter can't read the column {strays[0][:60]}. Name a dimension, as in {hint}.")
    written = refuse_jinja(write(tree, dialect))
    if written.count(mark) != len(columns):
        raise InputError("In a filter, {{ }} can't stand inside quotes. Take the quotes off.")
    return re.sub(rf"{mark}(\d+)x", lambda found: f"{{{{ {calls[int(found[1])]} }}}}", written)
