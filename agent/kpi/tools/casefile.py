"""The evidence of one investigation, and the check of a text against it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import JsonValue

from kpi.analyses.diagnosis.result import Hypothesis
from kpi.errors import InputError
from kpi.language import Language
from kpi.tools.claims.check import Checker, Support, marked
from kpi.tools.claims.facts import Fact
from kpi.tools.claims.references import Printed, print_references
from kpi.tools.claims.vocabulary import ProjectNames
from kpi.tools.evidence import Evidence, Output
from kpi.tools.figures import figures_in

if TYPE_CHECKING:
    from kpi.workspace import Workspace


class Casefile:
    """`name` tells its files apart in the reports folder. `quoted` is what the user and the project have said."""

    def __init__(self, name: str = "", evidence: Iterable[Evidence] = (), first_number: int = 1) -> None:
        self.name = name
        self.evidence = {each.id: each for each in evidence}
        self.quoted: list[str] = []
        self.question = ""
        """What the user has asked. An answer needn't repeat the metric, segment or period that it names."""
        self.language: Language | None = None
        self.deep = False
        self.ask: Callable[[str, Sequence[str]], str] | None = None
        """Puts a question and its choices to the user, when one is there."""
        self._next_number = first_number
        self._checker: Checker | None = None

    def file(self, tool: str, given: dict[str, JsonValue], result: Output, call_id: str | None = None) -> Evidence:
        evidence = Evidence(id=f"e{self._next_number}", tool=tool, input=given, call_id=call_id, **dict(result))
        self._next_number += 1
        self.evidence[evidence.id] = evidence
        self._checker = None if result.basis != "echo" else self._checker
        return evidence

    def find(self, evidence_id: str) -> Evidence:
        found = self.evidence.get(evidence_id.strip("[] ").partition(".")[0])
        if not found:
            latest = ", ".join(list(self.evidence)[-8:]) or "none yet"
            raise InputError(f"There is no result {evidence_id[:40]!r}. The latest ids are: {latest}.")
        return found

    def since(self, evidence_id: str | None) -> list[Evidence]:
        """The evidence from that id on, or all of it."""
        return [each for each in self.evidence.values() if not evidence_id or int(each.id[1:]) >= int(evidence_id[1:])]

    def hypotheses(self, since: str | None = None) -> list[Hypothesis]:
        """Those of the built-in diagnoses and those recorded, from the evidence `since` on. A repeat counts once."""
        found: dict[str, Hypothesis] = {}
        for evidence in self.since(since):
            own = [evidence.hypothesis] if evidence.hypothesis else []
            for each in evidence.diagnosis.hypotheses if evidence.diagnosis else ():
                own.append(each.model_copy(update={"evidence": tuple(f"{evidence.id}.{q}" for q in each.evidence)}))
            found |= {re.sub(r"\W", "", each.statement.casefold()): each for each in own}
        return list(found.values())

    @cached_property
    def _names(self) -> ProjectNames:
        return ProjectNames()

    @property
    def checker(self) -> Checker:
        self._checker = self._checker or Checker(dict(self.evidence), self._names)
        return self._checker

    def learn_names(self, workspace: "Workspace") -> None:
        """Until this is called, a check knows metrics and segments only by the names that the results give them."""
        self._names.learn(workspace, self.checker.facts)
        self._checker = None

    def printed(self, text: str) -> Printed:
        return print_references(text, self.evidence, self.language or "en")

    def check(
        self, text: str, question: str = "", printed: Mapping[int, Fact] | None = None, *, words: bool = False
    ) -> list[Support]:
        """What supports each number of the text as it is stated there. `words` adds each wrong word of direction."""
        return self.checker.check(text, self.quoted, f"{self.question}\n{question}", printed or {}, words=words)

    def marked(self, text: str) -> str:
        """The text with its references printed, and a visible mark after each number that nothing supports."""
        text = self.printed(text).text
        return marked(text, self.check(text))

    def refuse_unsupported(self, workspace: "Workspace", text: str, question: str = "", *, words: bool = True) -> None:
        printed = self.printed(text)
        if any(figures_in(printed.text)) or (words and text and self.checker.facts):
            self.learn_names(workspace)
        faults = figure_faults(self.check(printed.text, question, printed.facts, words=words), printed.unknown)
        if faults:
            raise InputError(" ".join(faults))


def figure_faults(supports: Sequence[Support], unknown_references: Sequence[str] = ()) -> list[str]:
    """What a model must mend, with what each misplaced figure really is."""
    invented = dict.fromkeys(each.figure.text for each in supports if each.status == "unverified" and not each.fault)
    faults = list(dict.fromkeys(each.fault for each in supports if each.fault))
    if invented:
        faults.append(
            f"No result supports {'; '.join(invented)}. Query or calculate each, name the two figures that it comes"
            " from, or leave it out."
        )
    if unknown_references:
        faults.append(f"These references name no single figure: {', '.join(unknown_references)}.")
    return faults
