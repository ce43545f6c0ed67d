"""What `kpi check` finds."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Problem:
    """`path` is the file to edit, relative to the project. `message` gives the fault and then the fix."""

    severity: Literal["error", "warning"]
    kind: str
    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.severity}: {self.path}: {self.message}"
