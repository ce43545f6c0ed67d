"""What the loop says to Claude. The method itself is in the plugin's skills: see `kpi.tools.skills`."""

from importlib.resources import files


def prompt(name: str, /, **values: object) -> str:
    """The Markdown file of that name, with `{placeholders}` filled in if any values are given."""
    text = (files(__name__) / f"{name}.md").read_text(encoding="utf-8").strip()
    return text.format(**values) if values else text
