"""What a row of a mart is, and so which of its numbers can be added up over time."""

from collections.abc import Sequence

from kpi.adoption.marts import words
from kpi.adoption.marts.dates import time_sql
from kpi.adoption.marts.keys import entity_word
from kpi.adoption.marts.mart import Field, Mart, Shape
from kpi.adoption.marts.roles import is_a_reading, is_long_lived, is_named_as_a_quantity
from kpi.adoption.marts.survey import select
from kpi.policy import drafts as policy
from kpi.warehouse import Warehouse

_MOST_MEMBER_COLUMNS = 5


def shape_by_name(mart: Mart) -> Shape:
    if not mart.time:
        return "lookup"
    if is_long_lived(mart) or (mart.key and words.FIRST_SEEN.search(mart.time.word) and _tracks_activity(mart)):
        return "members"
    numbers = mart.playing("sum", "average")
    is_all_planned = all(words.is_plan(each.word) for each in numbers)
    if numbers and not mart.time.has_clock and (words.is_plan(mart.subject) or is_all_planned):
        return "plan"
    counts_itself = any(each.kind == "integer" and _counts(each, mart.noun) for each in numbers)
    return "periodic" if numbers and (words.PERIODIC.search(mart.subject) or counts_itself) else "events"


def find_periods(warehouse: Warehouse, mart: Mart, time: Field) -> None:
    """Whether the data has a row for each member and period, and then which of its columns are carried over."""
    is_transactions = mart.shape == "events" and words.SALE.search(mart.noun) and mart.key
    if is_transactions or (time.has_clock and mart.time_grain == "day" and mart.shape == "events"):
        return
    members = _members(warehouse, mart, time)
    if members is None:
        return
    continued, balances = _compare_with_the_period_before(warehouse, mart, time, members)
    if mart.shape == "events":
        has_levels = balances or any(map(_sounds_like_a_balance, mart.playing("sum")))
        has_numbers = mart.playing("sum", "average") or mart.time_grain != "day"
        if continued < policy.LEAST_CONTINUED or not has_numbers or (mart.key and not has_levels):
            return
        mart.shape = "periodic"
    mart.members, mart.grain = members, mart.grain or tuple(each.name for each in (time, *members))
    for column in balances if mart.shape == "periodic" else ():
        column.role = "balance" if column.role == "sum" else "state"


def settle_numbers(mart: Mart) -> None:
    """Takes the sum away from each number whose name says that it can't be added up in a table of this shape."""
    numbers = mart.playing("sum", "average", "balance")
    lifetime = [each for each in numbers if words.LIFETIME.search(each.word)]
    if mart.shape == "members":
        mart.leave_out(
            [each for each in numbers if each in lifetime or not words.RECURRING.search(each.word)],
            f"each {mart.noun}'s figures so far are not what happened on its first day",
        )
        for flag in mart.playing("flag"):
            flag.role = "category"
    elif mart.shape in ("periodic", "plan"):
        for column in filter(_sounds_like_a_balance, mart.playing("sum")):
            column.role = "balance"
        distinct = [each for each in mart.playing("sum") if words.DISTINCT_COUNT.search(each.word)]
        mart.leave_out(distinct, "the same person can be counted on many rows")
    else:
        mart.leave_out(lifetime, "a running total is repeated in every later row")
        for column in filter(_sounds_like_a_balance, mart.playing("sum")):
            column.role = "sum" if column.word.endswith("s") else "average"
        for column in mart.playing("sum"):
            column.role = "average" if is_a_reading(column) and not is_named_as_a_quantity(column) else "sum"


def find_lines(warehouse: Warehouse, mart: Mart, time: Field) -> None:
    """Whether the rows are the lines of orders or the like. An order's own figures then stand on each of its lines."""
    numbers = mart.playing("sum")
    for key in mart.playing("key"):
        if (key.filled or 0) - (key.distinct or 0) < policy.LEAST_ROWS_FOR_A_PATTERN:
            continue
        varies = [f"CASE WHEN MIN({each.sql}) <> MAX({each.sql}) THEN 1 ELSE 0 END" for each in (time, *numbers)]
        named = ", ".join(f"{sql} AS c{number}" for number, sql in enumerate(varies))
        groups = f"(SELECT {named} FROM {mart.source} t WHERE {key.sql} IS NOT NULL GROUP BY {key.sql}) g"
        times_vary, *vary = select(warehouse, [f"MAX(c{number})" for number in range(len(varies))], groups)[0]
        if not times_vary and (key.distinct or 0) > 1 and not words.TIME.search(key.word):
            mart.header = key
            repeated = [each for each, does in zip(numbers, vary, strict=True) if not does and each.low != each.high]
            mart.leave_out(repeated, f"it is repeated on each line of its {entity_word(key)}")
            return


def find_accumulations(warehouse: Warehouse, mart: Mart, time: Field) -> None:
    """Leaves out the numbers that are small on the newest rows because those have had less time, as a post's views."""
    numbers = mart.playing("sum")
    if not numbers or (mart.rows or 0) < 10 * policy.LEAST_ROWS_FOR_A_PATTERN:
        return
    named = ", ".join(f"{each.sql} * 1.0 AS c{number}" for number, each in enumerate(numbers))
    tenth = f"NTILE(10) OVER (ORDER BY {time_sql(time, warehouse.syntax)}) AS tenth"
    means = [f"AVG(CASE WHEN tenth {end} THEN c{n} END)" for n in range(len(numbers)) for end in ("<= 5", ">= 9")]
    row = select(warehouse, means, f"(SELECT {named}, {tenth} FROM {mart.source} t WHERE {time.sql} IS NOT NULL) r")[0]
    pairs = zip(numbers, row[::2], row[1::2], strict=True)
    growing = [each for each, old, new in pairs if old and 0 <= float(new or 0) / float(old) < policy.NEWEST_TO_OLDEST]
    mart.leave_out(growing, f"it grows as each {mart.noun} gets older, so recent days would always look low")


def _tracks_activity(mart: Mart) -> bool:
    """A row with the dates of both a first and a last order is a summary of someone's life so far."""
    times = [each.word for each in mart.playing("time") if not words.HOUSEKEEPING.search(each.word)]
    return any(map(words.LAST_SEEN.search, times)) and bool(mart.time and mart.time.word.startswith("first"))


def _counts(column: Field, noun: str) -> bool:
    return words.stem(column.word) == noun != "sales" and not {"total", "amount"} & set(column.word.split("_")[1:])


def _sounds_like_a_balance(column: Field) -> bool:
    return bool(words.LIFETIME.search(column.word) or words.BALANCE.search(column.word)) and not (
        words.FLOW.search(column.word) and not words.LIFETIME.search(column.word)
    )


def _members(warehouse: Warehouse, mart: Mart, time: Field) -> tuple[Field, ...] | None:
    """The fewest columns that name a row together with its period, or None if there are none."""

    def groups(columns: Sequence[Field]) -> int:
        combinations = f"(SELECT DISTINCT {', '.join(each.sql for each in (time, *columns))} FROM {mart.source} t) c"
        return int(select(warehouse, ["COUNT(*)"], combinations)[0][0])

    if time.distinct == mart.rows:
        return ()
    candidates = [each for each in mart.playing("key", "category") if 1 < (each.distinct or 0) < (mart.rows or 0)]
    candidates.sort(key=lambda each: (-(each.distinct or 0), each.role != "key"))
    if groups(candidates) != mart.rows:
        return None
    members: list[Field] = []
    reached = time.distinct
    for column in candidates:
        if (more := groups([*members, column])) != reached:
            members, reached = [*members, column], more
        if reached == mart.rows or len(members) == _MOST_MEMBER_COLUMNS:
            break
    return tuple(members) if reached == mart.rows else None


def _compare_with_the_period_before(
    warehouse: Warehouse, mart: Mart, time: Field, members: Sequence[Field]
) -> tuple[float, list[Field]]:
    """The share of rows whose member has a row in the period before, and the columns that behave as levels."""
    flags = [each for each in mart.playing("flag", "category") if each.is_yes_or_no]
    columns = [*(each for each in mart.playing("sum") if not words.FLOW.search(each.word)), *flags]
    # A total for a whole region moves smoothly whatever it is, so there the name must suggest a level too.
    if not (any(entity_word(each) != each.word for each in members) or words.SNAPSHOT.search(mart.subject)):
        columns = [each for each in columns if words.PEOPLE.search(words.stem(each.word))]
    values = [f"CASE WHEN {each.is_true} THEN 1 ELSE 0 END" if each in flags else each.sql for each in columns]
    own = f"PARTITION BY {', '.join(f'm{n}' for n in range(len(members)))}" if members else ""
    read = [
        f"DENSE_RANK() OVER (ORDER BY {time.sql}) AS nth",
        *(f"{each.sql} AS m{n}" for n, each in enumerate(members)),
        *(f"{sql} * 1.0 AS c{n}" for n, sql in enumerate(values)),
    ]
    lagged = ["nth", f"LAG(nth) OVER ({own} ORDER BY nth) AS nth_before"]
    measured = ["AVG(CASE WHEN nth = nth_before + 1 THEN 1.0 WHEN nth > 1 THEN 0.0 END)"]
    for n in range(len(columns)):
        lagged += [f"c{n}", f"LAG(c{n}) OVER ({own} ORDER BY nth) AS before{n}", f"AVG(c{n}) OVER ({own}) AS mean{n}"]
        measured += [
            f"AVG(CASE WHEN c{n} <> 0 AND c{n} = before{n} THEN 1.0 WHEN c{n} <> 0 AND c{n} <> before{n} THEN 0.0 END)",
            f"AVG(ABS(c{n} - before{n})) / NULLIF(AVG(ABS(c{n} - mean{n})), 0)",
        ]
    source = f"(SELECT {', '.join(lagged)} FROM (SELECT {', '.join(read)} FROM {mart.source} t) ranked) compared"
    continued, *figures = select(warehouse, measured, source)[0]
    levels = []
    for column, kept, step in zip(columns, figures[::2], figures[1::2], strict=True):
        # A flag that never changes for a member describes the member.
        if column in flags:
            levels += [column] if step is not None and (kept or 0) >= policy.LEAST_PERSISTENT else []
        elif (kept or 0) >= policy.LEAST_CARRIED_OVER or (step is not None and step < policy.LARGEST_BALANCE_STEP):
            levels.append(column)
    return float(continued or 0), levels
