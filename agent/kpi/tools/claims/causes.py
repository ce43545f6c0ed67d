"""Whether the causes that a text states are ones that the recorded tests support."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kpi.analyses.comparison.result import Comparison
from kpi.analyses.diagnosis.result import Diagnosis, Hypothesis
from kpi.analyses.review.result import Review
from kpi.language import Phrases, language_of
from kpi.policy import comparisons
from kpi.text.words import stem, words
from kpi.tools.claims.check import Checker
from kpi.tools.claims.cues import cue, has
from kpi.tools.claims.layout import is_asserted, passages, plain
from kpi.tools.claims.vocabulary import METRIC, PERIOD
from kpi.tools.evidence import Evidence
from kpi.tools.figures import figures_in

_PART = re.compile(r"(?:(?!;| but | although | though |(?<=[たすん])が、|ものの).)+")
# In Japanese, what is explained often comes first: CVRの低下は…によるものです.
_TOPIC = re.compile(r".*(?<!で)は、?(?=.)")
_SUBJECT = re.compile(r"(.+)が(.+を).?")
_WITHIN_CHANCE = ("inconclusive", "no_change", "no_effect", "alike")
_DATA_KINDS = ("collapse", "duplicates", "late_rows", "missing_rows", "null_surge", "failed_build", "relabelled")
# One word in common with an event's text may be chance.
_WORDS_OF_AN_EVENT = 2


@dataclass(frozen=True)
class UnsupportedCause:
    sentence: str
    end: int
    reason: str

    def __str__(self) -> str:
        return f"{self.sentence!r} states as found what is not. {self.reason}"

    @property
    def mark(self) -> str:
        return Phrases("kpi.tools.claims", language_of(self.sentence))("mark.cause")


def unsupported_causes(text: str, checker: Checker, evidence: Sequence[Evidence]) -> list[UnsupportedCause]:
    """`evidence` is that of the question in hand."""
    read, tests, found = plain(text), _Tests(checker, evidence), []
    for passage in passages(text):
        start, end = passage.span
        sentence = re.sub(r"\[e\d[^\]]*\]", "", read[start:end])
        if not is_asserted(text, passage):
            continue
        causes = [each for part in _PART.findall(sentence) for each in _causes(part, tests)]
        reasons = (tests.objection(*each) for each in causes or _implied_causes(sentence, tests))
        if reason := _overstatement(read[start:end], evidence, checker) or next(filter(None, reasons), None):
            found.append(UnsupportedCause(text[start:end].strip(), start + len(text[start:end].rstrip()), reason))
    return found


def _overstatement(sentence: str, evidence: Sequence[Evidence], checker: Checker) -> str | None:
    """A difference is called more than chance, and every result that is cited for it found otherwise."""
    if not has("cause.significant", sentence) or has("cause.denied", cue("cause.significant").sub("", sentence)):
        return None
    cited = [each for each in evidence if re.search(rf"\b{each.id}\b", sentence, re.ASCII)]
    terms = [each for each in checker.judge.vocabulary.terms(sentence) if each.facet == METRIC and not each.is_weak]
    reviews = (each.result for each in cited if isinstance(each.result, Review))
    named = [row for each in reviews for row in each.standings if any(row.metric in term.names for term in terms)]
    if named and len(cited) == 1 and not any(each.moved for each in named):
        return f"{cited[0].id} found {named[0].label} within its usual variation."
    verdicts = [getattr(each.diagnosis or each.result, "verdict", None) for each in cited]
    has_drivers = any(each.diagnosis and each.diagnosis.drivers for each in cited)
    if verdicts and not has_drivers and all(each in _WITHIN_CHANCE for each in verdicts):
        return f"The verdict of {cited[0].id} is {verdicts[0]}, so the difference may be chance."
    return None


def _causes(clause: str, tests: "_Tests") -> Iterator[tuple[str, bool]]:
    """The words that name each cause, and whether it is only suggested."""
    is_hedged, clause = has("cause.hedged", clause), cue("cause.degree", after=" ?").sub("", clause)
    for side in ("before", "source", "after", "acts"):
        if not (match := cue(f"cause.{side}").search(clause)):
            continue
        left, right = clause[: match.start()], clause[match.end() :]
        cause, effect = (right, left) if side in ("before", "source") else (left, right)
        is_japanese = not match[0].isascii()
        if side == "before" and not left.strip() and "," in right:
            cause, _, effect = right.partition(",")
            left = effect
        if is_japanese and side == "after" and (topic := _TOPIC.match(cause)):
            cause, effect = cause[topic.end() :], topic[0] + effect
        if is_japanese and side != "before" and (acted := _SUBJECT.fullmatch(cause + match[0][:1])):
            cause, effect = acted[1], acted[2] + effect
        cause = cue("cause.aside").sub("", cause.partition(", ")[0] if side == "source" else cause)
        denial = f"{left} {' '.join(right.split()[:1])}"
        if is_japanese:
            denial = cue("cause.aside").sub("", right) + right.partition("、")[0] * (side != "before")
        is_about_move = (
            _tells_of_a_move(f"{effect} {match[0]}") or right.lstrip().startswith(":") or match[0].endswith(":")
        )
        if has("cause.denied", denial) or has("cause.method", effect) or not cause.strip(" .。"):
            continue
        if side == "source" and not has("cause.the_change", effect):
            continue
        # In Japanese the same words also say whose a figure is, so a metric's name alone shows no effect.
        is_of_metric = is_about_move or (not is_japanese and tests.names_a_metric(effect))
        is_event = tests.is_event(cause) and (tests.is_outcome(effect) or has("cause.outcome", match[0]))
        if is_event or (is_of_metric and side != "acts" and (side != "after" or not tests.is_event(cause))):
            yield cause, is_hedged


def _implied_causes(sentence: str, tests: "_Tests") -> Iterator[tuple[str, bool]]:
    """There are too many ways to say "because". So to put a suspect beside the change, with no reserve, says it too."""
    if any(has(f"cause.{each}", sentence) for each in ("denied", "hedged", "cleared", "method", "advice")):
        return
    if not tests.has_a_diagnosis or sentence.startswith("#"):
        return
    has_figures = any(figures_in(sentence))
    if tests.kinds_in(sentence) and _tells_of_a_move(sentence) and not has_figures:
        yield sentence, False
    elif tests.is_event(sentence):
        rest = tests.without_events(sentence)
        is_of_metric = tests.names_a_metric(rest) or has("cause.the_change", rest)
        if is_of_metric and _tells_of_a_move(rest) and not has("cause.timing", sentence):
            yield sentence, False
    elif has("cause.the_change", sentence) and not has_figures:
        yield from ((each, False) for each in tests.unmeasured_segments(sentence))


def _is_of_mix(found: Comparison) -> bool:
    """Whether mix makes a notable part of the gap or, where the segments seem alike, hides one."""
    if found.verdict == "different":
        return (found.mix or 0) / found.gap >= comparisons.NOTABLE_MIX
    return bool(found.interval and abs(found.like_for_like or 0) > (found.interval[1] - found.interval[0]) / 2)


def _tells_of_a_move(text: str) -> bool:
    text = cue("direction.none").sub(" ", text)
    return any(has(each, text) for each in ("direction.up", "direction.down", "direction.worse", "cause.moved"))


class _Tests:
    def __init__(self, checker: Checker, evidence: Sequence[Evidence]) -> None:
        self._checker = checker
        self._diagnoses: list[Diagnosis] = [each.diagnosis for each in evidence if each.diagnosis]
        self._built_in = [each for diagnosis in self._diagnoses for each in diagnosis.hypotheses]
        self._recorded = [each.hypothesis for each in evidence if each.hypothesis]
        self._results = [each.result for each in evidence if each.result and each.result.analysis != "values"]
        self._events = [each.text for diagnosis in self._diagnoses for each in diagnosis.timeline + diagnosis.events]

    @property
    def has_a_diagnosis(self) -> bool:
        return bool(self._diagnoses)

    def kinds_in(self, cause: str) -> list[str]:
        """The built-in hypotheses that it has a word of."""
        return [
            kind for kind in Phrases("kpi.tools.claims", "en").entry("hypothesis") if has(f"hypothesis.{kind}", cause)
        ]

    def without_events(self, text: str) -> str:
        """An event's own title may hold a word of movement."""
        for each in self._events:
            text = text.replace(each, " ")
        return cue("cause.event").sub(" ", text)

    def unmeasured_segments(self, text: str) -> list[str]:
        """Those that it names, and of which no result holds a figure in the days that were diagnosed."""
        days = [each.period for each in self._diagnoses]
        facts = (f for f in self._checker.facts if f.period and any(f.period.start in each for each in days))
        measured = {value for each in facts for _, value in each.values}
        terms = (each for each in self._checker.judge.vocabulary.terms(text) if each.facet not in (METRIC, PERIOD))
        return [each.text for each in terms if not (each.is_weak or each.is_negated or each.names & measured)]

    def names_a_metric(self, text: str) -> bool:
        return any(each.facet == METRIC for each in self._checker.judge.vocabulary.terms(text))

    def is_outcome(self, effect: str) -> bool:
        """What a release did to a page is a description. What it did to a metric or to people is a claim."""
        is_named = self.names_a_metric(effect) or has("cause.the_change", effect) or has("cause.outcome", effect)
        return is_named or any(figures_in(effect)) or self._refers_back(effect)

    def is_event(self, cause: str) -> bool:
        own = self._content(cause, without_names=True)
        return has("cause.event", cause) or any(len(own & self._content(e)) >= _WORDS_OF_AN_EVENT for e in self._events)

    def objection(self, cause: str, is_hedged: bool) -> str | None:
        """A cause that is only suggested must not have been rejected. One stated as found must be supported."""
        recorded, kinds = self._recorded_as(cause), self.kinds_in(cause)
        tested = [
            each for each in self._built_in if each.kind in kinds or ("data" in kinds and each.kind in _DATA_KINDS)
        ]
        tested += [recorded] if recorded else []
        is_supported = any(each.status == "supported" for each in tested) or self._is_shown(kinds)
        if not is_supported and (rejected := next((each for each in tested if each.status == "rejected"), None)):
            return f"The hypothesis {rejected.statement!r} was rejected: {rejected.finding}"
        if not is_supported and "mix" in kinds and any(isinstance(each, Comparison) for each in self._results):
            return "The comparison did not find that mix makes the gap."
        # After a preposition, a word such as "email" is the segment of that name.
        terms = self._checker.judge.vocabulary.terms(f"from {cause.strip()}")
        terms = [each for each in terms if each.facet != PERIOD and not each.is_weak]
        if is_hedged or (is_supported and kinds):
            return None
        if self.is_event(cause) and not (terms and self._is_segment_only(cause)):
            return self._objection_to_event()
        if is_supported or has("cause.length", cause):
            return None
        if kinds or not (terms or self._refers_back(cause) or any(figures_in(cause))):
            return "No recorded test supports that cause. Test it and call record_hypothesis, or give it as untested."
        steady = {each.metric for d in self._diagnoses for each in d.related} - {
            name for d in self._diagnoses for name in (d.metric, *(each.metric for each in d.related if each.moved))
        }
        moved = {
            value
            for fact in self._checker.facts
            if fact.form != "value" or not self._diagnoses
            for _, value in fact.values
        }
        moved |= {str(value) for d in self._diagnoses for each in d.drivers for value in each.segment.values()}
        for term in terms:
            if term.facet == METRIC and term.names <= steady:
                return f"The diagnosis found no clear change in {term.text}."
            if term.facet != METRIC and not term.is_negated and term.names.isdisjoint(moved):
                return f"No result shows that {term.text} is behind the change. Test it and call record_hypothesis."
        return None

    def _is_shown(self, kinds: Sequence[str]) -> bool:
        """A bridge or a comparison measures a mix without any hypothesis."""
        compared = [each for each in self._results if isinstance(each, Comparison)]
        if "mix" in kinds and compared:
            return any(map(_is_of_mix, compared))
        mixes = (each for each in self._checker.facts if each.role == "mix")
        return "mix" in kinds and not any(each.kind == "mix" for each in self._built_in) and any(mixes)

    def _is_segment_only(self, cause: str) -> bool:
        """A campaign that is a value of a dimension is a segment, whose part in a change is arithmetic."""
        is_named = any(has("cause.dimension", each.facet) for each in self._checker.judge.vocabulary.terms(cause))
        return is_named and not has("cause.event", cue("cause.dimension").sub("", cause))

    def _refers_back(self, cause: str) -> bool:
        """As "this" and "one segment" do, to what an earlier sentence named."""
        return not self._content(re.sub(r"[\d.,%]+", " ", cue("cause.generic").sub(" ", cause)))

    def _objection_to_event(self) -> str | None:
        verdicts = [getattr(each, "verdict", None) for each in self._results if each.analysis == "impact"]
        if "effect" in verdicts:
            return None
        if verdicts:
            return f"measure_impact's verdict is {verdicts[-1]}, so no effect is established."
        return "An event near a change is a coincidence in time. Say that it coincides, or call measure_impact."

    def _recorded_as(self, cause: str) -> Hypothesis | None:
        """The model's own hypothesis that has most words in common with the cause. Of equals, the latest."""
        own = self._content(cause)
        shared = [(len(own & self._content(each.statement)), index) for index, each in enumerate(self._recorded)]
        count, index = max(shared, default=(0, 0))
        return self._recorded[index] if count else None

    def _content(self, text: str, *, without_names: bool = False) -> set[str]:
        """Its words, less those of metrics and movement. Japanese goes by runs of kanji and katakana."""
        for term in self._checker.judge.vocabulary.terms(text):
            if without_names or term.facet in (METRIC, PERIOD):
                text = text.replace(term.text, " ")
        for name in ("direction.up", "direction.down", "cause.moved"):
            text = cue(name).sub(" ", text)
        english = {stem(each) for each in words(text) if each.isascii() and each.isalpha()}
        is_filler = self._checker.names.glossary.is_filler
        return {each for each in english if len(each) > 2 and not is_filler(each)} | set(
            re.findall(r"[ァ-ー]{2,}|[㐀-鿿]{2,}", text)
        )
