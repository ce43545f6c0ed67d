"""The sources that `kpi collect` reads."""

from kpi.settings.section import Section


class Source(Section):
    type: str
