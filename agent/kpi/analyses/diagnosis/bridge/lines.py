"""A bridge before it is put into words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from kpi.analyses.diagnosis.bridge.result import BridgeEffect, Method, Mover
from kpi.segment import Segment
from kpi.wording import Topic, Words, phrase

_DUST = 1e-9


@dataclass(frozen=True)
class Line:
    label: Words
    effects: Mapping[BridgeEffect, float]
    segment: Segment = field(default_factory=dict)
    before: float | None = None
    after: float | None = None
    beyond_noise: bool | None = None
    count: int | None = None
    largest: tuple[Mover, ...] = ()
    topic: Topic | None = None
    """What `before` and `after` are of, where that is an input and not the metric."""

    @property
    def amount(self) -> float:
        return sum(self.effects.values())


@dataclass(frozen=True)
class Split:
    """The lines that one method gives. `note` names the method, or says why there is no bridge."""

    method: Method
    lines: Sequence[Line] = ()
    note: Words = ""
    by: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    effects: Mapping[BridgeEffect, float] = field(default_factory=dict)
    others: int = 0
    """How many segments have no line of their own."""


def closed(opening: Sequence[Line], split: Split, gap: float, size: float) -> Split:
    """The opening, the largest lines first, and whatever they leave of the gap. `size` is that of the two figures."""
    dust = _DUST * max(size, sum(abs(line.amount) for line in split.lines))
    kept = [
        replace(line, effects={effect: amount for effect, amount in line.effects.items() if abs(amount) > dust})
        for line in (*opening, *sorted(split.lines, key=lambda line: -abs(line.amount)))
    ]
    lines = [line for line in kept if line.effects or line.segment]
    rest = gap - math.fsum(amount for line in lines for amount in line.effects.values())
    if abs(rest) > dust or not any(line.effects for line in lines):
        label = phrase("line.others", count=f"{split.others:,}") if split.others else phrase("line.rest")
        lines.append(Line(label if lines else phrase("line.whole"), {"rest": rest}))
    return replace(split, lines=lines)
