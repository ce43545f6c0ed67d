"""`kpi search` on the demo, and on `tuva.json.gz` and `mitodl.json.gz` in a `--data` folder: see benchmarks.search."""

from functools import partial

from benchmarks.search import questions, right_among_five
from benchmarks.suites import Case

TOPICS = ("search",)


def points(*asked):
    """One for a right model among five, and one more if it is first."""
    right = right_among_five(*asked)
    return any(right) + any(right[:1]), 2


def cases(draw):
    manifests = {path.name.partition(".")[0]: path for folder in draw.folders for path in folder.glob("*.json.gz")}
    for name, *asked in questions(manifests):
        yield Case(f"search {name}", partial(points, *asked))
