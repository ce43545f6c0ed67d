"""A review as the lines of a Slack message."""

from kpi.analyses.review.result import Review
from kpi.report.typography import period_text
from kpi.watch.digest import Line


def review_paragraphs(review: Review) -> list[list[Line]]:
    """The title, what matters most, each metric's standing, and what to check in the data."""
    points = ([Line("heading", each.title), *(Line("item", line) for line in each.lines)] for each in review.points)
    every = (
        [Line("title", f"{review.subject} · {period_text(review.period, review.language)}")],
        *points,
        [Line("item", each.title) for each in review.standings],
        [Line("note", each) for each in review.data_problems],
    )
    return list(filter(None, every))
