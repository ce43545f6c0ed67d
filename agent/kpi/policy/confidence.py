"""What a conclusion needs for high or for medium confidence. `benchmarks/confidence.py` measures each level."""

CLEAR_Z = 3.5
"""A change this far out is beyond doubt even in real noise, whose tails are heavier than a normal curve's."""
SHARE = (0.75, 1.5)
"""The leading segments' share of the gap, if nothing else of weight happened beside them or against them."""
YEARS = 3
"""Two years can share an accident."""

CALM_Z = 1.28
EDGE_Z = 1.96
"""Nothing changed, surely within `CALM_Z` and doubtfully past `EDGE_Z`, the end of the interval that is shown."""
NARROW = 0.025
"""If the usual error is a larger share of the expected value than this, a change worth knowing of could hide in it."""
STIRRING = 0.02
"""A segment that moves the total by this share may well be a real change that the total is too noisy to show."""
