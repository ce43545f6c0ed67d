"""The part that a column can play, from its own name, type and counts. `patterns` then corrects it from the rows."""

import re

from kpi.adoption.marts import words
from kpi.adoption.marts.mart import Field, Mart, Role
from kpi.policy import drafts as policy

_SCALES = {(1, 5), (0, 5), (1, 7), (0, 10), (1, 10)}


def role_of(column: Field) -> Role:
    word = column.word
    if column.role == "personal":
        return "personal"
    if column.kind == "other" or column.filled == 0 or words.POSTAL.search(word):
        return "none"
    if column.kind == "time" or column.date_format:
        return "time"
    if words.KEY.search(word):
        return "key"
    if words.CALENDAR_PART.search(word) and not _is_measured_by_the_period(column):
        return "none"
    if column.is_yes_or_no:
        return "flag" if words.OUTCOME.search(word) and not words.TRAIT.search(word) else "category"
    if column.kind == "text":
        is_id = words.CODE.search(word) and (column.distinct or 0) > policy.MOST_CODES
        return "none" if words.FREE_TEXT.search(word) else "key" if is_id else "category"
    return _role_of_number(column)


def event_time(mart: Mart) -> Field | None:
    """When a row's event happened. A lookup table has no such column, unless it says when each customer joined."""
    times = mart.playing("time")
    if words.LOOKUP_TABLE.match(words.english(mart.node.name)) or is_long_lived(mart):
        times = [each for each in times if is_long_lived(mart) and words.FIRST_SEEN.search(each.word)]

    def rank(column: Field) -> tuple[object, ...]:
        return (
            column.name.lower() == (mart.node.partition_column or "").lower(),
            not words.HOUSEKEEPING.search(column.word),
            not words.NOT_THE_EVENT.search(column.word),
            round((column.filled or 0) / (mart.rows or 1), 1),
            mart.noun[:4] in column.word,
            bool(words.THE_EVENT.search(column.word)),
        )

    best = max(times, key=rank, default=None)
    return None if best and words.HOUSEKEEPING.search(best.word) else best


def is_long_lived(mart: Mart) -> bool:
    """Whether the table lists customers, accounts or the like, each once."""
    is_named_so = words.PEOPLE.search(mart.noun) or words.LONG_LIVED.search(mart.noun)
    # In a table of registrations, the date of registering is the event's own.
    joinings = [each for each in mart.playing("time") if words.JOINED.search(each.word)]
    root = mart.noun.rpartition("_")[2][:4]
    is_an_event = any(root in each.word for each in joinings) or words.FACT_TABLE.match(mart.node.name)
    has_only_joined = joinings and not is_an_event and not any(map(_could_date_an_event, mart.playing("time")))
    has_own_key = mart.key is not None or (not mart.rows and not words.FACT_TABLE.match(mart.node.name))
    return bool((is_named_so or has_only_joined) and has_own_key and not words.PERIODIC.search(mart.subject))


def _could_date_an_event(time: Field) -> bool:
    return not any(each.search(time.word) for each in (words.JOINED, words.HOUSEKEEPING, words.NOT_THE_EVENT))


def is_named_as_a_quantity(column: Field) -> bool:
    patterns = (words.COUNTED, words.MONEY, words.BALANCE, words.FLOW, words.TIME_SPENT)
    return column.word.endswith("s") or any(each.search(column.word) for each in patterns)


def is_a_reading(column: Field) -> bool:
    """Whether its values gather far above zero, as a credit score's do. Amounts crowd at the bottom of their range."""
    if column.low is None or not column.filled or not column.total:
        return False
    low, span = float(column.low), float(column.high - column.low)
    mean = float(column.total) / column.filled
    return low > policy.READING_FLOOR * span and mean > low + policy.READING_MIDDLE * span


def _is_measured_by_the_period(column: Field) -> bool:
    """`price_per_month` ends like a part of a date, and is none."""
    return column.kind != "text" and "_per_" in column.word


def _numbers_things(column: Field) -> bool:
    """Whether it has every whole number of a range about equally often, as ids do. Quantities thin out at the top."""
    if column.kind != "integer" or not column.filled or (column.distinct or 0) <= policy.MOST_STATES:
        return False
    span, mean = column.high - column.low, float(column.total or 0) / column.filled
    is_numbered = column.distinct == span + 1 and (column.low <= 1 or span < policy.MOST_CODES)
    return bool(is_numbered and abs((mean - column.low) / span - 0.5) < policy.EVEN_SPREAD)


def _role_of_number(column: Field) -> Role:
    word = column.word
    if column.kind == "integer" and words.CODE.search(word):
        is_few = column.distinct and column.distinct <= policy.MOST_CODES
        return "category" if is_few and not re.search(r"_(?:no|num|number)$", word) else "key"
    if words.NOT_A_QUANTITY.search(word):
        return "none"
    if words.DURATION.search(word):
        return "sum" if words.TIME_SPENT.search(word) else "average"
    if words.AVERAGED.search(word):
        return "sum" if words.stem(word) == "price" != word else "average"
    if is_named_as_a_quantity(column):
        return "sum"
    if _numbers_things(column):
        return "key"
    is_fraction = column.kind == "number" and column.low is not None and 0 <= column.low < column.high <= 1
    return "average" if is_fraction or (column.low, column.high) in _SCALES else "sum"
