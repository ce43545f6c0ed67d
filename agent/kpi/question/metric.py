"""Which metrics a question names, and which of them it is about."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from kpi.errors import UnclearError
from kpi.question import vocabulary
from kpi.question.cues import MOVES
from kpi.question.names import Fit, Mention, Names, longest
from kpi.question.sentence import Sentence, Span, cover
from kpi.question.subject import asked_about, is_dismissed
from kpi.question.words import meanings, split, stems_of, terms_of
from kpi.text.words import stem

MAX_CHOICES = 10
# A "rate" that is further than this from a name may be about something else.
_NEAR_WORDS = 3
_LONGEST_JOINT = 16


@dataclass(frozen=True)
class _Term:
    span: Span
    text: str


def plainest(sentence: Sentence, names: Sequence[str]) -> Sequence[str]:
    """Of names that differ only in a word such as "total": 「注文数」 is `orders`, and 「注文金額」 `order_total`."""
    is_of_money = bool(sentence.says("sum_of_money"))
    return [each for each in names if _is_a_sum(each) == is_of_money] or names


def _is_a_sum(name: str) -> bool:
    return not stems_of("sum").isdisjoint(map(stem, split(name)))


class MetricNames:
    def __init__(self, names: Mapping[str, Sequence[str]], label: Callable[[str], str] = str) -> None:
        self.label = label
        self._known = names
        self._names = Names((metric, name) for metric, others in names.items() for name in {metric, *others})
        self._ratio = stems_of("ratio")
        self._qualifiers = self._ratio | stems_of("statistic")

    def spelt_out(self, sentence: Sentence, times: Iterable[Span]) -> list[Mention[str]]:
        """Whole names. "The last 7 days' revenue" is not "7-day revenue", and "revenue MTD" is revenue and a time."""
        times, found = list(times), self._names.find(sentence, sentence.free_words())

        def is_whole(name: Span) -> bool:
            inside = [time for time in times if time.overlaps(name)]
            parts = [each.span for each in found if name.holds(each.span) and not any(map(each.span.overlaps, inside))]
            is_two = any(
                cover([time, part]) == name and len(sentence.between(time, part)) < 2
                for time in inside
                for part in parts
            )
            return all(map(name.holds, inside)) and not is_two

        named = longest(each for each in found if is_whole(each.span))
        return longest([*named, *self._joined(sentence, named)])

    def _joined(self, sentence: Sentence, named: Sequence[Mention[str]]) -> Iterator[Mention[str]]:
        """A name and its neighbour that make a longer one: "accounts that churned", 「解決したチケット」."""
        terms = self._terms(sentence, sentence.free_words())
        names = [each.span for each in named]
        others = {term.span for term in terms if term.text not in self._ratio}
        for name, other in product(names, {*names, *others}):
            gap = sentence.between(name, other)
            if (
                other.overlaps(name)
                or gap[_LONGEST_JOINT:]
                or not (gap in ("", " ") or vocabulary.joins("describes", gap))
            ):
                continue
            both = [term for term in terms if name.holds(term.span) or other.holds(term.span)]
            whole = self._best(both, whole=True)
            if whole and not whole[0].things[1:] and all(self._has(whole[0], each.text) for each in both):
                yield Mention(cover([name, other]), whole[0].things, Fit.SYNONYM)

    def settle(self, sentence: Sentence, mentions: Sequence[Mention[str]], *, loosely: bool) -> list[Mention[str]]:
        """The metrics asked about, the subject first. `loosely` accepts a part of a name when there is no whole one."""
        # What is left out is some rows, as in "without cancellations", though a metric counts them.
        left_out = [
            each.span
            for each in mentions
            if sentence.is_marked(each.span, "exclusion") and not is_dismissed(sentence, each.span)
        ]
        sentence.release(*left_out)
        mentions = longest([*(each for each in mentions if each.span not in left_out), *self._misspelt(sentence)])
        for mention in mentions:
            sentence.claim(mention.span, "metric")
        if mentions:
            named = [*mentions] if sentence.analysis == "funnel" else asked_about(sentence, mentions)
            if not named:
                raise self.unclear(sentence, "no_metric", None, self.nearest(""))
            asides = [each.span for each in mentions if each not in named and not is_dismissed(sentence, each.span)]
            named[0], words = self._qualified(sentence, named[0])
            sentence.release(*asides)
            for each in self._listed_in_part(sentence):
                sentence.claim(each.span, "metric")
                named.append(each)
        else:
            terms = self._terms(sentence, sentence.unexplained())
            found = self._best(terms, whole=True) or (self._best(terms, whole=False) if loosely else None)
            is_meant = found and not sentence.is_marked(found[0].span, "exclusion")
            named, words = ([found[0]], found[1]) if found and is_meant else ([], [])
        for span in words:
            sentence.claim(span, "metric")
        return sorted(named, key=lambda each: each.span) if sentence.analysis == "funnel" else named

    def _listed_in_part(self, sentence: Sentence) -> Iterator[Mention[str]]:
        """The "margin" of "orders, sales and margin"."""
        for phrase in sentence.phrases():
            joints = ("list", "step") if sentence.analysis == "funnel" else ("list",)
            if any(sentence.joins(each, phrase, *joints) for each in sentence.claimed("metric")):
                terms = self._terms(sentence, [word for word in sentence.words if phrase.holds(word)])
                # The "new" of "new and churned MRR" shares the last word of the name that follows.
                later = [
                    word
                    for word in sentence.words
                    if any(each > phrase and each.holds(word) for each in sentence.claimed("metric")[:1])
                ]
                head = self._terms(sentence, later)[-1:]
                if found := self._best([*terms, *head], whole=True, needing=[each.text for each in terms]):
                    yield Mention(phrase, found[0].things, Fit.SYNONYM)
                elif (found := self._best(terms, whole=False)) and found[0].span == phrase:
                    yield found[0]

    def _misspelt(self, sentence: Sentence) -> list[Mention[str]]:
        """Slips, also in a name of which a shorter one was found: "convresion rate", "organic convesions"."""
        if not sentence.unexplained():
            return []
        return self._names.find_misspelt(sentence, sentence.claimed("metric"))

    def divided(
        self, sentence: Sentence, mentions: Sequence[Mention[str]]
    ) -> tuple[Sequence[Mention[str]], str | None]:
        """ "Revenue per user" is one metric, or else a metric and its divisor."""
        match = vocabulary.pattern("<quotient>").search(sentence.without("metric"))
        is_a_list = (
            match
            and "/" in match[0]
            and (mentions[2:] or any(self._has(each, term) for each in mentions for term in self._ratio))
        )
        if not match or is_a_list:
            return mentions, None
        span, under = Span(*match.span()), Span(*match.span("under" if match["under"] else "under_"))
        said = self._terms(sentence, [word for word in sentence.words if span.holds(word)])
        if whole := self._best(said, whole=True, needing={"per"}):
            sentence.claim(span, "metric")
            return longest([*mentions, Mention(span, whole[0].things, Fit.SYNONYM)]), None
        partly = self._best([term for term in said if under.holds(term.span)], whole=False)
        divisor = next((each for each in mentions if each.span == under), partly[0] if partly else None)
        over = [each for each in mentions if span.holds(each.span) and each.span != under]
        divisors = plainest(sentence, divisor.things) if divisor else []
        if len(divisors) != 1 or not over:
            raise self.unclear(sentence, "no_such_metric", span, self.nearest(sentence[span]))
        is_first = over[0].span < under
        sentence.claim(
            Span(over[0].span.end, span.end) if is_first else Span(span.start, over[0].span.start), "divisor"
        )
        sentence.take("average")
        sentence.note("metric", words=sentence.quote(under), metric=self.label(divisors[0]))
        return [each for each in mentions if each.span != under], divisors[0]

    def _qualified(self, sentence: Sentence, mention: Mention[str]) -> tuple[Mention[str], list[Span]]:
        """The metric that stray words make of a mention, and those words: "the rate of conversions" is a rate."""
        own = self._terms(sentence, [word for word in sentence.words if mention.span.holds(word)])
        stray = self._terms(sentence, sentence.free_words())
        strays = [term for term in stray if term.text in self._qualifiers and not self._has(mention, term.text)]
        if not strays:
            return mention, []
        whole = self._best([*own, *stray], whole=True, needing={term.text for term in strays})
        gaps = (sentence.between(mention.span, term.span) for term in strays)
        if whole and all(len(gap.split()) > _NEAR_WORDS for gap in gaps):
            choices = [*dict.fromkeys((*mention.things, *whole[0].things))]
            raise self.unclear(sentence, "several_metrics", whole[0].span, choices)
        if whole and all(self._has(whole[0], term.text) for term in own if term.text not in self._qualifiers):
            return whole
        rates = [term for term in strays if term.text in self._ratio and sentence[term.span] != "per"]
        if not rates:
            return mention, []
        if whole:
            return whole
        words = cover([mention.span, rates[0].span])
        raise self.unclear(sentence, "no_such_metric", words, self.nearest(sentence[words]))

    def own_words(self, sentence: Sentence, metric: str) -> list[Span]:
        """Other words that repeat a part of one of the metric's names, or say what it measures."""
        own = {term for thing, terms in self._names.terms if thing == metric for term in terms}
        spans = [term.span for term in self._terms(sentence, sentence.unexplained()) if term.text in own]
        # The "tank" of "tank temperature" is no fall.
        moves = (span for span in sentence.claimed(*MOVES) if sentence.touches(span, "metric"))
        spans += [span for span in moves if sentence[span] in split(metric)]
        own, claimed = own | set(map(stem, split(metric))), [*sentence.claims.values()]
        units = (sentence.says(f"sum_of_{unit}", hiding=claimed) for unit in ("money", "time") if own & stems_of(unit))
        return [*spans, *filter(None, units)]

    def nearest(self, words: str, favoured: Sequence[str] = ()) -> list[str]:
        """All the metrics, those that share most with `words` first."""
        said = {term for _, _, terms in meanings([*map(stem, split(words))]) for term in terms}
        shared = dict.fromkeys(self._known, 0.0)
        for metric, terms in self._names.terms:
            weight = sum(0.5 if term in self._qualifiers else 1 for term in said.intersection(terms))
            shared[metric] = max(shared[metric], weight)
        return sorted(shared, key=lambda metric: (-shared[metric], metric not in favoured))

    def unclear(self, sentence: Sentence, reason: str, words: Span | None, choices: Sequence[str]) -> UnclearError:
        if not choices:
            return sentence.unclear("no_metrics", None)
        more = sentence.say("ask.more_metrics", count=len(choices) - MAX_CHOICES) if choices[MAX_CHOICES:] else ""
        said = sentence.say(f"ask.{reason}", words=words and sentence.quote(words))
        # The message lists their names, which `--metric` takes too.
        labels = {name: self.label(name) for name in choices[:MAX_CHOICES]}
        return sentence.unclear("which_metric", words, labels, reason=said, more=more, names=sentence.listed(labels))

    def _has(self, mention: Mention[str], term: str) -> bool:
        return any(term in terms for metric, terms in self._names.terms if metric in mention.things)

    def _terms(self, sentence: Sentence, words: Sequence[Span]) -> list[_Term]:
        found = meanings([stem(sentence[word]) for word in words])
        return [_Term(Span(words[a].start, words[b - 1].end), term) for a, b, terms in found for term in terms]

    def _best(
        self, said: Sequence[_Term], *, whole: bool, needing: Iterable[str] = ()
    ) -> tuple[Mention[str], list[Span]] | None:
        """The metrics that share most terms with the question, in any order, and the words that they use."""
        texts, needing = {term.text for term in said}, set(needing)
        # Of two words the one that fewer metrics have tells more: "delayed" in "flights delayed".
        holders = Counter(
            term
            for _, term in {(metric, term) for metric, terms in self._names.terms for term in texts.intersection(terms)}
        )
        scores: dict[str, tuple[int, bool, int, frozenset[str]]] = {}
        for metric, terms in self._names.terms:
            # A word that stands for several terms needs them all: "CVR" is no part of `conversions`.
            misfits = {term.span for term in said if term.text not in terms}
            shared = frozenset(term.text for term in said if term.span not in misfits)
            missing = set(terms) - shared
            # One Japanese character in common is no likeness.
            telling = [term for term in shared - self._qualifiers - stems_of("step") if len(term) > 1]
            if (not missing and len(shared) > 1 if whole else telling) and (not needing or needing & shared):
                # "Cancellations" is a count: it is not the cancellation rate while something else fits.
                is_plain = not missing & self._ratio and not self._is_ratio(metric, texts)
                score = (len(shared), is_plain, -min(holders[term] for term in shared), shared)
                scores[metric] = max(scores.get(metric, score), score, key=lambda each: each[:3])
        if not scores:
            return None
        top = max(score[:3] for score in scores.values())
        best = [metric for metric, score in scores.items() if score[:3] == top]
        # "Transactions" are `sales_transactions`, of which `returned_sales_transactions` are only some.
        own = {metric: set(terms_of(metric)) for metric in best}
        best = [each for each in best if not own[each] & self._qualifiers - texts] or best
        best = [each for each in best if all(own[each] < own[other] for other in best if other != each)] or best
        used = [term.span for term in said if any(term.text in scores[metric][3] for metric in best)]
        return Mention(cover(used), tuple(best), Fit.SYNONYM if whole else Fit.PARTIAL), used

    def _is_ratio(self, metric: str, said: set[str]) -> bool:
        """Whether the metric's own name makes it a rate that the question did not ask for."""
        return bool(self._ratio.intersection(map(stem, split(metric))) - said)
