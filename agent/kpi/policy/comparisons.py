"""When two segments are said to differ, and when an experiment is not to be trusted."""

from typing import Annotated

from kpi.policy import Off

DEFAULT_DAYS = 28
"""Whole weeks, and enough days to measure the gap's own variation."""
EXPERIMENT_DAYS = 180
"""With no period given, an experiment's days are looked for this far back."""
FEWEST_STEPS = 8
"""A shorter period borrows earlier days to measure how much the gap varies."""
USEFUL_GAP = 0.05
"""Two segments are called alike only when the interval rules out a gap of this relative size."""

FEWEST_UNITS = 30
"""In each arm. An entity with fewer values is a category, and was not what got randomised."""
MOST_SHARED: Annotated[float, Off(-1.0)] = 0.1
"""The randomised entity is the coarsest whose values each stay in one arm, but for this share of them."""
CROSSING = 0.01
"""From this share of units seen in both arms, the reader is warned."""
SAMPLE_RATIO_Z = 3.29
"""A split this far from the design arises by chance once in a thousand experiments."""
DESIGNS = (0.5, 0.4, 1 / 3, 0.3, 0.25, 0.2, 0.1, 0.05, 0.01)
"""The smaller arm's share in the splits that people plan."""

LEAST_OVERLAP = 0.5
"""Each side must have this much of its rows in values that the other has too. A phone's model says nothing of mix."""
NOTABLE_MIX = 0.1
"""A dimension is held equal if that alone changes the gap by this share of it."""
