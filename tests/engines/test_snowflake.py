"""What Snowflake's own connector sends for kpi, and what kpi makes of the answers."""

import base64
import hashlib
import json
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import date

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from kpi.errors import KpiError
from kpi.warehouse import QueryCancelledError, QueryTimeout, WarehouseError
from tests.engines import servers
from tests.warehouse.conftest import connect  # noqa: F401

pytestmark = pytest.mark.engines

WAIT = "select SYSTEM$WAIT(60)"


@pytest.fixture(scope="module")
def server():
    with servers.snowflake() as server:
        yield server


@pytest.fixture
def snowflake(connect, server):  # noqa: F811
    server.log.write_text("")
    return lambda profile=None, **settings: connect(server.output | (profile or {}), **settings)


def statements(server):
    return [each["sqlText"] for each in server.requests() if "sqlText" in each]


def test_the_session_is_tagged_limited_and_set_to_our_calendar(snowflake, server):
    snowflake({"query_tag": "growth"}, timezone="Asia/Tokyo", limits={"query_seconds": 30}).run("select 1")
    sent = server.requests()[0]["data"]["SESSION_PARAMETERS"]
    assert sent.items() >= {"STATEMENT_TIMEOUT_IN_SECONDS": 30, "TIMEZONE": "Asia/Tokyo", "WEEK_START": 1}.items()
    tag = json.loads(sent["QUERY_TAG"])
    assert tag.items() >= {"app": "kpi", "kpi_project": "Our Shop", "query_tag": "growth"}.items()


def test_upper_case_names_are_read_in_lower_case_and_the_sql_is_sent_as_it_is(snowflake, server):
    sql = """select '2026-03-09'::date as day, 7::number(38, 0) as n, 'it\\'s 100%; -- 春' as "Mixed Case\""""
    assert snowflake().run(sql).records() == [{"day": date(2026, 3, 9), "n": 7, "Mixed Case": "it's 100%; -- 春"}]
    assert statements(server) == [sql]


@pytest.mark.parametrize("key_in", ["private_key_path", "private_key"])
def test_a_key_pair_signs_the_login(snowflake, server, tmp_path, key_in):
    key = rsa.generate_private_key(65537, 2048)
    locked = serialization.BestAvailableEncryption(b"open sesame")
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, locked).decode()
    (tmp_path / "rsa_key.p8").write_text(pem)
    profile = {"password": None, key_in: "rsa_key.p8" if key_in.endswith("path") else pem}

    assert snowflake(profile | {"private_key_passphrase": "open sesame"}).run("select 1").rows == [(1,)]
    login = server.requests()[0]["data"]
    public = key.public_key().public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    fingerprint = base64.b64encode(hashlib.sha256(public).digest()).decode()
    assert login["AUTHENTICATOR"] == "SNOWFLAKE_JWT"
    assert jwt.decode(login["TOKEN"], key.public_key(), ["RS256"])["iss"] == f"LOCAL.KPI.SHA256:{fingerprint}"

    with pytest.raises(KpiError, match=r"Can't connect to Snowflake.*dbt debug") as refusal:
        snowflake(profile | {"private_key_passphrase": "wrong words"}).run("select 1")
    assert "wrong words" not in str(refusal.value)


def test_a_missing_table_is_named_and_the_session_is_kept(snowflake, server):
    warehouse = snowflake()
    with pytest.raises(WarehouseError, match=r"GONE.*dbt build"):
        warehouse.run("select * from gone")
    assert warehouse.run("select 1").rows == [(1,)]
    assert sum("data" in each for each in server.requests()) == 1


def test_a_slow_query_is_stopped_by_the_sessions_limit(snowflake, server):
    with pytest.raises(QueryTimeout):
        snowflake(limits={"query_seconds": 1}).run(WAIT)


def test_another_thread_can_cancel(snowflake, server):
    warehouse = snowflake()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(warehouse.run, WAIT)
        while not (wait([running], 0.05).done or statements(server)):
            pass
        warehouse.cancel()
    assert isinstance(running.exception(), QueryCancelledError)
    assert warehouse.run("select 1").rows == [(1,)]
    assert statements(server) == [WAIT, "SELECT SYSTEM$CANCEL_ALL_QUERIES(42)", "select 1"]
