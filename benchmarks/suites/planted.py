"""Whole diagnoses of simulated shops, with each kind of planted cause and with none."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.planted import diagnosed, fault
from benchmarks.suites import Case, cached_warehouse
from benchmarks.worlds.causes import KINDS, QUIET, onset_day, tell
from benchmarks.worlds.project import load, make_project

TOPICS = ("baseline", "noise", "seasons", "segments", "cycles", "labels")
QUIET_WORLDS_PER_WORLD = 3


def is_right(folder, story):
    diagnosis = diagnosed(folder, story)
    is_dated = story.verdict in ("localized", "data_issue") and diagnosis.onset
    return not fault(story, diagnosis) and not (is_dated and abs((diagnosis.onset - onset_day(story)).days) > 1)


def cases(draw):
    with tempfile.TemporaryDirectory() as scratch:
        folder = make_project(Path(scratch) / "world")
        for kind in KINDS:
            for seed in range(draw.seed, draw.seed + draw.size * (QUIET_WORLDS_PER_WORLD if kind in QUIET else 1)):
                story = tell(kind, seed)
                load(folder, story.world)
                with cached_warehouse():
                    yield Case("quiet shops" if kind in QUIET else "planted shops", partial(is_right, folder, story))
