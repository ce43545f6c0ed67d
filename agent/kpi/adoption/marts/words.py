"""What the words in a table's or a column's name suggest."""

import re
import unicodedata

_LAYER = re.compile(r"^(?:(?:fct|facts?|dim|mart|rpt|report|agg|obt|stg|int|tbl|f|d)_+)+|_(?:fct|facts?|dim)$")


def _any_of(words: str, japanese: str = "") -> re.Pattern[str]:
    """Matches a whole word of a snake_case name. Japanese has no separators, so those match anywhere."""
    return re.compile("|".join([rf"(?:^|_)(?:{'|'.join(words.split())})(?:_|$)", *japanese.split()]))


KEY = re.compile(r"(?:^|_)(?:id|key|sk|pk|fk|uuid|guid)$|(?<=[^\x00-\x7f])id$")
CODE = re.compile(
    r"(?:^|_)(?:code|cd|no|num|number|type|status|tier|level|version|hour|rank|zone|class)$|番号|コード|区分"
)
NOT_A_QUANTITY = _any_of(
    "lat latitude lon lng longitude index idx seq sequence epoch unix timestamp ts date time year yr month quarter "
    "week day dow doy weekday minute second zip zipcode",
    "緯度 経度 ^[年月日週]$ 曜日",
)
QUANTITY = _any_of("count cnt total qty quantity amount per ms seconds minutes hours days")
CALENDAR_PART = re.compile(r"(?:^|_)(?:year|quarter|month|week|day|weekday|dow|date|weekend|holiday)(?:_name)?$|曜日")
TIME = _any_of("date day dt at time ts timestamp month week ymd", "日$ 日付 日時")
NOT_THE_EVENT = _any_of(
    "updated modified loaded synced inserted ingested extracted etl dbt fivetran airbyte deleted valid expires expiry "
    "due first last latest next end ended birth",
    "更新",
)
THE_EVENT = _any_of("date day created occurred event started start", "日付")
AVERAGED = _any_of(
    "rate ratio pct percent percentage share avg average mean median min max per price score rating delay duration "
    "latency age temp temperature speed position balance stock inventory hand cumulative lifetime mrr arr ctr cvr cpc",
    "率 平均 単価 残高 在庫 年齢",
)
VAGUE = re.compile(r"amount|total|value|quantity|qty|count|cnt|sum|n")
# Other flags are outcomes. As dimensions they would explain a rise in cancellations by the cancelled rows.
TRAIT = _any_of(
    "new first returning repeat mobile member guest logged test internal premium vip gift organic", "新規 会員"
)
PERSONAL = re.compile(
    r"(?:^|_)(?:e_?mail|(?:tele)?phone|mobile_number|ssn|passport|dob|birth_?(?:date|day)|date_of_birth|address\d?|street"
    r"|ip|ip_addr|(?:first|last|full|middle|given|family|sur|user|customer|employee|patient|member|contact)_?name"
    r"|card_number|iban|password)(?:_(?:address|number|line_?\d|\d))?$|氏名|メールアドレス|電話|住所|生年月日"
)
PEOPLE = _any_of("customer user member employee patient person people contact lead driver student guest", "顧客 会員")
FREE_TEXT = _any_of("description comment comments note notes message body text url json payload hash token agent")
CALENDAR = _any_of("day days date dates calendar spine")


def snake(name: str) -> str:
    """`OrderTotal` and `Order total` as `order_total`. Letters outside ASCII stay."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", unicodedata.normalize("NFKC", name))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def subject_of(table: str) -> str:
    """`fct_order_items` holds `order_items`."""
    return _LAYER.sub("", snake(table)) or snake(table)


def singular(noun: str) -> str:
    return re.sub(r"(?:(?<=ss)|(?<=[sc]h)|(?<=x)|(?<=tus))es$|(?<=[^sui])s$", "", re.sub(r"(?<=..)ies$", "y", noun))


def plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def label(name: str) -> str:
    return snake(name).replace("_", " ").capitalize()
