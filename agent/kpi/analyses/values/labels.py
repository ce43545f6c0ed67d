"""What a result and its columns are called where people read them."""

import re
from collections.abc import Sequence

from kpi.errors import InputError
from kpi.language import Language, Phrases
from kpi.wording import Wording
from kpi.workspace import Workspace

_EQUALITY = re.compile(r"(\w+) *= *'([^']*)'")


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
    """A filter in words if it only names areas and values, and otherwise as written, which is always exact."""
    areas = {area.filter: area.label for area in workspace.knowledge.areas()}
    say, names = Wording(language), []
    for part in [where] if where in areas else re.split(r"(?i) and ", where):
        condition = part.strip().removeprefix("(").removesuffix(")")
        equality = _EQUALITY.fullmatch(condition)
        if label := areas.get(part) or areas.get(condition):
            names.append(label)
        elif equality and (label := _dimension(workspace, language, equality[1], metrics)):
            names.append(say("segment.pair", name=label, value=say.value(equality[2])))
        else:
            return " ".join(where.split())
    return say("segment.comma").join(names)


def _dimension(workspace: Workspace, language: Language, name: str, metrics: Sequence[str]) -> str | None:
    try:
        dimension = workspace.metrics.dimension(name, metrics[0])
    except InputError:
        return None
    if dimension.stem == "metric_time":
        grains: dict[str | None, str] = Phrases("kpi.analyses.values", language).entry("time_column")
        return grains.get(dimension.grain)
    if dimension.grain:
        return None
    return Wording(language, dimensions=[dimension]).dimension(dimension.name)
