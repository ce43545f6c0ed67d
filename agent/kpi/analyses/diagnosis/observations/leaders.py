"""The drivers that lead a change, and whether it is theirs alone."""

from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.result import Driver
from kpi.policy import verdicts


def leading_drivers(seen: Observations) -> list[Driver]:
    """The fewest drivers that moved the way the total did and make nearly all of its gap, or else the largest few."""
    leading: list[Driver] = []
    for driver in seen.drivers:
        share = driver.share or 0
        enough = sum(each.share or 0 for each in leading) >= verdicts.NEARLY_ALL and share < verdicts.LARGE_SHARE
        if share >= verdicts.LEADING_SHARE and len(leading) < verdicts.MOST_LEADING and not enough:
            leading.append(driver)
    return leading


def is_concentrated(seen: Observations) -> bool:
    """Whether the leading drivers make most of the gap, and not merely because they hold most of the volume."""
    movement, breakdown, leading = seen.movement, seen.breakdown, leading_drivers(seen)
    if not breakdown or not movement.variation or movement.expected is None:
        return False
    share = sum(each.share or 0 for each in leading)
    if abs(movement.z) < verdicts.CORROBORATED_Z or share < verdicts.LOCALIZED_SHARE:
        return False
    cover = sum(each.cover for each in breakdown.moved if each.driver in leading)
    # What the gap would be if everything had moved as the rest did.
    rest = (movement.gap - sum(each.contribution for each in leading)) / max(1 - cover, verdicts.LEAST_REST)
    rest_z = movement.direction * movement.variation.z(movement.expected + rest, movement.expected)
    return intensity(share, cover) >= (verdicts.HARDER if rest_z < verdicts.REST_HELD_Z else verdicts.FAR_HARDER)


def intensity(share: float, cover: float) -> float:
    """How many times further than the rest some segments moved, given their shares of the gap and of the volume."""
    return share * (1 - cover) / max(cover * (1 - share), 1e-9)
