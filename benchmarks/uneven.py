"""Uneven causes planted in real audiences: `python -m benchmarks.uneven FOLDER [--seed N] [--worlds N]`.

FOLDER holds labelled cases of a rate, as for `benchmarks.drivers`. Each case's own cause is drawn again at its earlier
rate, so that real noise remains everywhere else, and one or two new causes of one to three dimensions are planted.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.drivers import labelled_cases, points
from kpi.numerics.snapshot import Snapshots

UNEVENNESS = {"even": 0.0, "uneven": 1.0, "very uneven": 1.7}


def plant(random, snapshots, old_causes, unevenness):
    """New snapshots with their causes, which are none if the audience has no room for one."""
    hits, tries, usual_hits, usual_tries = snapshots.measures
    redrawn = random.binomial(tries.astype(int), np.minimum((usual_hits + 0.12) / (usual_tries + 4), 1))
    hits = np.where(np.any([_leaves(snapshots, each) for each in old_causes], axis=0), redrawn, hits)
    names, codes = list(snapshots.dimensions), snapshots.codes
    causes, taken, wanted = set(), np.zeros(len(hits), bool), 1 + (random.random() < 0.2)
    for _ in range(200):
        if len(causes) == wanted:
            break
        dimensions = random.choice(len(names), random.choice([1, 2, 3], p=[0.45, 0.4, 0.15]), replace=False)
        leaf = random.choice(len(hits), p=np.sqrt(tries) / np.sqrt(tries).sum())
        matches = codes[:, dimensions] == codes[leaf, dimensions]
        inside, others = matches.all(1), np.delete(codes, dimensions, axis=1)
        if not _is_distinct(matches, tries, taken):
            continue
        chance = 1 - np.exp(-_hazard(random, others, unevenness))
        added = inside * random.binomial(np.maximum(tries - hits, 0).astype(int), chance)
        if added.sum() >= max(40, hits.sum() / 4) and _is_spread(others, added, tries * inside, unevenness):
            hits, taken = hits + added, taken | inside
            values = ((names[at], snapshots.dimensions[names[at]][codes[leaf, at]]) for at in dimensions)
            causes.add(frozenset((name, str(value)) for name, value in values))
    return Snapshots(snapshots.dimensions, codes, np.array([hits, tries, usual_hits, usual_tries])), causes


def planted_cases(cases, worlds, seed):
    random = np.random.default_rng(seed)
    for kind, unevenness in UNEVENNESS.items():
        for case in (each for each in cases for _ in range(worlds)):
            snapshots, causes = plant(random, *case, unevenness)
            if causes:
                yield kind, snapshots, causes


def _leaves(snapshots, segment):
    names = list(snapshots.dimensions)
    columns = (
        np.array([str(each) == value for each in snapshots.dimensions[name]])[snapshots.codes[:, names.index(name)]]
        for name, value in segment
    )
    return np.all(list(columns), axis=0)


def _is_distinct(matches, tries, taken):
    """Whether a segment is of a fair size, and can be told from its parents and from the cause before it."""
    size = tries[matches.all(1)].sum()
    parents = [tries[np.delete(matches, at, axis=1).all(1)].sum() for at in range(matches.shape[1])]
    shared = tries[matches.all(1) & taken].sum()
    is_fair = max(150, 0.03 * tries.sum()) <= size <= 0.6 * tries.sum()
    return is_fair and size <= 0.9 * min(parents) and shared <= 0.2 * min(size, tries[taken].sum())


def _hazard(random, others, unevenness):
    """As in real incidents, it varies a little by every dimension, and widely by one, which has values it spares."""
    hazard = random.lognormal(np.log(0.25), 0.6) * random.lognormal(0, 0.2 * bool(unevenness), len(others))
    wide = random.integers(max(others.shape[1], 1))
    for at, codes in enumerate(others.T if unevenness else ()):
        deviation = unevenness * (random.uniform(0.5, 1.1) if at == wide else random.uniform(0.05, 0.4))
        is_spared = (random.random(codes.max() + 1) < 0.25) & (at == wide)
        hazard *= (random.lognormal(0, deviation, codes.max() + 1) * ~is_spared)[codes]
    return hazard


def _is_spread(others, added, tries, unevenness):
    """False if one part was hit so much harder than the others that it would be the right answer."""
    for codes in others.T:
        own, size = np.bincount(codes, added), np.bincount(codes, tries)
        top = own.argmax()
        least = 0.2 / max(unevenness, 1) ** 2 * own[top] / size[top]
        if own.sum() - own[top] < least * (size.sum() - size[top]):
            return False
    return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--worlds", type=int, default=2, help="for each case and each degree of unevenness")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    totals = {kind: np.zeros(2) for kind in UNEVENNESS}
    for kind, *case in planted_cases(labelled_cases(options.folder).values(), options.worlds, options.seed):
        totals[kind] += points(*case)
    print(", ".join(f"{kind}: F1 {earned / possible:.3f}" for kind, (earned, possible) in totals.items()))
