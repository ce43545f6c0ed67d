"""What a metric was, and how that compares with another period, as the built-in engine words it."""

from collections.abc import Iterator
from functools import partial

from kpi.assistant.turns import markdown
from kpi.assistant.turns.calls import run_call
from kpi.assistant.turns.first_steps import agree
from kpi.assistant.turns.turn import Turn
from kpi.metrics import Formula
from kpi.observation.extent import latest_complete_day
from kpi.period import Period
from kpi.question.conditions import flattened
from kpi.request import Request
from kpi.tools.evidence import Evidence, Row
from kpi.wording import Wording
from kpi.workspace import Workspace

ROWS_SHOWN = 40
CHANGES_SHOWN = 10
_TIME = "metric_time__"
_DEFAULT_DAYS = {"day": 28, "week": 91, "month": 365, "quarter": 365, "year": 730}


def answer_values(turn: Turn, reading: Request) -> str:
    notes = [*reading.notes, *[turn.say("answer.default_period")] * (not reading.period)]
    if not reading.period:
        reading = reading.changed(period=turn.wait(turn.using_workspace(partial(_recent_days, reading))))
    reading = agree(turn, reading)
    turn.request = reading
    turn.update(request=reading)
    reading = turn.wait(turn.using_workspace(lambda workspace: flattened(workspace, reading)))
    # A grain that only this metric needs is not kept for follow-ups.
    reading = turn.wait(turn.using_workspace(partial(_with_needed_grain, reading)))

    order = [f"-{reading.metric}"] if reading.by and not _grains(reading) else []
    given = {"metrics": _metrics(reading), "by": list(reading.by), "where": reading.where, "order": order}
    periods = filter(None, (reading.reference.period, reading.period))
    *before, now = (run_call(turn, "query_metrics", period=str(period), **given) for period in periods)
    changes = [line for then in before for line in _comparison(turn, reading, then, now)]
    parts = [_shown(turn, then, [each for each in then.caveats if each not in now.caveats]) for then in before]
    return "\n\n".join([*parts, _shown(turn, now, [*changes, *now.caveats, *notes])])


def _metrics(reading: Request) -> list[str]:
    return list(reading.metrics or (reading.metric,))


def _grains(reading: Request) -> list[str]:
    return [name.removeprefix(_TIME) for name in reading.by if name.startswith(_TIME)]


def _recent_days(reading: Request, workspace: Workspace) -> Period:
    """They begin with a whole week or month, since part of one would look like a low value."""
    grain = max((each for each in _grains(reading) if each in _DEFAULT_DAYS), key=_DEFAULT_DAYS.__getitem__, default="")
    period = Period.ending(latest_complete_day(workspace, reading.metric), _DEFAULT_DAYS.get(grain, 7))
    return Period(workspace.calendar.whole(grain or "day", period.start).start, period.end)


def _with_needed_grain(reading: Request, workspace: Workspace) -> Request:
    """A metric with a window or an offset has no one value for a period."""
    needed = [each.grain for each in map(workspace.metrics.formula, _metrics(reading)) if each.needs_time]
    return reading.changed(by=(_TIME + needed[0], *reading.by)) if needed and not _grains(reading) else reading


def _shown(turn: Turn, found: Evidence, notes: list[str]) -> str:
    if found.is_empty:
        lead, rows = turn.say("answer.no_rows", title=found.title), 0
    elif len(found.columns) > 1:
        lead, rows = found.title, ROWS_SHOWN
    else:
        value = found.units[found.columns[0]].value(_number(found.rows[0], 0))
        lead, rows = turn.say("answer.value", title=found.title, value=value), 0
    more = [turn.say("answer.more_rows", shown=rows, rows=len(found.rows))] if 0 < rows < len(found.rows) else []
    return markdown.reply(turn.asked.language, f"{lead} [{found.id}]", found, rows, [*more, *notes])


def _comparison(turn: Turn, reading: Request, before: Evidence, after: Evidence) -> Iterator[str]:
    """The change in each of the first rows. Totals of periods that differ in length are compared by the day."""
    if _grains(reading) or not reading.reference.period or not reading.period:
        return
    words, keys = Wording(turn.asked.language), len(reading.by)
    formulas = turn.wait(turn.using_workspace(lambda each: list(map(each.metrics.formula, after.columns[keys:]))))
    latest = turn.wait(turn.using_workspace(lambda each: latest_complete_day(each, reading.metric)))
    days = reading.reference.period.days, reading.period.days
    is_whole = max(reading.reference.period.end, reading.period.end) <= latest
    if not is_whole:
        yield turn.say("answer.not_whole", day=words.day(latest))
    elif days[0] != days[1] and any(map(_is_total, formulas)):
        yield turn.say("answer.lengths", before=days[0], after=days[1])
    earlier = {row[:keys]: row for row in before.rows}
    for row in after.rows[: max(CHANGES_SHOWN // len(formulas), 1)]:
        for column, formula in enumerate(formulas, keys):
            then, now = _number(earlier.get(row[:keys]), column), _number(row, column)
            if then is None or now is None:
                continue
            label, unit = after.headings[column], after.units[formula.metric]
            if keys:
                values = (words.value(None if cell is None else str(cell)) for cell in row[:keys])
                label = turn.say("answer.within", metric=label, segment=words.listed(values))
            gap, change = unit.gap(now - then, turn.asked.language), words.change(now, then, unit)
            said = turn.say("answer.gap" if gap == change else "answer.change", metric=label, gap=gap, change=change)
            if is_whole and days[0] != days[1] and formula.additive and len(formula.parts) == 1:
                daily = words.change(now / days[1], then / days[0], unit)
                said = words.sentences(said, turn.say("answer.daily", change=daily))
            yield said


def _is_total(formula: Formula) -> bool:
    return not formula.ratio and any(part.kind in ("sum", "distinct") for part in formula.parts)


def _number(row: Row | None, column: int) -> float | None:
    cell = row[column] if row else None
    return cell if isinstance(cell, int | float) else None
