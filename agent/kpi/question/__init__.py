"""Reading a question in English or Japanese, with no model."""

from kpi.question.reader import MAX_CHARACTERS, read_question
from kpi.question.reading import Filter, Reading

__all__ = ["MAX_CHARACTERS", "Filter", "Reading", "read_question"]
