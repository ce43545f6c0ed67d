"""Running every case, and adding up the scores."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from kpi.assistant.turns.engines import Engine
from kpi.errors import InputError, KpiError
from kpi.evaluation.attempt import Attempt, Examiner, Subject
from kpi.evaluation.cases import Case
from kpi.evaluation.scores import Kind, Score, score
from kpi.workspace import Workspace

# So many failures in a row mean that the warehouse or Claude is down, and the rest would fail too.
_FAILURES_IN_A_ROW = 3


@dataclass(frozen=True)
class Outcome:
    file: str
    case: str
    passed: bool
    scores: tuple[Score, ...]
    asked: bool
    """Whether the engine asked back or refused, where it could have answered."""
    error: str
    answer: str
    tokens: int
    seconds: float

    @property
    def misread(self) -> bool:
        return not self.error and any(each.kind == "reading" and not each.passed for each in self.scores)


@dataclass(frozen=True)
class Total:
    kind: Kind
    passed: int
    scored: int

    @property
    def share(self) -> float:
        return self.passed / self.scored


def evaluate(
    workspace: Workspace, cases: Sequence[tuple[Path, Case]], engine: Engine
) -> Generator[Outcome, None, None]:
    """Each case's outcome as it ends. All the names in the cases are checked before the first is run."""
    with closing(Examiner(workspace, engine)) as examiner:
        subjects = [_wanted(examiner, path, case) for path, case in cases]
        glossary, failures = workspace.knowledge.glossary(), 0
        for (path, case), wanted in zip(cases, subjects, strict=True):
            began, error = time.perf_counter(), ""
            try:
                attempt, failures = examiner.attempt(case), 0
            except InputError as refusal:
                attempt = Attempt(refusal=str(refusal))
            except KpiError as failure:
                if (failures := failures + 1) == _FAILURES_IN_A_ROW:
                    raise
                attempt, error = Attempt(refusal="no answer"), str(failure)
            seconds = time.perf_counter() - began
            scores = tuple(
                Score(each.kind, False, each.expected, "no answer") if error else each
                for each in score(case, wanted, attempt, seconds, glossary)
            )
            passed, asked = all(each.passed for each in scores), bool(attempt.refusal and not error)
            answer = attempt.text or ("" if error else attempt.refusal)
            yield Outcome(
                str(path), case.title, passed, scores, asked, error, answer, attempt.tokens, round(seconds, 3)
            )


def totals(outcomes: Sequence[Outcome]) -> list[Total]:
    """One for each kind of score that some case has."""
    scores = [each for outcome in outcomes for each in outcome.scores]
    by_kind = {kind: [each.passed for each in scores if each.kind == kind] for kind in get_args(Kind)}
    return [Total(kind, sum(marks), len(marks)) for kind, marks in by_kind.items() if marks]


def _wanted(examiner: Examiner, path: Path, case: Case) -> Subject | None:
    try:
        return examiner.wanted(case)
    except InputError as error:
        raise InputError(f'Fix the case "{case.title[:80]}" in {path}. {error}') from None
