"""The sums behind an answer, written out so that a reader can redo them."""

from collections.abc import Iterator, Mapping

from kpi.diagnosis.case import Case
from kpi.metrics import Part
from kpi.units import Unit


def unexplained(case: Case) -> float | None:
    movement = case.movement
    if movement.actual is None or movement.expected is None:
        return None
    return movement.gap - sum(driver.contribution for driver in case.drivers)


def show_arithmetic(case: Case) -> Iterator[str]:
    say, movement, unit = case.say, case.movement, case.unit
    ratio = case.subject.formula.ratio if case.subject.adds_up else None

    def gap(value: float | None) -> str:
        return unit.gap(value, say.language)

    if ratio and movement.actual is not None:
        days = slice(movement.start, movement.stop)
        actual = {
            name: float(sum(each for each in values[days] if each == each))
            for name, values in case.history.series.parts.items()
        }
        for name, parts, value in (
            ("actual", actual, movement.actual),
            ("expected", movement.expected_parts, movement.expected),
        ):
            if value is not None:
                yield say(f"arithmetic.{name}", sum=_quotient(ratio, parts, unit.value(value)))
    if (rest := unexplained(case)) is None:
        return
    yield say(
        "arithmetic.gap", sum=f"{unit.value(movement.actual)} − {unit.value(movement.expected)} = {gap(movement.gap)}"
    )
    for driver in case.drivers:
        if ratio and case.cube and driver.actual is not None and driver.segment == case.focus:
            leaves = case.cube.leaves(driver.segment)
            own = {name: float(amounts[leaves, 0].sum()) for name, amounts in case.cube.amounts.items()}
            yield say("arithmetic.segment", segment=driver.label, sum=_quotient(ratio, own, unit.value(driver.actual)))
        if driver.rate_part is not None:
            parts_text = {"rate": gap(driver.rate_part), "mix": gap(driver.mix_part), "total": gap(driver.contribution)}
            yield say("arithmetic.split", segment=driver.label, **parts_text)
    if case.drivers:
        yield say("arithmetic.total", drivers=gap(movement.gap - rest), rest=gap(rest), gap=gap(movement.gap))
    yield from dict.fromkeys(line for finding in case.findings for line in finding.arithmetic)


def _quotient(ratio: tuple[Part, Part, float], parts: Mapping[str, float], result: str) -> str:
    top, bottom = (Unit().value(parts[part.name]) for part in ratio[:2])
    scale = "" if ratio[2] == 1 else f" × {ratio[2]:g}"
    return f"{top} ÷ {bottom}{scale} = {result}"
