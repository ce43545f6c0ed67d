"""`kpi drivers` on simulated pairs of snapshots, and on each `--data` folder that has a `labels.json`."""

from functools import partial

from benchmarks.drivers import labelled_cases, points, simulated_cases
from benchmarks.suites import Case
from benchmarks.uneven import planted_cases

TOPICS = ("noise", "segments")


def cases(draw):
    for _, snapshots, causes in simulated_cases(draw.size, draw.seed):
        yield Case("planted files" if causes else "quiet files", partial(points, snapshots, causes))
    for folder in draw.folders:
        if (folder / "labels.json").exists():
            labelled = labelled_cases(folder).values()
            rates = [(snapshots, causes) for snapshots, causes in labelled if snapshots.is_ratio and causes]
            for _, snapshots, causes in planted_cases(rates[::3], draw.size, draw.seed):
                yield Case(f"planted in {folder.name}", partial(points, snapshots, causes))
            for snapshots, causes in labelled:
                yield Case(folder.name, partial(points, snapshots, causes))
