"""Check the values in a filter against the real ones, so that a mistyped value is never reported as zero."""

from kpi.errors import InputError, suggest
from kpi.metrics import MetricQuery
from kpi.observation.history import Subject
from kpi.observation.observer import Observer
from kpi.period import Period

_MOST_VALUES = 2_000


def check_filter(observer: Observer, subject: Subject, where: str, reach: Period) -> tuple[str, ...]:
    """The ids of the queries that confirm them."""
    layer, evidence, formula = observer.workspace.metrics, [], subject.formula
    rows = (formula.ratio[1] if formula.ratio else formula.parts[0]).rows
    for name, wanted in layer.filter_values(where, subject.metric).items():
        dimension = layer.dimension(name, subject.metric)
        texts = [value for value in wanted if isinstance(value, str)]
        if dimension.kind == "time" or dimension.pii or not texts:
            continue
        purpose = observer.say("purpose.values", dimension=name)
        commonest = MetricQuery((rows,), (name,), reach, order=(f"-{rows}", name), limit=_MOST_VALUES)
        table, id_ = observer.log.run(layer.compile(commonest), purpose)
        evidence.append(id_)
        real = [str(row[0]) for row in table.rows if row[0] is not None]
        # With no rows at all, it is the period that is wrong, and not the value.
        if not real or not all(isinstance(row[0], str | None) for row in table.rows):
            continue
        for value in (value for value in texts if value not in real):
            exactly = layer.compile(MetricQuery((rows,), (), reach, segment={name: value}))
            if len(table.rows) < _MOST_VALUES or not any(row[0] for row in observer.log.run(exactly, purpose)[0].rows):
                hint = suggest(value, real) or f" Its commonest values are {', '.join(real[:8])}."
                raise InputError(f"{name} has no value {value[:80]!r} in {reach}.{hint}")
    return tuple(evidence)
