"""A question whose words are claimed, a few at a time, by whatever explains them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from kpi.language import Phrases, language_of
from kpi.question import vocabulary
from kpi.question.asking import Gap, GapError
from kpi.question.words import WORD, filler_stems, fold, spell_out, tidy
from kpi.request import UNDECIDED, Request
from kpi.text.words import stem

METRIC = ("metric",)
"""To hide the names of metrics, for which patterns write `\\x00`."""
STOP = re.compile(r"[.?!] |[。?!]")
_CLAIMED = "\0"
_HIRAGANA = re.compile("[ぁ-ゖ]")
_CLAUSE = re.compile(r"(?:[^,.;:!?、。]|[,.:](?=[a-z\d.])|(?<=\.)\.)+")
_SCRIPT_RUN = re.compile("[ァ-ヺー]+|[㐀-鿿々]+")


@dataclass(frozen=True, order=True)
class Span:
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end


def cover(spans: Sequence[Span]) -> Span:
    return Span(min(span.start for span in spans), max(span.end for span in spans))


class Sentence:
    def __init__(self, question: str, given: Request | None = None) -> None:
        """`given` is the request that the question came in."""
        self.given = given or Request(analysis=UNDECIDED)
        self.written = spell_out(tidy(question))
        self.text = fold(self.written)
        self.words = [Span(*word.span()) for word in WORD.finditer(self.text)]
        self.claims: dict[Span, str] = {}
        self.notes: list[str] = []
        self.analysis = self.given.analysis
        """The analysis, once it is given or named outright."""
        self.say = Phrases("kpi.question", self.given.language or language_of(self.written))

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def quote(self, span: Span) -> str:
        return self.written[span.start : span.end]

    def before(self, span: Span) -> str:
        return self.text[: span.start]

    def after(self, span: Span) -> str:
        return self.text[span.end :]

    def between(self, one: Span, other: Span) -> str:
        return self.text[min(one, other).end : max(one, other).start]

    def touches(self, span: Span, *kinds: str) -> bool:
        """Whether other words that are claimed as one of these stand right beside a span."""
        return any(each != span and not self.between(each, span).strip() for each in self.claimed(*kinds))

    def find(self, *kinds: str, hiding: Sequence[str] = ()) -> list[Span]:
        """The phrases that the catalogs list under `kinds`. Words that are claimed as `hiding` are blank to them."""
        text = self.without(*hiding)
        return sorted(Span(*match.span()) for kind in kinds for match in vocabulary.pattern(f"<{kind}>").finditer(text))

    def says(self, *kinds: str, hiding: Sequence[str] = ()) -> Span | None:
        return next(iter(self.find(*kinds, hiding=hiding)), None)

    def holds(self, span: Span, *kinds: str) -> bool:
        return any(vocabulary.pattern(f"<{kind}>").search(self[span]) for kind in kinds)

    def comes_after(self, span: Span, *kinds: str, hiding: Sequence[str] = ()) -> bool:
        return any(vocabulary.precedes(kind, self.without(*hiding)[: span.start]) for kind in kinds)

    def comes_before(self, span: Span, *kinds: str, hiding: Sequence[str] = ()) -> bool:
        return any(vocabulary.follows(kind, self.without(*hiding)[span.end :]) for kind in kinds)

    def joins(self, one: Span, other: Span, *kinds: str) -> bool:
        return any(vocabulary.joins(kind, self.between(one, other)) for kind in kinds)

    def is_marked(self, span: Span, role: str, hiding: Sequence[str] = ()) -> bool:
        """Whether a phrase listed under `before_ROLE` or `after_ROLE` stands beside a span."""
        before, after = f"before_{role}", f"after_{role}"
        return self.comes_after(span, before, hiding=hiding) or self.comes_before(span, after, hiding=hiding)

    def are_apart(self, one: Span, other: Span) -> bool:
        """Whether two spans stand in different sentences."""
        return bool(STOP.search(self.between(one, other)))

    def sets_the_scene(self, span: Span) -> bool:
        """Whether words stand in a sentence before the one that names the metric and asks only for figures."""
        metrics = self.claimed("metric")
        is_before = metrics and span < metrics[0] and self.are_apart(span, metrics[0])
        return bool(is_before) and self.analysis in ("", "values") and not self.claimed("why")

    def clauses(self) -> list[Span]:
        return [Span(*clause.span()) for clause in _CLAUSE.finditer(self.text)]

    def shares_a_clause(self, span: Span, kind: str) -> bool:
        return any(each.holds(span) and any(map(each.holds, self.claimed(kind))) for each in self.clauses())

    def unclear(self, key: str, span: Span | None, choices: Collection[str] = (), **values: object) -> GapError:
        """A question back about some words, whose place a reply takes. A mapping gives each choice a label."""
        labels = choices if isinstance(choices, Mapping) else {each: each for each in choices}
        values = {"words": span and self.quote(span), "choices": self.listed(labels.values())} | values
        at = span or Span(0, 0)
        gap = Gap(request=self.given.changed(question=self.written), start=at.start, end=at.end, names=tuple(labels))
        return GapError(self.say(f"ask.{key}", **values), gap).offer(labels)

    def one_of(self, key: str, rivals: Sequence[Span]) -> GapError:
        """A question back about which of some words to keep. A reply takes the place of them all."""
        return self.unclear(key, cover(rivals), [*map(self.quote, rivals)])

    def keep_or_not(self, span: Span) -> GapError:
        words = self.quote(span)
        choices = {
            f"for {words}": self.say("ask.only", words=words),
            f"excluding {words}": self.say("ask.all_but", words=words),
        }
        return self.unclear("keep_or_not", span).offer(choices | self.leaving_out(span))

    def leaving_out(self, span: Span) -> dict[str, str]:
        """The choice of asking without some words."""
        return {"": self.say("ask.without", words=self.quote(span))}

    def add_one_of(self, key: str, words: Span, choices: Mapping[str, str]) -> GapError:
        """A question back about what some words lack. A reply is added, and takes no word's place."""
        return self.unclear(key, Span(len(self.written), len(self.written)), choices, words=self.quote(words))

    def drop_or_not(self, key: str, span: Span) -> GapError:
        """A question back about words that can't be used."""
        return self.unclear(key, span).offer(self.leaving_out(span))

    def note(self, key: str, **values: object) -> None:
        """Declare how some words were read."""
        self.notes.append(self.say(f"notes.{key}", **values))

    def listed(self, words: Iterable[str]) -> str:
        return self.say("notes.comma").join(words)

    def claim(self, span: Span, kind: str) -> None:
        """Explain a span, in place of whatever explained a part of it."""
        self.claims = {other: was for other, was in self.claims.items() if not other.overlaps(span)} | {span: kind}

    def release(self, *spans: Span) -> None:
        self.claims = {span: kind for span, kind in self.claims.items() if span not in spans}

    def claimed(self, *kinds: str) -> list[Span]:
        return sorted(span for span, kind in self.claims.items() if kind in kinds)

    def rest(self) -> str:
        """The text with everything claimed blanked out."""
        return self.without(*self.claims.values())

    def without(self, *kinds: str) -> str:
        characters = list(self.text)
        for span in self.claimed(*kinds):
            characters[span.start : span.end] = _CLAIMED * (span.end - span.start)
        return "".join(characters)

    def take(self, kind: str, claim_as: str | None = None) -> None:
        """Claim each phrase that the catalogs list under `kind`. Claimed words inside one stay what they are."""
        for match in vocabulary.pattern(f"<{kind}>").finditer(self.rest()):
            for part in re.finditer(f"[^{_CLAIMED}]+", match[0]):
                self.claim(Span(match.start() + part.start(), match.start() + part.end()), claim_as or kind)

    def asks_for_figures(self) -> bool:
        """Whether no word asks for more. Only the words then say which figure, so few of them can be let pass."""
        return self.analysis in ("", "values") and not self.claimed("why", "up", "down", "better", "worse", "change")

    def free_words(self) -> list[Span]:
        rest = self.rest()
        return [word for word in self.words if _CLAIMED not in rest[word.start : word.end]]

    def unexplained(self) -> list[Span]:
        """The unclaimed words that may carry meaning."""
        known: set[int] = set()
        for run in _SCRIPT_RUN.finditer(self.rest()):
            if _japanese_filler().fullmatch(run[0]) or self._is_inflected(Span(*run.span())):
                known.update(range(*run.span()))
        names = self._names_in_hiragana() | self._small_words_as_names()
        return [
            word
            for word in self.free_words()
            if word.start in names or (word.start not in known and not self.is_filler(word))
        ]

    def phrases(self) -> list[Span]:
        """The unexplained words, with neighbours joined."""
        joined: list[Span] = []
        for word in self.unexplained():
            if joined and re.fullmatch(r"[ _\-'/.&]*", self.between(joined[-1], word)):
                word = Span(joined.pop().start, word.end)
            joined.append(word)
        return joined

    def is_filler(self, word: Span) -> bool:
        """Whether a word is only grammar or small talk. "US" and the "A" of "plan A" are not."""
        if _HIRAGANA.match(self[word]):
            return True
        if not self[word].isascii() or filler_stems().isdisjoint((self[word], stem(self[word]))):
            return False
        written = self.quote(word)
        is_code = (
            written.isupper()
            and (len(written) <= 3 or not self.written.isascii())
            and self[word] not in vocabulary.words("capitals")
        )
        is_shouted = self.written.isupper() and self.written.isascii()
        return not is_code or is_shouted or (word.start == 0 and len(written) != 2 and self.after(word).startswith(" "))

    def _names_in_hiragana(self) -> set[int]:
        """Hiragana is grammar, except where it stands alone before the metric, as in 「さいたまの売上」."""
        rest = self.rest()
        starts = {span.start for span in self.claimed("metric")}
        return {
            at
            for run in re.finditer("(?:^|(?<=[、。 ])|(?<=\0の))([ぁ-ゖ]{3,}?)(?:での|の|で)(?=\0)", rest)
            if run.end() in starts and not vocabulary.pattern("<small_word>").search(run[1])
            for at in range(*run.span(1))
        }

    def _small_words_as_names(self) -> set[int]:
        """Filler that stands where only a name can: "by state", 「ページ別」, "in the evenings", "at Main"."""
        spans = [
            Span(*match.span())
            for match in vocabulary.pattern("<grouping>|<vague_time>").finditer(self.without("metric"))
        ]
        if self.asks_for_figures():
            spans += [Span(*match.span()) for match in vocabulary.pattern("<loaded>").finditer(self.rest())]
        if any(self.quote(word).islower() for word in self.words if len(self[word]) > 3):
            capitals = (word for word in self.words if self.quote(word).istitle() and len(self[word]) > 2)
            spans += [word for word in capitals if self.comes_after(word, "before_filter")]
        return {at for span in spans for at in range(span.start, span.end)}

    def _is_inflected(self, run: Span) -> bool:
        """One kanji and then kana other than a particle is a verb or an adjective. For a figure it may name rows."""
        if self.asks_for_figures():
            return False
        return run.end - run.start == 1 and bool(re.match("(?![のではがをとにもやだ]|から)[ぁ-ゖ]", self.after(run)))


@cache
def _japanese_filler() -> re.Pattern[str]:
    """Listed words run together. Two single kanji make a word of their own, as 解 and 約 do."""
    listed = sorted((word for word in vocabulary.words("filler") if not word.isascii()), key=len, reverse=True)
    one, longer = ("|".join(word for word in listed if (len(word) > 1) == is_long) for is_long in (False, True))
    return re.compile(f"(?:{one})?(?:(?:{longer})(?:{one})?){{0,4}}")
