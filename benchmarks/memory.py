"""How much longer `kpi diagnose` takes on the demo with 50,000 events in memory than with none.

Run as `python -m benchmarks.memory`. The events cover two years, so about 2,400 are near the onset and are all ranked.
"""

import os
import random
import tempfile
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.decoys import Author, remember
from kpi.context import Memory
from kpi.project import Project
from tests.projects import DEMO_PARTS, ROOT, built, copy_of, files_under, kpi

EVENTS = 50_000
ROUNDS = 5
LAST_DAY = date(2026, 3, 15)
SORTS = ("change", "talk", "harmless", "reaction", "campaign")
VALUES = ("organic", "social", "email", "ios", "android", "desktop", "kanto", "sleep", "skin_care")


def notes():
    chance, found = random.Random(0), {}
    author = Author(chance)
    while len(found) < EVENTS:
        note = author.note(chance.choice(SORTS), LAST_DAY - timedelta(chance.randrange(730)), [chance.choice(VALUES)])
        found[note.date, note.text] = note
    return found.values()


def timed(folder):
    """Seconds on the clock and of processor time."""
    start, used = perf_counter(), sum(os.times()[2:4])
    done = kpi("diagnose", "--metric", "cvr", "--engine", "builtin", "--json", "--project-dir", folder)
    done.check_returncode()
    return perf_counter() - start, sum(os.times()[2:4]) - used


def ratios(full, empty):
    clock, processor = (median(a[at] / b[at] for a, b in zip(full, empty, strict=False)) for at in (0, 1))
    return f"{clock:.2f} times as long ({processor:.2f} in processor time)"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        empty, full = (copy_of(built(files_under(ROOT, DEMO_PARTS)), Path(scratch) / name) for name in ("a", "b"))
        for folder in (empty, full):
            for path in folder.glob("knowledge/**/memory.md"):
                path.unlink()
            timed(folder)
        remember(Memory(Project(full)), notes())
        timed(full)
        without, with_events, edited = [], [], []
        for _ in range(ROUNDS):
            without.append(timed(empty))
            with_events.append(timed(full))
            with (full / "knowledge" / "memory.md").open("a", encoding="utf-8") as file:
                file.write(f"- {LAST_DAY} A line typed by hand\n")
            edited.append(timed(full))
        print(f"With no events: {median(each[0] for each in without):.1f} s")
        print(f"With {EVENTS:,}: {ratios(with_events, without)}")
        print(f"Just after the file was edited: {ratios(edited, without)}")
        (full / ".kpi" / "memory-3.sqlite").unlink()
        print(f"With no index yet, as in a fresh clone: {ratios([timed(full)], without)}")


if __name__ == "__main__":
    main()
