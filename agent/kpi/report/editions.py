"""One document for different readers: with or without its workings, and with or without words for a command line."""

import re
from dataclasses import replace
from typing import TypeVar

from kpi.language import Language
from kpi.report.document import Block, Bullets, Cell, Document, Headline, Paragraph, Span, Table, Text
from kpi.result import Result
from kpi.wording import Wording
from kpi.wording.errors import translated
from kpi.wording.formats import value_label

WORKINGS = ("mix_and_rate", "drill_down", "timeline", "lineage", "arithmetic", "checks", "evidence")
"""The sections that show how a finding was reached, by their keys in the catalog."""

_SENTENCE = re.compile(r".+?(?:\.(?: |$)|。|$)")
_COMMAND_LINE = re.compile(r"(?<![\w-])--[a-z]{2}|`kpi |\bkpi (?:collect|remember|lineage|diagnose|query)\b|kpi\.yml")
_EXAMPLE_FLAGS = re.compile(r",(?: with| as in| or use) (?:--[a-z]|kpi )[^.]*(?=\.(?: |$))")
_FLAG_AS_NOUN = re.compile(r"(?<=another )--|(?<=longer )--")
_DIMENSION = re.compile(r"(?<![A-Za-z0-9_])[a-z][a-z0-9_]*__[a-z][a-z0-9_]*")

ResultT = TypeVar("ResultT", bound=Result)


def without_commands(text: str) -> str:
    """Without the later sentences that only say what to type.

    >>> without_commands("No period was given. Change it with --period.")
    'No period was given.'
    """
    first, *others = _SENTENCE.findall(text) or [text]
    kept = [each for each in others if not _COMMAND_LINE.search(each)]
    return text if kept == others else "".join([first, *kept]).rstrip()


def error_for_readers(message: str, language: Language) -> str:
    """Advice keeps its point and loses its flags.

    >>> error_for_readers("Name two segments, as in --by device. Choose another --period. Add it with --where.", "en")
    'Name two segments. Choose another period.'
    """
    text = _EXAMPLE_FLAGS.sub("", translated(message, language))
    return with_labels(without_commands(_FLAG_AS_NOUN.sub("", text)), Wording(language))


def with_labels(text: str, say: Wording) -> str:
    """Where a sentence quotes a filter, its dimensions and values go by what people call them."""
    labelled = _DIMENSION.sub(lambda name: say.dimension(name[0]), text)
    return text if labelled == text else re.sub(r"(?<=')\w+(?=')", lambda value: value_label(value[0]), labelled)


def for_readers(result: ResultT) -> ResultT:
    """The result as the page and files state it, to someone who has no command line."""
    say = Wording(result.language)

    def reworded(sentences: tuple[str, ...]) -> tuple[str, ...]:
        # A sentence that states figures keeps its characters in their places.
        return tuple(
            without_commands(each if each in result.sentences else with_labels(each, say)) for each in sentences
        )

    return result.model_copy(
        update={"assumptions": reworded(result.assumptions), "warnings": reworded(result.warnings)}
    )


def leading_with_headline(document: Document, result: Result) -> Document:
    """The finding in a few words comes first. A longer conclusion is kept `in_full`."""
    if not result.headline or result.unverified or result.headline == result.conclusion:
        return document
    return replace(document, conclusion=(Span(result.headline),), in_full=(Span(result.conclusion),))


def without_workings(document: Document) -> Document:
    """For paper and slides. The tags that name queries go with the queries."""
    left_out = {document.say(f"sections.{key}") for key in WORKINGS}
    sections = (
        replace(section, blocks=tuple(_uncited(each) for block in section.blocks for each in _shortened(block)))
        for section in document.sections
        if section.title.text not in left_out
    )
    return replace(
        document,
        headlines=tuple(Headline(each.label, uncited(each.value)) for each in document.headlines),
        opening=tuple(map(_uncited, document.opening)),
        sections=tuple(sections),
    )


def _shortened(block: Block) -> tuple[Block, ...]:
    return block.digest if isinstance(block, Table) and block.digest else (block,)


def _uncited(block: Block) -> Block:
    match block:
        case Paragraph():
            return replace(block, text=_uncited_text(block.text))
        case Bullets():
            return replace(block, items=tuple(map(uncited, block.items)))
        case Table():
            return replace(block, rows=tuple(tuple(map(uncited, row)) for row in block.rows))
    return block


def uncited(cell: Cell) -> Cell:
    return replace(cell, text=_uncited_text(cell.text), note=_uncited_text(cell.note))


def _uncited_text(text: Text) -> Text:
    kept = [span for span in text if span.style != "evidence"]
    while kept and not kept[-1].text.strip():
        kept.pop()
    return tuple(kept)
