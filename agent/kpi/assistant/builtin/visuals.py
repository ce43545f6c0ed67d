"""Charts, decks and reports that the built-in engine makes on request."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Any, get_args

from kpi.analyses.values.measuring import GRAINS, is_total
from kpi.analyses.values.result import Values
from kpi.assistant.turns import markdown
from kpi.assistant.turns.calls import run_call
from kpi.assistant.turns.cues import has_cue, without_cues
from kpi.assistant.turns.first_steps import in_words, read
from kpi.assistant.turns.turn import Turn
from kpi.errors import InputError
from kpi.question.words import without_phrases
from kpi.tools.evidence import Evidence
from kpi.tools.reports import Format
from kpi.wording import Wording
from kpi.workspace import Workspace

# The particular kinds come first, since "stacked bar" also says "bar".
_KINDS = ("stacked_bar", "horizontal_bar", "waterfall", "scatter", "pie", "area", "bar", "line")
_FORMAT_WORDS = {"word": "docx", "excel": "xlsx", "markdown": "md", "ワード": "docx", "エクセル": "xlsx"}


def make_visual(turn: Turn, look_up: Callable[[str], str]) -> str | None:
    """The reply, if the message asks for a file. `look_up` first answers whatever else it asks."""
    # "Revenue for the board deck" asks for no deck.
    text = without_phrases("purpose", turn.asked.text)
    # "Why did it slide?" and "for my deck: why the drop?" are questions, unless they say to add the answer.
    if has_cue("deck", text) and (not has_cue("why", text) or has_cue("adding", text)):
        return _said(turn, _deck(turn, text, look_up))
    if not has_cue("chart", text) and (not has_cue("report", text) or has_cue("review", text)):
        return None
    rest = without_cues(without_phrases("a_report", text), "chart", "report", *_KINDS, "formats")
    answer = look_up(rest) if re.search(r"[^\W_]", without_cues(rest, "filler")) else ""
    return f"{answer}\n\n{_chart(turn, text) if has_cue('chart', text) else _said(turn, _report(turn, text))}".strip()


def _said(turn: Turn, evidence: Evidence, *notes: str) -> str:
    """A deck's slides are listed with their numbers, by which the next message can change them."""
    lead = turn.say(f"answer.{evidence.files[0].kind}", name=evidence.files[-1].name)
    titles = [slide["title"] for slide in _slides(evidence)] if evidence.tool == "write_deck" else []
    return markdown.reply(turn.asked.language, lead, notes=titles or (*notes, *evidence.caveats), numbered=bool(titles))


def _chart(turn: Turn, text: str) -> str:
    source = _latest(turn, lambda each: each.basis == "measured", "chart")
    kind = next((kind for kind in _KINDS if has_cue(kind, text)), None)
    rate = turn.wait(turn.using_workspace(partial(_no_total, source))) if kind in ("pie", "stacked_bar") else None
    chart = _draw(turn, source, "bar" if rate else kind)
    # A deck that shows this chart is redrawn with it.
    deck = _current_deck(turn)
    for slide in (slide for slide in deck["slides"] if _source(turn, slide.get("show")) == source.id):
        slide["show"] = chart.id
    if any(slide.get("show") == chart.id for slide in deck["slides"]):
        run_call(turn, "write_deck", **deck)
    return _said(turn, chart, *[turn.say("answer.no_pie", metric=rate)] * bool(rate))


def _draw(turn: Turn, source: Evidence, kind: str | None = None) -> Evidence:
    """A result that has a chart already gets it revised."""
    charts = [each.id for each in turn.casefile.evidence.values() if each.tool == "make_chart"]
    earlier = [each for each in charts if _source(turn, each) == source.id]
    drawn = list(source.result.drawn) if isinstance(source.result, Values) and len(source.units) > 1 else None
    return run_call(turn, "make_chart", id=(earlier or [source.id])[-1], kind=kind, y=drawn)


def _no_total(source: Evidence, workspace: Workspace) -> str | None:
    """The label of a metric in the result whose parts don't add up."""
    if not (result := source.diagnosis or source.result):
        return None
    for name in result.request.metrics:
        if result.request.per not in (None, *GRAINS) or not is_total(workspace.metrics.formula(name)):
            return Wording(result.language).label(workspace.catalog.metric(name))
    return None


def _report(turn: Turn, text: str) -> Evidence:
    words = {each: each for each in get_args(Format)} | _FORMAT_WORDS
    named = [name for word, name in words.items() if re.search(rf"(?<![a-z]){word}(?![a-z])", text.lower())]
    # Figures that were looked up after an analysis are not what a bare "write a report" means.
    results = [each for each in turn.casefile.evidence.values() if each.diagnosis or each.result]
    meant = [each for each in results if each in turn.evidence or not isinstance(each.result, Values)] or results
    source = _latest(turn, meant.__contains__, "report")
    return run_call(turn, "write_report", id=source.id, format=next(iter(named), "html"))


def _deck(turn: Turn, text: str, look_up: Callable[[str], str]) -> Evidence:
    """A first request gathers every result so far. Later ones add the new results, or remove or rename a slide."""
    deck = _current_deck(turn)
    slides = deck["slides"]
    quoted = re.search(r"[\"“「](.+)[\"”」]", text)
    rest = text.replace(quoted[0], " ") if quoted else text
    number = _slide_number(turn, rest, len(slides))
    if has_cue("remove", rest):
        if not number or len(slides) == 1:
            raise InputError(turn.say("refusal.which_slide"))
        del slides[number - 1]
    elif quoted and number:
        slides[number - 1]["title"] = quoted[1]
    elif quoted and slides:
        deck["title"] = quoted[1]
    else:
        deck["title"] = quoted[1] if quoted else deck["title"]
        added = _new_slides(turn, _meant(turn, rest, look_up))
        if slides and not added:
            raise InputError(turn.say("refusal.nothing_to_add"))
        slides += added
    if not slides:
        raise InputError(turn.say("refusal.no_deck"))
    return run_call(turn, "write_deck", **deck)


def _meant(turn: Turn, text: str, look_up: Callable[[str], str]) -> list[Evidence]:
    """The results for a deck: those of a question within the message, the last one for "add it", or else all."""
    question = without_cues(text, "adding", "deck")
    if not _is_a_question(turn, question):
        measured = [each for each in turn.casefile.evidence.values() if each.basis == "measured"]
        return measured[-1:] if has_cue("latest", text) else measured
    look_up(question)
    return [each for each in turn.evidence if each.basis == "measured"]


def _is_a_question(turn: Turn, text: str) -> bool:
    try:
        return in_words(text).is_unread and bool(read(turn, in_words(text), None))
    except InputError:
        return False


def _new_slides(turn: Turn, results: list[Evidence]) -> list[dict[str, Any]]:
    """One for each result that no deck has held, with its latest chart if it has one."""
    every = list(turn.casefile.evidence.values())
    held = {_source(turn, slide.get("show")) for each in every if each.tool == "write_deck" for slide in _slides(each)}
    charts = {_source(turn, each.id): each.id for each in every if each.tool == "make_chart"}
    slides = []
    for each in (each for each in results if each.id not in held and not each.is_empty):
        result = each.diagnosis or each.result
        title = (result.headline or result.conclusion) if result else each.title or each.queries[0].purpose
        bullets = list(result.support) if result else []
        show = charts.get(each.id) or (_draw(turn, each).id if len(each.rows) > 12 else each.id)
        slides.append({"title": title, "bullets": bullets, "show": show})
    return slides


def _slide_number(turn: Turn, text: str, count: int) -> int | None:
    digits = re.search(r"\d{1,3}", unicodedata.normalize("NFKC", text))
    number = int(digits[0]) if digits else count if has_cue("last", text) else 1 if has_cue("first", text) else None
    if number is not None and not 1 <= number <= count:
        raise InputError(turn.say("refusal.no_slide", number=number, count=count))
    return number


def _current_deck(turn: Turn) -> dict[str, Any]:
    for each in reversed(turn.casefile.evidence.values()):
        if each.tool == "write_deck":
            return each.input | {"slides": _slides(each)}
    return {"title": turn.store.title(turn.conversation), "slides": []}


def _slides(deck: Evidence) -> list[dict[str, Any]]:
    slides: Any = deck.input["slides"]
    return [dict(slide) for slide in slides]


def _source(turn: Turn, evidence_id: str | None) -> str | None:
    """The result that a chart was drawn from, or that result itself."""
    evidence = turn.casefile.find(evidence_id) if evidence_id else None
    return _source(turn, str(evidence.input["id"])) if evidence and evidence.tool == "make_chart" else evidence_id


def _latest(turn: Turn, fits: Callable[[Evidence], bool], kind: str) -> Evidence:
    for each in filter(fits, reversed(turn.casefile.evidence.values())):
        return each
    raise InputError(turn.say(f"refusal.no_{kind}"))
