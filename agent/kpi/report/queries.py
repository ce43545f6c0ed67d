"""The queries behind the numbers, with their rows."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat

from kpi.language import Language, Phrases
from kpi.report.document import Block, Cell, Code, Number, QueryBlock, Span, Table
from kpi.result import Result
from kpi.units import NO_VALUE, Unit
from kpi.wording.formats import value_label


def queries(result: Result, say: Phrases) -> Iterator[Block]:
    for query in result.queries:
        count = max(query.row_count, len(query.rows))
        facts = [say("evidence.row" if count == 1 else "evidence.rows", count=count)]
        facts.append(say("evidence.seconds", seconds=query.seconds))
        if query.bytes_billed:
            facts.append(say("evidence.billed", megabytes=query.bytes_billed / 1e6))
        rows = table_of(query.columns if query.rows else (), query.rows, say.language)
        yield QueryBlock(Span(query.id), Span(query.purpose), Span(" · ".join(facts)), Code(query.sql), rows, count)


def table_of(
    columns: Sequence[str],
    rows: Sequence[Sequence[object]],
    language: Language,
    units: Mapping[str, Unit] | None = None,
) -> Table:
    """A query's rows. Without `units`, numbers and names are written as the warehouse gave them."""

    def cell(column: str, value: object) -> Cell:
        if isinstance(value, bool) or not isinstance(value, int | float):
            text = str(value) if units is None else value_label(str(value))
            return Cell.of(NO_VALUE, tone="muted") if value is None else Cell.of(text)
        number = Number(value, form="exact") if units is None else Number(value, units.get(column, Unit()))
        return Cell.counting(number, language)

    body = (tuple(map(cell, columns, chain(row, repeat(None)))) for row in rows)
    return Table(tuple(map(Cell.of, columns)), tuple(body))
