"""What the server refuses. Every request goes to a server that the test started."""

import http.client
import os

import pytest

from kpi.errors import InputError
from kpi.project import Project
from kpi.web.app import MAX_BODY_BYTES
from kpi.web.tokens import Tokens, stored_token
from tests.web.serving import TOKEN, Client, serving


def raw_get(client, path):
    """A client library would tidy the path first."""
    connection = http.client.HTTPConnection(client.url.removeprefix("http://"))
    connection.request("GET", path, headers=client.headers)
    with connection.getresponse() as response:
        return response.status, response.read()


@pytest.mark.parametrize("token", ["", "wrong", TOKEN[:-1], "é"])
def test_every_route_needs_the_token(idle, token):
    routes = [(method, path) for path, item in idle.read("openapi.json")["paths"].items() for method in item]
    with Client(idle.url, token) as stranger:
        for method, path in [
            *routes,
            ("get", "/api/openapi.json"),
            ("get", "/"),
            ("get", f"/api/project?token={TOKEN}"),
        ]:
            assert stranger.request(method, path).status_code == 401, path


def test_the_printed_address_becomes_a_cookie_that_scripts_cannot_read(idle):
    with Client(idle.url, "") as browser:
        assert browser.get("/?token=wrong").status_code == 401
        page = browser.get(f"/?token={TOKEN}")
        assert (page.status_code, page.url) == (200, f"{idle.url}/")
        assert "HttpOnly" in page.history[0].headers["set-cookie"]
        assert browser.read("project")["name"] == "shop"


def test_a_ticket_signs_in_once(idle):
    tokens = Tokens(TOKEN)
    address = f"/?token={tokens.ticket()}"
    with serving(idle.root, tokens) as server:
        assert [Client(server.url, "").get(address).status_code for _ in range(2)] == [200, 401]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000"}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "shop.example"}, 400),
        ({"Host": "localhost.shop.example"}, 400),
        ({"Host": "127.0.0.1:80@shop.example"}, 400),
        ({"Host": "shop.example", "X-Forwarded-Host": "localhost"}, 400),
        ({"Origin": "https://shop.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9001"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_host_and_origin_are_checked_even_with_the_token(idle, headers, status):
    response = idle.get("/api/project", headers=headers)
    assert response.status_code == status
    assert "access-control-allow-origin" not in response.headers
    assert "default-src 'none'" in response.headers["content-security-policy"]


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_refused(idle, chunked):
    body = b'{"text": "%s"}' % (b"a" * MAX_BODY_BYTES)
    response = idle.post(
        "/api/conversations", data=iter([body]) if chunked else body, headers={"Content-Type": "application/json"}
    )
    assert response.status_code == 413


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (b'{"text": " "}', 400, "empty"),
        (b'{"text": "%s"}' % (b"a" * 8001), 400, "The limit is 8,000"),
        (b'{"text": "a", "diagnose": {"metric": "cvr", "period": "soon"}}', 400, "soon"),
        (b'{"text": "a", "\\ud800": 1}', 422, "body"),
        (b'{"text": 1}', 422, "body.text"),
        (b'{"text": "a", "depth": true}', 422, "body.depth"),
        (b'{"text": ', 422, "JSON"),
    ],
    ids=range(7),
)
def test_a_bad_message_is_explained_and_starts_nothing(idle, body, status, said):
    response = idle.post("/api/conversations", data=body, headers={"Content-Type": "application/json"})
    assert (response.status_code, said in response.json()["detail"]) == (status, True)
    assert idle.read("conversations") == []


def test_no_file_outside_the_reports_is_served(idle):
    reports = Project(idle.root).state_dir() / "reports"
    reports.mkdir()
    (reports / "inside.html").write_text("<p>inside</p>")
    for path in (idle.root / "private.json", reports.parent / "private.json"):
        path.write_text("classified")
    (reports / "link.json").symlink_to(idle.root / "private.json")
    names = ["../private.json", "..%2Fprivate.json", "%2e%2e%2f%2e%2e%2fprivate.json", "..%5Cprivate.json", "link.json"]
    names += ["..%2Fprivate", f"{idle.root}/private.json", "inside.html%00", "..", "a" * 300]
    paths = [f"/api/{route}/{name}" for route in ("files", "diagnoses") for name in names]
    for path in [*paths, "/static/../app.py", "/static/%2e%2e/app.py", f"/static/{idle.root}/private.json"]:
        status, content = raw_get(idle, path)
        assert (status, b"classified" in content) == (404, False), path

    inside = idle.get("/api/files/inside.html")
    assert inside.text == "<p>inside</p>"
    assert "sandbox" in inside.headers["content-security-policy"]
    assert "allow-scripts" not in inside.headers["content-security-policy"]


def test_the_token_is_private_and_lasts_until_it_is_replaced(tmp_path):
    project, path = Project(tmp_path), tmp_path / ".kpi" / "web-token"
    first = stored_token(project)
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    assert stored_token(project) == first != stored_token(project, new=True)
    path.write_text("")
    with pytest.raises(InputError, match="--new-token"):
        stored_token(project)
