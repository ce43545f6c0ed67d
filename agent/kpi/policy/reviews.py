"""What cohorts, funnels and reviews choose when nothing is given, and what they call worth saying."""

COHORTS = 12
"""The cohorts shown by default: a year of months, or a quarter of weeks."""

FEWEST_MONTHS = 4
"""With a shorter history, months give a triangle of two or three cells, so weeks are used."""

FEWEST_EARLIER_COHORTS = 3
"""The latest cohort is called better or worse only against at least this many, whose spread says what is usual."""

FEWEST_RETURNS_BEFORE_A_CUT_OFF = 100
"""When this many came back and then none ever does, ids probably expire. A few dozen can dwindle to none by chance."""

SPLIT_FALSE_ALARMS = 0.05
"""How often segments of cohorts that come back alike may be called different."""

MOST_POINTS = 3
"""A meeting keeps this many things in mind. The rest of a review is for look-up."""

PLAN_WITHIN = 0.02
"""A metric this near its plan is on plan. Spreading a month's plan over weeks is no more exact than this."""

NOTABLE_YEARLY_CHANGE = 0.1
"""In a quiet period, a change on last year of at least this share is worth one of the review's points."""

BACK_SHARE = 0.5
"""An earlier finding is over only once less than this share of its change is left. Noise can hide the rest."""
