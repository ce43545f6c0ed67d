"""How `kpi search` ranks. `benchmarks/search.py` measures what each rule is worth."""

from typing import Annotated

from kpi.policy import Off

# Where a word stands, as the weights of BM25F. A name or a first sentence says what a table is. The rest of a
# description is mostly about how it is made.
IN_NAME = 3.0
IN_SUMMARY = 2.2
IN_DESCRIPTION = 1.5
IN_FOLDER: Annotated[float, Off(0.0)] = 1.0
IN_COLUMN_NAME: Annotated[float, Off(0.0)] = 1.0
IN_COLUMN_DESCRIPTION: Annotated[float, Off(0.0)] = 0.7

SATURATION = 2.2
"""BM25's k1: how soon further mentions of a word stop adding to the score."""
LENGTH_PENALTY: Annotated[float, Off(0.0)] = 0.5
"""Less than BM25's usual 0.75: a mart is wide because it holds more, not because it is wordy."""
RARITY_POWER: Annotated[float, Off(1.0)] = 0.7
"""Under 1, because a question's rarest word is often a detail, and its subject is a common one."""

# How surely another spelling stands for the typed word, which counts 1.
PART_OF_A_NAME: Annotated[float, Off(0.0)] = 0.8
"""`lineitem` for "item", or `inventory` for "inv"."""
SYNONYM: Annotated[float, Off(0.0)] = 0.5
ABBREVIATION: Annotated[float, Off(0.0)] = 0.5
"""`prof` for "professional", or `cpc` for "cost per click"."""
RELATED: Annotated[float, Off(0.0)] = 0.3
"""A neighbour in related.txt, as "physician" is of "doctor". People seldom ask in a project's own words."""

SIMILAR_NAME_PENALTY: Annotated[float, Off(0.0)] = 0.2
"""What a model loses for being named just like a better hit, so that one family doesn't fill the page."""

# What a model's score is multiplied by, whatever the question. People want the table that others are meant to query.
STAGING: Annotated[float, Off(1.0)] = 0.55
INTERMEDIATE: Annotated[float, Off(1.0)] = 0.7
UNKNOWN_LAYER: Annotated[float, Off(1.0)] = 0.8
RELIED_ON: Annotated[float, Off(1.0)] = 1.25
"""A metric or an exposure reads it."""
TESTED: Annotated[float, Off(1.0)] = 1.05
NOT_TO_BE_QUERIED: Annotated[float, Off(1.0)] = 0.7
"""It is ephemeral, or an old version."""
UNDOCUMENTED: Annotated[float, Off(1.0)] = 0.8
FROM_A_PACKAGE: Annotated[float, Off(1.0)] = 0.9

# The same for other nodes. Only a metric can be diagnosed, so it comes before its table.
BY_TYPE = {"metric": 1.2, "exposure": 0.8, "snapshot": 0.7, "seed": 0.6, "semantic_model": 0.6}
OTHER_TYPE = 0.5
COLUMN = 0.9
"""A column's score against its table's, which therefore comes first."""
