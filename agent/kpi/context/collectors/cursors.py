"""How far each source has been read, in `.kpi/`. Losing this costs a longer run, and never a doubled entry."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime

from kpi.files import write_atomically
from kpi.project import Project

FORMAT_VERSION = 1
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
        stored = dict(json.loads((project.root / ".kpi" / "cursors" / f"{name}.json").read_bytes()))
        cursor = Cursor(**stored) if stored.pop("format_version", None) == FORMAT_VERSION else Cursor()
        return Cursor(cursor.began if cursor.moment else None, dict(cursor.marks), list(cursor.dropped))
    except (OSError, ValueError, TypeError):
        return Cursor()


def save_cursor(project: Project, name: str, cursor: Cursor) -> None:
    kept = asdict(cursor) | {"format_version": FORMAT_VERSION, "dropped": cursor.dropped[-MAX_DROPPED:]}
    write_atomically(project.state_dir() / "cursors" / f"{name}.json", json.dumps(kept))
