"""Which figure a number opens, where several are written alike."""

import re

from kpi.report.document import Bullets, Cell, Number, Table
from kpi.report.formats.html import render_blocks
from kpi.result import Result
from kpi.units import Unit
from kpi.web.figures import Figures
from kpi.web.sources import Linker
from kpi.wording import Joined, Narrator, Topic, Wording
from tests.report.samples import localized


def device(name):
    return Topic("visits", Unit(), segment={"visit__device": name})


def opened(narrator, block):
    """What each number of the block opens."""
    sample = localized()
    result = narrator.result(Result, (), analysis="values", request=sample.request, conclusion="")
    html = render_blocks(Linker(lambda number, cited: (), "e1", Figures(result)).blocks([block]))
    figures = {each.id: (each.role, *each.segment.values()) for each in result.figures}
    return [figures[name] for name in re.findall(r'data-evidence="e1\.(f\d+)"', html)]


def test_equal_cells_open_the_figure_of_their_own_row_and_column():
    narrator, rows = Narrator(Wording("en")), {"ios": (7, 7), "android": (7, 9)}
    for name, (expected, actual) in rows.items():
        narrator.record(device(name).value("actual", actual))
        narrator.record(device(name).value("expected", expected))
    cells = (
        (Cell.of(name), *(Cell.counting(Number(value), "en") for value in values))
        for name, values in (rows | {"tablet": (7, 7)}).items()
    )
    assert opened(narrator, Table((Cell(),) * 3, tuple(cells))) == [
        (role, name) for name in rows for role in ("expected", "actual")
    ]


def test_a_sentence_opens_what_it_states_and_a_quoted_number_nothing():
    narrator = Narrator(Wording("en"))
    shares = [device(name).share("share", 0.3) for name in ("ios", "android")]
    sentence = narrator.say(Joined(["One has", shares[0], "and the other", shares[1]]))
    block = Bullets((Cell.of(sentence), Cell.of("Sale: 30% off")))
    assert opened(narrator, block) == [("share", "ios"), ("share", "android")]
