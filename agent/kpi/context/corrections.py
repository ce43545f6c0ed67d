"""`learned-corrections.md`: past mistakes in plain prose, and the metrics that each one names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from kpi.context.glossary import Glossary
from kpi.context.markdown import Block, blocks, cells, one_line, plain, without_comments
from kpi.context.memory_format import without_separator
from kpi.errors import InputError
from kpi.text.dates import leading_dates
from kpi.text.words import Lexicon, Words, words

_LIST_WORDS = frozenset((",", "、", "and", "or", "with", "と", "や"))


@dataclass(frozen=True)
class Correction:
    """`metrics` are those that its text names, to be checked together."""

    text: str
    metrics: tuple[str, ...]
    path: str


def read_corrections(text: str) -> Iterator[tuple[int, str]]:
    """Each correction with its first line: a bullet, a paragraph, or the labelled lines under one heading."""
    items: list[Block] = []
    last = Block("code", 0, "")
    for block in blocks(text):
        if block.kind == "code" or not block.text:
            continue
        if items and _continues(items[-1], last, block):
            items[-1].text += (": " if last.kind == "heading" else " ") + block.text
        else:
            items.append(Block(block.kind, block.line, block.text, block.level))
        last = block
    for item in items:
        if not item.text.startswith("~~") and not (item.kind == "heading" and item.level == 1):
            said = " ".join(cells(item.text)) if item.kind == "row" else without_comments(item.text)
            yield item.line, _without_date(one_line(plain(said)))


def _continues(item: Block, last: Block, block: Block) -> bool:
    if block.kind in ("heading", "row") or block.text.endswith("-->") or last.text.endswith("-->"):
        return False
    if item.kind == "heading":
        labelled = re.match(r"\*\*[^*]{1,20}(\*\*[:：]|[:：]\*\*)", block.text)
        return item.level > 1 and (block.kind == "paragraph" or bool(labelled))
    return block.level > item.level or (block.kind == "paragraph" and block.line == last.line + 1)


def _without_date(text: str) -> str:
    try:
        dated = leading_dates(text)
    except InputError:
        return text
    if not dated:
        return text
    # kpi writes a colon after the date, and all that follows it was typed.
    return dated.rest[2:] if dated.rest.startswith(": ") else without_separator(dated.rest)


class MetricNames:
    """Finds metrics in prose by name, label or alias, in either language."""

    def __init__(self, names: Mapping[str, Sequence[str]], glossary: Glossary, preferred: Sequence[str] = ()) -> None:
        self._glossary = glossary
        self._preferred = preferred
        self._spellings = {metric: [words(each) for each in (metric, *others)] for metric, others in names.items()}
        self._exact = Lexicon[tuple[int, str]]()
        for metric, spellings in self._spellings.items():
            for place, spelling in enumerate(spellings):
                self._exact.add(spelling, (min(place, 1), metric))
        terms = set(glossary.terms())
        for metric, spellings in self._spellings.items():
            for spelling in terms.intersection(spellings):
                for synonym in glossary.synonyms(" ".join(spelling)):
                    self._exact.add(words(synonym), (2, metric))

    def named_in(self, text: str) -> tuple[str, ...]:
        said = words(text)
        found = {}
        for start, end, meanings in self._exact.scan(said):
            closest = min(rank for rank, _ in meanings)
            found[start, end] = self._choose([metric for rank, metric in meanings if rank == closest], said)
        if found:
            found |= self._shortened(said, {place for span in found for place in range(*span)})
        return tuple(dict.fromkeys(metric for _, metric in sorted(found.items()) if metric))

    def shares_subject(self, text: str, metric: str) -> bool:
        """Whether `text` opens on a line of work, such as ads, that is part of the metric's name."""
        said = words(text)
        opening = said[: next((start for start, _, _ in self._exact.scan(said)), 0)]
        subjects = Lexicon[str]()
        for subject in self._glossary.subjects():
            for synonym in self._glossary.synonyms(subject):
                subjects.add(words(synonym), subject)
        return any(subjects.find(opening) & subjects.find(name) for name in self._spellings.get(metric, ())[:2])

    def _shortened(self, said: Words, taken: set[int]) -> dict[tuple[int, int], str | None]:
        """Metrics that a list calls by their last word alone: `cost` in "cost, CPC and CVR" is `ad_cost`."""
        by_last_word: dict[str, list[str]] = {}
        for metric, spellings in self._spellings.items():
            if (name := spellings[0]) and "per" not in name and not self._glossary.is_filler(name[-1]):
                by_last_word.setdefault(name[-1], []).append(metric)
        endings = Lexicon[str]()
        for word in by_last_word:
            for synonym in self._glossary.synonyms(word):
                endings.add(words(synonym), word)
        found = {}
        for start, end, meanings in endings.scan(said):
            beside = {*said[max(start - 1, 0) : start], *said[end : end + 1]}
            if taken.isdisjoint(range(start, end)) and (beside & _LIST_WORDS or {start - 1, end} & taken):
                found[start, end] = self._choose([each for word in meanings for each in by_last_word[word]], said)
        return found

    def _choose(self, metrics: Sequence[str], said: Words) -> str | None:
        """The one that the text or the area points to. A tie is left unresolved, not guessed."""
        fit = {each: (len(set(self._spellings[each][0]) & set(said)), each in self._preferred) for each in metrics}
        best = [each for each in fit if fit[each] == max(fit.values())] if len(fit) < 100 else []
        return best[0] if len(best) == 1 else None
