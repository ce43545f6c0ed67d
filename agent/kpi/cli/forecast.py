"""`kpi forecast`, whose `--target` is the figure to reach and also, as for every command, the profile's target."""

import re
import unicodedata
from dataclasses import replace
from typing import Annotated

import typer

from kpi.analyses.arguments import Arguments
from kpi.analyses.forecast import ANALYSIS, PeriodArguments
from kpi.cli.analysis import Lang, Out, Sql, check_paths, show, taking
from kpi.cli.options import Json, ProfilesDir, ProjectDir, open_workspace
from kpi.errors import InputError

_SCALES = {"": 1, "%": 0.01, "k": 1e3, "m": 1e6, "b": 1e9, "万": 1e4, "億": 1e8}
_FIGURE = re.compile(
    rf"(-?)[$¥€£]?((?:\d{{1,3}}(?:,\d{{3}})+|\d*)(?:\.\d+)?(?:e\d\d?)?) ?({'|'.join(_SCALES)})円?", re.ASCII
)
_HELP = "The figure to reach, as in 1,200,000, 1.2M or 3.5%. A name is the profile's target. Give it twice for both."


@taking(replace(ANALYSIS, arguments=PeriodArguments))
def run(
    arguments: Arguments,
    targets: Annotated[list[str] | None, typer.Option("--target", metavar="N|NAME", help=_HELP)] = None,
    lang: Lang = None,
    out: Out = None,
    sql: Sql = False,
    no_save: Annotated[bool, typer.Option("--no-save", help="Don't keep the result for `kpi report`.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every section in full.")] = False,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
) -> None:
    from kpi.analyses.saved import save_result

    figure, name = read_targets(targets or [])
    check_paths(out)
    with open_workspace(project_dir, profiles_dir, name) as workspace:
        request = arguments.request(ANALYSIS.name, workspace).changed(language=lang, target=figure)
        result = ANALYSIS.run(workspace, request)
        show(result, out, as_json=as_json, full=verbose, sql=sql)
        if not no_save:
            save_result(workspace.project, result)


def read_targets(given: list[str]) -> tuple[float | None, str | None]:
    """The figure and the profile's target.

    >>> read_targets(["prod", "1.2M"]), read_targets(["50%"])
    ((1200000.0, 'prod'), (0.5, None))
    """
    names = [text for text in given if text.strip()[:1].isalpha() or text.startswith("_")]
    figures = [_figure(text) for text in given if text not in names]
    if len(names) > 1 or len(figures) > 1:
        raise InputError("Give --target at most one figure and one name of a profile's target.")
    return next(iter(figures), None), next(iter(names), None)


def _figure(text: str) -> float:
    found = _FIGURE.fullmatch(unicodedata.normalize("NFKC", text).strip().lower())
    if not found or not found[2] or found[2].startswith("e"):
        raise InputError(f"Can't read the target {text[:40]!r}. Write it as in 1,200,000, 1.2M or 3.5%.")
    return float(found[1] + found[2].replace(",", "")) * _SCALES[found[3]]
