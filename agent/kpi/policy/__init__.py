"""Every threshold that changes an answer, a file for each topic, each with its reason.

Code reads a threshold through its module, as in `segments.LEAST_SHARE`, and never copies it. One that is a rule of
its own names the value that switches it off, so that `benchmarks/ablation.py` can measure what is lost without it:

    LEAST_SHARE: Annotated[float, Off(0.0)] = 0.02

Limits on size and cost that leave answers as they are stay beside their code.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Off:
    """The value of a threshold at which its rule no longer applies."""

    value: object
