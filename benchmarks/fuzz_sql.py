"""Random, garbled and oversized metric SQL must get rows or a message, quickly, and read nothing but metrics.

Run as `python -m benchmarks.fuzz_sql [SECONDS [SEED]]`. It prints each fault, and exits 1 if there was one.
"""

import sys
import time
from collections import Counter
from random import Random

from kpi.errors import InputError
from kpi.metrics import SemanticLayer
from kpi.metrics.guard import checked_query
from kpi.metrics.guard.parsing import MAX_CHARACTERS, MAX_NESTING
from kpi.project import Project
from kpi.warehouse import WarehouseError
from kpi.warehouse.dialects import DIALECTS
from kpi.workspace import Workspace
from tests.metrics.statements import garbled, statement
from tests.metrics.test_metric_sql import PAIRS
from tests.projects import ROOT, built, files_under

SQLGLOT_DIALECTS = sorted({each.sqlglot for each in DIALECTS.values()})
LINKS = [" + 1", " or channel = 'a'", "::int", " join a", ", a", "[1]", " union select 1", " is null", ".a", " -> 'a'"]
WRAPPERS = [
    "({})",
    "[{}]",
    "abs({})",
    "(select {})",
    "date({})",
    "array[{}]",
    "struct({})",
    "struct<{}>",
    "map({})",
    "cast({} as int)",
    "{{a: {}}}",
]
OPENINGS = ["select 1", "select visits from metrics where true", "with a as (select 1) select * from a"]


def oversized(random: Random) -> str:
    if random.random() < 0.5:
        link = random.choice(LINKS)
        return random.choice(OPENINGS) + link * random.choice([30, 300, (MAX_CHARACTERS - 100) // len(link)])
    value, wrapper = "1", random.choice(WRAPPERS)
    for _ in range(MAX_NESTING):
        value = wrapper.format(value)
    return f"select {value}"


def outcome(layer: SemanticLayer, sql: str, dialect: str) -> tuple[str, float]:
    """What became of a statement, and the processor time that kpi took to accept or refuse it."""
    started = time.process_time()
    try:
        compiled = layer.compile_sql(sql) if dialect == "duckdb" else checked_query(sql, dialect)
    except InputError:
        return "refused", time.process_time() - started
    seconds = time.process_time() - started
    if isinstance(compiled, str):
        try:
            layer.warehouse.run(f"explain {compiled}")
        except WarehouseError as error:
            # The shop has no `secrets`, so only a statement that got to look for them is told so.
            if "secrets does not exist" in error.said.lower() and "table" in error.said.lower():
                raise
            return "failed in DuckDB", seconds
    return "accepted", seconds


def main(seconds: int = 120, seed: int = 0) -> bool:
    random, outcomes, slowest = Random(seed), Counter[str](), (0.0, "")
    makers = [statement, lambda random: garbled(random.choice(PAIRS)[0], random), oversized]
    with Workspace(Project(built(files_under(ROOT / "tests/metrics/shop"), "run"))) as workspace:
        workspace.metrics.compile_sql(PAIRS[0][0])
        deadline = time.process_time() + seconds
        while time.process_time() < deadline:
            sql = random.choices(makers, [100, 100, 1])[0](random)
            dialect = random.choice(["duckdb", random.choice(SQLGLOT_DIALECTS)])
            try:
                result, taken = outcome(workspace.metrics, sql, dialect)
                slowest = max(slowest, (taken, f"{dialect}, {len(sql):,} characters: {sql[:70]!r}"))
            except Exception as error:
                result = "fault"
                print(f"{dialect}: {sql[:300]!r}\n    {error!r:.200}", flush=True)
            outcomes[result] += 1
    print(f"{outcomes.total():,} statements: {', '.join(f'{count:,} {name}' for name, count in outcomes.items())}.")
    print(f"The slowest took {slowest[0]:.2f} s ({slowest[1]}).")
    return not outcomes["fault"]


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
