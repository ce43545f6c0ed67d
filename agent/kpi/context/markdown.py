"""The little of Markdown that knowledge files use, read leniently and written so that text stays text."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

MAX_URL = 2000

_BULLET = re.compile(r"(?:[-*+–—]\s+|\d{1,3}[.)]\s+(?!\d{1,2}\.)|[・•●○■◆－＊]\s*|[-*](?=\d{4}|~~|[^\x00-\x7f]))")
_HEADING = re.compile(r"([#＃]{1,6})(?![#＃])(?:\s+|(?=\D|\d{4}))(.*)")
_COMMENT = re.compile(r"(?<!\\)<!--(?:(?!<!--).)*?-->")
_MARK = re.compile(r"(?<!\\)<!-- id:[^<>]*-->")
_RULE = re.compile(r"[-=*_|: ]{3,}")
_SPECIAL = re.compile(r"[\\`*\[\]<>~|]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_MARKUP = re.compile(r"\\([!-/:-@\[-`{-~])|\*\*|`")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")


@dataclass
class Block:
    """A heading, bullet, paragraph, table row or piece of code. `level` is a heading's rank or a bullet's indent."""

    kind: Literal["heading", "bullet", "paragraph", "row", "code"]
    line: int
    text: str
    level: int = 0
    language: str = ""


def blocks(text: str) -> Iterator[Block]:
    """Each line outside comments as a block, and each fenced piece of code as one."""
    fence, code, in_comment = "", Block("code", 0, ""), False
    for number, line in enumerate(_without_colours(text).split("\n"), 1):
        bare = line.strip()
        # A fence or a comment left open must not hide the lines that kpi appends.
        if bare.startswith(("- ", "* ", "+ ")) and (mark := _MARK.search(bare)):
            in_comment = False
            # A person may have typed on past the mark: a remark, or the end of a strike.
            yield Block("bullet", number, f"{bare[2 : mark.start()].strip()}{bare[mark.end() :]} {mark[0]}")
        elif fence:
            if bare.startswith(fence) and not bare.strip(fence[0]):
                fence = ""
                yield code
            else:
                code.text += line + "\n"
        elif bare.startswith(("```", "~~~")) and bare[0] not in bare.lstrip(bare[0]) and not in_comment:
            language = bare.lstrip(bare[0])
            fence, code = bare.removesuffix(language), Block("code", number, "", language=language.strip().lower())
        else:
            if in_comment:
                _, closed, bare = bare.partition("-->")
                in_comment = not closed
            if "<!--" in bare:
                bare = _COMMENT.sub("", bare)
                in_comment = bare.startswith("<!--")
            if bare.strip() and not in_comment:
                yield _block(number, bare.strip(), len(line) - len(line.lstrip()))
    if fence:
        yield code


def _block(number: int, bare: str, indent: int) -> Block:
    bare = bare.removeprefix(">").lstrip()
    if _RULE.fullmatch(bare):
        return Block("row" if "|" in bare else "paragraph", number, "")
    if heading := _HEADING.fullmatch(bare):
        return Block("heading", number, heading[2].rstrip("# "), len(heading[1]))
    if bullet := _BULLET.match(bare):
        return Block("bullet", number, bare[bullet.end() :], indent)
    return Block("row" if bare.startswith("|") else "paragraph", number, bare, indent)


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip("|"))]


def split_list(text: str) -> list[str]:
    items = (plain(item).strip(" \"'「」[].。") for item in re.split(r"[,;、，；\t]| / |／", text))
    return [item for item in items if item]


def key_and_value(text: str) -> tuple[str, str]:
    """The two sides of `**Key:** value`, or two empty strings."""
    found = re.match(r"([^:：=]{1,80})[:：=](?:\*\*|__)?(.*)", text)
    return (found[1].strip("*_`\"' 　\t"), found[2].strip()) if found else ("", "")


def without_comments(text: str) -> str:
    return re.sub(r"(?s)(?<!\\)<!--(?:(?!<!--).)*?-->\n?", "", text).strip()


def without_html(text: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", " ", text))


def one_line(text: str) -> str:
    """`text` with no line break, terminal escape or invisible character."""
    return " ".join(_INVISIBLE.sub(" ", _without_colours(text)).split())


def _without_colours(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def shorten(text: str, limit: int) -> str:
    text = one_line(text)
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def escape(text: str) -> str:
    """One line that reads back as `text`, and in which Markdown finds no link, tag, comment or emphasis."""
    return _SPECIAL.sub(r"\\\g<0>", one_line(text))


def plain(text: str) -> str:
    """What `text` says, without escapes, bold or code marks."""
    return _MARKUP.sub(lambda found: found[1] or "", text)


def safe_url(url: str | None) -> str | None:
    """A web address that can't end a Markdown link early, or None for anything else."""
    if not url or not re.match(r"https?://\S", url.strip(), re.IGNORECASE):
        return None
    without_login = re.sub(r"(?<=://)[^/?#]*@", "", url.strip(), count=1)
    quoted = quote(without_login, safe="%/:=&?#+!$,;@~-._", errors="replace")
    return quoted if len(quoted) <= MAX_URL and not quoted.endswith("://") else None
