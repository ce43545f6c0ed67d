"""What `kpi watch` costs on the demo: against one `dbt show`, and with ten times the metrics on the same models.

Run as `python -m benchmarks.watch_speed`. The commands run in turns, after one run of each to fill their caches.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

import yaml

from kpi.project import Project
from kpi.warehouse.connection import Warehouse
from kpi.watch.survey import watch
from kpi.workspace import Workspace
from tests.projects import DEMO_PARTS, ROOT, built, copy_of, files_under

ROUNDS = 2
COPIES = 9
WATCH = (sys.executable, "-m", "kpi", "watch", "--no-save")
SHOW = ("dbt", "show", "--inline", "select count(*) from {{ ref('fct_visits') }}")


def seconds(command: tuple[str, ...], folder: Path) -> tuple[float, float]:
    """On the clock, and of the processor."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def count(folder: Path) -> str:
    with (
        patch.object(Warehouse, "run_many", autospec=True, side_effect=Warehouse.run_many) as rows,
        patch.object(Warehouse, "arrays", autospec=True, side_effect=Warehouse.arrays) as arrays,
        Workspace(Project(folder)) as workspace,
    ):
        digest = watch(workspace, lambda _: None, save=False)
    queries = arrays.call_count + sum(len(call.args[1]) for call in rows.call_args_list)
    return f"{len(digest.readings)} metrics, {queries} queries, {len(digest.new)} incident(s)"


def multiply(folder: Path) -> None:
    """Define each metric but the plans again, under other names. Every other copy has a filter that no other has."""
    metrics = [
        each for path in folder.glob("semantic/*.yml") for each in yaml.safe_load(path.read_text()).get("metrics", ())
    ]
    plans = {each["config"]["meta"].get("plan") for each in metrics}
    copies = [
        each
        | {"name": f"{each['name']}_copy{number}", "label": f"{each['label']} {number}", "config": {}}
        | (
            {"filter": f"{{{{ Entity('product') }}}} is not null or 0 = {number}"}
            if number % 2 and "filter" not in each
            else {}
        )
        for number in range(COPIES)
        for each in metrics
        if each["name"] not in plans
    ]
    (folder / "semantic" / "copies.yml").write_text(yaml.safe_dump({"version": 2, "metrics": copies}))
    Project(folder).run_dbt("parse")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        demo, large = (copy_of(built(files_under(ROOT, DEMO_PARTS)), Path(scratch) / name) for name in ("one", "ten"))
        multiply(large)
        runs = {"dbt show": (SHOW, demo), "kpi watch": (WATCH, demo), "kpi watch, ten times": (WATCH, large)}
        seconds(SHOW, demo)
        print(count(demo), count(large), sep="\n")
        rounds = [{name: seconds(*run) for name, run in runs.items()} for _ in range(ROUNDS)]
    for name in runs:
        clock, processor = (median(each[name][at] / each["dbt show"][at] for each in rounds) for at in (0, 1))
        print(f"{name}: {clock:.2f} times dbt show on the clock, {processor:.2f} in processor time")


if __name__ == "__main__":
    main()
