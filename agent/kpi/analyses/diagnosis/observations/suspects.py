"""Which model upstream is likeliest to be behind a fault in the data."""

from collections.abc import Sequence

from kpi.analyses.diagnosis.observations import Observations
from kpi.wording import Words, phrase


def first_suspect(seen: Observations, model: str, kinds: Sequence[str]) -> tuple[str, Words]:
    """The most upstream suspect behind a model, with a sentence on why: a failure there, or a declared risk.

    `kinds` of risk come likeliest first.
    """
    upstream = [*(node.unique_id for node in seen.catalog.upstream(model)), model]
    for failure in seen.catalog.pipeline_status().failures if seen.is_latest else ():
        if failure.status != "warn" and (node := next((each for each in upstream if each in failure.nodes), None)):
            return node, phrase("suspect.failed", model=seen.model_name(node), name=failure.name)
    for kind in kinds:
        if risk := next((each for each in seen.catalog.risks(model) if each.kind == kind), None):
            return risk.origin_id, phrase("suspect.risk", model=risk.origin, note=risk.note or risk.kind)
    return model, ""


def suspect_clause(seen: Observations, suspect: str, model: str) -> Words:
    return phrase("suspect.clause", suspect=seen.model_name(suspect)) if suspect != model else ""
