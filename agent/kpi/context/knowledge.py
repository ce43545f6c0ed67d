"""What a team has written down in `knowledge/`, for everyone and for each area."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from kpi.context.areas import Area, read_area
from kpi.context.corrections import Correction, MetricNames, read_corrections
from kpi.context.entry import Entry, digest
from kpi.context.glossary import Glossary, read_terms
from kpi.context.layout import Page, area_names, page, pages, writing
from kpi.context.markdown import escape, without_comments
from kpi.context.memory_format import strike, unstrike
from kpi.context.templates import Parameter, Template, placeholders, read_templates, template_key, write_template
from kpi.errors import InputError, KpiError, suggest
from kpi.files import write_atomically
from kpi.project import Project
from kpi.text.words import words

MAX_TEMPLATE = 20_000

_CORRECTIONS = "learned-corrections.md"
_QUERIES = "queries.md"


class Knowledge:
    def __init__(self, project: Project) -> None:
        self.project = project

    def areas(self) -> tuple[Area, ...]:
        return self._areas

    def area(self, name: str) -> Area:
        """The area with this folder, title or alias."""
        exact = [area for area in self._areas if area.name == name]
        wanted = "".join(words(name))
        found = exact or [area for area in self._areas if any("".join(words(each)) == wanted for each in area.names)]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{name!r} could be {' or '.join(area.name for area in found)}. Give the folder's name.")
        near = suggest(name, (area.name for area in self._areas))
        known = f" The areas are {', '.join(area.name for area in self._areas[:20])}." if self._areas else ""
        raise InputError(f"There is no area {name[:60]!r}.{near or known} A new one is a folder in knowledge/areas/.")

    def glossary(self) -> Glossary:
        return self._glossary

    def briefing(self, area: str | None = None, max_characters: int = 12_000) -> str:
        """What an investigator should know before starting. Long parts are cut evenly, and say where the rest is."""
        chosen = self.area(area) if area else None
        name = chosen.name if chosen else None
        parts = [(file, _playbook(read_area(name or "", file.read()))) for file in self._visible("area.md", name)]
        for file in self._visible(_CORRECTIONS, name):
            parts.append((file, "\n".join(f"- {text}" for _, text in read_corrections(file.read()))))
        for file in self._visible("institutional-context.md", name):
            parts.append((file, without_comments(file.read())))
        for file in self._visible(_QUERIES, name):
            parts.append((file, "\n".join(map(_signature, read_templates(file)))))
        return _fitted([(f"## {file.shown}\n{text}") for file, text in parts if text], max_characters)

    def collecting_instructions(self, area: str | None) -> str:
        """What to keep and drop when Claude summarises for `kpi collect`: everyone's, then the area's."""
        texts = [without_comments(file.read()) for file in reversed(self._visible("collect-instructions.md", area))]
        return _fitted(list(filter(None, texts)), 12_000)

    def corrections(self, metric: str, area: str | None, names: Mapping[str, Sequence[str]]) -> tuple[Correction, ...]:
        """The corrections, everyone's and the area's, that bear on `metric`."""
        every, finder = self._corrections(area, names)
        return tuple(
            each
            for each in every
            if metric in each.metrics or (finder and len(each.metrics) > 1 and finder.shares_subject(each.text, metric))
        )

    def effect_of(self, correction: Entry, names: Callable[[], Mapping[str, Sequence[str]]]) -> str:
        """A sentence on what a new correction will change, so that its writer sees whether it was understood."""
        try:
            finder = MetricNames(names(), self._glossary, self.area(correction.area).metrics if correction.area else ())
        except KpiError:
            return "The project's metrics can't be read now, so its names were not checked. `kpi check` shows why."
        metrics = finder.named_in(correction.text)
        if len(metrics) > 1:
            return f"A diagnosis of any of {', '.join(metrics)} will check them all, and cite this."
        if metrics:
            return f"A diagnosis of {metrics[0]} will cite this."
        return "It names no metric, so only Claude will read it. Name metrics to have them checked together."

    def add_correction(self, entry: Entry) -> Entry:
        file = page(self.project, _CORRECTIONS, entry.area)
        entry = replace(entry, id=digest("correction", entry.area, entry.text), path=file.shown)
        with writing(self.project):
            if all(text != entry.text for _, text in read_corrections(file.read())):
                line = f"- {entry.date}: {escape(entry.text)} <!-- id:{entry.id} -->"
                file.rewrite({}, [line], "Learned corrections")
        return entry

    def correction_entries(self, *, retracted: bool = False) -> list[Entry]:
        """Those that stand, or else those that were retracted."""
        found = []
        for file in pages(self.project, _CORRECTIONS):
            written = file.read()
            read = standing = dict(read_corrections(written))
            if retracted:
                every = read_corrections("\n".join(map(unstrike, written.split("\n"))))
                read = {line: text for line, text in every if line not in standing and text not in standing.values()}
            for line, text in read.items():
                entry = Entry(digest("correction", file.area, text), None, "correction", text, area=file.area)
                found.append(replace(entry, retracted=retracted, path=file.shown, line=line))
        return found

    def retract_correction(self, name: str, reason: str) -> list[Entry]:
        return self._edit_correction(name, lambda line: strike(line, reason), retracted=False)

    def restore_correction(self, name: str) -> list[Entry]:
        return self._edit_correction(name, unstrike, retracted=True)

    def templates(self, area: str | None = None) -> tuple[Template, ...]:
        """An area's templates and then everyone's or, with no area, all of them."""
        files = self._visible(_QUERIES, self.area(area).name) if area else pages(self.project, _QUERIES)
        return tuple(template for file in files for template in read_templates(file))

    def template(self, name: str, area: str | None = None) -> Template:
        """The template called `name`, or `AREA/name` where several areas have one."""
        prefix, _, bare = name.partition("/")
        if bare and not area and prefix in area_names(self.project):
            return self.template(bare, prefix)
        known = self.templates(area)
        found = [each for each in known if template_key(each.name) == template_key(name)]
        if not found:
            names = [each.name for each in known]
            listed = f" There are {', '.join(names[:20])}." if names else " Write one in knowledge/queries.md."
            raise InputError(f"There is no template {name[:60]!r}.{suggest(name, names) or listed}")
        if len(found) > 1 and found[0].area == found[1].area:
            raise InputError(f"{found[0].path} has two templates called {name!r}. Rename one.")
        if len(found) > 1 and not area and found[0].area:
            choices = " or ".join(f"{each.area}/{each.name}" for each in found)
            raise InputError(f"Several areas have a template {name!r}. Name one: {choices}.")
        return found[0]

    def save_template(
        self,
        name: str,
        sql: str,
        description: str = "",
        parameters: Mapping[str, str | None] | None = None,
        area: str | None = None,
        replace: bool = False,
    ) -> Template:
        """Add a template to `queries.md`. `parameters` gives defaults. The caller has checked that `sql` compiles."""
        sql, defaults = re.sub(r"\r\n?", "\n", sql).strip(), parameters or {}
        _check_template(name, sql, defaults)
        area = self.area(area).name if area else None
        declared = tuple(Parameter(each, defaults.get(each)) for each in placeholders(sql))
        lines = write_template(Template(name, sql, description, declared))
        file = page(self.project, _QUERIES, area)
        with writing(self.project):
            old = next((each for each in read_templates(file) if template_key(each.name) == template_key(name)), None)
            if not old:
                file.rewrite({}, ["", *lines] if file.read().strip() else lines, "Queries")
            elif replace:
                kept = file.read().split("\n")
                write_atomically(file.path, "\n".join([*kept[: old.lines[0] - 1], *lines, *kept[old.lines[1] :]]))
            elif old.sql != sql:
                raise InputError(f"{file.shown} already has a template {old.name!r}. Choose another name.")
        return self.template(name, area)

    def faults(self) -> list[str]:
        """What is wrong in the written files, as far as can be told without the catalog."""
        found = []
        owners: dict[str, str] = {}
        for area in self._areas:
            for alias in area.names:
                if (owner := owners.setdefault("".join(words(alias)), area.name)) != area.name:
                    found.append(f"knowledge/areas/{area.name}/area.md: {alias!r} also names {owner}. Keep it in one.")
        seen = set()
        for template in self.templates():
            if (key := (template.area, template_key(template.name))) in seen:
                found.append(f"{template.path}:{template.lines[0]}: {template.name!r} is defined twice. Rename one.")
            seen.add(key)
        return found

    @cached_property
    def _areas(self) -> tuple[Area, ...]:
        return tuple(read_area(name, page(self.project, "area.md", name).read()) for name in area_names(self.project))

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary(group for file in pages(self.project, "glossary.md") for group in read_terms(file.read()))

    def _edit_correction(self, name: str, edit: Callable[[str], str], *, retracted: bool) -> list[Entry]:
        with writing(self.project):
            entries = self.correction_entries(retracted=retracted)
            found = [each for each in entries if len(name) >= 4 and each.id.startswith(name)][:1]
            for entry in found:
                file = page(self.project, _CORRECTIONS, entry.area)
                file.rewrite({entry.line: edit(file.read().split("\n")[entry.line - 1])}, [], "")
        return found

    def _visible(self, name: str, area: str | None) -> list[Page]:
        return [page(self.project, name, each) for each in dict.fromkeys((area, None))]

    def _corrections(
        self, area: str | None, names: Mapping[str, Sequence[str]]
    ) -> tuple[list[Correction], MetricNames | None]:
        chosen = self.area(area) if area else None
        files = self._visible(_CORRECTIONS, chosen.name if chosen else None)
        texts = [(text, file.shown) for file in files for _, text in read_corrections(file.read())]
        if not texts:
            return [], None
        finder = MetricNames(names, self._glossary, chosen.metrics if chosen else ())
        return [Correction(text, finder.named_in(text), path) for text, path in texts], finder


def _check_template(name: str, sql: str, defaults: Mapping[str, str | None]) -> None:
    if not re.fullmatch(r"[^\W_][\w -]{0,79}", name) or template_key(name) in ("sql", "query", "parameters", "params"):
        raise InputError(f"{name[:80]!r} can't name a template. Use letters, digits and underscores, as in weekly_cvr.")
    if not sql or len(sql) > MAX_TEMPLATE or "<!--" in sql:
        raise InputError(f"A template needs SQL of at most {MAX_TEMPLATE:,} characters, with no HTML comment.")
    for parameter, default in defaults.items():
        if parameter not in placeholders(sql):
            raise InputError(f"The SQL doesn't use the parameter {parameter!r}. Write it there as :{parameter}.")
        if default and (not default.isprintable() or "`" in default or "<!--" in default):
            raise InputError(f"The default of {parameter!r} must be one line, with no backtick or HTML comment.")


def _playbook(area: Area) -> str:
    facts = {"Aliases": ", ".join(area.aliases), "Metrics": ", ".join(area.metrics), "Filter": area.filter}
    return "\n".join([*(f"{name}: {value}" for name, value in facts.items() if value), area.playbook]).strip()


def _signature(template: Template) -> str:
    return f"- {template.name}({', '.join(each.name for each in template.parameters)}): {template.description}"


def _fitted(parts: list[str], room: int) -> str:
    """Short parts stay whole, and the long ones share what is left."""
    cut = "\n(cut; the file has more)"
    left = room - 2 * len(parts)
    fitted = list(parts)
    for done, place in enumerate(sorted(range(len(parts)), key=lambda each: len(parts[each]))):
        share = max(left // (len(parts) - done), 0)
        if len(parts[place]) > share:
            fitted[place] = parts[place][: share - len(cut)] + cut if share > 3 * len(cut) else ""
        left -= len(fitted[place])
    return "\n\n".join(filter(None, fitted))
