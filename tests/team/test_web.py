"""Sign-in, and every route and tool as nobody, a viewer, another person, and someone outside the limited area."""

import json
import re
import time

import duckdb
import pytest
import yaml
from typer.testing import CliRunner

from kpi.cli import build_app
from kpi.errors import InputError
from kpi.evaluation.cases import load_cases
from kpi.team.web.rules import OPEN, RULES
from kpi.tools import TOOLS
from tests.team.serving import configure
from tests.web.serving import Client

WHY, WEEK = "why is project A's CVR down?", "2026-03-09..2026-03-15"
# Project A's name, its release, and its CVR in the week's worst segment.
SECRETS = re.compile(r"project_a|Project A|v4\.4\.0|3\.71%")


@pytest.fixture(scope="module")
def people(served):
    return {name: served.sign_in(name) for name in ("admin", "editor", "viewer", "outsider")}


@pytest.fixture(scope="module")
def asked(people):
    """The editor's conversation about project A, with a diagnosis and a file."""
    answer = people["editor"].ask(WHY)["answer"]
    assert SECRETS.search(answer["text"])
    return answer | {"file": people["editor"].ask("Write a report", answer["conversation"])["artifact"]["name"]}


def operations(served):
    paths = served.app.openapi()["paths"]
    return [(method, path, each["operationId"]) for path, item in paths.items() for method, each in item.items()]


def filled(path, asked):
    names = {"conversation_id": asked["conversation"], "diagnosis_id": asked["diagnosis"], "answer_id": asked["id"]}
    names |= {"evidence_id": "e1", "name": asked["file"] if "files" in path else "cvr"}
    return re.sub(r"{(\w+)}", lambda name: names.get(name[1], "x"), path)


def call(served, token, tool, **arguments):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    response = Client(served.url, token).post(
        "/mcp", json=message, headers={"Accept": "application/json, text/event-stream"}
    )
    result = response.json()["result"]
    return result.get("isError", False), result["content"][0]["text"]


def test_every_route_has_a_rule_and_one_without_is_closed(served, people, monkeypatch):
    assert {name for *_, name in operations(served)} - RULES.keys() == set()
    monkeypatch.delitem(RULES, "who_am_i")
    assert people["admin"].get("/api/team/me").status_code == 403


def test_nobody_gets_only_the_sign_in(served, asked):
    closed = [
        *operations(served),
        ("get", "/api/openapi.json", ""),
        ("post", "/mcp", ""),
        ("post", "/account/tokens", ""),
    ]
    for client in (served.nobody(), Client(served.url, "kpi_made_up")):
        assert {client.request(method, filled(path, asked)).status_code for method, path, _ in closed} == {401}
    for path in ("/", "/account", "/shared/x"):
        assert served.nobody().get(path, allow_redirects=False).headers["location"].startswith("/auth/sign-in")
    assert "/health" in OPEN
    assert served.nobody().get("/static/worker.js").status_code == 200
    assert served.nobody().get("/health", headers={"Host": "10.0.0.7"}).json()["status"] == "ok"


def test_a_role_opens_only_its_own_routes(served, people, asked):
    for name, above in (("viewer", {"editor", "admin"}), ("editor", {"admin"})):
        closed = [(method, path) for method, path, route in operations(served) if RULES[route] in above]
        assert {people[name].request(method, filled(path, asked), json={}).status_code for method, path in closed} == {
            403
        }
    assert [people[name].read("team/me")["sees_all"] for name in ("viewer", "outsider")] == [True, False]
    usage = {each["email"]: each for each in people["admin"].read("team/usage")}
    assert (usage["editor@example.com"]["questions"], usage["editor@example.com"]["queries"] > 5) == (2, True)
    assert [each["detail"] for each in people["admin"].read("team/audit", email="editor@example.com", kind="asked")][
        -1
    ] == WHY


@pytest.mark.parametrize("name", ["admin", "outsider"])
def test_no_route_reaches_what_is_another_person_s(served, people, asked, name):
    theirs = [each for each in operations(served) if re.search(r"conversation_id|diagnosis_id|/files/", each[1])]
    assert len(theirs) > 10
    for method, path, _ in theirs:
        assert people[name].request(method, filled(path, asked), json={"text": "hello"}).status_code == 404, path
    assert people[name].read("conversations") == []


def test_no_listing_shows_an_outsider_the_limited_area(served, people, asked):
    for path in ("project", "memory", "memory?text=landing", "metrics?area=project_b"):
        assert not SECRETS.search(people["outsider"].get(f"/api/{path}").text), path
    assert SECRETS.search(people["viewer"].get("/api/memory?text=landing").text)
    assert people["outsider"].get("/api/metrics?area=project_a").status_code == 400
    assert people["outsider"].post("/api/memory", json={"text": "x", "area": "project_a"}).status_code == 400


@pytest.mark.parametrize(
    "where", [None, "product__product_name = 'project_a' or 1 = 1", "not product__product_name = 'x'"]
)
def test_an_outsider_s_figures_leave_the_area_out_whatever_the_filter(served, people, where):
    with duckdb.connect(
        served.root / "demo.duckdb", read_only=True, config={"autoinstall_known_extensions": False}
    ) as warehouse:
        [(visits,)] = warehouse.execute(
            """select count(*) from fct_visits left join dim_products using (product_id)
            where visit_date between '2026-03-09' and '2026-03-15' and product_name is distinct from 'project_a'"""
        ).fetchall()
    body = {"metrics": ["visits"], "period": WEEK, "where": where}
    outside, inside = (people[name].post("/api/analyses/values", json=body).json() for name in ("outsider", "viewer"))
    assert outside["rows"][0][0] == visits < inside["rows"][0][0]
    assert any("left out" in each for each in outside["warnings"])


BY_PRODUCT = "select product__product_name, visits from metrics"
ASKED = {"metric": "cvr", "period": WEEK}
TOOL_CALLS = {
    "diagnose": ASKED,
    "measure_impact": ASKED | {"where": "visit__channel = 'organic'"},
    "forecast": {"metric": "visits", "period": "2026-03"},
    "compare_segments": ASKED | {"by": ["product__product_name"]},
    "cohort": {"metrics": ["visits"], "period": "2026-02"},
    "funnel": {"metrics": ["visits", "conversions"], "period": WEEK},
    "review": {"area": "project_b"},
    "query_metrics": {"metrics": ["visits"], "by": ["product__product_name"]},
    "metric_sql": {"sql": BY_PRODUCT},
    "dimension_values": {"metric": "visits", "dimension": "product__product_name"},
    "latest_day": {"metric": "visits"},
    "sample": {"model": "dim_products"},
    "run_template": {"name": "anything", "area": "project_b"},
    "save_template": {"name": "by_product", "sql": BY_PRODUCT, "description": "Visits by product"},
    "draft": {"model": "fct_visits"},
    "query_draft": {"draft": "d1", "metrics": ["visits"]},
    "read_knowledge": {},
    "search_memory": {"text": "landing page"},
    "remember": {"text": "A note", "kind": "event"},
}
# These read only dbt's artifacts, which everyone may see, or the caller's own earlier results.
NO_FIGURES = {name for name, tool in TOOLS.items() if tool.access in ("catalog", "casefile")} - TOOL_CALLS.keys()
OWN_FILES = {"make_chart", "write_deck", "write_report"}


def test_no_tool_shows_an_outsider_the_limited_area(served, people, asked):
    assert TOOLS.keys() - TOOL_CALLS.keys() - NO_FIGURES - OWN_FILES == set()
    token = served.token_of(people["outsider"])
    results = {name: call(served, token, name, **arguments) for name, arguments in TOOL_CALLS.items()}
    assert {name for name, (_, text) in results.items() if SECRETS.search(text)} == set()
    assert {name: text for name, (_, text) in results.items() if "Fix the input" in text} == {}
    assert all("every area" in results[name][1] for name in ("sample", "draft"))
    assert all("project_b" in results[name][1] for name in ("query_metrics", "metric_sql", "dimension_values"))


def test_a_viewer_s_tools_read_the_area_and_write_nothing(served, people):
    token = served.token_of(people["viewer"])
    assert "project_a" in call(served, token, "metric_sql", sql=BY_PRODUCT)[1]
    for name in ("remember", "save_template", "draft"):
        failed, text = call(served, token, name, **TOOL_CALLS[name])
        assert (failed, "Only an editor" in text) == (True, True)
    assert call(served, served.token_of(people["admin"]), "read_result", id="e1")[0]


def test_a_link_gives_a_copy_to_those_who_may_see_it_until_it_is_withdrawn(served, people, asked):
    path = f"/api/conversations/{asked['conversation']}"
    link = people["editor"].post(f"{path}/links").json()["url"].removeprefix(served.url)
    report = people["editor"].post(f"/api/diagnoses/{asked['diagnosis']}/links").json()["url"].removeprefix(served.url)
    assert [people["outsider"].get(each).status_code for each in (link, report)] == [403, 403]
    assert SECRETS.search(people["viewer"].get(report).text)
    viewer = served.sign_in("viewer", link)
    assert viewer.landing.url.endswith(f"#/chat/{asked['conversation']}")
    assert viewer.until("answer", asked["conversation"])["text"] == asked["text"]
    assert viewer.get(f"/api/files/{asked['file']}").ok
    assert viewer.delete(path).ok
    assert people["editor"].get(path).ok
    people["editor"].delete(f"{path}/links")
    assert viewer.get(link).status_code == 404


def test_feedback_becomes_a_case_and_a_correction(served, people, asked):
    path = f"/api/conversations/{asked['conversation']}/answers/{asked['id']}/feedback"
    (written,) = people["editor"].post(path, json={"right": True}).json()
    ((_, case),) = load_cases([served.root / written])
    assert (case.metric, case.area, case.verdict, str(case.period)) == ("cvr", "project_a", "localized", WEEK)
    assert people["editor"].post(path, json={"right": False}).status_code == 400
    written, correction = people["editor"].post(path, json={"right": False, "cause": "a {price} rise: 10%"}).json()
    assert load_cases([served.root / written])[0][1].event == ("a {price} rise: 10%",)
    assert correction.startswith("knowledge/areas/project_a/")
    assert "a {price} rise: 10%" in (served.root / correction).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["contractor", "stranger", "unverified"])
def test_only_listed_domains_and_groups_get_in(served, name):
    client = served.sign_in(name)
    assert (client.landing.status_code, client.get("/api/team/me").status_code) == (403, 401)


def test_a_callback_that_this_browser_did_not_begin_signs_nobody_in(served):
    client = served.nobody()
    assert client.get("/auth/callback?code=abc&state=def").status_code == 400
    assert client.get("/api/team/me").status_code == 401


def test_sign_ins_end_and_tokens_are_revoked(served, people, monkeypatch):
    client = served.sign_in("viewer")
    script, cookies = Client(served.url, served.token_of(client)), client.cookies.get_dict()
    assert (script.read("team/me")["role"], script.post("/account/tokens").status_code) == ("viewer", 403)
    client.post("/auth/sign-out")
    assert served.nobody().get("/api/team/me", cookies=cookies).status_code == 401
    newest = served.team.records.tokens("viewer@example.com")[-1].id
    people["admin"].post(f"/account/tokens/{newest}/revoke")
    assert script.get("/api/team/me").ok
    people["viewer"].post(f"/account/tokens/{newest}/revoke")
    assert script.get("/api/team/me").status_code == 401
    later = time.time() + 13 * 3600
    monkeypatch.setattr("kpi.team.records.time", type("Later", (), {"time": staticmethod(lambda: later)}))
    assert people["viewer"].get("/api/team/me").status_code == 401


def test_other_hosts_and_other_sites_are_refused(people):
    client = people["editor"]
    assert client.get("/api/team/me", headers={"Host": "other.example.com"}).status_code == 400
    for headers in ({"Origin": "https://other.example.com"}, {"Sec-Fetch-Site": "cross-site"}):
        assert client.post("/api/memory", json={"text": "x"}, headers=headers).status_code == 403


def test_an_edit_of_the_limits_holds_at_once_and_a_broken_one_lets_nobody_in(served, people):
    before = (served.root / "kpi.yml").read_text()
    try:
        configure(served.root, limited_areas={"project_z": {"groups": []}})
        assert [people["admin"].get(path).status_code for path in ("/api/project", "/health")] == [503, 503]
        configure(served.root, limited_areas={})
        assert "project_a" in json.dumps(people["outsider"].read("project"))
    finally:
        (served.root / "kpi.yml").write_text(before)


def test_serving_beyond_loopback_needs_sign_in(tmp_path):
    (tmp_path / "dbt_project.yml").write_text(yaml.safe_dump({"name": "shop"}))
    done = CliRunner().invoke(build_app(["serve"]), ["serve", "--host", "0.0.0.0", "--project-dir", str(tmp_path)])
    assert isinstance(done.exception, InputError)
    assert "needs sign-in" in str(done.exception)
