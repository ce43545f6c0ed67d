"""Whole diagnoses of simulated shops: how often a planted cause is named exactly, and how often noise raises an alarm.

python -m benchmarks.planted [--worlds N] [--seed N] [--kind KIND]... [--verbose]
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.worlds.causes import CAUSES, KINDS, QUIET, onset_day, tell
from benchmarks.worlds.project import load, make_project
from kpi.analyses.diagnosis.investigator import diagnose
from kpi.project import Project
from kpi.request import Request
from kpi.workspace import Workspace

QUIET_WORLDS_PER_WORLD = 5


def diagnosed(folder, story, **request):
    with Workspace(Project(folder)) as workspace:
        return diagnose(workspace, Request(metric=story.metric, period=story.world.period, **request))


def fault(story, diagnosis):
    """Why the diagnosis is not exactly right, or nothing. No segment may be missing, misnamed or added."""
    if diagnosis.verdict != story.verdict:
        return f"the verdict is {diagnosis.verdict}"
    if story.hypothesis:
        found = next(each for each in diagnosis.hypotheses if each.status == "supported")
        if found.kind != story.hypothesis:
            return f"the fault is {found.kind}"
        named = all(value in diagnosis.conclusion for segment in story.segments for value in segment.values())
        return "" if named else "the segment is not named"
    segments = [{name.removeprefix("segment__"): each for name, each in d.segment.items()} for d in diagnosis.drivers]
    if len(segments) != len(story.segments) or any(each not in segments for each in story.segments):
        return f"the drivers are {segments}"
    return "the effect is wrong" if any(each.effect != story.effect for each in diagnosis.drivers) else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=15, help="for each kind of cause")
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--kind", action="append", choices=KINDS)
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    tally = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = make_project(Path(scratch) / "world")
        for kind in options.kind or KINDS:
            count, wrong = options.worlds * (QUIET_WORLDS_PER_WORLD if kind in QUIET else 1), 0
            for seed in range(options.seed, options.seed + count):
                story = tell(kind, seed)
                load(folder, story.world)
                diagnosis = diagnosed(folder, story)
                if why := fault(story, diagnosis):
                    wrong += 1
                    if options.verbose:
                        print(f"  {seed} {story.metric} {story.segments}: {why}\n    {diagnosis.conclusion}")
                tally.update({(kind in CAUSES, "worlds"): 1, (kind in CAUSES, "wrong"): bool(why)})
                if story.verdict in ("localized", "data_issue") and diagnosis.onset:
                    tally.update(dated=1, near=abs((diagnosis.onset - onset_day(story)).days) <= 1)
            print(f"{kind}: {count - wrong} of {count} right", flush=True)
    if worlds := tally[True, "worlds"]:
        print(f"Named exactly: {1 - tally[True, 'wrong'] / worlds:.1%} of {worlds} worlds with a cause")
    if tally["dated"]:
        print(f"Onset within a day: {tally['near'] / tally['dated']:.1%} of {tally['dated']}")
    if worlds := tally[False, "worlds"]:
        print(f"Any verdict or driver: {tally[False, 'wrong'] / worlds:.1%} of {worlds} quiet worlds")


if __name__ == "__main__":
    main()
