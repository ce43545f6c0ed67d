"""What is asked. Flags, questions, tool calls and routes all become a Request, and nothing else is run."""

from typing import Any

from pydantic import computed_field, model_validator

from kpi.language import Language
from kpi.period import Period
from kpi.record import Record
from kpi.reference import USUAL, Reference


class Request(Record):
    """Whatever is left out is chosen by the analysis, which declares its choice."""

    analysis: str = "diagnosis"
    question: str | None = None
    """Words that are still to be read. The other fields win over what they say."""
    metric: str | None = None
    other_metrics: tuple[str, ...] = ()
    period: Period | None = None
    reference: Reference = USUAL

    where: str | None = None
    """A SQL condition on dimensions. Rows must meet it, and the area's filter too."""
    area: str | None = None
    by: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    """Names from `by` and the metrics. A leading `-` puts the largest first."""
    limit: int | None = None

    between: tuple[str, ...] = ()
    """Of a comparison: two values of the dimension in `by`."""
    grain: str | None = None
    """Of a cohort or a review: `week`, `month` and so on."""
    target: float | None = None
    """Of a forecast: the figure to reach, in place of the plan."""
    event: str | None = None
    """Of an impact: words that name the action in the team's memory, which then gives its day and segment."""

    deep: bool = False
    language: Language | None = None

    @property
    def metrics(self) -> tuple[str, ...]:
        return (self.metric, *self.other_metrics) if self.metric else self.other_metrics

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

    def changed(self, **fields: object) -> "Request":
        return self.model_copy(update=fields)
