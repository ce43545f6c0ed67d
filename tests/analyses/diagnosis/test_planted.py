"""Simulated shops with a known cause. `python -m benchmarks.planted` measures the rates on many more."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.planted import diagnosed, fault
from benchmarks.worlds.causes import KINDS, tell
from benchmarks.worlds.project import load, make_project


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_project(tmp_path_factory.mktemp("world") / "world")


@pytest.mark.parametrize("kind", KINDS)
def test_a_cause_is_named_and_its_contributions_add_up(folder, kind):
    story = tell(kind, 0)
    load(folder, story.world)
    answer = diagnosed(folder, story)
    assert not fault(story, answer), answer.conclusion

    sizes = [abs(each.contribution) for each in answer.drivers]
    assert sizes == sorted(sizes, reverse=True)
    assert sum(each.contribution for each in answer.drivers) + answer.unexplained == pytest.approx(
        answer.actual - answer.expected
    )
    for each in answer.drivers:
        assert each.rate_part is None or each.rate_part + each.mix_part == pytest.approx(each.contribution)
    if story.verdict == "localized":
        assert abs(answer.unexplained) < 0.4 * abs(answer.actual - answer.expected)


@pytest.mark.parametrize("kind", ["two crossed values", "two causes", "mix", "a region, not its cities"])
def test_row_order_and_renamed_values_change_nothing(folder, kind):
    story, random = tell(kind, 1), np.random.default_rng(1)
    load(folder, story.world)
    before = diagnosed(folder, story)

    values = sorted({each for column in story.world.leaves.values() for each in column if each})
    names = {None: None} | dict(zip(values, (f"値{each}" for each in random.permutation(len(values))), strict=True))
    leaves = {name: np.array([names[each] for each in column], object) for name, column in story.world.leaves.items()}
    load(folder, replace(story.world, leaves=leaves), shuffle=random)
    after = diagnosed(folder, story)

    assert before.drivers
    assert (after.verdict, after.onset, after.expected) == (
        before.verdict,
        before.onset,
        pytest.approx(before.expected),
    )
    assert [(each.segment, each.contribution) for each in after.drivers] == [
        ({name: names[value] for name, value in each.segment.items()}, pytest.approx(each.contribution))
        for each in before.drivers
    ]
