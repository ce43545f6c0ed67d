"""Arithmetic on figures as people write them."""

import ast
import math
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

from kpi.errors import InputError
from kpi.tools.figures import Numeral

_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {"abs": abs, "min": min, "max": max, "sqrt": math.sqrt, "ln": math.log}
_SIGNS = str.maketrans({"×": "*", "x": "*", "÷": "/", "–": "-", "^": "**"})
_EQUALS = re.compile(r"[=≈][ *~]*(?:about |約)?$")
_BETWEEN = re.compile(r"[-+*/×x÷–^() ]*")
_COUNTS = (*range(32), 52, 60, 90, 100, 365, 366, 1_000, 10_000, 100_000, 1_000_000, 100_000_000)
_OF_STATISTICS = (0.01, 0.05, 0.1, 0.5, 0.8, 0.84, 0.9, 0.95, 0.99, 1.28, 1.645, 1.96, 2.576, 2.58)
_CONSTANTS = frozenset((*_COUNTS, *_OF_STATISTICS))


def is_constant(value: float) -> bool:
    """Whether it is a count of days, a change of unit or a constant of statistics, which needs no evidence."""
    return abs(value) in _CONSTANTS


def evaluate(expression: str) -> tuple[float, list[float]]:
    """The value of an expression in Python's notation, and the numbers in it."""
    numbers: list[float] = []

    def value(node: Any) -> float:
        match node:
            case ast.Constant(int() | float() as number):
                numbers.append(float(number))
                return float(number)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](value(left), value(right))
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](value(operand))
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                return _FUNCTIONS[name](*map(value, arguments))
        raise SyntaxError

    try:
        result = value(ast.parse(expression.strip().replace("^", "**"), mode="eval").body)
    except (SyntaxError, TypeError, RecursionError, MemoryError):
        raise InputError(
            f"Can't read {expression!r}. Use plain numbers, + - * / ^, brackets and {', '.join(_FUNCTIONS)}."
        ) from None
    except (ArithmeticError, ValueError):
        result = math.nan
    if not math.isfinite(result):
        raise InputError(f"{expression!r} has no finite value. Check for a division by zero.")
    return result, numbers


def shown_sum(text: str, figures: Sequence[Numeral], result: int) -> tuple[float, Sequence[Numeral]] | None:
    """The value and operands of the `a - b =` that stands before figure number `result`, if any does."""
    end = figures[result].start
    equals = _EQUALS.search(text, max(end - 16, 0), end)
    if not equals:
        return None
    expression, end, first = "", equals.start(), result
    while first and _BETWEEN.fullmatch(between := text[figures[first - 1].end : end].replace("`", "")):
        first -= 1
        figure = figures[first]
        expression = f"{figure.value:{'+' if figure.signed else ''}}{between.translate(_SIGNS)}{expression}"
        end = figure.start
    try:
        value, _ = evaluate("(" * (expression.count(")") - expression.count("(")) + expression)
    except InputError:
        return None
    return (value, figures[first:result]) if result - first > 1 else None
