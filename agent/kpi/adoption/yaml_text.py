"""Writing YAML, and adding to a file that people wrote without moving one of its characters.

A round trip through a YAML library would keep the comments but restyle the rest, and bury the addition in the diff.
"""

from collections.abc import Sequence
from functools import lru_cache
from textwrap import indent
from typing import Any

import yaml

from kpi.errors import InputError

Step = str | dict[str, str]
"""A key of a mapping, or `{"name": NAME}` for an item of a list."""

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        """An entry with a description is too long for one line."""
        return super().represent_mapping(tag, mapping, False if "description" in mapping else flow_style)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def dump(value: object, *, flow: bool | None = None) -> str:
    """In the style of dbt's docs: lists are indented, and the innermost collections take one line."""
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=flow, width=10_000)


def add(text: str, steps: Sequence[Step], value: object) -> str:
    """The text with `value` at the end of `steps`. A value that is already there stays."""
    try:
        node, key, depth = _composed(text), None, 0
        while depth < len(steps) and (found := _child(node, steps[depth])):
            (key, node), depth = found, depth + 1
        if depth == len(steps):
            return text
        edited = _inserted(text, key, node, _nested(steps[depth:], value))
        before, after = _loaded(text), _loaded(edited)
        # An anchor or a merge key can make an insertion mean more than was intended.
        if _without(after, steps[: depth + 1]) == _without(before, steps[: depth + 1]) != after:
            return edited
    except (yaml.YAMLError, LookupError, TypeError, AttributeError):
        pass
    raise InputError("it can't be added to without changing what is there")


def merge(text: str, steps: Sequence[Step], addition: Any) -> str:
    """The text with all of `addition` at the end of `steps`. Named items of a list are merged with their namesakes."""
    if not has(text, steps):
        return add(text, steps, addition)
    # Each insertion goes above the one before.
    if isinstance(addition, dict):
        for key, value in reversed(addition.items()):
            text = merge(text, [*steps, key], value)
    elif _is_named_list(addition):
        for item in reversed(addition):
            text = merge(text, [*steps, {"name": item["name"]}], item)
    return text


def merged(data: Any, addition: Any) -> Any:
    """Like `merge`, for data that is not yet text."""
    if isinstance(data, dict) and isinstance(addition, dict):
        return data | {key: merged(data[key], each) if key in data else each for key, each in addition.items()}
    if _is_named_list(data) and _is_named_list(addition):
        by_name = [{item["name"]: item for item in items} for items in (data, addition)]
        return list(merged(*by_name).values())
    return data


def _is_named_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) and "name" in item for item in value)


def has(text: str, steps: Sequence[Step]) -> bool:
    try:
        node = _composed(text)
    except yaml.YAMLError:
        return False
    for step in steps:
        if not (found := _child(node, step)):
            return False
        node = found[1]
    return True


@lru_cache(maxsize=4)
def _composed(text: str) -> yaml.Node | None:
    node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    return node


@lru_cache(maxsize=4)
def _loaded(text: str) -> Any:
    return yaml.load(text, LOADER)


def _child(node: yaml.Node | None, step: Step) -> tuple[yaml.Node | None, yaml.Node] | None:
    if isinstance(step, str) and isinstance(node, yaml.MappingNode):
        return next(((key, value) for key, value in node.value if key.value == step), None)
    if isinstance(step, dict) and isinstance(node, yaml.SequenceNode):
        # Of two entries with one name, dbt keeps the later.
        for item in reversed(node.value):
            if (name := _child(item, "name")) and str(name[1].value).lower() == step["name"].lower():
                return None, item
    return None


def _nested(steps: Sequence[Step], value: Any) -> Any:
    for step in reversed(steps):
        value = {step: value} if isinstance(step, str) else [step | value]
    return value


def _inserted(text: str, key: yaml.Node | None, node: Any, addition: object) -> str:
    if getattr(node, "flow_style", False):
        items = dump(addition, flow=True).strip()[1:-1]
        at = text.rindex("}" if isinstance(node, yaml.MappingNode) else "]", 0, node.end_mark.index)
        inside = text[:at].rstrip(" ")
        return (
            f"{inside}{' ' if inside.rstrip().endswith(',') else ', ' * bool(node.value)}{items}{text[len(inside) :]}"
        )
    line, column = _place(key, node)
    ending = "\r\n" if "\r\n" in text else "\n"
    lines = text.removesuffix(ending).split(ending)
    lines[line + 1 : line + 1] = indent(_block(addition), " " * column).splitlines()
    return ending.join(lines) + ending


def _place(key: Any, node: Any) -> tuple[int, int]:
    """The line to insert after, and the indentation."""
    if isinstance(node, yaml.ScalarNode):
        return key.start_mark.line, key.start_mark.column + 2
    if isinstance(node, yaml.SequenceNode):
        return key.start_mark.line, node.start_mark.column
    one_liners = [
        name.start_mark.line
        for name, value in node.value
        if isinstance(value, yaml.ScalarNode) and value.value and value.end_mark.line == name.start_mark.line
    ]
    return (one_liners or [key.start_mark.line])[-1], node.value[0][0].start_mark.column


def _block(addition: object) -> str:
    text = dump(addition)
    return dump(addition, flow=False) if text.startswith(("{", "[")) else text


def _without(data: Any, steps: Sequence[Step]) -> Any:
    """The data without what stands at the end of the steps."""
    step, *rest = steps
    if isinstance(step, str):
        entries = dict(data or {})
        if rest:
            return entries | {step: _without(entries.get(step), rest)}
        return {key: value for key, value in entries.items() if key != step}
    is_it = [str(item.get("name")).lower() == step["name"].lower() for item in data or ()]
    pairs = zip(data or (), is_it, strict=True)
    return [_without(item, rest) if it else item for item, it in pairs if rest or not it]
