"""What the words in a table's or a column's name suggest. Every pattern is for English in snake_case."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files

from kpi.language import language_of
from kpi.text import words as text


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|_)(?:{'|'.join(words.split())})(?=_|$)")


def _ending(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|_)(?:{'|'.join(words.split())})$")


# Tables
_LAYER = re.compile(
    r"^(?:(?:fct|facts?|dim|mart|rpt|report|agg|obt|stg|int|tbl|mst|trn|[fdmt])_+)+|_(?:fct|facts?|dim)$"
)
FACT_TABLE = re.compile(r"(?:fct|facts?|f|trn)_|.*_(?:fct|facts?)$")
LOOKUP_TABLE = re.compile(r"(?:dim|d|mst|m)_|.*_(?:dim|master)$")
CALENDAR = _any_of("day days date dates calendar spine time")
PERIODIC = _any_of(
    "daily weekly monthly quarterly by_day by_week by_month stats performance summary snapshots? month_end"
)
SNAPSHOT = _any_of("snapshots? balances? headcount inventory stock month_end")
PLAN = _any_of("budgets? budgeted targets? goals? quotas? plan planned")
SALE = _ending("order sales? purchase invoice payment booking reservation transaction charge receipt trip ride rental")
SALE_LINE = _ending("item line detail")
PEOPLE = _ending(
    "customer user member employee patient person people contact lead driver rider student guest buyer seller host "
    "visitor subscriber client requester player learner"
)
# What lasts, and gathers totals over its life.
LONG_LIVED = _ending("account company organi[sz]ation workspace merchant vendor subscription membership contract")
MASS_NOUN = _ending("sales revenue spend data usage traffic history feedback")

# Keys and categories
KEY = _ending("id key sk pk fk uuid guid")
CODE = _ending("code no num number type status tier level version rank zone class priority")
STATUS = _ending("status state outcome result stage (?:status|stage)_name")
EVENT_TYPE = re.compile(r"(?:event|action|activity)(?:_name|_type)?")
KPI_NAME = re.compile(r"(?:metric|kpi|measure)(?:_name)?")
SCENARIO = _ending("scenario version revision")
POSTAL = _ending("zip zip_?code postal_code post_?code")
FREE_TEXT = _ending(
    "description comments? notes? message body text url json payload hash token user_agent subject memo"
)
PERSONAL = re.compile(
    r"(?:^|_)(?:e_?mail|(?:tele)?phone|tel|mobile_number|ssn|passport|dob|birth_?(?:date|day)|date_of_birth|address\d?"
    r"|street|ip|ip_addr|card_number|iban|password|(?:first|last|full|middle|given|family|sur|user|customer|employee"
    r"|patient|member|contact|buyer|guest|requester|recipient|billing|student|driver|rider|passenger)_?name)"
    r"(?:_(?:address|number|no|line_?\d|\d))?$"
)

# Dates
TIME = _any_of("date day at time ts timestamp month week ymd ym yyyymm yyyymmdd period")
CALENDAR_PART = re.compile(
    r"(?:^|_)(?:year|yr|quarter|qtr|month|week|wk|day|hour|weekday|dow|doy|date|weekend|holiday)"
    r"(?:_(?:name|number|num|no|of_(?:the_)?(?:day|week|month|year)))?$"
)
HOUSEKEEPING = _any_of("updated modified loaded synced inserted ingested extracted etl dbt fivetran airbyte deleted")
NOT_THE_EVENT = _any_of(
    "valid expires expiry due first last latest recent next end ended birth cohort signup closed resolved solved "
    "cancell?ed churned"
)
_JOINED = "signup signed_up joined registered since hired enrolled onboarded founded"
THE_EVENT = _any_of("date day month week created occurred event started start opened placed")
FIRST_SEEN = _any_of(f"{_JOINED} first registration created acquired started start")
LAST_SEEN = _any_of("last latest recent")
JOINED = _any_of(_JOINED)
"""Only what lasts has such a date, whatever its table is called."""
ENDED = _any_of("cancell?ed churned ended terminated")

# Numbers
NOT_A_QUANTITY = _any_of("lat latitude lon lng longitude index idx seq sequence epoch unix timestamp ts")
COUNTED = _any_of("count total quantity amount num km kg miles weight volume distance")
AVERAGED = _any_of(
    "rate ratio pct percent percentage share avg average mean median min max per price score rating csat nps stars "
    "satisfaction age temp temperature speed position probability apr yield frequency ctr cvr cpc "
    "cpm cpa roas aov unit_cost concentration density humidity pressure voltage bmi ph"
)
DURATION = _any_of("duration delay latency tenure time ms secs? seconds mins? minutes hours hrs days months years")
TIME_SPENT = _any_of("total worked billable billed logged watch watched played listened spent")
LIFETIME = _any_of("lifetime ltv clv cumulative running to_date ytd mtd")
BALANCE = _any_of(
    "mrr arr balance stock inventory on_hand headcount seats outstanding backlog active open subscribers followers "
    "dau wau mau"
)
RECURRING = _any_of("mrr arr")
OPENING = _any_of("beginning opening starting previous prior prev")
FLOW = _any_of(
    "new churn churned expansion contraction reactivation upgrade downgrade change delta movement added removed lost "
    "in out sold received revenue sales spend cost billed paid invoiced clicks impressions conversions orders"
)
DISTINCT_COUNT = re.compile(r"(?:^|_)(?:unique|distinct|reach)(?:_|$)|^(?:users|visitors)$")
MONEY = _any_of("amount total subtotal revenue sales price cost spend fee tax discount profit gmv mrr arr value")
CURRENCY = _ending("usd eur gbp jpy cad aud yen")
SUBUNITS = {"cents": "100.0", "micros": "1000000.0"}

# Flags
TRAIT = _any_of(
    "new first returning repeat mobile member guest logged test internal premium vip gift organic verified featured "
    "branded"
)
OUTCOMES = {
    "cancelled": "cancellation",
    "canceled": "cancellation",
    "refunded": "refund",
    "returned": "return",
    "converted": "conversion",
    "churned": "churn",
    "churn": "churn",
    "bounced": "bounce",
    "bounce": "bounce",
    "escalated": "escalation",
    "reopened": "reopen",
    "resolved": "resolution",
    "solved": "resolution",
    "completed": "completion",
    "failed": "failure",
    "declined": "decline",
    "rejected": "rejection",
    "approved": "approval",
    "disputed": "dispute",
    "breached": "breach",
    "abandoned": "abandonment",
    "opened": "open",
    "clicked": "click",
    "passed": "pass",
    "defaulted": "default",
    "closed": "close",
    "won": "win",
    "lost": "loss",
    "no_show": "no_show",
}
"""What can become of a row, with the noun that names its rate."""
OUTCOME = _any_of(" ".join([*OUTCOMES, r"\w{3,}ed late on_time fraud success error breach met"]))

_ABBREVIATIONS = {
    "acct": "account",
    "amt": "amount",
    "bal": "balance",
    "cd": "code",
    "cnt": "count",
    "cust": "customer",
    "desc": "description",
    "dt": "date",
    "flg": "flag",
    "ind": "flag",
    "kbn": "type",
    "nbr": "number",
    "qty": "quantity",
    "rev": "revenue",
    "txn": "transaction",
}
_FILLER = _any_of("total sum num number of count n nb amount usd eur gbp jpy cad aud yen cents micros")
_ACRONYMS = _any_of(
    "mrr arr$ gb gmv apr ctr cvr cpc cpm cpa roas sla crm csat nps dau wau mau cogs usd eur gbp jpy id sku api"
)
_SHORT_LABEL = re.compile(r"([^\s。、，,.（(:：]{1,12})(?:[。（(:：].*)?", re.DOTALL)


def snake(name: str) -> str:
    """`OrderTotal` and `Order total` as `order_total`. Letters outside ASCII stay."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", unicodedata.normalize("NFKC", name))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def japanese_label(name: str, description: str) -> str:
    """The name if it is Japanese, or else a Japanese description that begins with a short noun: `売上金額（税込）`."""
    if language_of(name) == "ja":
        return name
    short = _SHORT_LABEL.fullmatch(description.strip())
    return short[1] if short and language_of(short[1]) == "ja" else ""


def english(name: str, description: str = "") -> str:
    """A name in English snake_case, with abbreviations spelt out, as far as the glossary goes.

    A name in romaji, such as `uriage`, is read through its Japanese description.
    """
    word = "_".join(_ABBREVIATIONS.get(part, part) for part in snake(name).split("_"))
    if not word.isascii():
        return _translated(word)
    meant = _translated(japanese_label(name, description))
    if not re.search("[a-z]", meant) or (KEY.search(word) and not KEY.search(meant)):
        return word
    known = {singular(part) for each in _glossary().values() for part in each.split("_")}
    is_english = any(singular(part) in known - {"code", "date", "flag", "no", "type"} for part in word.split("_"))
    return word if is_english else meant


def _translated(name: str) -> str:
    glossary = _glossary()
    known = "|".join(sorted(glossary, key=len, reverse=True))
    spaced = re.sub(known, lambda found: f"_{glossary[found[0]]}_", snake(name))
    return snake(re.sub(r"[^\x00-\x7f]+", lambda rest: f"_{rest[0]}_", re.sub(r"_[ぁ-ゟ]+(?=_|$)", "_", spaced)))


@cache
def _glossary() -> dict[str, str]:
    return tomllib.loads((files(__package__) / "japanese.toml").read_text(encoding="utf-8"))


def subject_of(table: str, description: str = "") -> str:
    """`fct_order_items` holds `order_items`."""
    # A package names its models after their source, as in `salesforce__opportunities`.
    word = english(re.sub(r"^(?!(?:fct|dim|int|stg)_)[a-z]+__(?=[a-z])", "", table))
    word = english(_LAYER.sub("", word) or word, description)
    return _LAYER.sub("", word) or word


def stem(word: str) -> str:
    """What a number is of: `order` for `total_order_amount_usd` and for `num_orders`."""
    return singular(_FILLER.sub("", word).strip("_"))


def is_plan(word: str) -> bool:
    """`plan_changes` is about subscription plans, and `sales_plan` and `budget_lines` are about budgets."""
    return any(found[0].strip("_") != "plan" or found.end() == len(word) for found in PLAN.finditer(word))


def singular(noun: str) -> str:
    """`order_item` for `order_items`."""
    head, gap, last = noun.rpartition("_")
    return head + gap + text.singular(last)


def plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def label(name: str) -> str:
    """`new_mrr` as `New MRR`."""
    spelt = _ACRONYMS.sub(lambda found: found[0].upper(), snake(name)).replace("_", " ")
    return spelt[:1].upper() + spelt[1:]
