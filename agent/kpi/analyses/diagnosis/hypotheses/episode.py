"""A few days stand out from the rest of the period. That says when, and is never the answer."""

from collections.abc import Callable
from dataclasses import replace

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.leaders import is_concentrated, leading_drivers
from kpi.observation.query_log import cite
from kpi.policy import data_checks
from kpi.wording import compared, during, phrase, sentence

Examine = Callable[[Observations], Finding | None]


def examine(seen: Observations) -> Finding | None:
    if not (episode := seen.episode) or seen.movement.reference.period:
        return None
    movement, topic = episode.movement, episode.movement.topic
    actual, expected = topic.value("actual_on_days", movement.actual), topic.value("usual_on_days", movement.expected)
    place = phrase("episode.mostly", segment=leading_drivers(episode)[0].segment) if is_concentrated(episode) else ""
    clause = phrase("episode.found", when=during(episode.period), place=place, **compared(actual, expected))
    said, evidence = sentence(clause), cite(movement.evidence, *(each.evidence for each in episode.drivers[:1]))
    return Finding(
        "episode", "supported", said, evidence, support=(said,), aside=phrase("episode.aside", clause=clause)
    )


def also_in_parts(check: Examine) -> Examine:
    """A check that the period passes is run again on the days that stand out, in it and in its reference."""

    def examine_each(seen: Observations) -> Finding | None:
        whole = check(seen)
        if whole and whole.status == "supported":
            return whole
        for part, way in ((seen.episode, 1), (seen.odd_reference, -1)):
            if part and (found := check(part)) and found.explains:
                is_large = way * seen.share_of(part) >= data_checks.MISSING_EXPLAINS
                explains = is_large or not seen.movement.moved or bool(part.unreadable_steps)
                # The other metrics were read over other days than the result's.
                return replace(found, explains=explains, warning=sentence(found.brief or found.cause), related=())
        return whole

    return examine_each
