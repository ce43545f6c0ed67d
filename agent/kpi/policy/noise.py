"""How much a segment varies when nothing has happened to it."""

from math import inf
from typing import Annotated

from kpi.policy import Off

TRIMMED_DEVIATIONS: Annotated[float, Off(inf)] = 3.0
"""A spread leaves out errors beyond this many robust deviations: they are earlier incidents, not usual variation."""

# Learnt from a metric's history. A block is an earlier run of the same weekdays as the period.

ODD_BLOCK_DEVIATIONS: Annotated[float, Off(inf)] = 3.5
"""A block in which a segment stood this far out is not part of that segment's baseline."""
PEERS = 50
"""How many of the largest segments of the same dimensions show what variation is typical there."""
PEER_FREEDOM: Annotated[int, Off(1)] = 10
"""A dozen blocks give a rough variance, so it is averaged with the peers', which counts as this many blocks."""
FREEDOM_PER_BLOCK: Annotated[float, Off(1.0)] = 0.9
"""Neighbouring weeks are a little alike, so each counts as less than one independent observation."""
LEAST_SEGMENT_SPREAD: Annotated[float, Off(0.0)] = 0.015
"""However large and steady a segment is, it is taken to vary by this share against the rest."""
LEAST_COUNT_DISPERSION: Annotated[float, Off(1e-4)] = 0.8
"""Whole numbers are taken to be nearly as noisy as counts of independent events, whose dispersion is 1."""
LEAST_AMOUNT_DISPERSION = 1e-4
"""For other amounts the floor is this share of a mean leaf, only so that noiseless data can be divided by it."""
DISPERSION_QUANTILE: Annotated[float, Off(1.0)] = 0.9
"""Leaves' dispersions are capped at this quantile before they are averaged, so that a few wild ones don't set it."""

# Learnt from two snapshots, where the leaves that did not move show the noise.

USUAL_TAIL = 8.0
"""The degrees of freedom of Student's t for a leaf's change. Real leaves have more outliers than a normal curve."""
OTHER_TAILS: Annotated[tuple[float, ...], Off(())] = (2.0, 3.0, 5.0, 15.0, 40.0, 200.0)
"""The tails that are tried against the usual one."""
TAIL_DOUBT: Annotated[float, Off(0.0)] = 2.0
"""The nats by which another tail must fit better, since a few leaves say little about a tail."""
MOST_HIDDEN_CAUSES: Annotated[int, Off(0)] = 10
"""Up to this many of the furthest leaves, one in a thousand, may be causes not yet found, and don't set the tail."""
LEAST_LEAF_SPREAD = 1e-3
"""A change of a thousandth is rounding, even in a file with no other noise."""
FEWEST_FOR_CENTRE: Annotated[int, Off(0)] = 4
"""With fewer unmoved leaves than this, no shift common to all of them is estimated."""
SPARSE_SHARE: Annotated[float, Off(1.0)] = 0.05
"""When more than this share of leaves are zero on one side, single events make the noise, and set its least size."""
LEAST_CALM_SHARE: Annotated[float, Off(1e-9)] = 0.1
"""If the drivers leave less than this share of the leaves, the change is everywhere, and all leaves show the noise."""
DRIFT_SHARE = 0.02
"""The drift that a value's leaves share is read from the values that hold this share of the volume."""
DRIFT_DOUBT: Annotated[float, Off(0.0)] = 2.0
"""Only what exceeds this multiple of their leaves' own variance is drift, since a few values differ by chance."""
FEWEST_DRIFTING = 8
"""Among fewer such values, there is no telling drift from two or three causes."""
DRIFT_MARGIN: Annotated[float, Off(0.0)] = 1.5
"""A dozen values give a rough drift, so a segment must clear this multiple of it."""
FEWEST_PEERS: Annotated[float, Off(inf)] = 8
"""With this many segments of the same dimensions, a segment must stand out among them as well as from the noise."""
PRIOR_EVENTS: Annotated[float, Off(1e-6)] = 2.0
"""A leaf's expected rate is drawn towards that of similar leaves, with the weight of this many successes."""
LEAP: Annotated[float, Off(inf)] = 5.0
"""Beyond this multiple a change in a large amount counts by its logarithm, where a relative change would saturate."""
MOST_EXCESS_SUCCESSES = 0.01
"""A small leaf can hold more orders than visits. A ratio is still a rate if such excess is at most this share."""
