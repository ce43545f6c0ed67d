"""What is asked. Flags, questions, tool calls and routes all become a Request, and nothing else is run."""

from typing import Any, Literal

from pydantic import computed_field, model_validator

from kpi.hours import Hours
from kpi.language import Language
from kpi.period import Period
from kpi.record import Record
from kpi.reference import USUAL, Reference
from kpi.segment import Value

UNDECIDED = ""
"""In place of an analysis: the question says which."""
TIME = "metric_time__"
"""How the name of a grain of time begins, as in `metric_time__week`."""
DAY_OF_WEEK, WEEKEND = "day_of_week", "weekend"
"""Values can be split by these too: into seven rows, or into weekdays and weekends."""
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
CHANGE, SIZE_OF_CHANGE = "change", "size_of_change"
"""Values can be ordered by these too, when they have a reference."""


class Filter(Record):
    """The values of one dimension that are kept, or left out."""

    dimension: str
    values: tuple[Value, ...]
    excluded: bool = False


class Request(Record):
    """Whatever is left out is chosen by the analysis, which declares its choice."""

    analysis: str = "diagnosis"
    question: str | None = None
    """The user's words. Until they are read, the other fields win over what they say."""
    is_read: bool = False
    """The other fields hold all that the question says, and it is kept only to be shown."""
    metric: str | None = None
    other_metrics: tuple[str, ...] = ()
    period: Period | None = None
    hours: Hours | None = None
    """Of values or a diagnosis: only these hours. `period` is then the days that they touch."""
    reference: Reference = USUAL

    where: str | None = None
    """A SQL condition on dimensions. Rows must meet it, and the filters and areas too."""
    filters: tuple[Filter, ...] = ()
    area: str | None = None
    other_areas: tuple[str, ...] = ()
    """Taken together with `area`."""
    excluded_areas: tuple[str, ...] = ()
    by: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    """Names from `by` and the metrics. A leading `-` puts the largest first."""
    limit: int | None = None

    share: tuple[str, ...] = ()
    """Of values: each as a share of the whole across these dimensions, which `by` splits or a filter narrows."""
    per: str | None = None
    """Of values: divided by another metric, or averaged per `day`, `week` or `month`."""
    weekdays: tuple[str, ...] = ()
    """Of values: only these days of the week, from WEEKDAYS."""
    between: tuple[str, ...] = ()
    """Of a comparison: two values of the dimension in `by`."""
    grain: str | None = None
    """Of a cohort or a review: `week`, `month` and so on."""
    target: float | None = None
    """Of a forecast: the figure to reach, in place of the plan."""
    event: str | None = None
    """Of an impact: words that name the action in the team's memory, which then gives its day and segment."""

    direction: Literal[1, -1] | None = None
    """The way that the question says the metric went."""
    notes: tuple[str, ...] = ()
    """How the question was read, as sentences."""
    ignored: tuple[str, ...] = ()
    """Words of the question that were not used. `notes` says so too."""

    deep: bool = False
    language: Language | None = None

    @property
    def metrics(self) -> tuple[str, ...]:
        return (self.metric, *self.other_metrics) if self.metric else self.other_metrics

    @property
    def areas(self) -> tuple[str, ...]:
        return (self.area, *self.other_areas) if self.area else self.other_areas

    @property
    def is_unread(self) -> bool:
        return bool(self.question and self.question.strip()) and not self.is_read

    @computed_field  # type: ignore[prop-decorator]
    @property
    def baseline(self) -> Period | None:
        """The range of `--baseline`. Scripts read it here, and format 1 stored it in place of the reference."""
        return self.reference.period if self.reference.kind == "baseline" else None

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("baseline") and "reference" not in given:
            return given | {"reference": {"kind": "baseline", "period": given["baseline"]}}
        return given

    def changed(self, **fields: Any) -> "Request":
        """`metrics` and `areas` can be given whole."""
        for whole, first in (("metrics", "metric"), ("areas", "area")):
            if whole in fields:
                names = tuple(fields.pop(whole))
                fields |= {first: names[0] if names else None, f"other_{whole}": names[1:]}
        return self.model_copy(update=fields)

    def without_words(self) -> "Request":
        """What is asked for, with no trace of how it was put. Once a field is changed, the words no longer fit."""
        kind = self.reference.kind
        reference = Reference(kind=kind) if kind in ("previous", "last_year") else self.reference
        return self.changed(question=None, is_read=False, reference=reference, direction=None, notes=(), ignored=())


class Choice(Record):
    """Something to click: a reply to a question, or a suggestion. Without a request, its label is sent as words."""

    label: str
    request: Request | None = None
