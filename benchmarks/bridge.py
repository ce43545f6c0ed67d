"""Whole `kpi diagnose` processes with a bridge on a large table, against one GROUP BY over the same days.

python -m benchmarks.bridge [--rows N] [--turns N] [--keep DIR]
"""

import argparse
import json
import math
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.rows import GROUP_BY, PERIOD, make_project, measure

ASKED = {
    "against the week before": ["--metric=cvr", "--against=previous"],
    "by region": ["--metric=cvr", "--against=previous", "--by=region"],
    "by entity, each row its own": ["--metric=paid", "--against=previous", "--by=visit"],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000_000)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="build the project here, or use the one that is here")
    options = parser.parse_args()
    diagnose = [
        sys.executable,
        "-m",
        "kpi",
        "diagnose",
        f"--period={PERIOD}",
        "--engine=builtin",
        "--no-save",
        "--json",
    ]
    commands = [[sys.executable, "-c", GROUP_BY], *([*diagnose, *flags] for flags in ASKED.values())]
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch) / "rows"
        if not folder.exists():
            make_project(folder, options.rows)
        turns = [[measure(command, folder) for command in commands] for _ in range(options.turns)]
    for at, name in enumerate(ASKED, 1):
        answer = json.loads(turns[-1][at][2])
        if not math.isclose(sum(row["amount"] for row in answer["bridge"]), answer["actual"] - answer["expected"]):
            sys.exit(f"The bridge {name} doesn't add up.")
        ratio = statistics.median(turn[at][0] / turn[0][0] for turn in turns)
        slowest = max(answer["queries"], key=lambda query: query["seconds"])
        print(f"{name:<30}{ratio:5.2f} times one GROUP BY. Slowest: {slowest['purpose']}, {slowest['seconds']:.1f} s")


if __name__ == "__main__":
    main()
