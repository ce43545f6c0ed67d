"""The review that every answer of Claude's goes through before a user sees it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from kpi.analyses.diagnosis.result import StepName
from kpi.assistant.conversations.events import ToolCall, ToolResult
from kpi.assistant.turns.cues import asks_why_it_moved, has_cue
from kpi.assistant.turns.turn import Turn
from kpi.tools.casefile import Casefile, figure_faults
from kpi.tools.claims.causes import UnsupportedCause, unsupported_causes
from kpi.tools.claims.check import Support
from kpi.tools.figures import MARK

MIN_HYPOTHESES = 3

# A clause that begins with "but" stands alone, or a claim could hide behind the admission before it.
_SENTENCE = re.compile(
    r".+?(?:[.!?](?=\s)|[。！？;]|(?= (?:but|though|although|yet) )|(?:が|ものの|けれど)、|$)", re.MULTILINE
)
_CITED = re.compile(r"\[(e\d+[^\]]*)\]", re.ASCII)


@dataclass(frozen=True)
class Review:
    text: str
    """With its references printed."""
    supports: Sequence[Support]
    causes: Sequence[UnsupportedCause]
    tested: int
    premature: bool
    unknown_references: tuple[str, ...] = ()
    unknown_ids: tuple[str, ...] = ()
    missing_steps: tuple[StepName, ...] = ()

    @property
    def faults(self) -> list[str]:
        """What Claude is told to mend."""
        faults = figure_faults(self.supports, self.unknown_references)
        faults += map(str, self.causes)
        if self.premature:
            faults.append(
                f"It names a cause, and only {self.tested} of the {MIN_HYPOTHESES} hypotheses needed were tested. Call"
                " diagnose, or test rival hypotheses and call record_hypothesis for each. Or else name no cause, and"
                " say that the cause is not established."
            )
        if self.unknown_ids:
            faults.append(f"It cites results that don't exist: {', '.join(self.unknown_ids)}.")
        if self.missing_steps:
            faults.append(f"These verification steps have no call or note yet: {', '.join(self.missing_steps)}.")
        return faults

    @property
    def marked(self) -> str:
        """The text with a visible mark after each number and each cause that is not supported."""
        marks = {each.figure.end: MARK for each in self.supports if each.status == "unverified"}
        marks = {at: mark for at, mark in marks.items() if not self.text.startswith(mark, at)}
        text = self.text
        for at, mark in sorted(
            [*((each.end, each.mark) for each in self.causes), *marks.items()], key=lambda each: -each[0]
        ):
            text = text[:at] + mark + text[at:]
        return text


def review_text(
    casefile: Casefile, question: str, answer: str, subject: str | None = None, missing_steps: Sequence[StepName] = ()
) -> Review:
    """Hypotheses count from the evidence `subject` on."""
    printed, evidence = casefile.printed(answer), casefile.since(subject)
    answer = printed.text
    tested = sum(each.status != "untested" for each in casefile.hypotheses(subject))
    # The other analyses test what they find by methods of their own.
    is_studied = any(each.result and each.result.analysis != "values" for each in evidence)
    cited = [name for within in _CITED.findall(answer) for name in re.findall(r"\be\d+", within)]
    return Review(
        text=answer,
        supports=casefile.check(answer, question, printed.facts, words=True),
        causes=unsupported_causes(answer, casefile.checker, evidence),
        tested=tested,
        premature=tested < MIN_HYPOTHESES and not is_studied and names_a_cause(question, answer),
        unknown_references=printed.unknown,
        unknown_ids=tuple(dict.fromkeys(name for name in cited if name not in casefile.evidence)),
        missing_steps=tuple(missing_steps),
    )


def review(turn: Turn, answer: str) -> Review:
    if turn.casefile.checker.facts:
        turn.wait(turn.using_workspace(turn.casefile.learn_names))
    missing = _missing_steps(turn) if turn.asked.deep else ()
    return review_text(turn.casefile, turn.asked.text, answer, turn.state.subject, missing)


def names_a_cause(question: str, answer: str) -> bool:
    """Any answer to "why did it move?" does, unless it admits that it can't tell or asks something back.

    Other answers do when one sentence joins a movement to a cause.
    """
    sentences = [sentence.strip() for sentence in _SENTENCE.findall(answer)]
    claims = [each for each in sentences if not each.endswith(("?", "？")) and not has_cue("admission", each)]
    causal = [each for each in claims if has_cue("cause", each)]
    if asks_why_it_moved(question):
        about_it = [*sentences[:1], *(each for each in sentences if has_cue("cause", each) or has_cue("why", each))]
        admits = any(has_cue("admission", each) for each in about_it)
        return bool(causal) or (bool(claims) and not admits and not has_cue("choice", answer))
    return any(has_cue("movement", each) and not has_cue("build", each) for each in causal)


def _missing_steps(turn: Turn) -> list[StepName]:
    """A turn that measured nothing, such as one that redraws a chart, has nothing to verify."""
    if not any(each.basis == "measured" for each in turn.evidence):
        return []
    events = turn.store.events(turn.conversation, turn.asked.number, "tool_call", "tool_result")
    succeeded = {event.id for event in events if isinstance(event, ToolResult) and not event.is_error}
    done = {event.step for event in events if isinstance(event, ToolCall) and event.id in succeeded}
    done |= {step.name for each in turn.evidence if each.diagnosis for step in each.diagnosis.steps}
    return [step for step in get_args(StepName) if step not in done and step != "conclude"]
