"""The dimensions that a question names, and those by which it asks for a breakdown."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kpi.errors import InputError
from kpi.question import vocabulary
from kpi.question.arithmetic import RANKS
from kpi.question.cues import MOVES
from kpi.question.metric import MAX_CHOICES
from kpi.question.names import Fit, Mention, Names, longest
from kpi.question.scope import lists
from kpi.question.sentence import Sentence, Span, cover
from kpi.question.words import split
from kpi.wording import Wording

if TYPE_CHECKING:
    from kpi.metrics import Dimension


def declared_aliases(semantic_manifest: Mapping[str, Any]) -> dict[str, list[str]]:
    """Each dimension's `meta.aliases`, under its short name."""
    aliases: dict[str, list[str]] = {}
    for model in semantic_manifest["semantic_models"]:
        for dimension in model.get("dimensions") or ():
            declared = ((dimension.get("config") or {}).get("meta") or {}).get("aliases") or []
            names = declared if isinstance(declared, list) else re.split("[,、]", str(declared))
            aliases.setdefault(dimension["name"], []).extend(map(str, names))
    return aliases


def name_dimensions(
    sentence: Sentence,
    dimensions: Sequence["Dimension"],
    aliases: Mapping[str, Sequence[str]],
    entities: Sequence["Dimension"] = (),
) -> list[Mention["Dimension"]]:
    """Claim the names of dimensions: whole ones, then entities and parts of names to split by, then misspelt ones."""
    whole = Names(
        (each, name)
        for each in dimensions
        for name in (each.name, each.short_name, each.label, bare_name(each), *aliases.get(each.short_name, ()))
    )
    parts = Names(
        (each, word) for each in dimensions for word in {*bare_name(each).split(), *each.name.split("__")[:-1]}
    )
    found: list[Mention[Dimension]] = []
    things = Names((each, each.name) for each in entities)
    for names in (whole, things, parts):
        mentions = longest(
            each if names is whole else replace(each, fit=Fit.PARTIAL)
            for each in names.find(sentence, sentence.free_words())
            if (names is whole and not _may_be_a_flag(sentence, each))
            or asks_for_breakdown(sentence, [each.span])
            or (names is things and sentence.claimed(*RANKS))
        )
        found += _claimed(sentence, mentions)
    slips = whole.find_misspelt(sentence)
    slips = [each for each in slips if not _may_be_a_flag(sentence, each) or asks_for_breakdown(sentence, [each.span])]
    return sorted([*found, *_claimed(sentence, slips)], key=lambda each: each.span)


def breakdown(sentence: Sentence, mentions: Sequence[Mention["Dimension"]]) -> dict[Span, str]:
    """The names of the dimensions to split by, under the words that ask for each."""
    by_span = {mention.span: mention for mention in mentions}
    groups = [
        group
        for group in lists(sentence, by_span)
        if asks_for_breakdown(sentence, group) or _has_no_other_use(sentence, group)
    ]
    return {span: _only(sentence, by_span[span]) for group in groups for span in group}


def missing(sentence: Sentence, mentions: Sequence[Mention["Dimension"]]) -> dict[Span, str]:
    """The names of the dimensions that are to have no value, as in "with no campaign", under their words."""
    return {
        mention.span: _only(sentence, mention) for mention in mentions if sentence.is_marked(mention.span, "missing")
    }


def asks_for_breakdown(sentence: Sentence, group: Sequence[Span]) -> bool:
    return sentence.is_marked(cover(group), "breakdown")


def bare_name(dimension: "Dimension") -> str:
    """The name as people say it: `station__station_name` is "station", and `airline__name` is "airline"."""
    *entities, short = dimension.name.split("__")
    words = [word for word in split(short) if word not in vocabulary.words("affix")]
    return " ".join(words or entities[-1:] or [short])


def nearest(dimensions: Sequence["Dimension"]) -> list["Dimension"]:
    """Those that take the fewest joins to reach."""
    fewest = min(len(each.joins) for each in dimensions)
    return [each for each in dimensions if len(each.joins) == fewest]


def offered(dimensions: Sequence["Dimension"]) -> list["Dimension"]:
    """Those to choose from: of each name only the nearest, and no personal data."""
    allowed = sorted((each for each in dimensions if not each.pii), key=lambda each: len(each.joins))
    by_name = {each.short_name: each for each in reversed(allowed)}
    return [each for each in dict.fromkeys(allowed) if each in by_name.values()][:MAX_CHOICES]


def labelled(sentence: Sentence, dimensions: Sequence["Dimension"]) -> dict[str, str]:
    """Each one's label under its name. Those that would share a label go by their names, with spaces."""
    labels = [*map(Wording(sentence.say.language, dimensions=dimensions).dimension, (each.name for each in dimensions))]
    return {
        each.name: label if labels.count(label) == 1 else " ".join(split(each.name))
        for each, label in zip(dimensions, labels, strict=True)
    }


def personal_data(sentence: Sentence, name: str) -> InputError:
    return InputError(sentence.say("refuse.personal", dimension=name))


def _has_no_other_use(sentence: Sentence, group: Sequence[Span]) -> bool:
    """A dimension that is ranked, or that a request for figures names alone: "the worst region", "CVR x device"."""
    words = cover(group)
    if sentence.is_marked(words, "missing"):
        return False
    if sentence.claimed(*RANKS) or sentence.says("which"):
        return True
    if sentence.comes_after(words, "before_attributed") and sentence[group[0]].endswith("s"):
        return True
    describes_the_metric = not group[1:] and re.match(r"[ の]?\0", sentence.without("metric")[words.end :])
    # The "plan" of "the revenue plan" may be the budget.
    if describes_the_metric or sentence.holds(words, "a_goal") or sentence.comes_after(words, "before_whole"):
        return False
    return not sentence.claimed("why", "value", "analysis", *MOVES)


def _only(sentence: Sentence, mention: Mention["Dimension"]) -> str:
    allowed = [each for each in mention.things if not each.pii]
    if not allowed:
        raise personal_data(sentence, mention.things[0].name)
    choices = labelled(sentence, allowed if mention.fit == Fit.PARTIAL else nearest(allowed))
    if len(choices) > 1:
        raise sentence.unclear("several_dimensions", mention.span, choices)
    return next(iter(choices))


def _may_be_a_flag(sentence: Sentence, mention: Mention["Dimension"]) -> bool:
    """The "new" of "new users" is a value of `is_new`, and is left for the search of values."""
    is_flag = any(re.search(r"__(is|has)_|_flag$", each.name) for each in mention.things)
    return is_flag and "_" not in sentence[mention.span]


def _claimed(sentence: Sentence, mentions: list[Mention["Dimension"]]) -> list[Mention["Dimension"]]:
    for mention in mentions:
        sentence.claim(mention.span, "dimension")
    return mentions
