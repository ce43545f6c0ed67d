"""How often `kpi search` finds a right model: `python -m benchmarks.search TUVA_MANIFEST MITODL_MANIFEST`.

The manifests are those of tuva-health/tuva (integration_tests/, commit 6be34c7) and mitodl/ol-data-platform
(src/ol_dbt, commit 49d7ee6). Write them with `dbt parse`.
"""

import argparse
import tomllib
from pathlib import Path

from kpi.catalog import open_manifest


def right_among_five(catalog, question, answers):
    return [hit.name in answers.split() for hit in catalog.search(question) if hit.resource_type == "model"][:5]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tuva", type=Path)
    parser.add_argument("mitodl", type=Path)
    catalogs = {name: open_manifest(path) for name, path in vars(parser.parse_args()).items()}
    sets = tomllib.loads(Path(__file__).with_name("search_questions.toml").read_text(encoding="utf-8"))
    for name, projects in sets.items():
        found = [right_among_five(catalogs[each], *case) for each, cases in projects.items() for case in cases.items()]
        first, five = (sum(any(right[:places]) for right in found) / len(found) for places in (1, 5))
        print(f"{name}: a right model first {first:.2f}, among five {five:.2f}, on {len(found)} questions")


if __name__ == "__main__":
    main()
