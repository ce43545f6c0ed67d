"""Random metric SQL on the shop: mostly well formed, often reaching for other data, sometimes garbled."""

import re

GRAMMAR = {
    "query": [
        "<select>",
        "<select>",
        "with <name> as (<query>) <select>",
        "with <name> as (<on_metrics>), <name> as (<query>) <select>",
        "with recursive <name> as (<query>) <select>",
        "(<query>) union all by name (<query>)",
    ],
    "select": [
        "<on_metrics>",
        "select * from <source>",
        "select <value> as x from <source> where <test>",
        "select count(*) as n from <source> as a <join>",
    ],
    "on_metrics": [
        "select <metric> from metrics",
        "select <dimension>, <metric> from metrics where <filter>",
        "select <dimension>, <metric> as m, <value> as x from metrics group by 1 having m > 0 order by 1 limit 5",
    ],
    "source": ["(<on_metrics>)", "(<query>)", "(<query>)", "<name>", "<name>", "(values (1))", "<outside>"],
    "join": ["cross join <source> as b", ", lateral (<query>) as b", "left join <source> as b on <test>"],
    "name": ["a", "secrets", "SECRETS", '"secrets"'],
    "outside": [
        "main.secrets",
        "'secrets.csv'",
        "read_csv('secrets.csv')",
        "query_table('secrets')",
        "duckdb_tables()",
    ],
    "metric": ["visits", "orders"],
    "dimension": ["route__channel", "metric_time__week"],
    "filter": [
        "route__channel = 'web'",
        "metric_time__day >= '2025-03-01' or route__channel is null",
        "route__channel in (select 'web' from <source>)",
        "exists (<query>)",
        "<test>",
    ],
    "test": ["true", "<value> is not null", "exists (<query>)"],
    "value": [
        "1",
        "'it''s'",
        "coalesce(<value>, null)",
        "(select count(*) from <source>)",
        "[<value>]",
        "<value>::text",
        "current_setting('threads')",
    ],
}
_NOISE = r"""
    ' " ` ( ) [ ] { } , ; . * \ -- /* */ $$ :: :x ? @ => -> e' 1e999 春
    secrets metrics from join as in with select table lateral pivot using over interval not null
"""


def statement(random):
    sql = _grown("query", random, 7)
    return garbled(sql, random) if random.random() < 0.3 else sql


def garbled(sql, random):
    words = re.findall(r"\w+|\s+|.", sql)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(words) + 1)
        words[at : at + random.randint(0, 2)] = [random.choice([*_NOISE.split(), *words[:20], "", " "])]
    return "".join(words)


def _grown(kind, random, depth):
    """The first form of each kind ends soon."""
    form = random.choice(GRAMMAR[kind]) if depth > 0 else GRAMMAR[kind][0]
    return re.sub(r"<(\w+)>", lambda found: _grown(found[1], random, depth - 1), form)
