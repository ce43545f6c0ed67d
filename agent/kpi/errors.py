"""Errors that are shown to users. Each message names the cause and the fix."""

from collections.abc import Iterable


class KpiError(Exception):
    """A failure of the warehouse, dbt or a service."""

    exit_code = 1


class InputError(KpiError):
    """Input that was refused."""

    exit_code = 2


class ForbiddenError(InputError):
    """What the person who is asking may not do or see, on a team server."""


class UnclearError(InputError):
    """A request with several readings. Each choice is an answer that the user could give."""

    def __init__(self, message: str, choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.choices = tuple(choices)


def nearest(name: str, known: Iterable[str], likeness: float, limit: int = 1) -> list[str]:
    """The known names that are spelt most like `name`, best first. `likeness` is the least accepted, from 0 to 1."""
    from rapidfuzz import fuzz, process

    found = process.extract(name, list(known), scorer=fuzz.ratio, score_cutoff=100 * likeness, limit=limit)
    return [each for each, _, _ in found]


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence offering the known names nearest to `name`, with a leading space, or nothing."""
    by_folded = {each.casefold(): each for each in known}
    folded = name.casefold()
    near = nearest(folded, by_folded, 0.6, 3) or [each for each in by_folded if folded in each][:3]
    return f" Did you mean {' or '.join(by_folded[each] for each in near)}?" if near else ""
