"""A whole `kpi diagnose` process against one `dbt show --inline "select 1"` in the same project, run in turns.

Run as `python -m benchmarks.startup`, which builds examples/flights, or give a built project and what to diagnose:
`python -m benchmarks.startup PROJECT --metric M --period A..B`. It works in a copy.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from kpi.project import Project
from tests.projects import ROOT, copy_of

TURNS = 5
BLIZZARD = ["--metric", "cancellation_rate", "--period", "2013-02-08..2013-02-09"]
PROGRAMS = Path(sys.executable).parent


def flights(folder: Path) -> Path:
    """The example installs the package from two folders above it."""
    ignored = shutil.ignore_patterns("dbt_packages", "target", "logs", ".kpi", "*.duckdb")
    project = Project(Path(shutil.copytree(ROOT / "examples/flights", folder / "examples/flights", ignore=ignored)))
    shutil.copytree(ROOT / "macros", folder / "macros")
    shutil.copy(ROOT / "dbt_project.yml", folder)
    subprocess.run([sys.executable, project.root / "load.py"], check=True, capture_output=True)
    project.run_dbt("deps")
    project.run_dbt("build")
    return project.root


def seconds(command: list[str | Path], folder: Path) -> tuple[float, float]:
    """By the clock, and on the processor."""
    started, before = time.perf_counter(), os.times()
    subprocess.run(command, cwd=folder, check=True, capture_output=True, env=os.environ | {"DO_NOT_TRACK": "1"})
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - started, used


def measure(folder: Path, question: list[str]) -> None:
    dbt: list[str | Path] = [PROGRAMS / "dbt", "show", "--inline", "select 1"]
    kpi: list[str | Path] = [PROGRAMS / "kpi", "diagnose", *question, "--engine", "builtin", "--no-save"]
    # dbt gets its partial parse, and Python its compiled files.
    seconds(dbt, folder)
    seconds(kpi, folder)
    turns = []
    for _ in range(TURNS):
        shown, again = seconds(dbt, folder), seconds(kpi, folder)
        shutil.rmtree(folder / ".kpi" / "metrics")
        turns.append((shown, again, seconds(kpi, folder)))
    print(f"Median of {TURNS} turns{'clock':>30}  ratio  processor  ratio")
    for at, name in enumerate(("dbt show", "kpi diagnose", "kpi diagnose, metric not yet compiled")):
        clock, used = (median(turn[at][kind] for turn in turns) for kind in (0, 1))
        by_clock, by_use = (median(turn[at][kind] / turn[0][kind] for turn in turns) for kind in (0, 1))
        print(f"{name:<39}{clock:6.2f} s{by_clock:7.2f}{used:9.2f} s{by_use:7.2f}")


def main(arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = copy_of(arguments[0], Path(scratch) / "project", warm=False) if arguments else flights(Path(scratch))
        measure(folder, arguments[1:] or BLIZZARD)


if __name__ == "__main__":
    main(sys.argv[1:])
