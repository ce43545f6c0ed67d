import pytest

from tests.context.collectors.services import Service


class Webhook(Service):
    def answer(self, request):
        return 200, "ok"


@pytest.fixture
def webhook(monkeypatch):
    with Webhook() as server:
        monkeypatch.setenv("SLACK_WEBHOOK_URL", f"{server.url}/services/secret-path")
        yield server
