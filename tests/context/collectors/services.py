"""Loopback stand-ins for the services, each as its documentation says. Pages hold two items, to force paging."""

import base64
import json
import re
import threading
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit
from xml.sax.saxutils import escape

TOKEN = "dummy-token-for-tests"
PAGE = 2


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


@dataclass
class Request:
    path: str
    query: dict
    headers: object


class Service:
    """`post(text, when)` adds an item and `edit(number, text)` changes one.

    `trouble` maps the number of a request to the list, from 1, to what happens instead.
    `down_from` is a lasting failure.
    """

    limited = (429, {"message": "Too many requests"}, {"Retry-After": "7"})

    def __init__(self):
        self.items, self.requests, self.listings, self.trouble, self.down_from = [], [], 0, {}, None
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length") or 0)).decode()
                sent = json.loads(body) if body.startswith("{") else dict(parse_qsl(body))
                request = Request(url.path, dict(parse_qsl(url.query)) | sent, self.headers)
                service.requests.append(request)
                status, content, *headers = service.handle(request)
                if status == "hang up":
                    return
                is_json = not isinstance(content, str)
                content = (json.dumps(content) if is_json else content).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json" if is_json else "application/xml")
                for name, value in {"Content-Length": len(content), **dict(*headers)}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

            def do_POST(self):
                self.do_GET()

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *failure):
        self._server.shutdown()
        self._server.server_close()

    def post(self, text, when=None, **more):
        when = when or ago(days=3, minutes=-len(self.items))
        self.items.append({"number": len(self.items) + 1, "text": text, "at": when, "edited": when, **more})

    def edit(self, number, text, **more):
        self.items[number - 1] |= {"text": text, "edited": ago(seconds=1), **more}

    def handle(self, request):
        if self.is_listing(request):
            self.listings += 1
            if self.down_from and self.listings >= self.down_from:
                return 500, {"message": f"It broke on {request.headers.get('Authorization')}"}
            if self.listings in self.trouble:
                return self.trouble[self.listings]
        return self.answer(request)

    def is_listing(self, request):
        return True


def page_of(items, start):
    start = int(start or 0)
    return items[start : start + PAGE], str(start + PAGE) if start + PAGE < len(items) else None


class Slack(Service):
    limited = (429, {"ok": False, "error": "ratelimited"}, {"Retry-After": "7"})

    @property
    def source(self):
        return {"type": "slack", "channel": "C1", "api_url": f"{self.url}/api"}

    def is_listing(self, request):
        return request.path == "/api/conversations.history"

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 200, {"ok": False, "error": "invalid_auth"}
        if request.path == "/api/auth.test":
            return 200, {"ok": True, "url": "https://team.example.com/"}
        if request.query["channel"] != "C1":
            return 200, {"ok": False, "error": "channel_not_found"}
        threads = {f"{item['at'].timestamp():.6f}": item for item in reversed(self.items)}
        if self.is_listing(request):
            oldest = float(request.query["oldest"])
            messages = [self._message(ts, item) for ts, item in threads.items() if float(ts) > oldest]
        else:
            ts = request.query["ts"]
            replies = [{"ts": f"{at.timestamp():.6f}", "text": text} for at, text in threads[ts]["replies"]]
            messages = [self._message(ts, threads[ts]), *replies]
        page, cursor = page_of(messages, request.query.get("cursor"))
        more = {"has_more": bool(cursor), "response_metadata": {"next_cursor": cursor or ""}}
        return 200, {"ok": True, "messages": page, **more}

    def _message(self, ts, item):
        message = {"type": "message", "ts": ts, "text": item["text"], **item.get("fields", {})}
        if item["edited"] != item["at"]:
            message["edited"] = {"ts": f"{item['edited'].timestamp():.6f}"}
        if replies := item.get("replies"):
            message |= {"thread_ts": ts, "reply_count": len(replies), "latest_reply": str(replies[-1][0].timestamp())}
        return message


class JiraCloud(Service):
    edition = "cloud"

    @property
    def source(self):
        return {"type": "jira", "url": self.url, "jql": "project = WEB order by key", "edition": self.edition}

    def is_listing(self, request):
        return "/search" in request.path

    def answer(self, request):
        signed_in = (
            request.headers["Authorization"]
            == "Basic " + base64.b64encode(f"bot@example.com:{TOKEN}".encode()).decode()
        )
        if request.path == "/rest/api/3/myself":
            return (200, {"accountId": "1"}) if signed_in else (401, "Client must be authenticated")
        if found := re.fullmatch(r"/rest/api/3/issue/(\d+)/changelog", request.path):
            histories = self._histories(self.items[int(found[1]) - 1])
            return 200, {"values": page_of(histories, request.query["startAt"])[0], "total": len(histories)}
        if request.path != "/rest/api/3/search/jql":
            return 410, {"errorMessages": ["The requested API has been removed."]}
        page, token = page_of(self._issues(request) if signed_in else [], request.query.get("nextPageToken"))
        return 200, {"issues": page, "isLast": not token} | ({"nextPageToken": token} if token else {})

    def _issues(self, request):
        found = re.fullmatch(r"\(project = WEB\) AND updated >= -(\d+)m ORDER BY created ASC", request.query["jql"])
        return [self._issue(item, request) for item in self.items if item["edited"] >= ago(minutes=int(found[1]))]

    def _issue(self, item, request):
        issue, histories = {"id": str(item["number"])}, self._histories(item)
        if "fields" in request.query:
            rich = {"type": "doc", "content": [{"type": "paragraph", "content": [{"type": "text", "text": "In full"}]}]}
            fields = {"summary": item["text"], "description": rich if self.edition == "cloud" else "In full"}
            issue |= {"key": f"WEB-{item['number']}", "fields": fields}
        if request.query.get("expand") == "changelog":
            shown = histories[::-1][:PAGE] if self.edition == "cloud" else histories
            issue["changelog"] = {"startAt": 0, "maxResults": len(shown), "total": len(histories), "histories": shown}
        return issue

    def _histories(self, item):
        created = item["at"].strftime("%Y-%m-%dT%H:%M:%S.000+0000")
        changes = [*(("status", each) for each in item.get("statuses", ["Done"])), ("labels", "web")]
        return [
            {"id": str(place), "created": created, "items": [{"field": name, "toString": value}]}
            for place, (name, value) in enumerate(changes)
        ]


class JiraDataCenter(JiraCloud):
    edition = "data_center"

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, "Unauthorized"
        if request.path != "/rest/api/2/search":
            return 404, "Not found"
        issues, start = self._issues(request), int(request.query["startAt"])
        return 200, {"startAt": start, "maxResults": PAGE, "total": len(issues), "issues": page_of(issues, start)[0]}


class Notion(Service):
    limited = (429, {"object": "error", "code": "rate_limited", "message": "Slow down"}, {"Retry-After": "7"})
    database = "0123abcd-0123-abcd-0123-0123456789ab"
    result_limit = 10_000

    @property
    def source(self):
        link = f"https://notion.example.com/team/{self.database.replace('-', '')}?v={'f' * 32}"
        return {"type": "notion", "database": link, "api_url": self.url}

    def is_listing(self, request):
        return request.path == "/v1/data_sources/table/query"

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}" or request.headers["Notion-Version"] < "2025-09-03":
            return 401, {"object": "error", "code": "unauthorized", "message": "API token is invalid."}
        if request.path == f"/v1/databases/{self.database}":
            return 200, {"object": "database", "data_sources": [{"id": "table", "name": "Releases"}]}
        if not self.is_listing(request):
            return 404, {"object": "error", "code": "object_not_found", "message": "Not found"}
        items = sorted(self.items, key=lambda item: item["at"])
        for rule in request.query["filter"].get("and", [request.query["filter"]]):
            moment = datetime.fromisoformat(rule[rule["timestamp"]]["on_or_after"])
            items = [
                item for item in items if item["at" if rule["timestamp"] == "created_time" else "edited"] >= moment
            ]
        page, cursor = page_of(items[: self.result_limit], request.query.get("start_cursor"))
        answer = {"results": list(map(self._page, page)), "has_more": bool(cursor), "next_cursor": cursor}
        if len(items) > self.result_limit and not cursor:
            answer["request_status"] = {"type": "incomplete", "incomplete_reason": "query_result_limit_reached"}
        return 200, answer

    def _page(self, item):
        properties = {"Name": {"type": "title", "title": [{"plain_text": item["text"]}]}, **item.get("properties", {})}
        page = {"object": "page", "id": str(item["number"]), "url": f"https://notion.example.com/{item['number']}"}
        return page | {"created_time": item["at"].isoformat(), "in_trash": False, "properties": properties}


class GitHub(Service):
    """Items are pull requests, unless they have a `release`."""

    @property
    def source(self):
        return {"type": "github", "repository": "https://git.example.com/Acme/shop.git", "api_url": self.url}

    def is_listing(self, request):
        return request.path == "/repos/acme/shop/pulls"

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}
        if self.is_listing(request):
            order = "edited" if request.query.get("sort") == "updated" else "at"
            items = sorted((each for each in self.items if "release" not in each), key=lambda each: each[order])
            listed = list(map(self._pull, reversed(items)))
        else:
            listed = [self._release(each) for each in reversed(self.items) if "release" in each]
        page, start = page_of(listed, (int(request.query.get("page", 1)) - 1) * PAGE)
        following = urlencode(request.query | {"page": int(request.query.get("page", 1)) + 1})
        return 200, page, {"Link": f'<{self.url}{request.path}?{following}>; rel="next"'} if start else {}

    def _pull(self, item):
        merged = item["at"].isoformat() if item.get("merged", True) else None
        pull = {"number": item["number"], "title": item["text"], "body": None, "merged_at": merged}
        return pull | {
            "updated_at": item["edited"].isoformat(),
            "html_url": f"https://git.example.com/{item['number']}",
        }

    def _release(self, item):
        release = {"id": item["number"], "name": item["text"], "tag_name": "v1", "draft": False, "prerelease": False}
        published = None if item["release"].get("draft") else item["at"].isoformat()
        return release | {"published_at": published, "html_url": "https://git.example.com/v1"} | item["release"]


class Feed(Service):
    """RSS, paged as RFC 5005 says."""

    @property
    def source(self):
        return {"type": "feed", "url": f"{self.url}/news.xml"}

    def answer(self, request):
        tag = f'"{hash(repr(self.items))}"'
        if request.headers["If-None-Match"] == tag:
            return 304, ""
        page, start = page_of(self.items[::-1], request.query.get("from"))
        entries = "".join(
            f"<item><guid>{item['number']}</guid><title>{escape(item['text'])}</title>"
            f"<link>https://news.example.com/{item['number']}</link><pubDate>{format_datetime(item['at'])}</pubDate></item>"
            for item in page
        )
        link = f'<atom:link rel="next" href="/news.xml?from={start}"/>' if start else ""
        channel = f"<channel><title>News</title>{link}{entries}</channel>"
        return 200, f'<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom">{channel}</rss>', {"ETag": tag}
