"""Switch off one rule of `kpi.policy` at a time, and report what is lost.

    python -m benchmarks.ablation [--topic TOPIC]... [--rule RULE]... [--suite SUITE]... [--size N] [--seed N]

A rule is a threshold that is annotated with `Off`. A suite is a file in `benchmarks/suites/`: see that package.
Each case runs once with every rule on, and then again only for the rules that it read.
"""

import argparse
import pkgutil
import sys
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import get_type_hints
from unittest.mock import patch

import numpy as np

from benchmarks import suites
from kpi import policy


@dataclass(frozen=True)
class Rule:
    topic: str
    name: str
    module: ModuleType = field(compare=False)
    off: object = field(compare=False)

    def __str__(self):
        return f"{self.topic}.{self.name}"


@dataclass
class Effect:
    """What switching off one rule did to one group of cases."""

    score_change: np.ndarray = field(default_factory=lambda: np.zeros(2))
    worse: int = 0
    better: int = 0
    crashed: int = 0


def modules_in(package):
    names = sorted(each.name for each in pkgutil.iter_modules(package.__path__))
    return {name: import_module(f"{package.__name__}.{name}") for name in names}


def find_rules():
    return [
        Rule(topic, name, module, mark.value)
        for topic, module in modules_in(policy).items()
        for name, hint in get_type_hints(module, include_extras=True).items()
        for mark in getattr(hint, "__metadata__", ())
        if isinstance(mark, policy.Off)
    ]


@contextmanager
def recording_reads(modules):
    """Yields a set that gains the module and name of each attribute that is read."""
    read = set()

    class Recording(ModuleType):
        def __getattribute__(self, name):
            read.add((self, name))
            return super().__getattribute__(name)

    try:
        for module in modules:
            module.__class__ = Recording
        yield read
    finally:
        for module in modules:
            module.__class__ = ModuleType


def score_of(case):
    score = case.run()
    return np.array(score if isinstance(score, tuple) else (score, 1), float)


def share(score):
    return score[0] / score[1] if score[1] else 1.0


def ablate(cases, rules):
    """Each group's score with every rule on, and the effect of each rule on each group that read it."""
    totals, effects = defaultdict(lambda: np.zeros(2)), defaultdict(lambda: defaultdict(Effect))
    for case in cases:
        with recording_reads({rule.module for rule in rules}) as read:
            usual = score_of(case)
        totals[case.group] += usual
        for rule in (each for each in rules if (each.module, each.name) in read):
            effect = effects[rule][case.group]
            try:
                with patch.object(rule.module, rule.name, rule.off), np.errstate(all="ignore"):
                    score = score_of(case)
            except Exception as error:
                print(f"Without {rule}, a case of {case.group} raised {error!r}", file=sys.stderr)
                effect.crashed += 1
                score = np.array([0, usual[1]])
            effect.score_change += score - usual
            effect.worse += share(score) < share(usual)
            effect.better += share(score) > share(usual)
    return totals, effects


def report(rules, totals, effects):
    """A Markdown table, the rules that earn most first."""
    yield "With every rule on: " + ", ".join(f"{group} {share(total):.3f}" for group, total in totals.items())
    yield "\n| Rule switched off | Cases worse | Cases better | Scores without it |\n| --- | --- | --- | --- |"
    for rule in sorted(rules, key=lambda rule: sum(each.better - each.worse for each in effects[rule].values())):
        groups = effects[rule]
        moved = [
            f"{group} {share(totals[group] + each.score_change):.3f}" + f" ({each.crashed} raised)" * bool(each.crashed)
            for group, each in groups.items()
            if each.score_change.any() or each.crashed
        ]
        worse, better = (sum(getattr(each, side) for each in groups.values()) for side in ("worse", "better"))
        yield f"| `{rule}` | {worse} | {better} | {', '.join(moved) or ('the same' if groups else 'no case read it')} |"


def main():
    rules, known = find_rules(), modules_in(suites)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--topic", action="append", choices=sorted({rule.topic for rule in rules}))
    parser.add_argument("--rule", action="append", help="NAME or TOPIC.NAME")
    parser.add_argument("--suite", action="append", choices=list(known))
    parser.add_argument("--size", type=int, default=2, help="how many cases of each kind a suite draws")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", action="append", type=Path, default=[], help="a folder of data from elsewhere")
    options = parser.parse_args()
    if unknown := set(options.rule or ()) - {name for rule in rules for name in (rule.name, str(rule))}:
        parser.error(f"no rule is called {', '.join(sorted(unknown))}")
    if options.topic or options.rule:
        wanted = {*(options.topic or ()), *(options.rule or ())}
        rules = [rule for rule in rules if wanted & {rule.topic, rule.name, str(rule)}]
    topics = {rule.topic for rule in rules}
    chosen = [known[name] for name in options.suite or known if topics & set(known[name].TOPICS)]
    cases = (case for suite in chosen for case in suite.cases(suites.Draw(options.size, options.seed, options.data)))
    print(*report(rules, *ablate(cases, rules)), sep="\n")


if __name__ == "__main__":
    main()
