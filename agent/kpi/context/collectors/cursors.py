"""How far each source has been read, in `.kpi/`. Losing this costs a longer run, and never a doubled entry."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime

from kpi.files import write_atomically
from kpi.project import Project

MAX_DROPPED = 20_000


@dataclass(frozen=True)
class Cursor:
    """`dropped` holds the revisions that a summariser judged to be noise, so that it isn't asked twice."""

    began: str | None = None
    marks: dict[str, str] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)

    @property
    def moment(self) -> datetime | None:
        return datetime.fromisoformat(self.began) if self.began else None


def load_cursor(project: Project, name: str) -> Cursor:
    try:
        cursor = Cursor(**json.loads((project.root / ".kpi" / "cursors" / f"{name}.json").read_bytes()))
        return Cursor(cursor.moment and cursor.began, dict(cursor.marks), list(cursor.dropped))
    except (OSError, ValueError, TypeError):
        return Cursor()


def save_cursor(project: Project, name: str, cursor: Cursor) -> None:
    kept = asdict(cursor) | {"dropped": cursor.dropped[-MAX_DROPPED:]}
    write_atomically(project.state_dir() / "cursors" / f"{name}.json", json.dumps(kept))
