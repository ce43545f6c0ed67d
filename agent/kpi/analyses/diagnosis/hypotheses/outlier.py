"""A few single records made the change, such as one huge order, refund or customer."""

from dataclasses import replace

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.records import Records
from kpi.analyses.diagnosis.result import Driver
from kpi.metrics.tables import MASK
from kpi.policy import changes, outliers
from kpi.wording import Joined, Listed, Values, Words, phrase, sentence


def examine(seen: Observations) -> Finding | None:
    search, movement = seen.records, seen.movement
    if not search or not movement.variation or movement.expected is None:
        return None
    if not search.entities:
        return Finding("outlier", "untested", phrase("outlier.no_key"))
    if not (records := search.found):
        return Finding("outlier", "rejected", phrase("outlier.none", entities=Listed(search.entities)), search.evidence)
    topic, (actual, expected) = replace(movement.topic, queries=records.evidence), movement.quantities
    without = topic.value("without_records", records.without)
    effect = topic.gap("records", records.effect).made_by("difference", actual, without)
    is_usual = abs(movement.variation.z(records.without, movement.expected)) < changes.MOVED_Z
    words: dict[str, Words] = {
        "records": _named(records),
        "effect": effect,
        "without": without,
        "change": without.change_from(expected),
        "times": replace(topic.count("times_largest", records.times_largest), form="times"),
    }
    form = "outlier.absent" if records.is_absent else "outlier"
    rest = phrase("outlier.usual" if is_usual else "outlier.unusual", **words)
    cause = phrase(f"{form}.cause", rest=rest, **words)
    explains = movement.moved and records.effect / movement.gap >= outliers.EXPLAINS
    size = phrase("outlier.size", **words) if records.times_largest < float("inf") and not records.is_absent else ""
    return Finding(
        "outlier",
        "supported",
        Joined([sentence(cause), size]),
        records.evidence,
        explains=explains,
        cause=cause,
        brief=phrase(f"{form}.brief", **words),
        support=(phrase(f"{form}.without", rest=rest, **words), size),
        aside="" if explains else phrase("outlier.aside", **words),
        todo=phrase(f"{form}.todo", **words),
        drivers=_as_drivers(seen, records),
    )


def _named(records: Records) -> Words:
    count = len(records.effects)
    form = f"outlier.{'one' if count == 1 else 'several'}{'' if records.names else '_hidden'}"
    return phrase(
        form, entity=records.entity, count=count, keys=Listed([Values([*each.values()]) for each in records.names])
    )


def _as_drivers(seen: Observations, records: Records) -> tuple[Driver, ...]:
    gap, named = seen.movement.gap, zip(records.names, records.effects, strict=False)
    return tuple(
        Driver(
            segment=dict(name),
            effect="mix" if seen.subject.formula.ratio else "volume",
            contribution=effect,
            share=effect / gap if gap else None,
            evidence=records.evidence,
        )
        for name, effect in (named if records.names else [({records.entity.name: MASK}, records.effect)])
    )
