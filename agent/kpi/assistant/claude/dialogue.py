"""The tools through which Claude talks to the user before it answers."""

from typing import Any

from pydantic import Field

from kpi.assistant.turns.turn import Turn
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Output
from kpi.tools.tool import Input, Tool, tool
from kpi.workspace import Workspace


class AskUser(Input):
    """Ask the user, when readings of the question differ enough to change the answer."""

    question: str
    choices: list[str] = Field([], max_length=8)


class ProposePlan(Input):
    """Only when told to: show your plan and wait for approval."""

    steps: list[str] = Field(min_length=1, max_length=20)


@tool("casefile", "clarify")
def ask_user(workspace: Workspace, casefile: Casefile, given: AskUser) -> Output:
    if not casefile.ask:
        return Output(text="Nobody is there to ask. Choose the likeliest reading, and say so.", basis="echo")
    reply = casefile.ask(casefile.marked(given.question), [casefile.marked(each) for each in given.choices])
    return Output(text=f"The user said: {reply}", basis="echo")


def dialogue_tools(turn: Turn) -> dict[str, Tool[Any]]:
    @tool("casefile", "plan")
    def propose_plan(workspace: Workspace, casefile: Casefile, given: ProposePlan) -> Output:
        changes = turn.propose(given.steps) if turn.needs_plan else None
        text = f"Not approved. Propose it again with these changes: {changes}" if changes else "Go ahead."
        return Output(text=text, basis="echo")

    return {each.name: each for each in (ask_user, propose_plan)}
