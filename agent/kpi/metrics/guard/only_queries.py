"""Only a SELECT, and within it only the clauses that compute.

Syntax is allowed by name, so whatever a dialect adds (INTO, FOR UPDATE, SETTINGS, hints) is refused until it is listed.
"""

from sqlglot import exp

from kpi.errors import InputError

_CLAUSES = """
    Select Subquery Union Except Intersect With CTE From Join Lateral Table TableAlias Values Where Group Rollup Cube
    GroupingSets Having Qualify Window WindowSpec Order Ordered Limit LimitOptions Offset Fetch Distinct Pivot
    PivotAlias UnpivotColumns Alias Filter WithinGroup IgnoreNulls RespectNulls HavingMax Lambda Kwarg PropertyEQ
"""
_VALUES = """
    Column Identifier Star Literal RawString National Boolean Null Var Tuple Paren Bracket Slice Interval IntervalSpan
    DataType DataTypeParam ColumnDef AtTimeZone FromTimeZone JSONPath JSONPathRoot JSONPathKey JSONPathSubscript
    JSONPathWildcard JSONKeyValue
"""
_OPERATORS = """
    Add Sub Mul Div IntDiv Mod Neg Pos DPipe Not EQ NEQ GT GTE LT LTE NullSafeEQ NullSafeNEQ Is In Between Like ILike
    Glob SimilarTo Escape Any All Overlaps BitwiseAnd BitwiseOr BitwiseXor BitwiseNot BitwiseLeftShift BitwiseRightShift
"""
_ALLOWED = frozenset((_CLAUSES + _VALUES + _OPERATORS).split())
_EXPLAINED = {
    "Dot": "A qualified function or a field of a value",
    "Into": "SELECT INTO",
    "Lock": "A locking clause",
    "Parameter": "A variable",
    "SessionParameter": "A setting",
    "ObjectIdentifier": "A cast to a catalog object",
}


def refuse_other_statements(tree: exp.Expr, dialect: str) -> None:
    if not isinstance(tree, exp.Query):
        raise InputError("Only a SELECT can be run, as in: select DIMENSION, METRIC from metrics")
    for node in tree.walk():
        kind = type(node).__name__
        if kind not in _ALLOWED and not isinstance(node, exp.Func):
            what = _EXPLAINED.get(kind, kind.upper())
            raise InputError(f"{what} is not allowed: metric SQL only reads `metrics` and computes. Take it out.")
        if isinstance(node, exp.Query) and any(node.args.get(key) for key in ("settings", "format", "options", "for_")):
            raise InputError("A query can't carry settings or a format. Take them out.")
        if isinstance(node, exp.DataType) and node.this is exp.DType.USERDEFINED:
            raise InputError("Only the warehouse's built-in types can be cast to. Check the type's spelling.")
