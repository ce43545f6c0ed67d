"""Was it right? The reply becomes a case for `kpi eval` and, if it names another cause, a correction."""

from dataclasses import replace
from typing import Any

import yaml

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.assistant.conversations.conversation import Conversation
from kpi.assistant.conversations.events import Answer
from kpi.context import Memory
from kpi.context.layout import writing
from kpi.errors import InputError
from kpi.evaluation.cases import FORMAT_VERSION
from kpi.files import write_atomically
from kpi.language import Phrases
from kpi.request import Request
from kpi.team.server import Team

MAX_CAUSE = 500


def give_feedback(team: Team, conversation: Conversation, answer_id: str, right: bool, cause: str = "") -> list[str]:
    """The files that it wrote. A case only measures, so anyone may add one. A correction is knowledge, for editors."""
    project, cause = conversation.project, " ".join(cause.split())
    answer = next((each for each in conversation.events() if isinstance(each, Answer) and each.id == answer_id), None)
    if not answer or not answer.request or not answer.request.metric:
        raise InputError(f"This conversation has no answer {answer_id[:40]!r} about a metric.")
    if not right and not 0 < len(cause) <= MAX_CAUSE:
        raise InputError(f"Say what the cause was, in at most {MAX_CAUSE} characters.")
    team.records.log(project.who.email, "feedback", f"{answer.id}: {cause or 'right'}")
    request, written = answer.request, []
    results = (conversation.evidence(each).diagnosis for each in answer.evidence)
    if case := _case(answer, request, next(filter(None, results), None), right, cause):
        path = project.root / "evals" / "feedback" / f"{answer.id}.yml"
        with writing(replace(project, person=replace(project.who, role="editor"))):
            write_atomically(
                path, yaml.safe_dump({"version": FORMAT_VERSION, "cases": [case]}, allow_unicode=True, sort_keys=False)
            )
        written.append(path.relative_to(project.root).as_posix())
    if not right and project.who.has_role("editor"):
        text = Phrases("kpi.team", answer.language)(
            "correction", metric=request.metric, period=request.period, cause=cause
        )
        written.append(Memory(project).add(text, "correction", area=request.area).path)
    return written


def _case(
    answer: Answer, request: Request, diagnosis: Diagnosis | None, right: bool, cause: str
) -> dict[str, Any] | None:
    """None where a case can't repeat what was asked."""
    is_repeatable = not (request.where or request.hours or request.other_areas or request.excluded_areas)
    if not diagnosis or not is_repeatable or request.reference.kind not in ("usual", "baseline"):
        return None
    rows: dict[str, dict[str, list[Any]]] = {"filter": {}, "excluding": {}}
    for each in request.filters:
        rows["excluding" if each.excluded else "filter"][each.dimension] = list(each.values)
    asked = {"name": answer.question, "metric": request.metric, "period": str(diagnosis.period), "area": request.area}
    asked |= {"baseline": str(request.baseline) if request.baseline else None}
    expected: dict[str, Any] = {"event": cause, "note": f"The answer was wrong: {diagnosis.conclusion}"}
    if right:
        leading = diagnosis.drivers[0].segment if diagnosis.verdict == "localized" and diagnosis.drivers else {}
        expected = {"verdict": diagnosis.verdict, "segment": {name: str(value) for name, value in leading.items()}}
    return {key: value for key, value in (asked | rows | expected).items() if value}
