"""Slack's Web API and its Socket Mode, on loopback, as its docs describe them."""

import json
import queue
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

PATIENCE = 120


class Slack:
    def __init__(self):
        self.calls, self.acknowledged, self.connections = [], queue.Queue(), queue.Queue()
        self.rate_limited = set()
        """Methods whose next call is refused with 429."""
        self._arrived, self._numbers, self._socket = threading.Condition(), count(1), None

    def deliver(self, kind, payload, **fields):
        """Send an envelope, and wait for its acknowledgement."""
        self._socket = self._socket or self.connections.get(timeout=PATIENCE)
        name = f"envelope{next(self._numbers)}"
        self._socket.send(
            json.dumps({"envelope_id": name, "type": kind, "payload": payload | {"team": {"id": "T1"}}} | fields)
        )
        assert self.acknowledged.get(timeout=PATIENCE) == name

    def disconnect(self):
        socket, self._socket = self._socket, None
        socket.send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))

    def called(self, method, times=1):
        with self._arrived:
            assert self._arrived.wait_for(lambda: len(self.made(method)) >= times, PATIENCE), self.calls
        return self.made(method)[times - 1]

    def made(self, method):
        return [arguments for name, arguments in self.calls if name == method]

    def listen(self, socket):
        socket.send(json.dumps({"type": "hello"}))
        self.connections.put(socket)
        with suppress(ConnectionClosed):
            for message in socket:
                self.acknowledged.put(json.loads(message)["envelope_id"])

    def answer(self, method, arguments):
        with self._arrived:
            self.calls.append((method, arguments))
            self._arrived.notify_all()
        user = str(arguments.get("user", "")).lower()
        return {"ok": True} | {
            "apps.connections.open": {"url": self.socket_url},
            "auth.test": {"user_id": "UBOT", "bot_id": "B1", "team_id": "T1"},
            "users.info": {"user": {"profile": {"email": f"{user}@example.com", "real_name": user}}},
            "chat.getPermalink": {"permalink": "https://example.slack.com/archives/C1/p1"},
            "files.getUploadURLExternal": {"upload_url": f"{self.url}upload", "file_id": "F1"},
            "files.completeUploadExternal": {"files": [{"id": "F1"}]},
        }.get(method, {})


@contextmanager
def slack_server():
    slack = Slack()

    class Api(BaseHTTPRequestHandler):
        def do_POST(self):
            address, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            method, arguments = address.path.strip("/"), dict(parse_qsl(address.query))
            if method == "upload":
                arguments["bytes"] = body
            else:
                arguments |= (
                    json.loads(body)
                    if "json" in self.headers.get("Content-Type", "")
                    else dict(parse_qsl(body.decode()))
                )
            is_limited = method in slack.rate_limited
            slack.rate_limited.discard(method)
            reply = json.dumps(
                {"ok": False, "error": "ratelimited"} if is_limited else slack.answer(method, arguments)
            ).encode()
            self.send_response(429 if is_limited else 200)
            for header in (
                ("Content-Type", "application/json"),
                ("Content-Length", str(len(reply))),
                ("Retry-After", "0"),
            ):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply)

        do_GET = do_POST  # noqa: N815

        def log_message(self, *arguments):
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Api) as api,
        serve(slack.listen, "127.0.0.1", 0, close_timeout=0.1) as sockets,
    ):
        slack.url = f"http://127.0.0.1:{api.server_port}/"
        slack.socket_url = f"ws://127.0.0.1:{sockets.socket.getsockname()[1]}/link?ticket=1"
        for server in (api, sockets):
            threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield slack
        finally:
            api.shutdown()
