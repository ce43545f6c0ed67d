"""How the time to find a metric in a question grows with the number of metrics.

Run as `python -m benchmarks.questions`.
"""

import random
import time

from kpi.question.cues import claim_cues
from kpi.question.metric import MetricNames
from kpi.question.sentence import Sentence

SIZES = (50, 500, 5000)
WORDS = "net gross paid trial weekly mobile store seller order refund invoice ticket basket coupon margin churn lead"
QUESTIONS = {
    "exact": "why is the conversion rate down?",
    "misspelt": "why is the convresion rate down?",
    "partial": "why were cancellations up?",
}


def metric_names(count: int) -> dict[str, tuple[str, ...]]:
    chance = random.Random(0)
    names: dict[str, tuple[str, ...]] = {"cvr": ("Conversion rate",), "cancelled_flights": ("Cancelled flights",)}
    while len(names) < count:
        words = chance.sample(WORDS.split(), 4)
        names["_".join(words)] = (" ".join(words).capitalize(), " ".join(reversed(words)))
    return names


def seconds(names: dict[str, tuple[str, ...]], question: str) -> float:
    start = time.process_time()
    index, sentence = MetricNames(names), Sentence(question)
    mentions = index.spelt_out(sentence, ())
    for mention in mentions:
        sentence.claim(mention.span, "metric")
    claim_cues(sentence)
    [found] = index.settle(sentence, mentions, loosely=True)
    assert found.things in (("cvr",), ("cancelled_flights",))
    return time.process_time() - start


def main() -> None:
    for kind, question in QUESTIONS.items():
        times = [min(seconds(metric_names(size), question) for _ in range(3)) for size in SIZES]
        cells = (
            f"{size:,} metrics {each * 1000:.0f} ms ({each / times[0]:.0f}x)"
            for size, each in zip(SIZES, times, strict=True)
        )
        print(f"{kind:9}", ", ".join(cells))


if __name__ == "__main__":
    main()
