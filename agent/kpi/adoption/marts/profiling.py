"""Reading a mart's rows for what its names can't tell."""

from itertools import permutations

from kpi.adoption.marts import dates, shapes, words
from kpi.adoption.marts.keys import entity_word
from kpi.adoption.marts.mart import Field, Mart
from kpi.adoption.marts.survey import select
from kpi.errors import KpiError
from kpi.policy import drafts as policy
from kpi.warehouse import QueryCancelledError, Warehouse

_SAMPLED_ROWS = 200
_MOST_NUMBERS_PAIRED = 30


def profile(warehouse: Warehouse, mart: Mart) -> None:
    """Settles the mart's shape, its time grain and the role of each column."""
    mart.shape = shapes.shape_by_name(mart)
    if mart.rows and mart.time:
        try:
            _read_rows(warehouse, mart, mart.time)
        except QueryCancelledError:
            raise
        except KpiError as error:
            mart.notes.append(f"not all of its data was read, so check which of its numbers can be summed. {error}")
    shapes.settle_numbers(mart)
    _leave_out_mixed_currencies(mart)


def _read_rows(warehouse: Warehouse, mart: Mart, time: Field) -> None:
    dates.read_days(warehouse, mart, time)
    if mart.shape == "members":
        return
    _find_quotients(warehouse, mart)
    shapes.find_periods(warehouse, mart, time)
    if mart.shape == "events":
        shapes.find_lines(warehouse, mart, time)
        if mart.key and not mart.header and not words.SALE.search(mart.noun):
            shapes.find_accumulations(warehouse, mart, time)
    _read_states(warehouse, mart)


def _find_quotients(warehouse: Warehouse, mart: Mart) -> None:
    """A column that equals one column over another is a rate. Its total is the quotient of their totals."""
    numbers = mart.playing("sum", "average")[:_MOST_NUMBERS_PAIRED]
    if len(numbers) < 3:
        return
    rows = select(warehouse, [each.sql for each in numbers], f"{mart.source} t LIMIT {_SAMPLED_ROWS}")
    sample = {column: [float(row[at] or 0) for row in rows] for at, column in enumerate(numbers)}

    def is_quotient(rate: Field, top: Field, bottom: Field, scale: int) -> bool:
        triples = [each for each in zip(sample[rate], sample[top], sample[bottom], strict=True) if all(each)]
        is_varied = len({value for value, _, _ in triples}) > 2 and len({below for _, _, below in triples}) > 1
        return (
            len(triples) >= policy.LEAST_ROWS_FOR_A_PATTERN
            and is_varied
            and all(abs(scale * a / b / value - 1) <= policy.QUOTIENT_TOLERANCE for value, a, b in triples)
        )

    # An amount over a price is a quantity, so a count or an amount is never taken for the rate.
    for rate in numbers:
        is_total = words.COUNTED.search(rate.word) or words.FLOW.search(rate.word) or rate.kind == "integer"
        if rate.role == "sum" and is_total:
            continue
        for top, bottom in permutations([each for each in numbers if each.role == "sum" and each is not rate], 2):
            if any(is_quotient(rate, top, bottom, scale) for scale in (1, 100)):
                rate.role, rate.quotient = "average", (top, bottom)
                break


def _read_states(warehouse: Warehouse, mart: Mart) -> None:
    for column in mart.playing("category"):
        names_kpis = mart.shape == "plan" and words.KPI_NAME.fullmatch(column.word)
        is_wanted = words.STATUS.search(column.word) or words.EVENT_TYPE.fullmatch(column.word) or names_kpis
        if is_wanted and column.kind == "text" and 1 < (column.distinct or 0) <= policy.MOST_STATES:
            found = select(warehouse, [column.sql], f"{mart.source} t WHERE {column.sql} IS NOT NULL GROUP BY 1")
            # dbt would read a brace as Jinja.
            column.values = tuple(sorted(str(value) for (value,) in found if "{" not in str(value)))


def _leave_out_mixed_currencies(mart: Mart) -> None:
    currencies = [each for each in mart.fields if entity_word(each).endswith("currency") and (each.distinct or 0) > 1]
    if not currencies:
        return
    numbers = mart.playing("sum", "balance", "average")
    local = [each for each in numbers if words.MONEY.search(each.word) and not words.CURRENCY.search(each.word)]
    if any(words.CURRENCY.search(each.word) for each in numbers):
        mart.leave_out(local, f"it is in several currencies, as {currencies[0].name} says")
    elif local:
        names = ", ".join(each.name for each in local)
        mart.notes.append(f"{names} may be in several currencies. Split or filter its metrics by {currencies[0].name}.")
