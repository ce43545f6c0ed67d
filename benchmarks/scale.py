"""How kpi copes with a large project: `python -m benchmarks.scale [--only PART] [--folder DIR]`.

Each figure is the ratio of two things run in turns, by the best of several runs. The last is of
`regenerate_knowledge`, for which dbt must first parse the project: that takes minutes, and `--folder` keeps it.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.large_project import METRIC, PERIOD, SEGMENT

SIZES = (500, 5000)
ENVIRONMENT = os.environ | {
    "DO_NOT_TRACK": "1",
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}
# It reports its own times, so that neither starting Python nor freeing the manifest counts in kpi's favour.
BARE_LOAD = """
import json, os, time
wall, cpu = time.perf_counter(), time.process_time()
manifest = json.load(open("target/manifest.json", encoding="utf-8"))
print(time.perf_counter() - wall, time.process_time() - cpu, flush=True)
os._exit(0)
"""
DOING_NOTHING = "{% macro do_nothing() %}{% endmacro %}\n"


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float
    output: str = ""


def run(folder, *command):
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        output.seek(0), errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{output.read().decode()[-2000:]}{errors.read().decode()[-2000:]}")
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Cost(wall, usage.ru_utime + usage.ru_stime, megabytes, output.read().decode())


def load(folder):
    cost = run(folder, sys.executable, "-c", BARE_LOAD)
    return Cost(*map(float, cost.output.split()), cost.megabytes)


def index(folder):
    shutil.rmtree(folder / ".kpi", ignore_errors=True)
    return run(folder, "kpi", "describe", METRIC)


def search(folder):
    return run(folder, "kpi", "search", "what is the gross amount of billing refunds by region and channel?")


def describe(folder):
    return run(folder, "kpi", "describe", "dim_billing_invoice")


def diagnose(folder):
    flags = ("--metric", METRIC, "--period", PERIOD, "--engine", "builtin", "--no-save", "--json")
    cost = run(folder, "kpi", "diagnose", *flags)
    if json.loads(cost.output)["drivers"][0]["segment"] != SEGMENT:
        sys.exit(f"The diagnosis missed the planted cause:\n{cost.output[:2000]}")
    return cost


def in_turns(rounds, *jobs):
    """For each job, a function and its folder, the least of each cost."""
    costs = [[job(folder) for job, folder in jobs] for _ in range(rounds)]
    return [
        Cost(min(run.wall for run in runs), min(run.cpu for run in runs), min(run.megabytes for run in runs))
        for runs in zip(*costs, strict=True)
    ]


def project(home, models, *, for_dbt=False):
    folder = home / f"{'dbt' if for_dbt else 'kpi'}_{models}"
    if not folder.exists():
        # In a process of its own, since a child's peak memory starts from its parent's.
        arguments = f"{str(folder)!r}, {models}, artifacts={not for_dbt}, package={for_dbt}"
        run(Path.cwd(), sys.executable, "-c", f"from benchmarks.large_project import *; write_project({arguments})")
        if for_dbt:
            (folder / "macros").mkdir()
            (folder / "macros" / "do_nothing.sql").write_text(DOING_NOTHING)
            run(folder, "dbt", "parse")
    return folder


def report(what, cost, against, limit):
    wall, cpu = cost.wall / against.wall, cost.cpu / against.cpu
    print(
        f"{what:<52} {wall:5.2f} (CPU {cpu:5.2f})  limit {limit:<4} {cost.wall:6.2f} s / {against.wall:6.2f} s",
        flush=True,
    )
    return wall <= limit


def report_growth(what, small, large):
    limit = SIZES[1] // SIZES[0]
    memory = large.megabytes / small.megabytes
    in_time = report(f"{what}: {SIZES[1]:,} models / {SIZES[0]}", large, small, limit)
    sizes = f"{large.megabytes:5.0f} MB / {small.megabytes:5.0f} MB"
    print(f"{'  and its memory':<52} {memory:5.2f}{'':14}limit {limit:<4} {sizes}")
    return in_time and memory <= limit


def measure_catalog(home, rounds):
    small, large = (project(home, size) for size in SIZES)
    print(f"The larger manifest is {(large / 'target/manifest.json').stat().st_size / 1e6:.0f} MB.")
    for job, limit in ((index, 5), (search, 0.5), (describe, 0.5)):
        bare, few, many = in_turns(rounds, (load, large), (job, small), (job, large))
        yield report(f"{job.__name__} / json.load", many, bare, limit)
        yield report_growth(job.__name__, few, many)


def measure_diagnosis(home, rounds):
    folders = [project(home, size) for size in (0, *SIZES)]

    def first_diagnosis(folder):
        index(folder)
        return diagnose(folder)

    for what, job in (("first diagnosis", first_diagnosis), ("repeated diagnosis", diagnose)):
        alone, few, many = in_turns(rounds, *((job, folder) for folder in folders))
        yield report(f"{what} / with that metric alone", many, alone, 1.5)
        yield report_growth(what, few, many)


def measure_knowledge(home, rounds):
    def operation(name):
        return lambda folder: run(folder, "dbt", "run-operation", name)

    costs = []
    for size in SIZES:
        folder = project(home, size, for_dbt=True)
        start_up, whole = in_turns(
            rounds, (operation("do_nothing"), folder), (operation("regenerate_knowledge"), folder)
        )
        costs.append(whole)
        yield report(f"regenerate_knowledge / dbt's start-up, {size:,} models", whole, start_up, 1.5)
    yield report_growth("regenerate_knowledge", *costs)


def main():
    parts = {"catalog": measure_catalog, "diagnosis": measure_diagnosis, "knowledge": measure_knowledge}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--folder", type=Path, help="keep the generated projects here, and reuse them")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    chosen = [options.only] if options.only else list(parts)
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.folder or Path(scratch)).resolve()
        met = [each for part in chosen for each in parts[part](home, options.rounds)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
