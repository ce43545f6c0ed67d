"""An answer, with each figure linked to the result that supports it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.assistant.conversations.events import Answer, LinkedFigure, Usage
from kpi.assistant.turns.turn import Turn
from kpi.language import Phrases
from kpi.tools.claims.check import Support
from kpi.tools.evidence import Evidence
from kpi.tools.figures import MARK, figures_in

ROWS_KEPT = 20


def compose(
    turn: Turn, text: str, *, model: str | None = None, usage: Usage | None = None, supports: Sequence[Support] = ()
) -> Answer:
    """With no `model`, the text is the built-in engine's own wording of its last result.

    A model's text comes with the `supports` that its review found, before any marks were put in.
    """
    casefile = turn.casefile
    supports = list(_placed(supports, text) if model else _own_figures(turn, text))
    ids = {each.id for each in turn.evidence} | {each.evidence for each in supports}
    used = [each for each in casefile.evidence.values() if each.id in ids or f"[{each.id}]" in text]
    diagnosis = main_diagnosis(turn)
    number = len(turn.store.events(turn.conversation, 0, "answer")) + 1
    return Answer(
        id=f"{turn.conversation}-{number}",
        conversation=turn.conversation,
        question=turn.asked.text,
        engine="claude" if model else "builtin",
        model=model,
        language=turn.asked.language,
        text=text,
        figures=tuple(_linked(each, casefile.evidence.get(each.evidence or "")) for each in supports),
        unverified=tuple(dict.fromkeys(each.figure.text for each in supports if each.status == "unverified")),
        misattached=tuple(dict.fromkeys(each.figure.text for each in supports if each.fault)),
        hypotheses=tuple(casefile.hypotheses(turn.evidence[0].id) if turn.evidence else ()),
        evidence=tuple(each.id for each in used),
        queries=tuple(q.model_copy(update={"rows": q.rows[:ROWS_KEPT]}) for each in used for q in each.as_queries()),
        diagnosis=diagnosis.id if diagnosis else None,
        files=tuple(dict.fromkeys(file.name for each in turn.evidence for file in each.files)),
        warnings=tuple(turn.warnings),
        usage=usage,
    )


def main_diagnosis(turn: Turn) -> Diagnosis | None:
    """The turn's first. Later ones explore around it."""
    return next((each.diagnosis for each in turn.evidence if each.diagnosis), None)


def with_findings(diagnosis: Diagnosis, answer: Answer) -> Diagnosis:
    """The built-in diagnosis with what Claude added to it. Its numbers and its verdict stay the built-in ones."""
    warnings = tuple(dict.fromkeys(diagnosis.warnings + answer.warnings))
    if answer.engine == "builtin":
        return diagnosis.model_copy(update={"warnings": warnings})
    own = {(each.statement, each.finding) for each in diagnosis.hypotheses}
    added = tuple(each for each in answer.hypotheses if (each.statement, each.finding) not in own)
    cited = {name for each in added for name in each.evidence}
    ran = {query.sql for query in diagnosis.queries}
    return diagnosis.model_copy(
        update={
            "engine": "claude",
            "narrative": full_text(answer),
            "unverified": answer.unverified,
            "warnings": warnings,
            "hypotheses": diagnosis.hypotheses + added,
            "queries": diagnosis.queries
            + tuple(q for q in answer.queries if "." not in q.id or q.id in cited or q.sql not in ran),
        }
    )


def full_text(answer: Answer) -> str:
    """The answer and any second opinion, in Markdown. Whatever shows it marks `unverified` in its own way."""
    return _with_opinion(answer).replace(MARK, "")


def _with_opinion(answer: Answer) -> str:
    if not (opinion := answer.second_opinion):
        return answer.text
    say = Phrases("kpi.assistant", answer.language)
    second, differences = say("answer.second_opinion", model=opinion.model), say("answer.disagreements")
    return f"{answer.text}\n\n### {second}\n\n{opinion.text}\n\n### {differences}\n\n{opinion.disagreements}"


def _placed(supports: Sequence[Support], text: str) -> Iterator[Support]:
    """Marks have moved the numbers along the text."""
    shift = 0
    for each in supports:
        shift = text.index(each.figure.text, each.figure.start + shift) - each.figure.start
        yield replace(each, figure=replace(each.figure, start=each.figure.start + shift, end=each.figure.end + shift))


def _own_figures(turn: Turn, text: str) -> Iterator[Support]:
    """The program wrote them, so each belongs to the result that its line cites, or else to the one cited above it."""
    measured = [each.id for each in turn.evidence if each.basis == "measured"]
    for figure in figures_in(text) if measured else ():
        read = text[: figure.end] + text[figure.end :].partition("\n")[0]
        cited = [name for name in re.findall(r"\[(e\d+)\\?\]", read) if name in measured]
        source = (cited or measured)[-1]
        stated = [each for each in turn.casefile.checker.holding(figure) if source in each.evidence and each.figure]
        yield Support(figure, "measured", source, stated[-1] if stated else None)


def _linked(support: Support, evidence: Evidence | None) -> LinkedFigure:
    figure = support.figure
    return LinkedFigure(
        text=figure.text,
        start=figure.start,
        end=figure.end,
        status=support.status,
        evidence=support.evidence,
        query=_query_behind(support, evidence) if evidence else None,
        figure=support.fact.figure if support.fact and evidence else None,
    )


def _query_behind(support: Support, evidence: Evidence) -> str | None:
    if support.fact and support.fact.query:
        return support.fact.query
    if not evidence.diagnosis:
        return evidence.queries[0].id if evidence.queries else None
    return next(iter(evidence.diagnosis.evidence), None)
