"""Metrics that moved, grouped by their cause, so that one release that moved six metrics is told once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from kpi.analyses.diagnosis.investigator import diagnose
from kpi.analyses.diagnosis.result import Diagnosis
from kpi.analyses.review.followers import find_followers
from kpi.analyses.review.screening import Screened, Screening
from kpi.context.findings import pairs_of
from kpi.observation.shared import SharedObserver
from kpi.policy import watch
from kpi.segment import Segment
from kpi.wording import Wording
from kpi.workspace import Workspace

MOST_DIAGNOSED = 30


@dataclass(frozen=True)
class Member:
    """A metric's part in a story. `diagnosis` is its own, or that of the metric whose cause accounts for it too."""

    reading: Screened
    label: str
    diagnosis: Diagnosis

    @property
    def metric(self) -> str:
        return self.reading.metric

    @property
    def is_diagnosed(self) -> bool:
        return self.diagnosis.metric == self.metric


@dataclass(frozen=True)
class Story:
    """The first member is the one whose diagnosis tells it best."""

    members: tuple[Member, ...]

    @property
    def lead(self) -> Diagnosis:
        return self.members[0].diagnosis

    @property
    def diagnoses(self) -> tuple[Diagnosis, ...]:
        return tuple(each.diagnosis for each in self.members if each.is_diagnosed)


def find_stories(
    workspace: Workspace, screening: Screening, moved: Sequence[Screened], first: Sequence[str] = ()
) -> tuple[list[Story], list[str]]:
    """The stories, and the metrics left over once `MOST_DIAGNOSED` were diagnosed.

    `moved` comes with the most unusual first. The metrics in `first` are diagnosed before those, and a metric is not
    diagnosed at all once another's cause accounts for it.
    """
    say = Wording(screening.language, "kpi.analyses.review")

    def turn(reading: Screened) -> tuple[bool, int]:
        place = first.index(reading.metric) if reading.metric in first else len(first)
        return reading.movement.history.subject.formula.needs_time, place

    waiting, members, tried = sorted(moved, key=turn), list[Member](), 0
    while waiting and tried < MOST_DIAGNOSED:
        reading, tried = waiting.pop(0), tried + 1
        workspace.progress(say("progress.diagnose", metric=reading.metric))
        with screening.attempt(workspace, reading.metric, SharedObserver) as own:
            diagnosis = diagnose(own.workspace, reading.request, observer=own)
            if diagnosis.verdict != "no_change":
                others = SharedObserver(own.workspace, screening.language, screening.shared)
                told = [reading, *find_followers(others, diagnosis, segment_of(diagnosis), reading, waiting, moved)]
                labels = (say.label(workspace.catalog.metric(each.metric)) for each in told)
                members += (Member(each, label, diagnosis) for each, label in zip(told, labels, strict=True))
                waiting = [each for each in waiting if all(each is not other for other in told)]
    groups = _group([each.diagnosis for each in members if each.is_diagnosed])
    stories = [Story(tuple(one for each in group for one in members if one.diagnosis is each)) for group in groups]
    return stories, [each.metric for each in waiting]


def _group(diagnoses: Sequence[Diagnosis]) -> list[list[Diagnosis]]:
    """Broken data leads, then whatever is pinned to a segment. Data that is only unfinished comes last."""
    order = ("data_issue", "localized", "broad", "seasonal")
    groups: list[list[Diagnosis]] = []
    for each in sorted(diagnoses, key=lambda each: (_is_unfinished(each), order.index(each.verdict))):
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
    return list(map(_lead_first, groups))


def _lead_first(members: list[Diagnosis]) -> list[Diagnosis]:
    """The lead has the verdict that most of them have, so that one odd reading doesn't speak for the rest."""
    verdict = Counter(each.verdict for each in members).most_common(1)[0][0]
    lead = next(each for each in members if each.verdict == verdict)
    return [lead, *(each for each in members if each is not lead)]


def segment_of(diagnosis: Diagnosis) -> Segment:
    """The segment that makes the change. It is empty for a change that is everywhere."""
    first = next(iter(diagnosis.drivers), None)
    if not first or diagnosis.verdict in ("broad", "seasonal") or abs(first.share or 0) < watch.LEADING_SHARE:
        return {}
    return first.segment


def rate_segment_of(diagnosis: Diagnosis) -> Segment:
    """The segment in which the metric itself shows the change. A shift of mix leaves it as it was there."""
    segment = segment_of(diagnosis)
    return {} if segment and diagnosis.drivers[0].effect == "mix" else segment


def place_of(diagnosis: Diagnosis) -> frozenset[str]:
    return frozenset(pairs_of(segment_of(diagnosis)))


def onset_of(diagnosis: Diagnosis) -> date:
    return diagnosis.onset or diagnosis.period.start


def _share_a_cause(one: Diagnosis, other: Diagnosis) -> bool:
    if one.verdict == other.verdict == "seasonal" or _broken(one) & _broken(other):
        return True
    if _are_apart(one, other) or _is_unfinished(one) != _is_unfinished(other):
        return False
    here, there = place_of(one), place_of(other)
    same_event = bool(one.events and other.events) and one.events[0].text == other.events[0].text
    same_place = bool(here and there) and (here <= there or there <= here)
    # Where neither points at a segment, rows in common are the only sign of a cause in common.
    same_rows = not (here or there) and bool(_models(one) & _models(other))
    return same_event or same_place or same_rows or _moved_with(one, other) or _moved_with(other, one)


def _are_apart(one: Diagnosis, other: Diagnosis) -> bool:
    """Whether they began at different times, in different values of a dimension, or in different broken models."""
    here, there = (dict(pair.split("=", 1) for pair in place_of(each)) for each in (one, other))
    return (
        abs((onset_of(one) - onset_of(other)).days) > max(watch.ONSETS_APART, one.period.days // 2)
        or any(there.get(name, value) != value for name, value in here.items())
        or bool(_broken(one) and _broken(other) and not _broken(one) & _broken(other))
    )


def _moved_with(one: Diagnosis, other: Diagnosis) -> bool:
    """Companions often move for different reasons, and what moved everywhere moved in any segment too."""
    roles = ("input", "cross_check", *(() if other.verdict == "broad" else ("same_segment",)))
    ties = (each for each in one.related if each.role in roles)
    return any(each.moved and each.metric == other.metric for each in ties)


def _broken(diagnosis: Diagnosis) -> set[str]:
    return {node.name for node in diagnosis.lineage if node.broken and diagnosis.verdict == "data_issue"}


def _is_unfinished(diagnosis: Diagnosis) -> bool:
    """In doubt with no model at fault, as while a conversion window is open. That explains no other metric's change."""
    return diagnosis.verdict == "data_issue" and not _broken(diagnosis)


def _models(diagnosis: Diagnosis) -> set[str]:
    """The models that its measures are taken from."""
    semantic = (node for node in diagnosis.lineage if node.resource_type == "semantic_model")
    return {parent for node in semantic for parent in node.parents}
