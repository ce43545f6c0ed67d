"""A route for each analysis, whose body is the analysis's arguments."""

from collections.abc import Callable

from fastapi import APIRouter
from pydantic import create_model

from kpi.analyses import ANALYSES
from kpi.analyses.analysis import Analysis
from kpi.analyses.arguments import Arguments
from kpi.analyses.saved import save_result
from kpi.language import Language
from kpi.result import Result
from kpi.web.site import Served
from kpi.workspace import Workspace

router = APIRouter(tags=["analyses"])


def _route_of(analysis: Analysis) -> Callable[..., Result]:
    def run(site: Served, arguments: Arguments, language: Language | None = None) -> Result:
        with Workspace(site.project) as workspace:
            workspace.metrics.hide_pii()
            request = arguments.request(analysis.name, workspace).changed(language=language)
            result = analysis.run(workspace, request)
        save_result(site.project, result)
        return result

    # Arguments are built on first use, to start a command sooner. FastAPI warns of a body that is.
    flags = analysis.arguments
    body = create_model(flags.__name__, __base__=flags, __doc__=flags.__doc__, __cls_kwargs__={"defer_build": False})
    run.__annotations__ |= {"arguments": body, "return": analysis.result_type}
    return run


for each in ANALYSES.values():
    told = f"{each.summary} /api/diagnoses/{{id}} then gives its report."
    router.post(f"/analyses/{each.name}", name=f"run_{each.name}", description=told)(_route_of(each))
