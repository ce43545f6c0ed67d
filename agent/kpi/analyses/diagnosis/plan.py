"""What a diagnosis is about to read, said before it reads it, and what that would cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta

from kpi.analyses.diagnosis.further_cost import allowances
from kpi.observation.cube_sql import CubeSql
from kpi.observation.observer import Observer
from kpi.observation.scope import Scope, resolve
from kpi.period import Period
from kpi.policy import drivers
from kpi.request import Request
from kpi.warehouse.engine import readable_size
from kpi.wording import Wording
from kpi.workspace import Workspace


@dataclass(frozen=True)
class Estimate:
    """`scans` are the bytes of each main query by its purpose, or None where the warehouse can't say."""

    plan: tuple[str, ...]
    scans: dict[str, int | None]
    total: int | None
    lines: tuple[str, ...]
    further: dict[str, int | None] = field(default_factory=dict)
    """The most that each kind of follow-up could scan."""
    most: int | None = None
    """For the whole diagnosis, within the limit in kpi.yml."""


def describe_plan(observer: Observer, scope: Scope) -> tuple[str, ...]:
    say, workspace, metric = Wording(observer.say.language, "kpi.analyses.diagnosis"), observer.workspace, scope.metric
    formula = workspace.metrics.formula(metric.name)
    dimensions = [
        each for each in workspace.metrics.dimensions(metric.name) if each.kind == "categorical" and not each.pii
    ]
    models = {part.model for part in formula.parts}
    joined = [
        f"{workspace.catalog.node(each.model).name} ({' → '.join(each.joins)})"
        for each in dimensions
        if each.joins and each.model
    ]
    others = [*formula.inputs, *metric.companions, *filter(None, [metric.cross_check])]
    lines = [
        say("plan.metrics", metrics=say.listed([metric.name, *others], most=12)),
        say("plan.models", models=say.listed(sorted(workspace.catalog.node(each).name for each in models))),
        say("plan.joins", joins=say.listed(joined, most=12)) if joined else "",
        say("plan.filter", where=" ".join(scope.where.split())) if scope.where else "",
    ]
    return tuple(filter(None, lines))


def estimate_cost(workspace: Workspace, request: Request) -> Estimate:
    """Spends nothing, so a period that is not given is taken to end yesterday."""
    observer, layer = Observer.for_request(workspace, request), workspace.metrics
    yesterday = observer.today - timedelta(1)
    scope = resolve(observer, request, latest_day=lambda _: yesterday)
    say, subject = (
        observer.wording(scope.metric.name, "kpi.analyses.diagnosis"),
        observer.subject(scope.metric.name, scope.where),
    )
    period = scope.period or Period.ending(yesterday, 7)
    label, years = say.label(scope.metric), observer.settings.diagnosis.earlier_years
    wanted = {
        say("purpose.daily", label=label): layer.compile(
            subject.daily(observer.reach(subject, period, scope.reference, years))
        )
    }
    if not subject.formula.needs_time:
        wanted[say("purpose.whole", label=label)] = layer.compile(subject.query((subject.metric,), period))
    if names := list(observer.dimensions(subject.metric)):
        earlier = Period.ending(period.start - timedelta(1), 7 * drivers.EARLIER_WEEKS)
        blocks = [period, *filter(None, [scope.reference.period]), earlier]
        wanted[say("purpose.cube")] = CubeSql(workspace, subject, names, blocks, ()).leaves()
    scans = dict(zip(wanted, workspace.warehouse.estimate_many(list(wanted.values())), strict=True))
    plan = describe_plan(observer, scope)
    if all(size is None for size in scans.values()):
        return Estimate(plan, scans, None, (*plan, say("plan.free")))
    further: dict[str, int | None] = {}
    for allowance in allowances(observer, scope, period, wanted.get(say("purpose.cube"))):
        if allowance.queries:
            further[say(f"plan.further.{allowance.kind}")] = allowance.most_bytes(workspace.warehouse)
    limit, total = int(observer.settings.limits.bytes_per_diagnosis), _sum(scans.values())
    most = _sum([total, *further.values()])

    def lines(key: str, sizes: dict[str, int | None]) -> list[str]:
        return [
            say("plan.hidden", purpose=purpose) if size is None else say(key, purpose=purpose, size=readable_size(size))
            for purpose, size in sizes.items()
        ]

    if total is None or most is None:
        ending = say("plan.unknown", limit=readable_size(limit))
    else:
        sizes = {"size": readable_size(total), "most": readable_size(most), "limit": readable_size(limit)}
        ending = say("plan.total" if most <= limit else "plan.capped", **sizes)
    shown = (*plan, *lines("plan.scan", scans), *lines("plan.up_to", further), ending)
    return Estimate(plan, scans, total, shown, further, limit if most is None else min(most, limit))


def _sum(sizes: Iterable[int | None]) -> int | None:
    """None if any is hidden."""
    sizes = list(sizes)
    return None if None in sizes else sum(filter(None, sizes))
