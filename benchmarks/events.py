"""Whole diagnoses of simulated shops: how often the event behind a planted cause ranks first among 10 to 30 decoys.

python -m benchmarks.events [--worlds N] [--seed N] [--texts NAME] [--verbose]
"""

import argparse
import random
import shutil
import tempfile
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.decoys import TEXTS, Author, cause, decoys, remember
from benchmarks.planted import diagnosed
from benchmarks.worlds.causes import CAUSES, onset_day, tell
from benchmarks.worlds.project import load, make_project
from kpi.context import Change, Memory, rank_events
from kpi.period import Period
from kpi.project import Project

CITIES = {
    "kanto": ("tokyo", "yokohama", "chiba", "saitama"),
    "kansai": ("osaka", "kyoto", "kobe", "nara"),
    "kyushu": ("fukuoka", "kumamoto", "nagasaki", "kagoshima"),
    "hokkaido": ("sapporo", "hakodate", "otaru", "asahikawa"),
    "tohoku": ("sendai", "aomori", "akita", "morioka"),
    "chubu": ("nagoya", "shizuoka", "niigata", "kanazawa"),
}
NAMES = {
    "channel": ("organic", "paid_search", "social", "email", "affiliate", "referral"),
    "device": ("ios", "android", "desktop"),
    "plan": ("premium", "family", "student"),
    "region": tuple(CITIES),
}
# No event lies behind these, or none that could name the segment.
KINDS = [kind for kind in CAUSES if kind not in ("season", "the NULL segment")]


def with_names(story, chance):
    """The story with real names in place of `channel37`, so that events can paraphrase and translate them."""
    leaves, names = story.world.leaves, {None: None}
    for dimension, choices in NAMES.items():
        names |= zip(sorted(set(leaves[dimension]) - {None}), chance.sample(choices, len(choices)), strict=False)
    for region in sorted(set(leaves["region"])):
        names |= zip(sorted(set(leaves["city"][leaves["region"] == region])), CITIES[names[region]], strict=False)
    renamed = {dimension: np.array([names[each] for each in values], object) for dimension, values in leaves.items()}
    segments = [{dimension: names[value] for dimension, value in each.items()} for each in story.segments]
    return replace(story, world=replace(story.world, leaves=renamed), segments=segments)


def true_events(story, kind, chance, texts):
    """One for each planted cause, with its sort."""
    onset = onset_day(story)
    if story.verdict == "data_issue":
        if chance.random() < 0.3:
            model = "fct_traffic" if story.metric == "visits" else "stg_orders"
            return "definition", [Author(chance, texts).commit(onset - timedelta(chance.randint(0, 1)), model)]
        sort = "data"
    elif not story.segments:
        sort = "everywhere"
    elif kind in ("mix", "new segment", "vanished segment"):
        sort = "campaign_ends" if kind == "vanished segment" else "campaign_starts"
    else:
        sort = chance.choices(("named", "paraphrased", "vague"), (6, 5, 2))[0]
    return sort, [cause(chance, onset, segment, sort, texts) for segment in story.segments or [{}]]


def unmoved_values(story):
    """What a decoy about another segment can name. A moved region's cities, and a moved city's region, did move."""
    moved = {value for segment in story.segments for value in segment.values()}
    for region, cities in CITIES.items():
        moved |= set(cities) if region in moved else {region} if moved & set(cities) else set()
    return {name: sorted(set(values) - moved - {None}) for name, values in story.world.leaves.items()}


def events_of(folder, story, notes):
    shutil.rmtree(folder / "knowledge", ignore_errors=True)
    remember(Memory(Project(folder)), notes)
    return diagnosed(folder, story)


def ranking_cases(count, seed=0, texts="held_out"):
    """The ranking alone, with no warehouse. Yields each case's sort, and a function that says whether it is right.

    In every fourth case the cause is left out of memory, and the right answer is to tie no event to the change.
    """
    onset, sorts = date(2026, 3, 9), ("named", "paraphrased", "vague", "everywhere", "data", "definition")
    sorts += ("campaign_starts", "campaign_ends", "hours")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "dbt_project.yml").write_text("name: shop\n")
        for number in range(count):
            chance, sort = random.Random(f"{seed} {number}"), sorts[number % len(sorts)]
            is_broken, is_absent = sort in ("data", "definition"), number % 4 == 3
            dimensions = chance.sample(list(NAMES), 0 if is_broken or sort == "everywhere" else chance.randint(1, 2))
            moved = {name: chance.choice(NAMES[name]) for name in dimensions}
            commit = Author(chance, texts).commit(onset, "stg_orders")
            true = (
                commit if sort == "definition" else cause(chance, onset, moved, sort.replace("hours", "vague"), texts)
            )
            notes = decoys(chance, onset, moved, NAMES, chance.randint(10, 30), texts)
            start_time = datetime.combine(onset, time(14)) if sort == "hours" else None
            if start_time:
                true = replace(true, date=onset, clock=time(chance.randint(11, 13), 30))
                # A team that releases several times a day leaves others just like it.
                notes += [
                    Author(chance, texts).note("vague", onset - timedelta(days)) for days in (0, 0, 1) if not is_absent
                ]
                notes = [replace(note, clock=time(chance.randint(8, 19), 30)) for note in notes]
            shutil.rmtree(folder / "knowledge", ignore_errors=True)
            remember(memory := Memory(Project(folder)), notes if is_absent else [*notes, true])
            change = Change(
                *(onset, Period(onset, onset + timedelta(6)), -1, ("cvr",), [moved] * bool(moved), NAMES),
                upstream=("cvr", "stg_orders"),
                data_issue=is_broken,
                start_time=start_time,
                volume={"campaign_starts": 1, "campaign_ends": -1}.get(sort, 0),
            )
            yield (
                "no cause" if is_absent else sort,
                partial(is_ranked_right, memory, change, None if is_absent else true),
            )


def is_ranked_right(memory, change, true):
    first = rank_events(memory, change).ranked[:1]
    return any(map(true.is_shown_as, first)) if true else not any(each.linked for each in first)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=15, help="for each kind of cause")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--texts", choices=sorted(TEXTS.keys() - {"paraphrases"}), default="held_out")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    worlds, first, tally = Counter(), Counter(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = make_project(Path(scratch) / "world")
        for kind, seed in ((kind, options.seed + step) for kind in KINDS for step in range(options.worlds)):
            chance = random.Random(f"{kind} {seed}")
            story = with_names(tell(kind, seed), chance)
            sort, causes = true_events(story, kind, chance, options.texts)
            moved, count = next(iter(story.segments), {}), chance.randint(10, 30)
            others = decoys(chance, onset_day(story), moved, unmoved_values(story), count, options.texts)
            load(folder, story.world)
            diagnosis = events_of(folder, story, [*others, *causes])
            hits = [any(each.is_shown_as(event) for each in causes) for event in diagnosis.events]
            worlds[sort] += 1
            first[sort] += any(hits[:1])
            tally.update(listed=any(hits[:3]), silent=not hits)
            if seed % 4 == 0:
                blamed = events_of(folder, story, others).hypotheses
                tally.update(
                    absent=1, blamed=any(each.kind == "event" and each.status == "supported" for each in blamed)
                )
            if options.verbose and not any(hits[:1]):
                winner = [(each.text, each.reason) for each in diagnosis.events[:1]]
                print(f"{kind} {seed}: {story.metric} {story.segments} from {onset_day(story)}, {causes}")
                print(f"    {diagnosis.verdict} from {diagnosis.onset}, {winner}", flush=True)
    total = worlds.total()
    print(f"{total} worlds: first in {first.total() / total:.1%}, in the top three in {tally['listed'] / total:.1%}")
    print(", ".join(f"{sort} {first[sort]}/{count}" for sort, count in sorted(worlds.items())))
    print(f"No event offered: {tally['silent']}")
    print(f"With the cause left out of memory, a decoy is tied to the change in {tally['blamed']} of {tally['absent']}")


if __name__ == "__main__":
    main()
