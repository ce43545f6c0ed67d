"""The choices that an answer rests on, each with the flag or setting that changes it, and the other answers."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from kpi.diagnosis.case import Case
from kpi.diagnosis.history import Subject
from kpi.diagnosis.movement import Movement
from kpi.diagnosis.observer import TOO_LARGE, Observer
from kpi.diagnosis.result import Alternative
from kpi.period import Period
from kpi.warehouse.engine import WarehouseError

MATERIAL = 0.1
"""Another reading is raised when it changes the answer by more than this."""
_QUALIFIERS = re.compile(r"(?:^|_)(?:gross|net|total|adjusted)(?=_|$)")


def declare_assumptions(case: Case, chosen: str) -> Iterator[str]:
    """`chosen` says how the period was chosen, if the user gave none."""
    say, settings, movement, formula = case.say, case.observer.settings, case.movement, case.subject.formula
    yield say("assume.metric", label=case.label, metric=formula.metric, definition=formula.text)
    yield from case.scope.notes
    yield from [chosen] if chosen else []
    yield from [say("assume.where", where=" ".join(case.scope.where.split()))] if case.scope.where else []
    grain = case.history.timeline.grain
    if movement.baseline:
        scaled = case.subject.over_time == "sum" and not formula.ratio
        yield say("assume.baseline_scaled" if scaled else "assume.baseline", baseline=say.period(movement.baseline))
    elif movement.expectation.new_normal:
        yield say("assume.new_normal")
    else:
        known = movement.start - int(case.history.present[0]) if len(case.history.present) else 0
        count = max(min(movement.expectation.weeks, -(-known // case.history.timeline.cycle)), 0)
        yield say(
            "assume.expected" if grain == "day" else "assume.expected_coarse", count=count, grain=say(f"grain.{grain}")
        )
    yield say("assume.country", country=settings.country) if settings.country else say("assume.no_country")
    yield say("assume.time", timezone=settings.timezone, weekday=say(f"weekday.{settings.week_start}"))
    if case.subject.over_time != "sum":
        yield say("assume.not_additive" if not formula.needs_time else f"assume.needs_time_{case.subject.over_time}")
    elif not case.subject.adds_up:
        yield say("assume.conversion")
    elif formula.needs_time:
        yield say("assume.needs_time_sum")
    for other in material_alternatives(case):
        yield say(
            "assume.alternative",
            assumption=other.assumption,
            flags=other.flags,
            **say.figures(other.actual, other.expected, case.unit),
        )


def previous_period(movement: Movement) -> Period | None:
    """The span just before, on the same weekdays or as whole months, if the data reaches back that far."""
    period, history = movement.period, movement.history
    cycle, length = history.timeline.cycle, movement.expectation.length
    earlier = history.timeline.period(movement.start - -(-length // cycle) * cycle, length)
    if cycle > 1 and period.start.day == 1 and period.shifted(1).end.day == 1:
        months = (period.end.year - period.start.year) * 12 + period.end.month - period.start.month + 1
        year, month = divmod(period.start.year * 12 + period.start.month - 1 - months, 12)
        earlier = Period(date(year, month + 1, 1), period.shifted(-1).start)
    return earlier if _is_covered(movement, earlier) else None


def other_baselines(observer: Observer, movement: Movement, every: bool) -> Iterator[tuple[Alternative, Period | None]]:
    say, period = observer.say, movement.period
    wanted: list[tuple[str, Period | None]] = [("ordinary", None)] if movement.baseline and every else []
    if (every or not movement.baseline) and (previous := previous_period(movement)):
        wanted.append(("previous", previous))
    if every and _is_covered(movement, period.shifted(-364)) and period.days <= 364:
        wanted.append(("last_year", period.shifted(-364)))
    for name, baseline in wanted:
        if baseline != movement.baseline:
            other = observer.movement(movement.history, period, baseline)
            text = say(f"alternative.{name}", baseline=say.period(baseline) if baseline else "")
            flags = f"--baseline {baseline}" if baseline else say("alternative.no_flag")
            yield Alternative(assumption=text, flags=flags, actual=other.actual, expected=other.expected), baseline


def other_metrics(observer: Observer, movement: Movement) -> Iterator[tuple[Alternative, str]]:
    """Metrics whose names differ from this one's only by a word such as gross or net."""
    subject, workspace = movement.history.subject, observer.workspace
    stem = _QUALIFIERS.sub("", subject.metric).strip("_")
    for name in workspace.catalog.metric_names():
        if name != subject.metric and stem in name and _QUALIFIERS.sub("", name).strip("_") == stem:
            rival = Subject(workspace.metrics.formula(name), subject.where)
            wanted = workspace.metrics.filter_values(subject.where) if subject.where else {}
            if all(workspace.metrics.group_bys([name]).find(each) for each in wanted):
                reach = observer.reach(rival, movement.period, movement.baseline, 0)
                try:
                    (history,) = observer.histories([rival], reach)
                except WarehouseError:
                    observer.unreadable.add(name)
                    continue
                other = observer.movement(history, movement.period, movement.baseline)
                text = observer.say.label(workspace.catalog.metric(name))
                yield (
                    Alternative(
                        assumption=text, flags=f"--metric {name}", actual=other.actual, expected=other.expected
                    ),
                    name,
                )


def alternatives(case: Case) -> list[Alternative]:
    found: list[Alternative] = []
    with suppress(*TOO_LARGE):
        found += [each for each, _ in other_baselines(case.observer, case.movement, case.deep)]
        found += [each for each, _ in other_metrics(case.observer, case.movement)]
    return found


def material_alternatives(case: Case) -> list[Alternative]:
    return [each for each in alternatives(case) if is_material(each, case.movement)]


def is_material(other: Alternative, movement: Movement) -> bool:
    """Beside a gap that dwarfs it, as in 472 against 13 or against 15, another baseline tells the same story."""
    pairs = ((other.actual, movement.actual), (other.expected, movement.expected))
    return any(
        theirs is not None and ours and abs(theirs - ours) > MATERIAL * max(abs(ours), abs(movement.gap))
        for theirs, ours in pairs
    )


def _is_covered(movement: Movement, period: Period) -> bool:
    present = movement.history.present
    return bool(len(present) and movement.history.timeline.step(period.start) >= present[0])
