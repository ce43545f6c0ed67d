"""The few pages that the server draws itself, in the browser's language."""

from functools import cache

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader

from kpi.language import Language, Phrases


def language_of_browser(request: Request) -> Language:
    return "ja" if request.headers.get("accept-language", "").lower().startswith("ja") else "en"


def page(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    say = Phrases("kpi.team", language_of_browser(request))
    # Under the usual no-referrer, a browser sends a form with the Origin `null`, which the guard would refuse.
    headers = {"Referrer-Policy": "same-origin"}
    return HTMLResponse(_templates().get_template(template).render(say=say, **values), status, headers)


def message_page(request: Request, key: str, detail: str = "", status: int = 200) -> HTMLResponse:
    return page(request, "message.html", status, key=key, detail=detail)


@cache
def _templates() -> Environment:
    return Environment(loader=PackageLoader("kpi.team.web"), autoescape=True)
