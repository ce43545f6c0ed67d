import ast
from pathlib import Path

from benchmarks.ablation import ablate, find_rules, report
from benchmarks.suites import Case
from kpi import policy
from kpi.policy import segments

RULES = [rule for rule in find_rules() if str(rule) in ("segments.LEAST_NATS", "segments.MOST_RANGES")]


def test_a_rule_is_switched_off_only_for_the_cases_that_read_it_and_then_put_back():
    usual, runs = segments.LEAST_NATS, []
    cases = [
        Case("strict", lambda: segments.LEAST_NATS > 0),
        Case("strict", lambda: runs.append("once") or (3, 3)),
        Case("fragile", lambda: bool(1 / segments.LEAST_NATS)),
    ]
    lines = list(report(RULES, *ablate(cases, RULES)))
    assert lines[0] == "With every rule on: strict 1.000, fragile 1.000"
    assert lines[2:] == [
        "| `segments.LEAST_NATS` | 2 | 0 | strict 0.750, fragile 0.000 (1 raised) |",
        "| `segments.MOST_RANGES` | 0 | 0 | no case read it |",
    ]
    assert (runs, usual) == (["once"], segments.LEAST_NATS)


def test_no_threshold_is_imported_by_name_where_the_ablation_could_not_reach_it():
    copies = [
        f"{path.name}: {alias.name}"
        for path in Path(policy.__file__).parents[1].rglob("*.py")
        if "from kpi.policy." in (source := path.read_text(encoding="utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("kpi.policy.")
        for alias in node.names
        if alias.name.isupper()
    ]
    assert copies == []
