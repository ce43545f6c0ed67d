"""The secret that a browser or a script must show."""

import re
import secrets

from filelock import FileLock

from kpi.errors import InputError
from kpi.files import read_text, replacing
from kpi.project import Project


class Tokens:
    """The lasting token, and tickets that sign one browser in once.

    The address that a browser is started with shows in the list of processes, so it holds only a ticket.
    """

    def __init__(self, token: str) -> None:
        self.token = token
        self._tickets: set[str] = set()

    def accepts(self, shown: str) -> bool:
        return secrets.compare_digest(shown.encode(errors="replace"), self.token.encode())

    def ticket(self) -> str:
        self._tickets.add(ticket := secrets.token_urlsafe(32))
        return ticket

    def redeem(self, shown: str) -> bool:
        is_ticket = shown in self._tickets
        self._tickets.discard(shown)
        return is_ticket or self.accepts(shown)


def stored_token(project: Project, *, new: bool = False) -> str:
    """It outlives the server, so that an open page and an installed app go on working after a restart."""
    path = project.state_dir() / "web-token"
    with FileLock(path.with_suffix(".lock")):
        if new or not path.exists():
            path.unlink(missing_ok=True)
            with replacing(path) as scratch:
                scratch.touch(mode=0o600)
                scratch.write_text(secrets.token_urlsafe(32), encoding="utf-8")
        token = read_text(path).strip()
    if not re.fullmatch(r"[\w-]{32,200}", token, re.ASCII):
        raise InputError(f"{path} holds no usable token. Replace it with `kpi serve --new-token`.")
    return token
