"""The sums behind an answer, written out so that a reader can redo them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.driver_words import all_drivers, contribution_of, rest_of, topic_of
from kpi.analyses.diagnosis.observations import Observations
from kpi.metrics import Part
from kpi.units import Unit
from kpi.wording import Joined, Quantity, Words, phrase


def show_arithmetic(seen: Observations, decision: Decision) -> Iterator[Words]:
    movement, (actual, expected), gap = seen.movement, seen.movement.quantities, seen.movement.gap_quantity
    ratio = seen.subject.formula.ratio if seen.subject.adds_up else None
    if ratio and actual.value is not None:
        steps = slice(movement.start, movement.stop)
        parts = {name: float(np.nansum(values[steps])) for name, values in seen.history.series.parts.items()}
        yield phrase("arithmetic.actual", sum=_quotient(ratio, parts, actual))
        if expected.value is not None:
            yield phrase("arithmetic.expected", sum=_quotient(ratio, movement.expected_parts, expected))
    if gap.value is None:
        return
    yield phrase("arithmetic.gap", sum=Joined([actual, " − ", expected, " = ", gap], ""))
    for driver in seen.drivers:
        topic = topic_of(seen, driver)
        if ratio and seen.cube and driver.actual is not None and driver.segment == decision.focus:
            leaves = seen.cube.leaves(driver.segment)
            parts = {name: float(amounts[leaves, 0].sum()) for name, amounts in seen.cube.amounts.items()}
            own = _quotient(ratio, parts, topic.value("actual", driver.actual))
            yield phrase("arithmetic.segment", segment=driver.segment, sum=own)
        if driver.rate_part is not None:
            rate, mix = topic.gap("rate_part", driver.rate_part), topic.gap("mix_part", driver.mix_part)
            total = contribution_of(seen, driver).made_by("sum", rate, mix)
            yield phrase("arithmetic.split", segment=driver.segment, rate=rate, mix=mix, total=total)
    if drivers := all_drivers(seen, decision):
        yield phrase("arithmetic.total", drivers=contribution_of(seen, *drivers), rest=rest_of(seen, drivers), gap=gap)
    yield from (line for finding in decision.findings for line in finding.arithmetic)


def _quotient(ratio: tuple[Part, Part, float], parts: Mapping[str, float], result: Quantity) -> Words:
    top, bottom = (
        replace(result.topic, metric=part.metric or part.label, unit=Unit()).value(result.role, parts[part.name])
        for part in ratio[:2]
    )
    if ratio[2] != 1:
        return Joined([top, " ÷ ", bottom, f" × {ratio[2]:g} = ", result], "")
    return Joined([top, " ÷ ", bottom, " = ", result.made_by("quotient", top, bottom)], "")
