"""Accuracy of `kpi drivers` on folders of labelled cases, and on simulated worlds.

    python -m benchmarks.drivers                      false alarms and planted causes in simulated worlds
    python -m benchmarks.drivers FOLDER...            F1, or the share of silent cases if nothing is labelled

A folder holds CSV or Parquet files and `labels.json`, which maps each file's name to a list of segments. The measures
are the columns `actual` and `expected`, over `actual_base` and `expected_base` where a file has them.
"""

import argparse
import json
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np

from kpi.errors import InputError
from kpi.leaf_files.columns import Layout
from kpi.leaf_files.snapshots import read_snapshots
from kpi.numerics.snapshot import explain
from tests.numerics.snapshot_worlds import DRIFTING, KINDS, world

SHAPES = ((6,), (3, 4), (3, 5, 8), (4, 6, 8, 10))
EVENTS = (5, 100, 10_000)


def labelled_cases(folder):
    cases = {}
    for name, causes in json.loads((folder / "labels.json").read_text(encoding="utf-8")).items():
        try:
            snapshots = read_snapshots(folder / name, Layout("actual/actual_base", "expected/expected_base"), print)
        except InputError:
            snapshots = read_snapshots(folder / name, Layout("actual", "expected"), print)
        cases[name] = snapshots, as_set(causes)
    return cases


def as_set(segments):
    return {frozenset((name, str(value)) for name, value in segment.items()) for segment in segments}


def tally(cases):
    """For each case: the segments found and labelled, those found, and those labelled."""
    found = [as_set(driver.segment for driver in explain(snapshots).drivers) for snapshots, _ in cases.values()]
    pairs = zip(found, cases.values(), strict=True)
    return np.array([(len(named & causes), len(named), len(causes)) for named, (_, causes) in pairs])


def f1(counts):
    hits, named, labelled = counts.sum(axis=0)
    return 2 * hits / (named + labelled)


def score(folder):
    cases = labelled_cases(folder)
    started = time.process_time()
    counts = tally(cases)
    figure = f"F1 {f1(counts):.3f}" if counts[:, 2].any() else f"silent {(counts[:, 1] == 0).mean():.3f}"
    print(f"{folder.name}: {figure}, {(time.process_time() - started) / len(cases):.2f} s of CPU a case")


def points(snapshots, causes):
    """The numerator and denominator of F1 or, where nothing happened, whether nothing is named."""
    named = as_set(driver.segment for driver in explain(snapshots).drivers)
    return (2 * len(named & causes), len(named) + len(causes)) if causes else not named


def simulated_cases(worlds, seed):
    """Quiet worlds and worlds with one segment halved, each with its kind and size, and its causes."""
    random = np.random.default_rng(seed)
    for kind, events, shape, _ in product((*KINDS, DRIFTING), EVENTS, SHAPES, range(worlds)):
        cause = dict.fromkeys("ab"[: max(1, len(shape) - 1)], 1)
        yield (kind, events), world(random, kind, shape, events), set()
        yield (kind, events), world(random, kind, shape, events, [(cause, 0.5)]), as_set([cause])


def simulate(worlds):
    right = defaultdict(list)
    for sort, snapshots, causes in simulated_cases(worlds, seed=0):
        right[*sort, bool(causes)].append(as_set(driver.segment for driver in explain(snapshots).drivers) == causes)
    print("kind       false alarms at 5, 100 and 10,000 events a leaf   a halved segment named exactly, at the same")
    for kind in (*KINDS, DRIFTING):
        alarms = [1 - np.mean(right[kind, events, False]) for events in EVENTS]
        exact = [np.mean(right[kind, events, True]) for events in EVENTS]
        print(f"{kind:18}", *(f"{share:14.0%}" for share in alarms + exact))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--worlds", type=int, default=25, help="of each of four shapes, for each figure")
    arguments = parser.parse_args()
    for each in arguments.folders:
        score(each)
    if not arguments.folders:
        simulate(arguments.worlds)
