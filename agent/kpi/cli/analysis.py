"""The command of an analysis. Its flags come from its arguments."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from kpi.analyses.analysis import Analysis
from kpi.analyses.arguments import Arguments, Flag
from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, open_workspace, print_json
from kpi.errors import InputError
from kpi.result import Result

Lang = Annotated[
    Literal["en", "ja"] | None,
    typer.Option(case_sensitive=False, help="The answer's language. By default, the question's."),
]
Out = Annotated[
    list[Path] | None,
    typer.Option("--out", metavar="FILE", help="Write a report: .html, .md, .pdf, .pptx, .docx, .xlsx or .json."),
]
Sql = Annotated[bool, typer.Option("--sql", help="Add the workings and each query to a PDF, a Word file or a deck.")]
Command = Callable[..., None]


def command_of(analysis: Analysis) -> Command:
    """For an analysis that has no module of its own in `cli/`."""

    @taking(analysis)
    def run(
        arguments: Arguments,
        lang: Lang = None,
        out: Out = None,
        sql: Sql = False,
        no_save: Annotated[bool, typer.Option("--no-save", help="Don't keep the result for `kpi report`.")] = False,
        verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every section in full.")] = False,
        as_json: Json = False,
        project_dir: ProjectDir = None,
        profiles_dir: ProfilesDir = None,
        target: Target = None,
    ) -> None:
        from kpi.analyses.saved import save_result

        check_paths(out)
        with open_workspace(project_dir, profiles_dir, target) as workspace:
            result = analysis.run(workspace, arguments.request(analysis.name, workspace).changed(language=lang))
            # The answer comes first, so that a failure to store it doesn't lose it.
            show(result, out, as_json=as_json, full=verbose, sql=sql)
            if not no_save:
                save_result(workspace.project, result)

    return run


def taking(analysis: Analysis) -> Callable[[Command], Command]:
    """Gives a command the analysis's help and flags. Their values reach it together, as its first parameter."""
    fields = analysis.arguments.model_fields

    def decorate(function: Command) -> Command:
        @wraps(function)
        def run(**given: Any) -> None:
            typed = {name: given.pop(name) for name in fields}
            typed |= {name: " ".join(typed[name] or ()) or None for name in fields if _is_words(fields[name])}
            try:
                arguments = analysis.arguments.model_validate(typed)
            except ValidationError as error:
                fault = error.errors()[0]
                raise InputError(f"--{fault['loc'][0]}: {fault['msg']}.") from None
            function(arguments, **given)

        _, *own = inspect.signature(function).parameters.values()
        parameters = [
            each.replace(kind=each.KEYWORD_ONLY) for each in (*map(_parameter, fields, fields.values()), *own)
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        run.__doc__ = analysis.summary
        return run

    return decorate


def check_paths(out: list[Path] | None) -> None:
    """Refuse a report that can't be written, before the work is done."""
    from kpi import report

    for path in out or ():
        report.check_report_path(path)


def show(result: Result, out: list[Path] | None, *, as_json: bool, full: bool, sql: bool = False) -> None:
    from kpi.analyses.reports import print_report, write_report

    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        print_report(result, full=full)
    for path in out or ():
        write_report(result, path, sql=sql)
        note(f"Wrote {path}")


def _flag(field: FieldInfo) -> Flag:
    return next(each for each in reversed(field.metadata) if isinstance(each, Flag))


def _is_words(field: FieldInfo) -> bool:
    return _flag(field).positional and field.annotation == str | None


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    flag, kind = _flag(field), list[str] | None if _is_words(field) else field.annotation
    if flag.positional:
        shown = typer.Argument(help=flag.help, metavar=flag.metavar, show_default=False)
    else:
        shown = typer.Option(f"--{name.replace('_', '-')}", help=flag.help, metavar=flag.metavar)
    default = inspect.Parameter.empty if field.is_required() else field.default
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, shown])
