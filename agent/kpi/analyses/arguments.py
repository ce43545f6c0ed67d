"""A request as it is typed. The same fields are a command's flags, a tool's input and a route's body."""

from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, PrivateAttr

from kpi.errors import InputError
from kpi.hours import Hours
from kpi.reference import Reference
from kpi.request import Request

if TYPE_CHECKING:
    from kpi.workspace import Workspace


@dataclass(frozen=True)
class Flag:
    """How a field looks on the command line. A `positional` string is given as words, which need no quotes."""

    help: str
    metavar: str | None = None
    positional: bool = False


Days = Annotated[str | None, Field(description="YYYY-MM-DD..YYYY-MM-DD")]
Question = Annotated[str | None, Flag("In English or Japanese.", "[QUESTION]", positional=True)]
MetricName = Annotated[str | None, Flag("The metric, by name, label or alias.")]
Where = Annotated[str | None, Field(description="SQL condition on dimensions"), Flag("A filter on dimensions.", "SQL")]
Against = Annotated[
    str | None,
    Field(description="usual, previous, last-year, plan, a metric or a range of days; taken as reported"),
    Flag("What to compare with, as reported: usual, previous, last-year, plan, a metric or A..B.", "REFERENCE"),
]
AreaName = Annotated[str | None, Flag("An area of the knowledge folder, whose filter applies.")]


class Arguments(BaseModel):
    """A field sets the one of `Request` that has its name. `metrics`, `baseline` and `against` stand for others."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    takes_hours: ClassVar[bool] = False
    _whole: Request | None = PrivateAttr(None)

    def standing_for(self, request: Request) -> Self:
        """Arguments that give this very request, with what they have no field for, such as how its words were read."""
        copy = self.model_copy()
        copy._whole = request
        return copy

    def request(self, analysis: str, workspace: "Workspace") -> Request:
        if self._whole:
            return self._whole
        fields: dict[str, Any] = {name: _names(value) if isinstance(value, list) else value for name, value in self}
        if metrics := fields.pop("metrics", None):
            fields |= {"metric": metrics[0], "other_metrics": metrics[1:]}
        calendar = workspace.calendar
        parse = partial(calendar.parse, latest=cache(partial(_end_of_data, workspace, fields.get("metric"))))
        if (period := fields.get("period")) is not None:
            hours = Hours.parse(period, calendar.timezone) if self.takes_hours else None
            fields |= {"period": hours.period if hours else parse(period), "hours": hours}
        baseline, against = fields.pop("baseline", None), fields.pop("against", None)
        if baseline is not None and against is not None:
            raise InputError(
                "Give --against or --baseline, not both. --against takes a range too, and never scales it."
            )
        if baseline is not None:
            fields["reference"] = Reference.baseline(parse(baseline))
        if against is not None:
            fields["reference"] = Reference.parse(against, parse)
        return Request(analysis=analysis, **{name: value for name, value in fields.items() if value is not None})

    @classmethod
    def typed(cls, request: Request) -> dict[str, JsonValue]:
        """The arguments that give the request again, as a tool call holds them."""
        fields = request.model_dump(mode="json") | {"metrics": list(request.metrics)}
        fields |= {
            "period": request.period and str(request.hours or request.period),
            "baseline": request.baseline and str(request.baseline),
            "against": request.reference.typed,
        }
        return {name: fields[name] for name in cls.model_fields if fields.get(name) not in (None, False, [])}


def _end_of_data(workspace: "Workspace", metric: str | None) -> date:
    """The day from which `last fiscal quarter` counts back. With no metric named, it is today."""
    from kpi.observation.extent import latest_complete_day

    return (
        latest_complete_day(workspace, workspace.catalog.metric(metric).name) if metric else workspace.calendar.today()
    )


def _names(given: list[str]) -> tuple[str, ...]:
    """Names may also be separated by commas, as for `mf query`."""
    return tuple(name.strip() for each in given for name in each.split(",") if name.strip())
