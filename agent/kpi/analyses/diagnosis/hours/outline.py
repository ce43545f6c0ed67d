"""The report's chart of the hours around a window."""

from collections.abc import Iterator

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.language import Phrases
from kpi.report.charts.chart import Chart, Series
from kpi.report.document import Block, ChartBlock
from kpi.report.typography import day_text


def by_hour(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    window, points, unit = diagnosis.window, diagnosis.hourly, diagnosis.unit
    if not window or not points:
        return
    inside = [at for at, each in enumerate(points) if window.start <= each.time < window.end]
    days = [f"{day_text(each.time.date(), say.language, 'short')} " * (diagnosis.period.days > 1) for each in points]
    yield ChartBlock(
        Chart(
            title=diagnosis.window_label,
            x=tuple(f"{day}{each.time.hour}:00" for day, each in zip(days, points, strict=True)),
            series=(
                Series(name=say("columns.actual"), values=tuple(each.actual for each in points), unit=unit),
                Series(
                    name=say("columns.expected"),
                    values=tuple(each.expected for each in points),
                    unit=unit,
                    reference=True,
                ),
            ),
            language=say.language,
            focus=(inside[0], inside[-1]),
        )
    )
