"""Finding known names in a question, however they are spelt."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

from kpi.question.loanwords import sounds_like
from kpi.question.sentence import Sentence, Span
from kpi.question.words import meanings, split, terms_of
from kpi.text.words import is_typo, stem

Thing = TypeVar("Thing", bound=Hashable)

_PAUSE = re.compile("[,、。?!;]")
_KATAKANA = re.compile("[ァ-ヺー]+")
_TWO_KANJI = re.compile("[㐀-鿿々]{2}")
_LONGEST_NAME = 24  # in words, and each Japanese character is one


class Fit(IntEnum):
    EXACT = 0
    INFLECTED = 1
    SYNONYM = 2
    TYPO = 3
    PARTIAL = 4


@dataclass(frozen=True)
class Mention(Generic[Thing]):
    """Words of the question, with each thing that they name equally well."""

    span: Span
    things: tuple[Thing, ...]
    fit: Fit


class Names(Generic[Thing]):
    """An index of things by their names. Spaces, case, width and punctuation make no difference."""

    def __init__(self, named: Iterable[tuple[Thing, str]], synonyms: Iterable[tuple[Thing, str]] = ()) -> None:
        self.terms: list[tuple[Thing, tuple[str, ...]]] = []
        self._single_words: set[str] = set()
        self._labels: dict[str, list[str]] = {}
        self._index: dict[Fit, dict[str, dict[Thing, None]]] = {fit: defaultdict(dict) for fit in Fit}
        for thing, name in named:
            words = split(name)
            stems = [*map(stem, words)]
            terms = tuple(term for _, _, found in meanings(stems) for term in found)
            self.terms.append((thing, terms))
            self._single_words.update(word for word in words if len(words) == 1 and word.isascii())
            for fit, parts in ((Fit.EXACT, words), (Fit.INFLECTED, stems), (Fit.SYNONYM, terms)):
                self._index[fit]["".join(parts)][thing] = None
            self._labels["".join(words)] = self._labels["".join(stems)] = _labels(words)
        for thing, name in synonyms:
            self._index[Fit.SYNONYM]["".join(terms_of(name))][thing] = None

    def find(self, sentence: Sentence, words: Sequence[Span]) -> list[Mention[Thing]]:
        """Every mention among `words`, overlapping ones too."""
        return [
            Mention(span, tuple(self._index[fit][key]), fit)
            for fit, span, key in _keys(sentence, words)
            if key in self._index[fit]
        ]

    def find_misspelt(self, sentence: Sentence, reaching: Sequence[Span] = ()) -> list[Mention[Thing]]:
        """Mentions that are a slip away from a name, or its sound in katakana, in words that nothing explains."""
        unexplained = sentence.unexplained()
        alike = defaultdict(list)
        for fit in (Fit.EXACT, Fit.INFLECTED):
            for name in filter(None, self._index[fit]):
                alike[fit, name[0], len(name)].append(name)
        found = []
        words = [*sentence.free_words(), *(word for word in sentence.words if any(map(word.overlaps, reaching)))]
        for fit, span, key in _keys(sentence, words):
            near = (name for more in (-1, 0, 1) for name in alike.get((fit, key[0], len(key) + more), ()))
            names = [
                name for name in near if is_typo(key, name) and self._labels[name] == _labels(split(sentence[span]))
            ]
            # 「売上と伝票数」 is two names, and no slip for 「売上伝票数」.
            is_one_name = not (_PAUSE.search(sentence[span]) or re.search("[と・や]", sentence[span]))
            if names and is_one_name and any(map(span.overlaps, unexplained)):
                things = {thing: None for name in names for thing in self._index[fit][name]}
                found.append(Mention(span, tuple(things), Fit.TYPO))
        return longest([*found, *self._loanwords(sentence, unexplained)])

    def _loanwords(self, sentence: Sentence, unexplained: Sequence[Span]) -> Iterator[Mention[Thing]]:
        for run in _KATAKANA.finditer(sentence.rest()):
            span = Span(*run.span())
            alike = [name for name in self._single_words if sounds_like(run[0], name)]
            if len(alike) == 1 and any(map(span.overlaps, unexplained)):
                yield Mention(span, tuple(self._index[Fit.EXACT][alike[0]]), Fit.TYPO)


def longest(mentions: Iterable[Mention[Thing]]) -> list[Mention[Thing]]:
    """The mentions in order. Of two that overlap the longer stays, or else the closer fit."""
    kept: list[Mention[Thing]] = []
    for mention in sorted(mentions, key=lambda each: (each.span.start - each.span.end, each.fit, each.span)):
        if not any(mention.span.overlaps(other.span) for other in kept):
            kept.append(mention)
    return sorted(kept, key=lambda each: each.span)


def _labels(words: Sequence[str]) -> list[str]:
    """The short words, in which a slip is another name: neither "project C" nor "project" is "project A"."""
    return [word for word in words if len(word) < 4 and word.isascii()]


def _keys(sentence: Sentence, words: Sequence[Span]) -> Iterator[tuple[Fit, Span, str]]:
    """Every run of neighbouring words, in each of the forms that the index holds."""
    for run in _runs(sentence, words):
        texts = [sentence[word] for word in run]
        stems = [*map(stem, texts)]
        forms = {
            Fit.EXACT: [*zip(run, texts, strict=True)],
            Fit.INFLECTED: [*zip(run, stems, strict=True)],
            Fit.SYNONYM: [(Span(run[a].start, run[b - 1].end), "".join(terms)) for a, b, terms in meanings(stems)],
        }
        for fit, parts in forms.items():
            for at, (first, _) in enumerate(parts):
                key = ""
                for last, part in parts[at : at + _LONGEST_NAME]:
                    key += part
                    if fit != Fit.EXACT and _PAUSE.search(sentence.text, first.start, last.end):
                        break
                    if not _cuts_a_word(sentence.text, first.start, last.end):
                        yield fit, Span(first.start, last.end), key


def _runs(sentence: Sentence, words: Sequence[Span]) -> Iterator[list[Span]]:
    chosen, run = set(words), list[Span]()
    for word in sentence.words:
        if word in chosen:
            run.append(word)
        elif run:
            yield run
            run = []
    yield run


def _cuts_a_word(text: str, start: int, end: int) -> bool:
    """An identifier, a long vowel, or a word in kanji of which only one character would be taken."""
    if text[start - 1 : start] == "_" or text[end : end + 1] == "_":
        return True
    edges = (text[max(start - 1, 0) : start + 1], text[end - 1 : end + 1])
    return text[end : end + 1] == "ー" or (end - start == 1 and any(map(_TWO_KANJI.fullmatch, edges)))
