"""fakesnow on loopback, run by the Python of its own environment: `snowflake_server.py PORT LOG [DUCKDB_FILE]`.

The tables of the DuckDB file are copied to KPI.DEMO under upper-case names, as dbt would have built them. Each request
is written to LOG. fakesnow can neither wait nor cancel, so those two statements are answered here.
"""

import asyncio
import gzip
import json
import sys
from contextlib import suppress

import uvicorn
from fakesnow.server import login_request, query_request, routes, shared_fs
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

port, log, *files = sys.argv[1:]
session = {}
cancelled = asyncio.Event()


def load(file):
    shared_fs.connect("KPI", "DEMO")
    database.execute(f"attach '{file}' as built (read_only)")
    for (table,) in database.execute("select table_name from duckdb_tables() where database_name = 'built'").fetchall():
        columns = database.execute(f"describe built.{table}").fetchall()
        # fakesnow keeps an ARRAY as JSON.
        values = {name: f"to_json({name})" if kind.endswith("[]") else name for name, kind, *_ in columns}
        named = ", ".join(f'{value} as "{name.upper()}"' for name, value in values.items())
        database.execute(f'create table KPI.DEMO."{table.upper()}" as select {named} from built.{table}')
    database.execute("detach built")


async def recorded(request):
    body = await request.body()
    sent = json.loads(gzip.decompress(body) if request.headers.get("Content-Encoding") == "gzip" else body)
    with open(log, "a", encoding="utf-8") as file:  # noqa: PTH123
        print(json.dumps(sent), file=file)
    return sent


async def login(request):
    session.update((await recorded(request))["data"]["SESSION_PARAMETERS"])
    answer = json.loads((await login_request(request)).body)
    answer["data"]["sessionId"] = 42
    return JSONResponse(answer)


async def query(request):
    sql = (await recorded(request))["sqlText"]
    if "SYSTEM$CANCEL_ALL_QUERIES" in sql:
        cancelled.set()
        return JSONResponse({"success": True, "data": {"rowtype": [], "rowset": [], "total": 0}})
    if "SYSTEM$WAIT" not in sql:
        answer = await query_request(request)
        # fakesnow answers 500 to SQL that it can't run, which the connector would send again until time is up.
        return answer if answer.status_code != 500 else JSONResponse({"success": False, "message": sql, "data": {}})
    cancelled.clear()
    with suppress(TimeoutError):
        await asyncio.wait_for(cancelled.wait(), session["STATEMENT_TIMEOUT_IN_SECONDS"])
    code, message = ("000604", "SQL execution canceled") if cancelled.is_set() else ("000630", "Statement timed out")
    return JSONResponse({"success": False, "code": code, "message": message, "data": {"sqlState": "57014"}})


database = shared_fs.duck_conn
database.execute("set global autoinstall_known_extensions = false")
for each in files:
    load(each)
ours = [
    Route("/session/v1/login-request", login, methods=["POST"]),
    Route("/queries/v1/query-request", query, methods=["POST"]),
]
uvicorn.run(Starlette(routes=[*ours, *routes]), host="127.0.0.1", port=int(port), log_level="warning")
