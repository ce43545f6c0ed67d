"""One statement, of bounded size, as a tree; and a tree as text again."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, count, pairwise

from sqlglot import Dialect, ErrorLevel, TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from kpi.errors import InputError

MAX_CHARACTERS = 50_000
MAX_NESTING = 24
# Chains of joins and nested types make the parser try each reading in turn, which doubles its work at every link.
_SPARE_CALLS, _CALLS_PER_TOKEN = 300_000, 150
_STEPS = {
    **dict.fromkeys((TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE), 1),
    **dict.fromkeys((TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE), -1),
}
_NO_JINJA = " Name dimensions plainly, without Jinja, as in DIMENSION = 'value'."
_TOO_INVOLVED = "The SQL is too involved to check. Write it in steps, with WITH, and use IN for a long list."

logging.getLogger("sqlglot").addHandler(logging.NullHandler())


def parse_one(sql: str, dialect: str, *, limited: bool = True) -> exp.Expr:
    if limited and len(sql) > MAX_CHARACTERS:
        raise InputError(f"The SQL is longer than {MAX_CHARACTERS:,} characters, the limit. Shorten it.")
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in sql):
        raise InputError("The SQL holds a NUL character, or bytes that are not UTF-8. Remove them.")
    reader = Dialect.get_or_raise(dialect)
    try:
        tokens = reader.tokenize(sql)
        if limited and max(accumulate(_STEPS.get(each.token_type, 0) for each in tokens), default=0) > MAX_NESTING:
            raise InputError(f"The SQL nests brackets more than {MAX_NESTING} deep, the limit. Use WITH for the steps.")
        if any(one.token_type is other.token_type is TokenType.L_BRACE for one, other in pairwise(tokens)):
            raise InputError(f"Can't read the SQL.{_NO_JINJA}")
        with _calls_limited_to(_SPARE_CALLS + _CALLS_PER_TOKEN * len(tokens)):
            parsed = reader.parser().parse(tokens, sql)
    except ParseError as error:
        raise InputError(_unreadable(error, sql)) from None
    except RecursionError:
        raise InputError(_TOO_INVOLVED) from None
    except (SqlglotError, ValueError, TypeError, AttributeError, IndexError, KeyError):
        raise InputError("Can't read the SQL. Check that its quotes and comments are closed, and its calls.") from None
    statements = [each for each in parsed if each and not isinstance(each, exp.Semicolon)]
    if len(statements) != 1:
        raise InputError(f"Give one statement, not {len(statements)}, as in: select METRIC from metrics")
    return statements[0]


def write(tree: exp.Expr, dialect: str, *, pretty: bool = False) -> str:
    try:
        return tree.sql(dialect, comments=False, pretty=pretty, unsupported_level=ErrorLevel.RAISE)
    except RecursionError:
        raise InputError(_TOO_INVOLVED) from None
    except (SqlglotError, ValueError, TypeError, AttributeError, IndexError, KeyError) as error:
        raise InputError(f"The SQL can't be written for this warehouse: {str(error)[:200]}") from None


@contextmanager
def _calls_limited_to(most: int) -> Iterator[None]:
    """Stops this thread after so many function calls. sqlglot's `max_nodes` misses readings that make no node."""
    calls, earlier = count(), sys.gettrace()

    def on_call(*event: object) -> None:
        if next(calls) > most:
            raise InputError(_TOO_INVOLVED)

    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(earlier)


def _unreadable(error: ParseError, sql: str) -> str:
    fault = error.errors[0] if error.errors else {}
    place = f" at line {fault['line']}, near {fault['highlight'][:40]!r}" if fault.get("highlight") else ""
    jinja = _NO_JINJA if "{{" in sql else ""
    return f"Can't read the SQL{place}. Check the spelling there; text goes in straight single quotes.{jinja}"
