import json
import os
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.analyses.diagnosis.site import IN_WEEK, WEEK, Site
from tests.projects import copy_of, kpi

ASK = ("diagnose", "--metric", "visits", "--period", WEEK)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    cut = f"delete from raw_visits where {IN_WEEK} and channel = 'ads' and chance(id, 9) < 0.7"
    return Site(tmp_path_factory.mktemp("site") / "site").fill(cut).folder


@pytest.fixture
def folder(filled, tmp_path):
    return copy_of(filled, tmp_path / "site")


def test_json_keeps_its_contract_from_any_folder(folder, tmp_path):
    done = kpi(*ASK, "--json", "--project-dir", folder, "--out", "answer.md", cwd=tmp_path)
    answer = json.loads(done.stdout)
    assert answer["period"] == {"start": "2024-06-03", "end": "2024-06-09"}
    assert {"metric", "actual", "expected", "verdict", "conclusion", "events", "assumptions"} < answer.keys()
    assert (answer["drivers"][0]["segment"], answer["unverified"]) == ({"visit__channel": "ads"}, [])
    assert {"effect", "contribution", "share"} < answer["drivers"][0].keys()
    assert {"statement", "status", "evidence"} < answer["hypotheses"][0].keys()
    assert {"id", "sql"} < answer["queries"][0].keys()
    assert "A few segments moved" in done.stderr
    assert "the ads channel" in (tmp_path / "answer.md").read_text(encoding="utf-8")


def test_japanese_is_printed_in_a_locale_that_has_none_and_nothing_is_saved(folder):
    plain = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = kpi(*ASK, "--lang", "JA", "--no-save", cwd=folder, env=plain)
    assert (done.returncode, "想定" in done.stdout) == (0, True)
    assert not (folder / "knowledge").exists()


def test_a_dry_run_reads_nothing(folder):
    (folder / "site.duckdb").write_bytes(b"")
    done = kpi(*ASK, "--dry-run", cwd=folder)
    assert (done.returncode, "fct_visits" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "--metric"),
        (("--metric", "vists"), "Did you mean visits"),
        (("--metric", "visits", "--period", "6/3/24"), "year first"),
        (("--metric", "visits", "--period", "2019-01"), "no rows"),
        (("--metric", "visits", "--period", "2020..2024"), "limit"),
        (("--metric", "visits", "--out", "answer.exe"), ".html"),
    ],
)
def test_refused_input_exits_2(filled, arguments, words):
    done = kpi("diagnose", *arguments, cwd=filled)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_a_missing_table_exits_1(tmp_path):
    site = Site(tmp_path / "site")
    site.run("drop view fct_visits")
    done = kpi(*ASK, cwd=site.folder)
    assert (done.returncode, "dbt build" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_two_at_once_agree_and_remember_once(folder):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: kpi(*ASK, "--json", cwd=folder), range(2))
    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    conclusion = json.loads(first.stdout)["conclusion"]
    assert conclusion == json.loads(second.stdout)["conclusion"]
    assert (folder / "knowledge" / "memory.md").read_text(encoding="utf-8").count("came to") == 1


def test_with_no_room_to_write_the_answer_is_shown_and_the_old_report_kept(folder):
    assert kpi(*ASK, "--out", "answer.html", cwd=folder).returncode == 0
    before = (folder / "answer.html").read_bytes()

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = kpi(*ASK, "--out", "answer.html", cwd=folder, preexec_fn=no_room)
    assert (done.returncode, "Traceback" in done.stderr, "ads" in done.stdout) == (1, False, True)
    assert (folder / "answer.html").read_bytes() == before
    assert [each.name for each in folder.glob("*answer*")] == ["answer.html"]


def test_ctrl_c_stops_quietly(folder):
    command = [sys.executable, "-m", "kpi", *ASK]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in errors) == (130, False)
