"""Write the reference pages that come from the code: `python -m scripts.reference`."""

import inspect
import json
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer
from pydantic import BaseModel, ByteSize

from kpi.cli import build_app
from kpi.settings import Settings

DOCS = Path(__file__).resolve().parents[1] / "docs"
_GENERATED = "<!-- Written by `make docs` from the code. -->"
_SHARED = ("--project-dir", "--profiles-dir", "--target")
_COMMANDS = """\
# Commands

Every command that reads a project takes `--project-dir`, `--profiles-dir` and `--target`, and works from any folder.
`profiles.yml` is looked for by the flag, `DBT_PROFILES_DIR`, the project, the working directory, then `~/.dbt`.
`kpi --version` shows the version, and `kpi --install-completion` sets up your shell's completion.

With `--json`, standard output holds only JSON. Progress goes to standard error. A range `A..B` includes both ends.

| Exit status | Means |
| --- | --- |
| 0 | Success. An answer is one even if it has marked figures or fell back to the built-in engine. |
| 1 | A check found problems, or the warehouse or a service failed. |
| 2 | The input was refused. |
"""
_SETTINGS = """\
# Settings

`kpi.yml` stands beside `dbt_project.yml`, and is optional. Secrets go in the environment, never here. Keys may be typed
in any letter case, and an unknown key is refused with the nearest known one. A dot below stands for nesting:

```yaml
country: JP
timezone: Asia/Tokyo
limits:
  bytes_per_query: 50 GB
```

[Collectors](collectors.md) describes the keys of each type of source.

| Key | Default | Meaning |
| --- | --- | --- |"""


def commands_page():
    parts = [_GENERATED, _COMMANDS.rstrip()]
    for name, command in typer.main.get_command(build_app()).commands.items():
        shown = [each for each in command.params if each.opts[0] not in _SHARED and not getattr(each, "hidden", False)]
        rows = [_row(f"`{_usage(each)}`", _meaning(each)) for each in shown]
        parts += [f"## kpi {name}", inspect.cleandoc(command.help)]
        parts += ["\n".join(["| Argument | Meaning |", "| --- | --- |", *rows])] if rows else []
    return "\n\n".join(parts) + "\n"


def settings_page():
    return "\n".join([_GENERATED, "", _SETTINGS, *_setting_rows(Settings, "")]) + "\n"


def _usage(parameter):
    if parameter.param_type_name == "argument":
        return parameter.metavar or parameter.name.upper()
    annotation = parameter.type_descriptor.annotation
    choices = "|".join(get_args(annotation)) if get_origin(annotation) is Literal else ""
    value = "" if parameter.is_flag else parameter.metavar or choices or parameter.opts[0].lstrip("-").upper()
    return f"{', '.join([*parameter.opts, *parameter.secondary_opts])} {value}".strip()


def _meaning(parameter):
    default = f" Default: `{parameter.default}`." if parameter.default else ""
    return f"{parameter.help or ''}{default}".strip()


def _setting_rows(section, prefix):
    for name, field in section.model_fields.items():
        if field.description:
            yield _row(f"`{prefix}{name}`", _default(field), field.description)
        for inner in (field.annotation, *get_args(field.annotation)):
            if inspect.isclass(inner) and issubclass(inner, BaseModel):
                each = "[]" if isinstance(field.default, list) else ".NAME" if isinstance(field.default, dict) else ""
                yield from _setting_rows(inner, f"{prefix}{name}{each}.")


def _default(field):
    if field.is_required():
        return "required"
    if isinstance(field.default, ByteSize):
        return f"`{field.default / 1e9:g} GB`"
    return "" if field.default in (None, "", [], {}) else f"`{json.dumps(field.default).strip(chr(34))}`"


def _row(*cells):
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


PAGES = {"cli.md": commands_page, "settings.md": settings_page}

if __name__ == "__main__":
    for name, write in PAGES.items():
        (DOCS / name).write_text(write(), encoding="utf-8")
