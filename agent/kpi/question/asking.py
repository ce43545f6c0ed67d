"""Asking back about some words of a question, and completing the question with the reply."""

from collections.abc import Mapping

from kpi.errors import UnclearError
from kpi.question import vocabulary
from kpi.question.words import fold, tidy
from kpi.record import Record
from kpi.request import Choice, Request

_LONGEST_REPLY = 40


class Gap(Record):
    """A request whose question could not be read at `start:end`. Each choice is that request with the gap filled."""

    request: Request
    start: int = 0
    end: int = 0
    names: tuple[str, ...] = ()
    """What a script would type for each of the first choices."""
    choices: tuple[Choice, ...] = ()

    @property
    def is_open(self) -> bool:
        """Whether a reply has a place. A refusal of the whole question leaves none."""
        return bool(self.choices) or self.end > self.start

    def completed_by(self, reply: str) -> Request | None:
        """A choice by its label, name or number, or else the words in the gap. A whole question completes nothing."""
        said = fold(tidy(reply)).strip(" .。")
        for number, choice in enumerate(self.choices, 1):
            spellings = (choice.label, str(number), *self.names[number - 1 : number])
            if said in (fold(tidy(each)) for each in spellings):
                return choice.request
        if vocabulary.pattern("<why>|<what>").search(said) or len(said) > _LONGEST_REPLY:
            return None
        return self.filled(vocabulary.pattern("<reply_frame>").sub(" ", tidy(reply).lower()))

    def filled(self, words: str) -> Request:
        question = self.request.question or ""
        return self.request.changed(question=tidy(f"{question[: self.start]} {words} {question[self.end :]}"))


class GapError(UnclearError):
    """An UnclearError that knows how a reply completes the question."""

    def __init__(self, message: str, gap: Gap) -> None:
        super().__init__(message, gap.names)
        self.gap = gap

    def offer(self, labels: Mapping[str, str]) -> "GapError":
        """Add a choice for each of some words that could fill the gap, under its label."""
        more = (Choice(label=label, request=self.gap.filled(words)) for words, label in labels.items())
        self.gap = self.gap.model_copy(update={"choices": (*self.gap.choices, *more)})
        return self
