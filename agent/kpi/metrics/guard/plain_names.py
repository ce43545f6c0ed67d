"""A name is only a name: not a word that gives away the session, and not text that is written out unquoted."""

import re

from sqlglot import exp

from kpi.errors import InputError
from kpi.metrics.guard.only_metrics import is_metrics

# Some warehouses take these for functions, even without brackets.
_SESSION = re.compile(r"current_(user|role|schemas?|catalog|database|path|account|user_id)|(session|system)_user|user")


def refuse_special_names(tree: exp.Expr, dialect: str) -> None:
    for node in tree.walk():
        if isinstance(node, exp.Column) and not node.table and _SESSION.fullmatch(node.name.lower()):
            source = node.parent_select.args.get("from_") if node.parent_select else None
            if not (source and is_metrics(source.this)):
                raise InputError(f"{node.name} tells of the session, not of metrics. If it is a column, qualify it.")
        is_unquoted = isinstance(node, exp.Var) or (isinstance(node, exp.Identifier) and not node.quoted)
        if is_unquoted and not re.fullmatch(r"\w+", node.name):
            raise InputError(f"{node.name[:40]!r} is not a plain name. Use letters, digits and _, or quote it.")
        if isinstance(node, exp.Identifier | exp.JSONPathKey) and re.search(r"[\\`]", node.name):
            raise InputError(f"The name {node.name[:40]!r} has a backslash or a backtick. Rename it.")
        if isinstance(node, exp.Interval | exp.JSONPathKey) and re.search(r"['\\]", node.name):
            raise InputError(f"{node.name[:40]!r} has a quote or a backslash, which can't stand there. Take it out.")
