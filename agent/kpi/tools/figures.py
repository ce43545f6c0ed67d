"""The figures in a text, and whether a recorded value supports one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

MARK = " [unverified]"

# Full-width forms are folded one for one, so that offsets into the folded text hold for the original.
_FOLDED = str.maketrans("０１２３４５６７８９．％＋－−＝／（）￥＄", "0123456789.%+--=/()¥$")
_MONTH = r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"  # noqa: E501
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?(?![\d%]|[.,]\d)"
_DAYS = rf"{_DAY}(?: ?(?:[-–—]|to|and) ?{_DAY})?"
_YEAR = r"(?:19|20)\d\d"
_NOT_FIGURES = re.compile(
    "|".join(
        (
            r"(?s:```(?:sql|ya?ml|diff)\n.*?```)",
            r"https?://[^\s)>\]]+",
            rf"{_YEAR}[-/.]\d\d?[-/.]\d\d?(?:[T ]\d\d:\d\d[\d:.+Z]*|\.\.(?:{_YEAR}-)?(?:\d\d-)?\d\d(?!\d))?",
            rf"{_YEAR}[-/](?:0[1-9]|1[0-2])(?!\d)|\d\d?:\d\d(?::\d\d)?",
            rf"{_MONTH} (?:{_YEAR}|{_DAYS}(?:,? {_YEAR})?)|{_DAYS} (?:of )?{_MONTH}(?:,? {_YEAR})?",
            rf"{_YEAR}[-–]{_YEAR}(?![-\d])|{_YEAR}年|\d\d?月(?:\d\d?日?(?:(?:[〜~～-]|から)\d\d?日)?)?|\d\d?時(?!間)(?:\d\d?分)?",
            rf"(?i:in|of|since|from|to|and|than|during|for|year|Q[1-4]|H[12]) {_YEAR}(?![\d%]|[-/.,]\d| ?(?!to |and |was |is )[a-z]+s\b)",  # noqa: E501
            rf"(?:1[0-2]|0?[1-9])/{_DAY}(?:/{_YEAR})?(?! ?[=≈])",
            # A name such as e3 or ios_17. Japanese puts a figure right after a word, as in CVR3.1%.
            r"(?:\b(?!JPY|USD|EUR|GBP|x\d)[A-Za-z_]+|#)\d(?:[\w-]|\.\d)*+(?![%万億円件倍]|,\d{3})",
            r"0[1-9]-[0-3]\d(?![\d.%])|\d\d? ?[ap]m\b",
            r"(?i:week) \d\d?(?![\d%]|[.,]\d)|(?:24 hours|(?:60|90|180|365)[ -]days?)\b",
            r"\d+(?:\.\d+){2,}|\d+(?:st|nd|rd|th)\b",
            r"(?m:^[ #>*]*\d\d?[.)] )|\(\d\)|第\d+",
            # A span of time or a count of the answer's own parts says how we looked, not what we saw.
            rf"{_DAY}[ -]?(?:(?:days?|weeks?|months?|years?)\b|日|週|[かヶカ]月|年)",
            r"(?i:top|step|hypothesis|slide|page|上位|仮説) ?(?:10|\d)(?![\d%]|[.,]\d)",
            r"\d ?(?:(?:hypothes[ie]s|segments?|steps?|quer(?:y|ies)|slides?|drivers?)\b|つ|枚)",
            r"95% ?(?:interval|range|band|confidence|区間|信頼)",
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
    rf"(?:(?=(?P<ranged>(?:[-–〜～]| to |から)(?:{_NUMBER}) ?%)))?",
    re.ASCII,
)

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
class Figure:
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

    def rounds(self, recorded: "Figure") -> bool:
        """Whether this is a fair way to write `recorded`. Without a sign it stands for a size, as in `fell 4%`."""
        if self.signed and (recorded.signed or recorded.value < 0) and self.value * recorded.value < 0:
            return False
        if self.kind != recorded.kind and "plain" not in (self.kind, recorded.kind):
            return False
        sizes = [abs(recorded.value)]
        if self.kind != "plain" and recorded.kind == "plain" and recorded.may_be_percent and sizes[0] % 1:
            sizes.append(sizes[0] / 100)
        return any(abs(abs(self.value) - size) <= self.slack * (1 + 1e-9) for size in sizes)


def figures_in(text: str) -> Iterator[Figure]:
    """Every figure in the text, leaving out dates, names, list numbers and the like.

    >>> [figure.value for figure in figures_in("On March 9, 1.2万 visits gave 3% [e2].")]
    [12000.0, 0.03]
    """
    for match in _FIGURE.finditer(_NOT_FIGURES.sub(lambda skipped: " " * len(skipped[0]), fold(text))):
        size, step = _size(match["size"], hedged=bool(match["hedge"]))
        is_share = match["percent"] or match["tenths"] or match["ranged"]
        kind: Kind = "points" if match["points"] else "percent" if is_share else "plain"
        scale = 1 if kind == "plain" else 10 if match["tenths"] else 100
        value = (-size if match["sign"] in ("-", "▲") else size) / scale
        start, end = match.span("figure")
        yield Figure(value, kind, step / 2 / scale, bool(match["sign"]), text[start:end], start, end)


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
