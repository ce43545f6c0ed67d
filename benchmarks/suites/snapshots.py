"""`kpi drivers` on simulated pairs of snapshots, and on each `--data` folder that has a `labels.json`."""

from functools import partial

from benchmarks.drivers import labelled_cases, points, simulated_cases
from benchmarks.suites import Case

TOPICS = ("noise", "segments")


def cases(draw):
    for _, snapshots, causes in simulated_cases(draw.size, draw.seed):
        yield Case("planted files" if causes else "quiet files", partial(points, snapshots, causes))
    for folder in draw.folders:
        if (folder / "labels.json").exists():
            for snapshots, causes in labelled_cases(folder).values():
                yield Case(folder.name, partial(points, snapshots, causes))
