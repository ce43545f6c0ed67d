"""What the answer would be if the question meant another baseline, or a metric with nearly the same name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from kpi.analyses.diagnosis.observations import Observations
from kpi.observation.movement import Movement
from kpi.observation.observer import TOO_LARGE
from kpi.observation.scope import Ask, Scope
from kpi.period import Period
from kpi.policy import changes
from kpi.reference import USUAL, Reference
from kpi.request import Request
from kpi.warehouse.engine import WarehouseError
from kpi.wording import Narrator, Wording, Words, compared, phrase

_QUALIFIERS = re.compile(r"(?:^|_)(?:gross|net|total|adjusted)(?=_|$)")
_YEAR_OF_WEEKS = 364


@dataclass(frozen=True)
class OtherReading:
    """`flags` are what choose it on the command line."""

    scope: Scope
    movement: Movement
    name: Words
    flags: Words

    def is_material(self, chosen: Movement) -> bool:
        """Beside a gap that dwarfs it, as in 472 against 13 or against 15, another baseline tells the same story."""
        pairs = ((self.movement.actual, chosen.actual), (self.movement.expected, chosen.expected))
        return any(
            theirs is not None and ours and abs(theirs - ours) > changes.MATERIAL * max(abs(ours), abs(chosen.gap))
            for theirs, ours in pairs
        )


def other_readings(seen: Observations) -> list[OtherReading]:
    """As many as the limits on time and cost allow."""
    found: list[OtherReading] = []
    with suppress(*TOO_LARGE):
        found += _other_baselines(seen, every=seen.scope.deep)
        found += _other_metrics(seen)
    return found


def clarify(seen: Observations, request: Request, ask: Ask) -> Scope | None:
    """Offer the readings that the user left open and that change the answer materially."""
    is_usual = seen.scope.reference == USUAL
    others = [*_other_baselines(seen, every=False), *(() if request.metric else _other_metrics(seen))]
    if not (others := [each for each in others if each.is_material(seen.movement)]):
        return None
    own = phrase("alternative.chosen", label=seen.scope.metric) if is_usual else seen.scope.metric
    narrator = Narrator(Wording(seen.observer.say.language, "kpi.analyses.diagnosis"))
    choices = [
        narrator.say(phrase("alternative.choice", assumption=name, **compared(*movement.quantities)))
        for name, movement in [(own, seen.movement), *((each.name, each.movement) for each in others)]
    ]
    # A reply can take minutes, and dbt can't rebuild a DuckDB file while it is open.
    seen.workspace.warehouse.close()
    chosen = ask(narrator.wording("alternative.question"), choices)
    return others[chosen - 1].scope if chosen else None


def _other_baselines(seen: Observations, *, every: bool) -> Iterator[OtherReading]:
    period, is_usual = seen.period, seen.scope.reference == USUAL
    wanted: dict[str, Period | None] = {"ordinary": None} if every else {}
    if every or is_usual:
        wanted["previous"] = _previous(seen)
    if every and period.days <= _YEAR_OF_WEEKS:
        wanted["last_year"] = period.shifted(-_YEAR_OF_WEEKS)
    for name, days in wanted.items():
        reference = Reference.baseline(days)
        if reference != seen.scope.reference and (not days or seen.history.reaches(days.start)):
            yield OtherReading(
                replace(seen.scope, reference=reference),
                seen.observer.movement(seen.history, period, reference),
                phrase(f"alternative.{name}", baseline=days or ""),
                f"--baseline {days}" if days else phrase("alternative.no_flag"),
            )


def _previous(seen: Observations) -> Period:
    """The span just before: whole months, or else the same weekdays."""
    timeline, length, calendar = seen.history.timeline, seen.movement.expectation.length, seen.workspace.calendar
    if timeline.cycle > 1 and calendar.months_in(seen.period):
        return calendar.previous(seen.period)
    return timeline.period(seen.movement.start - -(-length // timeline.cycle) * timeline.cycle, length)


def namesakes(metric: str, names: Iterable[str]) -> list[str]:
    """The names that differ from this metric's only by a word such as gross or net."""
    stem = _QUALIFIERS.sub("", metric).strip("_")
    return [name for name in names if name != metric and stem in name and _QUALIFIERS.sub("", name).strip("_") == stem]


def _other_metrics(seen: Observations) -> Iterator[OtherReading]:
    subject, observer, layer, reference = seen.subject, seen.observer, seen.workspace.metrics, seen.scope.reference
    for name in namesakes(subject.metric, seen.catalog.metric_names()):
        rival = observer.subject(name, subject.where)
        filtered_on = layer.filter_values(subject.where) if subject.where else {}
        if not all(layer.group_bys([name]).find(each) for each in filtered_on):
            continue
        try:
            (history,) = observer.histories([rival], observer.reach(rival, seen.period, reference, 0))
        except WarehouseError:
            observer.unreadable.add(name)
            continue
        metric, movement = seen.catalog.metric(name), observer.movement(history, seen.period, reference)
        yield OtherReading(replace(seen.scope, metric=metric), movement, metric, f"--metric {name}")
