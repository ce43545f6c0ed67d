"""The change is confined to some hours, in one segment or everywhere."""

from dataclasses import replace

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.wording import Words, compared, phrase, sentence, within


def in_a_segment(seen: Observations) -> Finding | None:
    """It also reports a search that found nothing."""
    search = seen.hours
    if not search or (search.moved and not search.moved.segment):
        return None
    return _finding(seen, "hours")


def everywhere(seen: Observations) -> Finding | None:
    search = seen.hours
    return _finding(seen, "hours_everywhere") if search and search.moved and not search.moved.segment else None


def _finding(seen: Observations, kind: str) -> Finding:
    assert seen.hours
    found, evidence = seen.hours.moved, seen.hours.evidence
    if not found:
        return Finding(kind, "rejected", phrase("hours.none"), evidence)
    topic = replace(seen.movement.topic, period=found.hours.period, segment=found.segment, queries=evidence)
    actual, expected = topic.value("actual_in_window", found.actual), topic.value("expected_in_window", found.expected)
    words: dict[str, Words] = {"hours": found.hours, "within": within(found.segment), **compared(actual, expected)}
    detail = sentence(phrase("hours.found", **words))
    if not seen.hours.answer(seen.movement):
        return Finding(kind, "rejected", phrase("hours.minor", found=detail), evidence)
    return Finding(
        kind,
        "supported",
        detail,
        evidence,
        explains=True,
        cause=phrase("hours.cause", **words),
        brief=phrase("hours.brief", **words),
        segment=found.segment,
        onset=found.hours.period.start,
        todo=phrase("hours.todo", **words),
    )
