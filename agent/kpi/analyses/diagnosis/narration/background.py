"""What a reader may want beside the answer: earlier findings of the same kind, and the models behind the metric."""

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.result import EarlierFinding, LineageNode

_MOST_LINEAGE_NODES = 40


def recall(seen: Observations, decision: Decision) -> tuple[EarlierFinding, ...]:
    if not decision.answer:
        return ()
    segments, area = [each.segment for each in seen.drivers[:3]], seen.scope.area.name if seen.scope.area else None
    entries = seen.workspace.memory.recall(metric=seen.subject.metric, period=seen.period, segments=segments, area=area)
    return tuple(EarlierFinding(id=each.id, date=each.date, text=each.text) for each in entries if each.date)


def lineage(seen: Observations, decision: Decision) -> tuple[LineageNode, ...]:
    """The nodes nearest to the metric, and any further up that are broken."""
    catalog, metric = seen.catalog, seen.scope.metric
    broken = {each.model for each in decision.findings if each.model}
    nodes = [*catalog.upstream(metric.unique_id), catalog.node(metric.unique_id)]
    kept = [node for at, node in enumerate(nodes) if len(nodes) - at <= _MOST_LINEAGE_NODES or node.unique_id in broken]
    # A semantic model and a metric often share a name.
    plain = [node.name for node in kept]
    names = {
        node.unique_id: f"{node.name} ({node.resource_type.replace('_', ' ')})"
        if plain.count(node.name) > 1 and node.resource_type != "metric"
        else node.name
        for node in kept
    }
    return tuple(
        LineageNode(
            name=names[node.unique_id],
            resource_type=node.resource_type,
            parents=tuple(names[each] for each in node.parents if each in names),
            risks=tuple(risk.note or risk.kind for risk in node.risks),
            broken=node.unique_id in broken,
        )
        for node in kept
    )
