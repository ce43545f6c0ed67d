"""The report of a table of values."""

from kpi.analyses.analysis import Length
from kpi.analyses.values.result import Values
from kpi.report.document import Document
from kpi.report.frame import frame
from kpi.report.queries import table_of


def outline(values: Values, length: Length = "full") -> Document:
    headings = [values.labels.get(column, column) for column in values.columns]
    units = {values.labels.get(column, column): unit for column, unit in values.units.items()}
    return frame(values, length, opening=[table_of(headings, values.rows, values.language, units)])
