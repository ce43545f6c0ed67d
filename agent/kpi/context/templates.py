"""`queries.md`: named metric SQL with parameters. Each template is a heading, a few words and a block of SQL."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from kpi.context.layout import Page
from kpi.context.markdown import Block, blocks, escape, one_line, plain
from kpi.errors import InputError, suggest

_Given = TypeVar("_Given")

# Strings, quoted names and comments come first, so that a colon inside one is passed over.
_PLACEHOLDER = r"""(?s)'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/|(?<![:\w]):([A-Za-z_]\w*)"""
_DEFAULT = (
    r"(?i)[(（]?(?:defaults?(?: to| is)?|既定値?|デフォルト値?)\s*[:：=]?\s*"
    r"(?:`([^`]*)`|([^\s)）]+?)\.?(?=$|[\s)）]))[)）]?"
)


@dataclass(frozen=True)
class Parameter:
    name: str
    default: str | None = None
    description: str = ""


@dataclass(frozen=True)
class Template:
    """`sql` names its parameters as `:name`. `lines` are its first and last lines in the file."""

    name: str
    sql: str
    description: str = ""
    parameters: tuple[Parameter, ...] = ()
    area: str | None = None
    path: str = ""
    lines: tuple[int, int] = (0, 0)

    def bind(self, given: Mapping[str, _Given]) -> dict[str, _Given | str]:
        """A value for every parameter: the one given, or else its default."""
        names = {each.name.lower(): each.name for each in self.parameters}
        for name in given:
            if name.lower() not in names:
                takes = f"It takes {', '.join(names.values())}." if names else "It takes none."
                raise InputError(f"The template {self.name} has no parameter {name!r}.{suggest(name, names)} {takes}")
        values: dict[str, _Given | str] = {p.name: p.default for p in self.parameters if p.default is not None}
        values |= {names[name.lower()]: value for name, value in given.items()}
        if missing := [name for name in names.values() if name not in values]:
            flags = " ".join(f"--param {name}=VALUE" for name in missing)
            raise InputError(f"The template {self.name} needs {', '.join(missing)}. Add {flags}.")
        return values


def placeholders(sql: str) -> list[str]:
    return list(dict.fromkeys(filter(None, re.findall(_PLACEHOLDER, sql))))


def template_key(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def read_templates(page: Page) -> Iterator[Template]:
    sections: list[list[Block]] = []
    for block in blocks(page.read()):
        is_part = template_key(block.text) in ("sql", "query", "parameters", "params", "パラメータ", "パラメーター")
        if block.kind == "heading" and not (is_part and sections):
            sections.append([block])
        elif sections and block.kind != "heading" and not is_part:
            sections[-1].append(block)
    for heading, *body in sections:
        code = next((each for each in body if each.kind == "code" and each.language in ("", "sql")), None)
        if not code or not code.text.strip():
            continue
        parameters = {name: Parameter(name) for name in placeholders(code.text)}
        description, last = [], code.line + code.text.count("\n") + 1
        for block in body:
            if block.kind in ("bullet", "row") and (parameter := _parameter(block.text, parameters)):
                parameters[parameter.name], last = parameter, max(last, block.line)
            elif block.kind in ("paragraph", "bullet") and block.line < code.line:
                description.append(plain(block.text))
        name, said = plain(heading.text).strip(), one_line(" ".join(description))
        where = (page.area, page.shown, (heading.line, last))
        yield Template(name, code.text.strip(), said, tuple(parameters.values()), *where)


def write_template(template: Template) -> list[str]:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", template.sql))])
    parameters = [
        f"- `{each.name}`" + ("" if each.default is None else f" (default: `{each.default}`)")
        for each in template.parameters
    ]
    # A first character such as # or - would turn the description into a heading or a bullet.
    description = re.sub(r"^[#+-]", r"\\\g<0>", escape(template.description).lstrip("＃"))
    parts = ([f"## {template.name}"], [description], parameters, [f"{fence}sql", *template.sql.split("\n"), fence])
    return [line for part in parts if any(part) for line in ("", *part)][1:]


def _parameter(text: str, known: Mapping[str, Parameter]) -> Parameter | None:
    found = re.match(r"[|\s*`:]*(\w+)[*`]*\s*(?:=\s*(?:`([^`]*)`|([^\s:：]+)))?(.*)", text)
    name = found and next((each for each in known if each.lower() == found[1].lower()), None)
    if not found or not name:
        return None
    default, rest = found[2] if found[2] is not None else found[3], found[4]
    if stated := re.search(_DEFAULT, rest):
        default, rest = stated[1] if stated[1] is not None else stated[2], rest.replace(stated[0], "")
    if default and len(default) > 1 and default[0] == default[-1] and default[0] in "'\"":
        default = default[1:-1]
    return Parameter(name, default, plain(rest).strip(" :：|-–—"))
