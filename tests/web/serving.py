"""A real server on loopback, and a client of it."""

import json
import threading
from contextlib import contextmanager

import duckdb
import requests

from kpi.project import Project
from kpi.web.server import listen, server_for
from kpi.web.site import Site
from kpi.web.tokens import Tokens

TOKEN = "t" * 43
SCRIPT = "<script>alert(1)</script>"


class Client(requests.Session):
    def __init__(self, url, token=TOKEN):
        super().__init__()
        self.url, self.token, self.trust_env = url, token, False
        self.headers.update({"Authorization": f"Bearer {token}"} if token else {})

    def request(self, method, path, **options):
        return super().request(method, self.url + path, timeout=120, **options)

    def read(self, path, **query):
        response = self.get(f"/api/{path}", params=query)
        assert response.ok, response.text
        return response.json()

    def begin(self, text, to=None, **options):
        """The conversation's id, and the number of the last event before this turn."""
        path = f"/api/conversations/{to}/messages" if to else "/api/conversations"
        response = self.post(path, json={"text": text} | options)
        assert response.status_code == 202, response.text
        return response.json()["conversation"], response.json()["after"]

    def follow(self, conversation, after=0, **options):
        with self.get(f"/api/conversations/{conversation}/events?after={after}", stream=True, **options) as response:
            assert response.headers["content-type"].startswith("text/event-stream")
            for line in response.iter_lines(None):
                if line.startswith(b"data: ") and (event := json.loads(line[6:])):
                    yield event

    def until(self, kind, conversation, after=0):
        return next(event for event in self.follow(conversation, after) if event["type"] == kind)

    def ask(self, text, to=None, **options):
        """The turn's last event of each type."""
        events = {event["type"]: event for event in self.follow(*self.begin(text, to, **options))}
        assert events["done"]["status"] == "finished", events["done"]
        return events


@contextmanager
def serving(root, tokens=None, port=0):
    with listen(port) as listener:
        server = server_for(Site(Project(root)), tokens or Tokens(TOKEN))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            with Client(url) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def plant_markup(root, image):
    """The segment that moved is named as a script and another as a formula. A Slack message holds `image`."""
    with duckdb.connect(root / "demo.duckdb") as warehouse:
        for old, new in (("skin_care", SCRIPT), ("cold_and_flu", "=1+1")):
            warehouse.execute("update dim_categories set category_name = ? where category_name = ?", [new, old])
    with (root / "knowledge/areas/project_a/memory.md").open("a", encoding="utf-8") as memory:
        memory.write(
            f"\n- 2026-03-08 [event] Released a new organic landing page and booking form {image} ([slack](https://chat.example.com/1))\n"
        )
