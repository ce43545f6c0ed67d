"""How often `kpi search` finds a right model: `python -m benchmarks.search [--tuva MANIFEST] [--mitodl MANIFEST]`.

Alone it asks about the demo, whose few models make an easy test. The real one needs the manifests of tuva-health/tuva
(integration_tests/, commit 6be34c7) and mitodl/ol-data-platform (src/ol_dbt, commit 49d7ee6), which `dbt parse` writes.
"""

import argparse
import tomllib
from pathlib import Path

from kpi.catalog import open_manifest
from tests.projects import DEMO_PARTS, ROOT, built, files_under


def right_among_five(catalog, question, answers):
    return [hit.name in answers.split() for hit in catalog.search(question) if hit.resource_type == "model"][:5]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuva", type=Path, metavar="MANIFEST")
    parser.add_argument("--mitodl", type=Path, metavar="MANIFEST")
    demo = built(files_under(ROOT, DEMO_PARTS), "parse") / "target" / "manifest.json"
    manifests = {"demo": demo, **vars(parser.parse_args())}
    catalogs = {project: open_manifest(path) for project, path in manifests.items() if path}
    sets = tomllib.loads(Path(__file__).with_name("search_questions.toml").read_text(encoding="utf-8"))
    for name, projects in sets.items():
        asked = [(catalogs[each], *case) for each in catalogs for case in projects.get(each, {}).items()]
        if found := [right_among_five(*each) for each in asked]:
            first, five = (sum(any(right[:places]) for right in found) / len(found) for places in (1, 5))
            print(f"{name}: a right model first {first:.2f}, among five {five:.2f}, on {len(found)} questions")


if __name__ == "__main__":
    main()
