"""How often the event that caused a change ranks first among 10 to 30 decoys.

Run as `python -m benchmarks.events`. The change is given, so this measures the ranking and not the segment search.
"""

import random
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from benchmarks.decoys import TEXTS, Author, Note, cause, decoys, remember
from kpi.context import Change, EventMatch, Memory, rank_events
from kpi.period import Period
from kpi.project import Project

WORLDS = 400
VALUES = {
    "channel": ("organic", "paid_search", "social", "email", "affiliate"),
    "device": ("ios", "android", "desktop"),
    "region": ("kanto", "kansai", "kyushu", "hokkaido"),
    "payment_method": ("credit_card", "bank_transfer"),
    "category": ("shoes", "furniture", "groceries", "cosmetics"),
}
CAUSES = {
    "named": 30,
    "paraphrased": 25,
    "vague": 10,
    "campaign_starts": 10,
    "campaign_ends": 10,
    "everywhere": 5,
    "data": 5,
    "definition": 5,
}


def world(seed: int, texts: str) -> tuple[str, Change, Note, list[Note]]:
    chance = random.Random(f"{texts} {seed}")
    sort = chance.choices(list(CAUSES), list(CAUSES.values()))[0]
    onset = date(2026, 1, 1) + timedelta(chance.randrange(300))
    depth = 0 if sort in ("everywhere", "data", "definition") else chance.choice((1, 1, 2))
    moved = {name: chance.choice(VALUES[name]) for name in chance.sample(list(VALUES), depth)}
    if sort == "definition":
        true = Author(chance, texts).commit(onset - timedelta(chance.randint(0, 1)), "stg_orders")
    else:
        true = cause(chance, onset, moved, sort, texts)
    direction = 1 if sort == "campaign_starts" else -1
    is_rate = not sort.startswith("campaign") and chance.random() < 0.5
    terms = ("cvr", "Conversion rate") if is_rate else chance.choice((("orders", "Orders"), ("revenue", "売上")))
    # A diagnosis finds the onset a day out now and then.
    found = onset + timedelta(chance.choices((-1, 0, 1), (1, 8, 1))[0])
    change = Change(
        onset=found,
        period=Period(onset, onset + timedelta(6)),
        direction=direction,
        metric_terms=terms,
        segments=[moved] if moved else [],
        other_values=VALUES,
        upstream=(terms[0], "fct_orders", "stg_orders"),
        data_issue=sort == "data",
        volume=0 if is_rate else direction,
    )
    return sort, change, true, decoys(chance, onset, moved, VALUES, chance.randint(10, 30), texts)


def ranked(change: Change, notes: list[Note], with_glossary: bool) -> EventMatch:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.knowledge_dir.mkdir()
        if with_glossary:
            lines = (f"- {name}: {', '.join(TEXTS['paraphrases'][name])}\n" for name in VALUES["category"])
            (project.knowledge_dir / "glossary.md").write_text("".join(lines), encoding="utf-8")
        memory = Memory(project)
        remember(memory, notes)
        return rank_events(memory, change)


def measure(texts: str, show_misses: bool) -> None:
    """Half of the worlds have a glossary of their product categories."""
    worlds, first, listed, blamed = Counter[str](), Counter[str](), 0, 0
    for seed in range(WORLDS):
        sort, change, true, others = world(seed, texts)
        events = ranked(change, [*others, true], seed % 2 == 0).ranked
        hits = [each.text.endswith(true.text) and each.date in (true.date, true.end) for each in events]
        worlds[sort] += 1
        first[sort] += any(hits[:1])
        listed += any(hits[:3])
        blamed += any(each.linked for each in ranked(change, others, seed % 2 == 0).ranked[:1])
        if show_misses and not any(hits[:1]):
            print(sort, *change.segments, repr(true.text), "lost to", [(each.text, each.reason) for each in events[:1]])
    print(f"{texts} texts, {WORLDS} worlds: first in {first.total() / WORLDS:.1%}, top three in {listed / WORLDS:.1%}")
    print("  " + ", ".join(f"{sort} {first[sort]}/{worlds[sort]}" for sort in CAUSES))
    print(f"  With the cause left out of memory, a decoy is tied to the change in {blamed / WORLDS:.1%}")


if __name__ == "__main__":
    for name in TEXTS.keys() - {"paraphrases"}:
        measure(name, "--misses" in sys.argv)
