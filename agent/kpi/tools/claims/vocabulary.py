"""The words by which a text can name the metrics, segments and periods of the results."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from kpi.context.glossary import Glossary
from kpi.errors import KpiError
from kpi.text.words import Lexicon, Words, words
from kpi.tools.claims.cues import cue, ends_with, starts_with
from kpi.tools.claims.facts import Fact, Pair, pairs
from kpi.tools.claims.periods import Days, days_in
from kpi.tools.scopes import filter_scope

if TYPE_CHECKING:
    from kpi.workspace import Workspace

METRIC, PERIOD = "<metric>", "<period>"

_MOST_DIMENSIONS = 12
_MOST_VALUES = 100
_ROOT_LETTERS = 5
_TOKEN = re.compile(r"[0-9A-Za-zß-ɏ]+|[^\W_]|[,;、。|()]")
_DIMENSION_NAME = re.compile(r"\w+__\w+", re.ASCII)


@dataclass(frozen=True)
class Term:
    """Words that name something. `facet` is METRIC, PERIOD or a dimension, and `names` are the metrics or values."""

    start: int
    end: int
    text: str
    facet: str
    names: frozenset[str] = frozenset()
    days: Days | None = None
    """None for a period that is only relative, such as "the week before"."""
    is_weak: bool = False
    """It may name the figure's metric or segment, or be just a word, as "users" is in "among iOS users"."""
    is_versus: bool = False
    is_negated: bool = False
    is_edge: bool = False
    """It gives only where a period starts or ends."""


@dataclass
class ProjectNames:
    """What the project calls things, beyond what its results show."""

    metrics: Mapping[str, Sequence[str]] = field(default_factory=dict)
    glossary: Glossary = field(default_factory=Glossary)
    areas: dict[str, frozenset[Pair]] = field(default_factory=dict)
    values: dict[str, frozenset[Pair]] = field(default_factory=dict)
    """The commonest of each dimension, so that a total can't pass for a segment that was never queried."""
    adds_up: dict[str, bool] = field(default_factory=dict)
    good_directions: dict[str, int] = field(default_factory=dict)
    """1 for a metric that is better when higher, and -1 for one that is better when lower."""

    def learn(self, workspace: "Workspace", facts: Iterable[Fact]) -> None:
        self.metrics, self.glossary = workspace.catalog.metric_names(), workspace.knowledge.glossary()
        for area in workspace.knowledge.areas():
            values = pairs(filter_scope(area.filter, None).values)
            self.areas |= dict.fromkeys((area.name, area.label, *area.aliases), values)
        layer = workspace.metrics
        layer.hide_pii()
        for metric, period in {metric: each.period for each in facts for metric in each.metrics}.items():
            if metric in self.adds_up:
                continue
            self.adds_up[metric] = False
            # A draft's metric is not in the project, and a check must not fail for want of a list of values.
            with suppress(KpiError):
                formula = layer.formula(metric)
                if good := workspace.catalog.metric(metric).good_direction:
                    self.good_directions[metric] = 1 if good == "up" else -1
                self.adds_up[metric] = formula.additive and not formula.ratio
                for each in sorted(layer.dimensions(metric), key=lambda each: len(each.joins)):
                    is_new = each.short_name not in self.values and len(self.values) < _MOST_DIMENSIONS
                    if period and is_new and each.kind != "time" and not each.pii:
                        self.values[each.short_name] = frozenset()
                        table = layer.values(metric, each.name, period=period, limit=_MOST_VALUES)
                        self.values[each.short_name] = pairs((each.name, row[0]) for row in table.rows)


class Vocabulary:
    def __init__(self, project: ProjectNames, facts: Sequence[Fact], labels: Mapping[str, str]) -> None:
        self.project = project
        self.units = {metric: each.unit for each in facts if each.role == "actual" for metric in each.metrics}
        self._measured = {metric for each in facts for metric in each.metrics}
        self._seen = {pair for each in facts for pair in (*each.values, *each.other_values)}
        self._metrics: Lexicon[str] = Lexicon()
        self._values: Lexicon[Pair] = Lexicon()
        self._spellings: dict[str, list[Words]] = defaultdict(list)
        self._translated: set[str] = set()
        for metric in {*project.metrics, *self._measured}:
            self._add_metric(metric, [metric, *project.metrics.get(metric, ()), labels.get(metric, metric)])
        for metric in self._measured:
            self._add_loose_names(metric)
        for pair in self._seen.union(*project.values.values()):
            if self.is_nameable(pair[1]):
                self._add_value(project.glossary.synonyms(pair[1]), [pair])
        for name, values in project.areas.items():
            self._add_value([name], values)

    def is_nameable(self, value: str, *, in_japanese: bool = False) -> bool:
        """Whether a text that means this value can be counted on to use a word that is known for it."""
        is_word = len(value) > 1 and any(map(str.isalpha, value)) and value not in ("null", "true", "false")
        return is_word and not self.project.glossary.is_filler(value) and (not in_japanese or value in self._translated)

    def is_spelt_in(self, metric: str, text: str) -> bool:
        """Whether all the words of one of its names stand in the text, in any order: "the CRM's CVR".

        A word may stand there in Japanese.
        """
        present, glossary = set(words(text)), self.project.glossary

        def is_there(word: str) -> bool:
            return word in present or any(each in text for each in glossary.synonyms(word) if not each.isascii())

        needed = ({word for word in name if not glossary.is_filler(word)} for name in self._spellings[metric])
        return any(len(name) > 1 and all(map(str.isascii, name)) and all(map(is_there, name)) for name in needed)

    def is_hinted_in(self, metric: str, text: str) -> bool:
        """Whether the text has a verb of its name, as "bounced" is of the bounce rate."""
        verbs = {each[:_ROOT_LETTERS] for each in words(text) if each.endswith(("ed", "ing", "t")) and each.isascii()}
        return any(name[0][:_ROOT_LETTERS] in verbs and name[0] not in words(text) for name in self._spellings[metric])

    def is_part_of_name(self, term: Term, metric: str) -> bool:
        """As "conversions" is of "conversion rate"."""
        part = words(term.text)
        return any(name[: len(part)] == part for name in self._spellings[metric])

    def terms(self, text: str) -> list[Term]:
        text = _DIMENSION_NAME.sub(lambda name: " " * len(name[0]), text)
        tokens = [(match, word) for match in _TOKEN.finditer(text) for word in words(match[0])[:1] or (match[0],)]
        said = tuple(word for _, word in tokens)

        def term(first: int, end: int, facet: str, names: Iterable[str]) -> Term:
            start, stop = tokens[first][0].start(), tokens[end - 1][0].end()
            return Term(start, stop, text[start:stop], facet, frozenset(names))

        values = []
        for first, end, found in self._values.scan(said):
            known = found & self._seen or found
            each = term(first, end, min(known)[0], (value for _, value in known))
            # "Monthly revenue" is no claim about a plan called monthly that no result has shown.
            looks_like_name = not each.text[1:].islower() or ends_with("term.preposition", text[: each.start])
            is_weak = not found & self._seen and not looks_like_name and not self._is_listed_term(each)
            is_negated = ends_with("term.negated", text[: each.start]) or starts_with(
                "term.negated_after", text[each.end :]
            )
            values.append(replace(each, is_weak=is_weak, is_negated=is_negated))
        metrics = [term(first, end, METRIC, found) for first, end, found in self._metrics.scan(said)]
        metrics = [self._as_metric(each, values, text) for each in metrics]
        values = [replace(each, is_weak=True) if self._is_in_a_name(each, metrics) else each for each in values]
        return sorted([*metrics, *values, *_periods(text)], key=lambda each: each.start)

    def _as_metric(self, term: Term, values: Sequence[Term], text: str) -> Term:
        if cue("role.expected").fullmatch(term.text):
            return replace(term, is_weak=True)
        names = set(term.names)
        if not term.text.endswith("s"):
            names |= self._exactly(words(f"{term.text} rate"))
        for value in values:
            if value.start <= term.start and term.end <= value.end:
                return replace(term, is_weak=True)
            if value.start == term.start:
                names |= self._exactly(words(text[value.end : term.end]))
            elif (
                value.end <= term.start
                and not text[value.end : term.start].strip()
                and cue("term.members").fullmatch(term.text)
            ):
                is_described = starts_with("term.describes", text[term.end :])
                term = replace(term, is_weak=is_described or ends_with("term.preposition", text[: value.start]))
        return replace(term, names=frozenset(names))

    def _is_in_a_name(self, value: Term, metrics: Sequence[Term]) -> bool:
        """As "ad" is in "ad cost". "Organic conversions" names a segment unless that very metric was measured."""
        around = [each for each in metrics if each.start <= value.start and value.end <= each.end and not each.is_weak]
        return any(self._exactly(words(each.text)) & self._measured for each in around)

    def _is_listed_term(self, term: Term) -> bool:
        """Whether it is written with a capital, and is one that the glossary knows, such as Android."""
        return (
            term.text[0].isupper()
            and len(self.project.glossary.synonyms(term.text)) > 1
            and not term.text.endswith("ly")
        )

    def _exactly(self, phrase: Words) -> set[str]:
        return self._metrics.find(phrase) if phrase in self._metrics else set()

    def _add_metric(self, metric: str, names: Iterable[str]) -> None:
        for name in map(words, names):
            self._metrics.add(name, metric)
            self._spellings[metric].append(name)

    def _add_loose_names(self, metric: str) -> None:
        """Its synonyms, and the ends of its names, such as "clicks", where those are not another metric's own."""
        names = [metric.replace("_", " "), *self.project.metrics.get(metric, ())]
        synonyms = [each for name in names for each in self.project.glossary.synonyms(name)]
        ends = [name.split()[-1] for name in names if " " in name]
        ends = [each for each in ends if len(self.project.glossary.synonyms(each)) > 1]
        synonyms, ends = ([e for e in each if not self.project.glossary.is_filler(e)] for each in (synonyms, ends))
        owned = {words(name) for known in self.project.metrics.values() for name in known}
        self._add_metric(metric, [each for each in (*synonyms, *ends) if words(each) not in owned])

    def _add_value(self, names: Iterable[str], values: Iterable[Pair]) -> None:
        for name in names:
            for pair in values:
                self._values.add(words(name), pair)
                self._translated |= set() if name.isascii() and name.islower() and pair[1].isascii() else {pair[1]}


def _periods(text: str) -> Iterator[Term]:
    for start, end, days in days_in(text):
        is_edge = ends_with("period.edge", text[:start]) or starts_with("period.edge_after", text[end:])
        yield Term(start, end, text[start:end], PERIOD, days=days, is_edge=is_edge)
    for match in cue("period.earlier").finditer(text):
        yield Term(*match.span(), match[0], PERIOD, frozenset(["earlier"]))
    for match in cue("period.vague").finditer(cue("period.earlier").sub(lambda found: " " * len(found[0]), text)):
        yield Term(*match.span(), match[0], PERIOD)
