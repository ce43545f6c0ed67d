"""A review draws on many observers and diagnoses, each with query ids of its own. This gives them one set."""

from collections.abc import Sequence
from dataclasses import replace

from kpi.result import Figure, Query, Result
from kpi.wording import Joined, Quantity, Topic, Words


class Evidence:
    def __init__(self) -> None:
        self.queries: dict[str, Query] = {}
        """By their SQL."""

    def topic(self, topic: Topic, source: Sequence[Query]) -> Topic:
        """The topic, whose ids are those of `source`, with the review's ids."""
        cited = [each for each in source if each.id in topic.queries]
        for query in cited:
            self.queries.setdefault(query.sql, query.model_copy(update={"id": f"q{len(self.queries) + 1}"}))
        return replace(topic, queries=tuple(self.queries[each.sql].id for each in cited))

    def quantity(self, quantity: Quantity, source: Sequence[Query]) -> Quantity:
        operands = tuple(self.quantity(each, source) for each in quantity.operands)
        return replace(quantity, topic=self.topic(quantity.topic, source), operands=operands)

    def figure(self, result: Result, figure: Figure) -> Quantity:
        """Another result's figure, with those that it was computed from."""
        topic = Topic(figure.metric, figure.unit, figure.period, figure.where, figure.segment, figure.queries)
        operands = tuple(self.figure(result, _by_id(result, each)) for each in figure.operands)
        return Quantity(
            self.topic(topic, result.queries), figure.role, figure.value, figure.form, figure.operation, operands
        )

    def quote(self, result: Result, sentence: str, *, full_stop: bool = True) -> Words:
        """Another result's sentence, with its figures."""
        pieces, done = list[Words](), 0
        for mention in result.sentences.get(sentence, ()):
            pieces += [sentence[done : mention.start], self.figure(result, _by_id(result, mention.figure))]
            done = mention.end
        return Joined([*pieces, sentence[done:].rstrip("" if full_stop else ".。")], "")


def _by_id(result: Result, figure: str) -> Figure:
    return next(each for each in result.figures if each.id == figure)
