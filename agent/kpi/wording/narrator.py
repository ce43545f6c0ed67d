"""Writes phrases as sentences, and keeps each figure that they state with its place in them."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, date, datetime
from typing import Any, TypeVar

from kpi.catalog import Metric
from kpi.context import Area
from kpi.hours import Hours
from kpi.metrics import Dimension
from kpi.period import Period
from kpi.result import Figure, Mention, Query, Result
from kpi.wording.formats import Wording
from kpi.wording.phrases import Day, Joined, Listed, Phrase, Values, Words
from kpi.wording.quantities import Quantity

ResultT = TypeVar("ResultT", bound=Result)

# While a sentence is put together, Unicode's noncharacters fence each figure's id and text.
_FENCED = re.compile("\ufdd0(f\\d+)\ufdd1(.*?)\ufdd2")
_FENCES = dict.fromkeys(range(0xFDD0, 0xFDD3))


class Narrator:
    """One for each result."""

    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        self._figures: dict[str, Figure] = {}
        self._sentences: dict[str, tuple[Mention, ...]] = {}

    @property
    def figures(self) -> tuple[Figure, ...]:
        return tuple(self._figures.values())

    @property
    def sentences(self) -> dict[str, tuple[Mention, ...]]:
        return dict(self._sentences)

    def say(self, words: Words, polish: Callable[[str], str] = str) -> str:
        """`polish` may mend what only the whole sentence shows, such as its first letter's case.

        A segment on its own is written as a label, and within a phrase as prose.
        """
        if isinstance(words, Mapping):
            words = self.wording.segment(words)
        text, *pieces = _FENCED.split(polish(self._write(words)))
        mentions = []
        for figure, written, after in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            mentions.append(Mention(start=len(text), end=len(text) + len(written), figure=figure))
            text += written + after
        if mentions:
            self._sentences.setdefault(text, tuple(mentions))
        return text

    def say_each(self, several: Iterable[Words]) -> tuple[str, ...]:
        """Each that isn't empty, once."""
        return tuple(dict.fromkeys(filter(None, map(self.say, several))))

    def record(self, quantity: Quantity) -> Figure | None:
        """Keep a figure, whether or not a sentence states it. One with no value is no figure."""
        topic, value = quantity.topic, quantity.value
        if value is None or not math.isfinite(value):
            return None
        about = topic.metric, topic.unit, topic.period, topic.where, sorted(topic.segment.items())
        key = f"{about} {quantity.role} {quantity.form} {value:.12g}"
        if key not in self._figures:
            operands = [figure.id for each in quantity.operands if (figure := self.record(each))]
            self._figures[key] = Figure(
                id=f"f{len(self._figures) + 1}",
                role=quantity.role,
                value=value,
                text=self.wording.quantity(quantity),
                form=quantity.form,
                metric=topic.metric,
                unit=topic.unit,
                period=topic.period,
                where=topic.where,
                segment=dict(topic.segment),
                queries=topic.queries,
                operation=quantity.operation,
                operands=tuple(operands),
            )
        return self._figures[key]

    def result(self, kind: type[ResultT], queries: Iterable[Query], **fields: Any) -> ResultT:
        """A result with a new id, and with every figure that was stated or recorded."""
        created = datetime.now(UTC).replace(microsecond=0)
        return kind(
            id=f"{created:%Y%m%d-%H%M%S}-{os.urandom(2).hex()}",
            created_at=created,
            language=self.wording.language,
            figures=self.figures,
            sentences=self.sentences,
            queries=tuple(queries),
            **fields,
        )

    def _write(self, words: Words) -> str:
        say = self.wording
        match words:
            case Phrase(key, values):
                return say(key, **{name: self._write(value) for name, value in values.items()})
            case Listed(items, most):
                return say.listed(map(self._write, items), most)
            case Joined(items, separator):
                return (separator and say(separator)).join(filter(None, map(self._write, items)))
            case Quantity():
                figure = self.record(words)
                return f"\ufdd0{figure.id}\ufdd1{figure.text}\ufdd2" if figure else say.quantity(words)
            case _:
                return self._name(words).translate(_FENCES)

    def _name(self, words: Words) -> str:
        say = self.wording
        match words:
            case Day(day):
                return say.day(day, "short")
            case Values(values):
                return say("segment.cross").join(map(say.value, values))
            case date():
                return say.day(words)
            case Period():
                return say.period(words)
            case Hours():
                return say.hours(words)
            case Metric() | Area():
                return say.label(words)
            case Dimension():
                return say.dimension(words.name)
            case Mapping():
                return say.place(words)
            case _:
                return str(words)
