"""Reading a question in English or Japanese, with no model."""

from kpi.question.reading import Filter, Reading

__all__ = ["Filter", "Reading"]
