"""Each `:name` becomes one value in the tree, so no value can be read as SQL."""

import math
import re
from collections.abc import Mapping

from sqlglot import exp

from kpi.errors import InputError, suggest
from kpi.segment import Value

MAX_VALUE_CHARACTERS = 10_000
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?", re.ASCII)
_WANT_NUMBERS = (exp.Limit, exp.Offset, exp.Fetch, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.Round)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.Lag, exp.Lead, exp.WindowSpec)


def bind_parameters(tree: exp.Expr, params: Mapping[str, Value]) -> None:
    """Text that spells a number is one where SQL sizes or counts, as after LIMIT or `>`. Elsewhere it stays text."""
    placeholders = list(tree.find_all(exp.Placeholder))
    names = {each.name for each in placeholders}
    for name in params.keys() - names:
        raise InputError(f"The SQL has no parameter :{name}.{suggest(name, names)}")
    for placeholder in placeholders:
        if placeholder.name not in params:
            name = placeholder.name if placeholder.this else "NAME"
            raise InputError(f"The parameter :{name} has no value. Give it one, as in --param {name}=VALUE.")
        placeholder.replace(_literal(params[placeholder.name], placeholder))


def _literal(value: Value, place: exp.Placeholder) -> exp.Expr:
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f":{place.name} is {value}, which is not a number that SQL can compare with.")
    if value is None or isinstance(value, bool | int | float):
        return exp.convert(value)
    text = str(value)
    if len(text) > MAX_VALUE_CHARACTERS:
        raise InputError(f":{place.name} is longer than {MAX_VALUE_CHARACTERS:,} characters, the limit for a value.")
    is_number = _NUMBER.fullmatch(text) and isinstance(place.parent, _WANT_NUMBERS + _ARITHMETIC)
    return exp.Literal.number(text) if is_number else exp.Literal.string(text)
