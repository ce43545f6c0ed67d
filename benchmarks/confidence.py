"""How often each level of confidence is right, with changes of many sizes planted in real series.

    python -m benchmarks.confidence FOLDER [--rounds N] [--seed N] [--verbose]

FOLDER holds NAME.parquet files, with the columns `happened_at`, `amount` and the dimensions, and an index.json that
gives each name's `grain`, `country` and `dimensions`. Where nothing is planted, any alarm counts as wrong, even if a
real event lies behind it.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import duckdb
import yaml

from kpi.analyses.diagnosis.investigator import diagnose
from kpi.calendar import Timeline
from kpi.project import Project
from kpi.request import Request
from kpi.workspace import Workspace
from tests.projects import built, copy_of

PLANTS = {"nothing": 7, "segment": 10, "everywhere": 2, "lost day": 1}
SHARES_OF_THE_TOTAL = (0.04, 0.07, 0.12, 0.2, 0.3)
MOST_DIMENSIONS = 3


@dataclass(frozen=True)
class Truth:
    verdicts: tuple[str, ...]
    segment: dict | None = None

    def holds(self, diagnosis):
        first = diagnosis.drivers[0].segment if diagnosis.drivers else None
        return diagnosis.verdict in self.verdicts and self.segment in (None, first)


def make_project(folder):
    """One project serves every series, whose dimensions are loaded as d0, d1 and d2."""
    names = [f"d{at}" for at in range(MOST_DIMENSIONS)]
    day = {"name": "day", "type": "time", "type_params": {"time_granularity": "day"}}
    schema = {
        "models": [
            {
                "name": "days",
                "time_spine": {"standard_granularity_column": "day"},
                "columns": [{"name": "day", "granularity": "day"}],
            }
        ],
        "semantic_models": [
            {
                "name": "sales",
                "model": "ref('sales')",
                "primary_entity": "sale",
                "defaults": {"agg_time_dimension": "sold"},
                "dimensions": [day | {"name": "sold"}, *({"name": name, "type": "categorical"} for name in names)],
                "measures": [{"name": "amount", "agg": "sum"}],
            }
        ],
        "metrics": [{"name": "amount", "label": "Amount", "type": "simple", "type_params": {"measure": "amount"}}],
    }
    create = f"create table if not exists loaded (sold date, {' text, '.join(names)} text, amount double)"
    output = {"type": "duckdb", "path": "real.duckdb", "config_options": {"autoinstall_known_extensions": False}}
    files = {
        "dbt_project.yml": yaml.safe_dump({"name": "real", "profile": "real", "on-run-start": [create]}),
        "profiles.yml": yaml.safe_dump({"real": {"target": "dev", "outputs": {"dev": output}}}),
        "models/schema.yml": yaml.safe_dump(schema),
        "models/days.sql": "select range::date as day from range(date '1970-01-01', date '2040-01-01', interval 1 day)",
        "models/sales.sql": "select * from loaded",
    }
    return copy_of(built(files), folder)


def load(database, source, about, chance):
    """The series up to the end of a random week or month, which is returned."""
    grain = "month" if about["grain"] == "month" else "week"
    [(first, last)] = database.execute(
        "select min(happened_at)::date, max(happened_at)::date from read_parquet(?)", [source]
    ).fetchall()
    timeline = Timeline.holding(first + timedelta(1100 if grain == "month" else 200), grain)
    period = timeline.period(chance.randrange(timeline.step(last) - 1))
    columns = [*about["dimensions"], *["'all'"] * MOST_DIMENSIONS][:MOST_DIMENSIONS]
    named = ", ".join(f"{column} as d{at}" for at, column in enumerate(columns))
    database.execute(
        f"""create or replace table loaded as select happened_at::date as sold, {named}, sum(amount)::double as amount
        from read_parquet(?) where happened_at::date between ? and ? group by all""",
        [source, period.start - timedelta(1500), period.end],
    )
    return period


def plant(database, period, about, chance):
    (kind,) = chance.choices(list(PLANTS), list(PLANTS.values()))
    size, way = chance.choice(SHARES_OF_THE_TOTAL), chance.choice((-1, -1, 1))
    if kind == "lost day" and period.days == 7:
        database.execute("delete from loaded where sold = ?", [period.start + timedelta(chance.randrange(5))])
        return Truth(("data_issue",))
    if kind == "everywhere":
        database.execute(
            "update loaded set amount = amount * ? where sold >= ?", [1 + way * (size + 0.1), period.start]
        )
        return Truth(("broad",))
    column = f"d{chance.randrange(len(about['dimensions']))}"
    shares = (
        f"select {column}, sum(amount) / sum(sum(amount)) over () from loaded where sold >= ? group by 1 order by 1"
    )
    fitting = [each for each in database.execute(shares, [period.start]).fetchall() if 1.1 * size < each[1] < 0.55]
    if kind != "segment" or not fitting:
        return Truth(("no_change", "seasonal"))
    value, share = chance.choice(fitting)
    change = f"update loaded set amount = amount * ? where sold >= ? and {column} = ?"
    database.execute(change, [1 + way * size / share, period.start, value])
    return Truth(("localized",), {f"sale__{column}": value})


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true")
    given, tally = parser.parse_args(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = make_project(Path(scratch) / "real")
        for name, about in json.loads((given.folder / "index.json").read_text()).items():
            (folder / "kpi.yml").write_text(f"country: {about['country']}\n")
            for turn in range(given.rounds):
                chance = random.Random(f"{given.seed} {name} {turn}")
                with duckdb.connect(folder / "real.duckdb") as database:
                    period = load(database, str(given.folder / f"{name}.parquet"), about, chance)
                    truth = plant(database, period, about, chance)
                with Workspace(Project(folder)) as workspace:
                    diagnosis = diagnose(workspace, Request(metric="amount", period=period))
                tally[diagnosis.confidence, truth.holds(diagnosis)] += 1
                if given.verbose:
                    said = diagnosis.confidence, diagnosis.confidence_reason, name, truth, diagnosis.conclusion
                    print(truth.holds(diagnosis), *said, sep=" | ", flush=True)
    for level in ("high", "medium", "low"):
        print(f"{level}: {tally[level, True]} right of {tally[level, True] + tally[level, False]}")


if __name__ == "__main__":
    main()
