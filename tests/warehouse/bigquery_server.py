"""BigQuery's REST API on loopback, as far as kpi uses it. It records each request, and DuckDB computes the rows."""

import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Condition, Thread
from urllib.parse import parse_qsl, urlsplit

import duckdb
import sqlglot

TYPES = {"VARCHAR": "STRING", "DOUBLE": "FLOAT", "BOOLEAN": "BOOLEAN", "DATE": "DATE", "TIMESTAMP": "DATETIME"}
GB = 10**9


class BigQuery:
    def __init__(self, database=None):
        self.url = ""
        self.database = duckdb.connect(str(database or ":memory:"), read_only=bool(database))
        self._changed = Condition()
        self.reset()

    def reset(self):
        self.scan = lambda sql: GB
        """What a dry run says. A job is billed `bill`, by default the same."""
        self.bill = lambda sql: self.scan(sql)
        self.is_running = lambda sql: False
        self.statement_type = "SELECT"
        self.has_row_security = lambda sql: False
        """The bytes of such a query, scanned and billed, are withheld."""
        self.refusal = None
        """The status, reason and message with which to answer every request."""
        self.lose_answers = 0
        """How many of the next jobs are created with no answer sent."""
        self.page_size = 1000
        self.requests, self.dry_runs, self.cancelled = [], [], []
        self.created = {}

    @property
    def jobs(self):
        """The configuration of each job that was started."""
        return [job["configuration"] for job in self.created.values()]

    def wait_for_jobs(self, count):
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.created) >= count, 120)

    def answer(self, method, path, query, body):
        with self._changed:
            self._changed.notify_all()
            self.requests.append((method, path))
            if self.refusal:
                return _error(*self.refusal)
            if path.endswith("/jobs"):
                return self._insert(body)
            if found := re.search(r"/datasets/(\w+)/tables/(\w+)(/data)?$", path):
                return 200, self._table(*found.groups(), query)
            kind, name, cancel = re.search(r"/(jobs|queries)/([\w-]+)(/cancel)?$", path).groups()
            if name not in self.created:
                return _error(404, "notFound", f"Not found: Job {name}")
            job = self._state(self.created[name])
            if cancel:
                self.cancelled.append(name)
                return 200, {"job": job}
            if kind == "jobs":
                return 200, job
            if fault := job["status"].get("errorResult"):
                return _error(400, fault["reason"], fault["message"])
            return 200, {"jobReference": job["jobReference"], "jobComplete": True, **self._page(_sql(job), query)}

    def _insert(self, job):
        job["jobReference"]["location"] = "asia-northeast1"
        if job["configuration"].get("dryRun"):
            self.dry_runs.append(job["configuration"])
            facts = {"totalBytesProcessed": str(self.scan(_sql(job))), "statementType": self.statement_type}
            return 200, job | {"status": {"state": "DONE"}, "statistics": self._statistics(job, facts)}
        name = job["jobReference"]["jobId"]
        if name in self.created:
            return _error(409, "duplicate", f"Already Exists: Job {name}")
        self.created[name] = job
        if self.lose_answers:
            self.lose_answers -= 1
            return None
        return 200, self._state(job)

    def _state(self, job):
        if self.is_running(_sql(job)):
            return job | {"status": {"state": "RUNNING"}}
        billed, limit = self.bill(_sql(job)), int(job["configuration"]["query"].get("maximumBytesBilled", 2**63))
        if billed > limit:
            fault = {
                "reason": "bytesBilledLimitExceeded",
                "message": f"Query exceeded limit for bytes billed: {limit}.",
            }
            return job | {"status": {"state": "DONE", "errorResult": fault, "errors": [fault]}}
        return job | {
            "status": {"state": "DONE"},
            "statistics": self._statistics(job, {"totalBytesBilled": str(billed)}),
        }

    def _statistics(self, job, facts):
        if not self.has_row_security(_sql(job)):
            return {"query": facts}
        shown = {key: value for key, value in facts.items() if "Bytes" not in key}
        return {"query": shown, "rowLevelSecurityStatistics": {"rowLevelSecurityApplied": True}}

    def _table(self, dataset, table, wants_rows, query):
        page = self._page(f"select * from {dataset}.{table}", query)
        reference = {"projectId": "shop", "datasetId": dataset, "tableId": table}
        return page if wants_rows else {"tableReference": reference, "type": "TABLE", "schema": page["schema"]}

    def _page(self, sql, query):
        result = self.database.execute(sqlglot.transpile(sql, "bigquery", "duckdb")[0])
        rows, start = result.fetchall(), int(query.get("pageToken", 0))
        stop = start + min(self.page_size, int(query.get("maxResults", self.page_size)))
        fields = [{"name": name, "type": _type(str(kind))} for name, kind, *_ in result.description]
        return {
            "schema": {"fields": fields},
            "totalRows": str(len(rows)),
            "rows": [{"f": [{"v": _cell(value)} for value in row]} for row in rows[start:stop]],
            **({"pageToken": str(stop)} if stop < len(rows) else {}),
        }


@contextmanager
def serving(database=None):
    service = BigQuery(database)

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if answer := service.answer(self.command, url.path, dict(parse_qsl(url.query)), json.loads(sent or "{}")):
                self.send_response(answer[0])
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(answer[1]).encode())

        do_GET = do_POST = respond  # noqa: N815

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, service.database:
        service.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            server.shutdown()


def _sql(job):
    return job["configuration"]["query"]["query"]


def _error(status, reason, message):
    return status, {"error": {"code": status, "message": message, "errors": [{"reason": reason, "message": message}]}}


def _type(kind):
    return TYPES.get(kind, "INTEGER" if "INT" in kind else "NUMERIC")


def _cell(value):
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if hasattr(value, "isoformat") else None if value is None else str(value)
