"""dbt's last build or freshness check failed upstream of the metric."""

from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.wording import shortened


def examine(case: Case) -> Finding | None:
    if not case.is_latest:
        return None
    say, status = case.say, case.catalog.pipeline_status()
    upstream = [node.unique_id for node in case.catalog.upstream(case.scope.metric.unique_id)]
    failures = [each for each in status.failures if each.status != "warn" and set(each.nodes) & set(upstream)]
    if not failures:
        if not status.built_at and not status.freshness_at:
            return Finding(case.tested("failed_build", "untested", say("failed_build.unknown")))
        return Finding(case.tested("failed_build", "rejected", say("failed_build.rejected")))
    first = failures[0]
    model = next(each for each in upstream if each in first.nodes)
    below = case.catalog.downstream_names(model, "model", "metric", "exposure")
    what = say(f"failed_build.{first.kind}", name=first.name, model=case.model_name(model), status=first.status)
    finding = say.sentences(
        say("sentence", clause=what),
        shortened(" ".join(first.message.split()), 200) if first.kind != "model" else "",
        say("suspect.downstream", names=say.listed(below)),
    )
    # A failure is a fact, but only the rows can show that it reached this metric, so it settles nothing by itself.
    return Finding(
        case.tested("failed_build", "supported", finding, [case.history.evidence]),
        model=model,
        todo=say("failed_build.todo", name=first.name),
        warning=say("failed_build.warning", clause=what),
    )
