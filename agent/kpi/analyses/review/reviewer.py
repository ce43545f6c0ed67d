"""A review, from a request to its result: screen the metrics, explain those that moved, and look back and ahead."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from kpi.analyses.review.evidence import Evidence
from kpi.analyses.review.last_time import follow_up
from kpi.analyses.review.narration import Findings, narrate
from kpi.analyses.review.references import look_up_references
from kpi.analyses.review.result import Review
from kpi.analyses.review.screening import Screening, metrics_to_screen, screen, stand_out
from kpi.analyses.review.stories import find_stories
from kpi.context import Area
from kpi.errors import InputError
from kpi.observation.extent import find_extent
from kpi.observation.observer import Observer
from kpi.observation.scope import Ask, resolve
from kpi.request import Request
from kpi.wording import Words, phrase
from kpi.workspace import Workspace

MOST_METRICS = 30
_BY_DEFAULT = 12


def review(workspace: Workspace, request: Request, ask: Ask | None = None) -> Review:
    observer = Observer.for_request(workspace, request)
    if request.grain not in (None, "week", "month"):
        raise InputError("A review is of a week or a month. For other days, give --period A..B.")
    area = workspace.knowledge.area(request.area) if request.area else None
    names, choice = _metrics(workspace, request.metrics, area)
    scope = resolve(observer, request.changed(metrics=names[:1]))
    like = Request(area=scope.area.name if scope.area else None, where=scope.where, language=observer.say.language)
    workspace.progress(observer.wording(names[0], "kpi.analyses.review")("progress.screen", count=len(names)))

    screening = screen(workspace, names, scope.period or request.grain or "week", like, own_budgets=False)
    screening.require_readings()
    if not (scope.period or request.grain) and screening.period.days > 7:
        screening = screen(workspace, names, "month", like, own_budgets=False)
        screening.require_readings()
    complete = _complete_days(workspace, screening)
    if scope.period and scope.period.end > (last := max(complete.values())):
        raise InputError(
            f"{scope.period} is not over: the data is complete up to {last}. "
            "End the period there, or see where it will land with `kpi forecast`."
        )
    moved, evidence, references = stand_out(screening.readings), Evidence(), []
    # Whoever lists metrics puts the main one first, so a story is told through it.
    is_listed = request.metrics or any(each.metrics for each in workspace.knowledge.areas())
    first = names if is_listed else ()
    # A metric that lacks the period's last days is low for that reason. Only a fault in its data is a story.
    short = {each.metric for each in screening.readings if complete[each.metric] < each.period.end}
    stories, _ = find_stories(workspace, screening, moved, first)
    stories = [each for each in stories if each.lead.metric not in short or each.lead.verdict == "data_issue"]
    told = {member.metric for each in stories for member in each.members}
    moved = [each for each in moved if each.metric in told or each.metric not in short]
    for reading in screening.readings:
        with screening.attempt(workspace, reading.metric) as own:
            references.append(look_up_references(own, evidence, reading, complete[reading.metric]))
    if not references:
        replace(screening, readings=[]).require_readings()
    aftermaths = [
        each for each in follow_up(workspace, screening, evidence, first) if each.story.lead.metric not in short
    ]
    scope = replace(scope, period=screening.period)
    findings = Findings(scope, screening, complete, references, moved, stories, aftermaths, choice)
    return narrate(observer, request, names, findings, evidence)


def _metrics(workspace: Workspace, named: Sequence[str], area: Area | None) -> tuple[list[str], Words]:
    """With how they were chosen, if they were not named."""
    catalog, every = workspace.catalog, workspace.catalog.metric_names()
    areas = [area] if area and area.metrics else workspace.knowledge.areas()
    listed = [name for each in areas for name in each.metrics if each is area or name in every]
    if chosen := list(dict.fromkeys(catalog.metric(each).name for each in named or listed)):
        if len(named) > MOST_METRICS:
            raise InputError(f"A review has {MOST_METRICS} metrics at most. `kpi watch` checks any number.")
        kind = "first_listed" if len(chosen) > MOST_METRICS else "listed"
        return chosen[:MOST_METRICS], "" if named else phrase(f"assume.{kind}", count=MOST_METRICS)
    if not (candidates := metrics_to_screen(workspace, None)):
        raise InputError("The project has no metrics to review. `kpi init` drafts some.")

    def care(name: str) -> tuple[bool, ...]:
        metric = catalog.metric(name)
        return not metric.plan, not metric.owner, not metric.good_direction, not metric.aliases

    kind = "some" if len(candidates) > _BY_DEFAULT else "all"
    return sorted(candidates, key=care)[:_BY_DEFAULT], phrase(
        f"assume.{kind}", count=_BY_DEFAULT, total=len(candidates)
    )


def _complete_days(workspace: Workspace, screening: Screening) -> dict[str, date]:
    complete = dict(screening.complete)
    for reading in (each for each in screening.readings if each.metric not in complete):
        complete[reading.metric] = reading.period.end
        with screening.attempt(workspace, reading.metric) as own:
            complete[reading.metric] = find_extent(own, reading.metric).complete
    return complete
