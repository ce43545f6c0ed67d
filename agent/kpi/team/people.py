"""From an account to a person: whether they may come in, their role, and the areas that are hidden from them."""

import hashlib
from collections.abc import Callable, Iterable

from kpi.context import Knowledge
from kpi.errors import ForbiddenError, InputError, KpiError
from kpi.person import HiddenArea, Person, Role
from kpi.project import Project
from kpi.settings.team import LimitedArea, TeamSettings
from kpi.team.records import Account


def team_of(project: Project) -> TeamSettings:
    if not (team := project.settings.team):
        raise KpiError("kpi.yml no longer has a `team` block, so nobody is let in. Put it back, or restart the server.")
    return team


def person_for(project: Project, account: Account, channel: str | None = None) -> Person:
    """In a Slack `channel`, everyone there reads the answer, so only the areas that are listed for it are seen."""
    team = team_of(project)
    domains = {each.lower().removeprefix("@") for each in team.sign_in.domains}
    is_at_home = not domains or account.email.rpartition("@")[2] in domains
    if not is_at_home or (team.sign_in.groups and not _is_among(account, team.sign_in.groups)):
        raise ForbiddenError(f"{account.email} is not in a domain or a group that may use this server.")
    role: Role = (
        "admin" if _is_among(account, team.admins) else "editor" if _is_among(account, team.editors) else "viewer"
    )

    def sees(area: LimitedArea) -> bool:
        return _is_among(account, area.groups) and (not channel or channel in area.channels)

    return Person(account.email, account.name, role, _folder(channel or account.email), *_areas(project, sees))


def scheduler_for(project: Project, channel: str) -> Person:
    """The server itself, as it posts in a channel."""
    return Person("kpi", "kpi", "viewer", _folder(channel), *_areas(project, lambda area: channel in area.channels))


def _is_among(account: Account, names: Iterable[str]) -> bool:
    return any(each.lower() == account.email or each in account.groups for each in names)


def _folder(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:24]


def _areas(project: Project, sees: Callable[[LimitedArea], bool]) -> tuple[tuple[HiddenArea, ...], frozenset[str]]:
    knowledge, hidden, seen = Knowledge(project), [], set()
    for name, limit in team_of(project).limited_areas.items():
        # If an area is renamed or emptied, its rows must not fall open to everyone.
        try:
            area = knowledge.area(name)
        except InputError:
            raise KpiError(f"kpi.yml limits the area {name}, which knowledge/areas lacks. Mend one of them.") from None
        if not (area.filter or area.metrics):
            raise KpiError(f"The limited area {name} has no filter and no metrics to limit. Give its area.md some.")
        if sees(limit):
            seen.add(area.name)
        else:
            hidden.append(HiddenArea(area.name, area.filter, area.metrics))
    return tuple(hidden), frozenset(seen)
