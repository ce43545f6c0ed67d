import duckdb
import pytest

from kpi.adoption.marts.lightdash_filters import condition_sql
from kpi.errors import InputError
from kpi.warehouse.dialects import DIALECTS

VALUES = {"text": ["paid", "unpaid", "o'k", None], "integer": [1, 5, None], "boolean": [True, False, None]}


@pytest.mark.parametrize(
    ("kind", "value", "kept"),
    [
        ("text", "paid", ["paid"]),
        ("text", "!paid", ["unpaid", "o'k", None]),
        ("text", "%paid", ["paid", "unpaid"]),
        ("text", "!%pai%", ["o'k", None]),
        ("text", ["o'k", "paid"], ["paid", "o'k"]),
        ("text", None, [None]),
        ("integer", "!null", [1, 5]),
        ("integer", "> 1", [5]),
        ("integer", 1, [1]),
        ("boolean", "true", [True]),
        ("boolean", False, [False]),
    ],
)
def test_a_filter_keeps_the_rows_that_lightdash_keeps(kind, value, kept):
    condition = condition_sql("x", kind, value, DIALECTS["duckdb"])
    rows = duckdb.execute(f"select x from unnest(?) t(x) where {condition}", [VALUES[kind]]).fetchall()
    assert [x for (x,) in rows] == kept


@pytest.mark.parametrize(("kind", "value"), [("time", "inThePast 7 days"), ("integer", "1 or 1=1"), ("text", "a%b")])
def test_any_other_is_refused(kind, value):
    with pytest.raises(InputError):
        condition_sql("x", kind, value, DIALECTS["duckdb"])
