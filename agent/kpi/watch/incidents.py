"""Diagnoses grouped by their cause, so that one release that moved six metrics is told once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.context.findings import pairs_of

_ONSETS_APART = 3
_LEADING_SHARE = 0.3


@dataclass(frozen=True)
class Incident:
    """`lead` is the diagnosis that tells it best."""

    lead: Diagnosis
    others: tuple[Diagnosis, ...] = ()

    @property
    def diagnoses(self) -> tuple[Diagnosis, ...]:
        return (self.lead, *self.others)


def group(diagnoses: Sequence[Diagnosis]) -> list[Incident]:
    """`diagnoses` come with the most unusual first. Broken data leads, then whatever is pinned to a segment."""
    order = ("data_issue", "localized", "broad", "seasonal")
    groups: list[list[Diagnosis]] = []
    for each in sorted(diagnoses, key=lambda each: order.index(each.verdict)):
        joined = [members for members in groups if any(_share_a_cause(each, other) for other in members)]
        if not joined:
            groups.append([each])
            continue
        joined[0].append(each)
        # It can tie two groups together, but only groups that could have been one.
        for members in joined[1:]:
            if not _are_apart(joined[0][0], members[0]):
                joined[0] += members
                groups.remove(members)
    return list(map(_incident, groups))


def _incident(members: list[Diagnosis]) -> Incident:
    """The lead has the verdict that most of them have, so that one odd reading doesn't speak for the rest."""
    verdict = Counter(each.verdict for each in members).most_common(1)[0][0]
    lead = next(each for each in members if each.verdict == verdict)
    return Incident(lead, tuple(each for each in members if each is not lead))


def place_of(diagnosis: Diagnosis) -> frozenset[str]:
    """The values of the segment that makes the change. It is empty for a change that is everywhere."""
    first = next(iter(diagnosis.drivers), None)
    if not first or diagnosis.verdict in ("broad", "seasonal") or abs(first.share or 0) < _LEADING_SHARE:
        return frozenset()
    return frozenset(pairs_of(first.segment))


def onset_of(diagnosis: Diagnosis) -> date:
    return diagnosis.onset or diagnosis.period.start


def _share_a_cause(one: Diagnosis, other: Diagnosis) -> bool:
    if one.verdict == other.verdict == "seasonal" or _broken(one) & _broken(other):
        return True
    if _are_apart(one, other):
        return False
    here, there = place_of(one), place_of(other)
    same_event = bool(one.events and other.events) and one.events[0].text == other.events[0].text
    same_place = bool(here and there) and (here <= there or there <= here)
    # Where one of them points at no segment, rows in common are the only sign of a cause in common.
    same_rows = not (here and there) and bool(_models(one) & _models(other))
    return same_event or same_place or same_rows or _moved_with(one, other) or _moved_with(other, one)


def _are_apart(one: Diagnosis, other: Diagnosis) -> bool:
    """Whether they began at different times, in different values of a dimension, or in different broken models."""
    here, there = (dict(pair.split("=", 1) for pair in place_of(each)) for each in (one, other))
    return (
        abs((onset_of(one) - onset_of(other)).days) > max(_ONSETS_APART, one.period.days // 2)
        or any(there.get(name, value) != value for name, value in here.items())
        or bool(_broken(one) and _broken(other) and not _broken(one) & _broken(other))
    )


def _moved_with(one: Diagnosis, other: Diagnosis) -> bool:
    """Companions are left out: they are read together because they often move for different reasons."""
    ties = (each for each in one.related if each.role in ("input", "same_segment", "cross_check"))
    return any(each.moved and each.metric == other.metric for each in ties)


def _broken(diagnosis: Diagnosis) -> set[str]:
    return {node.name for node in diagnosis.lineage if node.broken and diagnosis.verdict == "data_issue"}


def _models(diagnosis: Diagnosis) -> set[str]:
    """The models that its measures are taken from."""
    semantic = (node for node in diagnosis.lineage if node.resource_type == "semantic_model")
    return {parent for node in semantic for parent in node.parents}
