"""The evidence of one investigation, and the check of a text against it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import JsonValue

from kpi.analyses.diagnosis.result import Hypothesis
from kpi.errors import InputError
from kpi.language import Language
from kpi.tools.arithmetic import is_constant, shown_sum
from kpi.tools.evidence import Evidence, Output, citable
from kpi.tools.figures import MARK, Figure, figures_in, fold

_CITATION = re.compile(r"\be\d+\b", re.ASCII)


@dataclass(frozen=True)
class Support:
    figure: Figure
    status: Literal["measured", "calculated", "quoted", "unverified"]
    evidence: str | None = None


class Casefile:
    """`name` tells its files apart in the reports folder. `quoted` is what the user and the project have said."""

    def __init__(self, name: str = "", evidence: Iterable[Evidence] = (), first_number: int = 1) -> None:
        self.name = name
        self.evidence = {each.id: each for each in evidence}
        self.quoted: list[str] = []
        self.language: Language | None = None
        self.deep = False
        self.ask: Callable[[str, Sequence[str]], str] | None = None
        """Puts a question and its choices to the user, when one is there."""
        self._next_number = first_number
        self._figures: dict[str, list[Figure]] = {}

    def file(self, tool: str, given: dict[str, JsonValue], result: Output, call_id: str | None = None) -> Evidence:
        evidence = Evidence(id=f"e{self._next_number}", tool=tool, input=given, call_id=call_id, **dict(result))
        self._next_number += 1
        self.evidence[evidence.id] = evidence
        return evidence

    def find(self, evidence_id: str) -> Evidence:
        found = self.evidence.get(evidence_id.strip("[] ").partition(".")[0])
        if not found:
            latest = ", ".join(list(self.evidence)[-8:]) or "none yet"
            raise InputError(f"There is no result {evidence_id[:40]!r}. The latest ids are: {latest}.")
        return found

    def hypotheses(self, since: str | None = None) -> list[Hypothesis]:
        """Those of the built-in diagnoses and those recorded, from the evidence `since` on. A repeat counts once."""
        found: dict[str, Hypothesis] = {}
        for evidence in self.evidence.values():
            if since and int(evidence.id[1:]) < int(since[1:]):
                continue
            own = [evidence.hypothesis] if evidence.hypothesis else []
            for each in evidence.diagnosis.hypotheses if evidence.diagnosis else ():
                own.append(each.model_copy(update={"evidence": tuple(f"{evidence.id}.{q}" for q in each.evidence)}))
            found |= {re.sub(r"\W", "", each.statement.casefold()): each for each in own}
        return list(found.values())

    def support(self, figure: Figure, preferred: Sequence[str] = ()) -> Support:
        """The result that holds the figure: one of those preferred if possible, or else the latest."""
        for evidence_id in (*preferred, *reversed(self.evidence)):
            if evidence_id in self.evidence and any(map(figure.rounds, self._figures_of(evidence_id))):
                return Support(figure, "measured", self.evidence[evidence_id].source or evidence_id)
        quoted = any(figure.rounds(said) for text in self.quoted for said in citable(text))
        return Support(figure, "quoted" if quoted else "unverified")

    def check(self, text: str) -> list[Support]:
        """What supports each figure of the text: a result, or arithmetic that the text shows on supported figures."""
        figures, folded = list(figures_in(text)), fold(text)
        found = {
            figure: self.support(figure, _CITATION.findall(text[figure.end :].partition("\n")[0])) for figure in figures
        }
        calculated: list[Support] = []
        for index, figure in enumerate(figures):
            if shown := shown_sum(folded, figures, index):
                value, operands = shown
                measured = [found[each] for each in operands if not (each.kind == "plain" and is_constant(each.value))]
                if measured and all(each.status != "unverified" for each in measured) and _comes_to(figure, value):
                    found[figure] = Support(figure, "calculated", measured[0].evidence)
                    calculated.append(found[figure])
                    constants = (each for each in operands if found[each].status == "unverified")
                    found |= {each: Support(each, "calculated") for each in constants}
        for figure in (figure for figure in figures if found[figure].status == "unverified"):
            for each in (each for each in calculated if figure.rounds(each.figure)):
                found[figure] = Support(figure, "calculated", each.evidence)
        return list(found.values())

    def marked(self, text: str) -> str:
        """The text with a visible mark after each figure that nothing supports."""
        for each in reversed(self.check(text)):
            if each.status == "unverified" and not text.startswith(MARK, each.figure.end):
                text = text[: each.figure.end] + MARK + text[each.figure.end :]
        return text

    def refuse_unsupported(self, *texts: str) -> None:
        unsupported = [each.figure.text for text in texts for each in self.check(text) if each.status == "unverified"]
        if unsupported:
            raise InputError(
                f"No result supports {', '.join(dict.fromkeys(unsupported))}. Query or calculate it, or leave it out."
            )

    def _figures_of(self, evidence_id: str) -> list[Figure]:
        if evidence_id not in self._figures:
            self._figures[evidence_id] = list(self.evidence[evidence_id].figures())
        return self._figures[evidence_id]


def _comes_to(figure: Figure, value: float) -> bool:
    """A percentage may be written as the share or, after `× 100`, as the number of percent."""
    return figure.rounds(Figure(value)) or (figure.kind != "plain" and figure.rounds(Figure(value / 100)))
