"""The finding in about twenty words, and the few lines of evidence that stand under it."""

from collections.abc import Iterator
from datetime import date

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.driver_words import describe_driver
from kpi.analyses.diagnosis.narration.conclusion import form_of, polished
from kpi.analyses.diagnosis.narration.facts import absorbed_trend, course_of_change
from kpi.analyses.diagnosis.observations import Observations
from kpi.wording import Day, Narrator, Words, compared, phrase, sentence

_MOST_LINES = 3


def write_headline(narrator: Narrator, seen: Observations, decision: Decision) -> str:
    answer, form = decision.answer, form_of(seen.movement, decision)
    words = phrase(
        f"headline.{form}",
        subject=seen.scope.title,
        brief=(answer.brief or answer.cause) if answer else _beneath(seen),
        **compared(*seen.movement.quantities),
    )
    return polished(narrator, seen, words)


def _beneath(seen: Observations) -> Words:
    """What a steady period hides, as far as it bears on the question."""
    if seen.scope.direction and seen.older_change:
        return phrase("headline.older", day=Day(seen.older_change.period.start))
    if absorbed_trend(seen):
        return phrase("headline.falling" if seen.scope.direction == -1 else "headline.rising")
    return phrase("headline.beneath", segment=seen.drivers[0].segment) if seen.drivers else ""


def write_support(narrator: Narrator, seen: Observations, decision: Decision, onset: date | None) -> tuple[str, ...]:
    return narrator.say_each(_lines(seen, decision, onset))[:_MOST_LINES]


def _lines(seen: Observations, decision: Decision, onset: date | None) -> Iterator[Words]:
    """The most telling first."""
    movement, answer = seen.movement, decision.answer
    if answer and decision.verdict == "data_issue":
        # The headline has named the fault.
        if movement.actual is not None and movement.expected is not None:
            yield phrase("headline.shown", **compared(*movement.quantities))
        yield answer.todo
    elif answer:
        yield from answer.support or [answer.detail]
    elif seen.drivers:
        yield sentence(describe_driver(seen, seen.drivers[0]))
    yield from (line for each in decision.findings if each is not answer and each.aside for line in each.support[:1])
    if decision.verdict in ("localized", "broad") or not answer:
        yield from course_of_change(seen, decision, onset)
    if movement.interval:
        low, high = (movement.topic.value(*each) for each in zip(("low", "high"), movement.interval, strict=True))
        yield phrase("headline.interval", low=low, high=high, expected=movement.quantities[1])
    if not answer and not seen.drivers:
        yield from (each.detail for each in decision.findings if each.kind == "segment")
