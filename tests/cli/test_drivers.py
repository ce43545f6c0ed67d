import json

import numpy as np
import pytest
from typer.testing import CliRunner

from kpi.cli import build_app
from kpi.errors import InputError

RATIO = ("--actual", "orders/visits", "--expected", "orders_before/visits_before")


def drivers(*words):
    return CliRunner().invoke(build_app(["drivers"]), ["drivers", *map(str, words)], catch_exceptions=False).stdout


def table(moved, factor=0.3):
    """`platform` repeats `device` under other names."""
    random = np.random.default_rng(0)
    rows = [("channel", "device", "platform", "orders", "visits", "orders_before", "visits_before")]
    for channel in ("ads", "mail", "organic", "social", moved):
        for device in ("ios", "android", "web"):
            now, before = random.binomial(8000, [0.05 * (factor if channel == moved else 1), 0.05])
            rows.append((channel, device, device.upper(), now, 8000, before, 8000))
    return np.array(rows)


def save(path, rows):
    path.write_text("".join(",".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def test_json_has_one_line_for_each_file(tmp_path):
    files = save(tmp_path / "fell.csv", table("")), save(tmp_path / "quiet.csv", table("", factor=1))
    fell, quiet = map(json.loads, drivers(*files, *RATIO, "--json").splitlines())
    [driver] = fell["drivers"]
    assert (fell["file"], driver["segment"], driver["effect"]) == (str(files[0]), {"channel": None}, "rate")
    assert driver["contribution"] + fell["unexplained"] == pytest.approx(fell["actual"] - fell["expected"])
    assert quiet["drivers"] == []


def test_the_order_of_rows_and_columns_changes_nothing(tmp_path):
    rows = table("")
    rows[rows[:, 1] == "ios", 3] = "5"
    path, random = tmp_path / "weeks.csv", np.random.default_rng(1)
    wanted = drivers(save(path, rows), *RATIO, "--json")
    assert '{"device": "ios"}' in wanted
    for _ in range(5):
        shuffled = np.vstack([rows[:1], random.permutation(rows[1:])])[:, random.permutation(rows.shape[1])]
        assert drivers(save(path, shuffled), *RATIO, "--json") == wanted


def test_the_table_shows_a_value_as_text(tmp_path):
    printed = drivers(save(tmp_path / "weeks.csv", table("[red]\x1b[2J")), *RATIO)
    assert "channel = [red]\\x1b[2J" in printed
    assert all(word in printed for word in ("rate", " pp", "Unexplained rest"))


def test_a_quiet_file_says_so(tmp_path):
    assert "No segment stands out" in drivers(save(tmp_path / "weeks.csv", table("", factor=1)), *RATIO)


def test_an_error_names_the_file(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: There is no such file"):
        drivers(tmp_path / "gone.csv", *RATIO)
