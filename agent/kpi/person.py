"""Who is asking, on a team server. Without one there is only the local user, who may do everything."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal, Protocol, get_args

from kpi.errors import ForbiddenError

Role = Literal["viewer", "editor", "admin"]
"""Viewers ask. Editors also write knowledge and drafts. Admins also see usage."""


@dataclass(frozen=True)
class HiddenArea:
    """An area that is limited to groups that the person is not in."""

    name: str
    filter: str | None
    metrics: tuple[str, ...]


@dataclass(frozen=True)
class Person:
    email: str
    name: str
    role: Role
    folder: str
    """Under `.kpi/people/`: where their conversations, results and caches are kept, apart from everyone else's."""
    hidden: tuple[HiddenArea, ...] = ()
    limited: frozenset[str] = frozenset()
    """The limited areas that they do see."""

    def has_role(self, role: Role) -> bool:
        return get_args(Role).index(self.role) >= get_args(Role).index(role)

    def require(self, role: Role, action: str) -> None:
        if not self.has_role(role):
            raise ForbiddenError(f"Only an {role} can {action}. Ask whoever runs this server to make you one.")

    def require_all_rows(self, action: str) -> None:
        """For whatever reads a table directly, where no area's filter can be applied."""
        if self.hidden:
            raise ForbiddenError(f"Only people who can see every area can {action}. Ask for metrics instead.")


class Server(Protocol):
    """What the lower layers tell a team server, and ask of it."""

    def run_turn(self, person: Person, question: str, work: Callable[[], int]) -> None:
        """Queue a turn. `work` returns the model tokens that it used."""

    def waiting(self) -> AbstractContextManager[None]:
        """While a turn waits for its user, another may have its worker."""

    def check_budget(self, person: Person) -> None:
        """Refuse a query, once the day's bytes are spent."""

    def queried(self, person: Person, sql: str, bytes_billed: int | None) -> None: ...

    def wrote_knowledge(self, person: Person) -> None:
        """Called while the lock on knowledge is still held."""
