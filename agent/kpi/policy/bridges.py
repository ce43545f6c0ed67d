"""How long a bridge is, which split it takes, and which of its rows stand out."""

MOST_LINES = 5
"""Segments in a bridge whose split kpi chose. With the days and the rest, that is what a reader takes in at once."""

MOST_LINES_ASKED = 12
"""Segments in a bridge whose split the user named: enough for every region, month of joining or product line."""

ENOUGH_EXPLAINED = 0.9
"""Once the rows hold this much of all the segments' movement, the others are the rest."""

ROW_DISCOUNT = 0.7
"""What each further row is worth beside the one before it, so that a split that needs fewer rows wins."""

NOISE_Z = 2.5
"""A row is beyond noise from this normal deviate on. Several rows are looked at, so two would mark one by chance."""

NOISE_GROWTH = 0.75
"""Noise grows with this power of a period's length: between independent weeks (0.5) and weeks that move as one (1)."""

WEEKDAY_WEEKS = 4
"""The fewest weeks from which the weight of each weekday is read. A median of four survives a holiday."""

FEWEST_DAYS_TO_SCALE = 14
"""Under this, other weekdays are too unlike to be scaled, and the usual level says whether a change is unusual."""

LUMP_TIMES = 3.0
"""A day this many times its weekday's usual is a billing day or the like, which a longer month has no more of."""

CONTINUING_SHARE = 0.7
"""Items are things that last. A dimension whose values in both periods hold less than this is a date or an id."""

LARGEST_NAMES = 3
"""Entities named in each movement."""

FEWEST_DAYS_SO_FAR = 7
"""With no period given, the month under way is taken once it has a whole week. Before that, the month before."""
