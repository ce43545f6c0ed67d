"""The counts, sums, averages and rates that one mart's columns suggest."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from kpi.adoption.expressions import JINJA
from kpi.adoption.marts import words
from kpi.adoption.marts.dates import in_dialect, time_sql
from kpi.adoption.marts.keys import entity_word
from kpi.adoption.marts.mart import Field, Mart
from kpi.adoption.marts.metric import DraftedMetric
from kpi.language import Phrases
from kpi.units import Unit
from kpi.warehouse.dialects import Dialect

MOST_MEASURED_COLUMNS = 20

_FLAG_WORDS = re.compile(r"^(?:is|was|has|did)_|_flag$")
_VAGUE = ("", "value", "quantity", "net", "gross")
_REVERSED = ("cancellation", "refund", "return", "failure", "decline")


def balance_date(column: Field) -> Literal["min", "max"] | None:
    return None if column.role != "balance" else "min" if words.OPENING.search(column.word) else "max"


def draft_aggregates(mart: Mart, syntax: Dialect) -> list[DraftedMetric]:
    return list(_Drafter(mart, syntax).metrics()) if mart.time else []


class _Drafter:
    def __init__(self, mart: Mart, syntax: Dialect) -> None:
        self._mart, self._syntax = mart, syntax
        self._say = Phrases("kpi.adoption", mart.language)
        # In a table of customers' months, what is counted is customers.
        parties = [each for each in mart.members if each.role == "key" and _is_party(each)]
        self._member = parties[0] if parties and mart.shape == "periodic" else None
        is_plural = mart.subject != mart.noun or words.MASS_NOUN.search(mart.noun)
        self._things = mart.subject if is_plural else words.plural(mart.noun)
        if self._member:
            self._things = words.plural(entity_word(self._member))
        self._rows = self._row_count()

    def metrics(self) -> Iterator[DraftedMetric]:
        mart = self._mart
        if self._rows:
            yield self._rows
        if mart.shape == "members":
            yield from self._starts_and_ends()
            return
        columns = mart.playing("sum", "balance", "average", "flag", "state")
        if left_out := columns[MOST_MEASURED_COLUMNS:]:
            mart.leave_out(left_out, f"only a model's first {MOST_MEASURED_COLUMNS} numbers are drafted")
        yield from self._price_times_quantity()
        totals = {each: self._total(each) for each in mart.playing("sum", "balance")}
        yield from totals.values()
        yield from (self._average(each, totals) for each in mart.playing("average"))
        if mart.shape != "plan":
            later = list(self._later_events()) if mart.shape == "events" else []
            yield from later
            yield from self._outcomes({_noun_of(_state_of(each.time)) for each in later if each.time})
            yield from self._shares()
            yield from self._distinct_counts()

    def _metric(self, wishes: tuple[str, ...], about: str, **attributes: Any) -> DraftedMetric:
        if (column := attributes.get("column")) and not column.japanese and not JINJA.search(column.description):
            about = " ".join([about, *column.description.split()])
        return DraftedMetric(self._mart, wishes, about, **attributes)

    def _about(self, key: str, **values: object) -> str:
        return self._say(f"about.{key}", table=self._mart.node.name, **values)

    def _label(self, key: str, japanese: str) -> str:
        """An English label is made later, from the metric's name."""
        return Phrases("kpi.adoption", "ja")(f"labels.{key}", name=japanese) if japanese else ""

    def _row_count(self) -> DraftedMetric | None:
        mart = self._mart
        label = self._label("count", mart.japanese)
        if mart.shape == "events":
            is_countable = not words.MASS_NOUN.search(mart.noun)
            names = (self._things,) * is_countable + (f"{mart.noun}_count",)
            return self._metric(names, self._about("rows"), label=label, agg="sum", expr="1")
        if mart.shape == "members" and mart.time:
            about = self._about("began", time=mart.time.name)
            aliases = ("signups",) * bool(re.search(r"sign|regist", mart.time.word))
            wishes = (f"new_{words.plural(mart.noun)}", f"{mart.noun}_signups")
            return self._metric(wishes, about, label=self._label("new", label), aliases=aliases, agg="sum", expr="1")
        return None

    def _starts_and_ends(self) -> Iterator[DraftedMetric]:
        """Of subscriptions: how many ended, and the recurring revenue that came and went with them."""
        mart = self._mart
        end = next((each for each in mart.playing("time") if words.ENDED.search(each.word)), None)
        if end:
            yield self._count_by(end)
        for column in mart.playing("sum"):
            for state, time in (("new", mart.time), ("churned", end)):
                if time:
                    about = self._about("dated_sum", column=column.name, time=time.name)
                    metric = replace(self._total(column), description=about, label="", time=time)
                    yield replace(metric, wishes=(f"{state}_{metric.word}",), time=None if time is mart.time else time)

    def _total(self, column: Field) -> DraftedMetric:
        mart, word, expr = self._mart, column.word, column.sql
        head, _, tail = word.rpartition("_")
        if tail in words.SUBUNITS and not any(each.word == head for each in mart.fields):
            word, expr = head.removesuffix("_in"), f"{expr} / {words.SUBUNITS[tail]}"
        currency = words.CURRENCY.search(word)
        unit = Unit.named(currency[0].strip("_").upper()).name if currency else ""
        word = words.CURRENCY.sub("", word) or word
        own = f"{mart.noun}_{word}"
        is_vague = words.stem(word) in _VAGUE and not word.startswith(("net_", "gross_"))
        is_vague = is_vague and all(each.word != own for each in mart.fields)
        wishes = ((own,) if is_vague else (word, column.word, own)) + (column.name,) * (not own.isascii())
        at = balance_date(column)
        about = self._about({None: "sum", "max": "balance", "min": "opening_balance"}[at], column=column.name)
        for status in mart.playing("category") if words.MONEY.search(word) else ():
            if undone := [each for each in status.values if words.OUTCOMES.get(words.english(each)) in _REVERSED]:
                about += self._about("includes", column=status.name, values=", ".join(undone))
        label = column.label or column.japanese
        return self._metric(wishes, about, label=label, unit=unit, agg="sum", expr=expr, column=column, at=at)

    def _price_times_quantity(self) -> Iterator[DraftedMetric]:
        """Lines that have a price and a quantity, and no amount."""
        mart = self._mart
        prices = [each for each in mart.playing("average") if each.word in ("price", "unit_price", "sales_unit_price")]
        counts = [each for each in mart.playing("sum") if re.search(r"quantity|units", each.word)]
        amounts = [
            each
            for each in mart.playing("sum")
            if re.search(r"total|revenue|sales$|^(?:\w*(?:line|item|net|sales)_)?amount", each.word)
        ]
        if len(prices) == len(counts) == 1 and not amounts and mart.shape == "events":
            about = self._about("sum", column=f"{prices[0].name} × {counts[0].name}")
            wishes = ("gross_sales", f"{mart.noun}_gross_sales")
            yield self._metric(wishes, about, agg="sum", expr=f"{prices[0].sql} * {counts[0].sql}")

    def _average(self, column: Field, totals: dict[Field, DraftedMetric]) -> DraftedMetric:
        word = re.sub(r"^(?:avg|average|mean)_", "", column.word)
        if column.quotient and all(each in totals for each in column.quotient):
            top, bottom = column.quotient
            about = self._about("ratio", top=top.name, bottom=bottom.name)
            is_share = re.search(r"(?:^|_)(?:rate|pct|percent|percentage|share|margin|ctr|cvr)(?:_|$)", word)
            # Its parts are drafted in whole units of the currency.
            is_rescaled = totals[top].expr != top.sql
            name = "_".join(each for each in column.word.split("_") if not (is_rescaled and each in words.SUBUNITS))
            wishes = (name, f"{self._mart.noun}_{name}")
            metric = self._metric(wishes, about, label=column.label or column.japanese, column=column)
            return replace(metric, inputs=(totals[top], totals[bottom]), unit="percent" if is_share else "")
        unit = next((each for each in ("ms", "seconds", "minutes", "hours", "days") if each in word.split("_")), "")
        return self._metric(
            (f"average_{word}", f"average_{self._mart.noun}_{word}"),
            self._about("average", column=column.name),
            label=self._label("average", column.japanese.removeprefix("平均")),
            aliases=tuple(dict.fromkeys([column.japanese or words.label(word), _without_unit(word)])),
            unit=unit,
            agg="average",
            expr=column.sql,
            column=column,
        )

    def _later_events(self) -> Iterator[DraftedMetric]:
        """What happens to a row after its own date, such as `resolved_at`: how often, and how long it takes."""
        start = self._mart.time
        durations = " ".join(
            each.word for each in self._mart.fields if words.DURATION.search(each.word) and each.role != "time"
        )
        for end in self._mart.playing("time"):
            state = _state_of(end)
            if not start or end is start or words.HOUSEKEEPING.search(state) or words.FIRST_SEEN.search(state):
                continue
            if not re.fullmatch(r"\w{3,}ed|paid|won|lost", state) or (
                end.low and start.low and str(end.low) < str(start.low)
            ):
                continue
            yield self._count_by(end)
            noun = _noun_of(state)
            if noun not in _REVERSED and state[:4] not in durations and start.kind == end.kind == "time":
                yield self._lapse(start, end, noun)

    def _count_by(self, time: Field) -> DraftedMetric:
        state = _state_of(time)
        label = self._label("count", re.sub(r"(?:年月)?日[時付]?$", "", time.japanese))
        about = self._about("began", time=time.name)
        aliases = _nouns_for(state)
        wishes = (f"{'ended' if state == 'end' else state}_{self._things}",)
        return self._metric(wishes, about, label=label, aliases=aliases, agg="count", expr=time.sql, time=time)

    def _lapse(self, start: Field, end: Field, noun: str) -> DraftedMetric:
        unit = "hours" if start.has_clock and end.has_clock else "days"
        # Only DATE_DIFF is translated rightly for every warehouse, and BigQuery's own has no seconds.
        function = "DATETIME_DIFF" if self._syntax.sqlglot == "bigquery" else "DATE_DIFF"
        seconds = f"{function}(CAST(b AS DATETIME), CAST(a AS DATETIME), SECOND)"
        sql = f"{seconds} / 3600.0" if unit == "hours" else "DATE_DIFF(CAST(b AS DATE), CAST(a AS DATE), DAY)"
        expr = in_dialect(sql, self._syntax, a=time_sql(start, self._syntax), b=time_sql(end, self._syntax))
        about = self._about("lapse", unit=unit, start=start.name, end=end.name)
        wishes = (f"average_{unit}_{'until' if noun.endswith('ed') else 'to'}_{noun}",)
        aliases = () if noun.endswith("ed") else (f"{noun} time", f"time to {noun}")
        return self._metric(wishes, about, aliases=aliases, unit=unit, agg="average", expr=expr)

    def _outcomes(self, counted: set[str]) -> Iterator[DraftedMetric]:
        """A count and a rate for each flag and each telling status. Those `counted` by their own date get a rate."""
        mart, seen = self._mart, set()
        for column, state, condition, japanese in self._conditions():
            if state in seen:
                continue
            seen.add(state)
            is_noun = state.endswith((mart.noun, self._things)) or words.EVENT_TYPE.fullmatch(column.word)
            count = self._metric(
                (words.plural(state) if is_noun else f"{state}_{self._things}",),
                self._about("matching", condition=condition),
                label=self._label("count", japanese),
                aliases=_nouns_for(state),
                agg="sum",
                expr=f"CASE WHEN {condition} THEN 1 ELSE 0 END",
                column=None if column.values else column,
            )
            if column.role == "state":
                count.at, count.description = "max", count.description + self._about("at_the_end")
            if _noun_of(state) not in counted:
                yield count
            if column.role == "flag" or (column.values and words.STATUS.search(column.word)):
                yield self._rate(column, state, condition, japanese, None if _noun_of(state) in counted else count)

    def _shares(self) -> Iterator[DraftedMetric]:
        """A flag that is not known to be a trait or an outcome is a dimension, and has a rate too."""
        for column in self._mart.playing("category") if self._mart.shape == "events" else ():
            if column.is_yes_or_no and not words.TRAIT.search(column.word):
                yield self._rate(column, _FLAG_WORDS.sub("", column.word), column.is_true, _flag_name(column), None)

    def _conditions(self) -> Iterator[tuple[Field, str, str, str]]:
        """The column, the outcome in English, its SQL, and its Japanese name if it has one."""
        mart = self._mart
        for column in (*mart.playing("flag", "state"), *self._newness()):
            yield column, _FLAG_WORDS.sub("", column.word), column.is_true, _flag_name(column)
        for column in mart.playing("category") if mart.shape == "events" else ():
            for value in column.values:
                state = _state_in(value)
                if state in words.OUTCOMES or words.EVENT_TYPE.fullmatch(column.word):
                    spellings = [self._syntax.literal(each) for each in column.values if _state_in(each) == state]
                    test = f"IN ({', '.join(spellings)})" if spellings[1:] else f"= {spellings[0]}"
                    yield column, state, f"{column.sql} {test}", words.japanese_label(value, "")

    def _rate(
        self, flag: Field, state: str, condition: str, japanese: str, count: DraftedMetric | None
    ) -> DraftedMetric:
        noun = _noun_of(state)
        rate = self._metric(
            (f"{noun}_rate", f"{self._mart.noun}_{noun}_rate"),
            self._about("share", condition=condition),
            label=self._label("rate", japanese),
            unit="percent",
            column=None if flag.values else flag,
        )
        is_unknown_for_some = flag.is_yes_or_no and self._mart.rows and flag.filled != self._mart.rows
        among = f"{flag.sql} IS NOT NULL" if is_unknown_for_some else self._was_there_before()
        if state in ("won", "lost"):
            among = self._is_decided() or among
        if count and self._rows and not among:
            return replace(rate, inputs=(count, self._rows))
        rate.description += self._about("among", condition=among) if among else ""
        otherwise = f"WHEN {among} THEN 0" if among else "ELSE 0"
        return replace(rate, agg="average", expr=f"CASE WHEN {condition} THEN 1.0 {otherwise} END")

    def _is_decided(self) -> str:
        """A deal that is still open is neither won nor lost."""
        conditions = {state: condition for _, state, condition, _ in self._conditions()}
        both = " OR ".join(conditions[each] for each in ("won", "lost") if each in conditions)
        return conditions.get("closed") or both * ({"won", "lost"} <= conditions.keys())

    def _newness(self) -> list[Field]:
        """Of a table of members' periods, the flags that mark a member's first."""
        flags = [each for each in self._mart.playing("category") if each.is_yes_or_no and self._member]
        return [each for each in flags if re.search(r"(?:^|_)(?:new|first)(?:_|$)", each.word)]

    def _is_there(self) -> str:
        """Of a table of members' periods, SQL for a member's being active. Empty when every row's is."""
        states = [each.is_true for each in self._mart.playing("state") if "active" in each.word]
        closing = [each for each in self._mart.playing("balance") if balance_date(each) == "max"]
        paying = [f"{each.sql} > 0" for each in closing if words.RECURRING.search(each.word) and each.low == 0]
        return next(iter([*states, *paying]), "") if self._member else ""

    def _was_there_before(self) -> str:
        """Only a member who was there when the period began can churn in it."""
        opening = [each for each in self._mart.playing("balance") if self._member and balance_date(each) == "min"]
        if opening:
            return f"{opening[0].sql} > 0"
        return " AND ".join(filter(None, [self._is_there(), *(f"NOT {each.is_true}" for each in self._newness())]))

    def _distinct_counts(self) -> Iterator[DraftedMetric]:
        mart = self._mart
        is_snapshot = bool(mart.playing("balance", "state"))
        has_own_table = any(link.column is mart.header for link in mart.links)
        for column in mart.playing("key"):
            is_header = column is mart.header and not has_own_table
            if column is mart.key or not (is_header or _is_party(column)):
                continue
            things, about = words.plural(entity_word(column)), self._about("distinct", column=column.name)
            label = self._label("count", re.sub(r"(?i)(?:id|コード|番号|no)$", "", column.japanese))
            wishes = (things,) * is_header + (f"distinct_{things}", f"{things}_with_{self._things}")
            aliases = tuple(f"{each}{things}".replace("_", " ") for each in ("", "unique ", "active "))
            metric = self._metric(wishes, about, label=label, agg="count_distinct", expr=column.sql)
            metric.aliases = () if is_header else aliases
            if is_snapshot:
                metric.wishes, metric.at = (f"active_{things}", f"active_{mart.noun}_{things}"), "max"
                if there := self._is_there():
                    metric.expr = f"CASE WHEN {there} THEN {column.sql} END"
                    metric.description = self._about("distinct", column=f"{column.name} ({there})")
                metric.description += self._about("at_the_end")
            if not (column is self._member and any(each.word == "is_active" for each in mart.playing("state"))):
                yield metric


def _is_party(key: Field) -> bool:
    return bool(words.PEOPLE.search(entity_word(key)) or words.LONG_LIVED.search(entity_word(key)))


def _state_of(time: Field) -> str:
    """`resolved` for `resolved_at`."""
    return re.sub(r"^date_|_(?:at|on|date|time|ts|timestamp|dt)$", "", time.word)


def _state_in(value: str) -> str:
    """`won` for `Closed Won`."""
    return words.english(value).removeprefix("closed_")


def _flag_name(flag: Field) -> str:
    """In Japanese, if it has one."""
    return re.sub(r"(?:フラグ|有無|済み?)+$", "", flag.japanese)


def _noun_of(state: str) -> str:
    """`sla_breach` for `sla_breached`."""
    head, gap, last = state.rpartition("_")
    return words.OUTCOMES.get(state) or head + gap + words.OUTCOMES.get(last, re.sub(r"ated$", "ation", last))


def _nouns_for(state: str) -> tuple[str, ...]:
    """People ask for the cancellations as often as for the cancelled orders."""
    return (
        (words.plural(words.OUTCOMES[state]).replace("_", " "),)
        if state in words.OUTCOMES and "churn" not in state
        else ()
    )


def _without_unit(word: str) -> str:
    """`first response time` for `first_response_minutes`."""
    bare = re.sub(r"(?:_in)?_(?:ms|secs?|seconds|mins?|minutes|hours|days)$", "", word)
    return (bare if bare == word or "time" in bare else f"{bare}_time").replace("_", " ")
