"""What a question is read against, besides its own words."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from kpi.request import Request
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.context import Area


@dataclass(frozen=True)
class Setting:
    workspace: Workspace
    latest_day: Callable[[str], date]
    """Of a metric's data."""
    previous: Request | None
    """The request before, in a conversation."""
    area: "Area | None"
    """The one that was chosen beforehand."""
