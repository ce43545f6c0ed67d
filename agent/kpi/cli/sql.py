import sys
from typing import Annotated

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, open_workspace
from kpi.cli.tables import print_plan, print_result
from kpi.errors import InputError

# Far above what the guard accepts, so that it is the guard that states the limit.
_MOST_READ = 1_000_000
# SQL that opens with a `--` comment looks like an option.
CONTEXT_SETTINGS = {"ignore_unknown_options": True}


def run(
    sql: Annotated[
        str | None, typer.Argument(help="A SELECT on the table `metrics`, or `-` to read it from a pipe.")
    ] = None,
    template: Annotated[str | None, typer.Option(metavar="NAME", help="Run a query saved in `queries.md`.")] = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="The value of `:NAME` in the SQL. Repeat it.")
    ] = None,
    area: Annotated[str | None, typer.Option(help="The area whose saved query to run.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the compiled SQL, and run nothing.")] = False,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Run metric SQL: read-only SQL whose only table is `metrics`."""
    if (sql is None) == (template is None):
        raise InputError('Give either the SQL or --template NAME, as in: kpi sql "select METRIC from metrics"')
    values = _values(param or [])
    with open_workspace(project_dir, profiles_dir, target) as workspace:
        if template is not None:
            saved = workspace.knowledge.template(template, area)
            text, values = saved.sql, saved.bind(values)
        else:
            text = sys.stdin.buffer.read(_MOST_READ).decode("utf-8-sig", "surrogateescape") if sql == "-" else str(sql)
        if explain:
            compiled = workspace.metrics.compile_sql(text, values)
            print_plan(compiled, workspace.warehouse.estimate(compiled), as_json)
        else:
            print_result(workspace.metrics.sql(text, values), as_json)


def _values(params: list[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for param in params:
        typed, equals, value = param.partition("=")
        name = typed.strip().removeprefix(":")
        if not equals or name in values:
            raise InputError(f"Can't use --param {param[:80]!r}. Give each parameter once, as NAME=VALUE.")
        values[name] = value
    return values
