"""The YAML files of cases: a question or an incident each, with what the right answer holds."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from kpi.analyses.diagnosis.result import Verdict
from kpi.errors import InputError, suggest
from kpi.files import read_text
from kpi.period import Period
from kpi.tools.figures import Numeral, figures_in

FORMAT_VERSION = 1
MAX_CHARACTERS = 200_000
MAX_DEPTH = 50
_NOTHING = ("", "~", "null")


def _word(text: object) -> object:
    return re.sub(r"[ -]+", "_", unicodedata.normalize("NFKC", text).strip().lower()) if isinstance(text, str) else text


def _period(written: object) -> Period:
    if isinstance(written, dict):
        ends = {_word(key): value for key, value in written.items()}
        written = [ends.get("start", ends.get("from")), ends.get("end", ends.get("to"))]
    if isinstance(written, list) and len(written) == 2 and all(isinstance(end, str) for end in written):
        written = "..".join(written)
    if not isinstance(written, str):
        raise ValueError("write it as in 2026-03-09..2026-03-15")
    try:
        return Period.parse(re.sub(r" (?:to|-) |–", "..", written))
    except InputError as error:
        raise ValueError(str(error).removesuffix(".")) from None


def _listed(value: object) -> object:
    """One item needs no brackets, and `none` is the empty list."""
    return [] if _word(value) == "none" else value if isinstance(value, list) else [value]


def _names(value: object) -> object:
    return re.split(r" *[,、] *", value) if isinstance(value, str) else value


def _figure(written: object) -> Numeral:
    found = list(figures_in(written)) if isinstance(written, str) else []
    if len(found) != 1:
        raise ValueError("write one number, as in 3.1% or ¥12,300")
    return found[0]


def _figures(value: object) -> object:
    # YAML splits [12,300] in two, and neither half is the figure that was meant.
    if isinstance(value, list) and any(
        re.fullmatch(r"\D*\d{1,3},\d{3}(?:\.\d+)?\D*", f"{one},{other}")
        for one, other in pairwise(value)
        if isinstance(one, str) and isinstance(other, str)
    ):
        raise ValueError("these may be the halves of one number; write it without its comma, as in 12300")
    return _listed(value)


Days = Annotated[Period, BeforeValidator(_period)]
Day = Annotated[date, BeforeValidator(lambda written: _period(written).end)]
Names = Annotated[tuple[str, ...], BeforeValidator(_names)]
Values = dict[str, Annotated[tuple[str, ...], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]]


class _Block(BaseModel):
    """Keys may be typed in any letter case, with hyphens or spaces. A key left empty says nothing."""

    model_config = ConfigDict(frozen=True, defer_build=True, str_strip_whitespace=True)

    as_of: Day | None = None
    max_seconds: float | None = Field(None, gt=0)
    max_tokens: int | None = Field(None, gt=0)

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, block: object) -> object:
        if not isinstance(block, dict):
            raise ValueError("it needs keys, as in `question: why is revenue down?`")
        keys = {str(_word(key)): value for key, value in block.items()}
        if len(keys) < len(block):
            raise ValueError("a key is given twice")
        for key in keys:
            if key not in cls.model_fields:
                raise ValueError(f"there is no key {key[:40]!r}.{suggest(key, cls.model_fields)}".removesuffix("."))
        return {key: value for key, value in keys.items() if value not in _NOTHING}


class Case(_Block):
    """With a question, the metric, days and rows are how it should be read. Without one, they are what to diagnose."""

    name: str = ""
    note: str = ""
    question: str | None = None
    asks: bool = False
    metric: str | None = None
    period: Days | None = None
    baseline: Days | None = None
    area: str | None = None
    filter: Values = {}
    excluding: Values = {}
    by: Names = ()
    verdict: Annotated[Verdict, BeforeValidator(_word)] | None = None
    segment: Annotated[tuple[dict[str, str], ...], BeforeValidator(_listed)] | None = None
    event: Annotated[tuple[str, ...], BeforeValidator(_listed)] | None = None
    figures: Annotated[tuple[Annotated[Numeral, BeforeValidator(_figure)], ...], BeforeValidator(_figures)] = ()

    @property
    def title(self) -> str:
        return self.name or self.question or " ".join(map(str, filter(None, (self.metric, self.area, self.period))))

    @property
    def needs_diagnosis(self) -> bool:
        return any(each is not None for each in (self.verdict, self.segment, self.event))

    @property
    def needs_answer(self) -> bool:
        return self.needs_diagnosis or bool(self.figures)

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if not self.question and not self.metric:
            raise ValueError("give a `question`, or a `metric` to diagnose")
        if self.asks and (self.metric or self.needs_answer):
            raise ValueError("`asks` expects a question back, so leave out the metric and the answer")
        if not self.metric and any((self.period, self.baseline, self.area, self.filter, self.excluding, self.by)):
            raise ValueError("a reading needs its `metric`")
        if not self.needs_answer and not (self.question and (self.metric or self.asks)):
            raise ValueError("nothing would be scored; add what the answer should hold, such as a `verdict`")
        return self


class _File(_Block):
    version: int = FORMAT_VERSION
    cases: Annotated[list[Any], BeforeValidator(_listed)] = []


def load_cases(paths: Sequence[Path]) -> list[tuple[Path, Case]]:
    """The cases in some files, and in the YAML files under some folders."""
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no {path}. Write cases there, or name another file. See `kpi eval --help`.")
        under = (each for each in path.rglob("[!.]*") if each.suffix.lower() in (".yml", ".yaml"))
        files += sorted(under) if path.is_dir() else [path]
    cases = [(path, case) for path in dict.fromkeys(files) for case in _read(path)]
    if not cases:
        raise InputError(f"There are no cases in {', '.join(map(str, paths))}. See `kpi eval --help` for their form.")
    return cases


def _read(path: Path) -> Iterator[Case]:
    if path.stat().st_size > 4 * MAX_CHARACTERS or len(text := read_text(path)) > MAX_CHARACTERS:
        raise InputError(f"{path} is longer than {MAX_CHARACTERS:,} characters, the limit. Split it into several.")
    too_deep = InputError(f"{path} is nested too deeply: the limit is {MAX_DEPTH} levels. Check its brackets.")
    if max(accumulate(1 if each in "[{" else -1 for each in re.findall(r"[][{}]", text)), default=0) > MAX_DEPTH:
        raise too_deep
    try:
        # Every value stays text, as it was typed: YAML would make false of the country NO, and a number of 007.
        documents = [each for each in YAML(typ="base").load_all(text) if each]
    except RecursionError:
        raise too_deep from None
    # The library lets other errors out for an unknown %YAML version, an impossible escape, or a list as a key.
    except (YAMLError, AssertionError, KeyError, OverflowError, TypeError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}," if mark else path
        problem = str(getattr(error, "problem", error))[:200]
        raise InputError(f"{place} is not valid YAML: {problem}. {_advice(text, mark)}") from None
    number = 0
    for document in documents:
        keys = {_word(key): value for key, value in document.items()} if isinstance(document, dict) else {}
        if isinstance(version := keys.get("version"), str) and version.isdecimal() and float(version) > FORMAT_VERSION:
            raise InputError(f"{path} was written for a newer kpi. Upgrade kpi.")
        is_bare = isinstance(document, list) or bool(keys.keys() & {"question", "metric"})
        file: _File = _checked(_File, {"cases": document} if is_bare else document, str(path))
        shared = {name: getattr(file, name) for name in _Block.model_fields}
        for written in file.cases:
            number += 1
            case: Case = _checked(Case, written, f"case {number} in {path}")
            yield case.model_copy(update={name: getattr(case, name) or value for name, value in shared.items()})


def _advice(text: str, mark: Any) -> str:
    """The likeliest cure. YAML often notices a fault one line after it."""
    near = "".join(text.split("\n")[max(0, mark.line - 1) : mark.line + 1]) if mark else ""
    if re.search("[\t\xa0\u3000]", near):
        return "Use ordinary spaces, not tabs, no-break spaces or full-width ones."
    return "Remove the ``` lines." if "```" in near else "Quote text that holds a colon or starts with a symbol."


def _checked(model: type[_Block], written: object, place: str) -> Any:
    try:
        return model.model_validate(written)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        key = f"{fault['loc'][0]}: " if fault["loc"] else ""
        raise InputError(
            f"Fix {place}: {key}{fault['msg'].removeprefix('Value error, ').rstrip('.')}.".replace("?.", "?")
        ) from None
