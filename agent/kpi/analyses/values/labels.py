"""What a result and its columns are called where people read them."""

from collections.abc import Sequence

from kpi.errors import InputError
from kpi.language import Language, Phrases
from kpi.question.conditions import in_words
from kpi.reference import Reference
from kpi.request import DAY_OF_WEEK, WEEKEND, Request
from kpi.wording import Narrator, Wording, Words, phrase
from kpi.workspace import Workspace


def column_labels(
    workspace: Workspace, language: Language, columns: Sequence[str], metrics: Sequence[str]
) -> dict[str, str]:
    """The labels of the metrics and dimensions among the columns. One that two columns would share is left out."""
    labels = {}
    for column in columns:
        if column in metrics:
            labels[column] = Wording(language).label(workspace.catalog.metric(column))
        elif metrics and (label := _dimension(workspace, language, column, metrics)):
            labels[column] = label
    taken = [*labels.values(), *(column for column in columns if column not in labels)]
    return {column: label for column, label in labels.items() if taken.count(label) == 1}


def scope_label(workspace: Workspace, language: Language, where: str, metrics: Sequence[str]) -> str:
    """A filter in words as far as it only names areas and values, and otherwise as written."""
    say = Wording(language, dimensions=workspace.metrics.dimensions(*metrics))
    return Narrator(say).say(in_words(workspace, Request(metric=metrics[0], where=where, language=language)))


def reference_in_words(workspace: Workspace, reference: Reference) -> Words:
    """Its phrases are in this analysis's text catalog."""
    if reference.metric:
        return workspace.catalog.metric(reference.metric)
    is_dated = reference.kind in ("range", "baseline")
    return reference.period if is_dated and reference.period else phrase(f"reference.{reference.kind}")


def _dimension(workspace: Workspace, language: Language, name: str, metrics: Sequence[str]) -> str | None:
    grains: dict[str | None, str] = Phrases("kpi.analyses.values", language).entry("time_column")
    if name in (DAY_OF_WEEK, WEEKEND):
        return grains[name]
    try:
        dimension = workspace.metrics.dimension(name, metrics[0])
    except InputError:
        return None
    if dimension.stem == "metric_time":
        return grains.get(dimension.grain)
    if dimension.grain:
        return None
    return Wording(language, dimensions=[dimension]).dimension(dimension.name)
