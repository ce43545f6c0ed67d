"""A review's charts."""

from kpi.analyses.review.result import Review, Standing, ToldStory, TrendPoint
from kpi.language import Phrases
from kpi.report.charts.chart import Chart, Series


def trend_chart(review: Review, standing: Standing, say: Phrases) -> Chart | None:
    """Six weeks beside twelve months, each over the year before. Every metric is drawn alike, so the eye learns it."""

    def panel(points: tuple[TrendPoint, ...], grain: str) -> Chart:
        series = [Series(name=say("chart.this_year"), values=tuple(each.actual for each in points), unit=standing.unit)]
        if any(before := tuple(each.last_year for each in points)):
            series.append(Series(name=say("chart.last_year"), values=before, unit=standing.unit, reference=True))
        title, days = say(f"chart.{grain}", count=len(points)), tuple(str(each.day) for each in points)
        return Chart(title=title, x=days, series=tuple(series), language=review.language)

    trends = ((standing.weeks, "weeks"), (standing.months, "months"))
    panels = [panel(*each) for each in trends if sum(point.actual is not None for point in each[0]) > 1]
    if len(panels) < 2:
        return next(iter(panels), None)
    return panels[0].model_copy(update={"title": "", "pair": tuple(panels)})


def story_chart(review: Review, story: ToldStory, say: Phrases) -> Chart | None:
    """The story's first metric by day, against what was expected."""
    lead = next((each for each in review.standings if each.metric == story.metrics[0]), None)
    if not lead or all(each.actual is None for each in story.series):
        return None
    actual, expected = tuple(each.actual for each in story.series), tuple(each.expected for each in story.series)
    inside = [at for at, each in enumerate(story.series) if each.day in lead.period]
    return Chart(
        title=story.series_name,
        x=tuple(str(each.day) for each in story.series),
        series=(
            Series(name=say("chart.this_year"), values=actual, unit=lead.unit),
            Series(name=say("chart.usual"), values=expected, unit=lead.unit, reference=True),
        ),
        focus=(inside[0], inside[-1]) if inside else None,
        language=review.language,
    )
