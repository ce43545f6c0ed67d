"""dbt's last build or freshness check failed upstream of the metric."""

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.wording import Joined, Listed, phrase, sentence, shortened


def examine(seen: Observations) -> Finding | None:
    if not seen.is_latest:
        return None
    status = seen.catalog.pipeline_status()
    upstream = [node.unique_id for node in seen.catalog.upstream(seen.scope.metric.unique_id)]
    failures = [each for each in status.failures if each.status != "warn" and set(each.nodes) & set(upstream)]
    if not failures:
        if not status.built_at and not status.freshness_at:
            return Finding("failed_build", "untested", phrase("failed_build.unknown"))
        return Finding("failed_build", "rejected", phrase("failed_build.rejected"))
    first = failures[0]
    model = next(each for each in upstream if each in first.nodes)
    below = seen.catalog.downstream_names(model, "model", "metric", "exposure")
    what = phrase(f"failed_build.{first.kind}", name=first.name, model=seen.model_name(model), status=first.status)
    message = shortened(" ".join(first.message.split()), 200) if first.kind != "model" else ""
    # A failure is a fact, but only the rows can show that it reached this metric, so it explains nothing by itself.
    return Finding(
        "failed_build",
        "supported",
        Joined([sentence(what), message, phrase("suspect.downstream", names=Listed(below))]),
        (seen.history.evidence,),
        model=model,
        todo=phrase("failed_build.todo", name=first.name),
        warning=phrase("failed_build.warning", clause=what),
    )
