"""The areas that a question names."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from kpi.question import scope
from kpi.question.names import Mention, Names
from kpi.question.sentence import Sentence, Span
from kpi.question.side_remarks import claim_suspects
from kpi.wording import Wording

if TYPE_CHECKING:
    from kpi.context import Area


class Areas:
    def __init__(self, sentence: Sentence, known: Iterable["Area"]) -> None:
        self.known = {area.name: area for area in known}
        self.named: dict[Span, Area] = {}
        self.kept: list[Area] = []
        self.excluded: list[Area] = []
        self._sentence = sentence
        self._names = Names(
            (key, name) for key, area in self.known.items() for name in (key, area.label, *area.aliases)
        )

    def spelt_out(self) -> list[Mention[str]]:
        found = self._names.find(self._sentence, self._sentence.words)
        return [each for each in found if not self._sentence.is_filler(each.span)]

    def settle(self, spelt_out: Sequence[Mention[str]]) -> None:
        """Add those that are misspelt, and tell those that are kept from those that are left out or only mentioned."""
        sentence, label = self._sentence, Wording(self._sentence.say.language).label
        mentions = {each.span: each for each in (*spelt_out, *self._names.find_misspelt(sentence))}
        for span in mentions:
            sentence.claim(span, "area")
        dropped = claim_suspects(sentence, mentions) | scope.replaced(sentence, {span: {"area"} for span in mentions})
        for span in sorted(mentions.keys() - dropped):
            labels = {name: label(self.known[name]) for name in mentions[span].things}
            if len(labels) > 1:
                raise sentence.unclear("several_areas", span, labels)
            self.named[span] = self.known[mentions[span].things[0]]
        out = scope.left_out(sentence, self.named)
        if rivals := scope.apart(
            sentence, {area.name: span for span, area in self.named.items() if span not in out}.values()
        ):
            raise sentence.one_of("one_segment", rivals)
        for span, area in self.named.items():
            sentence.note("area_excluded" if span in out else "area", words=sentence.quote(span), area=label(area))
            if area not in (*self.kept, *self.excluded):
                (self.excluded if span in out else self.kept).append(area)
