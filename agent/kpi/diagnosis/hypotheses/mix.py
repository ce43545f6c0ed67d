"""A ratio moved because the make-up of its denominator did, not because any rate did: Simpson's paradox."""

from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.hypotheses.segment import describe_driver
from kpi.units import percent


def examine(case: Case) -> Finding | None:
    say, movement = case.say, case.movement
    if not case.subject.formula.ratio or not case.cube or not (movement.moved or case.settled):
        return None
    shifted = [each for each in case.drivers if each.effect == "mix"]
    mix = sum(
        each.contribution if each.mix_part is None else each.mix_part
        for each in case.drivers
        if each.mix_part or each in shifted
    )
    share = mix / movement.gap if movement.gap else 0.0
    portion = say("segment.all") if share > 0.995 else percent(share)
    words = {"mix": case.unit.gap(mix, say.language), "share": portion, "label": case.label}
    if not shifted or share < 0.4:
        finding = say("mix.minor" if share >= 0.05 else "mix.none", **words)
        return Finding(case.tested("mix", "rejected", finding, case.cube.evidence))
    paradox = not any(each.effect == "rate" and (each.share or 0) > 0.15 for each in case.drivers) and share >= 0.75
    finding = say.sentences(
        say("mix.found", **words),
        say("sentence", clause=describe_driver(case, shifted[0])),
        say("mix.paradox", **words) if paradox else "",
    )
    leads = case.settled is not None and case.settled.verdict == "localized" and shifted[0].segment == case.focus
    return Finding(
        case.tested("mix", "supported", finding, case.cube.evidence), aside=say("mix.aside") if leads else ""
    )
