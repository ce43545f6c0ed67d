"""A second investigation by another model, which sees nothing of the first."""

from dataclasses import replace

from kpi.assistant.claude.client import Claude
from kpi.assistant.claude.engine import answer_with_claude
from kpi.assistant.claude.prompts import prompt
from kpi.assistant.conversations.events import Answer, Asked, Done, Notice, Opinion, Usage
from kpi.assistant.conversations.store import new_id
from kpi.assistant.turns.turn import Turn
from kpi.errors import KpiError
from kpi.tools.casefile import Casefile


def with_second_opinion(turn: Turn, first: Answer, model: str) -> Answer:
    """If the second model fails, the first answer stands, with a warning."""
    turn.emit(Notice(text=turn.say("notice.second_opinion", model=model)))
    try:
        second = _investigate_apart(turn, model)
        with Claude(turn.project.settings.claude) as claude:
            both = f"<question>{first.question}</question>\n<first>{first.text}</first>\n<second>{second.text}</second>"
            compared = turn.wait(turn.start(lambda: claude.complete(prompt("compare"), both)))
    except KpiError as error:
        turn.warn(turn.say("notice.no_second_opinion", model=model, reason=error))
        return first.model_copy(update={"warnings": tuple(turn.warnings)})
    answers = Casefile()
    answers.quoted = [first.text, second.text]
    unverified = [each.figure.text for each in answers.check(compared) if each.status == "unverified"]
    opinion = Opinion(
        model=model, conversation=second.conversation, text=second.text, disagreements=answers.marked(compared)
    )
    return first.model_copy(
        update={
            "second_opinion": opinion,
            "unverified": tuple(dict.fromkeys([*first.unverified, *second.unverified, *unverified])),
            "usage": (first.usage or Usage()) + (second.usage or Usage()) + claude.usage,
        }
    )


def _investigate_apart(turn: Turn, model: str) -> Answer:
    """It has a conversation of its own, which is given the user's earlier questions and none of the answers."""
    store, conversation = turn.store, new_id()
    store.create(conversation)
    before = store.events(turn.conversation, store.last(turn.conversation, "cleared"), "asked")[:-1]
    earlier = tuple(event.text for event in before if isinstance(event, Asked) and not event.text.startswith("/"))
    store.update(conversation, request=turn.state.request if earlier else None)
    asked = turn.asked.model_copy(update={"number": store.append(conversation, turn.asked)})
    options = replace(turn.options, model=model, plan=False, interactive=False, save=False, second_opinion=None)
    other = Turn(turn.project, store, conversation, asked, options, parent=turn)
    try:
        answer = answer_with_claude(other, earlier[-10:])
        store.append(conversation, answer)
        store.append(conversation, Done())
        return answer
    finally:
        other.close()
