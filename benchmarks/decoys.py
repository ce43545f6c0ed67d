"""Made-up events around a change: the one that caused it, and decoys that look like it.

Decoys about other segments, and those long before or after the onset, use the very sentences that causes use.
"""

import random
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from pathlib import Path

from kpi.analyses.diagnosis.result import Event
from kpi.context import Entry, Memory
from kpi.context.entry import digest
from kpi.segment import Segment, Value

TEXTS = tomllib.loads(Path(__file__).with_name("event_texts.toml").read_text(encoding="utf-8"))
LAGS = (0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 7)
"""Days from a cause to the onset."""


@dataclass(frozen=True)
class Note:
    date: date
    text: str
    end: date | None = None
    source: str = "slack"
    nodes: tuple[str, ...] = ()
    clock: time | None = None

    def is_shown_as(self, event: Event) -> bool:
        return event.text.endswith(self.text) and event.date in (self.date, self.end)


@dataclass(frozen=True)
class Author:
    """`texts` names a table of event_texts.toml."""

    chance: random.Random
    texts: str = "development"

    def note(self, sort: str, day: date, values: Iterable[Value] = (), *, paraphrase: bool | None = None) -> Note:
        paraphrase = self.chance.random() < 0.4 if paraphrase is None else paraphrase
        names = [
            self.chance.choice(TEXTS["paraphrases"].get(value, [value])) if paraphrase else value
            for value in map(str, values)
        ]
        text = self.chance.choice(TEXTS[self.texts][sort])
        said = " / ".join(name.replace("_", " ") for name in names)
        return Note(day, text.format(x=said, m=said.replace(" ", "_"), n=self.chance.randint(2, 999)))

    def campaign(self, day: date, values: Iterable[Value], *, ends: bool) -> Note:
        """One that starts on `day`, or whose last day is the one before."""
        days = timedelta(self.chance.randint(7, 40))
        start, end = (day - days, day - timedelta(1)) if ends else (day, day + days)
        return replace(self.note("campaign", start, values), end=end, source="calendar")

    def commit(self, day: date, model: str) -> Note:
        return replace(self.note("definition", day, [model]), source="dbt", nodes=(model,))


def cause(chance: random.Random, onset: date, moved: Segment, sort: str = "named", texts: str = "development") -> Note:
    """`sort` is named, paraphrased, vague, campaign_starts, campaign_ends, everywhere or data."""
    author, day = Author(chance, texts), onset - timedelta(chance.choice(LAGS))
    # People seldom name every value of a segment.
    values = chance.sample(list(moved.values()), chance.randint(1, len(moved))) if moved else []
    if sort in ("named", "paraphrased"):
        return author.note("change", day, values, paraphrase=sort == "paraphrased")
    prompt = onset - timedelta(chance.choice((0, 0, 0, 1)))
    if sort == "campaign_ends" and chance.random() < 0.4:
        return author.note("stop", prompt, values)
    if sort.startswith("campaign"):
        return author.campaign(prompt, values, ends=sort == "campaign_ends")
    return author.note(sort, day if sort == "vague" else prompt)


def decoys(
    chance: random.Random,
    onset: date,
    moved: Segment,
    values: Mapping[str, Sequence[Value]],
    count: int = 15,
    texts: str = "development",
) -> list[Note]:
    """`moved` is the segment that changed, or {} for everywhere, and `values` are those that decoys may be about.

    There is always one about another segment just before the onset, and one about the moved segment after it.
    """
    author = Author(chance, texts)
    others = [value for name, every in values.items() for value in every if value != moved.get(name)]

    def day(first: int, last: int) -> date:
        return onset + timedelta(chance.randint(first, last))

    def own() -> list[Value]:
        return [chance.choice(list(moved.values()) or others)]

    def other() -> list[Value]:
        return [chance.choice(others)]

    makers = (
        (2, lambda: author.note("change", day(-2, 0), other())),
        (2, lambda: author.note(chance.choice(("reaction", "change")), day(2, 7), own())),
        (4, lambda: author.note("change", day(-21, 7), other())),
        (1, lambda: author.note("change", day(-28, -14), own())),
        (2, lambda: author.note("talk", day(-10, 3), own())),
        (1, lambda: author.note("harmless", day(-10, 3), own())),
        (2, lambda: author.campaign(day(-14, 7), other(), ends=chance.random() < 0.5)),
        (
            1,
            lambda: author.note(
                chance.choice(("vague", "everywhere", "data")), day(*chance.choice(((-28, -10), (2, 7))))
            ),
        ),
        (1, lambda: author.commit(day(-7, 3), chance.choice(("fct_tickets", "dim_staff", "stg_payroll")))),
        (4, lambda: author.note("routine", day(-14, 7))),
        (4, lambda: author.note("chatter", day(-14, 7))),
    )
    drawn = chance.choices(makers, [weight for weight, _ in makers], k=count - 2)
    return [make() for _, make in (*makers[:2], *drawn)]


def remember(memory: Memory, notes: Iterable[Note]) -> None:
    with memory.editing() as editor:
        for note in notes:
            details = {"nodes": list(note.nodes)} if note.nodes else {}
            name = digest(note.date, note.text)
            editor.append(
                Entry(name, note.date, "event", note.text, note.source, end=note.end, details=details, time=note.clock)
            )
