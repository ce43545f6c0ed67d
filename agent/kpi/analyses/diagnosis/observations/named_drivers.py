"""Which of the segments that stand out are shown as drivers, so that an answer agrees with itself."""

from dataclasses import replace

from kpi.analyses.diagnosis.observations.breakdown import Breakdown
from kpi.analyses.diagnosis.observations.records import Records
from kpi.analyses.diagnosis.result import Driver
from kpi.observation.movement import Movement
from kpi.policy import outliers


def worth_showing(breakdown: Breakdown, movement: Movement, records: Records | None) -> Breakdown:
    moved = [each for each in breakdown.moved if agrees_with_itself(each.driver)]
    if records:
        moved = [each for each in moved if not _holds_the_records(each.driver, movement, records)]
    return replace(breakdown, moved=tuple(moved))


def agrees_with_itself(driver: Driver) -> bool:
    """A segment that rose can't be why the metric fell, unless by its share. An overlap can make it seem so."""
    if driver.effect == "mix" or driver.actual is None or driver.expected is None:
        return True
    return (driver.actual - driver.expected) * driver.contribution >= 0


def _holds_the_records(driver: Driver, movement: Movement, records: Records) -> bool:
    """The segment in which a huge order happens to lie has not moved."""
    if driver.contribution * records.effect <= 0:
        return False
    is_the_answer = movement.moved and records.effect / movement.gap >= outliers.EXPLAINS
    sizes = (records.effect, *records.effects)
    return is_the_answer or any(1 / outliers.ALIKE < driver.contribution / each < outliers.ALIKE for each in sizes)
