"""Asking back about some words of a question, and completing the question with the reply."""

from collections.abc import Iterable, Mapping

from kpi.errors import UnclearError
from kpi.question import vocabulary
from kpi.question.words import fold, tidy, without_phrases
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
        words = without_phrases("reply_frame", reply)
        return None if not self.request.question or self._is_a_question(fold(words)) else self.filled(words)

    def _is_a_question(self, words: str) -> bool:
        """A reply names one thing. It has no word for asking, no split, and no time if the question has its own."""
        from kpi.question.time_phrases import find_time_phrases

        rest = fold(self.filled("").question or "")
        is_dated_twice = find_time_phrases(words, None) and find_time_phrases(rest, None)
        is_split = vocabulary.pattern(r"\S+ by \S+|\S+の\S+の").search(words)
        return bool(
            vocabulary.pattern("<why>|<what>").search(words) or is_dated_twice or is_split or words[_LONGEST_REPLY:]
        )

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
        return self.add(Choice(label=label, request=self.gap.filled(words)) for words, label in labels.items())

    def add(self, more: Iterable[Choice]) -> "GapError":
        self.gap = self.gap.model_copy(update={"choices": (*self.gap.choices, *more)})
        return self
