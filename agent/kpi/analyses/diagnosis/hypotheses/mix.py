"""A ratio moved because the make-up of its denominator did, not because any rate did: Simpson's paradox."""

from dataclasses import replace

from kpi.analyses.diagnosis.driver_words import describe_driver, portion
from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.leaders import is_concentrated, leading_drivers
from kpi.policy import verdicts
from kpi.wording import Joined, Words, phrase, sentence


def examine(seen: Observations) -> Finding | None:
    if not seen.subject.formula.ratio or not seen.cube:
        return None
    evidence, shifted = seen.cube.evidence, [each for each in seen.drivers if each.effect == "mix"]
    total = sum(
        each.contribution if each.mix_part is None else each.mix_part
        for each in seen.drivers
        if each.mix_part or each in shifted
    )
    mix = replace(seen.movement.topic, queries=evidence).gap("mix", total)
    of_gap = mix.share_of(seen.movement.gap_quantity, "mix_share")
    share = of_gap.value or 0.0
    words: dict[str, Words] = {"mix": mix, "share": portion(of_gap), "label": seen.scope.metric}
    if not shifted or share < verdicts.MIX_SHARE:
        form = "mix.minor" if share >= verdicts.MINOR_MIX_SHARE else "mix.none"
        return Finding("mix", "rejected", phrase(form, **words), evidence)
    rates = [each for each in seen.drivers if each.effect == "rate" and (each.share or 0) > verdicts.PARADOX_RATE_SHARE]
    paradox = phrase("mix.paradox", **words) if not rates and share >= verdicts.PARADOX_SHARE else ""
    detail = Joined([phrase("mix.found", **words), sentence(describe_driver(seen, shifted[0])), paradox])
    leads = is_concentrated(seen) and shifted[0] == leading_drivers(seen)[0]
    return Finding("mix", "supported", detail, evidence, aside=phrase("mix.aside") if leads else "")
