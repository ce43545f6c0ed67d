"""Finds the figure of a result that each number in its document stands for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kpi.report.document import Cell, Number, plain
from kpi.report.typography import day_in, day_text
from kpi.result import Figure, Result
from kpi.segment import Value
from kpi.wording import Wording

_FORMS = {
    "value": ("value", "count"),
    "exact": ("value", "count"),
    "gap": ("gap",),
    "share": ("share",),
    "change": ("change",),
}
_SHORTEST_CLAUSE = 12


class Place(NamedTuple):
    start: int
    end: int
    figure: Figure


class Figures:
    """A sentence says where it states which figure. A cell holds the figure's own value, before any rounding."""

    def __init__(self, result: Result) -> None:
        self._result, self._say = result, Wording(result.language)
        self._by_id = {each.id: each for each in result.figures}
        self._by_value: dict[str, list[Figure]] = defaultdict(list)
        self._by_text: dict[str, list[Figure]] = defaultdict(list)
        for each in result.figures:
            self._by_value[_exact(each.value)].append(each)
            self._by_text[each.text].append(each)

    @property
    def of_the_whole(self) -> list[Figure]:
        """Those of the metric that was asked about, over its period, in no segment."""
        request = self._result.request
        asked = (each for each in self._result.figures if each.metric == request.metric and not each.segment)
        return [each for each in asked if each.period in (request.period, None)]

    def in_sentences(self, text: str) -> list[Place]:
        """`text` may be a sentence of the result, a clause of one, or several of them."""
        places: dict[int, Place] = {}
        for sentence, mentions in sorted(self._result.sentences.items(), key=lambda pair: -len(pair[0])):
            if sentence == text or (len(sentence) >= _SHORTEST_CLAUSE and sentence in text):
                shift = text.index(sentence)
            elif len(text) >= _SHORTEST_CLAUSE and text not in self._result.sentences and text in sentence:
                shift = -sentence.index(text)
            else:
                continue
            for each in mentions:
                if each.start + shift >= 0 and each.end + shift <= len(text):
                    place = Place(each.start + shift, each.end + shift, self._by_id[each.figure])
                    places.setdefault(place.start, place)
        return sorted(places.values(), key=lambda place: place.start)

    def written_as(self, number: str, words: str, beside: Iterable[Figure]) -> Figure | None:
        """For a remark that an outline wrote: a figure of what its row is about, or of a segment that it names."""
        topics = {_topic(each) for each in beside}
        found = (each for each in self._by_text.get(number, ()) if _topic(each) in topics or self._named(each, words))
        return max(found, key=lambda each: (_topic(each) in topics, bool(each.operation)), default=None)

    def in_cells(self, rows: Sequence[Sequence[Cell]]) -> Iterator[list[Figure | None]]:
        """Of equal figures, the one that fits the row's other cells, its segment and its column's role."""
        labels = [" ".join(plain(cell.text) for cell in row if not cell.number) for row in rows]
        options = [
            [self._equal_to(cell.number, label) for cell in row] for row, label in zip(rows, labels, strict=True)
        ]
        roles = Counter((at, each[0].role) for row in options for at, each in enumerate(row) if len(each) == 1)
        for row, label in zip(options, labels, strict=True):
            topics = Counter(topic for several in row for topic in set(map(_topic, several)))
            chosen: list[Figure | None] = []
            for at, several in enumerate(row):
                fits = [
                    (
                        topics[_topic(each)],
                        self._named(each, label),
                        each not in chosen,
                        roles[at, each.role],
                        bool(each.operation),
                    )
                    for each in several
                ]
                chosen.append(several[fits.index(max(fits))] if several else None)
            yield chosen

    def _equal_to(self, number: Number | None, label: str) -> list[Figure]:
        if not number or number.value is None:
            return []
        has_unit = number.form in ("value", "gap")
        return [
            each
            for each in self._by_value.get(_exact(number.value), ())
            if each.form in _FORMS[number.form]
            and (each.unit == number.unit or each.form == "count" or not has_unit)
            # Whole numbers are often equal by chance.
            and (each.value % 1 or not each.segment or self._named(each, label))
        ]

    def _named(self, figure: Figure, words: str) -> int:
        """How many values the figure's segment has, if the words name them all."""
        values = figure.segment.values()
        return len(values) * all(any(name in words for name in self._names(value)) for value in values)

    def _names(self, value: Value) -> Iterator[str]:
        yield from (self._say.value(value), "–" if value is None else str(value))
        if day := day_in(str(value)[:10]):
            yield from (day_text(day, self._say.language, form) for form in ("day", "month"))


def _exact(value: float) -> str:
    return f"{value + 0.0:.10g}"


def _topic(figure: Figure) -> tuple[object, ...]:
    return figure.metric, figure.period, figure.where, frozenset(figure.segment.items())
