"""The guard: SQL from a person or a model may read the table `metrics` and nothing else.

What reaches the warehouse is always written afresh from the checked tree, never copied from the input.
A rule is a function of the tree and the dialect that raises InputError. To add one, write its file and list it here.
"""

from collections.abc import Mapping

from sqlglot import exp

from kpi.errors import InputError
from kpi.metrics.guard.only_metrics import RawTableError, refuse_other_tables
from kpi.metrics.guard.only_queries import refuse_other_statements
from kpi.metrics.guard.parameters import bind_parameters
from kpi.metrics.guard.parsing import parse_one, write
from kpi.metrics.guard.plain_names import refuse_special_names
from kpi.metrics.guard.pure_functions import refuse_impure_functions
from kpi.segment import Value

__all__ = ["RawTableError", "checked_condition", "checked_query"]

RULES = (refuse_other_statements, refuse_other_tables, refuse_special_names, refuse_impure_functions)


def checked_query(sql: str, dialect: str, params: Mapping[str, Value] | None = None) -> exp.Expr:
    tree = parse_one(sql, dialect)
    bind_parameters(tree, params or {})
    _check(tree, dialect)
    return tree


def checked_condition(sql: str, dialect: str) -> exp.Expr:
    """A filter on its own, as `--where` takes it."""
    words = sql.split(maxsplit=1)
    condition = parse_one(words[1] if len(words) == 2 and words[0].lower() == "where" else sql, dialect)
    if not isinstance(condition, exp.Condition) or isinstance(condition, exp.Literal):
        raise InputError("A filter is one SQL condition on dimensions, as in DIMENSION = 'value'.")
    if any(call.name.lower() in ("dimension", "timedimension", "entity") for call in condition.find_all(exp.Anonymous)):
        raise InputError("Name dimensions plainly, without Jinja, as in DIMENSION = 'value'.")
    bind_parameters(condition, {})
    _check(
        exp.Select(
            expressions=[exp.true()], from_=exp.From(this=exp.table_("metrics")), where=exp.Where(this=condition)
        ),
        dialect,
    )
    if condition.find(exp.Query):
        raise InputError("A filter can't hold a subquery. Use `kpi sql`, where a WHERE can.")
    return condition


def _check(tree: exp.Expr, dialect: str) -> None:
    for rule in RULES:
        rule(tree, dialect)
    # Should sqlglot ever write a name or a value without its escapes, the text would say more than the tree.
    written = parse_one(write(tree, dialect), dialect, limited=False)
    for rule in RULES:
        rule(written, dialect)
