"""The public routes, and the page's own files."""

import json
import re
from typing import get_args

from fastapi.openapi.models import OpenAPI

from kpi.analyses import ANALYSES
from kpi.analyses.diagnosis.result import StepName
from kpi.report.palette import COLOURS
from kpi.tools import TOOLS
from kpi.web.app import STATIC

ROUTES = """
get /project, get /metrics, get /metrics/last, get /catalog, get /catalog/{}, get /files/{}, get /diagnoses/{},
get /memory, post /memory, delete /memory/{}, get /conversations, post /conversations, get /conversations/{},
delete /conversations/{}, post /conversations/{}/messages, post /conversations/{}/reply, post /conversations/{}/stop,
get /conversations/{}/events, get /conversations/{}/evidence/{}, get /conversations/{}/evidence/{}/file,
get /metrics/glance, post /memory/{}/restore, get /requests/dimensions, get /requests/values, get /requests/period
"""


def phrases(language):
    def flat(part, key):
        if isinstance(part, dict) and ("other" not in part):
            return {name: text for each in part for name, text in flat(part[each], f"{key}.{each}").items()}
        return {key[1:]: part if isinstance(part, str) else part["other"]}

    return flat(json.loads((STATIC / "text" / f"{language}.json").read_bytes()), "")


def test_openapi_documents_every_route(idle):
    document = idle.read("openapi.json")
    OpenAPI.model_validate(document)
    operations = {
        f"{method} {re.sub(r'{.+?}', '{}', path.removeprefix('/api'))}": operation
        for path, item in document["paths"].items()
        for method, operation in item.items()
    }
    assert set(operations) == {*re.split(r",\s", ROUTES.strip()), *(f"post /analyses/{name}" for name in ANALYSES)}
    assert all(each["description"] and each["security"] for each in operations.values())
    assert set(re.findall(r'#/components/schemas/([^"]+)', json.dumps(document))) <= set(
        document["components"]["schemas"]
    )
    assert "ToolCall" in json.dumps(
        operations["get /conversations/{}/events"]["responses"]["200"]["content"]["text/event-stream"]
    )


def test_both_languages_have_every_phrase():
    english, japanese = (
        {key: set(re.findall(r"{\w+}", text)) for key, text in phrases(language).items()} for language in ("en", "ja")
    )
    scripts = "".join(path.read_text(encoding="utf-8") for path in STATIC.glob("scripts/*.js"))
    used = {*re.findall(r'say\("([\w.]+)"', scripts), *(f"steps.{name}" for name in get_args(StepName))}
    assert english == japanese
    assert used | {f"tools.{name}" for name in TOOLS} <= english.keys()


def test_the_light_theme_has_the_colours_of_the_charts():
    light = dict(re.findall(r"--(\w+): light-dark\((#\w+)", (STATIC / "styles" / "theme.css").read_text()))
    assert all(light[name] == COLOURS[name] for name in ("paper", "ink", "band", "accent", "good", "bad", "warning"))


def test_a_project_that_cannot_be_read_is_explained(idle):
    settings = idle.root / "kpi.yml"
    settings.write_text("langauge: ja\n")
    response = idle.get("/api/project")
    assert (response.status_code, "langauge" in response.json()["detail"]) == (400, True)
    settings.write_text("language: ja\n")
    assert idle.read("project")["language"] == "ja"
