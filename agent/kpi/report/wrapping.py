"""Line breaks for a terminal. rich breaks only at spaces, which leaves Japanese ragged and strands its punctuation."""

import re
from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.measure import Measurement
from rich.text import Text

_WIDE = "\u3000-\u9fff\uff00-\uffef"
_NEVER_FIRST = "、。，．）」』】：；！？ーぁぃぅぇぉっゃゅょァィゥェォッャュョ"
# A word keeps its value, its unit or, for a month, its day. A Japanese date is a word too.
_WORD = rf"\d+月\d+日|[A-Z][a-z]{{2}} \d[^\s{_WIDE}]*|[^\s{_WIDE}]+(?: = [^\s{_WIDE}]+| pp\b|ポイント|[年月日])?"
# What stays on one line: opening brackets, a word or one wide character, and whatever may not start a line.
_PIECE = re.compile(rf"[「『（【“(]*(?:{_WORD}|.)[{_NEVER_FIRST}]*(?:[”)][,.;:]?)*(?: ·)? *")
# Short phrases in a list parted by dots stay whole too.
_PHRASE_END = re.compile(r"(?<= · )")
_LONGEST_PHRASE = 46


class Wrapped:
    """Text that fills its width, hanging from `marker`."""

    def __init__(self, text: Text, marker: Text | None = None) -> None:
        self._lines = text.split("\n")
        self._marker = marker or Text()

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(2, max(line.cell_len for line in self._lines) + self._marker.cell_len)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        lead, room = self._marker, max(options.max_width - self._marker.cell_len, 2)
        for line in self._lines:
            for part in line.divide(_breaks(line.plain, room)):
                part.rstrip()
                yield Text.assemble(lead, part)
                lead = Text(" " * self._marker.cell_len)


def _breaks(text: str, room: int) -> Iterator[int]:
    at = used = 0
    for whole in _pieces(text, room):
        for piece in _fitting(whole, room):
            if used and piece.strip() and used + cell_len(piece.rstrip()) > room:
                yield at
                used = 0
            at += len(piece)
            used += cell_len(piece)


def _pieces(text: str, room: int) -> Iterator[str]:
    for phrase in _PHRASE_END.split(text):
        yield from [phrase] if cell_len(phrase) <= min(room, _LONGEST_PHRASE) else _PIECE.findall(phrase)


def _fitting(piece: str, room: int) -> list[str]:
    """A name too long for a line is broken after its underscores and dots, or failing that anywhere."""
    if cell_len(piece.rstrip()) <= room:
        return [piece]
    parts = re.split(r"(?<=[_./ -])", piece)
    return [bit for part in parts for bit in ([part] if cell_len(part.rstrip()) <= room else part)]
