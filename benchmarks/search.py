"""How often `kpi search` finds a right model: `python -m benchmarks.search [--tuva MANIFEST] [--mitodl MANIFEST]`.

Alone it asks about the demo, whose few models make an easy test. The real one needs the manifests of tuva-health/tuva
(integration_tests/, commit 6be34c7) and mitodl/ol-data-platform (src/ol_dbt, commit 49d7ee6), which `dbt parse` writes.
"""

import argparse
import tomllib
from collections import defaultdict
from pathlib import Path

from kpi.catalog import open_manifest
from tests.projects import DEMO_PARTS, ROOT, built, files_under


def right_among_five(catalog, question, answers):
    return [hit.name in answers.split() for hit in catalog.search(question) if hit.resource_type == "model"][:5]


def questions(manifests):
    """Each question's set, catalog, text and right models. `manifests` are those at hand besides the demo's."""
    demo = built(files_under(ROOT, DEMO_PARTS), "parse") / "target" / "manifest.json"
    catalogs = {project: open_manifest(path) for project, path in {"demo": demo, **manifests}.items() if path}
    sets = tomllib.loads(Path(__file__).with_name("search_questions.toml").read_text(encoding="utf-8"))
    for name, projects in sets.items():
        for project, catalog in catalogs.items():
            yield from ((name, catalog, *case) for case in projects.get(project, {}).items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuva", type=Path, metavar="MANIFEST")
    parser.add_argument("--mitodl", type=Path, metavar="MANIFEST")
    results = defaultdict(list)
    for name, *asked in questions(vars(parser.parse_args())):
        results[name].append(right_among_five(*asked))
    for name, found in results.items():
        first, five = (sum(any(right[:places]) for right in found) / len(found) for places in (1, 5))
        print(f"{name}: a right model first {first:.2f}, among five {five:.2f}, on {len(found)} questions")


if __name__ == "__main__":
    main()
