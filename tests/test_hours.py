import pytest

from kpi.errors import InputError
from kpi.hours import Hours


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-09T14:00..2026-03-09T17:00",
        "2026/3/9 14:00..17:00",
        "2026-03-09 14:00:00 .. 2026-03-09 17:00:00",
        "2026年3月9日14時〜17時",
        "2026-03-09T05:00Z..2026-03-09T08:00Z",
    ],
)
def test_hours_are_read_on_the_business_clock(text):
    assert str(Hours.parse(text, "Asia/Tokyo")) == "2026-03-09T14:00..2026-03-09T17:00"


def test_the_end_is_left_out():
    assert str(Hours.parse("2026-03-09T22:00..24:00").period) == "2026-03-09"
    assert (Hours.parse("2026-03-09T14").count, Hours.parse("2026-03-09..2026-03-10")) == (1, None)


@pytest.mark.parametrize(
    "text", ["2026-03-09T14:30..17:00", "2026-03-09T17:00..14:00", "14:00..17:00", "2026-03 14:00"]
)
def test_what_is_no_range_of_whole_hours_is_refused(text):
    with pytest.raises(InputError):
        Hours.parse(text)
