"""What happens in a conversation. Events are stored as they occur, and every display is drawn from them."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from kpi.analyses.diagnosis.result import Hypothesis, StepName
from kpi.language import Language
from kpi.record import Record
from kpi.request import Choice, Request
from kpi.result import Query


class Usage(Record):
    """`input_tokens` leaves out those read from the cache or written to it."""

    requests: int = 0
    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    web_searches: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


class LinkedFigure(Record):
    """A figure at `start:end` of an answer's text, with the result and the query that support it."""

    text: str
    start: int
    end: int
    status: Literal["measured", "calculated", "quoted", "unverified"]
    """`calculated` by arithmetic shown in the answer; `quoted` from the user or the project's instructions."""
    evidence: str | None = None
    query: str | None = None
    figure: str | None = None
    """The id of the figure that it states, among those of the evidence's result."""


class Opinion(Record):
    """What another model found on its own, and where that differs."""

    model: str
    conversation: str
    text: str
    disagreements: str


class Numbered(Record):
    number: int = 0
    """Its place in the conversation, from 1."""


class Asked(Numbered):
    type: Literal["asked"] = "asked"
    text: str
    engine: Literal["builtin", "claude"]
    language: Language = "en"
    deep: bool = False
    request: Request | None = None
    """What was sent in place of words, which `text` then only names."""


class Notice(Numbered):
    """Something that the user should know, such as the engine in use or a retry."""

    type: Literal["notice"] = "notice"
    text: str


class Progress(Numbered):
    """What a running tool is doing now."""

    type: Literal["progress"] = "progress"
    text: str


class Text(Numbered):
    """More of what Claude is writing. Its figures have not been checked."""

    type: Literal["text"] = "text"
    text: str


class Retract(Numbered):
    """The text since the last tool call is void."""

    type: Literal["retract"] = "retract"
    reason: str


class ToolCall(Numbered):
    type: Literal["tool_call"] = "tool_call"
    id: str
    name: str
    input: dict[str, JsonValue]
    step: StepName | None = None
    """The verification step that it serves, in deep mode."""


class ToolResult(Numbered):
    type: Literal["tool_result"] = "tool_result"
    id: str
    name: str
    output: str
    is_error: bool = False
    evidence: str | None = None
    seconds: float = 0.0


class Plan(Numbered):
    """The turn waits for `approve` or `reject`."""

    type: Literal["plan"] = "plan"
    steps: tuple[str, ...]
    request: Request | None = None
    """What will run. A reply may carry another in its place."""


class Question(Numbered):
    """The turn waits for `reply`."""

    type: Literal["question"] = "question"
    text: str
    choices: tuple[str, ...] = ()
    options: tuple[Choice, ...] = ()
    """The choices as people read them, each with the request that it completes."""


class Replied(Numbered):
    type: Literal["replied"] = "replied"
    text: str = ""
    approved: bool = False
    request: Request | None = None


class Stopping(Numbered):
    """The user asked the turn to stop."""

    type: Literal["stopping"] = "stopping"


class Artifact(Numbered):
    """A file in the reports folder. A name that comes again is a revision."""

    type: Literal["artifact"] = "artifact"
    name: str
    kind: Literal["chart", "deck", "report", "export"]
    title: str


class Context(Numbered):
    """How full Claude's context is. `layers` are estimates for system, tools and history."""

    type: Literal["context"] = "context"
    tokens: int
    limit: int
    layers: dict[str, int] = Field(default_factory=dict)


class Cleared(Numbered):
    """Everything before this is forgotten by both engines."""

    type: Literal["cleared"] = "cleared"


class Answer(Numbered):
    """The checked answer, in Markdown. It takes the place of the text since the last tool call."""

    type: Literal["answer"] = "answer"
    id: str
    conversation: str
    question: str
    engine: Literal["builtin", "claude"]
    model: str | None = None
    language: Language = "en"
    text: str
    figures: tuple[LinkedFigure, ...] = ()
    unverified: tuple[str, ...] = ()
    misattached: tuple[str, ...] = ()
    """Those of `unverified` that a result holds, but of another metric, segment, period or direction."""
    unsupported_causes: tuple[str, ...] = ()
    """The sentences that state a cause which no test supports."""
    hypotheses: tuple[Hypothesis, ...] = ()
    evidence: tuple[str, ...] = ()
    queries: tuple[Query, ...] = ()
    diagnosis: str | None = None
    files: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    request: Request | None = None
    """What was run, with its metric and period filled in. Change a field and send it, to run it again."""
    follow_ups: tuple[str, ...] = ()
    """The labels of `suggestions`."""
    suggestions: tuple[Choice, ...] = ()
    second_opinion: Opinion | None = None
    usage: Usage | None = None


class Done(Numbered):
    """The last event of a turn. `refused` is bad input, and `interrupted` is a turn that a crash left open."""

    type: Literal["done"] = "done"
    status: Literal["finished", "stopped", "refused", "failed", "interrupted"] = "finished"
    error: str = ""
    choices: tuple[str, ...] = ()
    options: tuple[Choice, ...] = ()
    """The choices as people read them, each with the request that it completes."""


Event = Annotated[
    Asked
    | Notice
    | Progress
    | Text
    | Retract
    | ToolCall
    | ToolResult
    | Plan
    | Question
    | Replied
    | Stopping
    | Artifact
    | Context
    | Cleared
    | Answer
    | Done,
    Field(discriminator="type"),
]
