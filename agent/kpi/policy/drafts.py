"""How `kpi init` reads a table's data when it drafts metrics. A person reviews every draft before it is used."""

MOST_CATEGORIES = 1_000
"""A column with more values is a list of things, too long to search for drivers."""

MOST_CODES = 50
"""A whole number named like a code is a category up to this many values, and an id above it."""

MOST_STATES = 12
"""A status or an event type has few values. The values of a column with more are not read."""

EVEN_SPREAD = 0.03
"""A whole number with no gaps is an id when its mean is within this part of its range from the middle."""

READING_FLOOR = 0.25
READING_MIDDLE = 0.35
"""An event's number with no telling name is averaged when its least value is over the first of these parts of its
range, and its mean over the second. A sum of interest rates is nonsense, and a mean of amounts is merely less useful.
"""

LEAST_MATCHED = 0.9
"""The share of a column's values that must be keys of the other table for a join. The rest allows for deleted rows."""

LEAST_CONTINUED = 0.5
"""The share of rows whose member was there one period earlier, in a table that has a row for each member and period.

Orders can be unique by customer and day by chance, but few customers order on consecutive days.
"""

LEAST_CARRIED_OVER = 0.6
"""A number is a balance when this share of its values equals that of the period before, as a subscription's does."""

LARGEST_BALANCE_STEP = 0.5
"""Or when its mean step between periods is under this part of its mean distance from the member's own average.

Stock moves in small steps around a wide range. For independent draws, as of sales, the figure is about 1.4.
"""

LEAST_PERSISTENT = 0.6
"""A flag is a state (active) and not an event (churned) when this share of its true values follow a true value."""

NEWEST_TO_OLDEST = 0.6
"""A number accumulates over a row's life when the newest fifth of rows average under this part of the oldest half."""

LEAST_ROWS_FOR_A_PATTERN = 20
"""With fewer rows or days, a column can follow the calendar, or equal a quotient of two others, by chance."""

QUOTIENT_TOLERANCE = 0.02
"""How far a stored rate may be from the quotient of two columns, since it is often rounded."""

PLAN_WITHIN = 2.0
"""A plan is matched to a metric only if neither is more than this many times the other, day for day.

It keeps a budget in thousands, or a budget for costs, from becoming the plan for revenue.
"""
