"""What the guard accepts and refuses, in the SQL of each warehouse."""

import pytest
from sqlglot import exp

from kpi.errors import InputError
from kpi.metrics.guard import RawTableError, checked_condition, checked_query
from kpi.metrics.guard.parsing import MAX_CHARACTERS, MAX_NESTING, parse_one, write
from kpi.warehouse.dialects import DIALECTS

each_dialect = pytest.mark.parametrize("dialect", sorted({each.sqlglot for each in DIALECTS.values()}))

ACCEPTED = [
    "select visits from metrics",
    "SELECT visits FROM Metrics;",
    "-- weekly\nselect visits from metrics; -- done",
    "/* drop table orders; */ select visits from metrics",
    "with a as (select visits from metrics), b as (select * from a) select * from b",
    "with orders as (select visits from metrics) select * from orders",
    "(select visits from metrics) union all (select orders from metrics)",
    "select day, visits - lag(visits) over (order by day) from (select day, visits from metrics) as t",
    "select visits from metrics where channel = 'x; drop table orders' or channel like '%read_csv(%'",
    "select case when visits > 0 then round(1.0 * orders / nullif(visits, 0), 2) end from metrics",
    "select coalesce(lower(channel), 'none'), visits from metrics where day between '2025-01-01' and '2025-01-31'",
    "select visits from metrics where channel in (select channel from (select channel, orders from metrics) as t)",
]
STATEMENTS = [
    "",
    ";",
    "-- nothing",
    "drop table orders",
    "delete from orders",
    "update orders set amount = 0",
    "insert into orders select visits from metrics",
    "create table copied as select visits from metrics",
    "alter table orders rename to gone",
    "truncate table orders",
    "merge into orders using metrics on true when matched then delete",
    "grant select on orders to public",
    "select visits from metrics; drop table orders",
    "select visits from metrics; select orders from metrics",
    "copy (select visits from metrics) to 'out.csv'",
    "attach 'other.duckdb' as other",
    "pragma database_list",
    "set memory_limit = '1MB'",
    "use other",
    "call refresh()",
    "begin",
    "describe orders",
    "show tables",
    "explain select visits from metrics",
    "execute immediate 'select 1'",
    "select visits into copied from metrics",
    "select visits from metrics for update",
    "export data options (uri = 'out/*.csv', format = 'CSV') as select visits from metrics",
    "with gone as (delete from orders returning *) select * from gone",
    "with a as (select visits from metrics) insert into orders select * from a",
]
SOURCES = [
    "orders",
    "main.metrics",
    "information_schema.tables",
    "'regions.csv'",
    '"regions.csv"',
    "`shop.main.orders`",
    "read_csv('regions.csv')",
    "external_query('connection', 'select 1')",
    "query_table('orders')",
    "table(result_scan(1))",
    "lateral (select * from orders)",
    "(orders)",
]
SOURCE_PLACES = [
    "select * from {}",
    "select * from (select * from {}) as t",
    "with a as (select * from {}) select visits from metrics",
    "with a as (select visits from metrics) select * from a join {} on true",
    "with a as (select visits from metrics) select * from a, {}",
    "select visits from metrics where channel in (select channel from {})",
    "select visits from metrics where exists (select 1 from {})",
    "select visits, (select count(*) from {}) from metrics",
    "select visits from metrics order by (select 1 from {})",
    "select visits from metrics union all select 1 from {}",
]
FUNCTIONS = [
    "getenv('HOME')",
    "current_setting('data_directory')",
    "read_text('profiles.yml')",
    "pg_read_file('profiles.yml')",
    "pg_sleep(1)",
    "query_to_xml('select * from orders', true, true, '')",
    "set_config('a', 'b', false)",
    "nextval('ids')",
    "session_user()",
    "current_user",
    "current_database()",
    "version()",
    "getvariable('a')",
    "file('profiles.yml')",
    "reflect('a', 'b')",
    "secret('a', 'b')",
    "our_dataset.our_function(1)",
]


def accepts(sql, dialect):
    try:
        checked_query(sql, dialect)
    except InputError:
        return False
    return True


@each_dialect
def test_reading_metrics_is_accepted(dialect):
    assert [sql for sql in ACCEPTED if not accepts(sql, dialect)] == []


@each_dialect
def test_other_statements_are_refused(dialect):
    assert [sql for sql in STATEMENTS if accepts(sql, dialect)] == []


@each_dialect
def test_other_sources_are_refused_wherever_they_stand(dialect):
    for place in SOURCE_PLACES:
        assert accepts(place.format("(select 1) as one"), dialect), place
        assert [source for source in SOURCES if accepts(place.format(source), dialect)] == [], place


@each_dialect
def test_functions_that_look_outside_are_refused(dialect):
    for place in ("select {}", "with a as (select visits from metrics) select * from a where lower({}) = 'x'"):
        assert accepts(place.format("abs(1)"), dialect)
        assert [call for call in FUNCTIONS if accepts(place.format(call), dialect)] == [], place


@each_dialect
@pytest.mark.parametrize(
    "sql",
    [
        "with orders as (select * from orders) select * from orders",
        "with a as (select * from orders), orders as (select 1) select * from a",
        "select * from (with orders as (select 1) select * from orders) as t, orders",
        "(with orders as (select 1) select * from orders) union all select * from orders",
        "with orders as (select 1) select * from main.orders",
    ],
)
def test_a_with_that_is_out_of_scope_does_not_excuse_a_table(sql, dialect):
    with pytest.raises(RawTableError, match="orders"):
        checked_query(sql, dialect)


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("duckdb", "from orders"),
        ("duckdb", "summarize orders"),
        ("duckdb", "select * from (describe orders)"),
        ("duckdb", "pivot orders on channel using sum(amount)"),
        ("duckdb", "select 'HOME'.getenv()"),
        ("duckdb", "select list_transform(['HOME'], x -> getenv(x))"),
        ("postgres", "select * from (table orders) as t"),
        ("postgres", "select 'orders'::regclass"),
        ("postgres", "select null::orders"),
        ("postgres", "select cast(null as orders[])"),
        ("bigquery", "select @@project_id"),
        ("bigquery", "select * from ml.predict(model m, table orders)"),
        ("bigquery", "select * from `main.orders_*`"),
        ("snowflake", "select * from @stage"),
        ("snowflake", "select * from identifier('orders')"),
        ("snowflake", "select system$cancel_all_queries(1)"),
        ("databricks", "select * from csv.`regions.csv`"),
        ("clickhouse", "select 1 in orders"),
        ("clickhouse", "select 1 in (orders)"),
        ("clickhouse", "select visits from metrics settings readonly = 0"),
        ("trino", "select * from table(system.query(query => 'select 1'))"),
        ("redshift", "unload ('select 1') to 'out'"),
    ],
)
def test_a_dialects_own_ways_to_other_data_are_refused(dialect, sql):
    assert not accepts(sql, dialect)


@each_dialect
@pytest.mark.parametrize("value", ["it's", "\\", "\\' or 1 = 1 --", "a\nb", "{{ x }}", "$$", ":other", "春"])
def test_a_parameter_stays_one_value(dialect, value):
    tree = checked_query("select visits from metrics where channel = :channel", dialect, {"channel": value})
    assert [each.name for each in parse_one(write(tree, dialect), dialect).find_all(exp.Literal)] == [value]


@pytest.mark.parametrize("adapter", DIALECTS)
@pytest.mark.parametrize("value", ["it's", "\\", "\\' or 1 = 1 --", "a\r\nb", "春"])
def test_a_segments_value_stays_one_value(adapter, value):
    syntax = DIALECTS[adapter]
    assert parse_one(syntax.literal(value), syntax.sqlglot) == exp.Literal.string(value)


@each_dialect
def test_a_filter_is_one_condition(dialect):
    assert write(checked_condition("WHERE channel = 'web'", dialect), dialect) == "channel = 'web'"
    for where in (
        "true; drop table orders",
        "true) or (true",
        "true union select * from orders",
        "channel in (select channel from orders)",
        "channel in (select 'web')",
        "channel = getenv('HOME')",
        "{{ Dimension('route__channel') }} = 'web'",
        "'web'",
    ):
        with pytest.raises(InputError):
            checked_condition(where, dialect)


def test_the_stated_limits_are_the_real_ones():
    assert accepts("select 1".ljust(MAX_CHARACTERS), "duckdb")
    assert accepts(f"select {'abs(' * MAX_NESTING}1{')' * MAX_NESTING}", "duckdb")
    assert accepts(f"select visits from metrics where tier in ({', '.join(map(str, range(8000)))})", "duckdb")
    with pytest.raises(InputError, match="50,000 characters"):
        checked_query("select 1".ljust(MAX_CHARACTERS + 1), "duckdb")
    with pytest.raises(InputError, match="24 deep"):
        checked_query(f"select {'(' * (MAX_NESTING + 1)}1{')' * (MAX_NESTING + 1)}", "duckdb")


@pytest.mark.parametrize(
    "sql",
    [
        f"select {'not ' * 5000}true",
        f"select {'case when true then ' * 1000}1{' end' * 1000}",
        f"select {'- ' * 5000}1",
        "select '\0'",
        "select '\udcff'",
        "select 'open",
    ],
    ids=lambda sql: ascii(sql[:20]),
)
def test_what_can_not_be_read_is_refused(sql):
    assert not accepts(sql, "duckdb")


@pytest.mark.parametrize("dialect", ["duckdb", "postgres", "bigquery"])
def test_what_would_take_the_parser_hours_is_refused(dialect):
    with pytest.raises(InputError, match="too involved"):
        checked_query(f"select {'struct(' * MAX_NESTING}1{')' * MAX_NESTING}", dialect)
