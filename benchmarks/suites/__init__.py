"""The cases on which `benchmarks.ablation` measures rules. Every file here is a suite, and has:

    TOPICS = ("segments", "noise")    the files of `kpi.policy` whose rules it can measure
    def cases(draw): ...              yields a `Case` for each question, given a `Draw`

A case is finished with before the next is asked for, so a suite can load one world at a time. Whatever reads a rule
must happen inside `Case.run`, and must not be cached between runs.
"""

from collections.abc import Callable, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from kpi.warehouse import Warehouse


@dataclass(frozen=True)
class Draw:
    size: int
    """How many cases of each kind to make."""
    seed: int
    folders: Sequence[Path]
    """Data that is not in this repository. A suite takes the folders that it recognizes."""


@dataclass(frozen=True)
class Case:
    group: str
    """The name under which its score is added to others."""
    run: Callable[[], bool | tuple[float, float]]
    """Whether the answer is right, or the points earned and possible."""


@contextmanager
def cached_warehouse():
    """Within this, each statement reaches the warehouse once. Leave it before the data changes."""
    results = {}

    def cached(method):
        def run(warehouse, *arguments, **options):
            key = repr((method.__name__, arguments, options))
            if key not in results:
                results[key] = method(warehouse, *arguments, **options)
            return deepcopy(results[key]) if method.__name__ == "arrays" else list(results[key])

        return run

    with patch.multiple(Warehouse, run_many=cached(Warehouse.run_many), arrays=cached(Warehouse.arrays)):
        yield
