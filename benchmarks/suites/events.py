"""The ranking of made-up events, with the cause among decoys or left out."""

from benchmarks.events import ranking_cases
from benchmarks.suites import Case

TOPICS = ("events",)


def cases(draw):
    for texts in ("development", "held_out"):
        for sort, is_right in ranking_cases(36 * draw.size, draw.seed, texts):
            yield Case("decoys alone" if sort == "no cause" else "cause among decoys", is_right)
