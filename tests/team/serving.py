"""A team server over the demo, with a real OpenID provider, both on loopback. Only `growth` sees project A."""

import re
import threading
from contextlib import contextmanager

import pytest
import yaml
from authlib.oauth2 import OAuth2Request
from oidc_provider_mock import User, run_server_in_thread
from oidc_provider_mock._app import OpenIDCode

from kpi.project import Project
from kpi.team.server import Team
from kpi.team.web.app import create_team_app
from kpi.web.server import listen, running
from tests.web.serving import Client

GROUPS = {
    "admin": ["staff", "growth"],
    "editor": ["staff", "growth", "analysts"],
    "viewer": ["staff", "growth"],
    "outsider": ["staff", "analysts"],
    "contractor": [],
}
CLAIMS = {name: {"email": f"{name}@example.com", "name": name.title(), "groups": each} for name, each in GROUPS.items()}
CLAIMS["stranger"] = {"email": "stranger@example.com.example.org", "groups": ["staff"]}
CLAIMS["unverified"] = {"email": "admin@example.com", "email_verified": False, "groups": ["staff"]}


def configure(root, **changes):
    path = root / "kpi.yml"
    settings = yaml.safe_load(path.read_text())
    path.write_text(yaml.safe_dump(settings | {"team": settings.get("team", {}) | changes}))


def team_block(url="https://kpi.example.com", issuer="https://id.example.com"):
    return {
        "public_url": url,
        "sign_in": {"issuer": issuer, "client_id": "kpi", "domains": ["example.com"], "groups": ["staff"]},
        "editors": ["analysts"],
        "admins": ["Admin@example.com"],
        "limited_areas": {"project_a": {"groups": ["growth"], "channels": ["CGROWTH"]}},
    }


def _fit_to_authlib(patch):
    """The provider's last release for Python 3.11 was written for an older Authlib than the one that we test with."""
    for name in ("redirect_uri", "data"):
        moved = property(lambda request, name=name: getattr(request.payload, name))
        patch.setattr(OAuth2Request, name, moved, raising=False)
    if hasattr(OpenIDCode, "get_jwt_config"):
        patch.setattr(OpenIDCode, "resolve_client_private_key", lambda self, _: self.get_jwt_config(None)["key"])
        patch.setattr(
            OpenIDCode,
            "get_client_claims",
            lambda self, client: {"iss": self.get_jwt_config(None)["iss"], "aud": ["kpi"]},
        )


@contextmanager
def provider():
    users = [User(sub=name, claims=claims) for name, claims in CLAIMS.items()]
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread(require_nonce=True, user_claims=users) as server:
        _fit_to_authlib(patch)
        yield f"http://127.0.0.1:{server.server_port}"


class Served:
    def __init__(self, root, url, team, app):
        self.root, self.url, self.team, self.app = root, url, team, app

    def nobody(self):
        return Client(self.url, None)

    def sign_in(self, name, start="/"):
        """A client with the person's cookie, and the page that they came back to."""
        client = self.nobody()
        form = client.get(start)
        assert "code_challenge_method=S256" in form.url
        client.landing = super(Client, client).request("POST", form.url, data={"sub": name})
        return client

    def token_of(self, client):
        return re.search(r"<code>(kpi_[\w-]+)</code>", client.post("/account/tokens", data={"label": "test"}).text)[1]


@contextmanager
def serving_team(root, issuer, **changes):
    with listen(0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        configure(root, **team_block(url, issuer) | changes)
        team = Team(Project(root), "builtin")
        server = running(app := create_team_app(team))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield Served(root, url, team, app)
        finally:
            server.should_exit = True
            thread.join()
