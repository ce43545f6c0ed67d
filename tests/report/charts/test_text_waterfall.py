from rich.console import Console

from kpi.report.charts.chart import Chart, Series
from kpi.report.charts.text_waterfall import waterfall


def test_each_bar_begins_where_the_last_one_ended():
    series = Series(name="Change", values=(-8, 2))
    chart = Chart(kind="waterfall", x=("Days", "East"), series=(series,), ends=(("May", 100), ("June", 94)))
    console = Console(width=27)
    with console.capture() as captured:
        console.print(waterfall(chart, 27))
    assert [line.rstrip() for line in captured.get().splitlines()] == [
        "May           100         │",
        "Days           -8  ████████",
        "East           +2  ██",
        "Total change   -6    ██████",
        "June           94    │",
    ]
