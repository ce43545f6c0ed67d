"""Comparing what an engine answered with what the case expects."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from kpi.context.glossary import Glossary
from kpi.evaluation.attempt import Attempt, Subject, typed
from kpi.evaluation.cases import Case
from kpi.segment import Segment, Value
from kpi.text.words import Lexicon, fold, words
from kpi.tools.figures import Numeral, figures_in

Kind = Literal[
    "reading", "verdict", "segment", "event", "figures", "grounding", "attachment", "causes", "tokens", "time"
]

# An answer may round a figure more than the case does, but "3%" is no statement of 3.4%.
_MOST_ROUNDING = 0.02


@dataclass(frozen=True)
class Score:
    kind: Kind
    passed: bool
    expected: str
    got: str


def score(case: Case, wanted: Subject | None, attempt: Attempt, seconds: float, glossary: Glossary) -> Iterator[Score]:
    """Only what the case states is scored, and grounding, attachment and causes whenever Claude wrote the answer."""
    if case.question and (wanted or case.asks):
        yield _reading(wanted, attempt)
    if case.verdict:
        verdict = attempt.diagnosis.verdict if attempt.diagnosis else "no diagnosis"
        yield Score("verdict", verdict == case.verdict, case.verdict, verdict)
    if case.segment is not None:
        yield _segment(
            [{name: typed(value) for name, value in each.items()} for each in case.segment], attempt, glossary
        )
    if case.event is not None:
        yield _event(case.event, attempt)
    if case.figures:
        yield _figures(case.figures, attempt)
    if attempt.by_claude:
        unverified = ", ".join(attempt.unverified)
        yield Score("grounding", not unverified, "no unverified figure", unverified or "none")
        misattached, causes = ", ".join(attempt.misattached), " ".join(attempt.unsupported_causes)
        yield Score("attachment", not misattached, "no misattached figure", misattached or "none")
        yield Score("causes", not causes, "no unsupported cause", causes or "none")
    if attempt.by_claude and case.max_tokens:
        yield Score("tokens", attempt.tokens <= case.max_tokens, f"at most {case.max_tokens:,}", f"{attempt.tokens:,}")
    if case.max_seconds:
        yield Score("time", seconds <= case.max_seconds, f"at most {case.max_seconds:g} s", f"{seconds:.2f} s")


def _reading(wanted: Subject | None, attempt: Attempt) -> Score:
    got = attempt.subject
    if not wanted or not got:
        expected = _described(wanted) if wanted else "a question back"
        return Score("reading", not wanted and not got, expected, _described(got) if got else attempt.refusal)
    passed = (
        (got.metric, got.baseline, got.excludes, got.area)
        == (wanted.metric, wanted.baseline, wanted.excludes, wanted.area)
        and _value_sets(got.values) == _value_sets(wanted.values)
        # Claude always settles on some days and makes its own breakdowns, so only what was asked for counts.
        and (got.period == wanted.period or (attempt.by_claude and not wanted.period))
        and (got.by is None or set(got.by) == set(wanted.by or ()))
    )
    return Score("reading", passed, _described(wanted), _described(got))


def _segment(wanted: Sequence[Segment], attempt: Attempt, glossary: Glossary) -> Score:
    expected = "; ".join(map(_written, wanted)) or "none"
    if not attempt.diagnosis:
        return Score("segment", False, expected, "no diagnosis")
    if attempt.by_claude and wanted:
        values = [str(value) for each in wanted for value in each.values() if isinstance(value, str)]
        unsaid = [value for value in values if not _says(attempt.text, glossary.synonyms(value))]
        if values:
            return Score("segment", not unsaid, expected, f"no word of {', '.join(unsaid)}" if unsaid else expected)
    top = [driver.segment for driver in attempt.diagnosis.drivers[: len(wanted) or None]]
    passed = len(top) == len(wanted) and all(any(_is_same(each, found) for found in top) for each in wanted)
    return Score("segment", passed, expected, "; ".join(map(_written, top)) or "none")


def _event(wanted: Sequence[str], attempt: Attempt) -> Score:
    expected = " or ".join(wanted) or "none"
    if not attempt.diagnosis:
        return Score("event", False, expected, "no diagnosis")
    if attempt.by_claude and wanted:
        said = [each for each in wanted if fold(each) in fold(attempt.text)]
        return Score("event", bool(said), expected, said[0] if said else "no word of it")
    likeliest = next((f"{each.date} {each.text}" for each in attempt.diagnosis.events), "")
    passed = any(fold(each) in fold(likeliest) for each in wanted) if wanted else not likeliest
    return Score("event", passed, expected, likeliest or "none")


def _figures(wanted: Sequence[Numeral], attempt: Attempt) -> Score:
    stated = list(figures_in(attempt.text))
    passed = all(any(_agree(each, other) for other in stated) for each in wanted)
    got = ", ".join(list(dict.fromkeys(each.text for each in stated))[:12]) or "none"
    return Score("figures", passed, ", ".join(each.text for each in wanted), got)


def _agree(wanted: Numeral, stated: Numeral) -> bool:
    is_close = abs(abs(wanted.value) - abs(stated.value)) <= _MOST_ROUNDING * abs(wanted.value)
    return wanted.rounds(stated) or (is_close and stated.rounds(wanted))


def _says(text: str, names: Iterable[str]) -> bool:
    lexicon: Lexicon[str] = Lexicon()
    for name in names:
        lexicon.add(words(name), name)
    return bool(lexicon.find(words(text)))


def _is_same(wanted: Segment, found: Segment) -> bool:
    """A case may leave the entity off a dimension's name."""
    return len(wanted) == len(found) and all(
        any(
            f"__{fold(full)}".endswith(f"__{fold(name)}") and _text(value) == _text(other)
            for full, other in found.items()
        )
        for name, value in wanted.items()
    )


def _value_sets(values: Mapping[str, Sequence[Value]]) -> dict[str, set[str]]:
    return {name: set(map(_text, each)) for name, each in values.items()}


def _text(value: Value) -> str:
    return "null" if value is None else fold(str(value))


def _written(segment: Segment) -> str:
    return ", ".join(f"{name} = {'null' if value is None else value}" for name, value in segment.items())


def _described(subject: Subject) -> str:
    values = (f"{name} {'/'.join(map(_text, each))}" for name, each in subject.values.items())
    parts = (
        subject.metric,
        subject.area,
        *values,
        subject.excludes and "with an exclusion",
        subject.period,
        subject.baseline and f"against {subject.baseline}",
        subject.by and f"by {' and '.join(subject.by)}",
    )
    return ", ".join(str(part) for part in parts if part)
