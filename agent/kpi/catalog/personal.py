"""Which columns hold personal data: those declared so, and whatever is made from them downstream.

It goes by names, and errs towards masking. `pii: false` on a column clears it there and below.
"""

import re

from kpi.catalog.code import Code

_JINJA_VALUE = re.compile(r"\{\{.*?\}\}", re.DOTALL)
_JINJA_STATEMENT = re.compile(r"\{%.*?%\}|\{#.*?#\}|\{\{-?\s*config\s*\(.*?\)\s*-?\}\}", re.DOTALL)
_WORD = re.compile(r"\w+")


def personal_columns(code: Code, number: int, known: dict[int, frozenset[str]]) -> frozenset[str]:
    """`known` holds the answers so far, and gains those for everything upstream."""
    index = code.index
    lineage = [*index.reached(number, "upstream"), number]
    declared = index.among("select id, name, pii from personal", lineage)
    if not declared:
        return frozenset()
    for at in (at for at in lineage if at not in known):
        names = {name for parent in index.neighbours(at, "upstream") for name in known[parent]}
        own = {name: pii for holder, name, pii in declared if holder == at}
        if names:
            names |= _made_from(names, code, at)
        known[at] = frozenset({name for name in names | own.keys() if own.get(name, True)})
    node = index.node(number)
    present = {column.name.lower() for column in node.columns}
    return known[number] & present if node.columns_complete else known[number]


def _made_from(personal: set[str], code: Code, number: int) -> set[str]:
    written = code.written(number).lower()
    if personal.isdisjoint(_WORD.findall(written)):
        return set()
    # A column that is only passed on keeps its name, and that spares loading a parser.
    other_lines = re.sub(r"(?m)^[ \t,]*(?:\w+\.)?\w+[ \t]*,[ \t]*$", "", written)
    if personal.isdisjoint(_WORD.findall(other_lines)) and "union" not in written:
        return set()
    sql = code.sql(number) or _JINJA_VALUE.sub(_as_call, _JINJA_STATEMENT.sub(" ", written))
    definitions = _definitions(sql, code.dialect)
    found = set(personal)
    while new := {name for name, inputs in definitions if name not in found and inputs & found}:
        found |= new
    return found


def _as_call(jinja: re.Match[str]) -> str:
    """A macro may use any column that it is given."""
    return f"macro({', '.join(word for word in _WORD.findall(jinja[0]) if word.isidentifier())})"


def _definitions(sql: str, dialect: str | None) -> list[tuple[str, set[str]]]:
    """Each name that the SQL defines, with the columns that it reveals. Counting or testing for NULL reveals none."""
    import sqlglot
    from sqlglot import exp

    def revealed(value: exp.Expr) -> set[str]:
        parts = value.walk(prune=lambda part: isinstance(part, exp.Count | exp.Is | exp.Order))
        return {each.name.lower() for part in parts if isinstance(part, exp.Column) for each in part.parts}

    try:
        query = sqlglot.parse_one(sql, dialect=dialect)
    except (sqlglot.errors.SqlglotError, RecursionError):
        lines = re.findall(r"(?im)^(.*)\bas\s+[\"`]?(\w+)", sql)
        return [(name.lower(), set(_WORD.findall(value.lower()))) for value, name in lines]
    found = [(alias.alias.lower(), revealed(alias.this)) for alias in query.find_all(exp.Alias)]
    for union in query.find_all(exp.Union):
        pairs = zip(union.left.selects, union.right.selects, strict=False)
        found += [(first.alias_or_name.lower(), revealed(other)) for first, other in pairs]
    return found
