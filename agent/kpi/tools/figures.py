"""The numbers that a text states, and whether each is a fair way to write a recorded value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

MARK = " [unverified]"

# Full-width forms are folded one for one, so that offsets into the folded text hold for the original.
_FOLDED = str.maketrans("０１２３４５６７８９．％＋－−＝／（）￥＄", "0123456789.%+--=/()¥$")
MONTH = r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"  # noqa: E501
DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?(?![\d%]|[.,]\d)"
_DAYS = rf"{DAY}(?: ?(?:[-–—]|to|and) ?{DAY})?"
YEAR = r"(?:19|20)\d\d"
_PARTS = (
    "hypothes[ie]s|segments?|steps?|quer(?:y|ies)|slides?|drivers?|reasons?|things?|checks?|tests?|factors?|findings?"
    "|explanations?|metrics?|dimensions?|channels?|devices?|regions?|categories|cohorts?|caveats?"
)
# Words before the number of a part of the answer.
_LABELS = (
    r"(?i:\b(?:top|step|hypothesis|slide|page|table|chart|exhibit|finding|section|appendix|note|option))"
    r"|\bFig(?:ure|\.)|上位|仮説|所見|論点|別紙|[表図注案]"
)
_NOT_FIGURES = re.compile(
    "|".join(
        (
            r"(?s:```(?:sql|ya?ml|diff)\n.*?```)",
            r"https?://[^\s)>\]]+",
            rf"{YEAR}[-/.]\d\d?[-/.]\d\d?(?:[T ]\d\d:\d\d[\d:.+Z]*|\.\.(?:{YEAR}-)?(?:\d\d-)?\d\d(?!\d))?",
            rf"{YEAR}[-/](?:0[1-9]|1[0-2])(?!\d)|\d\d?:\d\d(?::\d\d)?",
            rf"{MONTH} (?:{YEAR}|{_DAYS}(?:,? {YEAR})?)|{_DAYS} (?:of )?{MONTH}(?:,? {YEAR})?",
            rf"{YEAR}[-–]{YEAR}(?![-\d])|{YEAR}年|\d\d?月(?:\d\d?(?:日?(?:[〜~～-]|から)\d\d?)?日)?|\d\d?時(?!間)(?:\d\d?分)?",
            rf"(?i:in|of|since|from|to|and|than|during|for|year|Q[1-4]|H[12]) {YEAR}(?![\d%]|[-/.,]\d| ?(?!to |and |was |is )[a-z]+s\b)",  # noqa: E501
            rf"(?:1[0-2]|0?[1-9])/{DAY}(?:/{YEAR})?(?! ?[=≈])",
            # A name such as e3 or ios_17. Japanese puts a figure right after a word, as in CVR3.1%.
            r"(?:\b(?!JPY|USD|EUR|GBP|x\d)[A-Za-z_]+|#)\d(?:[\w-]|\.\d)*+(?![%万億円件倍]|,\d{3})",
            r"0[1-9]-[0-3]\d(?![\d.%])|\d\d? ?[ap]m\b",
            r"(?i:week|month|day|quarter)[ -]\d\d?(?![\d%]|[.,]\d)|"
            r"(?:24 hours|\d{2,3}[ -]days?)\b|\d{2,3}日間",
            r"\d\d? of (?=(?:the )?\d\d? (?:days|weeks|metrics))",
            r"\d+(?:\.\d+){2,}|\d+(?:st|nd|rd|th)\b",
            r"(?m:^[ #>*]*\d\d?[.)] )|\(\d\)|第\d+",
            # A span of time or a count of the answer's own parts says how we looked, not what we saw.
            rf"{DAY}[ -]?(?:(?:fewer |more |extra )?(?:days?|weeks?|months?|years?)\b|日|週|[かヶカ]月|年)",
            rf"(?:{_LABELS}) ?(?:10|\d)(?![\d%万億円件倍]|[.,]\d)",
            r"(?m:^#+ \d(?:\.\d)+ (?=[^a-z%万億円件倍ポ]|(?![mbt]\w*illion|thousand|p[pte]|po|times)[a-z]))",
            rf"\d\d? ?(?:(?:other |rival |main |largest )?(?:{_PARTS})\b|つ|枚|個の|種類|項目|位|番目|地域|チャネル)",
            # The constants of statistics.
            r"(?:80|9[059])% ?(?i:(?:prediction |credible )?interval|range|band|confidence|ci\b|power|of ordinary"
            r"|の?(?:予測|信頼)?区間|信頼)",
            r"(?:\bp(?:-value)?|p値|alpha|α) ?(?:[<>≤≥]|below|above|under) ?0?\.(?:1|05|01|001)0?(?!\d)",
            r"(?:alpha|α) ?= ?0?\.0[15]",
            r"(?:10|[15])% (?:significance )?level|有意水準 ?(?:10|[15])%",
            r"(?:1\.96|1\.645|2\.576)(?![\d%]| ?(?:pp|times|倍|ポイント))",
            r"(?:(?:exceeds?|above|over|more than|up to) 100%|100%を超)",
        )
    ).join((r"(?!(?<=[\d.,])\d)(?:", ")")),
    re.ASCII,
)
_SCALES = {
    "千": 1e3,
    "万": 1e4,
    "百万": 1e6,
    "千万": 1e7,
    "億": 1e8,
    "兆": 1e12,
    "k": 1e3,
    "K": 1e3,
    "M": 1e6,
    "B": 1e9,
}
_SCALES |= {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12, "bn": 1e9}
_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_SCALE = r"百万|千万|[千万億兆]|(?:[kKMB]|bn| ?(?:thousand|[mb]illion|trillion))\b"
_PART = re.compile(rf"({_NUMBER})({_SCALE})?", re.ASCII)
_FIGURE = re.compile(
    rf"(?P<hedge>(?:\b(?i:about|around|roughly|nearly|almost|approximately|some) |約|およそ|ほぼ|[~≈] ?))?"
    rf"(?P<figure>(?P<sign>(?<![\w%)])[-+▲])?[¥$€£]?"
    rf"(?P<size>(?:(?:{_NUMBER})(?:千万|[千万億兆])(?=\d))*(?:{_NUMBER})(?:e[-+]?\d\d?\b)?(?:{_SCALE})?)"
    r"(?:(?P<points> ?(?:pp|pts?|(?:percentage[ -])?points?)\b|%?ポイント|%pt)"
    r"|(?P<percent> ?%| ?per ?cent\b|パーセント)"
    r"|(?P<tenths>割)|円|倍)?)"
    # The first of a range shares the unit of the second.
    rf"(?:(?<=\d)(?=(?P<ranged>(?:[-–〜～]| to |から)(?:{_NUMBER}) ?(?:%|pp\b|pts?\b|ポイント))))?",
    re.ASCII,
)

_HEADER_UNIT = re.compile(rf"\((?:in )?[¥$€£]? ?(%|pp|pts?|ポイント|{'|'.join(_SCALES)})s?[円件人]?\)")

_ONES = "one two three four five six seven eight nine ten"
_TEENS = "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = dict(zip(f"{_ONES} {_TEENS} {_TENS}".split(), [*range(1, 20), *range(20, 100, 10)], strict=True))
_WORD = "|".join(_WORDS)
_SPELT = re.compile(
    rf"(?i)\b(?:{_WORD})(?:-(?:{_WORD}))?(?= (?:thousand|[mb]illion|per ?cent|percentage points?)\b)",
    re.ASCII,
)
_KANJI = re.compile(r"(?<![十百])[一二三四五六七八九](?=[千万億割])")

Kind = Literal["plain", "percent", "points"]


@dataclass(frozen=True)
class Numeral:
    """A number as written. A percentage's `value` is a share, and `slack` is how far rounding may have moved it."""

    value: float
    kind: Kind = "plain"
    slack: float = 0.0
    signed: bool = False
    text: str = ""
    start: int = 0
    end: int = 0
    may_be_percent: bool = True
    """Whether, as a recorded plain number, it may be a share that was already multiplied by 100."""

    @property
    def is_money(self) -> bool:
        return any(sign in self.text for sign in "¥￥$€£円")

    def rounds(self, recorded: "Numeral") -> bool:
        """Whether this is a fair way to write `recorded`. Without a sign it stands for a size, as in `fell 4%`."""
        if self.signed and (recorded.signed or recorded.value < 0) and self.value * recorded.value < 0:
            return False
        if self.kind != recorded.kind and "plain" not in (self.kind, recorded.kind):
            return False
        sizes = [abs(recorded.value)]
        if self.kind != "plain" and recorded.kind == "plain" and recorded.may_be_percent and sizes[0] % 1:
            sizes.append(sizes[0] / 100)
        return any(abs(abs(self.value) - size) <= self.slack * (1 + 1e-9) for size in sizes)


def figures_in(text: str) -> Iterator[Numeral]:
    """Every figure in the text, leaving out dates, names, list numbers and the like.

    >>> [figure.value for figure in figures_in("On March 9, 1.2万 visits gave 3% [e2].")]
    [12000.0, 0.03]
    """
    for match in _FIGURE.finditer(_NOT_FIGURES.sub(lambda skipped: " " * len(skipped[0]), fold(text))):
        size, step = _size(match["size"], hedged=bool(match["hedge"]))
        is_share = match["percent"] or match["tenths"] or match["ranged"]
        is_points = match["points"] or (match["ranged"] and not match["ranged"].endswith("%"))
        kind: Kind = "points" if is_points else "percent" if is_share else "plain"
        scale = 1 if kind == "plain" else 10 if match["tenths"] else 100
        value = (-size if match["sign"] in ("-", "▲") else size) / scale
        start, end = match.span("figure")
        yield Numeral(value, kind, step / 2 / scale, bool(match["sign"]), text[start:end], start, end)


def in_unit_of(numeral: Numeral, header: str) -> Numeral:
    """A bare number in a table's column whose header gives its unit, as in `CVR (%)` or `売上(万円)`."""
    unit = _HEADER_UNIT.search(header)
    if not unit or numeral.kind != "plain" or not numeral.text[-1].isdigit():
        return numeral
    kind: Kind = "plain" if unit[1] in _SCALES else "percent" if unit[1] == "%" else "points"
    scale = _SCALES.get(unit[1], 0.01)
    return replace(numeral, value=numeral.value * scale, slack=numeral.slack * scale, kind=kind)


def fold(text: str) -> str:
    """The text with its numbers in ASCII digits. It keeps its length, so a spelt-out number is padded with zeros."""
    text = _KANJI.sub(lambda digit: str("一二三四五六七八九".index(digit[0]) + 1), text.translate(_FOLDED))
    return _SPELT.sub(
        lambda words: str(sum(_WORDS[each] for each in words[0].lower().split("-"))).zfill(len(words[0])), text
    )


def _size(written: str, *, hedged: bool) -> tuple[float, float]:
    """The size of `12,300` or `1億2000万`, and the step that it was rounded to."""
    if exponent := re.fullmatch(r"([\d.]+)e([-+]?\d+)", written):
        size, step = _size(exponent[1], hedged=False)
        return size * 10.0 ** int(exponent[2]), step * 10.0 ** int(exponent[2])
    size = step = 0.0
    for digits, name in _PART.findall(written.replace(",", "")):
        scale = _SCALES.get(name.strip(), 1.0)
        whole, _, decimals = digits.partition(".")
        zeros = 0 if decimals else len(whole) - len(whole.rstrip("0") or whole)
        # 12,000 may be 12,345, but 100 is not 149: a lone digit is rounded only when the text says so.
        lone = zeros > 0 and zeros == len(whole.lstrip("0")) - 1 and not size
        step = 10.0 ** (min(zeros, 30) - lone - len(decimals)) * scale
        if lone and hedged:
            step = min(step * 10, float(whole) * scale / 5)
        size += float(digits) * scale
    return size, step
