"""The last step: the decision, and all that supports it, put into words as a Diagnosis."""

from collections.abc import Sequence

from kpi.analyses.diagnosis.bridge.build import Bridge
from kpi.analyses.diagnosis.bridge.restate import with_bridge
from kpi.analyses.diagnosis.confidence import assess, can_judge
from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.driver_words import all_drivers, rest_of
from kpi.analyses.diagnosis.follow_ups.onset import onset_of
from kpi.analyses.diagnosis.hours.narration import narrate_hours
from kpi.analyses.diagnosis.narration.advice import next_steps, warn
from kpi.analyses.diagnosis.narration.arithmetic import show_arithmetic
from kpi.analyses.diagnosis.narration.assumptions import declare_assumptions
from kpi.analyses.diagnosis.narration.background import lineage, recall
from kpi.analyses.diagnosis.narration.conclusion import conclude
from kpi.analyses.diagnosis.narration.facts import chart_points, state_facts
from kpi.analyses.diagnosis.narration.headline import write_headline, write_support
from kpi.analyses.diagnosis.narration.tables import list_driver, list_hypothesis, list_related
from kpi.analyses.diagnosis.observations.other_readings import OtherReading
from kpi.analyses.diagnosis.observations.start import Start
from kpi.analyses.diagnosis.result import Alternative, Diagnosis, Event, Step, StepName
from kpi.analyses.diagnosis.verification import Check, Checks
from kpi.request import Request
from kpi.wording import Narrator, phrase


def narrate(
    request: Request, start: Start, decision: Decision, checks: Checks, others: Sequence[OtherReading], bridge: Bridge
) -> Diagnosis:
    seen = start.seen
    scope, movement, observer = seen.scope, seen.movement, seen.observer
    narrator = Narrator(observer.wording(scope.metric.name, "kpi.analyses.diagnosis", "kpi.analyses.diagnosis.bridge"))
    say, say_each, onset = narrator.say, narrator.say_each, onset_of(seen, decision)
    # A figure keeps the arithmetic with which it is first stated, so the sums are written first.
    arithmetic, conclusion = say_each(show_arithmetic(seen, decision)), conclude(narrator, seen, decision)
    reading = say(phrase("reading", subject=scope.title, period=seen.period))
    facts = say_each(state_facts(seen, decision, onset))
    assumptions = say_each(declare_assumptions(seen, start.period_choice, others))
    drivers = tuple(list_driver(narrator, seen, decision, each) for each in all_drivers(seen, decision))
    related = list_related(narrator, [*decision.related, *checks.cross_check.related], seen.subject.unit)
    match = next((each.events for each in decision.findings if each.events), None)
    sureness = assess(seen, decision)
    setbacks = observer.warnings()
    steps: dict[StepName, Check] = {
        "clarify": Check("done", (reading, phrase("steps.asked") if start.asked else "")),
        "plan": Check("done", start.plan),
        "sample": checks.sample,
        "run": Check(
            "flagged" if setbacks else "done", (phrase("steps.run", count=len(observer.log.queries)), *setbacks)
        ),
        "sanity": checks.sanity,
        "cross_check": checks.cross_check,
        "arithmetic": Check("done" if arithmetic else "skipped", arithmetic[:3]),
        "assumptions": Check("done", (phrase("steps.assumptions", count=len(assumptions)),)),
        "conclude": Check("done", (conclusion,)),
    }
    flags = [note for each in (checks.sanity, checks.cross_check) if each.status == "flagged" for note in each.notes]
    diagnosis = narrator.result(
        Diagnosis,
        observer.log.queries,
        question=request.question,
        reading=reading,
        request=scope.pinned(request, narrator.wording.language),
        metric=scope.metric.name,
        label=say(scope.metric),
        subject=say(scope.title),
        unit=seen.subject.unit,
        good_direction=scope.metric.good_direction,
        period=seen.period,
        grain=seen.history.timeline.grain,
        actual=movement.actual,
        expected=movement.expected,
        interval=movement.interval,
        onset=onset,
        **narrate_hours(narrator, seen, decision),
        verdict=decision.verdict,
        judged=bool(decision.answer) or can_judge(movement),
        confidence=sureness.level,
        confidence_reason=say(sureness.reason),
        conclusion=conclusion,
        headline=write_headline(narrator, seen, decision),
        support=write_support(narrator, seen, decision, onset),
        facts=facts,
        series=chart_points(movement),
        drivers=drivers,
        unexplained=rest_of(seen, drivers).value,
        related=related,
        hypotheses=tuple(list_hypothesis(narrator, each) for each in decision.findings),
        events=tuple(Event.model_validate(each, from_attributes=True) for each in (match.ranked if match else ())),
        timeline=tuple(Event.model_validate(each, from_attributes=True) for each in (match.timeline if match else ())),
        earlier_findings=recall(seen, decision),
        lineage=lineage(seen, decision),
        warnings=say_each([*warn(seen, decision), *setbacks, *flags]),
        assumptions=assumptions,
        alternatives=tuple(_alternative(narrator, each) for each in others if scope.deep or each.is_material(movement)),
        arithmetic=arithmetic,
        next_steps=say_each(next_steps(seen, decision)),
        steps=tuple(
            Step(name=name, status=each.status, notes=say_each(each.notes), evidence=each.evidence)
            for name, each in steps.items()
        ),
        evidence=movement.evidence,
        definitions=seen.workspace.fingerprints([scope.metric.name, *(each.metric for each in related)]),
        bytes_billed=seen.workspace.warehouse.bytes_billed,
    )
    return with_bridge(diagnosis, narrator, seen, decision, bridge)


def _alternative(narrator: Narrator, other: OtherReading) -> Alternative:
    name, flags = narrator.say(other.name), narrator.say(other.flags)
    return Alternative(assumption=name, flags=flags, actual=other.movement.actual, expected=other.movement.expected)
