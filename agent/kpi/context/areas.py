"""`area.md`: an area's aliases, metrics and filter, as `Key: value` lines or as sections, and its playbook."""

import re
from dataclasses import dataclass

from kpi.context.markdown import Block, blocks, cells, key_and_value, plain, split_list, without_comments
from kpi.text.words import fold

_FIELD_NAMES = {
    "aliases": ("alias", "aliases", "also known as", "aka", "other names", "別名", "エイリアス", "呼び名", "呼称"),
    "metrics": ("metric", "metrics", "key metrics", "kpi", "kpis", "指標", "主要指標", "メトリクス"),
    "filter": ("filter", "filters", "where", "フィルタ", "フィルター", "絞り込み", "条件"),
}
_FIELDS = {name: field for field, names in _FIELD_NAMES.items() for name in names}
_PLAYBOOK = ("playbook", "プレイブック", "手順", "調査手順")
_NOTHING = ("", "none", "n/a", "-", "なし")


@dataclass(frozen=True)
class Area:
    """A product or project inside the company. `name` is its folder, and `filter` is SQL over dimension names."""

    name: str
    label: str
    aliases: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()
    filter: str | None = None
    playbook: str = ""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.name, self.label, *self.aliases)))


def read_area(name: str, text: str) -> Area:
    found: dict[str, list[str]] = {field: [] for field in _FIELD_NAMES}
    label, used = "", set[int]()
    field, in_section, in_playbook = None, False, False
    for block in blocks(text):
        key, value = _keyed(block)
        if block.kind == "heading":
            field, in_section, in_playbook = _FIELDS.get(key), True, key in _PLAYBOOK
            if not (field or label or in_playbook) and block.level == 1:
                label, value = plain(block.text), ""
            elif not field:
                continue
        elif key in _FIELDS and not (in_playbook and found[_FIELDS[key]]):
            # A label alone on its line, in bold or underlined, opens a section as a heading does.
            field, in_section = _FIELDS[key], not key_and_value(block.text)[0] and block.kind == "paragraph"
        elif field and _belongs(block, field, found[field], in_section):
            value = block.text
        else:
            field = field if in_section else None
            continue
        if field and value.strip().lower() not in _NOTHING:
            found[field].append(value)
        used.update(range(block.line, block.line + (block.text.count("\n") + 2 if block.kind == "code" else 1)))
    rest = "\n".join(line for number, line in enumerate(text.split("\n"), 1) if number not in used)
    playbook = re.sub(r"\n{3,}", "\n\n", re.sub(r"\A(?:\s*---(?:\n|$))+", "", without_comments(rest))).strip()
    aliases = [alias for value in found["aliases"] for alias in split_list(value)]
    metrics = [each for value in found["metrics"] for each in split_list(re.split(r"[:：(（]| [-–—] ", value)[0])]
    if label and label != name:
        aliases.append(label)
    unique = (tuple(dict.fromkeys(aliases)), tuple(dict.fromkeys(metrics)))
    return Area(name, label or name, *unique, _filter(found["filter"]), playbook)


def _keyed(block: Block) -> tuple[str, str]:
    if block.kind == "code":
        return "", ""
    if block.kind == "row":
        key, value = [*cells(block.text), ""][:2]
    else:
        key, value = key_and_value(block.text)
    return fold(plain(key or (block.text if block.kind in ("heading", "paragraph") else ""))).strip(), value


def _belongs(block: Block, field: str, values: list[str], in_section: bool) -> bool:
    """Whether a line with no key of its own is a further value of the field above it."""
    if not block.text:
        return False
    if field == "filter":
        is_code = block.kind == "code" or block.text.startswith("`")
        goes_on = re.match(r"(?i)(and|or)\b", block.text) or (values and re.search(r"(?i)\b(and|or)$", values[-1]))
        return bool(
            goes_on or ((is_code or re.search(r"[=<>]|(?i:\b(in \(|like '|is null))", block.text)) and not values)
        )
    if block.kind == "bullet":
        return in_section or block.level > 0 or not key_and_value(block.text)[0]
    return not values or values[-1].endswith((",", "、"))


def _filter(lines: list[str]) -> str | None:
    quoted = (re.match(r"`+([^`]+)`", line.strip()) for line in lines)
    sql = "\n".join(code[1] if code else line for code, line in zip(quoted, lines, strict=True)).strip()
    if re.fullmatch(r'"[^"]*"', sql):
        sql = sql[1:-1]
    if "'" not in sql:
        sql = sql.replace("‘", "'").replace("’", "'")
    return re.sub(r"(?i)^where\s+", "", sql).rstrip("; ") or None
