"""An explanation as a table for the terminal."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from kpi.numerics.snapshot import Explanation, Mover
from kpi.segment import Value
from kpi.units import Unit, percent, relative_change


def print_explanation(name: str, explanation: Explanation, *, is_ratio: bool) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 200
    actual, expected = explanation.actual, explanation.expected
    unit = Unit("percent" if is_ratio and max(abs(actual), abs(expected)) <= 1 else "number")
    relative = relative_change(actual, expected)
    gap = unit.gap(actual - expected) + ("" if relative is None else f", {percent(relative, signed=True)}")
    totals = f": {unit.value(actual)} against {unit.value(expected)} expected ({gap})"
    console.print(Text.assemble((printable(name), "bold"), totals), soft_wrap=True)
    if not explanation.drivers:
        console.print("No segment stands out from the others: the gap is noise, or spread across them all.\n")
        return

    table = Table(
        Column("Segment", overflow="fold"),
        Column("Effect", no_wrap=True),
        *(
            Column(heading, justify="right", no_wrap=True)
            for heading in ("Actual", "Expected", "Contribution", "Share")
        ),
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
        pad_edge=False,
    )
    for driver in explanation.drivers:
        table.add_row(
            Text(_label(driver)),
            driver.effect,
            unit.value(driver.actual),
            unit.value(driver.expected),
            unit.gap(driver.contribution),
            percent(driver.share),
        )
    rest = unit.gap(explanation.unexplained), percent(explanation.unexplained_share)
    table.add_row("Unexplained rest", "", "", "", *rest, style="dim")
    console.print(table)
    if any(driver.overlaps for driver in explanation.drivers):
        console.print("* Without the rows that are counted under another driver.\n")


def printable(text: str) -> str:
    """The text with control characters spelt out, so that a file can't command the terminal."""
    return "".join(each if each.isprintable() or each == "\u3000" else ascii(each)[1:-1] for each in text)


def _label(driver: Mover) -> str:
    label = ", ".join(f"{name} = {_shown(value)}" for name, value in driver.segment.items())
    return printable(label) + (" *" if driver.overlaps else "")


def _shown(value: Value) -> str:
    return "(missing)" if value is None else str(value)
