"""One question, from the choice of engine to the stored answer."""

from kpi.analyses.diagnosis.saved import save_diagnosis
from kpi.assistant.builtin.engine import answer_builtin
from kpi.assistant.conversations.events import Answer, Notice, Retract
from kpi.assistant.turns.answers import main_diagnosis, with_findings
from kpi.assistant.turns.suggestions import suggest
from kpi.assistant.turns.turn import Turn
from kpi.errors import InputError, KpiError
from kpi.question.conditions import editable


def reply_to(turn: Turn) -> None:
    answer = _ask_claude(turn) if turn.asked.engine == "claude" else answer_builtin(turn)
    if turn.options.save and (diagnosis := main_diagnosis(turn)):
        try:
            with turn.workspace() as workspace:
                save_diagnosis(workspace, with_findings(diagnosis, answer))
        except KpiError as error:
            turn.warn(turn.say("notice.not_saved", reason=error))
    number = turn.emit(_with_next_steps(turn, answer).model_copy(update={"warnings": tuple(turn.warnings)}))
    if answer.engine == "claude":
        turn.update(told=number)


def _with_next_steps(turn: Turn, answer: Answer) -> Answer:
    """Where Claude chose what to run, the request is that of its first diagnosis, or else of its last analysis."""
    results = [main_diagnosis(turn), *(each.result for each in reversed(turn.evidence))]
    request = turn.request or next((each.request for each in results if each), None)
    with turn.workspace() as workspace:
        request = request and editable(workspace, request).without_words()
        suggestions = tuple(suggest(turn, request, workspace))
    labels = tuple(each.label for each in suggestions)
    return answer.model_copy(update={"request": request, "suggestions": suggestions, "follow_ups": labels})


def _ask_claude(turn: Turn) -> Answer:
    turn.emit(Notice(text=turn.say("notice.claude", model=turn.project.settings.claude.model)))
    # The SDK takes a second to import, which the built-in engine must not pay.
    from kpi.assistant.claude.client import ServiceError
    from kpi.assistant.claude.engine import answer_with_claude
    from kpi.assistant.claude.opinion import with_second_opinion

    try:
        answer = answer_with_claude(turn)
    except ServiceError as error:
        if turn.options.engine != "auto":
            raise
        turn.emit(Retract(reason=""))
        turn.warn(turn.say("notice.fell_back", reason=error))
        try:
            return answer_builtin(turn)
        except InputError as refusal:
            raise KpiError(f"{error} The built-in engine could not answer either: {refusal}") from None
    return with_second_opinion(turn, answer, turn.options.second_opinion) if turn.options.second_opinion else answer
