"""What to ask next. A suggestion changes a field of the answer's request, so it keeps the area, filters and period."""

from collections.abc import Iterator

from kpi.analyses.values.labels import column_labels
from kpi.assistant.turns.answers import main_diagnosis
from kpi.assistant.turns.turn import Turn
from kpi.reference import USUAL
from kpi.request import Choice, Request
from kpi.wording import Wording
from kpi.workspace import Workspace

_BY_DAY = "metric_time__day"


def suggest(turn: Turn, request: Request | None, workspace: Workspace) -> Iterator[Choice]:
    """Those with no request are about files, and the built-in engine understands their words."""
    say, diagnosis = turn.say, main_diagnosis(turn)
    if charts := [file.content for each in turn.evidence for file in each.files if file.kind == "chart"]:
        if isinstance(charts[-1], dict) and charts[-1]["kind"] != "bar":
            yield Choice(label=say("follow_up.other_chart"))
        yield Choice(label=say("follow_up.deck"))
        return
    if not request or not request.metric:
        return
    kept = ("metric", "period", "hours", "where", "filters", "area", "other_areas", "excluded_areas", "language")
    subject = Request(**{name: getattr(request, name) for name in kept})
    why = subject.changed(reference=request.reference)
    by_day = Choice(label=say("follow_up.by_day"), request=subject.changed(analysis="values", by=(_BY_DAY,)))
    if diagnosis:
        names = [name for driver in diagnosis.drivers[:1] for name in driver.segment if name not in request.by][-1:]
        for name, label in column_labels(workspace, turn.asked.language, names, [request.metric]).items():
            yield Choice(label=say("follow_up.split", dimension=label), request=why.changed(by=(name,)))
        for related in [each for each in diagnosis.related if each.moved and each.metric != diagnosis.metric][:1]:
            reference = USUAL if request.reference.kind in ("plan", "metric") else request.reference
            other = subject.changed(metric=related.metric, reference=reference)
            yield Choice(label=say("follow_up.why", metric=related.label), request=other)
        yield from (by_day, Choice(label=say("follow_up.report")))
    elif request.analysis == "values":
        yield Choice(label=say("follow_up.chart")) if request.by else by_day
        label = Wording(turn.asked.language).label(workspace.catalog.metric(request.metric))
        yield Choice(label=say("follow_up.why", metric=label), request=why)
    else:
        yield Choice(label=say("follow_up.report"))
