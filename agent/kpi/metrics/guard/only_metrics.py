"""Every table is `metrics` or a WITH that is in scope. Nothing else may stand in a FROM or a JOIN."""

from sqlglot import exp

from kpi.errors import InputError

TABLE = "metrics"


class RawTableError(InputError):
    def __init__(self, table: str, advice: str = "") -> None:
        super().__init__(f"{table[:80]!r} can't be read: the only table is `{TABLE}`.{advice}")
        self.table = table


def refuse_other_tables(tree: exp.Expr, dialect: str) -> None:
    for node in tree.walk():
        if isinstance(node, exp.From | exp.Join | exp.Lateral):
            _check_source(node.this)
        elif isinstance(node, exp.Table):
            _check_source(node)
        elif isinstance(node, exp.CTE) and node.alias.lower() == TABLE:
            raise InputError(f"A WITH can't be named `{TABLE}`, which is the table of metrics. Rename it.")
        elif isinstance(node, exp.In) and dialect == "clickhouse":
            # There, `x IN name` and `x IN (name)` read the table of that name.
            listed = [each.unnest() for each in (node.args.get("field"), *node.expressions) if each]
            if len(listed) == 1 and isinstance(listed[0], exp.Column):
                raise RawTableError(listed[0].name)


def is_metrics(source: exp.Expr | None) -> bool:
    return isinstance(source, exp.Table) and len(source.parts) == 1 and source.name.lower() == TABLE


def cte_of(table: exp.Table) -> exp.CTE | None:
    """The WITH that a table's name refers to. One can see those before it, and only if RECURSIVE also itself."""
    if len(table.parts) != 1:
        return None
    child: exp.Expr = table
    while parent := child.parent:
        visible: list[exp.CTE] = []
        if isinstance(parent, exp.With):
            visible = parent.expressions[: (child.index or 0) + bool(parent.args.get("recursive"))]
        elif (block := parent.args.get("with_")) and block is not child:
            visible = block.expressions
        for cte in reversed(visible):
            if cte.alias.lower() == table.name.lower():
                return cte
        child = parent
    return None


def rename_ctes(tree: exp.Expr) -> None:
    """Give each WITH a name that no table has. If a warehouse scopes names otherwise, it fails and reads nothing."""
    references = [(table, cte_of(table)) for table in tree.find_all(exp.Table)]
    for number, cte in enumerate(tree.find_all(exp.CTE), 1):
        readable = "".join(each for each in cte.alias.lower() if each.isascii() and each.isalnum())[:30]
        cte.args["alias"].set("this", exp.to_identifier(f"kpi_with_{number}_{readable}"))
    for table, found in references:
        if found:
            if not table.alias:
                table.set("alias", exp.TableAlias(this=table.this.copy()))
            table.set("this", exp.to_identifier(found.alias))


def _check_source(source: exp.Expr) -> None:
    if isinstance(source, exp.Subquery | exp.Values | exp.Lateral):
        return
    if not isinstance(source, exp.Table) or not isinstance(source.this, exp.Identifier):
        raise InputError(f"Table functions are not allowed: the only table is `{TABLE}`. For constants, use VALUES.")
    if not is_metrics(source) and not cte_of(source):
        raise RawTableError(source.name if source.name.lower() != TABLE else exp.table_name(source))
