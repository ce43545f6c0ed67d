"""A request in words: the title of a turn that began with none, and the steps of its plan."""

from kpi.analyses.values.labels import column_labels, reference_in_words
from kpi.assistant.turns.turn import Turn
from kpi.language import Language
from kpi.question.conditions import in_words
from kpi.request import Request
from kpi.wording import Joined, Listed, Narrator, Wording, Words, phrase
from kpi.workspace import Workspace

_NAMES_IN_A_PLAN = 12


def title_of(workspace: Workspace, request: Request, language: Language) -> str:
    say = _narrator(workspace, request, language).say
    parts: list[Words] = [
        Listed([*map(workspace.catalog.metric, request.metrics)]),
        in_words(workspace, request.changed(language=language)),
        request.hours or request.period or "",
        phrase("request.against", reference=reference_in_words(workspace, request.reference))
        if request.reference.kind != "usual"
        else "",
        phrase("request.by", dimensions=_dimensions(workspace, request, language)) if request.by else "",
    ]
    name, subject = say(phrase(f"request.{request.analysis}")), say(Joined(parts, "list.comma"))
    return say(phrase("request.title", analysis=name, subject=subject)) if subject else name


def plan_steps(turn: Turn, request: Request, workspace: Workspace) -> list[str]:
    catalog, language = workspace.catalog, turn.asked.language
    metrics = [*map(catalog.metric, request.metrics)]
    nodes = [node for each in metrics for node in catalog.upstream(each.unique_id)]
    models = list(dict.fromkeys(node.name for node in reversed(nodes) if node.resource_type == "model"))
    is_diagnosis = request.analysis == "diagnosis"
    period = request.hours or request.period or phrase("plan.no_period_why" if is_diagnosis else "plan.no_period_what")
    steps: list[Words] = [phrase("plan.metrics", metrics=Listed(metrics), period=period)]
    if request.analysis not in ("diagnosis", "values"):
        steps = [title_of(workspace, request, language)]
    if request.where or request.filters or request.areas or request.excluded_areas:
        steps.append(phrase("plan.filter", where=in_words(workspace, request)))
    if is_diagnosis or request.reference.kind != "usual":
        steps.append(phrase("plan.baseline", baseline=reference_in_words(workspace, request.reference)))
    if request.by:
        steps.append(phrase("plan.by", dimensions=_dimensions(workspace, request, language)))
    if is_diagnosis and request.metric:
        searched = [
            each for each in workspace.metrics.dimensions(request.metric) if each.kind != "time" and not each.pii
        ]
        steps += [phrase("plan.hypotheses"), phrase("plan.segments", dimensions=Listed(searched, _NAMES_IN_A_PLAN))]
    steps += [phrase("plan.models", models=Listed(models, _NAMES_IN_A_PLAN))] if models else []
    steps += [phrase("plan.claude")] if turn.asked.engine == "claude" else []
    return [*_narrator(workspace, request, language).say_each(steps)]


def _narrator(workspace: Workspace, request: Request, language: Language) -> Narrator:
    dimensions = workspace.metrics.dimensions(request.metric) if request.metric else ()
    return Narrator(Wording(language, "kpi.assistant", "kpi.analyses.values", dimensions=dimensions))


def _dimensions(workspace: Workspace, request: Request, language: Language) -> Words:
    labels = column_labels(workspace, language, request.by, request.metrics)
    return Listed([labels.get(name, name) for name in request.by])
