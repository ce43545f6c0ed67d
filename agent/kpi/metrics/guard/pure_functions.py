"""Only functions known to compute from their arguments: none that reads a file, a setting or the environment.

A function that the warehouse's users defined is unknown, so it is refused too.
"""

from sqlglot import exp

from kpi.errors import InputError

_PURE_FAMILIES = frozenset(("aggregate", "array", "json", "math", "string", "temporal"))
_EXCEPT = """
    AIAgg AISummarizeAgg Agg Apply CurrentTimezone GapFill Generator Inline JSONTable OpenJSON Secret SplitToTable Stack
    StrtokSplitToTable ToFile Unnest
"""
_ALSO = """
    And Or Xor Case If Cast TryCast Try Coalesce Nullif Nvl2 DecodeCase EqualNull Exists Greatest Least Collate Pow
    RegexpLike ApproxDistinct SafeFunc Typeof ToBoolean WeekStart WidthBucket RangeBucket Rand Int64 Float64
"""
# sqlglot has no class for these.
UNTYPED_AGGREGATES = frozenset(
    [
        "arbitrary",
        "entropy",
        "every",
        "favg",
        "fsum",
        "geomean",
        "geometric_mean",
        "histogram",
        "mad",
        "mean",
        "product",
        "sem",
        "wavg",
        "weighted_avg",
    ]
)
_UNTYPED = """
    age array_has array_has_all array_has_any century date_part datepart date_sub datesub decade div div0 div0null
    divide epoch even fdiv fmod format_bytes gcd icontains ifnull isfinite isodow isoyear last_day lcm list_avg
    list_count list_extract list_has list_position list_sum list_unique make_date make_time make_timestamp now prefix
    printf regexp_match regexp_matches regexp_split_to_array round_even roundbankers strip_accents suffix time_bucket
    timezone to_char to_date to_hours to_minutes to_months to_number to_seconds to_timestamp to_weeks to_years today
    try_strptime weekday yearweek zeroifnull
"""
_REFUSED, _ALLOWED, _ALLOWED_NAMES = set(_EXCEPT.split()), set(_ALSO.split()), {*_UNTYPED.split(), *UNTYPED_AGGREGATES}


def refuse_impure_functions(tree: exp.Expr, dialect: str) -> None:
    for function in tree.find_all(exp.Func):
        if not _is_pure(function):
            name = function.name if isinstance(function, exp.Anonymous) else function.sql_name()
            raise InputError(
                f"The function {name[:60].lower()} is not allowed. Metric SQL has the common functions on numbers, "
                "text, dates and arrays, and none that reads files, settings or other tables."
            )


def _is_pure(function: exp.Func) -> bool:
    kind = type(function)
    if isinstance(function, exp.Anonymous):
        return function.name.lower() in _ALLOWED_NAMES
    if isinstance(function, exp.Unnest):
        return isinstance(function.parent, exp.In)
    is_in_family = kind.__module__.rpartition(".")[2] in _PURE_FAMILIES
    return kind.__name__ in _ALLOWED or (is_in_family and kind.__name__ not in _REFUSED)
