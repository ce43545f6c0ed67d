"""The sums behind an answer, written out so that a reader can redo them."""

from collections.abc import Iterator

from kpi.diagnosis.case import Case
from kpi.units import Unit


def unexplained(case: Case) -> float | None:
    movement = case.movement
    if movement.actual is None or movement.expected is None:
        return None
    return movement.gap - sum(driver.contribution for driver in case.drivers)


def show_arithmetic(case: Case) -> Iterator[str]:
    say, movement, unit, ratio = case.say, case.movement, case.unit, case.subject.formula.ratio

    def gap(value: float | None) -> str:
        return unit.gap(value, say.language)

    if ratio and case.subject.adds_up and movement.actual is not None:
        days = slice(movement.start, movement.stop)
        actual = {
            name: float(sum(each for each in values[days] if each == each))
            for name, values in case.history.series.parts.items()
        }
        scale = "" if ratio[2] == 1 else f" × {ratio[2]:g}"
        for name, parts, value in (
            ("actual", actual, movement.actual),
            ("expected", movement.expected_parts, movement.expected),
        ):
            if value is not None:
                top, bottom = (Unit().value(parts[part.name]) for part in ratio[:2])
                yield say(f"arithmetic.{name}", sum=f"{top} ÷ {bottom}{scale} = {unit.value(value)}")
    if (rest := unexplained(case)) is None:
        return
    yield say(
        "arithmetic.gap", sum=f"{unit.value(movement.actual)} − {unit.value(movement.expected)} = {gap(movement.gap)}"
    )
    for driver in case.drivers:
        if driver.rate_part is not None:
            parts_text = {"rate": gap(driver.rate_part), "mix": gap(driver.mix_part), "total": gap(driver.contribution)}
            yield say("arithmetic.split", segment=driver.label, **parts_text)
    if case.drivers:
        yield say("arithmetic.total", drivers=gap(movement.gap - rest), rest=gap(rest), gap=gap(movement.gap))
    yield from dict.fromkeys(line for finding in case.findings for line in finding.arithmetic)
