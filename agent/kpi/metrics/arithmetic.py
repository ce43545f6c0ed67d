"""The arithmetic of a metric, as a tree that can be stored as JSON and evaluated on arrays.

A term is a number, the name of an input, or a list of an operator and its operands: `["/", "a", ["+", "b", 1]]`.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache, reduce
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

Term: TypeAlias = "float | str | list[Any] | None"

_OPERATORS = {
    "Add": "+",
    "Sub": "-",
    "Mul": "*",
    "Div": "/",
    "SafeDivide": "/",
    "Pow": "power",
    "Nullif": "nullif",
    "GT": ">",
    "GTE": ">=",
    "LT": "<",
    "LTE": "<=",
    "EQ": "=",
    "NEQ": "<>",
    **{name: name.lower() for name in ("Abs", "Sqrt", "Ln", "Exp", "Floor", "Ceil", "Coalesce", "Greatest", "Least")},
}


class UnknownArithmeticError(Exception):
    """An expression that only the warehouse can evaluate."""


def read_term(expr: str, dialect: str) -> Term:
    """The term of a derived metric's `expr`."""
    import sqlglot

    try:
        return _term(sqlglot.parse_one(expr, dialect=dialect))
    except (sqlglot.errors.SqlglotError, ValueError) as error:
        raise UnknownArithmeticError from error


def _term(node: Any) -> Term:
    kind = type(node).__name__
    if node is None or kind == "Null":
        return None
    if kind == "Column":
        return str(node.name).lower()
    if kind == "Literal":
        return float(node.this)
    if kind == "Paren" or (kind in ("Cast", "TryCast") and _keeps_fractions(node.to)):
        return _term(node.this)
    if kind == "Neg":
        return ["*", -1.0, _term(node.this)]
    if kind == "If":
        return ["if", _term(node.this), _term(node.args["true"]), _term(node.args.get("false"))]
    if kind == "Case" and not node.this:
        otherwise = _term(node.args.get("default"))
        for branch in reversed(node.args["ifs"]):
            otherwise = ["if", _term(branch.this), _term(branch.args["true"]), otherwise]
        return otherwise
    if kind in _OPERATORS:
        operands = [node.this, *([node.expression] if node.expression else []), *node.expressions]
        if len(operands) == len(list(node.iter_expressions())):
            return [_OPERATORS[kind], *map(_term, operands)]
    raise UnknownArithmeticError


def _keeps_fractions(to: Any) -> bool:
    return bool(to.is_type("double", "float", "decimal", "bigdecimal"))


def substituted(term: Term, inputs: Mapping[str, Term]) -> Term:
    if isinstance(term, list):
        return [term[0], *(substituted(each, inputs) for each in term[1:])]
    return inputs[term] if isinstance(term, str) else term


def names_in(term: Term) -> list[str]:
    if isinstance(term, list):
        return list(dict.fromkeys(name for each in term[1:] for name in names_in(each)))
    return [term] if isinstance(term, str) else []


def evaluate(term: Term, values: Mapping[str, Any]) -> "NDArray[Any]":
    """NaN stands for SQL's NULL, and is also the result of a division by zero."""
    import numpy as np

    if not isinstance(term, list):
        value = values[term] if isinstance(term, str) else term
        return np.asarray(np.ma.filled(value.astype(float), np.nan) if np.ma.isMaskedArray(value) else value, float)
    with np.errstate(all="ignore"):
        result = _functions()[term[0]](*(evaluate(each, values) for each in term[1:]))
    return np.where(np.isinf(result), np.nan, result)


@cache
def _functions() -> dict[str, Callable[..., Any]]:
    import numpy as np

    return {
        "+": np.add,
        "-": np.subtract,
        "*": np.multiply,
        "/": np.divide,
        "power": np.power,
        ">": np.greater,
        ">=": np.greater_equal,
        "<": np.less,
        "<=": np.less_equal,
        "=": np.equal,
        "abs": np.abs,
        "sqrt": np.sqrt,
        "ln": np.log,
        "exp": np.exp,
        "floor": np.floor,
        "ceil": np.ceil,
        "<>": lambda left, right: (left < right) | (left > right),
        "if": lambda condition, then, otherwise: np.where(condition == 1, then, otherwise),
        "nullif": lambda value, null: np.where(value == null, np.nan, value),
        "coalesce": lambda *values: reduce(lambda first, other: np.where(np.isnan(first), other, first), values),
        "greatest": lambda *values: reduce(np.fmax, values),
        "least": lambda *values: reduce(np.fmin, values),
    }


def as_ratio(term: Term) -> tuple[str, str, float] | None:
    """The numerator, the denominator and the scale, if the term is `scale * N / D` wherever D isn't zero."""
    product = _product(term)
    if not product:
        return None
    scale, powers = product
    by_power = sorted((power, name) for name, power in powers.items() if power)
    return (by_power[1][1], by_power[0][1], scale) if [power for power, _ in by_power] == [-1, 1] else None


def _product(term: Term) -> tuple[float, Counter[str]] | None:
    match term:
        case str():
            return 1.0, Counter({term: 1})
        case float() | int():
            return (float(term), Counter()) if term else None
        case ["nullif" | "coalesce", inner, 0]:
            return _product(inner)
        case ["if", [">" | "<>", guarded, 0], inner, 0 | None] | ["if", ["=", guarded, 0], 0 | None, inner]:
            found = _product(inner)
            return found if found and isinstance(guarded, str) and found[1][guarded] < 0 else None
        case ["*" | "/" as operator, left, right]:
            first, second = _product(left), _product(right)
            if first and second:
                sign = 1 if operator == "*" else -1
                first[1].update({name: sign * power for name, power in second[1].items()})
                return first[0] * second[0] ** sign, first[1]
    return None
