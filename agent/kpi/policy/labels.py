"""When one value of a dimension has taken another's place, and when values merely come and go."""

from math import inf
from typing import Annotated

from kpi.policy import Off

ABSENT = 0.02
"""A value with less than this much of its peak share is not there yet, or no longer. Stragglers keep an old name."""
LEAST_SHARE: Annotated[float, Off(inf)] = 0.01
FEWEST_ROWS = 15
"""A value with a smaller share of the volume, or fewer rows, comes and goes by chance."""
MOST_VALUES = 2_000
"""The names of this many of the largest values are compared."""
RESPELT_SHARE: Annotated[float, Off(inf)] = 0.25
"""Names that differ only in case or spacing are one value if this share of their volume went from one to another."""

TIMES_COMPARED = 3
"""The weeks on each side of a handover whose volumes are compared."""
BALANCE = 0.8
"""What some values gained must be this near to what the others lost."""
CLEAN_BALANCE = 0.25
LARGE_SHARE = 0.05
"""When a value with `LARGE_SHARE` ends just as another begins, `CLEAN_BALANCE` will do: it may have moved as well."""
LEAST_REST = 0.1
"""The other values show how everything grew meanwhile, if they hold this share of the volume."""
PARTNER_DEVIATIONS = 4.0
PARTNER_CHANGE = 0.1
"""A value that stayed took part in a merge or a split only if it changed by this many deviations, and by this share."""
COST_OF_A_VALUE = 0.05
COST_OF_A_PARTNER = 0.25
WORTH_OF_A_NAME = 0.4
"""Of several handovers that balance, the one with fewer values and more alike names is taken. One that needs a value
that stayed is a last resort, since that value may have moved for a real reason."""

FILLED: Annotated[float, Off(inf)] = 0.2
"""A column has begun to be filled if this share of the volume went from no value to values that were never there."""

TURNOVER_ARRIVALS: Annotated[float, Off(inf)] = 3
"""A dimension turns over if new values arrived in this many of the weeks compared."""
FADED = 0.1
"""There a value has come or gone if it is under this much of its peak share, since old versions linger."""
BEYOND_TURNOVER = 2.0
"""In such a dimension a value counts as renamed only if it is this many times larger than those that often arrive."""
OWN_CHANGE: Annotated[float, Off(inf)] = 0.6
"""A passing value that alone makes this share of the gap stays a cause: a version that fails, a campaign that ended."""
