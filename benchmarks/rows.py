"""A whole `kpi diagnose` process on a large table, against one GROUP BY over the same days and dimensions.

python -m benchmarks.rows [--rows N] [--turns N] [--keep DIR]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import yaml

from tests.projects import built, copy_of

DAYS = 98
PERIOD = "2025-06-30..2025-07-06"
DIMENSIONS = {"channel": 8, "device": 3, "region": 47, "plan": 4, "category": 12}
CAUSE = {"visit__channel": "channel2", "visit__device": "device1"}
GROUP_BY = f"""
import duckdb
duckdb.connect("rows.duckdb", read_only=True).execute(
    "select day, {", ".join(DIMENSIONS)}, count(*), sum(paid) from fct_visits group by all"
).fetchnumpy()
"""


def _files():
    def metric(name, kind, **parameters):
        return {"name": name, "label": name, "description": name, "type": kind, "type_params": parameters}

    visits = {
        "name": "visits",
        "model": "ref('fct_visits')",
        "defaults": {"agg_time_dimension": "happened"},
        "entities": [{"name": "visit", "type": "primary", "expr": "id"}],
        "dimensions": [
            {"name": "happened", "expr": "day", "type": "time", "type_params": {"time_granularity": "day"}},
            *({"name": name, "type": "categorical"} for name in DIMENSIONS),
        ],
        "measures": [{"name": "visits", "agg": "sum", "expr": "1"}, {"name": "paid", "agg": "sum"}],
    }
    spine = {"time_spine": {"standard_granularity_column": "day"}, "columns": [{"name": "day", "granularity": "day"}]}
    metrics = [metric(name, "simple", measure=name) for name in ("visits", "paid")]
    metrics.append(metric("cvr", "ratio", numerator="paid", denominator="visits"))
    schema = {"models": [{"name": "days", **spine}], "semantic_models": [visits], "metrics": metrics}
    output = {"type": "duckdb", "path": "rows.duckdb", "config_options": {"autoinstall_known_extensions": False}}
    return {
        "dbt_project.yml": yaml.safe_dump({"name": "rows", "profile": "rows", "models": {"+materialized": "table"}}),
        "profiles.yml": yaml.safe_dump({"rows": {"target": "dev", "outputs": {"dev": output}}}),
        "models/schema.yml": yaml.safe_dump(schema),
        "models/days.sql": "select range::date as day from range(date '2020-01-01', date '2027-01-01', interval 1 day)",
        "models/fct_visits.sql": "select 1 as id",
    }


def make_project(folder, rows):
    """Fourteen weeks of visits, all of which a diagnosis reads. One segment converts half as well in the last."""
    copy_of(built(_files()), folder)
    values = (f"'{name}' || hash(hash(range) // 7 + {size}) % {size} as {name}" for name, size in DIMENSIONS.items())
    with duckdb.connect(folder / "rows.duckdb") as database:
        database.execute("set enable_progress_bar = false")
        database.execute(
            f"""create or replace table fct_visits as
            select range as id, date '2025-03-31' + (range * {DAYS} // {rows})::int as day, {", ".join(values)},
                (hash(range) % 1000 < if(day >= '2025-06-30' and channel = 'channel2' and device = 'device1', 25, 50))
                    ::int as paid
            from range({rows})"""
        )


def measure(command, folder):
    """Seconds, peak bytes and the output of one process."""
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[:4]} failed.")
    return time.perf_counter() - began, usage.ru_maxrss * 1024, output


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000_000)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="build the project here, or use the one that is here")
    options = parser.parse_args()
    diagnose = [sys.executable, "-m", "kpi", "diagnose", "--metric=cvr", f"--period={PERIOD}", "--engine=builtin"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch) / "rows"
        if not folder.exists():
            # In a process of its own: a child's peak memory starts from its parent's.
            build = f"from benchmarks.rows import *; make_project(Path({str(folder)!r}), {options.rows})"
            subprocess.run([sys.executable, "-c", build], check=True)
        commands = [sys.executable, "-c", GROUP_BY], [*diagnose, "--no-save", "--json"]
        turns = [[measure(command, folder) for command in commands] for _ in range(options.turns)]
    answer = json.loads(turns[-1][1][2])
    if [each["segment"] for each in answer["drivers"]] != [CAUSE]:
        sys.exit(f"The cause was missed: {answer['conclusion']}")
    for query in answer["queries"]:
        print(f"  {query['seconds']:6.2f} s  {query['purpose']}")
    plain, whole = (statistics.median(turn[at][0] for turn in turns) for at in (0, 1))
    peak = max(turn[1][1] for turn in turns)
    print(f"GROUP BY {plain:.1f} s, diagnosis {whole:.1f} s: {whole / plain:.2f} times. Peak {peak / 1e9:.2f} GB.")


if __name__ == "__main__":
    main()
